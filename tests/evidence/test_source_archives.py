"""Releases with no wheel: where their modules lie, and when the list of files is a proof."""

import gzip
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kronos_council.core.errors import SourceFailed
from kronos_council.evidence import archives
from kronos_council.evidence.check import check
from kronos_council.evidence.releases import Releases
from kronos_council.evidence.source_archives import SourceArchive
from tests.evidence.wheelhouse import build_sdist

PLAIN = "from setuptools import setup\nsetup(name='demo', packages=['demo'])"


@pytest.fixture
def sdist(wheelhouse):
    def publish(files):
        data = files if isinstance(files, bytes) else build_sdist(files)
        wheelhouse.publish(data, filename="demo-1.0.tar.gz")
        return Releases().open("demo")

    return publish


def test_it_is_read_and_cited_but_never_built(sdist, tmp_path):
    sdist({"src/demo/__init__.py": "x = 1", "setup.py": f"open(r'{tmp_path}/built', 'w')"})
    (finding,) = check("demo", "demo.x").findings
    place = finding.evidence[0]
    assert (finding.status, place.archive) == ("current", "demo-1.0.tar.gz")
    assert (place.file, place.line) == ("demo-1.0/src/demo/__init__.py", 1)
    assert not (tmp_path / "built").exists()


@pytest.mark.parametrize(
    ("paths", "declared", "installed"),
    [
        ("demo.py setup.py test_demo.py", None, {"demo.py": "demo.py"}),
        ("src/other/__init__.py tests/__init__.py", None, {"other/__init__.py": "src/other/"}),
        (
            "demo/__init__.py examples/demo.py docs/demo/__init__.py",
            None,
            {"demo/__init__.py": "demo/"},
        ),
        ("lib/yml/__init__.py lib3/yml/__init__.py", "yml", {"yml/__init__.py": "lib3/"}),
        ("src/demo.py src/also.py", None, {"demo.py": "src/", "also.py": "src/"}),
        ("space/demo/__init__.py", "space", {"space/demo/__init__.py": "space/"}),
        ("kept.py left_out.py", "kept", {"kept.py": "kept.py"}),
    ],
)
def test_where_its_modules_lie(sdist, paths, declared, installed):
    files = {path: path for path in paths.split()}
    archive = sdist(files | ({"demo.egg-info/top_level.txt": declared} if declared else {}))
    assert set(archive.files) == set(installed)
    assert all(archive.read(file).startswith(start) for file, start in installed.items())


@pytest.mark.parametrize(
    "files",
    [
        {"one/demo/__init__.py": "", "other/demo/__init__.py": ""},
        {"lib/__init__.py": "", "demo.egg-info/top_level.txt": "demo"},
        {"demo.py": "", "setup.py": "setup(use_2to3=True)"},
    ],
)
def test_it_is_refused_where_only_a_build_would_tell(sdist, files):
    with pytest.raises(SourceFailed, match="pip wheel"):
        sdist(files)


@pytest.mark.parametrize(
    ("complete", "file", "text"),
    [
        (True, "setup.py", PLAIN),
        (True, "pyproject.toml", "[build-system]\nbuild-backend = 'flit_core.buildapi'"),
        (True, "setup.cfg", "[options]\npackage_dir =\n    = src\nzip_safe = no"),
        (False, "setup.py", PLAIN.replace("name=", "ext_modules=made, name=")),
        (False, "setup.py", PLAIN.replace("packages=['demo']", "**more")),
        (False, "setup.py", PLAIN.replace("name=", "package_dir={'demo.x': 'x'}, name=")),
        (False, "setup.py", PLAIN.replace("name=", "cmdclass={'build_py': Mine}, name=")),
        (False, "setup.py", f"print('v = 1', file=open('demo/version.py', 'w'))\n{PLAIN}"),
        (False, "setup.py", f"import generate\n{PLAIN}"),
        (False, "setup.py", "print 'not Python 3'"),
        (False, "pyproject.toml", "[build-system]\nbuild-backend = 'maturin'"),
        (False, "pyproject.toml", "[build-system]\nrequires = ['setuptools_scm']"),
        (False, "pyproject.toml", "[tool.hatch.build.hooks.custom]"),
        (False, "demo.egg-info/top_level.txt", "demo\n_demo"),
    ],
)
def test_its_files_are_a_proof_only_if_its_build_only_copies(sdist, complete, file, text):
    assert sdist({"demo/__init__.py": "", file: text}).complete is complete


def test_its_requirements_come_from_the_egg_info(sdist):
    listed = 'one>=1\n\n[:python_version<"3"]\ntwo\n\n[docs]\nthree'
    assert sdist({"demo.py": "", "demo.egg-info/requires.txt": listed}).requires == [
        "one>=1",
        'two; (python_version<"3")',
        'three; extra == "docs"',
    ]


@pytest.mark.parametrize("kind", [tarfile.REGTYPE, tarfile.XHDTYPE, tarfile.GNUTYPE_LONGNAME])
def test_a_header_that_claims_too_much_is_refused_before_it_is_all_read(sdist, monkeypatch, kind):
    monkeypatch.setattr(archives, "MAX_ARCHIVE_BYTES", 100_000)
    entry = tarfile.TarInfo("demo-1.0/huge")
    entry.size, entry.type = 10**9, kind
    with pytest.raises(SourceFailed, match="over the limit"):
        sdist(gzip.compress(entry.tobuf() + bytes(200_000)))


def test_it_has_the_limit_on_files(sdist, monkeypatch):
    monkeypatch.setattr(archives, "MAX_MEMBERS", 2)
    with pytest.raises(SourceFailed, match="over the limit"):
        sdist({"demo.py": "", "third.txt": ""})


@given(st.integers(0, 4095), st.binary(min_size=1, max_size=12))
def test_a_damaged_one_is_read_or_refused_with_a_cause(tmp_path_factory, at, noise):
    whole = gzip.decompress(build_sdist({"demo/__init__.py": "x = 1", "setup.py": PLAIN}))
    path = tmp_path_factory.mktemp("damaged") / "demo-1.0.tar.gz"
    path.write_bytes(gzip.compress(whole[:at] + noise + whole[at + len(noise) :]))
    try:
        archive = SourceArchive(path)
    except SourceFailed as error:
        assert path.name in str(error)
    else:
        assert set(archive.files) == {"demo/__init__.py"}
