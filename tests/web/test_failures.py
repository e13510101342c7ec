"""Refusals, failures and lost connections."""

import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from kronos_council.core.errors import ModelFailed
from tests.support.debates import RULING, TOPIC, talkative
from tests.web.harness import Held, Relay


def fell_back(tab, why):
    expect(tab(".notice")).to_contain_text(why)
    expect(tab("#convene textarea")).to_have_value(TOPIC)
    expect(tab("#kind")).to_have_text("A stock case, not your topic")
    expect(tab("#topic")).not_to_have_text(TOPIC)
    expect(tab.words).to_be_visible()
    expect(tab("#verdict")).to_be_empty()


def test_a_refusal_says_when_to_return_and_takes_a_cases_verdict_off_show(serve, visit):
    tab = visit(serve(visitor_hourly=1))
    tab.page.request.post("/api/debates", data={"topic": "The one for this hour"})
    tab(".pick").first.click()
    tab.to_verdict()
    tab.submit()
    fell_back(tab, re.compile(r"used this hour’s debates\. Try again in \d+ minutes"))
    tab("#language").click()
    expect(tab(".notice")).to_contain_text(re.compile(r"\d+분 후에 다시"))


def test_a_chamber_closed_to_visitors_says_so_and_plays_on(serve, visit):
    tab = visit(serve(visitors=False))
    expect(tab("#convene textarea")).to_be_disabled()
    expect(tab("#convene .terms")).to_contain_text("Only the owner may convene")
    expect(tab.words).to_be_visible()


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        ({"model": "fault-401"}, "The model failed"),
        ({"model": "fault-stall", "idle_seconds": 0.2}, "The model went silent|Too few seats"),
    ],
)
def test_a_provider_that_fails_or_goes_idle(serve, visit, simulator, settings, why):
    url = simulator().url
    tab = visit(serve(base_url=url, **settings))
    tab.submit()
    tab.advance_until(".notice")
    fell_back(tab, re.compile(why))
    assert url not in tab.page.content()


def test_what_was_said_plays_and_stays_and_the_debate_resumes(serve, visit):
    tab = visit(serve(talkative(kronos=[ModelFailed("No credit."), RULING]))).convene().received()
    expect(tab(".notice")).to_have_count(0)
    tab.advance_until(".notice")
    fell_back(tab, "Adjourned with no verdict")
    tab.advance(120)  # Whole cases play meanwhile.
    assert tab.transcript() == tab.all_said()
    expect(tab("#record-kind")).to_have_text("⚡ unverified")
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
    with closing(Relay(serve(model, unwatched_seconds=300))) as line:
        yield visit(line).convene(), line, model


@pytest.mark.parametrize("fault", ["cut", "silent"])
def test_a_dead_line_is_picked_up_with_nothing_lost_or_repeated(interrupted, fault):
    tab, line, model = interrupted
    line.cut() if fault == "cut" else setattr(line, "state", fault)
    model.release()
    tab.advance_until("#condition:text('Reconnecting')")
    line.cut()
    line.state = "up"
    tab.advance_until("#verdict .verdict")
    assert tab.transcript() == tab.all_said()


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
    tab.page.reload()
    tab.to_verdict()
    assert tab.transcript() == tab.all_said()


def test_a_reload_returns_to_the_bubble_on_show(serve, visit):
    tab = visit(serve()).convene().received()
    for _ in range(5):
        tab.press("n")
    bubble, read = tab.words.text_content(), tab.transcript()
    tab.page.reload()
    tab.received()
    assert (tab.words.text_content(), tab.transcript()) == (bubble, read)
    assert RULING["ruling"] not in tab.page.content()


def test_a_link_to_nothing_falls_back(serve, visit):
    tab = visit(serve(), "/d/gone")
    expect(tab(".notice")).to_contain_text("not found")
    expect(tab("#kind")).to_have_text("A stock case, not your topic")
