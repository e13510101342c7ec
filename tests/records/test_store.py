import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from kronos_council.core.debate_setup import Attachment
from kronos_council.core.errors import BadInput, NotFound, StoreFailed
from kronos_council.core.events import Resumed
from kronos_council.core.turns import Turn
from kronos_council.records.database import Database
from tests.records import samples
from tests.records.samples import ANN, BOB, STOPPED, WritableStore, keep, opening, opinion, turn


async def ids(store, *arguments, **options):
    return [summary.id for summary in await store.history(*arguments, **options)]


async def test_a_debate_comes_back_whole_and_its_summary_follows_its_events(store, stores):
    setup = samples.setup(attachments=(Attachment(name="plan.md", text="계획\x00 🌿"),))
    log = [samples.convened("a")]
    await store.create(log[0], setup, ANN, 30)
    steps = [
        (opening("One.", "Two."), "running"),
        ([STOPPED], "adjourned"),
        ([Resumed(text="On.")], "running"),
        ([opinion()], "decided"),
    ]
    for events, state in steps:
        await store.append("a", len(log) + 1, events)
        log += events
        assert (await store.describe("a"))[0].state == state
    record = await stores().load("a")
    assert (record.events, record.setup) == (tuple(log), setup)
    assert (await store.describe("a"))[1] == "ann"
    summary = record.summary
    assert (summary.ruling, summary.label, summary.cost_usd) == ("Use spaces.", "unverified", 0.004)


async def test_only_a_verified_verdict_makes_a_summary_verified(store):
    for name, ending in {"a": samples.fact(), "b": samples.doubt(), "c": STOPPED}.items():
        await store.create(samples.convened(name, kind="case"), None)
        await store.append(name, 2, [ending])
    assert [s.label for s in await store.history()] == ["unverified", "unverified", "verified"]


async def test_a_held_turn_is_kept_until_the_events_have_it(store):
    early, late = (
        Turn(seat="olddoc", round=1, text="No."),
        Turn(seat="hearsay", round=1, text="Hm."),
    )
    await keep(store, "a")
    for held in (early, late, late):
        await store.append("a", 2, [], [held])
    await store.append("a", 2, turn("No.", seat="olddoc"))
    assert (await store.load("a")).held == (late,)


async def test_the_log_takes_no_gap_and_no_second_author(store):
    await keep(store, "a", STOPPED)
    for first_seq in (2, 4):
        with pytest.raises(StoreFailed, match="another process"):
            await store.append("a", first_seq, [opinion()])
    assert (await store.load("a")).events[1:] == (STOPPED,)


async def test_a_batch_whose_commit_went_unanswered_can_be_stored_again(store):
    events, held = opening("One.", "Two."), Turn(seat="olddoc", round=1, text="No.")
    await keep(store, "a", *events[:3])
    for _ in range(2):
        await store.append("a", 2, events, [held])
    record = await store.load("a")
    assert (record.events[1:], record.held) == (tuple(events), (held,))


async def test_one_bad_write_does_not_fail_those_committed_with_it(store):
    names = [*map(str, range(20)), "3", *map(str, range(20, 40))]
    results = await asyncio.gather(*(keep(store, name) for name in names), return_exceptions=True)
    assert [type(result) for result in results if result] == [StoreFailed]
    assert len(await store.history(limit=100)) == 40


async def test_a_write_goes_ahead_when_its_awaiter_is_cancelled(store):
    await keep(store, "a")
    writing = asyncio.create_task(store.append("a", 2, opening("One.")))
    await asyncio.sleep(0)
    writing.cancel()
    await store.append("a", 6, [STOPPED])
    assert len((await store.load("a")).events) == 6


def test_one_store_serves_many_event_loops(home, database_url):
    store = WritableStore(database := Database(home, database_url))

    async def debate(name):
        await keep(store, name, opinion())
        return [seq async for seq, _ in store.follow(name)]

    with ThreadPoolExecutor(4) as threads:
        seen = list(threads.map(lambda name: asyncio.run(debate(name)), "abcdefgh"))
    assert seen == [[1, 2]] * 8
    asyncio.run(database.close())


async def test_viewers_anywhere_get_every_event_once_and_a_stalled_one_delays_nobody(store, stores):
    await keep(store, "a", *opening("One."))
    elsewhere = stores()
    stalled = elsewhere.follow("a")
    await anext(stalled)

    async def watch(where, after):
        return [seq async for seq, _ in where.follow("a", after)]

    places = [(store, 0), (elsewhere, 0), (elsewhere, 3), (elsewhere, 7)]
    viewers = asyncio.gather(*(watch(*place) for place in places))
    await store.append("a", 6, turn("Two."))
    await store.append("a", 9, [STOPPED])
    assert await viewers == [list(range(after + 1, 10)) for _, after in places]

    await store.append("a", 10, [Resumed(text="On.")])
    returned = elsewhere.follow("a", 9)
    assert (await anext(returned))[0] == 10
    await store.append("a", 11, [opinion()])
    assert [seq async for seq, _ in returned] == [11]
    assert [seq async for seq, _ in stalled] == list(range(2, 12))


async def test_history_pages_searches_and_keeps_visitors_apart(store):
    await keep(store, "a", opinion("Keep the MONOLITH."), topic="Größe: 100% 마이크로서비스?")
    await keep(store, "b", topic="snake_case", visitor=ANN)
    await keep(store, "c", topic="snakeXcase", visitor=BOB)
    assert await ids(store) == ["c", "b", "a"]
    assert await ids(store, before="c", limit=1) == ["b"]
    assert await ids(store, ANN) == ["b"]
    assert await ids(store, BOB, "monolith") == []
    searches = {" monolith GRÖSSE ": "a", "%": "a", "서비스": "a", "e_c": "b", "'\x00 --": ""}
    for search, found in searches.items():
        assert await ids(store, search=search) == list(found)
    with pytest.raises(BadInput, match="200 characters"):
        await store.history(search="x" * 201)


async def test_paging_goes_on_from_a_debate_that_is_deleted_or_has_expired(store, clock):
    await keep(store, "a", opinion())
    await keep(store, "b", opinion(), visitor=ANN, keep_days=1)
    await keep(store, "c1", opinion())
    owners, anns, _ = await store.history()
    assert (owners.by_visitor, owners.expires, anns.by_visitor) == (False, None, True)
    assert (anns.expires - anns.created).days == 1
    await store.forget("c1")
    assert await ids(store, before=await store.resolve("c")) == ["b", "a"]
    clock.now += 86_400
    assert await ids(store, before="b") == ["a"]
    await store.expire()
    assert await ids(store, before="b") == ["a"]


async def test_a_prefix_resolves_only_when_it_is_unique(store):
    await keep(store, "abc1")
    await keep(store, "abd2")
    assert await store.resolve(" ABC ") == "abc1"
    with pytest.raises(BadInput, match="Several"):
        await store.resolve("ab")
    for unknown in ("", "%", "a_", "zz", "\x00", "\ud800"):
        with pytest.raises(NotFound):
            await store.resolve(unknown)
    for unknown in ("abc", "\x00", "\ud800"):
        with pytest.raises(NotFound):
            await store.load(unknown)


async def test_a_visitors_debate_expires_and_the_owners_does_not(store, clock):
    await keep(store, "a", opinion())
    await keep(store, "b", opinion(), visitor=ANN, keep_days=30)
    clock.now += 30 * 86_400 - 1
    await store.expire()
    assert await ids(store) == ["b", "a"]
    clock.now += 1
    assert await ids(store) == ["a"]
    with pytest.raises(NotFound):
        await store.load("b")
    await store.expire()
    clock.now -= 86_400
    assert await ids(store) == ["a"]


async def test_processes_that_open_a_new_database_at_once_share_one_secret(stores):
    secrets = await asyncio.gather(*(stores().secret("cookies") for _ in range(8)))
    assert len(set(secrets)) == 1
    assert await stores().secret("networks") not in secrets
