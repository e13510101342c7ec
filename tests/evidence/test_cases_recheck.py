"""Rechecks, on wheels and tarballs built here and served from loopback, with the real npm."""

import base64
import hashlib
import io
import json
import os
import shutil
import tarfile

import pytest

from kronos_council.core.errors import BadInput
from kronos_council.council.checks import recheck_cases
from kronos_council.evidence.cases import npm
from kronos_council.evidence.cases.case_folder import SHIPPED, CaseFolder
from kronos_council.evidence.cases.playback import play
from kronos_council.evidence.cases.recheck import recheck

DICT = "class BaseModel:\n    def dict(self):\n        return {}\n"
DUMP = "class BaseModel:\n    def model_dump(self):\n        return {}\n"
WARNING = """\
    def dict(self):
        import warnings
        warnings.warn("dict is deprecated; use `model_dump` instead.", DeprecationWarning)
"""


@pytest.fixture
def pydantic(wheelhouse):
    for version, source in {"1.8.2": DICT, "1.10.13": DICT, "9.0": DUMP + WARNING}.items():
        wheelhouse.publish({"pydantic/__init__.py": source}, "pydantic", version)


@pytest.fixture
def httpx(wheelhouse):
    def publish(version, *timeouts):
        lines = "".join(f"DEFAULT_TIMEOUT_CONFIG = Timeout(timeout={t})\n" for t in timeouts)
        return wheelhouse.publish({"httpx/_config.py": f"# Defaults\n{lines}"}, "httpx", version)

    sessions = {"requests/sessions.py": "timeout=None,\nallow_redirects=True,"}
    wheelhouse.publish(sessions, "requests", "2.31.0")
    publish("0.23.0", "5.0")
    return publish


@pytest.fixture
def web_features(wheelhouse, monkeypatch):
    """Publish the CSS data to the real npm: the wheelhouse doubles as its registry."""
    if not shutil.which("npm"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("npm is not installed")
    for name in [name for name in os.environ if name.lower().startswith("npm_config_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("npm_config_registry", wheelhouse.url)
    monkeypatch.setenv("npm_config_noproxy", "127.0.0.1")

    def publish(data, version="9.0.0", scripts=None):
        manifest = {"name": "web-features", "version": version, "scripts": scripts or {}}
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
            for name, text in {"package.json": json.dumps(manifest), "data.json": data}.items():
                member = tarfile.TarInfo(f"package/{name}")
                member.size = len(text)
                tar.addfile(member, io.BytesIO(text.encode()))
        tarball = wheelhouse.archives["features.tgz"] = buffer.getvalue()
        digest = base64.b64encode(hashlib.sha512(tarball).digest()).decode()
        dist = {"tarball": f"{wheelhouse.url}/features.tgz", "integrity": f"sha512-{digest}"}
        listing = {
            "name": "web-features",
            "dist-tags": {"latest": version},
            "versions": {version: manifest | {"dist": dist}},
            "time": {version: "2026-03-04T05:06:07.000Z"},
        }
        wheelhouse.archives["web-features"] = json.dumps(listing).encode()
        return tarball

    return publish


def one(case_id, **options):
    (result,) = recheck_cases([case_id], **options)
    return result


def baselines(grid="high"):
    ratings = {"grid": grid, "flexbox": "high", "align-content-block": "high"}
    return json.dumps({"features": {k: {"status": {"baseline": v}} for k, v in ratings.items()}})


def test_a_release_published_a_moment_later_changes_the_case(wheelhouse, pydantic):
    assert one("pydantic").model_dump() == {
        "id": "pydantic",
        "outcome": "holding",
        "detail": "`BaseModel.model_dump`, according to pydantic 9.0.",
    }
    wheelhouse.publish({"pydantic/__init__.py": DICT}, "pydantic", "10.0")
    result = one("pydantic")
    assert result.outcome == "changed"
    assert result.detail.startswith("`BaseModel.dict`, according to pydantic 1.10.13.")
    assert "It was: `BaseModel.model_dump`" in result.detail


def test_a_spelling_that_cannot_be_settled_is_not_a_change(wheelhouse, pydantic, tmp_path):
    compiled = {"pydantic/__init__.py": "from ._core import BaseModel", "pydantic/_core.so": ""}
    wheelhouse.publish(compiled, "pydantic", "10.0")
    result = one("pydantic", save_to=tmp_path / "out")
    assert result.outcome == "not checkable" and "pydantic 10.0 does not settle" in result.detail
    assert not (tmp_path / "out").exists()


def test_the_cache_does_not_stand_in_for_the_index(wheelhouse, pydantic):
    assert one("pydantic").outcome == "holding"
    wheelhouse.close()
    result = one("pydantic")
    assert result.outcome == "not checkable" and "Cannot reach" in result.detail


@pytest.mark.parametrize(
    ("timeouts", "outcome"),
    [(["5"], "holding"), (["30.0"], "changed"), (["5.0", "None"], "changed"), ([], "changed")],
)
def test_a_pattern_reads_the_value_that_is_there_today(httpx, timeouts, outcome):
    httpx("9.0", *timeouts)
    assert one("timeout").outcome == outcome


def test_one_missing_package_leaves_the_other_cases_checked(pydantic):
    told = []
    results = recheck_cases(["openai", " Pydantic", "pydantic"], language="ko", notify=told.append)
    assert [(r.id, r.outcome) for r in results] == [
        ("openai", "not checkable"),
        ("pydantic", "holding"),
    ]
    assert "따르면" in results[1].detail
    assert len(told) == 3 and all("내려받는 중" in line for line in told)


def test_a_wrong_id_is_reported_before_anything_is_fetched(pydantic):
    told = []
    with pytest.raises(BadInput, match="Did you mean 'timeout'"):
        recheck_cases(["pydantic", "timeouts"], notify=told.append)
    assert not told


def test_saved_evidence_is_what_a_case_is_then_played_from(pydantic, httpx, tmp_path):
    wheel = httpx("9.0", "5.0")
    folder = shutil.copytree(SHIPPED.folder, tmp_path / "cases")
    recheck(CaseFolder(folder), ["pydantic", "timeout", "openai"], save_to=folder)

    cited = play(CaseFolder(folder), "timeout", "ko")[-1].claims[1].evidence[0]
    assert (cited.version, cited.file, cited.line) == ("9.0", "httpx/_config.py", 2)
    assert cited.sha256 == hashlib.sha256(wheel).hexdigest()
    assert "pydantic 9.0" in play(CaseFolder(folder), "pydantic", "ko")[-1].ruling
    assert play(CaseFolder(folder), "openai", "en") == play(SHIPPED, "openai", "en")
    assert not any("127.0.0.1" in path.read_text("utf-8") for path in folder.iterdir())


def test_saving_replaces_no_file_of_another_kind(pydantic, tmp_path):
    mine = tmp_path / "pydantic.json"
    mine.write_text('{"mine": 1}')
    with pytest.raises(BadInput, match="is not an evidence file"):
        one("pydantic", save_to=tmp_path)
    with pytest.raises(BadInput, match="Cannot write"):
        one("pydantic", save_to=mine)
    assert mine.read_text() == '{"mine": 1}'


def test_css_is_read_through_npm_and_no_script_runs(wheelhouse, web_features, tmp_path):
    mark = tmp_path / "ran"
    hooks = ("prepack", "prepare", "postpack", "preinstall", "install", "postinstall")
    tarball = web_features(baselines(), scripts=dict.fromkeys(hooks, f'echo > "{mark}"'))
    assert one("css", save_to=tmp_path).outcome == "holding"
    assert not mark.exists()
    reading, *_ = json.loads((tmp_path / "css.json").read_bytes())["readings"].values()
    assert reading["places"] == [
        {
            "package": "web-features",
            "version": "9.0.0",
            "released": "2026-03-04",
            "archive": "web-features-9.0.0.tgz",
            "sha256": hashlib.sha256(tarball).hexdigest(),
            "file": "package/data.json",
            "excerpt": 'features.grid.status.baseline = "high"',
        }
    ]
    wheelhouse.close()
    result = one("css")
    assert result.outcome == "not checkable" and "ECONNREFUSED" in result.detail


@pytest.mark.parametrize(
    ("data", "version", "outcome", "detail"),
    [
        (baselines(grid="low"), "9.0.0", "changed", "cited for `grid`"),
        ('{"features": []}', "9.0.0", "changed", "No claim holds"),
        ("[" * 50_000, "9.0.0", "not checkable", "not a readable package"),
        (" " * 100_001, "9.0.0", "not checkable", "over the limit of 100,000 bytes"),
        (baselines(), "9.0.0-next.1", "not checkable", "no stable release"),
    ],
    ids=["demoted", "reshaped", "broken", "oversized", "prerelease"],
)
def test_css_data_that_differs(web_features, monkeypatch, data, version, outcome, detail):
    monkeypatch.setattr(npm, "MAX_UNPACKED_BYTES", 100_000)
    web_features(data, version)
    result = one("css")
    assert result.outcome == outcome and detail in result.detail


def test_without_npm_css_is_not_checkable(wheelhouse, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = one("css")
    assert result.outcome == "not checkable" and "npm is not on the PATH" in result.detail
