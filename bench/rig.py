"""What the benchmarks share: the simulated server, and an environment of their own."""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

ROOT = Path(__file__).resolve().parent.parent
PEERS = ROOT / "bench/peers"
STARTS = 7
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


def install_peers():
    """The peers get an environment of their own, so that nobody's pins bind anybody else."""
    folder = user_cache_path("kronos-council") / "bench-peers"
    subprocess.run(
        ["uv", "venv", "-q", "--allow-existing", "-p", sys.executable, folder], check=True
    )
    install = ["uv", "pip", "install", "-q", "--compile-bytecode", "-p", folder]
    subprocess.run([*install, "-r", PEERS / "requirements.txt"], check=True)
    return folder / "bin"


def until_it_prints(command, text):
    """The median time from the start of a process to `text`, after one run to warm the caches."""
    seconds = []
    for _ in range(STARTS + 1):
        start = time.perf_counter()
        with subprocess.Popen(command, **QUIET) as process:
            if not any(text in line for line in process.stdout):
                raise RuntimeError(f"{command} never printed {text}")
            seconds.append(time.perf_counter() - start)
            process.terminate()
            process.stdout.read()
    return f"{statistics.median(seconds[1:]):.2f} s"


def counted_by(simulator_origin):
    with urllib.request.urlopen(f"{simulator_origin}/stats") as response:
        return json.load(response)


def print_table(headings, rows):
    for cells in (headings, ["---"] * len(headings), *rows):
        print("|", " | ".join(map(str, cells)), "|", flush=True)
    print()
