from kronos_council.models.embedded import CHAIR_SAMPLING, SPEECH_SAMPLING
from tests.embedded.helpers import SMALL
from tests.support.debates import hold, of_type, turns


async def test_a_whole_debate_runs_on_a_real_model(small_gguf, monkeypatch):
    for sampling in (SPEECH_SAMPLING, CHAIR_SAMPLING):
        monkeypatch.setitem(sampling, "seed", 1)
    events = await hold(f"local:{SMALL}", rounds=1, turn_tokens=48)
    verdict, spoken = events[-1], turns(events)
    assert verdict.type == "verdict", verdict
    assert (verdict.verified, events[0].order) == (False, "in-turn")
    assert set(verdict.models.values()) == {"SmolLM2-135M-Instruct"}
    assert of_type(events, "progress")[-1].step == "load"
    assert len(spoken) >= 2 and verdict.ruling
    assert all(quote.text in spoken[quote.seat, quote.round] for quote in verdict.quotes)
    assert verdict.usage.cost_usd == 0 and verdict.usage.output_tokens > 0
