"""Which required distribution ships a module, and which release of it is read."""

import pytest

from kronos_council.core.errors import SourceFailed
from kronos_council.evidence.dependencies import Dependencies
from kronos_council.evidence.releases import Releases


def holder(package, module, **options):
    releases = Releases(**options)
    archive = Dependencies(releases.named(package), releases).holder(module)
    return archive and f"{archive.package} {archive.version}"


def test_an_old_release_has_the_dependencies_of_its_time(wheelhouse):
    def publish(name, version, day, **more):
        uploaded = {"upload-time": f"{day}T00:00:00Z"}
        wheelhouse.publish({f"{name}/__init__.py": ""}, name, version, **more, **uploaded)

    for version, day in (("1.0", "2019-01-01"), ("2.0", "2020-01-01"), ("3.0", "2024-01-01")):
        publish("base", version, day)
    wheelhouse.publish({"base/__init__.py": ""}, "base", "2.5", **{"upload-time": None})
    publish("demo", "0.9", "2018-12-31", requires=["base"])
    publish("demo", "1.0", "2020-06-01", requires=["base"])
    publish("demo", "2.0", "2021-06-01", requires=["base"])
    assert holder("demo==0.9", "base") == "base 1.0"
    assert holder("demo==1.0", "base") == "base 2.0"
    assert holder("demo==2.0", "base") == holder("demo", "base") == "base 3.0"
    assert holder("demo", "base", pins={"base": "1.0"}) == "base 1.0"


def test_only_requirements_that_may_ship_the_module_are_looked_up(wheelhouse):
    requires = ["base-ext", "PyYAML", "unrelated", 'base-docs; extra == "docs"']
    requires += ['base-old; python_version < "3"', "base-own @ https://example.org/own.whl"]
    wheelhouse.publish({"base/__init__.py": ""}, "base", requires=requires)
    wheelhouse.publish({"base/ext/__init__.py": ""}, "base-ext")
    wheelhouse.publish({"yaml/__init__.py": ""}, "pyyaml")
    assert holder("base", "base.ext") == "base-ext 1.0"
    assert holder("base", "yaml") == "pyyaml 1.0"
    assert holder("base", "numpy") is None
    with pytest.raises(SourceFailed, match="base-own is required by its address"):
        holder("base", "base.missing")
    pages = {path.split("/")[2] for path in wheelhouse.requests if path.startswith("/simple")}
    assert pages == {"base", "base-ext", "pyyaml"}


def test_a_package_with_no_modules_stands_for_what_it_requires(wheelhouse):
    wheelhouse.publish({}, "meta", requires=["slim[graph]"])
    wheelhouse.publish({"meta/__init__.py": ""}, "slim", requires=['graphs; extra == "graph"'])
    wheelhouse.publish({"graphs.py": ""}, "graphs")
    releases = Releases()
    contents = Dependencies(releases.open("meta"), releases).contents()
    assert [archive.package for archive in contents] == ["slim"]
    assert holder("meta", "graphs") == "graphs 1.0"
