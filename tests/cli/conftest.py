import gc
import io
import logging
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from kronos_council.cli import main
from tests.cli.helpers import KRONOS, index_of_shelf


@pytest.fixture
def kronos(capsys, monkeypatch):
    """Run a command in this process, as in a pipe, and undo what it sets for a whole process."""
    monkeypatch.setattr(logging, "lastResort", logging.lastResort)
    monkeypatch.setenv("PYDANTIC_DISABLE_PLUGINS", "__all__")

    def run(*arguments, stdin=b""):
        source = io.BytesIO(stdin) if isinstance(stdin, bytes) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(source))
        handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
        threshold = gc.get_threshold()
        try:
            status = main([str(argument) for argument in arguments])
        finally:
            gc.unfreeze()
            gc.set_threshold(*threshold)
            for number, handler in handlers.items():
                signal.signal(number, handler)
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def spawn():
    """Start a command in a process of its own, with pipes."""
    started = []

    def start(*arguments):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        started.append(subprocess.Popen([*KRONOS, *arguments], **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def models(simulator, monkeypatch):
    """The simulated server, set as the one to use."""
    server = simulator()
    monkeypatch.setenv("KRONOS_MODEL", "gpt-5.4-mini")
    monkeypatch.setenv("KRONOS_BASE_URL", server.url)
    return server


@pytest.fixture
def shelf(tmp_path, monkeypatch):
    """The wheel of a small package, on the index that the settings name."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with index_of_shelf(tmp_path / "index") as (url, wheel):
        monkeypatch.setenv("KRONOS_INDEX_URL", url)
        yield wheel
