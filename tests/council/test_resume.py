import asyncio

import pytest

from kronos_council import BadInput, Council, ModelFailed
from tests.support.debates import RULING, TOPIC, hold, of_type, talkative, turns
from tests.support.provider import delta, error, normal, provider


async def resume(council, events, **options):
    return [event async for event in council.resume(events[0].id, **options)]


async def test_after_the_chair_fails_resuming_pays_for_the_chair_alone():
    model = talkative(kronos=[ModelFailed("Down."), RULING])
    first = await hold(model)
    whole = await resume(Council(model), first)
    assert (first[-1].code, whole[-1].type) == ("chair_failed", "verdict")
    assert whole[: len(first)] == first
    assert [request.speaker for request in model.requests[9:]] == ["kronos", "kronos"]
    assert whole[-1].usage.input_tokens > first[-1].usage.input_tokens
    assert await resume(Council(model), first) == whole
    assert len(model.requests) == 11


async def test_another_chair_can_finish_the_debate():
    model, chair = talkative(kronos="No JSON here."), talkative()
    chair.name = "another"
    whole = await resume(Council(model), await hold(model), chair_model=chair)
    assert whole[-1].models["kronos"] == "another"


async def test_it_goes_on_with_its_own_panel_and_server_and_without_anothers_key():
    with provider(lambda c: error(401, "No") if c.number == 5 else normal(c)) as server:
        first = await hold("sim", base_url=server.url, order="in-turn")
        changed = Council(
            "other", base_url="http://127.0.0.1:9/v1", api_key="k", panel="pre-mortem", rounds=1
        )
        whole = await resume(changed, first)
    assert "Livewire (sim)" in of_type(whole, "resumed")[0].text
    assert (len(turns(whole)), len(server.calls)) == (9, 12)
    assert {(c.body["model"], c.headers.get("Authorization")) for c in server.calls} == {
        ("sim", None)
    }


async def test_seats_that_never_spoke_get_their_turn_on_resuming():
    down = ModelFailed("Down.", "turn")
    model = talkative(olddoc=[down, "I doubt it."], hearsay=[down, "It depends."])
    whole = await resume(Council(model), await hold(model, rounds=1))
    assert (len(turns(whole)), whole[-1].missing) == (3, ())


async def test_a_turn_that_finished_before_it_had_the_floor_is_not_paid_for_twice():
    inner, others_done = talkative(), asyncio.Semaphore(0)

    class SlowOpener:
        name = "slow"

        async def stream(self, request):
            async for piece in inner.stream(request):
                yield piece
            if request is inner.requests[0]:
                await asyncio.Event().wait()
            others_done.release()

    council = Council(SlowOpener(), rounds=1)
    run = await council.start(TOPIC)
    await others_done.acquire()
    await others_done.acquire()
    run.stop()
    await run.ended()
    whole = [event async for event in council.resume(run.id)]
    assert turns(whole)["hearsay", 1] == "This is point 3 of hearsay. It rests on reason 3."
    assert [request.speaker for request in inner.requests[3:]] == ["livewire", "kronos", "kronos"]


async def test_a_python_model_must_be_given_again():
    first = await hold(talkative(kronos=ModelFailed("Down.")))
    with pytest.raises(BadInput, match="Python model 'scripted'"):
        await resume(Council(), first)


async def test_a_debate_that_is_not_stored_still_counts():
    await hold(talkative(), TOPIC, {"store": False})
    archive = Council().archive
    assert (await archive.history(), (await archive.spending()).today.debates) == ([], 1)


async def test_an_outage_adjourns_rather_than_use_up_the_rounds():
    down = error(500, "Down")
    with provider(lambda call: down if 3 < call.number < 13 else normal(call)) as server:
        first = await hold("sim", base_url=server.url)
        whole = await resume(Council(), first)
    assert "round 2" in first[-1].reason
    assert (len(turns(whole)), whole[-1].missing) == (9, ())


async def test_a_turn_that_was_broken_off_goes_on():
    def answer(call):
        broken = [delta(content="It scales. But")]
        return {1: broken, 2: error(401, "No")}.get(call.number) or normal(call)

    with provider(answer) as server:
        whole = await resume(Council(), await hold("sim", base_url=server.url, order="in-turn"))
    assert turns(whole)["livewire", 1] == "It scales. Here is point 3."


async def test_only_a_flag_moves_a_debate_to_another_server(monkeypatch):
    with provider(lambda _: error(401, "No")) as own, provider() as other:
        first = await hold("sim", base_url=own.url)
        monkeypatch.setenv("KRONOS_API_KEY", "key")
        await resume(Council(), first)
        monkeypatch.setenv("KRONOS_MODEL", "sim")
        monkeypatch.setenv("KRONOS_BASE_URL", other.url)
        assert "No key was sent" in (await resume(Council(), first))[-1].reason
        assert other.calls == []
        assert (await resume(Council(base_url=other.url), first))[-1].type == "verdict"
    assert [call.headers.get("Authorization") for call in own.calls] == [None, "Bearer key", None]


async def test_a_resumed_chair_has_the_tokens_for_a_second_try():
    model = talkative(kronos=[ModelFailed("Down."), "Hmm. " * 1300, RULING])
    assert (await resume(Council(model), await hold(model)))[-1].type == "verdict"


async def test_a_debate_cancelled_as_it_is_admitted_never_seems_to_run():
    council = Council(talkative(), rounds=1)
    await council.archive.history()
    for delay in range(30):
        starting = asyncio.create_task(council.start(TOPIC))
        await asyncio.sleep(delay / 5000)
        starting.cancel()
        await asyncio.wait([starting])
        if not starting.cancelled():
            await starting.result().ended()
    assert (await council.archive.spending()).running == 0
    assert "running" not in {debate.state for debate in await council.archive.history(limit=30)}
