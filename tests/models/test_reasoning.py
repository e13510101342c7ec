"""Reasoning is given room, and is never shown, stored or passed on."""

import asyncio
import json
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kronos_council import Council, Traits, Upload
from kronos_council.core.configuration import configure
from kronos_council.core.summaries import Visitor
from kronos_council.models.endpoints import resolve
from kronos_council.models.thoughts import ThoughtFilter
from tests.support.debates import TOPIC, debate_on, hold, talkative, turns
from tests.support.provider import delta, error, normal, provider, usage

# `?` is the reasoning and `!` the answer.
OPENED = [
    "<think>?</think>\n\n!",
    "<Thinking>?</Thinking>!",
    "<think>?</think><|begin_of_box|>!<|end_of_box|>",
    "<thought>?</thought>!",
    "<seed:think>?</seed:think>!",
    "<mm:think>?</mm:think>!",
    "<ifm|think_fast>\n?</ifm|think_fast>!",
    "<think>\n?\n</think>\n<answer>\n!\n</answer>",
    "[THINK]?[/THINK]!",
    "◁think▷?◁/think▷!",
    "<|channel>thought\n?<channel|>!",
    "<|channel|>analysis<|message|>?<|end|><|start|>assistant<|channel|>final<|message|>!<|return|>",
    "<|channel|>analysis<|message|>?<|end|><|channel|>final <|constrain|>json<|message|>!",
    "<|START_THINKING|>?<|END_THINKING|><|START_RESPONSE|>!<|END_RESPONSE|>",
    "<|inner_prefix|>?<|inner_suffix|>!",
    "<|content_thinking|>?<|end_message|><|message_model|><|content_text|>!<|end_message|>",
    "<think>Is `</think>` a tag? ?</think>!",
]
UNOPENED = [
    "?\n</think>\n\n!",
    "?\n```python\nx = 1\n</think>!",
    '{"ruling": "?"} </think> !',
    "?<|think:end|>!",
    "?<|close|>think<|sep|><|open|>response<|sep|>!<|close|>response<|sep|>",
    "?\n[BEGIN FINAL RESPONSE]\n!\n[END FINAL RESPONSE]<|end|>",
    "analysis?assistantfinal!",
    "Here is my thought process:\n?\nHere is my response:\n!",
    " to=self<|message|>?<|eom|><|start|>assistant to=user<|message|>!<|eot|>",
]
TALKED_ABOUT = [
    "Put `<thinking>` first. It helps.",
    "Ask for <think> tags. They help.",
    'Cut at "</think>" and keep a[0] < b.',
    "It looks like this:\n```\n<think>\nA plan.\n</think>\n```\nSo strip it.",
    '{"ruling": "Use <thinking> and </thinking>."}',
    "Wrap it in <answer> tags. Here is my response: no.",
    "Cut at `</think>`, and mind a lone ` too.",
    "Call `text.split('</think>')` and then `strip()`.",
    "Use `text.split('</think>', 1)[-1]` or `<think>a plan</think> the answer`.",
    "`</think>`를 기준으로 자르세요.",
    "So:\n```python\nanswer = text.split('</think>')[-1]\n```",
    '{\n  "ruling": "Cut at </think> first.",\n  "quotes": [\n    "at </think> we cut"\n  ]\n}',
    '{"ruling": "Cut at `</think> and a space`.", "side": "Olddoc"}',
    '```json\n{"ruling": "Use <think> and </think> both."}\n```',
    '{"ruling": "A lone ` does no harm before </think>.", "side": "Olddoc"}',
]


def filtered(reply, size, *, hold):
    thoughts = ThoughtFilter(hold=hold)
    pieces = (reply[start : start + size] for start in range(0, len(reply), size))
    return ("".join(map(thoughts.feed, pieces)) + thoughts.finish()).strip()


@given(size=st.integers(1, 120), hold=st.booleans())
def test_only_the_answer_is_left_however_the_reply_is_split(size, hold):
    for form in OPENED + UNOPENED * hold:
        reply = form.replace("!", "Costs matter.").replace("?", 'I should say "it".')
        assert filtered(reply, size, hold=hold) == "Costs matter.", form
    for reply in TALKED_ABOUT:
        assert filtered(reply, size, hold=hold) == reply
    assert filtered("It helps.\n<think>Never closed", size, hold=hold) == "It helps."
    assert filtered("It helps. <think>Hm.</think>A lot.", size, hold=False) == "It helps. A lot."
    assert filtered("A ` helps. <think>Hm.</think>Yes.", size, hold=False) == "A ` helps. Yes."


ANSWERS = ["No.", "`x` or `y`.", '"Go", I say.', '{"ruling": "Use `x`."}', "```\nx = 1\n```"]
WITH_A_STRAY_MARK = [
    *("A lone ` is bad.", "Use `x to begin.", "Use x` to begin.", "`x is bad.", "```sh\nls"),
    *('Buy the 27" screen.', '"Go, I say.', 'Go, I say" to them.', '{"ruling": "A 5\\" ` x."}'),
]


@given(
    thought=st.lists(
        st.sampled_from(["`", '"', "'", "{", "plan", " ", "\n", "\n```\n", "<answer>", '{"a": "'])
    ),
    size=st.integers(1, 60),
)
def test_a_backtick_or_quote_that_reasoning_leaves_open_hides_no_closer(thought, size):
    for opening, gap, answer in product(
        ["", "<think>"], ["", " ", "\n\n"], ANSWERS + WITH_A_STRAY_MARK
    ):
        reply = f"{opening}{''.join(thought)}</think>{gap}{answer}"
        assert filtered(reply, size, hold=True) == answer, reply


@pytest.mark.parametrize(
    "thought",
    [
        [delta(reasoning_content="Hidden plan.")],
        [delta(reasoning="Hidden plan.")],
        [delta(content=part) for part in ("<", "thin", "k>Hidden", " plan.</th", "ink", ">\n")],
        [delta(content=part) for part in ("Hidden plan. " * 9, "Hidden too.\n", "</think>\n\n")],
    ],
)
async def test_reasoning_is_never_shown_stored_or_passed_on(thought, home):
    with provider(lambda call: thought + normal(call)) as server:
        events = await debate_on(server)
    assert turns(events)["livewire", 1] == "Here is point 1."
    assert not any("Hidden" in str(thing) for thing in [*events, *server.calls])
    assert not any(b"Hidden" in file.read_bytes() for file in home.iterdir())


async def test_a_scripted_reply_loses_its_unopened_reasoning():
    model = talkative(livewire="I should plan first.\n</think>\n\nCosts matter.")
    assert turns(await hold(model, rounds=1))["livewire", 1] == "Costs matter."


@pytest.mark.parametrize(
    ("traits", "is_early"),
    [
        (Traits(), True),
        (Traits(reasons=True, marks_reasoning=True), True),
        (Traits(reasons=True), False),
    ],
)
async def test_the_first_sentence_is_held_only_where_it_may_be_reasoning(traits, is_early):
    shown = asyncio.Event()

    class Pausing:
        name = "pausing"

        async def stream(self, request):
            yield "Costs matter. And"
            waiting = asyncio.create_task(shown.wait())
            self.was_early = bool((await asyncio.wait([waiting], timeout=30 * is_early or 0.3))[0])
            yield " so does time."

    (model := Pausing()).traits = traits
    async for event in Council(talkative(), seat_models={"livewire": model}, rounds=1).debate(
        TOPIC
    ):
        if event.type == "said":
            shown.set()
    assert model.was_early is is_early


@pytest.mark.parametrize(
    ("name", "reasons", "small", "is_held"),
    [
        ("gpt-5.4-mini", False, False, False),
        ("gpt-4.1", False, False, False),
        ("claude-haiku-4-5", False, False, False),
        ("meta-llama/Llama-3.1-8B-Instruct", False, True, False),
        ("Qwen3-30B-A3B-Instruct-2507", False, False, False),
        ("mixtral-8x7b", False, False, False),
        ("gpt-5.5", True, False, False),
        ("gpt-5.4-pro", True, False, False),
        ("gpt-6-sol", True, False, False),
        ("gemini-flash-latest", True, False, False),
        ("claude-sonnet-5", True, False, False),
        ("DeepSeek-R1-Distill-Llama-8B", True, True, True),
        ("gpt-oss-20b", True, False, True),
        ("ollama:qwen3", True, True, True),
        ("ollama:qwen3:32b", True, False, True),
        ("never-heard-of-it", True, False, True),
    ],
)
def test_what_a_name_says(name, reasons, small, is_held):
    settings = configure(None, model=name, base_url="https://models.test/v1").settings
    traits = resolve(name, settings).traits
    held = traits.reasons and not traits.marks_reasoning
    assert (traits.reasons, traits.small, held) == (reasons, small, is_held)


async def test_a_model_not_known_to_answer_directly_has_its_room_from_admission():
    with provider() as server:
        prices = {name: {"input": 0, "output": 1} for name in ("sim", "llama3")}
        unknown, direct = (Council(name, base_url=server.url, prices=prices) for name in prices)
        more, less = await unknown.estimate(TOPIC), await direct.estimate(TOPIC)
        await debate_on(server)
    assert more.worst_usd - less.worst_usd == pytest.approx(more.calls * 4000 / 1e6)
    assert server.calls[0].body["max_tokens"] == 4300


async def test_an_unknown_model_with_no_price_does_not_crowd_the_budget():
    report = Upload("report.md", b"The queue grows by night. " * 1200)
    ann, bo = Visitor(id="ann", network="office"), Visitor(id="bo", network="office")
    with provider() as server:
        council = Council("sim", base_url=server.url)
        askers = [{"visitor": ann}, {"visitor": bo}, {"files": [report]}, {"deep": True}]
        runs = await asyncio.gather(*(council.start(TOPIC, **options) for options in askers))
        await asyncio.gather(*(run.ended() for run in runs))
        declared = Council("sim", base_url=server.url, reasoning_tokens=0)
        assert await council.estimate(TOPIC) == await declared.estimate(TOPIC)
        await council.aclose()
    assert [run.events[-1].type for run in runs] == ["verdict"] * 4


@pytest.mark.parametrize(
    ("name", "thought", "is_direct"),
    [
        ("sim", [], True),
        ("sim", [delta(reasoning="Hmm.")], False),
        ("sim", [delta(content="Hmm.</think>")], False),
        ("model-router", [], False),
    ],
)
async def test_only_a_turn_without_reasoning_ends_the_precautions(name, thought, is_direct):
    def answer(call):
        if call.number == 2:  # Held back, a reply that its limit cuts off is never shown.
            return [delta(content="Costs matter. And"), delta("length"), usage()]
        return thought + normal(call)

    with provider(answer) as server:
        events = await debate_on(server, name)
    limits = [call.body["max_tokens"] for call in server.calls[:2]]
    assert limits == [4300, 300 if is_direct else 4300]
    assert turns(events).get(("olddoc", 1)) == ("Costs matter." if is_direct else None)


async def test_an_unpriced_model_that_does_reason_is_reserved_before_its_second_call():
    with provider(lambda call: [delta(reasoning="Hmm."), *normal(call)]) as server:
        events = await debate_on(server, daily_usd=0.5)
    assert (events[-1].code, len(server.calls)) == ("daily_usd", 1)


@pytest.mark.parametrize(
    "spent",
    [
        [delta(reasoning_content="Hmm."), delta("length"), usage(100, 300)],
        error(
            400,
            "Could not finish the message because max_tokens or model output limit was reached.",
        ),
    ],
)
async def test_a_model_found_to_reason_is_given_room(spent):
    with provider(lambda c: spent if c.body["max_tokens"] < 2000 else normal(c)) as server:
        events = await debate_on(server, "gpt-4.1")
    assert (events[-1].type, events[-1].missing) == ("verdict", ())
    assert [call.body["max_tokens"] for call in server.calls[:4]] == [300, 4300, 4300, 4300]


async def test_a_chair_cut_short_by_unseen_reasoning_is_given_room():
    def answer(call):
        if call.is_chair and call.body["max_tokens"] < 4000:
            hidden = usage(100, 1400, completion_tokens_details={"reasoning_tokens": 1395})
            return [delta("length", content=json.dumps({"ruling": "Run"})[:-2]), hidden]
        return normal(call)

    with provider(answer) as server:
        assert (await debate_on(server, "gpt-4.1"))[-1].ruling == "Run a pilot first."


async def test_an_empty_reply_is_an_error_that_names_the_setting(simulator):
    ending = (await debate_on(simulator(), "fault-empty"))[-1]
    assert (ending.cause, "reasoning_tokens" in ending.reason) == ("only_reasoned", True)
