"""Every part of a verdict and of speech, in a pipe and on terminals of any width."""

import re

import pytest
from wcwidth import wcswidth

from kronos_council.cli.plain import PlainTranscript
from kronos_council.cli.terminal import Screen
from kronos_council.core.events import Said
from kronos_council.core.layout import Layout
from kronos_council.core.verdicts import Quote
from tests.records import samples

FOUND = Quote(text="limit = 0", attachment="b.py", line=3)
BUBBLE = {"seat": "olddoc", "round": 1, "dwell": 3}
EVENTS = [
    samples.convened("a"),
    Said(**BUBBLE, text="It says so.", quotes=(FOUND,), unfound=("made",)),
    Said(**BUBBLE, text="for x in y:\n    z(x)", kind="code", syntax="python"),
    Said(**BUBBLE, text="Verdict\n\n| k | v |\n|-|-|\n| okapi | zebra |", kind="position"),
    samples.review(),
]
PARTS = ["b.py:3", "limit = 0", "Not found in the files", "made", "for x in y:", "    z(x)"]
PARTS += ["Blocker", "a.py:12", "+ x >= 0", "Use `>`."]
PARTS += [*samples.CODE.split("\n"), "Revert (chosen)"]
PARTS += ["Is it public?", "not found: 2"]


def shows_every_part(text):
    assert re.search(".*".join(map(re.escape, PARTS)), text, re.S), text
    assert "compromise" not in text and "✅" not in text


def test_in_a_pipe_no_line_begins_with_a_model_s_words(capsys):
    transcript = PlainTranscript()
    for event in EVENTS:
        transcript.show(event)

    shows_every_part(out := capsys.readouterr().out)
    assert out.splitlines().count("Verdict") == 1


@pytest.mark.parametrize("columns", [32, 100])
def test_on_a_terminal_nothing_is_cut(capsys, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    screen = Screen(Layout("en"))
    for event in EVENTS:
        screen.show(event)

    shows_every_part(out := capsys.readouterr().out)
    assert max(map(wcswidth, out.splitlines())) == columns
