"""Scanning a project's code. A line that must be reported ends in a comment that says as what."""

import json
import re
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kronos_council import BadInput, scan
from kronos_council.council.scans import scan_sent
from kronos_council.evidence.scan import scanner, surroundings
from kronos_council.evidence.scan.declared import declared_in
from kronos_council.evidence.scan.diffs import changes

OLD = """
    import warnings

    class Frame:
        def append(self, row):
            warnings.warn("append is deprecated. Use `concat` instead.", FutureWarning)
        def items_of(self):
            warnings.warn("items_of is deprecated. Loop over the frame.", FutureWarning)
"""
NEW = '''
    """
    >>> import tables as tb
    >>> df = tb.Frame()
    """
    import warnings

    __version__ = "2.0"

    class Frame:
        def __init__(self, data=None):
            if type(self) is Frame and data == 0:
                warnings.warn("Only a subclass may start from zero", DeprecationWarning)
        def copy(self):
            return Frame()
        def dict(self):
            warnings.warn("dict is deprecated. Use `dump` instead.", DeprecationWarning)
        def dump(self): ...

    class Made:
        def __new__(cls, **options):
            return super().__new__(cls)

    class Pending:
        def __await__(self):
            yield from ()
            return []

    class Client:
        def rows(self) -> Pending:
            return Pending()
        async def fetch(self) -> Frame:
            return Frame()
        def get(self, **options) -> Frame:
            return self.request(**options)
        def request(self, timeout=None) -> Frame:
            return Frame()
        def blank(self, size=0) -> Frame:
            return Frame()

    def read(path, freq="h"):
        if freq == "H":
            warnings.warn("'H' is deprecated", FutureWarning)
        return Frame()

    def pick(mode):
        if mode == "old":
            raise ValueError("'old' is no longer supported")
'''
_EXPECTED = re.compile(r"# (absent|deprecated|unknown) (\S+)")


@pytest.fixture
def project(wheelhouse, tmp_path, monkeypatch):
    wheelhouse.publish({"tables/__init__.py": OLD}, "py-tables", "1.0")
    examples = {f"tables/{name}.py": '">>> df = tb.Frame()"' for name in "ab"}
    wheelhouse.publish({"tables/__init__.py": NEW, **examples}, "py-tables", "2.0")
    (root := tmp_path / "project").mkdir()
    monkeypatch.chdir(root)

    def write(files):
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(text if isinstance(text, bytes) else dedent(text).encode())

    write({"requirements.txt": "py-tables==2.0"})
    return write


def reported(verdict):
    return {(u.file, u.line, f.status, f.meaning) for f in verdict.findings for u in f.uses}


def marked(files):
    return {
        (name, number, match[1], f"tables.{match[2]}")
        for name, text in files.items()
        for number, line in enumerate(text.split("\n"), 1)
        if (match := _EXPECTED.search(line))
    }


FOLLOWED = {
    "app/__init__.py": "",
    "app/compat.py": """
        from tables import Frame as Table
        import tables as tb

        def load():
            return tb.read("x")
    """,
    "app/main.py": """
        import tables as tb
        from tables import Panel  # absent Panel
        from app import compat
        from .compat import Table, load

        Panel().anything()
        rows = tb.Frame()
        for row in range(3):
            rows = rows.append(row)  # absent Frame.append
        df = tb.Frame().stack()  # absent Frame.stack
        df.append(1)  # unknown Frame.append
        Table().dict()  # deprecated Frame.dict
        load().copy().append(1)  # absent Frame.append
        compat.tb.gone  # absent gone
        tb.read(
            "x",
            sep=",",  # absent read(sep=)
        ).dict()  # deprecated Frame.dict
        tb.read("x", freq="H")  # deprecated read(freq='H')
        tb.read("x", freq="h").dump()
        tb.read(freq="h")  # absent read(freq='h')

        def annotated(one: "Table | None", other, df):
            one.append(1)  # absent Frame.append
            other.append(1)
            df.append(1)  # unknown Frame.append

        class Sheet(tb.Frame):
            def __init__(self):
                super().__init__(index=1)  # absent Frame(index=)
                super().__init__(0)
                self.inner = tb.Frame()

            def dict(self):
                self.own()
                self.inner.stack()  # absent Frame.stack
                return super().dict()  # deprecated Frame.dict

            def own(self):
                self.melt()  # absent Frame.melt
                super().own()  # unknown Frame.own

        class Plain(tb.Frame): ...

        Sheet().dict()
        Plain(dtype=int)  # absent Frame(dtype=)
        tb.silenced  # kronos: ignore
    """,
}
INFERRED = {
    "main.py": """
        import tables as tb
        from typing import TYPE_CHECKING
        try:
            import ConfigParser as either
        except ImportError:
            import tables as either

        either.gone  # absent gone

        def _tidy(frame, other, unseen=None):
            frame.melt()  # unknown Frame.melt
            other.melt()  # unknown Frame.melt
            unseen.melt()

        def tidy(frame):
            frame.stack()  # unknown Frame.stack

        class Job:
            def _step(self, *, frame):
                frame.pivot()  # unknown Frame.pivot

            def run(self, given):
                self._step(frame=tb.Frame())
                _tidy(tb.Frame(), given)
                _tidy(tb.read(1), other=tb.Frame())
                tidy(tb.Frame())

        def held(rows: list[tb.Frame], named: dict[str, tb.Frame], pair: tuple[tb.Frame, str]):
            for row in rows:
                row.melt()  # absent Frame.melt
            rows[1:].append(1)
            named["a"].melt()  # absent Frame.melt
            [name.upper() for name in named]
            first, second = pair
            first.melt()  # absent Frame.melt
            second.upper(), pair[1].upper(), pair.count(1)

        def tested(source: "tb.Frame | tuple[tb.Frame, str]", said: tb.Frame, unsaid, df):
            if type(source) == tb.Frame:
                frame = source
            elif type(source) is list or isinstance(source, tuple):
                frame = source[0]
            frame.melt()  # absent Frame.melt
            if not isinstance(said, tb.Frame):
                return said.as_frame()
            said.melt()  # absent Frame.melt
            assert isinstance(unsaid, tb.Frame)
            unsaid.melt()  # absent Frame.melt
            df.append(1)  # unknown Frame.append

        class _Defaults(tb.Frame):
            def __init__(self, own=None, **options):
                self.size = options.pop("size", 0)
                super().__init__(**options)

        if TYPE_CHECKING:
            Defaults = tb.Made
        else:
            Defaults = _Defaults

        class Further(Defaults): ...
        class Other(tb.Frame):
            def __init__(self, index): ...
        class Both(Defaults, Other): ...

        def make(**options):
            return Further(**options)

        def filtered(**options):
            options = {"data": options.get("data")}
            return tb.Frame(**options)

        Further(own=1, size=2, data=3), Both(index=1), filtered(index=1)
        make(size=1, index=1)  # absent Frame(index=)
    """,
}
REPLACED = {
    "state.py": """
        import tables as tb
        shared = tb.Frame()
        def use():
            shared.melt()  # unknown Frame.melt
    """,
    "main.py": """
        import state, tables as tb

        class Repo(tb.Frame):
            def __init__(self):
                self.one = tb.read(1)
                self.two = tb.read(2)
                self.three = tb.read(3)

            def run(self):
                self.one.melt()  # unknown Frame.melt
                self.two.melt()  # unknown Frame.melt
                self.three.melt()  # absent Frame.melt
                self.dict()  # unknown Frame.dict

        class Sub(Repo):
            def __init__(self):
                self.one = open("x")
            def dict(self): ...

        Repo().two = state.shared = open("x")
    """,
    "test_main.py": """
        import tables as tb
        from unittest import mock

        with mock.patch("tables.read"):
            tb.read(sep=1)
            tb.gone  # absent gone

        @mock.patch.object(tb, "read")
        def test():
            tb.read(sep=1)
    """,
}
IN_TESTS = {
    "conftest.py": """
        import pytest, tables
        needs_old = pytest.mark.skipif(tables.__version__ >= "2", reason="")

        @pytest.fixture
        def fake(monkeypatch):
            monkeypatch.setattr(tables, "pick", print)
    """,
    "app.py": "import tables\ntables.pick('a', end='')  # absent pick(end=)",
    "test_old.py": """
        import pytest, tables
        pytestmark = pytest.mark.skipif(tables.__version__ >= "2", reason="")
        def test():
            tables.older  # unknown older
    """,
    "test_app.py": """
        import pytest, tables as tb
        from conftest import needs_old

        def test_with_stand_ins(frame: tb.Frame, fake, mocker):
            frame.dump.assert_called_once()
            tb.pick("a", end="")
            mocker.patch("tables.Made")
            tb.Made.anything()
            pytest.raises(AttributeError, lambda: tb.expected)
            tb.gone  # absent gone

        @needs_old
        def test_old():
            tb.old  # unknown old
    """,
}
PROVIDED_FOR = {
    "for_old.py": "from tables import Panel  # unknown Panel",
    "for_all.py": "from tables import Sheet  # absent Sheet",
    "chooser.py": """
        from typing import TYPE_CHECKING

        if TYPE_CHECKING:
            import for_all, for_old
        if IS_OLD:
            from for_old import Panel
        try:
            import for_all
        except ImportError:
            pass
    """,
    "shim.py": """
        import sys, tables

        tables.shimmed = 1
        sys.modules["tables.moved"] = tables
        for name in ("alias",):
            setattr(tables, name, 1)
    """,
    "main.py": """
        import contextlib
        import tables as tb
        from typing import TYPE_CHECKING

        try:
            from tables import Old
        except ImportError:
            from tables import Frame as Old
        try:
            from tables import First  # absent First
        except ImportError:
            from tables import Second  # absent Second
        try:
            import tables.extra  # absent extra
        except ImportError:
            raise SystemExit("Install it")
        try:
            tb.swallowed()  # absent swallowed
        except Exception as error:
            print(error)
        if TYPE_CHECKING:
            from tables import OnlyInStubs
        with contextlib.suppress(AttributeError):
            tb.maybe
        chosen = tb.old if tb.__version__ < "2" else tb.read
        is_old = tb.__version__.startswith("1")
        if is_old:
            tb.older()
        tb.shimmed, tb.alias
        import tables.moved

        def is_modern():
            return hasattr(tb, "modern")

        if is_modern():
            tb.modern()

        def _on_old_releases():
            tb.oldest()

        if is_old:
            _on_old_releases()

        def is_named(thing):
            return hasattr(thing, "name")

        if is_named(Old):
            tb.named()  # absent named

        def add(frame: tb.Frame):
            if not hasattr(frame, "append"):
                return frame.copy()
            return frame.append(1)

        def either_way():
            if tb.__version__ > "1":
                tb.this  # absent this
            else:
                tb.that  # absent that

        def shadowed(tb, flag):
            tb.nothing
            thing = Old()
            if flag:
                thing = open("x")
            thing.read()
            return [Old.x for Old in flag]

        class Model:
            def encoder(self):
                return tb.Frame()

            def fit(self):
                self.fitted = self.encoder().copy()

        class Classifier(Model):
            def encoder(self):
                return open("x")

            def predict(self):
                self.fitted.dump(proba=True)

        class Mine(tb.Made): ...

        Mine(size=1)

        def narrowed(frame: tb.Frame):
            if isinstance(frame, Wide):
                frame.width()
            frame.height()

        shared = open("x")

        def narrowed_once():
            if isinstance(shared, tb.Frame):
                shared.copy()
            shared.close()

        def overridden(frame: tb.Frame):
            frame.dump("a subclass may take this")
            all_df = []
            all_df.append(frame)
    """,
}


@pytest.mark.parametrize(
    "files",
    [FOLLOWED, INFERRED, REPLACED, IN_TESTS, PROVIDED_FOR],
    ids=["followed", "inferred", "replaced", "in tests", "provided for"],
)
def test_exactly_the_broken_uses_are_reported(project, files):
    project(files)
    assert reported(scan()) == marked(files)
    assert reported(scan()) == marked(files)  # now from what was kept


PLUGIN = """
    import tables
    tables.Frame.ext = 1
    def patch_all():
        tables.Frame.more = 1
    class Mix:
        def helper(self): ...
"""


def test_a_small_project_fails_its_scan_only_if_it_fails_when_run(project, tmp_path, monkeypatch):
    project({"../site/tables.py": NEW, "../site/plugin.py": PLUGIN})
    text = Path(__file__).with_name("small_projects.txt").read_text()
    wrong = []
    for number, case in enumerate(text.split("\n=== ")[1:]):
        name, _, rest = case.partition("\n")
        parts = re.split(r"(?m)^--- (.*)\n", f"--- main.py\nimport tables as tb\n{rest}")
        project({f"{number}/{f}": code for f, code in zip(parts[1::2], parts[2::2], strict=True)})
        command = [sys.executable, "-SBWerror", "main.py"]
        site = {"PYTHONPATH": str(tmp_path / "site")}
        run = subprocess.run(command, cwd=str(number), env=site, capture_output=True)
        assert bool(run.returncode) == name.startswith("broken"), (name, run.stderr)
        Path(f"{number}/.git").mkdir()
        findings = scan(str(number), packages="py-tables==2.0").findings
        with monkeypatch.context() as as_if_large:
            as_if_large.setattr(surroundings, "_SEARCHES_WORTH_AN_INDEX", 0)
            assert scan(str(number), packages="py-tables==2.0").findings == findings, name
        if any(found.status != "unknown" for found in findings) != bool(run.returncode):
            wrong.append(name)
    assert (wrong, number > 50) == ([], True)


def test_a_file_that_is_scanned_alone_has_the_shims_that_it_imports(project):
    Path("requirements.txt").unlink()
    project({"a.py": "import shim, tables\ntables.old", "shim.py": "import tables\ntables.old = 1"})
    assert scan("a.py", packages="py-tables").findings == ()


def test_a_member_of_a_class_that_is_only_presumed_is_likely(project, wheelhouse):
    source = dedent(OLD).replace("class Frame", "import other\n@other.shape\nclass Frame")
    wheelhouse.publish({"tables/__init__.py": source}, "py-tables", "3.0")
    project(
        {"requirements.txt": "py-tables==3.0", "a.py": "import tables\ntables.Frame().append(1)"}
    )
    verdict = scan()
    assert reported(verdict) == {("a.py", 2, "unknown", "tables.Frame.append")}
    assert "append is deprecated" in verdict.findings[0].reason


def test_a_flag_in_another_file_is_read_again_when_it_changes(project):
    project({"a.py": "import tables, b\nif b.old:\n  tables.gone", "b.py": "old = len('a')"})
    assert [found.status for found in scan().findings] == ["absent"]
    project({"b.py": "import tables\nold = len(tables.__version__)"})
    assert [found.status for found in scan().findings] == ["unknown"]


def test_an_upgrade_takes_the_replacement_from_the_release_in_use(project):
    project(
        {"requirements.txt": "py-tables==1.0", "a.py": "import tables\ntables.Frame().append(1)"}
    )
    assert [f.status for f in scan().findings] == ["deprecated"]
    for options in ({"upgrade": True}, {"packages": ["py-tables"]}):
        (finding,) = scan(**options).findings
        assert (finding.status, finding.replacement) == ("absent", "concat")
    project({"a.py": "import tables\ntables.Frame().items_of()"})
    assert "Loop over the frame" in scan(upgrade=True).findings[0].reason
    project({"a.py": "import tables\ndef f(df):\n  df.set_postfix()"})
    assert scan(upgrade=True).findings == ()
    project({"a.py": "import tables\ntables.Frame().from_a_plugin()"})
    assert [f.status for f in scan(upgrade=True).findings] == ["unknown"]


def test_a_member_that_an_upgrade_takes_away_is_likely_on_any_object(project):
    project({"requirements.txt": "py-tables==1.0", "a.py": "def f(x):\n x.items_of(), x.copy()"})
    assert reported(scan(packages="py-tables")) == {("a.py", 2, "unknown", "tables.Frame.items_of")}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"lib/parser.py": "", "lib/__init__.py": ""}, ["distutils", "parser"]),
        ({"lib/parser.py": "", "requirements.txt": "setuptools"}, []),
        ({"parser/lexer.py": ""}, ["distutils"]),
    ],
)
def test_a_module_that_python_dropped_may_come_from_elsewhere(project, wheelhouse, files, expected):
    versions = "sys: 3.0-\ndistutils: 3.0-3.11\nparser: 3.0-3.9\nlater: 3.99-"
    stubs = {"VERSIONS": versions, "sys.pyi": "", "distutils.pyi": "", "parser.pyi": ""}
    wheelhouse.publish(
        {f"typeshed_client/typeshed/{name}": text for name, text in stubs.items()},
        "typeshed-client",
    )
    project({"a.py": "import distutils, parser", **files})
    assert [finding.meaning for finding in scan(packages="python==3.13").findings] == expected


def test_what_was_not_checked_is_named_and_no_import_is_looked_up(project, wheelhouse):
    project(
        {"a.py": "import secret_thing, tables\ntables.read(1)", "bad.py": "def (", "c.py": b"\xff"}
    )
    verdict = scan()
    assert (verdict.label, verdict.findings) == ("inconclusive", ())
    assert verdict.coverage.unread == ("bad.py", "c.py")
    assert all(name in verdict.rationale for name in ("secret_thing", "bad.py", "py-tables 2.0"))
    assert not any("secret" in request for request in wheelhouse.requests)


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("from tables import *\nPanel()", "tables.Panel"),
        ("import tables\ntables.read(**{})", "tables.read"),
        ("import tables\nfor n in ['gone']: setattr(tables, n, 1)\ntables.gone", "tables.gone"),
    ],
)
def test_a_use_that_may_yet_fail_is_named_as_unsettled(project, code, name):
    project({"a.py": code})
    verdict = scan()
    assert (verdict.label, list(verdict.coverage.unsettled_names)) == ("inconclusive", [name])


def test_code_that_was_sent_is_unsettled_once_its_time_is_up(project, monkeypatch):
    def sent():
        files = [("a.py", "import tables\ntables.gone")]
        return scan_sent(files, ["py-tables"], upgrade=False, index_url=None, language="en")

    assert reported(sent()) == {("a.py", 2, "absent", "tables.gone")}
    monkeypatch.setattr(scanner, "MAX_SECONDS_IF_SENT", -1)
    late = sent()
    assert (late.label, late.findings, late.coverage.unsettled) == ("inconclusive", (), 2)
    assert "later uses were not checked" in late.notices[0]
    project({"a.py": "import tables\ntables.gone"})
    assert scan().findings  # a scan of the user's own disk has no limit


def test_a_file_past_its_limit_is_never_read_in_part(project, monkeypatch):
    monkeypatch.setattr("kronos_council.evidence.scan.project.MAX_FILE_BYTES", 50)
    monkeypatch.setattr("kronos_council.evidence.scan.project.MAX_NOTEBOOK_BYTES", 50)
    project({"a.py": f"import tables\n#{'가' * 20}\ntables.gone", "a.diff": DIFF})
    assert scan("a.py").coverage.unread == ("a.py",)
    with pytest.raises(BadInput, match="over the limit"):
        scan("a.diff")


def test_a_notebook_is_read_by_cell_past_its_magics(project):
    sources = ["%matplotlib inline\nimport tables", "not python (", "!ls\ntables.gone"]
    sources += ["a = b = tables.Frame()", "a = !ls\n%time b = []\na.sort(), b.sort()"]
    cells = [{"cell_type": "code", "source": source} for source in sources]
    project({"n.ipynb": json.dumps({"cells": cells})})
    verdict = scan("n.ipynb")
    assert [(use.cell, use.line) for found in verdict.findings for use in found.uses] == [(3, 2)]
    assert verdict.coverage.unread == ("n.ipynb",)


DIFF = """\
diff --git a/a.py b/a.py
--- a/a.py
+++ b/a.py
@@ -3,2 +3,2 @@ def f():
     tb.before
-    tb.removed
+    tb.added
"""


def test_only_a_diffs_added_lines_are_reported_with_or_without_the_file(project):
    expected = {("a.py", 4, "absent", "tables.added")}
    assert reported(scan(diff=DIFF, packages="py-tables")) == expected
    project({"a.py": "import tables as tb\ndef f():\n    tb.before\n    tb.added\n"})
    assert reported(scan(diff=DIFF.replace("\n", "\r\n").encode("utf-16"))) == expected
    assert reported(scan(diff=re.sub(r"(?m)^.+", "\x1b[1m\\g<0>\x1b[m", DIFF))) == expected


def test_what_is_kept_never_outlives_a_change_or_damage(project, wheelhouse, wheel_cache):
    project({"requirements.txt": "py-tables", "b.py": "from tables import Frame as T"})
    project({"a.py": "from b import T\nT().dict()"})
    assert [f.status for f in scan().findings] == ["deprecated"]
    for file in (wheel_cache / "findings").iterdir():
        file.write_bytes(file.read_bytes().replace(b"deprecated", b"current..."))
    assert [f.status for f in scan().findings] == ["deprecated"]
    project({"b.py": "T = dict"})
    assert scan().findings == ()
    project({"b.py": "from tables import Frame as T", "requirements.txt": "py-tables<2"})
    assert [f.status for f in scan().findings] == ["absent"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("uv.lock", '[[package]]\nname="A_b"\nversion="1"\nsource={registry="x"}', "==1"),
        ("uv.lock", '[[package]]\nname="a-b"\nversion="1"\nsource={editable="."}', None),
        ("poetry.lock", '[[package]]\nname="a-b"\nversion="1"\nsource={type="git"}', None),
        ("pdm.lock", '[[package]]\nname="a-b"\nversion="1+cpu"', "==1"),
        ("pylock.toml", '[[packages]]\nname="a-b"\nversion="1"', "==1"),
        ("Pipfile.lock", '{"default": {"a-b": {"version": "==1"}}}', "==1"),
        ("requirements.txt", "A.B[x] == 1 ; os_name=='nt' \\\r\n --hash=sha256:0 # why", "==1"),
        ("requirements.txt", "-r requirements.txt\n-e git+ssh://x#egg=a_b", None),
        ("requirements.txt", "a-b==0; python_version<'3'\na-b>1; python_version>'3' # c", ">1"),
        ("requirements.txt", "a-b @ file:///x", None),
        ("setup.py", "setup(install_requires=['a-b>=1', 'c' + v, f'd{v}', *open('e')])", ">=1"),
        ("setup.py", "R = ['a-b<2']\nR += R\nsetup(extras_require={'x': R + []})", "<2"),
        ("setup.py", "about = {'install_requires': 'a-b==1'}\nsetup(**about)", "==1"),
        ("setup.py", "N = 'a_b'\nsetup(name=N, tests_require=['a-b'])", None),
        ("run.py", '# /// script\r\n# dependencies = [\r\n#  "a-b==1"]\r\n# ///\r\n', "==1"),
        ("pyproject.toml", '[project]\ndependencies=["a-b (>=1, <2)"]', ">=1,<2"),
        ("pyproject.toml", '[tool.poetry.dependencies]\na-b="^0.3.1"', ">=0.3.1,==0.3.*"),
    ],
)
def test_versions_are_read_as_each_tool_writes_them(name, text, expected):
    assert declared_in([name], lambda _: text) == {"a-b": expected}


def test_a_script_or_a_build_script_may_declare_the_versions(project):
    use = "import tables\ntables.Frame().append(1)\n"
    project(
        {
            "requirements.txt": "",
            "setup.py": f"{use}setup(install_requires=['py-tables==2.0'])",
            "app/setup.py": use,
            "old.py": f'{use}# /// script\n# dependencies = ["py-tables==1.0"]\n# ///',
        }
    )
    found = {(file, status) for file, _, status, _ in reported(scan("setup.py", "app", "old.py"))}
    assert found == {("setup.py", "absent"), ("app/setup.py", "absent"), ("old.py", "deprecated")}


@pytest.mark.parametrize(
    ("files", "path", "cause"),
    [
        ({}, "nothing.py", "nothing.py"),
        ({}, ".", "no Python"),
        ({"a.py": "", "uv.lock": "["}, ".", "uv.lock"),
    ],
)
def test_bad_input_names_its_cause(project, files, path, cause):
    project(files)
    with pytest.raises(BadInput, match=cause):
        scan(path)


@given(st.lists(st.sampled_from([*DIFF.split("\n"), "+try:", "+  else:", "\\ No newline", "+("])))
def test_any_diff_has_an_excerpt_whose_lines_are_placed(lines):
    for change in changes("\n".join(lines)):
        code = change.excerpt()
        assert len(code.places) == len(code.text.split("\n")) or not code.text


def test_a_setter_is_no_member_of_what_its_name_suggests(project, wheelhouse):
    keeping = "class Frame:\n        def keep(self, name): setattr(self, name, 1)"
    files = {"tables/__init__.py": NEW.replace("class Frame:", keeping)}
    wheelhouse.publish(files, "py-tables", "3.0")
    code = """
        class Holder:
            @property
            def df(self): ...
            @df.setter
            def df(self, df): ...
        def use(df): df.setter(1)
    """
    project({"a.py": code, "requirements.txt": ""})
    found = reported(scan(packages="py-tables"))
    assert found == {("a.py", 7, "unknown", "tables.Frame.setter")}
