"""An index that hangs, trickles or has gone, as a caller of /api/check meets it."""

import asyncio
import os

import pytest

from tests.server.servers import problem

DEMO = {"package": "demo", "spellings": ["demo.run"]}
IMPATIENT = {"evidence.downloads.PATIENCE_SECONDS": 2.0}
STALLS = [("/simple", "silent"), ("/simple", "headers"), ("/simple", "body"), ("/files", "body")]


async def test_every_fetch_has_a_deadline_and_frees_its_slot(serve, own, index):
    owner = own(serve(index_url=index.url, constants=IMPATIENT))
    for index.stall in STALLS:
        response = await owner.post("/api/check", json=DEMO)
        assert problem(response) == (502, "source_failed")
        assert index.stalled.is_set()
        index.stalled.clear()
    index.stall = None
    assert (await owner.post("/api/check", json=DEMO)).json()["verified"]


async def test_a_dropped_connection_is_made_once_more(serve, own, index):
    owner = own(serve(index_url=index.url))
    index.drops = ["/simple"] * 2
    assert problem(await owner.post("/api/check", json=DEMO)) == (502, "source_failed")
    index.drops = ["/simple", "/files"]
    assert (await owner.post("/api/check", json=DEMO)).json()["verified"]
    assert index.drops == []


@pytest.mark.parametrize("fault", [{"stall": ("/simple", "body")}, {"status": 503}])
async def test_an_answer_from_an_old_listing_says_so(serve, own, index, wheel_cache, fault):
    owner = own(serve(index_url=index.url, constants=IMPATIENT))
    fresh = (await own(serve(index_url=index.url)).post("/api/check", json=DEMO)).json()
    for path in wheel_cache.glob("listings/*/*"):
        os.utime(path, (1_600_000_000,) * 2)
    vars(index).update(fault)
    stale = (await owner.post("/api/check?blocks=en", json=DEMO)).json()
    assert (fresh["notices"], stale["findings"]) == ([], fresh["findings"])
    assert "of 2020-09-1" in stale["notices"][0]
    assert "from the cache" in str(stale["blocks"])


async def test_a_caller_who_leaves_ends_the_fetch(serve, own, index):
    patient = {"evidence.downloads.PATIENCE_SECONDS": 3600}
    owner = own(serve(index_url=index.url, constants=patient))
    index.stall = ("/files", "silent")
    asking = asyncio.create_task(owner.post("/api/check", json=DEMO))
    assert await asyncio.to_thread(index.stalled.wait, 30)
    asking.cancel()
    assert await asyncio.to_thread(index.hung_up.wait, 30)
