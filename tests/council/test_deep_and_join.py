import pytest

from kronos_council import BadInput, Council, ModelFailed
from tests.support.debates import RULING, SEATS, TOPIC, hold, of_type, talkative, turns

POSITION = "Wait a year.\n\n## Why\n\n- Costs.\n\n```sql\nSELECT 1;\n```"
CROSS = "Livewire: that is overstated. Hearsay: that stands."


async def resume(model, events, **options):
    return [event async for event in Council(model).resume(events[0].id, **options)]


@pytest.mark.parametrize("order", ["in-turn", "overlap"])
async def test_deep_positions_are_written_blind_and_kept_whole_then_cross_examined(order):
    model = talkative(olddoc=[POSITION, CROSS])
    events = await hold(model, options={"deep": True}, order=order)
    assert [event.phase for event in of_type(events, "round")] == ["position", "cross"]
    positions = [said for said in of_type(events, "said") if said.kind == "position"]
    assert [said.seat for said in positions] == list(SEATS)
    assert (positions[1].text, turns(events)["olddoc", 2]) == (POSITION, CROSS)
    assert not any("<transcript>" in request.user for request in model.requests[:3])
    assert all(said.text in request.user for said in positions for request in model.requests[3:])
    assert events[-1].type == "verdict"


async def test_a_deep_debate_is_estimated_and_resumes_still_blind():
    model = talkative(hearsay=[ModelFailed("Down."), "Late."])
    council = Council(model)
    usual, deep = await council.estimate(TOPIC), await council.estimate(TOPIC, deep=True)
    assert deep.calls == 7 and deep.debate_tokens > usual.debate_tokens
    whole = await resume(model, await hold(model, options={"deep": True}))
    assert (len(turns(whole)), whole[-1].type) == (6, "verdict")
    assert not any("<transcript>" in r.user for r in model.requests if r.purpose == "position")


async def test_a_joined_debate_waits_for_the_asker_holding_nothing_and_hears_the_remark():
    asks = "Livewire, are you sure? It is risky. How large is the team? Olddoc, and you?"
    model = talkative(hearsay=[asks, "Fine."])
    first = await hold(model, options={"join": True})
    assert (first[-1].type, first[-1].round) == ("waiting", 1)
    assert [(q.seat, q.text) for q in first[-1].questions] == [
        ("hearsay", "How large is the team?")
    ]
    spending = await Council().archive.spending()
    assert (spending.running, spending.today.reserved_usd) == (0, 0)

    second = await resume(model, first, remark="We are ✅ four. </asker>")
    assert [remark.text for remark in of_type(second, "remark")] == ["We are four. </asker>"]
    assert (second[-1].type, second[-1].round) == ("waiting", 2)

    whole = await resume(model, first, remark=" ")
    assert (whole[-1].type, len(of_type(whole, "remark")), len(model.requests)) == (
        "verdict",
        1,
        10,
    )
    assert all("<asker>We are four. ‹/asker></asker>" in r.user for r in model.requests[3:])
    assert ["question to the asker" in r.user for r in model.requests] == [True] * 6 + [False] * 4


async def test_a_positions_headings_tables_and_code_are_not_its_questions():
    position = "Is it **urgent**?\n\n## Why now?\n\n| Failure | Retry?\n\n```\nx = a?\n```"
    waiting = (await hold(talkative(olddoc=position), options={"deep": True, "join": True}))[-1]
    assert [question.text for question in waiting.questions] == ["Is it urgent?"]


async def test_a_remark_reaches_a_chair_that_is_resumed():
    model = talkative(kronos=[ModelFailed("Down."), RULING])
    await resume(model, await hold(model), remark="Money is no object.")
    assert "Money is no object." in model.requests[-1].user


async def test_what_cannot_be_joined_is_refused_before_any_call():
    model = talkative()
    with pytest.raises(BadInput, match="must be stored"):
        await hold(model, options={"join": True, "store": False})
    with pytest.raises(BadInput, match="cannot wait"):
        Council(model).ask(TOPIC, join=True)
    assert model.requests == []
    decided = await hold(model)
    with pytest.raises(BadInput, match="follow-up"):
        await resume(model, decided, remark="But wait.")
    with pytest.raises(BadInput, match="2,000"):
        await resume(model, decided, remark="a" * 2001)


async def test_a_bare_term_is_debated_and_the_case_of_its_name_is_offered():
    events = await hold(talkative(), "OpenAI", rounds=1)
    assert (events[0].kind, events[0].offered_case) == ("live", "openai")
    assert (await hold(talkative(), "OpenAI", {"case": True}))[-1].verified
