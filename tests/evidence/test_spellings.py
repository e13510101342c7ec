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
from kronos_council.core.verdicts import InconclusiveVerdict, VerifiedVerdict
from kronos_council.evidence.check import check
from kronos_council.evidence.spellings import (
    MAX_SPELLING_CHARS,
    MAX_SPELLINGS,
    Spelling,
    parse_spelling,
)

FILES = {
    "tables/__init__.py": '''
        """
        >>> import tables as tb
        >>> df = tb.Frame()
        """
        from .core import Frame, Index, read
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

        def read(path, sep=","): ...
    """,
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
        ("index.copy", "tables.Index.copy"),
        ("Frame(x=1).dump()", "tables.Frame.dump"),
        ("Tables.read", "tables.read"),
        ("py_tables.read", "tables.read"),
        ("from tables import read", "tables.read"),
        ("tables.core:read", "tables.core.read"),
        ("read(“a=b”, sep=f(x=1))", "tables.read(sep=)"),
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
    assert verdict.ruling == "`Frame.dump` is current in py-tables 1.0."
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


def test_the_ruling_says_when_several_or_none_live(published):
    assert check("py-tables", "Frame.copy", "Frame.dump").ruling.startswith("Several")
    assert check("py-tables", "Frame.dict", "Frame.x").ruling.startswith("None")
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
    assert parse_spelling(typed) == Spelling(tuple(parts), tuple(keywords))


@given(st.text("ab.()[]=,'\"` #\n\x1b가"))
def test_any_text_is_a_spelling_or_bad_input(typed):
    with suppress(BadInput):
        assert all(part.isidentifier() for part in parse_spelling(typed).parts)
