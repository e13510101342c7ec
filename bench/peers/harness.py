"""The debate that every contestant holds, and how it is timed. Standard library only."""

import argparse
import asyncio
import json
import os
import resource
import statistics
import time

MODEL, ROUNDS = "sim", 3
TOPIC = "Should our five-person team rewrite the billing system this year?"
ROLES = {
    "advocate": "You argue for the proposal, in two to four sentences.",
    "skeptic": "You argue against the proposal, in two to four sentences.",
    "analyst": "You weigh conditions and trade-offs, in two to four sentences.",
}
CHAIR = "You chair the debate. Give the verdict as JSON."

parser = argparse.ArgumentParser()
parser.add_argument("--base-url", required=True)
parser.add_argument("--variant", default="")
parser.add_argument("--chair-formats", type=json.loads, help="the ruling's, then the reading's")
parser.add_argument("--log", help="the simulated server's, from which a floor is worked out")
parser.add_argument("--debates", type=int, default=1, help="how many run at once")
parser.add_argument("--repeat", type=int, default=1)
parser.add_argument("--first-token", action="store_true", help="exit at the first token")
options = parser.parse_args()
# The OpenAI SDK's aiohttp client uses less CPU, and its default one starts sooner.
USE_AIOHTTP = not options.first_token


def token(text):
    if text and options.first_token:
        print("first token", flush=True)
        os._exit(0)


def run(setup, extras=dict):
    """`setup()` gives the coroutine function that holds one debate and returns its ruling."""

    async def timed(debate, start):
        if not await debate():
            raise RuntimeError("a debate ended with no ruling")
        return time.perf_counter() - start

    async def main():
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (10_000 if most < 0 else min(most, 10_000), most)
        )
        debate = await setup()
        await debate()  # warms up
        seconds, cpu = [], []
        for _ in range(options.repeat):
            used, start = time.process_time(), time.perf_counter()
            seconds += await asyncio.gather(*(timed(debate, start) for _ in range(options.debates)))
            cpu.append((time.process_time() - used) / options.debates)
        figures = {
            "median_s": statistics.median(seconds),
            "p95_s": sorted(seconds)[int(0.95 * len(seconds))],
            "cpu_ms": 1000 * statistics.median(cpu),
            "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        }
        print(json.dumps(figures | extras()), flush=True)
        os._exit(0)  # some peers leave tasks behind that hold up the exit

    asyncio.run(main())
