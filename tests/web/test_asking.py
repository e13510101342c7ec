"""The first screen and the box: examples, options, files, drafts and what is on offer."""

import re

import pytest
from playwright.sync_api import expect

from kronos_council import ScriptedModel
from kronos_council.core.errors import ModelFailed
from kronos_council.core.model import Price, Traits
from kronos_council.council.attachments import MAX_FILE_BYTES
from tests.support.debates import TOPIC, talkative
from tests.web.harness import SCREENS, first_run, upload

DROP = """([name, size]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File(["x".repeat(size)], name));
  const drop = new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true});
  document.getElementById("scene").dispatchEvent(drop);
}"""
# A browser may promise the end of a scroll. The form must not stay busy until then.
ENDLESS_SCROLL = "() => { Element.prototype.scrollIntoView = () => new Promise(() => {}); }"


@pytest.mark.parametrize("locale", ["de-DE", "ko-KR"])
def test_every_first_screen_says_what_this_is_and_has_the_box(serve, visit, locale):
    tab = visit(serve(), locale=locale)
    expect(tab("html")).to_have_attribute("lang", "ko" if locale == "ko-KR" else "en")
    for screen in SCREENS:
        tab.page.set_viewport_size(screen)
        for part in ("#intro", "#composer .box"):
            expect(tab(part)).to_be_in_viewport(ratio=0.999)
    tab("#examples button").nth(1).click()
    expect(tab("#question")).to_be_focused()
    tab.press("Enter")
    expect(tab("#topic")).to_contain_text("Postgres, MongoDB")
    for screen in SCREENS:
        tab.page.set_viewport_size(screen)
        for part in (".bubble", "#controls"):
            expect(tab(part)).to_be_in_viewport(ratio=0.999)
        assert tab("html").evaluate("node => node.scrollWidth <= node.clientWidth")


def test_a_deep_debate_shows_its_worst_case_before_it_starts(serve, visit):
    model = ScriptedModel(talkative()._reply, traits=Traits(price=Price(1, 5)))
    server = serve(model)
    tab = visit(server)
    tab("#more").click()
    expect(tab("#deep")).to_be_hidden()
    tab.go(server.owner).choose("#deep")("#question").fill(TOPIC)
    tab.page.evaluate(ENDLESS_SCROLL)
    with tab.page.expect_response("**/estimate") as estimate:
        tab.button("Convene").dblclick(delay=150)
    expect(tab("#estimate")).to_contain_text("costs at most $")
    shown = float(re.search(r"\$([\d.]+\d)", tab("#estimate").text_content())[1])
    assert 0 <= shown - estimate.value.json()["worst_usd"] < 0.01
    tab.submit(f"{TOPIC} We are four.")  # Another question needs another estimate.
    expect(tab.button("Start")).to_be_visible()
    assert model.requests == []
    tab.press("Enter")
    expect(tab("#round")).to_contain_text("Positions")


def test_only_the_owner_sees_the_model_and_how_to_choose_another(serve, visit, simulator):
    prices = {"sim": {"input": 1, "output": 2}}
    server = serve("sim", base_url=simulator().url, prices=prices)
    tab = visit(server)
    expect(tab("#model")).to_be_hidden()
    expect(tab.go(server.owner)("#model")).to_contain_text(re.compile(r"sim .* at most \$0\.0"))
    tab("#question").fill(TOPIC)
    tab.button("Change the model").click()
    expect(tab("#model-dialog")).to_contain_text("kronos serve --model")
    assert tab("#model-dialog :is(input, textarea)").count() == 0
    assert tab(".busy").count() == 0 and tab.debate == ""  # The topic was not sent.


def test_the_embedded_models_download_is_announced_and_shown(serve, visit):
    with first_run():
        server = serve("local")
        tab = visit(server, server.owner)
        expect(tab("#model")).to_contain_text(re.compile(r"Qwen3.* one download of 2\.5 GB"))
        tab.submit()
        expect(tab(".bubble")).to_contain_text(re.compile(r"Downloading the embedded model.* 37%"))


def test_enter_does_not_submit_during_composition(serve, visit):
    tab = visit(serve(), locale="ko-KR").choose("#join")
    browser = tab.page.context.new_cdp_session(tab.page)

    def compose(box, text):
        """Its last syllable is still being composed when Enter comes, as an IME has it."""
        tab(box).fill(text[:-1])
        syllable = {"text": text[-1], "selectionStart": 1, "selectionEnd": 1}
        browser.send("Input.imeSetComposition", syllable)
        browser.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter"})
        browser.send("Input.insertText", {"text": text[-1]})
        tab.page.keyboard.type("?")
        tab.press("Enter")

    compose("#question", "원격 근무")
    expect(tab("#topic")).to_have_text("원격 근무?")
    browser.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "ㅍ", "code": "KeyV"})
    compose("#remark", "주 3일이면요")
    expect(tab.words).to_have_text("주 3일이면요?")
    tab.to_verdict()
    compose("#follow-up textarea", "신입은")
    expect(tab("#topic")).to_have_text("신입은?")
    assert len(tab.page.request.get("/api/debates").json()["debates"]) == 2


def test_a_topic_that_is_empty_or_too_long_is_refused_uncut(serve, visit):
    tab = visit(serve())
    tab.submit("  ")
    expect(tab("#convene .error")).to_contain_text("Type a topic")
    tab.submit("x" * 4001)
    expect(tab("#convene .error")).to_contain_text("4,001 characters; the limit is 4,000")
    expect(tab("#convene textarea")).to_have_value("x" * 4001)


def test_picked_and_dropped_files_reach_the_council(serve, visit):
    server = serve(model := talkative())
    tab = visit(server, server.owner)
    for name, text in (("계획.md", "The budget is 40 coins."), ("wrong.txt", "Not this one.")):
        with tab.page.expect_file_chooser() as chooser:
            tab("#convene .attach").click()
        chooser.value.set_files(upload(name, text))
    tab.button("Remove wrong.txt").click()
    tab.page.evaluate(DROP, ["huge.txt", MAX_FILE_BYTES + 1])
    expect(tab("#convene .error")).to_contain_text("huge.txt is over the limit of")
    tab.page.evaluate(DROP, ["notes.txt", 12])
    tab.convene()
    expect(tab("#transcript")).to_contain_text("Attached: 계획.md, notes.txt")
    prompt = model.requests[0].system + model.requests[0].user
    assert "40 coins" in prompt and "x" * 12 in prompt and "Not this one" not in prompt


def test_a_file_that_cannot_be_used_is_refused_at_the_box(serve, visit):
    server = serve()
    visitor = visit(server)
    expect(visitor("#convene .attach")).to_be_hidden()
    visitor.page.evaluate(DROP, ["notes.txt", 12])
    expect(visitor("#convene .error")).to_have_text("This chamber takes no attachments.")

    owner = visitor.go(server.owner)
    owner("#convene [type=file]").set_input_files(upload("a.bin", bytes(range(256))))
    owner.submit()
    expect(owner("#convene .error")).to_contain_text("a.bin")
    expect(owner("#convene textarea")).to_have_value(TOPIC)


def test_a_draft_and_its_file_stay_with_their_debate(serve, visit):
    server = serve(rounds=1)
    tab = visit(server, server.owner)
    tab.convene("Should we hire?").to_verdict()
    tab.button("New debate").click()
    tab.convene().to_verdict()
    tab("#follow-up textarea").fill("And next year?")
    tab("#follow-up [type=file]").set_input_files(upload("plan.md", "Next year."))
    expect(tab("#follow-up .files")).to_have_text("plan.md")
    tab.open_from_history("Should we hire?")
    expect(tab("#follow-up textarea")).to_have_value("")
    expect(tab("#follow-up .files")).to_be_empty()
    tab.open_from_history(TOPIC)
    expect(tab("#follow-up .files")).to_have_text("plan.md")
    tab.reload()
    expect(tab("#follow-up textarea")).to_have_value("And next year?")


def test_a_chamber_that_stores_nothing_offers_nothing_that_needs_a_record(serve, visit):
    ruling = {"ruling": "Wait.", "questions": ["How big is the team?"]}
    tab = visit(serve(talkative(kronos=[ModelFailed("No credit."), ruling]), store=False))
    expect(tab("#terms")).to_contain_text("not kept here")
    tab("#more").click()
    expect(tab("#join")).to_be_hidden()
    tab.convene().press("v")
    expect(tab(".notice")).to_contain_text("Adjourned")
    expect(tab.button("Resume")).to_have_count(0)
    assert tab.convene().to_verdict().locator("button").count() == 0
    for part in ("#open-history", "#sharing", "#follow-up"):
        expect(tab(part)).to_be_hidden()


def test_a_chamber_closed_to_visitors_says_so_and_plays_on(serve, visit):
    tab = visit(serve(visitors=False))
    expect(tab("#closed")).to_contain_text("Only the owner may convene")
    expect(tab.words).to_be_visible()
    for part in ("#composer", "#open-check", "#open-history", "#today"):
        expect(tab(part)).to_be_hidden()
