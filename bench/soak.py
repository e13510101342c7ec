"""A bounded soak through the real server: mixed faults and kinds of debate, and fickle viewers.

It fails unless memory, tasks, sockets and reservations return to their baseline, and the ledger
covers all that the simulated server counted. It reads /proc, so it needs Linux.
"""

import argparse
import asyncio
import gc
import json
import logging
import random
import resource
import socket
import sys
import threading
import time
from collections import Counter
from pathlib import Path

import aiohttp
import uvicorn
from rig import counted_by, own_environment, print_table, simulator

from kronos_council import Council
from kronos_council.server.app import create_app

FAULTS = "429 500 401 stall cut empty think no-usage html bad-json filter ignores-limit".split()  # noqa: SIM905
AT_ONCE = 60
MEMORY_SLACK_MB = 25  # for SQLite's page caches and the allocator, which are bounded


def faulty_panels(folder):
    """Clients choose only panels, so each fault gets a panel with that model in one seat."""
    seat = '[[seats]]\nname = "{}"\nrole = "peer"\nstance = "Argue."\nmodel = "{}"\n'
    for fault in FAULTS:
        models = {"Ann": "sim", "Ben": f"fault-{fault}", "Cy": "sim"}
        (folder / f"{fault}.toml").write_text("".join(seat.format(*s) for s in models.items()))
    return {fault: folder / f"{fault}.toml" for fault in FAULTS}


class Crowd:
    def __init__(self, origin, token):
        self.origin, self.headers = origin, {"Authorization": f"Bearer {token}"}
        self.random, self.endings = random.Random(1), Counter()

    async def hold(self, debates, *, rough):
        numbers, connector = iter(range(debates)), aiohttp.TCPConnector(limit=0)

        async def one_after_another():
            for number in numbers:
                await self.attend(number, rough)

        session = aiohttp.ClientSession(self.origin, headers=self.headers, connector=connector)
        async with session as self.session:
            await asyncio.gather(*(one_after_another() for _ in range(AT_ONCE if rough else 10)))

    async def attend(self, number, rough):
        chance = self.random.random() if rough else 1
        asked = {"topic": f"Is plan {number} sound?", "order": "overlap"}
        if rough and self.random.random() < 0.4:
            asked |= {"panel": self.random.choice(FAULTS)}
            asked |= {"order": self.random.choice(["overlap", "in-turn"])}
        if rough:
            asked |= {"deep": self.random.random() < 0.15, "join": self.random.random() < 0.15}
        async with self.session.post("/api/debates", json=asked, raise_for_status=True) as reply:
            path = f"/api/debates/{(await reply.json())['id']}"
        seen = []
        if chance < 0.4:  # This viewer leaves early, and most come back.
            await self.watch(path, seen, leave_after=self.random.randint(1, 30))
        if chance < 0.05:
            self.endings["left for good"] += 1
            return
        if chance < 0.2:
            for action in ("stop", "resume")[: self.random.randint(1, 2)]:
                async with self.session.post(f"{path}/{action}", raise_for_status=True):
                    pass
        await self.watch(path, seen)
        while seen[-1]["type"] == "waiting" and self.random.random() < 0.9:
            remark = {"remark": self.random.choice([None, f"We have {number} engineers."])}
            async with self.session.post(f"{path}/resume", json=remark, raise_for_status=True):
                await self.watch(path, seen)
        self.endings[seen[-1].get("code") or seen[-1]["type"]] += 1

    async def watch(self, path, seen, leave_after=None):
        headers = {"Last-Event-ID": str(len(seen))}
        async with self.session.get(f"{path}/events", headers=headers) as stream:
            async for line in stream.content:
                if line.startswith(b"id:") and int(line[3:]) != len(seen) + 1:
                    raise SystemExit(f"{path} lost or repeated an event")
                if line.startswith(b"data:"):
                    seen.append(json.loads(line[5:]))
                    if len(seen) == leave_after:
                        return


async def at_rest(council, simulated):
    while (await council.archive.spending()).running:
        await asyncio.sleep(0.2)
    await asyncio.sleep(3)
    gc.collect()
    today, counted = (await council.archive.spending()).today, counted_by(simulated)
    descriptors = [path for path in Path("/proc/self/fd").iterdir() if path.is_symlink()]
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return {
        "memory, MB": pages * resource.getpagesize() // 2**20,
        "Python's blocks": sys.getallocatedblocks(),
        "tasks": len(asyncio.all_tasks()),
        "threads": threading.active_count(),
        "sockets": sum("socket" in str(path.readlink()) for path in descriptors),
        "model streams": counted["active"],
        "reserved, $": today.reserved_usd,
        "ledger, input": today.input_tokens,
        "server, input": counted["prompt_tokens"],
        "ledger, output": today.output_tokens,
        "server, output": counted["completion_tokens"],
    }


async def soak(debates, folder, simulated):
    council = Council(
        "sim",
        base_url=f"{simulated}/v1",
        panels=faulty_panels(folder),
        idle_seconds=3,
        unwatched_seconds=2,
    )
    app, listener = create_app(council), socket.create_server(("127.0.0.1", 0))
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_keep_alive=60))
    serving = asyncio.create_task(server.serve([listener]))
    crowd = Crowd(f"http://127.0.0.1:{listener.getsockname()[1]}", app.state.server.owner_token)
    stages = {}
    for stage, count, rough in [
        ("clean", 100, False),
        ("warm", 300, True),
        ("soaked", debates, True),
    ]:
        crowd.endings.clear()
        start = time.monotonic()
        await crowd.hold(count, rough=rough)
        stages[stage] = await at_rest(council, simulated)
        print(
            f"{stage}: {count} debates in {time.monotonic() - start:.0f} s, {dict(crowd.endings)}"
        )
    server.should_exit = True
    await serving
    return stages


def judge(clean, warm, soaked):
    faults = [key for key in ("tasks", "sockets") if soaked[key] > warm[key]]
    faults += [key for key in ("model streams", "reserved, $") if soaked[key]]
    if soaked["memory, MB"] > warm["memory, MB"] + MEMORY_SLACK_MB:
        faults.append("memory")
    if soaked["Python's blocks"] > warm["Python's blocks"] * 1.01:
        faults.append("Python's blocks")
    for side in ("input", "output"):
        ledger, server = f"ledger, {side}", f"server, {side}"
        if clean[ledger] != clean[server] or soaked[ledger] < soaked[server]:
            faults.append(ledger)
    return faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--debates", type=int, default=5000)
    debates = parser.parse_args().debates
    logging.disable(logging.INFO)
    speed = ("--ttft", 0.05, "--tokens-per-second", 400, "--tokens", 40)
    with own_environment() as folder, simulator(*speed) as simulated:
        stages = asyncio.run(asyncio.wait_for(soak(debates, folder, simulated), 3000))
    print_table(
        ["", *stages], [[key, *(s[key] for s in stages.values())] for key in stages["warm"]]
    )
    if faults := judge(**stages):
        raise SystemExit(f"Not as they should be: {', '.join(faults)}")


if __name__ == "__main__":
    main()
