"""Kronos against real llama.cpp and Ollama servers, on loopback, with the small test model.

    micromamba create -y -p ./llama -c conda-forge 'llama.cpp=*=cpu*'
    micromamba create -y -p ./ollama -c conda-forge 'ollama=*=cpu*'
    python -m bench.real_servers llama/bin/llama-server ollama/bin/ollama

They need separate folders: Ollama crashes on loading llama.cpp's libraries.

Each server gets a whole debate, an unknown model, a context overflow, and a debate in which it is
killed and which is then resumed. The exit status is 1 if any went wrong.
"""

import argparse
import asyncio
import os
import signal
import socket
import subprocess
import threading
import time
import urllib.request
from contextlib import aclosing, suppress
from itertools import dropwhile
from pathlib import Path

from bench.rig import own_environment
from kronos_council import BadInput, Council, Upload
from kronos_council.models.embedded.weights import choose, fetch

WEIGHTS = "HuggingFaceTB/SmolLM2-135M-Instruct"
NAME = "unheard-of"  # no name that Kronos knows
CONTEXT = "4096"
TOPIC = "Should a five-person startup adopt Kubernetes?"
LONG_FILE = "".join(f"Service {n} costs {n * 7} dollars a month.\n" for n in range(600))


class Server:
    def __init__(self, program: Path, gguf: Path, folder: Path) -> None:
        self.program, self.gguf, self.folder = program, gguf, folder
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        self.origin = f"http://127.0.0.1:{self.port}"
        self.process: subprocess.Popen | None = None
        self.environment = os.environ | {"HOME": str(folder), "OMP_WAIT_POLICY": "PASSIVE"}

    def launch(self, ready_path: str, *command: object) -> None:
        self.process = subprocess.Popen(
            list(map(str, command)),
            env=self.environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        while self.process.poll() is None:
            with suppress(OSError), direct.open(self.origin + ready_path):
                return
            time.sleep(0.2)
        raise SystemExit(f"{command[0]} ended with status {self.process.returncode}.")

    def kill(self) -> None:
        """With its children: Ollama runs the model in one."""
        if self.process and self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


class LlamaCpp(Server):
    def start(self) -> None:
        options = f"--host 127.0.0.1 --port {self.port} --ctx-size {CONTEXT} --parallel 1".split()
        options += ["--threads", "1"]  # more only wait for each other on a model this small
        self.launch("/health", self.program, "--model", self.gguf, *options)

    def settings(self, name: str) -> dict[str, str]:
        return {"model": name, "base_url": f"{self.origin}/v1"}


class Ollama(Server):
    def start(self) -> None:
        self.environment |= {
            "OLLAMA_HOST": self.origin,
            "OLLAMA_MODELS": str(self.folder / "ollama"),
            "OLLAMA_CONTEXT_LENGTH": CONTEXT,
            "OLLAMA_NO_CLOUD": "1",
        }
        self.launch("/", self.program, "serve")
        (recipe := self.folder / "Modelfile").write_text(
            f"FROM {self.gguf}\nPARAMETER num_thread 1\n"
        )
        create = [self.program, "create", NAME, "--file", recipe]
        subprocess.run(create, env=self.environment, check=True, capture_output=True)

    def settings(self, name: str) -> dict[str, str]:
        return {"model": f"ollama:{name}", "base_url": self.origin}


def council_on(server, name=NAME, **settings):
    return aclosing(Council(**server.settings(name) | settings, rounds=1, order="in-turn"))


def told(ending) -> str:
    return ending.ruling if ending.type == "verdict" else f"{ending.cause}: {ending.reason}"


async def whole_debate(server):
    async with council_on(server) as council:
        *_, ending = [event async for event in council.debate(TOPIC)]
    return ending.type == "verdict", told(ending)


async def unknown_model(server):
    async with council_on(server, "no-such-model") as council:
        *_, ending = [event async for event in council.debate(TOPIC)]
    if isinstance(server, LlamaCpp):  # it serves its one model under any name
        return ending.type == "verdict", told(ending)
    return ending.type == "adjourned" and "ollama pull" in ending.reason, told(ending)


async def context_overflow(server):
    """By its bare name, so that only the server can say what it is."""
    file = Upload("costs.txt", LONG_FILE.encode())
    async with council_on(server, model=NAME, base_url=f"{server.origin}/v1") as council:
        try:
            *_, ending = [event async for event in council.debate(TOPIC, files=[file])]
        except BadInput as refusal:
            return "context" in str(refusal), str(refusal)
    return ending.type == "adjourned" and ending.cause == "context", told(ending)


async def killed_and_resumed(server):
    async with council_on(server) as council:
        before = []
        async for event in council.debate(TOPIC):
            before.append(event)
            if event.type == "turn":
                server.kill()
        server.start()
        after = [event async for event in council.resume(before[0].id)]
    after = list(dropwhile(lambda event: event.type != "resumed", after))
    first_seat = before[0].seats[0].id
    repeated = any(event.type == "said" and event.seat == first_seat for event in after)
    ended = (getattr(before[-1], "cause", None), after[-1].type) == ("unreachable", "verdict")
    return ended and not repeated, f"{told(before[-1])} Then: {told(after[-1])}"


def main(programs: list[Path]) -> bool:
    gguf = fetch(choose(WEIGHTS, "en"), lambda _: None, threading.Event())
    results = []
    for program in programs:
        with own_environment() as folder:
            del os.environ["KRONOS_REASONING_TOKENS"]
            kind = Ollama if program.name == "ollama" else LlamaCpp
            server = kind(program.absolute(), gguf, folder)
            try:
                server.start()
                for trial in (whole_debate, unknown_model, context_overflow, killed_and_resumed):
                    passed, said = asyncio.run(trial(server))
                    results.append(passed)
                    outcome = "ok" if passed else "FAILED"
                    print(f"{program.name}, {trial.__name__}: {outcome}. {said}", flush=True)
            finally:
                server.kill()
    return all(results)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("programs", type=Path, nargs="+", help="llama-server, ollama, or both")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server is ended too
    raise SystemExit(not main(parser.parse_args().programs))
