"""Dwell, catch-up, the controls and the verdict's gate, on a clock that the test moves."""

import re

from playwright.sync_api import expect

from kronos_council import ScriptedModel
from kronos_council.core.bubbles import paced
from tests.support.debates import RULING, talkative
from tests.web.harness import Held

MOMENT = 0.02
SET_HIDDEN = """(hidden) => {
  Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
  document.dispatchEvent(new Event("visibilitychange"));
}"""


def shown_for(tab, text, seconds):
    """The bubble with `text`, which has just appeared, stays for `seconds` and no longer."""
    tab.advance(seconds - MOMENT)
    assert tab.words.all_text_contents() == [text]
    tab.advance(MOMENT)
    assert tab.words.all_text_contents() != [text]


def test_each_bubble_has_its_dwell_and_a_long_queue_catches_up(serve, visit):
    def reply(request):
        if request.speaker == "kronos":
            return RULING
        n = len(model.requests)
        return f"Point {n} is short. Reason {n} {'goes on and on, ' * (n % 4 + 4)}until it ends."

    model = ScriptedModel(reply)
    tab = visit(serve(model, rounds=4)).convene().received()
    said = tab.events("said")[1:]  # The first may have been shown before the rest arrived.
    tab.press("n")
    times = [paced(e["dwell"], sum(x["dwell"] for x in said[i + 1 :])) for i, e in enumerate(said)]
    hurried = [time < event["dwell"] for time, event in zip(times, said, strict=True)]
    assert any(hurried) and not all(hurried)
    for event, time in zip(said, times, strict=True):
        shown_for(tab, event["text"], time)


def test_the_verdict_is_nowhere_in_the_page_until_the_last_bubble_has_had_its_time(serve, visit):
    tab = visit(serve()).convene().received()
    said = tab.events("said")
    for _ in said[1:]:
        tab.press("n")
    tab("#open-history").click()
    expect(tab("#debates li")).to_contain_text("Not yet read to the end")
    tab.advance(said[-1]["dwell"] - MOMENT)
    assert RULING["ruling"] not in tab.page.content()
    assert "Export as" not in tab.page.content()
    assert tab("#progress").text_content() == "71%"  # five turns of six, and the chair's
    tab.advance(MOMENT)
    assert tab("#verdict .ruling").text_content() == RULING["ruling"]
    assert tab("#progress").text_content() == "100%"


def test_pause_and_a_hidden_tab_keep_the_place_while_the_models_go_on(serve, visit):
    model = Held(talkative(), "olddoc")
    tab = visit(serve(model)).convene()
    first = tab.words.text_content()
    tab.advance(1)
    tab.press("p")
    model.release()
    tab.received().advance(600)
    expect(tab("#condition")).to_have_text("Paused")
    tab.page.evaluate(SET_HIDDEN, True)
    tab.button("Play").click()
    tab.advance(600)
    tab.page.evaluate(SET_HIDDEN, False)
    shown_for(tab, first, tab.events("said")[0]["dwell"] - 1)


def test_next_steps_one_bubble_while_paused_and_speed_shortens_what_is_left(serve, visit):
    tab = visit(serve()).convene().received()
    second = tab.events("said")[1]
    tab.button("Pause").click()
    tab.button("Next bubble").click()
    tab.advance(60)
    tab.press("p")
    tab.advance(1)
    tab.press("s")
    tab.press("s")
    expect(tab("#speed")).to_have_text("2×")
    shown_for(tab, second["text"], (second["dwell"] - 1) / 2)


def test_skipping_waits_for_a_verdict_that_is_still_to_come(serve, visit):
    model = Held(talkative(), "kronos")
    tab = visit(serve(model)).convene()
    tab.press("v")
    expect(tab(".bubble")).to_contain_text("Weighing the arguments")
    tab.advance(3)
    expect(tab("#time")).to_have_text(re.compile(r"^([3-9]|\d\d) s"))
    model.release()
    expect(tab("#verdict .ruling")).to_have_text(RULING["ruling"])
    assert tab.transcript() == tab.all_said()


def test_keys_do_nothing_while_typing(serve, visit):
    tab = visit(serve())
    first = tab.words.text_content()
    tab("#convene textarea").press_sequentially("pn sv x")
    assert tab("#convene textarea").input_value() == "pn sv x"
    assert (tab.words.text_content(), tab("#speed").text_content()) == (first, "1×")
    expect(tab("#condition")).to_be_empty()


def test_the_transcript_follows_only_a_reader_who_is_at_its_end(serve, visit):
    tab = visit(serve(rounds=6)).convene().received()
    for _ in range(24):
        tab.press("n")
    expect(tab(".turn").last).to_be_in_viewport()
    tab("#transcript").evaluate("node => node.scrollTop = 10")
    tab.press("n")
    tab.press("n")
    assert tab("#transcript").evaluate("node => node.scrollTop") == 10
    tab.button("Latest").click()
    expect(tab(".turn").last).to_be_in_viewport()
