"""The theatre, on a real pseudo-terminal."""

import fcntl
import json
import os
import re
import select
import signal
import struct
import subprocess
import sys
import termios
import time

import pytest
from wcwidth import wcswidth

from tests.cli.helpers import KRONOS, events_in, until

ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# Opening a terminal makes it a new session's own on Linux only; this does so everywhere.
LOGIN = "import fcntl, os, sys, termios; fcntl.ioctl(1, termios.TIOCSCTTY); os.execv(sys.argv[1], sys.argv[1:])"  # noqa: E501


class Terminal:
    def __init__(self, arguments, stdin, columns):
        self.master, self.slave = os.openpty()
        fcntl.ioctl(self.slave, termios.TIOCSWINSZ, struct.pack("4H", 40, columns, 0, 0))
        self.modes = termios.tcgetattr(self.master)
        self._output = b""
        self.process = subprocess.Popen(
            [sys.executable, "-c", LOGIN, *KRONOS, *arguments],
            stdin=subprocess.PIPE,
            stdout=self.slave,
            stderr=self.slave,
            env=dict(os.environ),  # readline puts a COLUMNS of its own in the real environment
            start_new_session=True,
        )
        with self.process.stdin as pipe:
            pipe.write(stdin)

    @property
    def raw(self):
        while select.select([self.master], [], [], 0)[0]:
            self._output += os.read(self.master, 65536)
        return self._output.decode(errors="replace")

    @property
    def text(self):
        return ESCAPE.sub("", self.raw).replace("\r\n", "\n").replace("\r", "\n")

    def wait_for(self, text):
        until(lambda: text in self.text)

    def type(self, keys):
        os.write(self.master, keys.encode())

    def end(self):
        until(lambda: self.raw and self.process.poll() is not None)
        assert termios.tcgetattr(self.master) == self.modes
        assert self.raw.rfind("\x1b[?25l") <= self.raw.rfind("\x1b[?25h")
        return self.process.returncode


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm-256color")
    for name in ("NO_COLOR", "COLUMNS", "LINES"):
        monkeypatch.delenv(name, raising=False)
    opened = []

    def start(*arguments, stdin=b"", columns=80):
        opened.append(Terminal(arguments, stdin, columns))
        return opened[-1]

    yield start
    for screen in opened:
        screen.process.kill()
        screen.process.wait()
        os.close(screen.master)
        os.close(screen.slave)


def test_the_models_run_ahead_while_keys_rule_the_screen(terminal, kronos, models):
    screen = terminal("ask", stdin=b"Merge [bold]it :smile:?")
    screen.wait_for("┃")
    screen.type(" ")
    screen.wait_for("Paused")

    summary = until(lambda: [s for s in events_in(kronos("history", "--json").out) if s["ruling"]])[
        0
    ]
    assert "⚡ unverified" in screen.text and "Merge [bold]it :smile:?" in screen.text
    assert "Verdict" not in screen.text
    bubbles = screen.text.count("┃")
    screen.type("n")
    until(lambda: screen.text.count("┃") > bubbles)
    screen.type("v")

    assert screen.end() == 0
    assert summary["ruling"] in screen.text.partition("Verdict")[2]
    assert f"Debate {summary['id']}" in screen.text
    assert events_in(kronos("show", summary["id"], "--json").out)[0]["order"] == "in-turn"


def test_ctrl_c_adjourns_and_restores_the_terminal(terminal, kronos, models):
    screen = terminal("ask", "Merge?", "--model", "fault-stall")
    screen.wait_for("Livewire is thinking…")
    until(lambda: models.stats()["active"])

    screen.type("\x03")

    assert screen.end() == 130
    summary = json.loads(kronos("history", "--json").out)
    assert summary["state"] == "adjourned"
    assert "Adjourned" in screen.text and f"kronos resume {summary['id']}" in screen.text
    until(lambda: models.stats()["active"] == 0)


def test_ctrl_z_gives_the_terminal_back_and_the_keys_return_after_it(terminal):
    screen = terminal("cases", "timeout")
    screen.wait_for("┃")

    screen.type("\x1a")
    os.waitpid(screen.process.pid, os.WUNTRACED)
    assert termios.tcgetattr(screen.master) == screen.modes
    time.sleep(0.3)  # longer than any wait that it was in
    screen.process.send_signal(signal.SIGCONT)
    until(lambda: termios.tcgetattr(screen.master) != screen.modes)
    screen.type("v")

    assert screen.end() == 0


def test_a_debate_that_waits_shows_its_place(terminal, spawn, models, monkeypatch):
    monkeypatch.setenv("KRONOS_CONCURRENT_DEBATES", "1")
    first = spawn("ask", "First?", "--model", "fault-stall")
    until(lambda: models.stats()["active"])

    screen = terminal("ask", "Second?", "--fast")
    screen.wait_for("number 1 in the queue")
    first.terminate()

    assert screen.end() == 0


def test_korean_fits_a_narrow_terminal_and_no_color_holds(terminal, kronos, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")

    screen = terminal("cases", "pydantic", "--language", "ko", "--fast", columns=40)

    assert screen.end() == 0
    assert max(map(wcswidth, screen.text.splitlines())) == 40
    assert {*";".join(re.findall(r"\x1b\[([\d;]*)m", screen.raw)).split(";")} <= {*"01237"}
    squeezed = re.sub(r"[\s┃]", "", screen.text)
    for event in events_in(kronos("cases", "pydantic", "--language", "ko", "--json").out):
        assert event["type"] != "said" or event["text"].replace(" ", "") in squeezed


def test_the_seat_that_is_answered_stands_out_in_its_colour(terminal):
    screen = terminal("cases", "pydantic", "--fast")

    assert screen.end() == 0
    assert "Dump, \x1b[1;38;5;35mLivewire\x1b[0m?" in screen.raw


def test_markup_and_escapes_stay_text(terminal, models, shelf):
    topic = "Is shelf.Shelf.pile \x1b]0;title\x07fine?"
    screen = terminal("ask", topic, "-m", "fault-html", "--package", "shelf", "--fast", columns=120)

    assert screen.end() == 0
    assert "<script>alert(1)</script>" in screen.text and "use stack [red]instead" in screen.text
    assert "\x1b[31m" not in screen.raw and "\x1b]" not in screen.raw


def test_the_asker_takes_the_floor_though_the_topic_came_through_a_pipe(terminal, kronos, models):
    screen = terminal("ask", "--join", "--fast", stdin=b"Merge?")
    screen.wait_for("Enter alone passes.\n> ")
    screen.type("We have two okapis.\n")
    until(lambda: screen.text.count("Enter alone passes.\n> ") == 2)
    screen.type("\n")

    assert screen.end() == 0
    assert screen.text.count("Round 1 · Opening") == 1 and "Verdict" in screen.text
    events = events_in(kronos("show", re.search(r"Debate (\w+)", screen.text)[1], "--json").out)
    assert [e["text"] for e in events if e["type"] == "remark"] == ["We have two okapis."]
