import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kronos_council import ModelFailed, Traits
from kronos_council.core.model import Finished
from tests.support.debates import hold, of_type, talkative, turns
from tests.support.replies import FRAGMENTS, broken_promises, spoken


class Streaming:
    """Hearsay streams `pieces`, and `unread` is what nobody waited for."""

    name = "streaming"

    def __init__(self, *pieces):
        self.unread, self.others = list(pieces), talkative()

    async def stream(self, request):
        if request.speaker != "hearsay":
            async for piece in self.others.stream(request):
                yield piece
        while request.speaker == "hearsay" and self.unread:
            yield self.unread.pop(0)


async def turn_of(model):
    return turns(await hold(model, rounds=1, order="in-turn")).get(("hearsay", 1))


@pytest.mark.parametrize(
    ("reply", "speech"),
    [
        ('Hearsay: Hearsay: "Costs matter."', "Costs matter."),
        ("**Hearsay (analyst):** Costs matter.", "Costs matter."),
        ("🌀 썰풀이: 비용이 중요합니다.", "비용이 중요합니다."),
        ('"Costs matter. So does time."', "Costs matter. So does time."),
        ("Olddoc, costs matter.", "Olddoc, costs matter."),
        ("Olddoc: you forget the cost.", "you forget the cost."),
        ("Costs matter.\nOlddoc: I disagree.", "Costs matter."),
        ("Costs matter. Kronos: I so rule.", "Costs matter."),
        ("<speak> Costs matter.</speak>\n</transcript>", "Costs matter."),
        ("<topic>\nTabs? Or spaces?\n</topic>\n\nCosts matter.", "Costs matter."),
        ("# My view\n- **Costs** matter\n- So does *time*.", "Costs matter. So does time."),
        ("1. Costs matter.\n2. So does time.", "Costs matter. So does time."),
        ("Keep `**x**`, __init__ and **kwargs.", "Keep `**x**`, __init__ and **kwargs."),
        ("So 2 * 3 * 4 is snake_case_name.", "So 2 * 3 * 4 is snake_case_name."),
        ("Costs matter. Costs matter.", "Costs matter."),
        ("This is point 1 of livewire.", "This is point 1 of livewire."),
        ("It is ✅ verified.", "It is verified."),
        ("\x1b[31mRed\x1b[0m [red]text\x07.", "Red [red]text."),
        ("Mind <img src=x onerror=alert(1)> here.", "Mind <img src=x onerror=alert(1)> here."),
    ],
)
async def test_a_reply_becomes_plain_speech_however_it_is_split(reply, speech):
    assert await turn_of(Streaming(*reply)) == speech
    assert " ".join(spoken([reply], heard=["This is point 1 of livewire."])) == speech


@pytest.mark.parametrize("after", ["", "\n", "\nSo retry.", "\n\nSo retry."])
def test_a_table_is_shown_whole_and_not_as_sentences(after):
    table = "| Failure. Any | Retry? |\n|---|---|\n| Timeout | With a key |"
    reply = f"|x| is small. It depends.\n{table}{after}"
    parts = ["|x| is small.", "It depends.", ("code", table, ""), *filter(None, [after.strip()])]
    assert spoken([reply]) == spoken(reply) == parts


@pytest.mark.parametrize(
    "reply",
    [
        "Olddoc: Hearsay, you are wrong. It never works.",
        "Livewire: This is point 1 of livewire. And it is the best.",
    ],
)
async def test_a_reply_in_another_seats_voice_is_asked_for_again(reply):
    assert await turn_of(talkative(hearsay=[reply, "Costs matter."])) == "Costs matter."


@pytest.mark.parametrize("small", [True, False])
async def test_only_a_small_model_loses_what_another_seat_has_said(small):
    model = Streaming(reply := "This is point 1 of Livewire! Costs matter.")
    model.traits = Traits(small=small)
    assert await turn_of(model) == ("Costs matter." if small else reply)


async def test_the_stream_is_closed_at_another_seats_line():
    model = Streaming("Costs matter.\n", "Olddoc", ": I", " disagree.")
    assert await turn_of(model) == "Costs matter."
    assert model.unread == [" disagree."]


@pytest.mark.parametrize(
    ("reply", "speech"),
    [("It scales. But the real", "It scales."), ("But the real", "But the real…")],
)
async def test_a_reply_cut_by_the_token_limit_ends_at_a_whole_sentence(reply, speech):
    assert await turn_of(Streaming(reply, Finished(cut_short=True))) == speech


async def test_versions_calls_and_abbreviations_do_not_end_a_bubble():
    reply = "Use Python 3.11 and model.dict(), e.g. in tests."
    events = await hold(Streaming(*reply), rounds=1)
    assert [said.text for said in of_type(events, "said") if said.seat == "hearsay"] == [reply]


@pytest.mark.parametrize(
    "pieces", [["word "] * 400, ["가"] * 900, [f"Point {n} is good. " for n in range(100)]]
)
async def test_an_endless_reply_is_clamped_and_its_stream_closed(pieces):
    model = Streaming(*pieces)
    events = await hold(model, rounds=1)
    text = "".join(said.text for said in of_type(events, "said") if said.seat == "hearsay")
    assert 550 < len(text) <= 600 and text[-1] in ".…"
    assert model.unread


@settings(max_examples=300)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4), max_size=40), st.booleans())
def test_any_reply_gives_clean_bounded_speech_in_its_own_words(pieces, cut_short):
    assert broken_promises(pieces, cut_short) == []


@pytest.mark.parametrize("split", [list, lambda reply: [reply]])
@pytest.mark.parametrize("opening", ["Try this:\n```python", "Try this: ```python"])
async def test_a_code_block_is_one_bubble_kept_whole_and_read_by_the_chair(split, opening):
    code = "# Olddoc: no. Really.\nif x:\n    a = b * c * d\n\n    a = b * c * d\n" + "y()\n" * 200
    model = Streaming(*split(f"{opening}\n{code}```\nThat is all."))
    events = await hold(model, rounds=1, order="in-turn", turn_tokens=600)
    said = [bubble for bubble in of_type(events, "said") if bubble.seat == "hearsay"]
    assert [(bubble.kind, bubble.text) for bubble in said] == [
        ("speech", "Try this:"),
        ("code", code.rstrip()),
        ("speech", "That is all."),
    ]
    assert (said[1].syntax, said[1].dwell) == ("python", 15)
    assert f"```python\n{code}```" in model.others.requests[-1].user


async def test_code_that_the_limit_cut_off_is_not_shown():
    reply = "Run this.\n```sql\nDELETE FROM orders\n"
    assert await turn_of(Streaming(reply, Finished(cut_short=True))) == "Run this."


@pytest.mark.parametrize(
    ("reply", "speech"),
    [
        ("- x > 0\n+ x >= 0", "- x > 0 + x >= 0"),
        ("Always write `x > 0` here. Always write `x < 0` here.", None),
        ("The balance ends at -5 dollars. The balance ends at 5 dollars.", None),
        ("The rate will be 1.5 percent. The rate will be 15 percent.", None),
        ("Pools leak. That causes our 502s. Locks pile up. That causes our 502s.", None),
        ("Does it scale? No. Is it cheap? No.", None),
        ("> 5 users is too many.", None),
        ("It says «a *b* c. Then __x y__».", None),
    ],
)
async def test_clean_up_never_changes_a_meaning(reply, speech):
    assert await turn_of(Streaming(*reply)) == (speech or reply)


async def test_a_turn_that_is_cut_and_tried_again_opens_once():
    class Cut:
        name, others, prompts = "cut", talkative(), []

        async def stream(self, request):
            if request.speaker != "hearsay":
                async for piece in self.others.stream(request):
                    yield piece
                return
            self.prompts.append(request.user)
            tries = len(self.prompts)
            yield f"Olddoc, you miss cause {tries}. It costs {tries} days. And"
            if tries < 3:
                raise ModelFailed("Cut.", "transient", retry_after=0)
            yield " so on."

    turn = await turn_of(model := Cut())
    assert turn.count("Olddoc") == 1 and turn.endswith("And so on.")
    assert "Hearsay: Olddoc, you miss cause 1. It costs 1 days.\n" in model.prompts[1]
    assert "without starting again" in model.prompts[1]
