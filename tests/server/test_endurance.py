"""Floods and crashes, through real processes, on both databases."""

import asyncio
import random
from collections import Counter
from contextlib import suppress
from itertools import pairwise

import aiohttp
import httpx

from kronos_council import Council

ROOMY = {"concurrent_debates": 200, "network_burst": 999, "network_hourly": 999}
ROOMY |= {"visitor_share": 1, "network_share": 1}


async def flood(servers, topic="Should we keep the monolith?"):
    """Send 200 requests at once, watch what is admitted to its end, and count the outcomes."""

    async def ask(session, server):
        async with session.post(f"{server.url}/api/debates", json={"topic": topic}) as response:
            reply = await response.json()
        if response.status != 201:
            assert response.status == 429 and int(response.headers["Retry-After"]) > 0
            return reply["reason"]
        async with session.get(f"{server.url}/api/debates/{reply['id']}/events") as response:
            return "verdict" if '"type":"verdict"' in await response.text() else "adjourned"

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        return Counter(await asyncio.gather(*(ask(session, server) for server in servers * 100)))


def turns_finished(log):
    """Having checked that none is taken up again once it has ended."""
    finished = []
    for event in log:
        if event["type"] in ("thinking", "said", "turn"):
            turn = event["seat"], event["round"]
            assert turn not in finished
            finished += [turn] * (event["type"] == "turn")
    return finished


async def spending(database_url):
    council = Council(database_url=database_url)
    try:
        return await council.archive.spending()
    finally:
        await council.aclose()


async def test_200_requests_through_two_servers_admit_exactly_the_cap(serve, model, database_url):
    servers = [serve(database_url=database_url, daily_debates=10, **ROOMY) for _ in range(2)]
    assert await flood(servers) == {"verdict": 10, "daily_debates": 190}
    assert model.stats()["calls"] == 10 * 5


async def test_what_the_provider_counts_never_prices_above_the_dollar_cap(
    serve, simulator, database_url
):
    wordy, cap = simulator(tokens=150), 0.06
    servers = [serve(wordy, database_url=database_url, daily_usd=cap, **ROOMY) for _ in range(2)]
    outcomes = Counter()
    for _ in range(3):  # Each wave takes what the one before did not use.
        outcomes += await flood(servers)
    assert outcomes.keys() == {"verdict", "daily_usd"}
    counted = wordy.stats()
    billed = (counted["prompt_tokens"] + 4 * counted["completion_tokens"]) / 1e6
    assert cap / 4 < billed <= (await spending(database_url)).today.spent_usd <= cap


async def test_kill_9_amid_50_debates_loses_nothing_and_every_debate_reaches_its_verdict(
    serve, own, simulator, database_url
):
    paced, moments = simulator(ttft=0.03, rate=600, tokens=20), random.Random(9)
    seen = {}

    async def take_up(owner):
        unfinished = [debate for debate, log in seen.items() if log[-1]["type"] != "verdict"]
        for debate in unfinished:
            assert (await owner.post(f"/api/debates/{debate}/resume")).status_code == 202
        return unfinished

    async def watch(owner, debate, news):
        with suppress(httpx.TransportError):
            async for event in owner.watch(debate, len(seen[debate])):
                seen[debate].append(event)
                news.put_nowait(event)

    async def convene(owner, order):
        debate = await owner.convene(order=order)
        seen[debate] = await owner.events(debate, until="convened")
        return debate

    # Each kill finds several debates, new and resumed, at moments of their own.
    for _ in range(10):
        owner = own(server := serve(paced, database_url=database_url, rounds=2, **ROOMY))
        running = await take_up(owner)
        orders = moments.choices(["in-turn", "overlap"], k=5)
        running += await asyncio.gather(*(convene(owner, order) for order in orders))
        news = asyncio.Queue()
        viewers = asyncio.gather(*(watch(owner, debate, news) for debate in running))
        for _ in range(moments.randrange(100)):
            await news.get()
        await asyncio.sleep(moments.uniform(0, 0.01))
        server.kill()
        await viewers

    owner = own(serve(paced, database_url=database_url, **ROOMY))
    await take_up(owner)
    cut_after = []
    for debate, shown in seen.items():
        log = await owner.events(debate)
        assert log[: len(shown)] == shown
        assert log[-1]["type"] == "verdict" and not log[-1]["missing"]
        assert len(turns_finished(log)) == 6
        cut_after += (
            (last["type"], last.get("seat"), last.get("round"))
            for last, event in pairwise(log)
            if event.get("code") == "interrupted"
        )
    assert len(cut_after) >= 25 and len(set(cut_after)) >= 5
    assert len((await owner.json("/api/debates", limit=100))["debates"]) == 50
    counted, today = paced.stats(), (await spending(database_url)).today
    assert (counted["prompt_tokens"] + 4 * counted["completion_tokens"]) / 1e6 <= today.spent_usd
    assert (today.debates, today.reserved_usd) == (50, 0)
