"""Spellings in free prose."""

import pytest

from kronos_council.core.errors import BadInput
from kronos_council.evidence.exhibits import Exhibits

SOURCE = '''
    """
    >>> import tables as tb
    >>> df = tb.Frame()
    """
    from ._c import Clock
    from .core import *
'''
CORE = """
    import warnings

    class Frame:
        def copy(self): ...
    def read(path, sep=","): ...
    def append(): ...
    def join(left, right, on=None): ...
    def every(unit):
        if unit == "H":
            warnings.warn("'H' is deprecated", FutureWarning)
"""


@pytest.fixture
def exhibits(wheelhouse):
    files = {"tables/__init__.py": SOURCE, "tables/core.py": CORE, "tables/_c.so": b""}
    wheelhouse.publish(files, "tables")
    return Exhibits(["tables"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Just call `Frame.append(row)`, it works.", {"tables.Frame.append": "absent"}),
        ("Use tb.read(p, bad_lines=False).", {"tables.read(bad_lines=)": "absent"}),
        (
            "tb.Frame.append는 없고 tables.read()를 씁니다.",
            {"tables.Frame.append": "absent", "tables.read": "current"},
        ),
        ("Write from tables import Panel first.", {"tables.Panel": "absent"}),
        ("Call tb.every('H').", {"tables.every('H')": "deprecated"}),
        ("tb.join(a, on='id') is fine", {"tables.join(on=)": "current"}),
        ("tb.join(a, how='id') is not", {"tables.join(how=)": "absent"}),
        ("(see Frame.copy)", {"tables.Frame.copy": "current"}),
    ],
)
def test_qualified_spellings_are_found(exhibits, text, expected):
    assert {finding.meaning: finding.status for finding in exhibits.find(text)} == expected


@pytest.mark.parametrize(
    "text",
    [
        "rows.append(x), df.append(x), .copy() and append()",
        "Clock.now is compiled",
        "See tables.example.org, https://tables.dev/a.b, tables.py or me@tables.mail",
        "I like tables.It is fast, e.g. in v3.1.",
        "numpy.array and Path.home() are from elsewhere",
        "core.nothing and read.me",
    ],
)
def test_other_text_is_no_exhibit_and_asks_no_index(exhibits, wheelhouse, text):
    asked = len(wheelhouse.requests)
    assert exhibits.find(text) == []
    assert len(wheelhouse.requests) == asked


def test_each_meaning_is_reported_once(exhibits):
    assert len(exhibits.find("Frame.copy and tb.Frame.copy()")) == 1
    assert exhibits.find("tables.Frame.copy") == []


def test_an_unknown_package_fails_at_once(wheelhouse):
    with pytest.raises(BadInput):
        Exhibits(["nothing"])
