"""What only a real process shows: signals, pipes, encodings and imports."""

import json
import re
import signal
import subprocess
import sys
import urllib.request
from importlib import metadata

import pytest

from tests.cli.helpers import KRONOS, events_in, until


def run(*arguments):
    return subprocess.run([*KRONOS, *arguments], capture_output=True)


def imported_by(*arguments):
    """The top-level packages imported, in order, with anything else written to standard error."""
    command = [sys.executable, "-X", "importtime", *KRONOS[1:], *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    return [line.rpartition("|")[2].strip().split(".")[0] for line in done.stderr.splitlines()]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_closes_every_stream_and_adjourns(spawn, kronos, models, number):
    process = spawn("ask", "Merge?", "--json", "--model", "fault-stall")
    until(lambda: models.stats()["active"] == 3)

    process.send_signal(number)
    out, err = process.communicate()

    convened, *_, ending = events_in(out)
    assert (process.returncode, ending["type"], ending["code"]) == (130, "adjourned", "interrupted")
    assert err.decode().endswith(f"kronos resume {convened['id']}\n")
    until(lambda: models.stats()["active"] == 0)
    assert json.loads(kronos("history", "--json").out)["state"] == "adjourned"
    assert json.loads(kronos("usage", "--json").out)["today"]["reserved_usd"] == 0


def test_a_signal_before_the_debate_begins_leaves_no_traceback(spawn):
    process = spawn("ask")
    process.stderr.readline()

    process.terminate()

    assert (process.wait(), process.stderr.read()) == (130, b"")


def test_a_reader_that_leaves_adjourns_the_debate_quietly(spawn, kronos, models):
    process = spawn("ask", "Merge?", "--model", "fault-stall")
    process.stdout.close()

    assert process.wait() == 130
    assert b"Error" not in process.stderr.read()
    assert json.loads(kronos("history", "--json").out)["state"] == "adjourned"


def test_a_cp1252_console_gets_labels_in_words_and_whole_json(models, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")

    words = run("ask", "모노레포 café?", "--rounds", "1")
    lines = run("ask", "모노레포 café?", "--rounds", "1", "--json")

    text = words.stdout.decode("cp1252")
    assert (words.returncode, text.splitlines()[0].strip()) == (0, "unverified: ???? café?")
    assert re.search(r"Verdict\s+unverified: ", text)
    convened = events_in(lines.stdout.decode("ascii"))[0]
    assert convened["topic"] == "모노레포 café?"
    exported = run("export", convened["id"]).stdout.decode("utf-8")
    assert "⚡ 미검증" in exported


def test_serve_takes_its_options(spawn, models):
    process = spawn("serve", "--host", "127.0.0.1", "--port", "0", "--no-open")

    address = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline().decode())[0]
    with urllib.request.urlopen(f"{address}/healthz") as response:
        assert response.status == 200
    process.terminate()
    assert b"Traceback" not in process.communicate()[1]


def test_the_version_is_the_distribution_s(kronos):
    assert kronos("--version").out == f"kronos {metadata.version('kronos-council')}\n"


def test_help_imports_nothing_heavy():
    assert not {"pydantic", "rich", "asyncio", "sqlalchemy"} & {*imported_by("--help")}


def test_ask_shows_a_sign_of_life_before_any_library(models):
    order = imported_by("ask", "Merge?", "--dry-run")

    assert order.index("⏳ Kronos Council") < order.index("pydantic")


def test_json_imports_nothing_of_the_other_faces(models):
    unneeded = {"rich", "fastapi", "mcp", "tree_sitter", "pypdf", "numpy", "huggingface_hub"}

    assert not unneeded & {*imported_by("ask", "Should we merge it?", "--json")}


def test_a_cached_check_imports_no_database_and_no_network(kronos, shelf):
    kronos("check", "shelf", "Shelf.stack")

    imported = {*imported_by("check", "shelf", "Shelf.stack")}

    assert "pydantic" in imported
    assert not {"sqlalchemy", "aiohttp", "asyncio", "unearth", "rich"} & imported


@pytest.mark.parametrize("sent", [b"", b"+ okapi"], ids=["idle", "diff"])
def test_a_pipe_that_is_not_read_is_said_not_to_be_and_never_waited_for(spawn, models, sent):
    process = spawn("ask", "Merge?", "--dry-run")
    process.stdin.write(sent)
    process.stdin.flush()

    assert process.wait(60) == 0
    assert b"Standard input is NOT read" in process.stderr.read()
