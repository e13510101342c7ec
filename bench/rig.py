"""What the benchmarks share: the simulated server, and an environment of their own."""

import json
import os
import re
import subprocess
import sys
import tempfile
import urllib.request
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
KRONOS = str(Path(sys.executable).with_name("kronos"))
QUIET = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
RAISED_CAPS = {
    "KRONOS_DAILY_DEBATES": "1000000",
    "KRONOS_DAILY_USD": "1000000",
    "KRONOS_MONTHLY_USD": "1000000",
    "KRONOS_CONCURRENT_DEBATES": "1000",
}


@contextmanager
def own_environment():
    """Kronos as shipped, in a new home, with the caps raised and a model that answers directly."""
    with tempfile.TemporaryDirectory() as folder:
        for name in list(os.environ):
            if name.startswith(("KRONOS_", "OPENAI_", "LANGSMITH_", "PYTHONDONTWRITEBYTECODE")):
                del os.environ[name]
        (config := Path(folder, "config.toml")).touch()
        os.environ.update(RAISED_CAPS, KRONOS_HOME=f"{folder}/home", KRONOS_CONFIG=str(config))
        os.environ["KRONOS_REASONING_TOKENS"] = "0"
        yield Path(folder)


@contextmanager
def listening(*command):
    """Start a server, and give the address that it prints."""
    with subprocess.Popen(command, **QUIET) as process:
        try:
            found = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in process.stdout)
            yield next(filter(None, found))[0]
        finally:
            process.terminate()


def simulator(*options):
    return listening(sys.executable, ROOT / "tests/support/model_server.py", *map(str, options))


def counted_by(simulator_origin):
    with urllib.request.urlopen(f"{simulator_origin}/stats") as response:
        return json.load(response)


def print_table(headings, rows):
    for cells in (headings, ["---"] * len(headings), *rows):
        print("|", " | ".join(map(str, cells)), "|", flush=True)
    print()
