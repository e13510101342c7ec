import json
import os
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Or it would also draw the constants of whichever modules this worker happens to have imported.
providers.is_local_module_file = lambda _: False

# Or else every process that a test starts would compile Kronos anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

FOREIGN = ("KRONOS_", "OPENAI_", "AZURE_", "ANTHROPIC_", "GEMINI_", "OPENROUTER_", "OLLAMA_")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keep every test away from the developer's own settings, keys and records."""
    for name in [name for name in os.environ if name.startswith(FOREIGN)]:
        monkeypatch.delenv(name)
    (tmp_path / "empty.toml").touch()
    monkeypatch.setenv("KRONOS_CONFIG", str(tmp_path / "empty.toml"))
    monkeypatch.setenv("KRONOS_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("KRONOS_REASONING_TOKENS", "0")  # the simulated models answer directly
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.delenv("LANGUAGE", raising=False)
    return tmp_path / "home"


class Simulator:
    """The simulated model server, in a process of its own."""

    def __init__(self, log, ttft, rate, tokens):
        script = Path(__file__).parent / "support" / "model_server.py"
        options = f"--ttft {ttft} --tokens-per-second {rate} --tokens {tokens}".split()
        self.process = subprocess.Popen(
            [sys.executable, "-I", script, *options, "--log", log],
            stdout=subprocess.PIPE,
            text=True,
        )
        self.url = self.process.stdout.readline().strip()
        self.log = log

    def stats(self):
        with urllib.request.urlopen(self.url.removesuffix("/v1") + "/stats") as response:
            return json.load(response)

    def calls(self):
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        return sorted(map(json.loads, lines), key=lambda call: call["start"])


@pytest.fixture
def simulator(tmp_path):
    """Start simulated model servers: `simulator(ttft=0.1, rate=200).url`. Rate 0 is instant."""
    started = []

    def start(ttft=0, rate=0, tokens=40):
        started.append(Simulator(tmp_path / f"calls-{len(started)}.jsonl", ttft, rate, tokens))
        return started[-1]

    yield start
    for server in started:
        server.process.kill()
        server.process.communicate()
