"""Kronos beside LangGraph and AutoGen, on the simulated server, in one run."""

import argparse
import json
import os
import subprocess
import sys
from contextlib import ExitStack

from rig import (
    KRONOS,
    PEERS,
    install_peers,
    listening,
    own_environment,
    print_table,
    simulator,
    until_it_prints,
)

TOPIC = "Should our five-person team rewrite the billing system this year?"
RIVALS = [
    ("langgraph", "parallel"),
    ("langgraph", "sequential"),
    ("autogen", "parallel"),
    ("autogen", "round-robin"),
]


def chair_formats(folder):
    """The `response_format`s of Kronos's ruling and second reading, for the peers' chairs."""
    log = folder / "calls.jsonl"
    with simulator("--ttft", 0, "--tokens-per-second", 0, "--log", log) as origin:
        subprocess.run(ask(origin), check=True, capture_output=True)
    requests = [json.loads(line)["request"] for line in log.read_text().splitlines()]
    formats = [request["response_format"] for request in requests if "response_format" in request]
    assert (len(requests), len(formats)) == (11, 2), "the peers no longer make the same calls"
    return json.dumps(sorted(formats, key=lambda shape: -len(str(shape))))


def ask(origin):
    return [KRONOS, "ask", TOPIC, "--model", "sim", "--base-url", f"{origin}/v1", "--json"]


class Race:
    def __init__(self, folder, origin):
        self.folder, self.origin = folder, origin
        self.peers, self.formats = install_peers(), chair_formats(folder)

    def command(self, name, variant, *more, url=None):
        python = sys.executable if name == "kronos" else self.peers / "python"
        options = ["--base-url", url or f"{self.origin}/v1", "--chair-formats", self.formats]
        return [python, PEERS / f"with_{name}.py", "--variant", variant, *options, *map(str, more)]

    def figures(self, *arguments, url=None):
        return json.loads(subprocess.check_output(self.command(*arguments, url=url)))

    def one(self):
        """A lone debate is mostly waiting, so all run side by side, each with its own server."""
        running, rows = {}, []
        with ExitStack() as stack:
            for entrant in [*(("kronos", way) for way in ("overlap", "deep", "in-turn")), *RIVALS]:
                log = self.folder / f"{'-'.join(entrant)}.jsonl"
                origin = stack.enter_context(simulator("--log", log))
                command = self.command(*entrant, "--repeat", 5, "--log", log, url=f"{origin}/v1")
                home = {"KRONOS_HOME": str(log.with_suffix(""))}
                process = subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | home)
                running[", ".join(entrant)] = stack.enter_context(process)
            for name, process in running.items():
                f = json.load(process.stdout)
                floor = f"{f['over_floor']:.1%}" if "over_floor" in f else ""
                rows.append([name, f"{f['median_s']:.2f} s", floor, f"{f['cpu_ms']:.0f} ms"])
        print_table(["One debate", "To the verdict", "Over its floor", "CPU"], rows)

    def many(self):
        def row(name, variant, debates, url=None):
            f = self.figures(name, variant, "--debates", debates, url=url)
            used = ["", ""] if url else [f"{f['cpu_ms']:.0f} ms", f"{f['peak_mb']:.0f} MB"]
            return [f"{name}, {variant}", debates, f"{f['p95_s']:.1f} s", *used]

        rows = [row("kronos", "overlap", debates) for debates in (1, 100, 300)]
        os.environ["KRONOS_OWNER_TOKEN"] = os.urandom(16).hex()
        model = ["--model", "sim", "--base-url", f"{self.origin}/v1"]
        with listening(KRONOS, "serve", "--port", "0", "--no-open", *model) as server:
            rows.append(row("kronos", "http", 100, server))
        rows += [row(name, variant, 100) for name, variant in RIVALS if variant == "parallel"]
        print_table(["", "At once", "p95 to the verdict", "CPU for each", "Peak memory"], rows)

    def start(self):
        rows = [["kronos, to its first sentence", until_it_prints(ask(self.origin), '"said"')]]
        for name, variant in [("langgraph", "parallel"), ("autogen", "round-robin")]:
            command = self.command(name, variant, "--first-token")
            rows.append([f"{name}, to its first token", until_it_prints(command, "first token")])
        rows.append(["kronos --help", until_it_prints([KRONOS, "--help"], "doctor")])
        print_table(["From process start", "Median"], rows)


def main():
    parts = ["one", "many", "start"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    chosen = parser.parse_args().only
    with own_environment() as folder, simulator() as origin:
        race = Race(folder, origin)
        for part in chosen:
            getattr(race, part)()


if __name__ == "__main__":
    main()
