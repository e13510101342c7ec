"""Refusals, failures and lost connections."""

import re
from contextlib import closing
from typing import get_args

import pytest
from playwright.sync_api import expect

from kronos_council import ScriptedModel
from kronos_council.core.errors import Cause, ModelFailed
from kronos_council.core.messages import say
from tests.support.debates import RULING, TOPIC, talkative
from tests.web.harness import Held, Relay, pause


def fell_back(tab, why):
    expect(tab(".notice")).to_contain_text(why)
    expect(tab("#convene textarea")).to_have_value(TOPIC)
    expect(tab("#kind")).to_have_text("A stock case, not your topic")
    expect(tab("#topic")).not_to_have_text(TOPIC)
    expect(tab.words).to_be_visible()
    expect(tab.settled()("#verdict")).to_be_empty()


def test_a_refusal_says_when_to_return(serve, visit):
    tab = visit(serve(visitor_hourly=1))
    tab.page.request.post("/api/debates", data={"topic": "The one for this hour"})
    tab.submit()
    fell_back(tab, re.compile(r"used this hour’s debates\. Try again in \d+ minutes"))
    tab("#language").click()
    expect(tab(".notice")).to_contain_text(re.compile(r"\d+분 후에 다시"))


def test_each_kind_of_model_failure_has_its_own_advice_and_the_owner_gets_more(serve, visit):
    def fail(request):
        raise ModelFailed("The provider's own words.", cause=cause)

    server = serve(ScriptedModel(fail), rounds=1, visitor_hourly=99, network_burst=99)
    tab = visit(server)
    for cause in get_args(Cause):
        tab.submit()
        expect(tab(".notice p").first).to_have_text(say(f"causes.{cause}", "en"))
        assert "own words" not in tab.page.content()
    fell_back(tab, "Adjourned with no verdict")
    tab("#language").click()
    expect(tab(".notice p").first).to_have_text(say(f"causes.{cause}", "ko"))
    failed = f"/d/{tab.debate}"
    expect(tab.go(server.owner).go(failed)(".notice .detail")).to_contain_text("own words")


def test_a_providers_refusal_of_the_key_reaches_the_page_without_its_address(
    serve, visit, simulator
):
    url = simulator().url
    tab = visit(serve("fault-401", base_url=url))
    tab.submit()
    fell_back(tab, "did not accept this chamber's key")
    assert url not in tab.page.content()


def test_a_pause_is_told_as_it_stands_when_it_is_read(serve, visit):
    tab = visit(serve(model := Held(talkative(), "olddoc"))).convene()
    tab.press("v")
    pause(True)
    expect(tab(".notice")).to_contain_text("paused until the owner lifts the pause")
    expect(tab.button("Resume")).to_have_count(0)
    pause(True, minutes=30)
    tab.reload()
    expect(tab(".notice")).to_contain_text(re.compile(r"paused until \w+ \d+, 20"))
    pause(False)
    model.release()
    tab.advance_until(".notice:has-text('They are open again')")
    assert "are paused" not in tab("main").inner_text()
    tab.button("Resume").click()
    expect(tab("#topic")).to_have_text(TOPIC)


def test_news_of_the_allowance_is_taken_in_order_and_leaves_the_focus_on_a_notice(serve, visit):
    tab = visit(serve(talkative(kronos=ModelFailed("No credit.")))).convene()
    tab.press("v")
    tab.button("Resume").focus()
    asked = []
    tab.settled().page.route("**/allowance", lambda route: asked.append(route))
    for count in (1, 2):
        tab.page.evaluate("dispatchEvent(new Event('focus'))")
        while len(asked) < count:
            tab.page.wait_for_timeout(10)
    asked[1].fulfill(json={"debates_left_today": 7})
    expect(tab("#today")).to_have_text("7 live left today")
    asked[0].fulfill(json={"debates_left_today": 8})
    expect(tab.settled()("#today")).to_have_text("7 live left today")
    expect(tab.button("Resume")).to_be_focused()


def test_stop_says_so_when_the_models_were_already_done(serve, visit):
    tab = visit(serve()).convene().received()
    tab.press("x")
    expect(tab(".notice")).to_contain_text("had already reached their verdict")
    assert RULING["ruling"] not in tab.page.content()
    tab(".notice .primary").click()
    expect(tab("#verdict .ruling")).to_have_text(RULING["ruling"])


def test_what_was_said_plays_and_stays_and_the_debate_resumes(serve, visit):
    tab = visit(serve(talkative(kronos=[ModelFailed("No credit."), RULING]))).convene().received()
    expect(tab(".notice")).to_have_count(0)
    tab.advance_until(".notice")
    fell_back(tab, "Adjourned with no verdict")
    tab.advance(120)  # Whole cases play meanwhile.
    assert tab.transcript() == tab.all_said()
    expect(tab("#record-kind")).to_have_text("⚡ unverified")
    tab.reload()
    fell_back(tab, "Adjourned with no verdict")
    tab.button("Resume").click()
    expect(tab("#verdict .ruling")).to_have_text(RULING["ruling"])
    assert tab.transcript() == tab.all_said()


def test_stop_stops_the_models_and_history_resumes(serve, visit):
    model = Held(talkative(), "hearsay")
    tab = visit(serve(model)).convene()
    with tab.page.expect_response("**/stop"):
        tab.press("x")
    fell_back(tab, "The debate was stopped")
    assert tab.record()["state"] == "adjourned"
    model.release()
    tab("#open-history").click()
    tab("#debates").get_by_text("Resume").click()
    expect(tab("#topic")).to_have_text(TOPIC)
    tab.to_verdict()
    assert tab.transcript() == tab.all_said()


@pytest.fixture
def interrupted(serve, visit):
    """A tab that is part-way through a debate, the line that it uses, and the waiting model."""
    model = Held(talkative(), "hearsay")
    with closing(Relay(serve(model))) as line:
        yield visit(line).convene(), line, model


@pytest.mark.parametrize("fault", ["cut", "silent"])
def test_a_dead_line_is_picked_up_with_nothing_lost_or_repeated(interrupted, fault):
    tab, line, model = interrupted
    line.cut() if fault == "cut" else setattr(line, "state", fault)
    model.release()
    tab.advance_until("#condition:text('Reconnecting')", line_is_dead=True)
    line.cut()
    line.state = "up"
    tab.advance_until("#verdict .verdict")
    assert tab.transcript() == tab.all_said()


def test_a_stop_that_does_not_get_through_is_not_called_one(interrupted):
    tab, line, _ = interrupted
    line.cut()
    tab.press("x")
    expect(tab(".notice")).to_contain_text("may still be running")
    line.state = "up"
    assert tab.record()["state"] == "running"
    tab.button("Try again").click()
    tab.advance_until(".notice:has-text('The debate was stopped')")


def test_a_server_that_vanishes_and_comes_back(interrupted):
    tab, line, model = interrupted
    line.cut()
    tab.advance_until(".notice")
    fell_back(tab, "The server cannot be reached")
    expect(tab("#transcript")).to_contain_text("point 1 of livewire")
    tab.submit()
    fell_back(tab, "The council cannot sit")
    line.state = "up"
    model.release()
    tab.reload()
    tab.to_verdict()
    assert tab.transcript() == tab.all_said()


def test_a_reload_returns_to_the_bubble_on_show_at_the_same_pace(serve, visit):
    tab = visit(serve()).convene().received()
    for _ in range(5):
        tab.press("n")
    tab.press("s")
    tab.press("p")
    bubble, read = tab.words.text_content(), tab.transcript()
    tab.reload()
    tab.received()
    assert (tab.words.text_content(), tab.transcript()) == (bubble, read)
    expect(tab("#condition")).to_have_text("Paused")
    expect(tab("#speed")).to_have_text("1.5×")
    assert RULING["ruling"] not in tab.page.content()


def test_a_link_to_nothing_falls_back(serve, visit):
    tab = visit(serve(), "/d/gone")
    expect(tab(".notice")).to_contain_text("deleted, has expired, or never existed")
    expect(tab("#kind")).to_have_text("A stock case, not your topic")
