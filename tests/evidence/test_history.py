"""When a name was deprecated and removed, in packages and in the standard library."""

import pytest

from kronos_council import check, scan
from kronos_council.core.errors import BadInput, NotFound
from kronos_council.evidence.releases import Releases

QUIET = "def old(): pass"
WARNS = """
    import warnings
    def old():
        warnings.warn("old is deprecated. Use `new` instead.", DeprecationWarning)
    def new(): pass
"""
VERSIONS = [
    f"{major}.{minor}.{patch}" for major in (1, 2) for minor in range(5) for patch in (0, 1)
]


@pytest.fixture
def publish(wheelhouse):
    """Publish VERSIONS, each with the source that was given for the latest version up to it."""

    def each(sources):
        source = ""
        for day, version in enumerate(VERSIONS, 1):
            source = sources.get(version, source)
            files = source if isinstance(source, bytes) else {"demo/__init__.py": source}
            wheelhouse.publish(files, version=version, **{"upload-time": f"2020-01-{day:02}"})

    return each


def history_of(package, spelling):
    (finding,) = check(package, spelling, history=True).findings
    return finding


@pytest.mark.parametrize("package", ["demo", "demo==1.0.0", "demo==1.4.0"])
def test_both_changes_are_placed_with_evidence_from_each_side(publish, wheelhouse, package):
    publish({"1.1.0": QUIET, "1.3.1": WARNS, "2.1.0": ""})
    finding = history_of(package, "demo.old")
    history = finding.history
    assert history.summary == "Deprecated in 1.3.1 (2020-01-08). Removed in 2.1.0 (2020-01-13)."
    assert (finding.removed_in, finding.replacement) == ("2.1.0", "new")
    read = {one.version: one for one in history.releases}
    sides = [read[version] for version in ("1.3.0", "1.3.1", "2.0.1", "2.1.0")]
    assert [one.status for one in sides] == ["current", "deprecated", "deprecated", "absent"]
    assert all(one.evidence[0].version == one.version for one in sides)
    downloads = [path for path in wheelhouse.requests if path.startswith("/files")]
    assert len(downloads) == len(read) < history.published == len(VERSIONS)


def test_a_release_that_cannot_be_read_leaves_a_range(publish):
    publish({"1.0.0": QUIET, "1.4.1": b"not a zip", "2.0.0": ""})
    finding = history_of("demo", "demo.old")
    assert (finding.removed_in, finding.history.deprecated) == (None, None)
    assert finding.history.summary == "Removed after 1.4.0, and by 2.0.0 (2020-01-11)."


@pytest.mark.parametrize(
    ("sources", "summary"),
    [
        ({}, "None of the releases that were read has it."),
        ({"1.0.0": QUIET}, "The newest release, 2.4.1, has it."),
        ({"1.0.0": QUIET, "2.2.0": "from elsewhere import *"}, "It is in 2.1.1, and the later"),
        ({"1.0.0": WARNS}, "Deprecated in 1.0.0 (2020-01-01) or earlier. The newest release"),
    ],
)
def test_it_claims_no_change_that_it_did_not_see(publish, sources, summary):
    publish(sources)
    finding = history_of("demo", "demo.old")
    assert finding.history.summary.startswith(summary)
    assert finding.removed_in is None


def test_a_file_has_no_history(wheel_file):
    with pytest.raises(BadInput, match="no history"):
        history_of(wheel_file(QUIET), "demo.old")


MARKS = {
    "undated": "Use another.",
    "discouraged": "Deprecated since Python 3.3.",
    "earlier": "Deprecated since Python 3.9; removed in Python 3.14.",
    "later": "Deprecated since Python 3.13; removed in Python 3.14.",
    "doomed": "Deprecated; will be removed in Python 3.16.",
}


@pytest.fixture
def typeshed(wheelhouse):
    stubs = {
        "VERSIONS": "# a comment\nbuiltins: 3.0-\ncgi: 3.0-3.12\ndatetime: 3.0-\nlater: 3.99-",
        "builtins.pyi": "class object: ...",
        "cgi.pyi": "def parse() -> None: ...",
        "datetime.pyi": "class datetime:\n  @deprecated('Use now')\n  def utcnow(cls): ...\n"
        + "".join(f'@deprecated("{text}")\ndef {name}(): ...\n' for name, text in MARKS.items()),
    }
    files = {f"typeshed_client/typeshed/{name}": text for name, text in stubs.items()}
    wheelhouse.publish(files, "typeshed-client", **{"upload-time": "2020-01-01"})


def test_a_python_has_the_modules_that_typeshed_lists_for_it(typeshed):
    before, after = (Releases().named(f"python=={version}") for version in ("3.12", "3.13.2"))
    assert (before.has_module("cgi"), before.excluded("cgi")) == (True, None)
    assert (after.package, after.version, after.has_module("cgi")) == ("python", "3.13", False)
    cited = after.excluded("cgi")
    assert (cited.file, cited.line) == ("typeshed_client/typeshed/VERSIONS", 3)


def test_a_module_is_deprecated_in_the_two_pythons_before_its_removal(typeshed):
    found = [check(f"python==3.{minor}", "cgi").findings[0] for minor in range(10, 14)]
    assert [one.status for one in found] == ["unknown", "deprecated", "deprecated", "absent"]
    assert "3.13 removes `cgi`" in found[1].reason
    assert found[1].evidence[0].excerpt == "cgi: 3.0-3.12"


@pytest.mark.parametrize(
    ("version", "expected"), [("3.11", []), ("3.12", ["earlier", "datetime.utcnow"])]
)
def test_a_mark_counts_only_on_a_python_that_warns(typeshed, version, expected):
    names = (f"datetime.{name}" for name in (*MARKS, "datetime.utcnow"))
    findings = check(f"python=={version}", *names).findings
    assert all(finding.exists for finding in findings)
    settled = [(f.spelling, f.status) for f in findings if f.status != "unknown"]
    assert settled == [(f"datetime.{name}", "deprecated") for name in expected]


def test_a_standard_module_given_as_the_package_picks_among_meanings(wheelhouse):
    stubs = {"VERSIONS": "pathlib: 3.0-\nzipfile: 3.0-\nlater: 3.99-", "builtins.pyi": ""}
    stubs |= dict.fromkeys(("pathlib.pyi", "zipfile.pyi"), "class Path:\n  def open(self): ...")
    files = {f"typeshed_client/typeshed/{name}": text for name, text in stubs.items()}
    wheelhouse.publish(files, "typeshed-client")

    assert check("zipfile", "Path.open").findings[0].meaning == "zipfile.Path.open"
    assert len(check("python==3.12", "Path.open").findings[0].candidates) == 2


def test_a_scan_refuses_a_python_that_no_stub_describes(wheelhouse, tmp_path):
    wheelhouse.publish({"typeshed_client/typeshed/VERSIONS": "sys: 3.0-"}, "typeshed-client")
    (tmp_path / "app.py").write_text("x = 1")

    with pytest.raises(NotFound, match=r"describe Python 3\.99"):
        scan(tmp_path / "app.py", packages="python==3.99")


def test_a_pythons_deprecation_is_dated_only_by_its_mark(typeshed):
    dated, undated = (
        history_of("python==3.14", f"datetime.{name}") for name in ("datetime.utcnow", "doomed")
    )
    assert dated.history.summary.startswith("Deprecated in 3.12.")
    assert (undated.status, undated.history.deprecated) == ("deprecated", None)


@pytest.mark.parametrize("name", ["datetime", "DateTime", "cgi"])
def test_a_standard_name_is_not_looked_up_on_the_index(typeshed, wheelhouse, name):
    wheelhouse.publish({"stranger.py": ""}, name.lower())
    releases = Releases()
    assert releases.named(name).package == "python"
    assert "standard library" in str(*releases.notices)
    assert f"/simple/{name.lower()}/" not in wheelhouse.requests
    assert releases.named(f"{name}==1.0").package == name.lower()
