from importlib.metadata import version

import kronos_council


def test_the_package_shows_its_version_and_public_names():
    assert kronos_council.__version__ == version("kronos-council")
    assert {"Council", "check", "__version__"} <= set(dir(kronos_council))
    assert all(getattr(kronos_council, name) for name in dir(kronos_council))
