import json
import time

import pytest

from kronos_council import Council
from tests.support.debates import debate_on, hold, of_type, turns
from tests.support.provider import delta, error, normal, provider, text_for, usage


@pytest.mark.parametrize(
    ("model", "refused", "taken"),
    [
        ("llama3", "max_tokens", "max_completion_tokens"),
        ("openai:gpt-5.4-mini", "max_completion_tokens", "max_tokens"),
    ],
)
async def test_new_and_old_servers_both_work_and_are_both_limited(model, refused, taken):
    def answer(call):
        wrong = {refused, "temperature"} & call.body.keys()
        return error(400, f"Unsupported parameter: {wrong}") if wrong else normal(call)

    with provider(answer) as server:
        events = await debate_on(server, model)
    assert events[-1].type == "verdict"
    first, *limits = (call.body.get(taken) for call in server.calls)
    assert (first, sorted(limits)) == (None, [150, 300, 300, 300, 1400])


@pytest.mark.parametrize("field", ["response_format", "stream_options"])
async def test_a_rejected_optional_field_is_left_out(field):
    def answer(call):
        return error(400, f"{field} is not supported") if field in call.body else normal(call)

    with provider(answer) as server:
        assert (await debate_on(server))[-1].ruling == "Run a pilot first."


async def test_a_hosted_schema_is_strict_and_has_no_bounds():
    with provider() as server:
        await debate_on(server)
    shape = server.calls[-1].body["response_format"]["json_schema"]
    assert shape["strict"] is True
    assert '"max' not in json.dumps(shape)


async def test_content_in_parts_and_chunks_without_choices_are_read():
    def answer(call):
        text = text_for(call).replace("Here", "여기")
        parts = [{"type": "thinking", "thinking": "Hidden."}, {"type": "text", "text": text[:5]}]
        odd = [{"id": ""}, {"choices": []}, {"choices": [{"index": 0}]}]
        return [*odd, delta(content=parts), delta(content=None), delta("stop", content=text[5:])]

    with provider(answer) as server:
        events = await debate_on(server)
    assert turns(events)["livewire", 1] == "여기 is point 1."


async def test_reasoning_left_out_of_completion_tokens_is_still_priced():
    def answer(call):
        return [*normal(call)[:2], usage(100, 10, total_tokens=600)]

    with provider(answer) as server:
        events = await debate_on(server, prices={"sim": {"input": 1, "output": 2}})
    assert events[-1].usage.output_tokens == 5 * 500
    assert events[-1].usage.cost_usd == pytest.approx(5 * (100 + 1000) / 1e6)


async def test_cached_input_is_priced_at_its_discount():
    def answer(call):
        return [*normal(call)[:2], usage(1000, 0, prompt_tokens_details={"cached_tokens": 1000})]

    with provider(answer) as server:
        events = await debate_on(server, "gpt-5.4-mini")
    assert events[-1].usage.cost_usd == pytest.approx(5000 * 0.075 / 1e6)


async def test_cache_writes_are_reserved_and_priced_at_their_premium():
    def answer(call):
        details = {"cached_tokens": 100, "cache_write_tokens": 800}
        return [*normal(call)[:2], usage(1000, 0, prompt_tokens_details=details)]

    model, flat = "anthropic:claude-sonnet-4-5", {"claude-sonnet-4-5": {"input": 3, "output": 15}}
    with provider(answer) as server:
        events = await debate_on(server, model)
        listed = await Council(model, base_url=server.url).estimate("Why?")
        plain = await Council(model, base_url=server.url, prices=flat).estimate("Why?")
    each = (100 * 3 + 100 * 0.3 + 800 * 3.75) / 1e6
    assert events[-1].usage.cost_usd == pytest.approx(len(server.calls) * each)
    assert listed.worst_usd > plain.worst_usd


async def test_openrouter_is_told_not_to_trim_the_prompt():
    with provider() as server:
        await debate_on(server, "openrouter:openai/gpt-5.4-mini")
    assert server.calls[0].body["plugins"] == [{"id": "context-compression", "enabled": False}]


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "System role not supported"),
        error(400, "Developer instruction is not enabled for models/gemma-3-27b-it"),
        error(400, "Unsupported value: 'messages[0].role' does not support 'system' here."),
        error(500, "Jinja Exception: Conversation roles must alternate user/assistant/..."),
    ],
)
async def test_a_model_with_no_system_role_gets_the_rules_as_the_users_words(refusal):
    def answer(call):
        return refusal if len(call.body["messages"]) > 1 else normal(call)

    with provider(answer) as server:
        assert (await debate_on(server))[-1].type == "verdict"
    (system, user), *later = (call.body["messages"] for call in server.calls)
    assert later[0] == [{"role": "user", "content": f"{system['content']}\n\n{user['content']}"}]
    assert {len(messages) for messages in later} == {1}


@pytest.mark.parametrize(
    "complaint",
    [
        "max_tokens is too large. This model supports at most 2048 completion tokens.",
        "Maximum context length is 4096 tokens. You requested 4900 (4300 in the completion).",
    ],
)
async def test_room_to_think_that_the_model_does_not_have_is_given_up(complaint):
    def answer(call):
        return error(400, complaint) if call.body["max_tokens"] > 2048 else normal(call)

    with provider(answer) as server:
        assert (await debate_on(server))[-1].missing == ()


async def test_a_slow_server_of_the_users_own_gets_time_and_a_bounded_schema(monkeypatch):
    monkeypatch.setattr("kronos_council.council.budget.IDLE_SECONDS", 0.001)
    monkeypatch.setattr("kronos_council.council.budget.DEADLINE_SECONDS", 10)

    def slowly(call):
        time.sleep(0.05)
        return normal(call)

    with provider(slowly, owner="llamacpp") as own, provider(slowly) as hosted:
        assert (await debate_on(own))[-1].missing == ()
        assert (await debate_on(hosted))[-1].cause == "silent"
    assert '"max' in json.dumps(own.calls[-2].body["response_format"])


@pytest.mark.parametrize(("model", "path"), [("ollama:qwen3:8b", ""), ("qwen3:8b", "/v1")])
async def test_ollama_is_never_asked_for_more_than_its_context(model, path):
    with provider(owner="library") as server:
        events = await hold(model, base_url=server.origin + path, rounds=1)
    assert events[-1].type == "verdict"
    for call in server.calls:
        assert (call.path, call.body["reasoning_effort"]) == ("/v1/chat/completions", "none")
        assert len(str(call.body["messages"])) / 4 + call.body["max_tokens"] <= 4096


@pytest.mark.parametrize("ending", [[], [{"error": {"message": "Overloaded"}}], ["junk"]])
async def test_a_stream_that_ends_early_is_retried_and_no_sentence_shows_twice(ending):
    def answer(call):
        start = delta(content="It scales. But the")
        if call.number == 1:
            return [start, *ending]
        return (
            [start, delta("stop", content=" cost is high.")] if call.number == 2 else normal(call)
        )

    with provider(answer) as server:
        events = await debate_on(server)
    assert turns(events)["livewire", 1] == "It scales. But the cost is high."


@pytest.mark.parametrize("fault", ["fault-stall", "fault-cut", "fault-500", "fault-filter"])
async def test_a_broken_seat_is_missing_from_the_verdict(simulator, fault):
    limit = {"idle_seconds": 3} if fault == "fault-stall" else {}  # The others must answer in it.
    events = await debate_on(simulator(), seat_models={"olddoc": fault}, **limit)
    assert events[-1].missing == ("olddoc",)
    assert len(of_type(events, "notice")) == 1


async def test_unreported_usage_is_estimated_and_an_unknown_price_is_not_zero(simulator):
    spent = (await debate_on(simulator(), "fault-no-usage"))[-1].usage
    assert spent.estimated
    assert spent.input_tokens > 0 < spent.output_tokens
    assert spent.cost_usd is None


async def test_a_server_that_is_not_there_is_named():
    with provider() as server:
        pass
    events = await debate_on(server, order="overlap")
    assert events[-1].cause == "unreachable"
    assert f"Cannot connect to 127.0.0.1:{server.server_port}" in events[-1].reason


async def test_a_redirect_is_not_followed():
    with provider() as elsewhere:
        moved = (307, {}, {"Location": f"{elsewhere.url}/chat/completions"})
        with provider(lambda _: moved) as server:
            events = await debate_on(server, api_key="k")
    assert (events[-1].type, elsewhere.calls) == ("adjourned", [])


@pytest.mark.parametrize("complaint", ["Server hiccup", "max_tokens must be at most 1024"])
async def test_one_refusal_does_not_change_later_requests(complaint):
    with provider(lambda c: error(400, complaint) if c.number in (4, 5) else normal(c)) as server:
        council = Council("sim", base_url=server.url, rounds=1)
        for _ in range(2):
            events = [event async for event in council.debate("Why?")]
    assert events[-1].type == "verdict"
    assert {"response_format", "max_tokens"} <= server.calls[-1].body.keys()


async def test_a_reply_that_is_not_a_stream_stops_the_debate_at_once():
    with provider(lambda _: (200, {}, {"Content-Type": "application/json"})) as server:
        assert "not a stream" in (await debate_on(server))[-1].reason
    assert len(server.calls) == 1
