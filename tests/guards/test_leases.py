import asyncio
import subprocess
import sys
import threading

import pytest
from sqlalchemy import Engine, event

from kronos_council.core.errors import BadInput, Refused, Stopped, StoreFailed
from kronos_council.core.settings import Settings
from kronos_council.guards import lease_renewer
from kronos_council.guards.guards import Guards
from kronos_council.records.database import Database
from tests.records.samples import ANN, USAGE, keep, opening, opinion

CRASH = """
import asyncio, os, pathlib, sys
from kronos_council.core.settings import Settings
from kronos_council.guards.guards import Guards
from kronos_council.records.database import Database

database = Database(pathlib.Path(sys.argv[1]), sys.argv[2] or None, lambda: float(sys.argv[3]))
reservation = asyncio.run(Guards(database, Settings()).admit("a", 0.25, slots=1))
asyncio.run(reservation.cover(0.25, 0.03, 700, 300))
os._exit(9)
"""


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    for name in ("LOOK_SECONDS", "QUEUED_LOOK_SECONDS"):
        monkeypatch.setattr(lease_renewer, name, 0.03)


async def test_the_queue_is_bounded_and_moves_in_order_across_processes(guards):
    here, there = guards(queue_size=2), guards(queue_size=2)
    first = await here.admit("a", 0, slots=1)
    second = await there.admit("b", 0, slots=1)
    third = await here.admit("c", 0, slots=1)
    with pytest.raises(Refused, match="queue_size") as caught:
        await there.admit("d", 0, slots=1)
    assert caught.value.code == "queue_full"
    assert [place async for place in first.wait()] == []
    seconds, thirds = second.wait(), third.wait()
    assert (await anext(seconds), await anext(thirds)) == (1, 2)
    await first.settle(0, 0, 0)
    assert await anext(seconds, "running") == "running"
    assert await anext(thirds) == 1
    assert (await here.spending()).running == 1
    await second.settle(0, 0, 0)
    assert await anext(thirds, "running") == "running"


async def test_the_owner_goes_first_even_when_visitors_fill_the_queue(guards):
    gate = guards(queue_size=2)
    running, *queued = [await gate.admit(name, 0, slots=1, visitor=ANN) for name in "abc"]
    owners = (await gate.admit("d", 0, slots=1)).wait()
    assert await anext(owners) == 1
    await running.settle(0, 0, 0)
    assert await anext(owners, "running") == "running"
    assert await anext(queued[0].wait(), "running") in (1, 2)


async def test_a_running_debate_is_not_admitted_twice(guards):
    attempts = (guards().admit("a", 0, slots=9, resumed=True) for _ in range(4))
    results = await asyncio.gather(*attempts, return_exceptions=True)
    assert sum(isinstance(result, BadInput) for result in results) == 3


async def test_a_cancelled_admission_holds_nothing(guards):
    gate = guards()
    admitting = asyncio.create_task(gate.admit("a", 1, slots=1))
    await asyncio.sleep(0)
    admitting.cancel()
    await asyncio.wait([admitting])
    spending = await gate.spending()
    assert (spending.running, spending.today.reserved_usd, spending.today.spent_usd) == (0, 0, 0)


async def test_a_stop_and_the_kill_switch_reach_another_process(guards):
    here, there = guards(), guards()
    running, queued = await here.admit("a", 0, slots=1), await here.admit("b", 0, slots=1)
    assert [await there.request_stop(name) for name in ("b", "z", "\0")] == [True, False, False]
    with pytest.raises(Stopped):
        _ = [place async for place in queued.wait()]
    await there.pause(True)
    assert (await running.halted()).code == "kill_switch"
    assert (await here.allowance()).paused
    with pytest.raises(Refused, match="kronos pause --lift"):
        await here.admit("c", 0, slots=9)
    await there.pause(False)
    await here.admit("c", 0, slots=9)


async def test_a_dead_process_is_charged_at_once_for_the_calls_that_it_began(
    guards, store, home, database_url, clock
):
    await keep(store, "a", *opening("One."))
    crash = [sys.executable, "-c", CRASH, home, database_url or "", str(clock.now)]
    assert subprocess.run(crash).returncode == 9
    await (gate := guards()).recover()
    ending = (await store.load("a")).events[-1]
    assert (ending.code, ending.usage) == ("interrupted", USAGE)
    spending = await gate.spending()
    assert (spending.today.spent_usd, spending.today.reserved_usd, spending.running) == (0.03, 0, 0)
    assert (spending.today.input_tokens, spending.today.output_tokens) == (700, 300)


async def test_a_silent_process_loses_its_lease_and_can_write_no_more(guards, store, clock):
    silent = await guards().admit("a", 0.25, slots=1)
    await silent.cover(0.25, 0.15, 0, 0)
    await keep(store, "a")
    waiting = await (gate := guards()).admit("b", 0, slots=1)
    clock.now += 31
    await gate.recover()
    _ = [place async for place in waiting.wait()]
    assert (await silent.halted()).code == "interrupted"
    with pytest.raises(StoreFailed):
        await store.append("a", 2, [opinion()])
    with pytest.raises(Stopped):
        await silent.cover(0.25, 0.2, 0, 0)
    await silent.settle(0.1, 0, 0)
    assert (await gate.spending()).today.spent_usd == 0.15


async def test_a_lease_is_renewed_while_it_is_held_and_not_once_dropped(guards, clock, monkeypatch):
    monkeypatch.setattr(lease_renewer, "RENEW_SECONDS", 0)
    here, there = guards(), guards()
    held = {name: await here.admit(name, 0.25, slots=9) for name in "ab"}
    await (await here.admit("dropped", 0.25, slots=9)).cover(0.25, 0.25, 0, 0)
    # The news of a stop comes with a renewal. The first may have begun before the drop.
    for name, reservation in held.items():
        clock.now += 31 * (name == "b")
        await here.request_stop(name)
        await reservation.halted()
    today = (await there.spending()).today
    assert (today.spent_usd, today.reserved_usd) == (0.25, 0.5)


async def test_a_viewer_on_any_server_keeps_a_debate_watched(guards, clock):
    here, there = guards(), guards()
    held = [await here.admit(name, 0, slots=9) for name in "ab"]
    clock.now += 14
    assert await there.unwatched(["a"]) == set()
    clock.now += 2
    assert await here.unwatched([]) == {"b"}
    del held


async def test_a_report_of_viewers_that_waits_to_be_written_is_as_of_its_making(guards, clock):
    here, busy = guards(), threading.Event()
    held = await here.admit("a", 0, slots=9)
    here._database.submit(lambda _: busy.wait())
    reporting = asyncio.create_task(here.unwatched([]))
    await asyncio.sleep(0)
    clock.now += 16
    busy.set()
    assert await reporting == set()
    del held


async def test_more_viewers_bring_no_more_statements_for_connections_to_keep(guards):
    here, statements = guards(), set()
    await here.unwatched([])

    def note(connection, cursor, statement, *_):
        if "watched=" in statement:
            statements.add(statement)

    event.listen(Engine, "before_cursor_execute", note)
    try:
        for watched in ("a", "ab", "abc"):
            await here.unwatched(list(watched))
    finally:
        event.remove(Engine, "before_cursor_execute", note)
    assert len(statements) == 1


async def test_without_the_store_nothing_is_admitted_and_debates_halt(home, cluster, monkeypatch):
    database = Database(home, url := cluster.new_database())
    gate = Guards(database, Settings())
    running = await gate.admit("a", 0.1, slots=9)
    with cluster.outage(url):
        with pytest.raises(Refused) as caught:
            await gate.admit("b", 0.1, slots=9)
        monkeypatch.setattr(lease_renewer, "GIVE_UP_SECONDS", 0.1)
        assert caught.value.code == (await running.halted()).code == "store_unreachable"
    await running.settle(0.05, 0, 0)
    assert (await gate.spending()).today.spent_usd == 0.05
    await database.close()
