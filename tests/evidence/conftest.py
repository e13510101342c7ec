import os

import pytest

from kronos_council.evidence.check import check
from tests.evidence.wheelhouse import Wheelhouse, build_wheel


@pytest.fixture
def wheel_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "kronos-council"


@pytest.fixture
def wheelhouse(wheel_cache, monkeypatch):
    """An empty index, which is also the default one, so that no test can reach a real index."""
    house = Wheelhouse()
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("UV_NO_CONFIG", "1")
    monkeypatch.setenv("PIP_INDEX_URL", house.url)
    yield house
    house.close()


@pytest.fixture
def wheel_file(tmp_path, wheelhouse):
    """Write a wheel of some files, or of one `demo/__init__.py`, and give its path."""

    def write(files, **options):
        files = {"demo/__init__.py": files} if isinstance(files, str) else files
        path = tmp_path / "demo-1.0-py3-none-any.whl"
        path.write_bytes(files if isinstance(files, bytes) else build_wheel(files, **options))
        return str(path)

    return write


@pytest.fixture
def statuses(wheel_file):
    """Assert each spelling's status: `statuses(files, current="a b", absent="c")`."""

    def compare(files, requires=(), **expected):
        wanted = {name: status for status, names in expected.items() for name in names.split()}
        verdict = check(wheel_file(files, requires=requires), *wanted)
        assert {finding.spelling: finding.status for finding in verdict.findings} == wanted
        return {finding.spelling: finding for finding in verdict.findings}

    return compare
