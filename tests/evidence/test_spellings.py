"""Spellings as people type them, and the verdict that they add up to."""

import hashlib
import keyword
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kronos_council.core.errors import BadInput
from kronos_council.core.layout import Layout
from kronos_council.core.verdicts import InconclusiveVerdict, VerifiedVerdict
from kronos_council.evidence.check import check
from kronos_council.evidence.spellings import MAX_SPELLING_CHARS, MAX_SPELLINGS, parse_spellings

FILES = {
    "tables/__init__.py": '''
        """
        >>> import tables as tb
        >>> df = tb.Frame()
        """
        from .core import AsyncIndex, Frame, Index, read
    ''',
    "tables/core.py": """
        from warnings import deprecated

        class Frame:
            @deprecated("\x1b[31mUse `dump` instead.")
            def dict(self): ...
            def dump(self): ...
            def copy(self): ...

        class Index:
            def copy(self): ...

        class AsyncIndex:
            def aclose(self): ...

        def read(path, sep=","): ...
    """,
    "tables/Pen.py": "def make(): ...\nclass Pen:\n    def line(self): ...",
    "tables/chains/__init__.py": "from .deep import Chain",
    "tables/chains/deep.py": "class Chain: ...\nrows = Chain()",
}


@pytest.fixture
def published(wheelhouse):
    return wheelhouse.publish(FILES, "py-tables")


@pytest.mark.parametrize(
    ("typed", "meaning"),
    [
        ("tables.Frame.dict", "tables.Frame.dict"),
        (" `Frame.dict()` ", "tables.Frame.dict"),
        (".dict()", "tables.Frame.dict"),
        ("tb.Frame.dict", "tables.Frame.dict"),
        ("df.dict()", "tables.Frame.dict"),
        ("await index.aclose()", "tables.AsyncIndex.aclose"),
        ("Frame().dump()", "tables.Frame.dump"),
        ("Frame.dump(...)", "tables.Frame.dump"),
        ("@tables.read", "tables.read"),
        ("'read(sep=)'", "tables.read(sep=)"),
        ("Pen.line", "tables.Pen.Pen.line"),
        ("Pen.make", "tables.Pen.make"),
        ("Tables.read", "tables.read"),
        ("py_tables.read", "tables.read"),
        ("from tables import read", "tables.read"),
        ("tables.core:read", "tables.core.read"),
        ("read(“a=b”, sep=str(x=1))", "tables.read(sep=)"),
        ("Chain", "tables.chains.Chain"),
        ("Nothing", "tables.Nothing"),
    ],
)
def test_what_a_spelling_is_taken_to_mean(published, typed, meaning):
    (finding,) = check("py-tables", typed).findings
    assert (finding.spelling, finding.meaning) == (typed, meaning)
    assert finding.status != "unknown"


def test_ambiguity_lists_the_candidates_and_is_never_verified(published):
    verdict = check("py-tables", ".copy()", "Frame.dump")
    assert isinstance(verdict, InconclusiveVerdict)
    assert verdict.findings[0].candidates == ("tables.Frame.copy", "tables.Index.copy")
    assert verdict.living == ("Frame.dump",)


@pytest.mark.parametrize("typed", ["rows.dump", "numpy.array", ".nothing()", "Path.home"])
def test_a_name_of_something_else_is_not_called_absent(published, typed):
    assert check("py-tables", typed).findings[0].status == "unknown"


def test_the_verdict_names_what_lives_and_cites_the_wheel(published):
    verdict = check("py-tables", "Frame.dict", "Frame.dump")
    assert isinstance(verdict, VerifiedVerdict)
    assert (
        verdict.ruling == "In py-tables 1.0, `Frame.dict` is deprecated; `Frame.dump` is current."
    )
    assert verdict.findings[0].replacement == "dump"
    evidence = verdict.findings[0].evidence[0]
    assert evidence.sha256 == hashlib.sha256(published).hexdigest()
    assert (evidence.released, evidence.file, evidence.line) == (
        date(2025, 3, 4),
        "tables/core.py",
        4,
    )
    assert evidence.excerpt == '@deprecated("Use `dump` instead.")'
    assert "\\u001b" not in verdict.model_dump_json()


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("df = df.append(row)", {"tables.Frame.append": "absent"}),
        ("print(df.dict())", {"tables.Frame.dict": "deprecated"}),
        ("from tables import Panel, read", {"tables.Panel": "absent", "tables.read": "current"}),
        ("tb.read([df.append(df)])", {"tables.read": "current", "tables.Frame.append": "absent"}),
        ("import tables as t\nx = t.Frame()\nx.dict()", {"tables.Frame.dict": "deprecated"}),
        ("tb.read(p, a=1, b=2)", {"tables.read(a=)": "absent", "tables.read(b=)": "absent"}),
        ("with tb.read(p) as f:", {"tables.read": "current"}),
        ("mine(tb.read(PATH))", {"tables.read": "current", "mine(tb.read(PATH))": "unknown"}),
        ("tb.read(other.x)", {"tables.read": "current", "other.x": "unknown"}),
    ],
)
def test_each_use_in_a_line_of_python_has_its_finding(published, typed, expected):
    assert {f.meaning: f.status for f in check("py-tables", typed).findings} == expected


@pytest.mark.parametrize("typed", ["index.aclose()", "index.nothing", "(a + b).copy()"])
def test_a_guess_about_a_variable_is_not_verified_against_its_rivals(published, typed):
    assert [f.status for f in check("py-tables", typed).findings] == ["unknown"]


def test_a_slip_of_case_gets_a_suggestion_that_works(published):
    (suggested,) = check("py-tables", "FRame.dict").findings[0].candidates
    assert check("py-tables", suggested).findings[0].status == "deprecated"


def test_what_is_broken_comes_first_and_is_not_green(published):
    verdict = check("py-tables", "Frame.copy", "Frame.dump", "Frame.x")
    assert verdict.ruling == (
        "In py-tables 1.0, `Frame.x` is absent; `Frame.copy`, `Frame.dump` are current."
    )
    (findings,) = (part for part in Layout("en").blocks(verdict) if part.role == "findings")
    assert [(card.lead.split()[0], card.tone) for card in findings.children][:2] == [
        ("absent", "rose"),
        ("current", "verified"),
    ]
    assert "현행" in check("py-tables", "Frame.dump", language="ko").ruling


def test_the_same_bytes_cold_cached_and_from_many_threads(published):
    def ask(_):
        return check("py-tables", "df.dict", "Chain", "Frame.x").model_dump_json()

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(ask, range(8)))) == 1


@pytest.mark.parametrize(
    "spellings",
    [
        [],
        [""],
        ["a b"],
        ["a..b"],
        ["f(x"],
        ["f()g"],
        ["copy\udcffFrame"],
        ["a." * 20 + "a"],
        ["a" * (MAX_SPELLING_CHARS + 1)],
        [f"a{n}" for n in range(MAX_SPELLINGS + 1)],
    ],
)
def test_bad_spellings_are_refused_before_the_index_is_asked(wheelhouse, spellings):
    with pytest.raises(BadInput):
        check("demo", *spellings)
    assert not wheelhouse.requests


NAMES = st.from_regex(r"[A-Za-z_][A-Za-z0-9_]{0,8}", fullmatch=True).filter(
    lambda n: not keyword.iskeyword(n)
)


@given(st.lists(NAMES, min_size=1, max_size=5), st.lists(NAMES, max_size=3, unique=True))
def test_a_written_spelling_reads_back(parts, keywords):
    typed = f"`{'.'.join(parts)}({', '.join(f'{k}=[1, (2, 3)]' for k in keywords)})`"
    (chain,) = parse_spellings(typed)[-1].chains
    assert chain.names[2:] == tuple(parts)
    assert [argument.keyword for argument in chain.steps[-1].arguments] == keywords


@given(st.text("ab.()[]=,'\"` #\n\x1b가"))
def test_any_text_is_a_spelling_or_bad_input(typed):
    with suppress(BadInput):
        assert parse_spellings(typed)
