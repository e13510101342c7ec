"""The database goes away, or the disk fills, in mid-debate."""

import asyncio
import resource
from contextlib import contextmanager

import pytest

from kronos_council import Council, Finished, Price, Traits
from kronos_council.guards import reservation
from kronos_council.records.backends import FILE_NAME
from tests.support.debates import RULING, TOPIC, talkative


@pytest.fixture
def outage(request, home, database_url):
    @contextmanager
    def full_disk():
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        size = (home / f"{FILE_NAME}-wal").stat().st_size
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

    return request.getfixturevalue("cluster").outage(database_url) if database_url else full_disk()


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(reservation, "PATIENCE_SECONDS", 0.3)


class Hesitant:
    """Reports 100 tokens for each prompt. Its second call, once `begun`, waits for `go_on`."""

    name, traits = "hesitant", Traits(price=Price(1, 4))

    def __init__(self):
        self._model, self.calls = talkative(**{"second-reading": RULING}), 0
        self.begun, self.go_on = asyncio.Event(), asyncio.Event()

    async def stream(self, request):
        self.calls += 1
        if self.calls == 2:
            self.begun.set()
            await self.go_on.wait()
        async for piece in self._model.stream(request):
            yield piece
        yield Finished(100, 10)


@pytest.fixture
async def under_way(database_url):
    """A council, its model, and a debate that is in its second turn."""
    council = Council(model := Hesitant(), database_url=database_url)
    run = await council.start(TOPIC, order="in-turn")
    await model.begun.wait()
    yield council, model, run
    await council.aclose()


async def test_a_short_outage_only_delays_a_debate(under_way, outage):
    council, model, run = under_way
    with outage:
        model.go_on.set()
        await asyncio.sleep(0.5)
        assert model.calls == 2  # None begins that a crash would not be charged for.
    seen = [numbered async for numbered in run.follow()]
    assert seen[-1][1].type == "verdict"
    assert seen == [numbered async for numbered in council.archive.follow(run.id)]
    today = (await council.archive.spending()).today
    assert today.input_tokens == 100 * model.calls


async def test_after_a_long_one_it_is_settled_for_what_it_used_and_resumes_at_once(
    impatient, under_way, outage
):
    council, model, run = under_way
    with outage:
        model.go_on.set()
        seen = [numbered async for numbered in run.follow()]
    number, ending = seen[-1]
    assert (number, ending.code) == (None, "store_failed")

    stored = [numbered async for numbered in council.archive.follow(run.id)]
    with_ids = [numbered for numbered in seen if numbered[0]]
    assert (stored[: len(with_ids)], stored[-1][1]) == (with_ids, ending)
    today = (await council.archive.spending()).today
    assert (today.input_tokens, today.reserved_usd) == (100 * model.calls, 0)
    assert today.spent_usd == pytest.approx(ending.usage.cost_usd, abs=2e-6)
    events = [event async for event in council.resume(run.id)]
    assert (events[-1].type, sum(event.type == "turn" for event in events)) == ("verdict", 9)
