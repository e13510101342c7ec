"""How records, guards and the server hold up at size: `python bench/scale.py [--postgres]`.

Everything runs on loopback against the simulated model server. `--postgres` starts a throwaway
cluster. Times are medians, in milliseconds.
"""

import argparse
import asyncio
import os
import secrets
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import aiohttp

sys.path.insert(0, str(Path(__file__).parents[1]))

from kronos_council import Council
from kronos_council.core.summaries import Visitor
from kronos_council.records import schema
from kronos_council.records.record import Batch, Opening
from tests.conftest import Simulator
from tests.server.servers import OWNER, Server
from tests.support.postgres import Cluster

TOPIC = "Should a team of six split its monolith into services before the next launch?"
PRICED = {"model": "sim", "prices": {"sim": {"input": 0.01, "output": 0.01}}}


async def timed(name, work, repeats=15):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        await work()
        times.append(time.perf_counter() - start)
    print(f"  {name:46}{statistics.median(times) * 1000:9.1f}")


async def copy_debate(archive, debate_id, copies):
    """Copy one real debate's summary row, with its opening and its verdict, many times."""
    events = (await archive.load(debate_id)).events
    bodies = [events[0].model_dump_json(), events[-1].model_dump_json()]

    def write(connection):
        row = connection.execute(schema.debates.select().filter_by(id=debate_id)).one()._asdict()
        del row["number"]
        ids = [secrets.token_hex(12) for _ in range(1000)]
        rows = [{**row, "id": id, "visitor": id[:3], "last_seq": 2} for id in ids]
        connection.execute(schema.debates.insert(), rows)
        logs = [{"debate": id, "seq": n, "body": b} for id in ids for n, b in enumerate(bodies, 1)]
        connection.execute(schema.events.insert(), logs)

    for _ in range(copies // 1000):
        await archive._opened().database.write(write)


async def many_records(settings):
    limits = ("daily_debates", "visitor_hourly", "network_burst", "network_hourly")
    council = Council(**settings, **dict.fromkeys(limits, 10**6))
    archive, visitor = council.archive, Visitor(id="abc", network="office")
    await (first := await council.start(TOPIC)).ended()
    events = (await archive.load(first.id)).events

    async def admit():
        reservation = await archive.admit("probe", 0.01, slots=3, visitor=visitor)
        await reservation.settle(0, 0, 0)

    async def record(debate_id):
        opening = Opening([events[0].model_copy(update={"id": debate_id})])
        reservation = await archive.admit(debate_id, 0.01, slots=100, opening=opening)
        for at in range(1, len(events), 2):
            await reservation.store(Batch(at + 1, events[at : at + 2]), bool)
        await reservation.settle(0, 0, 0)

    print(f"CPU of records and guards, for a debate of {len(events)} events stored two at a time")
    for at_once, rounds in ((1, 20), (100, 1)):
        start = time.process_time()
        for _ in range(rounds):
            await asyncio.gather(*(record(secrets.token_hex(12)) for _ in range(at_once)))
        each = (time.process_time() - start) / at_once / rounds
        print(f"  {f'{at_once} at once':46}{each * 1000:9.1f}")
    for total, more in ((10_000, 10_000), (100_000, 90_000)):
        await copy_debate(archive, first.id, more)
        print(f"{total:,} stored debates")
        await timed("admission and settlement", admit)
        await timed("first page of history", archive.history)
        await timed("a visitor's first page", lambda: archive.history(visitor=visitor))
        await timed("search, a common word", lambda: archive.history("monolith"))
        await timed("search, no match", lambda: archive.history("zanzibar"))
        await timed("an id from its beginning", lambda: archive.resolve(first.id[:8]))
        await timed("usage", archive.spending)
    await council.aclose()


async def fetch(session, path, method="GET", **body):
    async with session.request(method, path, json=body or None, raise_for_status=True) as response:
        return await (response.json() if response.status == 201 else response.read())


def connect(server):
    return aiohttp.ClientSession(server.url, headers=OWNER, connector=aiohttp.TCPConnector(limit=0))


def cpu_seconds(server):
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


async def many_viewers(host, other):
    print("Viewers of one live debate: the server's CPU, and the time to the last verdict")
    async with connect(host) as here, connect(other) as there:
        for count in (1, 100, 1000):
            for where, server, session in (("its own", host, here), ("another", other, there)):
                cpu, start = cpu_seconds(server), time.perf_counter()
                debate = await fetch(here, "/api/debates", "POST", topic=TOPIC)
                path = f"/api/debates/{debate['id']}/events"
                (stream,) = {
                    body.replace(b": ping\n\n", b"")
                    for body in await asyncio.gather(*(fetch(session, path) for _ in range(count)))
                }
                assert b'"type":"verdict"' in stream
                cpu, wall = cpu_seconds(server) - cpu, time.perf_counter() - start
                print(f"  {f'{count} on {where} server':46}{cpu * 1000:9.0f}{wall * 1000:9.0f}")


async def every_route(server, size):
    print(f"Routes, {size}")
    async with connect(server) as session:
        paths = []

        async def hold():
            debate = await fetch(session, "/api/debates", "POST", topic=TOPIC)
            paths.append(f"/api/debates/{debate['id']}")
            assert b'"type":"verdict"' in await fetch(session, f"{paths[-1]}/events")

        await timed("POST /api/debates, to its verdict", hold, 5)
        exports = (f"ID/export?format={kind}" for kind in ("markdown", "json", "html"))
        lobby = ("/", "/api/chamber", "/api/allowance", "/api/cases", "/api/debates")
        for route in (*lobby, "ID", "ID/events", *exports):
            path = route.replace("ID", paths[0])
            await timed(f"GET {route}", lambda path=path: fetch(session, path))
        for act in ("stop", "resume"):
            path = f"{paths[0]}/{act}"
            await timed(f"POST ID/{act}, once decided", lambda p=path: fetch(session, p, "POST"))
        await timed("DELETE ID", lambda: fetch(session, paths.pop(), "DELETE"), 5)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        settings = {**PRICED, "home": folder / "home", "config": os.devnull}
        if parser.parse_args().postgres:
            stack.callback((cluster := Cluster()).stop)
            settings["database_url"] = cluster.new_database()
        instant, paced = (
            Simulator(folder / "calls", *pace) for pace in ((0, 0, 60), (0.4, 80, 60))
        )
        stack.callback(instant.process.kill)
        stack.callback(paced.process.kill)

        def serve(model, **more):
            output = folder / secrets.token_hex(4)
            server = Server(output, base_url=model.url, daily_debates=10**6, **settings, **more)
            stack.callback(server.kill)
            return server

        seat = '[[seats]]\nname = "Seat {}"\nrole = "critic"\nstance = "Find a flaw."\n'
        (panel := folder / "eight.toml").write_text("".join(map(seat.format, "ABCDEFGH")))
        asyncio.run(many_records({**settings, "base_url": instant.url}))
        asyncio.run(every_route(serve(instant), "3 seats and 3 rounds"))
        asyncio.run(every_route(serve(instant, panel=str(panel), rounds=10), "8 seats, 10 rounds"))
        asyncio.run(many_viewers(serve(paced), serve(paced)))


if __name__ == "__main__":
    main()
