"""The debate in Kronos. Variants: `overlap`, `in-turn`, `deep`, and `http` (to a server)."""

import json
import os
import statistics
import time
from pathlib import Path

import harness
from harness import options

from kronos_council import Council

TTFT, RATE = 0.4, 80  # the simulated server's defaults
timed = []


def floor(events, calls):
    """The time that the server alone takes along the debate's longest path."""
    *turns, ruling, reading = (call["tokens_sent"] for call in calls)
    seats = len(harness.ROLES)
    stages = [max(turns[at : at + seats]) for at in range(0, len(turns), seats)]
    if options.variant == "in-turn":
        stages = turns
    elif options.variant == "overlap":  # The others answer the opener's first sentence.
        stages.append(len(next(event.text for event in events if event.type == "said").split()))
    return sum(TTFT + tokens / RATE for tokens in (*stages, max(ruling, reading)))


def over_floor():
    if not timed:
        return {}
    calls = [json.loads(line) for line in Path(options.log).read_text().splitlines()]
    each = len(calls) // len(timed)
    over = [
        seconds / floor(events, calls[number * each : (number + 1) * each]) - 1
        for number, (seconds, events) in enumerate(timed)
    ]
    return {"over_floor": statistics.median(over[1:])}


async def through_the_library():
    deep = options.variant == "deep"
    council = Council(
        harness.MODEL, base_url=options.base_url, order=None if deep else options.variant
    )

    async def debate():
        start = time.perf_counter()
        events = [event async for event in council.debate(harness.TOPIC, deep=deep)]
        if options.log:
            timed.append((time.perf_counter() - start, events))
        return events[-1].ruling

    return debate


async def through_http():
    import aiohttp

    owner = {"Authorization": f"Bearer {os.environ['KRONOS_OWNER_TOKEN']}"}
    connector = aiohttp.TCPConnector(limit=0)
    session = aiohttp.ClientSession(options.base_url, headers=owner, connector=connector)

    async def debate():
        async with session.post("/api/debates", json={"topic": harness.TOPIC}) as response:
            debate_id = (await response.json())["id"]
        async with session.get(f"/api/debates/{debate_id}/events") as response:
            data = [line async for line in response.content if line.startswith(b"data:")]
        return json.loads(data[-1].removeprefix(b"data:"))["ruling"]

    return debate


harness.run(through_http if options.variant == "http" else through_the_library, over_floor)
