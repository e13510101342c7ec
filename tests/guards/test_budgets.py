import asyncio
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kronos_council import Council, Price, Traits
from kronos_council.core.errors import Refused
from kronos_council.core.settings import Settings
from kronos_council.core.summaries import Visitor
from kronos_council.guards.guards import Guards
from kronos_council.records.database import Database
from tests.records.samples import ANN, BOB
from tests.support.debates import TOPIC, talkative


async def refusal(attempt):
    with pytest.raises(Refused) as caught:
        await attempt
    return caught.value.code, caught.value.retry_after, str(caught.value)


async def debate(gate, usd=0.0, **options):
    await (await gate.admit("a", usd, slots=1, **options)).settle(usd, 10, 1)


@pytest.mark.parametrize("cap", [{"daily_debates": 10}, {"daily_usd": 0.7}, {"monthly_usd": 0.7}])
async def test_racing_admissions_stop_exactly_at_the_cap(guards, cap):
    gates = [guards(**cap) for _ in range(4)]
    attempts = (gates[n % 4].admit(f"d{n}", 0.07, slots=100) for n in range(100))
    results = await asyncio.gather(*attempts, return_exceptions=True)
    assert [result.code for result in results if isinstance(result, Refused)] == [*cap] * 90
    assert (await gates[0].spending()).running == 10


async def test_settling_charges_once_and_returns_the_rest(guards):
    gate = guards(daily_usd=1)
    first = await gate.admit("a", 0.8, slots=9)
    code, wait, message = await refusal(gate.admit("b", 0.3, slots=9))
    assert (code, wait) == ("daily_usd", 30)
    assert all(part in message for part in ("$0.3000", "$0.2000", "debates end", "`daily_usd`"))
    await first.settle(0.1, 700, 50)
    await first.settle(0.1, 700, 50)
    second = await gate.admit("b", 0.3, slots=9)
    await second.cover(0.9, 0, 0, 0)
    assert (await refusal(second.cover(0.900001, 0, 0, 0)))[0] == "daily_usd"
    today = (await gate.spending()).today
    assert (today.debates, today.spent_usd, today.reserved_usd) == (2, 0.1, 0.9)
    assert (today.input_tokens, today.output_tokens) == (700, 50)


async def test_a_free_debate_passes_an_empty_budget_and_a_dear_one_never_will(guards):
    await debate(guards(), 2)
    gate = guards(daily_usd=1)
    await debate(gate, 0)
    assert (await refusal(debate(gate, 1.5)))[:2] == ("daily_usd", None)


async def test_day_and_month_roll_over_at_midnight_utc(guards, clock):
    gate = guards(daily_debates=2, daily_usd=1, monthly_usd=1.5)
    clock.set("2030-12-30T23:00:00Z")
    await debate(gate, 1)
    assert (await refusal(debate(gate, 0.5)))[:2] == ("daily_usd", 3600)
    assert (await refusal(debate(gate, 0.6)))[:2] == ("monthly_usd", 25 * 3600)
    await debate(gate)
    code, wait, message = await refusal(debate(gate))
    assert (code, wait) == ("daily_debates", 3600)
    assert "00:00 UTC on 2030-12-31" in message
    await debate(gate, resumed=True)

    clock.set("2030-12-31T00:00:00Z")
    await debate(gate, 0.5)
    assert (await refusal(debate(gate, 0.1)))[:2] == ("monthly_usd", 24 * 3600)
    spending = await gate.spending()
    assert (spending.today.spent_usd, spending.month.spent_usd) == (0.5, 1.5)

    clock.set("2031-01-01T00:00:00Z")
    await debate(gate, 1)
    assert (await gate.spending()).month.debates == 1


async def test_a_debate_that_spans_midnight_weighs_on_the_new_day_too(guards, clock):
    gate = guards(daily_usd=1)
    clock.set("2030-03-31T23:59:59Z")
    late = await gate.admit("late", 0.9, slots=9)
    clock.now += 2
    assert (await refusal(gate.admit("b", 0.2, slots=9)))[0] == "daily_usd"
    await late.settle(0.85, 0, 0)
    assert (await refusal(gate.admit("b", 0.2, slots=9)))[0] == "daily_usd"


async def test_a_visitor_has_three_an_hour_wherever_they_go_and_locks_nobody_out(guards, clock):
    gate = guards()
    for _ in range(3):
        await debate(gate, visitor=ANN)
        clock.now += 1
    moved = Visitor(id=ANN.id, network="cafe")
    for _ in range(40):
        assert (await refusal(debate(gate, visitor=moved)))[:2] == ("visitor_allowance", 3597)
        await refusal(debate(gate, visitor=ANN))
    await debate(gate, visitor=BOB)
    left = [(await gate.allowance(who)).visitor_debates_left for who in (ANN, BOB, None)]
    assert left == [0, 2, None]
    assert (await gate.allowance()).debates_left_today == 296
    clock.now += 3597
    await gate.expire()
    await debate(gate, visitor=ANN)
    assert (await refusal(debate(gate, visitor=ANN)))[:2] == ("visitor_allowance", 1)


@pytest.mark.parametrize("resumed", [False, True])
async def test_new_cookies_do_not_escape_the_networks_limits(guards, clock, resumed):
    gate = guards(network_burst=2, network_hourly=3)
    names = iter(range(99))

    def stranger(network="office"):
        return debate(gate, visitor=Visitor(id=str(next(names)), network=network), resumed=resumed)

    await stranger()
    await stranger()
    assert (await refusal(stranger()))[:2] == ("network_burst", 60)
    clock.now += 60
    await stranger()
    assert (await refusal(stranger()))[:2] == ("network_hourly", 3540)
    await stranger("cafe")
    await debate(gate)


async def test_a_visitor_can_resume_their_last_debate_but_not_without_end(guards):
    gate = guards(visitor_hourly=1)
    await debate(gate, visitor=ANN)
    await debate(gate, visitor=ANN, resumed=True)
    assert (await refusal(debate(gate, visitor=ANN, resumed=True)))[0] == "visitor_allowance"


async def spend_all(gate, visitor, usd):
    """Debate, with a new cookie each time, until refused."""
    number = 0
    while True:
        try:
            await debate(gate, usd, visitor=visitor.model_copy(update={"id": f"{visitor}{number}"}))
        except Refused as refused:
            return number, refused.code, refused.retry_after
        number += 1


@pytest.mark.parametrize(("usd", "each", "in_all"), [(0.125, 4, 20), (0.75, 1, 3), (0, 3, 15)])
async def test_visitors_get_half_of_the_day_and_a_network_a_fifth_of_that(
    guards, clock, usd, each, in_all
):
    gate = guards(network_burst=99, network_hourly=99, daily_debates=300 if usd else 30)
    assert await spend_all(gate, ANN, usd) == (each, "network_share", 12 * 3600)
    others = [await spend_all(gate, Visitor(id="", network=name), usd) for name in "abcdef"]
    assert (each + sum(held for held, *_ in others), others[-1][1]) == (in_all, "visitor_share")
    await debate(gate, 2.5)
    clock.now += 12 * 3600
    await gate.expire()
    await debate(gate, usd, visitor=ANN)


async def test_visitors_reservations_and_retries_count_against_their_share(guards):
    gate = guards(monthly_usd=2)
    running = await gate.admit("b", 0.5, slots=9, visitor=ANN)
    assert (await refusal(debate(gate, 0.1, visitor=BOB)))[:2] == ("network_share", 30)
    await running.cover(1, 0, 0, 0)
    assert (await refusal(running.cover(1.01, 0, 0, 0)))[0] == "visitor_share"
    assert (await gate.allowance(BOB)).debates_left_today == 29


async def test_a_pause_for_a_time_says_when_it_lifts_and_does(guards, clock):
    gate = guards()
    await gate.pause(True, minutes=90)
    code, wait, message = await refusal(debate(gate))
    assert (code, wait, "until 2030-03-14 13:30 UTC" in message) == ("kill_switch", 5400, True)
    assert (await gate.allowance()).paused_until.timestamp() == clock.now + 5400
    clock.now += 5400
    await debate(gate)
    assert not (await gate.spending()).paused


async def test_a_waiting_debate_holds_nothing_and_its_remarks_use_no_allowance():
    priced = talkative()
    priced.traits = Traits(price=Price(1, 4))
    council = Council(priced, visitor_hourly=1, network_hourly=1)
    await (run := await council.start(TOPIC, join=True, visitor=ANN)).ended()
    for _ in range(2):
        spending, (summary, _) = (
            await council.archive.spending(),
            await council.archive.describe(run.id),
        )
        assert (summary.state, spending.running, spending.today.reserved_usd) == ("waiting", 0, 0)
        await (await council.start_again(run.id, visitor=ANN, remark="Go on.")).ended()
    assert [summary.state for summary in await council.archive.history()] == ["decided"]
    await council.aclose()


async def test_a_closed_chamber_admits_only_its_owner(guards):
    gate = guards(visitors=False)
    assert (await refusal(debate(gate, visitor=ANN)))[:2] == ("visitors_closed", None)
    await debate(gate)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from("aaes"), st.integers(0, 60)), min_size=5, max_size=30))
def test_the_guards_grant_exactly_what_the_budget_holds(steps):
    async def run(gate):
        held, spent = [], 0
        for number, (step, cents) in enumerate(steps):
            fits = spent + sum(worst for _, worst in held) + cents <= 100
            if step == "s" and held:
                reservation, worst = held.pop(0)
                await reservation.settle(min(cents, worst) / 100, 0, 0)
                spent += min(cents, worst)
            elif step == "e" and held:
                attempt = held[-1][0].cover((held[-1][1] + cents) / 100, 0, 0, 0)
                await (attempt if fits else refusal(attempt))
                held[-1][1] += cents * fits
            elif fits:
                held.append([await gate.admit(str(number), cents / 100, slots=99), cents])
            else:
                await refusal(gate.admit(str(number), cents / 100, slots=99))
        assert (await gate.spending()).today.spent_usd == spent / 100

    with tempfile.TemporaryDirectory() as folder:
        database = Database(Path(folder), clock=lambda: 0.0)
        asyncio.run(run(Guards(database, Settings(daily_usd=1))))
        asyncio.run(database.close())
