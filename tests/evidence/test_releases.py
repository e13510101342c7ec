"""The index, the cache and the limits on archives."""

import base64
import io
import json
import os
import subprocess
import sys
import time
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kronos_council.core.errors import BadInput, SourceFailed
from kronos_council.evidence import archives, downloads, index_pages
from kronos_council.evidence.check import check
from kronos_council.evidence.reading import survey
from kronos_council.evidence.releases import FRESH_SECONDS, Releases
from tests.evidence.wheelhouse import build_wheel

FILES = {"demo/__init__.py": "x = 1"}


def age(cache):
    for path in cache.glob("listings/*/*"):
        os.utime(path, (time.time() - FRESH_SECONDS - 1,) * 2)


def test_the_newest_stable_unyanked_release_whatever_python_it_needs(wheelhouse):
    wheelhouse.publish(FILES, version="1.9")
    wheelhouse.publish(
        FILES, version="1.10", tag="cp399-cp399-win_amd64", **{"requires-python": ">=3.99"}
    )
    wheelhouse.publish(FILES, version="1.11", yanked="broken")
    wheelhouse.publish(FILES, version="2.0rc1")
    assert Releases().named(" Demo ").version == "1.10"
    assert Releases().named("demo == 1.11.0").version == "1.11"


def test_every_machine_reads_the_same_wheel_of_a_release(wheelhouse):
    for tag in (
        "py3-none-any",
        "cp312-cp312-win_amd64",
        "cp313-cp313-manylinux1_x86_64",
        "cp39-cp39-manylinux1_x86_64",
    ):
        wheelhouse.publish(FILES, tag=tag)
    assert Releases().open("demo").archive == "demo-1.0-cp39-cp39-manylinux1_x86_64.whl"


def test_an_html_index_gives_no_date(wheelhouse):
    wheelhouse.html = True
    wheelhouse.publish(FILES)
    assert Releases().open("demo").released is None


def test_a_range_gives_the_newest_release_within_it(wheelhouse):
    for version in ("1.9", "1.10", "2.0", "2.1b1"):
        wheelhouse.publish(FILES, version=version)
    chosen = [Releases().find_named(f"demo{r}").version for r in ("<2", ">=1", "==1.*", ">2.0")]
    assert chosen == ["1.10", "2.0", "1.10", "2.1b1"]


@pytest.mark.parametrize("html", [False, True])
def test_a_yanked_release_is_read_only_if_pinned_and_says_so(wheelhouse, html):
    wheelhouse.html = html
    wheelhouse.publish(FILES)
    wheelhouse.publish(FILES, version="2.0", yanked=True)
    releases = Releases()
    assert (releases.named("demo").version, releases.notices) == ("1.0", [])
    assert releases.named("demo==2.0").version == "2.0"
    assert "2.0 was yanked" in str(*releases.notices)


def test_a_package_with_only_pre_releases_is_read_and_says_so(wheelhouse):
    wheelhouse.publish(FILES, version="1.0b1")
    wheelhouse.publish(FILES, version="1.0b2")
    releases = Releases()
    assert releases.named("demo").version == "1.0b2"
    assert "pre-release 1.0b2" in str(*releases.notices)


@pytest.mark.parametrize(
    ("typed", "suggested"),
    [
        ("sklearn", "scikit-learn"),
        ("demo=1.0", "demo==1.0"),
        ("demo@1.0", "demo==1.0"),
        ("demo==1.0.7", "demo==1.0"),
        ("demo>2", "demo==3.0"),
        ("python==2.7", "python=="),
    ],
)
def test_a_slip_gets_a_suggestion_that_works_when_pasted(wheelhouse, typed, suggested):
    wheelhouse.publish(FILES, name="scikit-learn")
    wheelhouse.publish(FILES, name="typeshed-client")
    for version in ("1.0", "2.0", "3.0"):
        wheelhouse.publish(FILES, version=version, yanked=version == "3.0")
    with pytest.raises(BadInput) as caught:
        Releases().find_named(typed)
    (word,) = (word for word in str(caught.value).split() if word.startswith(suggested))
    assert Releases().find_named(word).version
    assert "/simple/sklearn/" not in wheelhouse.requests


def test_a_requirement_follows_the_listings(wheelhouse, wheel_cache):
    wheelhouse.publish(FILES)
    wheelhouse.publish(FILES, version="2.0")
    pinned, newest = Releases(), Releases()
    pinned.dependency("demo", "==1.0", None)
    newest.dependency("demo", "", None)
    wheelhouse.publish(FILES, version="3.0")
    age(wheel_cache)
    assert Releases().still_gives(pinned.required)
    assert not Releases().still_gives(newest.required)


def test_a_file_with_no_hash_is_fetched_each_time(wheelhouse):
    wheelhouse.publish(FILES, hashes={})
    assert "x = 1" in Releases().open("demo").read("demo/__init__.py")
    (name,) = wheelhouse.archives
    wheelhouse.archives[name] = build_wheel({"demo/__init__.py": "x = 2"})
    assert "x = 2" in Releases().open("demo").read("demo/__init__.py")


def test_choosing_from_the_cache_imports_nothing_heavy(wheelhouse):
    wheelhouse.publish(FILES)
    Releases().find("demo")
    code = (
        "import sys; from kronos_council.evidence.releases import Releases\n"
        "Releases().find_named('demo==1.0'); print(*sys.modules)"
    )
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic", "packaging", "httpx2", "asyncio", "zipfile"} & set(imported)


def test_a_fresh_answer_needs_no_index_unless_refreshed(wheelhouse, wheel_cache):
    wheelhouse.publish(FILES)
    Releases().open("demo")
    wheelhouse.publish(FILES, version="2.0")
    asked = len(wheelhouse.requests)
    assert Releases().open("demo").version == "1.0"
    assert len(wheelhouse.requests) == asked
    assert Releases(refresh=True).open("demo").version == "2.0"
    wheelhouse.publish(FILES, version="3.0")
    assert Releases().open("demo", "3.0").version == "3.0"
    wheelhouse.publish(FILES, version="4.0")
    age(wheel_cache)
    assert Releases().open("demo").version == "4.0"


def test_offline_it_answers_from_the_cache_and_says_so(wheelhouse, wheel_cache):
    wheelhouse.publish(FILES)
    online = check("demo", "demo.x")
    wheelhouse.close()
    age(wheel_cache)
    told = []
    offline = check("demo", "demo.x", notify=told.append)
    assert (offline.findings, told) == (online.findings, [])  # or a log would have it twice
    assert "from the cache" in offline.notices[0]
    with pytest.raises(SourceFailed, match="Cannot reach"):
        Releases(refresh=True).open("demo")
    with pytest.raises(SourceFailed, match="Cannot reach"):
        check("other", "x")


def test_a_damaged_cache_is_made_again(wheelhouse, wheel_cache):
    wheelhouse.publish(FILES)
    first = check("demo", "demo.x", "demo.y")
    for path in wheel_cache.rglob("*"):
        if path.is_file():
            path.write_bytes(path.read_bytes()[:-9])
    assert check("demo", "demo.x", "demo.y") == first


def test_a_wrong_hash_keeps_nothing(wheelhouse, wheel_cache):
    wheelhouse.publish(FILES, hashes={"sha256": "0" * 64})
    with pytest.raises(SourceFailed, match="does not match the SHA-256"):
        Releases().open("demo")
    assert not [path for path in (wheel_cache / "wheels").rglob("*") if path.is_file()]


def test_credentials_are_sent_but_never_shown_or_stored(wheelhouse, wheel_cache):
    wheelhouse.publish(FILES)
    wheelhouse.authorization = "Basic " + base64.b64encode(b"me:s3cret").decode()
    assert Releases(wheelhouse.url.replace("//", "//me:s3cret@")).open("demo").version == "1.0"
    assert not any(b"s3cret" in p.read_bytes() for p in wheel_cache.rglob("*") if p.is_file())
    for login in ("me:s3cret2", "me:s3cret/x", "s3cret"):
        with pytest.raises((SourceFailed, BadInput)) as caught:
            Releases(wheelhouse.url.replace("//", f"//{login}@"), refresh=True).open("demo")
        assert "s3cret" not in str(caught.value)


@pytest.mark.parametrize(
    ("package", "error", "words"),
    [
        ("nothing", BadInput, "no package named"),
        ("demo==7", BadInput, "no release 7"),
        ("demo==x.y", BadInput, "not a version"),
        ("../demo", BadInput, "not a package"),
        ("missing.whl", BadInput, "no file"),
        ("demo==0.2", SourceFailed, "not a readable archive"),
        ("demo==0.3", SourceFailed, "not on the web"),
    ],
)
def test_each_failure_names_its_cause(wheelhouse, package, error, words):
    wheelhouse.publish(FILES)
    wheelhouse.publish(b"not a zip", version="0.2")
    wheelhouse.publish(FILES, version="0.3", url="file:///demo-0.3-py3-none-any.whl")
    with pytest.raises(error, match=words):
        check(package, "x")


def test_files_can_be_forbidden(wheel_file):
    with pytest.raises(BadInput, match="cannot be read here"):
        check(wheel_file(FILES), "x", allow_files=False)


@pytest.mark.parametrize(
    ("module", "limit", "size"),
    [
        (archives, "MAX_ARCHIVE_BYTES", len(build_wheel(FILES))),
        (archives, "MAX_MEMBERS", 2),
        (downloads, "MAX_PAGE_BYTES", 226),
        (survey, "MAX_SOURCE_BYTES", 51),
    ],
)
def test_a_limit_refuses_one_more_than_it_allows(wheelhouse, monkeypatch, module, limit, size):
    wheelhouse.publish(FILES)
    monkeypatch.setattr(module, limit, size - 1)
    with pytest.raises(SourceFailed, match="over the limit"):
        check("demo", "demo.x")
    monkeypatch.setattr(module, limit, size)
    assert check("demo", "demo.x").living


def test_a_member_that_unpacks_past_the_limit(wheel_file):
    with pytest.raises(SourceFailed, match="over the limit"):
        check(wheel_file({"demo/__init__.py": b" " * (archives.MAX_MEMBER_BYTES + 1)}), "demo.x")


def test_an_archive_with_no_metadata_is_no_wheel(wheel_file):
    buffer = io.BytesIO()
    zipfile.ZipFile(buffer, "w").close()
    with pytest.raises(SourceFailed, match="METADATA"):
        check(wheel_file(buffer.getvalue()), "x")


@pytest.mark.parametrize(
    "source",
    [
        "x = " + "[" * 5000 + "]" * 5000,
        "x = " + "+".join(["1"] * 20_000),
        "v0 = 1\n" + "".join(f"v{n + 1} = -v{n}\n" for n in range(5000)) + "x = v5000",
        "r = [1]\n" + "r = r + r\n" * 30 + "for a in r:\n for b in r:\n  x = b.real",
        "x = range(10**30)[5]",
    ],
    ids=["brackets", "operators", "aliases", "loops", "range"],
)
def test_code_past_the_limits_on_nesting_or_steps_is_unknown(statuses, source):
    statuses(source, unknown="demo.x.real")


_VALUES = st.none() | st.booleans() | st.integers() | st.text() | st.lists(st.text(), max_size=2)


@given(st.sampled_from(["filename", "url", "hashes", "yanked", "upload-time"]), _VALUES)
def test_a_page_with_any_value_is_read_or_refused(field, value):
    entry = {"filename": "demo-1.0.tar.gz", "url": "demo-1.0.tar.gz", "hashes": {}, field: value}
    page = json.dumps({"files": [entry]}).encode()
    with suppress(ValueError):
        releases = index_pages.releases_on_page("demo", "http://127.0.0.1/", index_pages.JSON, page)
        assert [(one.archive, one.released) for one in releases] in ([], [("demo-1.0.tar.gz", "")])
