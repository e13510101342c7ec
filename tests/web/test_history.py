"""History, threads, share links and exports."""

from playwright.sync_api import expect

from kronos_council.core.errors import ModelFailed
from tests.support.debates import RULING, TOPIC, talkative
from tests.web.harness import Held


def test_a_share_link_replays_for_a_stranger_who_cannot_act_on_it(serve, visit):
    server = serve()
    tab = visit(server, permissions=["clipboard-read", "clipboard-write"]).convene()
    first = tab.words.text_content()
    tab.to_verdict()
    tab.button("Share link").click()
    expect(tab("#sharing")).to_contain_text("Copied")

    stranger = visit(server, tab.page.evaluate("navigator.clipboard.readText()")).received()
    expect(stranger.words).to_have_text(first)
    expect(stranger.button("Stop watching")).to_be_visible()
    stranger.to_verdict()
    expect(stranger("#follow-up")).to_be_hidden()
    with stranger.page.expect_download() as download:
        stranger.page.get_by_label("Export as Markdown").click()
    assert RULING["ruling"] in download.value.path().read_text("utf-8")
    stranger("#open-history").click()
    expect(stranger("#history-status")).to_contain_text("Nothing yet")
    stranger.press("Escape")
    tab.page.request.delete(f"/api/debates/{tab.debate}")
    stranger.page.get_by_label("Export as HTML").click()
    expect(stranger("#sharing")).to_contain_text("This debate was deleted")


def test_history_pages_searches_opens_and_deletes(serve, visit):
    server = serve(rounds=1)
    tab = visit(server, server.owner).convene()
    tab.to_verdict()
    oldest = tab.debate
    for number in range(20):
        made = tab.page.request.post("/api/debates", data={"topic": f"Option {number}?"}).json()
        tab.page.request.get(f"/api/debates/{made['id']}/events")
    tab("#open-history").click()
    expect(tab("#debates li")).to_have_count(20)
    tab.button("Delete").last.click()
    tab.button("Delete for good").click()
    expect(tab("#debates li")).to_have_count(19)
    tab.button("Older debates").click()
    expect(tab("#debates li")).to_have_count(20)
    tab("#search").fill("billing")
    tab.advance(1)
    expect(tab("#debates a")).to_have_text([TOPIC])
    expect(tab("#debates")).to_contain_text(RULING["ruling"])
    tab("#debates a").click()
    expect(tab("#verdict .ruling")).to_have_text(RULING["ruling"])
    tab.button("Replay").click()
    expect(tab.words).to_contain_text("point 1 of livewire")
    expect(tab.button("Stop watching")).to_be_visible()

    tab("#open-history").click()
    tab.button("Delete").dblclick()
    tab.press("Enter")  # The focus is on Keep.
    tab.button("Delete").click()
    assert tab.page.request.get(f"/api/debates/{oldest}").ok
    tab.button("Delete for good").click()
    expect(tab("#history-status")).to_have_text("Deleted.")
    assert tab.page.request.get(f"/api/debates/{oldest}").status == 404
    assert TOPIC not in tab.page.content()


def test_the_owners_history_marks_visitors_and_keeps_up_with_a_debates_end(serve, visit):
    server = serve(model := Held(talkative(), "kronos"))
    tab = visit(server)
    tab.page.request.post("/api/debates", data={"topic": TOPIC})
    tab.go(server.owner)("#open-history").click()
    expect(tab("#retention")).to_contain_text("visitors’ for 30 days")
    expect(tab("#debates .tag")).to_have_text("Visitor")
    expect(tab("#debates")).to_contain_text("In session")
    model.release()
    tab.advance_until("#debates .label")
    expect(tab("#debates")).to_contain_text(RULING["ruling"])
    expect(tab("#debates .tag")).to_have_text("Visitor")


def test_a_chain_reads_both_ways_and_shows_where_the_ruling_changed(serve, visit):
    question = "Is the budget halved?"
    rulings = [
        RULING | {"questions": [question]},
        RULING | {"changed": False, "questions": ["Who leads it?"]},
        ModelFailed("No credit."),
        {"ruling": "Wait a year.", "changed": True},
    ]
    server = serve(talkative(kronos=rulings), rounds=1, visitor_hourly=9)
    tab = visit(server).convene()
    expect(tab("#follow-up")).to_be_hidden()
    tab.to_verdict()
    tab.button("Debate this").click()
    expect(tab("#topic")).to_have_text(question)
    expect(tab("#transcript a")).to_have_text(TOPIC)
    expect(tab("#thread li").last).not_to_contain_text(RULING["ruling"])
    expect(tab.to_verdict()).to_contain_text("The earlier ruling stands.")

    tab.button("Answer").click()
    tab.page.keyboard.type("Nobody.")
    tab.press("Enter")
    expect(tab("#topic")).to_have_text("Who leads it? Nobody.")
    tab.press("v")
    expect(tab("#convene textarea")).to_have_value("Who leads it?\nNobody.")
    tab.settled().button("Resume").click()
    expect(tab("#verdict")).to_contain_text("The earlier ruling changes.")
    last = tab.debate

    tab("#thread a").first.click()
    expect(tab("#verdict .ruling")).to_have_text(RULING["ruling"])
    expect(tab("#thread li > :first-child")).to_contain_text([TOPIC, question, "Who leads it?"])
    expect(tab("#thread b")).to_have_text(["Ruling stands", "Ruling changed"])

    stranger = visit(server, f"/d/{last}")
    stranger.to_verdict()
    expect(stranger("#transcript")).to_contain_text("Follows an earlier debate")
    assert TOPIC not in stranger.page.content()
