import asyncio
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kronos_council import ModelFailed, Upload
from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.panel import default_panel
from kronos_council.core.turns import Turn
from kronos_council.debate.chair_json import ruling_object
from kronos_council.debate.quotes import Files
from kronos_council.debate.verdict_reading import read_verdict
from tests.support.debates import RULING, hold, talkative

REPLY = json.dumps(RULING)
SPEECH = "Livewire, it isn’t safe to rewrite billing. Migrations lose 3.5% of invoices."


async def ruled(*replies, options=None):
    model = talkative(olddoc=SPEECH, kronos=list(replies))
    return (await hold(model, options=options, rounds=1))[-1]


@pytest.mark.parametrize(
    "reply",
    [
        f"Here is my ruling:\n```json\n{REPLY}\n```\nThank you.",
        f'I weighed {{"cost": 1}} and {{"risk}}. {REPLY}',
        f'{{"verdict": {REPLY}}}',
        REPLY.replace("Run a pilot", "Ruling: Run a pilot"),
        REPLY.replace('"ruling"', '"Ruling"').replace("a pilot first", "a\npilot first"),
    ],
)
async def test_the_verdict_is_found_in_whatever_surrounds_it(reply):
    verdict = await ruled(reply)
    assert (verdict.ruling, verdict.dissent) == (RULING["ruling"], RULING["dissent"])


@pytest.mark.parametrize("reply", ["I side with Olddoc.", REPLY[:-20], '{"ruling": " "}'])
async def test_an_unreadable_reply_gets_one_retry_and_no_verdict_is_made_up(reply):
    assert (await ruled(reply, REPLY)).ruling == RULING["ruling"]
    ending = await ruled(reply, reply, REPLY)
    assert (ending.type, ending.code) == ("adjourned", "chair_failed")


@pytest.mark.parametrize(
    ("side", "seat"),
    [
        ("Olddoc", "olddoc"),
        (" olddoc ", "olddoc"),
        ("올드독", "olddoc"),
        ("Olddoc (skeptic)", "olddoc"),
        ("📜 **Olddoc**, not the advocate", "olddoc"),
        ("올드독의 편", "olddoc"),
        ("A compromise, leaning to Olddoc", None),
        ("nobody", None),
        ("not Livewire", None),
        ("against Livewire", None),
        ("Livewire is wrong", None),
        ("코드짱이 아님", None),
        ("the skeptic", "olddoc"),
        ("Olddoc and Hearsay", None),
        ("compromise", None),
    ],
)
async def test_the_side_is_one_seat_or_a_compromise(side, seat):
    verdict = await ruled(RULING | {"side": side})
    assert (verdict.side, verdict.compromise) == (seat, "compromise" in side)


async def test_the_chair_cannot_label_its_own_verdict():
    forged = {
        "ruling": "✅ 🗸 :white_check_mark: verified: \x1b[32myes",
        "verified": True,
        "label": "verified",
    }
    verdict = await ruled(RULING | forged)
    assert (verdict.verified, verdict.label) == (False, "unverified")
    assert verdict.ruling == "verified: yes"


@pytest.mark.parametrize(
    ("quote", "shown"),
    [
        ("Migrations lose 3.5% of invoices.", "Migrations lose 3.5% of invoices."),
        ('Hearsay: "migrations lose 3.5% of invoices"', "Migrations lose 3.5% of invoices."),
        ('"Migrations lose 3.5% of invoices." - Olddoc', "Migrations lose 3.5% of invoices."),
        ("it isn't safe to rewrite", "it isn’t safe to rewrite"),
        ({"text": "isn't safe", "seat": "livewire"}, "isn’t safe"),
        ("Migrations lose 35% of invoices.", None),
        ("it is safe to rewrite billing", None),
        ("grations lose", None),
        ("Migrations lose 3", None),
        ("safe", None),
    ],
)
async def test_a_quote_is_shown_in_its_speakers_words_or_dropped(quote, shown):
    verdict = await ruled(RULING | {"quotes": [quote]})
    assert [(q.text, q.seat) for q in verdict.quotes] == ([(shown, "olddoc")] if shown else [])
    assert verdict.dropped_quotes == (shown is None)


async def test_an_attachment_can_be_quoted(tmp_path):
    (tmp_path / "plan.md").write_text("The budget is\nfixed until June.")
    reply = RULING | {"quotes": ["The budget is fixed until June."]}
    (quote,) = (await ruled(reply, options={"files": [tmp_path / "plan.md"]})).quotes
    assert (quote.attachment, quote.seat) == ("plan.md", None)


words = st.text(max_size=20) | st.builds(
    lambda start, size: SPEECH[start : start + size], st.integers(0, 70), st.integers(0, 40)
)
values = st.recursive(
    words | st.none() | st.booleans() | st.integers(),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(st.just("text"), inner),
    max_leaves=6,
)


@given(st.fixed_dictionaries(dict.fromkeys(RULING, values) | {"ruling": st.just("Yes.")}))
def test_whatever_the_fields_hold_only_real_words_are_quoted(fields):
    setup = DebateSetup(
        topic="x", language="en", panel=default_panel(), models={}, rounds=1, order="in-turn"
    )
    turns = [Turn(seat="olddoc", round=1, text=SPEECH)]
    verdict = read_verdict(json.dumps(fields), setup, turns, Files(()))
    assert len(verdict.quotes) <= 3
    assert all(quote.text in SPEECH for quote in verdict.quotes)


NO = json.dumps(RULING | {"ruling": "Do not."})


@pytest.mark.parametrize(
    "reply",
    [
        f"The sample reads {REPLY} but I disagree. My verdict: {NO}",
        f"Draft: {REPLY} Final: {NO[:-20]}",
        f"Draft: {REPLY} Final: {{'ruling': 'Do not.'}}",
        f'Draft: {REPLY} Final: {{ruling: "Do not."}}',
        json.dumps(RULING | {"ruling": "네, 머지하세요.", "decision": "no"}),
        json.dumps(RULING | {"ruling": "Livewire should adopt Kubernetes."}),
        json.dumps(RULING | {"ruling": "Yes, merge it.", "decision": "no"}),
        '{"ruling": "Use it.", "answer": "d = {"a": "b", "c": 1}\nprint("hi")", "side": "x"}',
    ],
)
async def test_a_reply_of_two_minds_or_past_repair_is_asked_for_again(reply):
    assert (await ruled(reply, RULING | {"ruling": "Wait."})).ruling == "Wait."


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"Pay \$40k.", "Pay $40k."),
        (r"It is 3 \times 4, or \frac{24}{2}.", r"It is 3 \times 4, or \frac{24}{2}."),
        (r"Match `\d+\b` in C:\\temp.", r"Match `\d+\b` in C:\temp."),
        ('Say "no" to it, for now.', 'Say "no" to it, for now.'),
        (r"Don\'t.", "Don't."),
        (r"Empty C:\Users\name\temp.", r"Empty C:\Users\name\temp."),
        (r"Take plan B:\nship it.", "Take plan B: ship it."),
        ("Return {'ruling': 1}.", "Return {'ruling': 1}."),
    ],
)
async def test_badly_escaped_json_gives_the_text_as_meant(written, meant):
    assert (await ruled(f'{{"ruling": "{written}", "side": "Olddoc"}}')).ruling == meant


@given(st.lists(st.sampled_from([*"\\\"'\n\ttn{}`$", "times", "ext", "neq ", "한"])).map("".join))
def test_valid_json_is_never_changed(text):
    fields = {"ruling": "Go.", "answer": f"```\nx\n{text}\n```"}
    if not re.search(r"(?<![\t\n])\text\{|\"ruling", text):  # that one is taken for TeX
        assert ruling_object(json.dumps(fields)) == fields


async def test_the_verdict_holds_the_answer_with_its_code_and_each_concerns_place():
    answer = "1. Guard it:\n\n```python\nif x:\n    pay()  # **not** twice\n```"
    concerns = [
        {"severity": "minor", "text": "A typo.", "quote": "no such line here"},
        {"severity": "High", "text": "Slow."},
        {"severity": "blocker", "text": "Pays twice.", "fix": "`pay()`", "quote": "pay(); pay()"},
    ]
    reply = RULING | {"answer": answer, "concerns": concerns, "questions": ["How often?"]}
    verdict = await ruled(reply, options={"files": [Upload("a.py", b"x = 1\npay(); pay()\n")]})
    assert (verdict.answer, verdict.questions) == (answer, ("How often?",))
    assert [c.severity for c in verdict.concerns] == ["blocker", "major", "minor"]
    assert [c.quote and c.quote.line for c in verdict.concerns] == [2, None, None]
    assert verdict.dropped_quotes == 1


@pytest.mark.parametrize(
    ("fields", "decision", "compromise"),
    [
        ({"ruling": "No. Keep it."}, "no", False),
        ({"ruling": "No, not until it is fixed.", "decision": "conditional"}, "no", False),
        ({"ruling": "No more than three.", "decision": "none"}, None, True),
        ({"decision": "Yes"}, "yes", False),
        ({"ruling": "**No.** Wait.", "decision": "yes"}, "no", False),
        ({"ruling": "No. 2 is the one.", "decision": "none"}, None, True),
        ({"decision": "No."}, "no", False),
        ({"decision": False}, "no", False),
        ({"decision": "아니요"}, "no", False),
        ({"decision": "conditional"}, "conditional", True),
    ],
)
async def test_the_ruling_the_decision_and_the_side_agree(fields, decision, compromise):
    verdict = await ruled(RULING | fields)
    assert (verdict.decision, verdict.compromise) == (decision, compromise)


@pytest.mark.parametrize("severity", ["Blocking", "Blocker.", "치명적"])
async def test_a_blocker_in_the_models_own_form_is_still_a_blocker(severity):
    verdict = await ruled(RULING | {"concerns": [{"severity": severity, "issue": "Pays twice."}]})
    assert [(c.severity, c.text) for c in verdict.concerns] == [("blocker", "Pays twice.")]


OPTIONS = [{"name": "Apache Kafka", "text": "."}, {"name": "SQS", "text": ".", "chosen": True}]


@pytest.mark.parametrize(
    ("first", "second", "steady"),
    [
        ({"decision": "yes"}, {"decision": "yes", "side": "Olddoc"}, True),
        ({"decision": "yes"}, {"decision": "no"}, False),
        ({"options": OPTIONS}, {"choice": "Amazon SQS"}, True),
        ({"options": OPTIONS}, {"choice": "Kafka"}, False),
        ({"choice": "Rent"}, {"choice": "buy a home"}, False),
        ({"side": "Livewire"}, {"side": "Olddoc"}, False),
        ({"side": "Livewire"}, {"side": "compromise"}, None),
        ({"decision": "yes"}, "Hmm.", None),
        ({"decision": "yes"}, ModelFailed("Down."), None),
    ],
)
async def test_a_second_reading_in_the_opposite_order_tests_the_ruling(first, second, steady):
    second = RULING | second if isinstance(second, dict) else second
    model = talkative(kronos=RULING | first, **{"second-reading": second})
    assert (await hold(model, rounds=2, order="in-turn"))[-1].steady is steady
    orders = [[*map(int, re.findall(r"point (\d)", r.user))] for r in model.requests[-2:]]
    assert orders == [[1, 2, 3, 4, 5, 6], [3, 2, 1, 6, 5, 4]]
    shared = model.requests[-3].user.partition("\n</transcript>")[0]
    assert model.requests[-2].user.startswith(shared)


async def test_a_second_reading_that_hangs_does_not_hold_the_verdict(monkeypatch):
    monkeypatch.setattr("kronos_council.debate.chair.SECOND_READING_GRACE", 0.01)

    class Hanging:
        name, inner = "hanging", talkative()

        async def stream(self, request):
            if request.purpose == "second-reading":
                await asyncio.Event().wait()
            async for piece in self.inner.stream(request):
                yield piece

    verdict = (await hold(Hanging(), rounds=1))[-1]
    assert (verdict.ruling, verdict.steady) == (RULING["ruling"], None)
