"""The page as a whole: weight, languages, first screen and accessibility."""

import re
from graphlib import TopologicalSorter
from pathlib import Path
from typing import get_args

import pytest
from playwright.sync_api import expect

import kronos_council
from kronos_council.core.errors import Guard, Halt, ModelFailed
from kronos_council.core.messages import section
from tests.support.debates import RULING, talkative
from tests.web.harness import DESKTOP, PHONE

WEB = Path(kronos_council.__file__).with_name("web")
SERIOUS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
  .filter(({impact}) => ["serious", "critical"].includes(impact))
  .map(({id, nodes}) => [id, nodes.map((node) => node.html)])"""
# Every way to cut a stream in two.
SPLIT_READS = r"""async () => {
  const {parser} = await import("/static/js/stream.js");
  const text = ': ping\n\nid: 1\ndata: {"text": "a\\n\\nid: 9\u2028"}\n\nid: 2\r\ndata: {}\r\n\r\n';
  return [...text].map((_, at) => [text.slice(0, at), text.slice(at)].flatMap(parser()));
}"""


def test_the_page_weighs_under_150_kb():
    assert sum(path.stat().st_size for path in WEB.rglob("*.*")) < 150_000


def test_every_module_is_preloaded():
    named = re.findall(r"/static/js/(\w+\.js)", (WEB / "index.html").read_text("utf-8"))
    assert sorted(named) == sorted(path.name for path in WEB.glob("js/*"))


def test_no_module_imports_itself_through_others():
    imports = {
        path.name: re.findall(r'from "\./(\w+\.js)"', path.read_text("utf-8"))
        for path in WEB.glob("js/*")
    }
    assert list(TopologicalSorter(imports).static_order())[-1] == "main.js"


def test_the_page_words_every_guard():
    assert {f"why_{code}" for code in get_args(Guard) + get_args(Halt)} <= section("page").keys()


def test_an_event_split_across_reads_is_read_once(serve, visit):
    readings = visit(serve()).page.evaluate(SPLIT_READS)
    whole = [{"id": 1, "event": {"text": "a\n\nid: 9\u2028"}}, {"id": 2, "event": {}}]
    assert readings and all(reading == whole for reading in readings)


def test_korean_comes_from_the_browser_and_the_switch_keeps_the_place(serve, visit):
    tab = visit(serve(), locale="ko-KR", viewport=PHONE)
    expect(tab("html")).to_have_attribute("lang", "ko")
    expect(tab(".seat .name")).to_have_text(["코드짱", "올드독", "썰풀이"])
    expect(tab.words).to_contain_text(re.compile("[가-힣]"))
    tab.convene("원격 근무를 계속해야 할까요?").received()
    expect(tab("#kind")).to_have_text("⚡ 미검증")
    tab.press("n")
    bubble = tab.words.text_content()
    tab.button("English").click()
    expect(tab("#kind")).to_have_text("⚡ unverified")
    expect(tab.words).to_have_text(bubble)
    expect(tab.words).to_have_attribute("lang", "ko")
    expect(tab.go("/")("h1")).to_have_text("Chronopolis")


def test_a_phones_first_screen_has_the_bubble_and_the_topic_box(serve, visit):
    tab = visit(serve(), viewport=PHONE, locale="de-DE")
    expect(tab("html")).to_have_attribute("lang", "en")
    expect(tab(".bubble")).to_be_in_viewport(ratio=1)
    expect(tab("#convene .line")).to_be_in_viewport(ratio=1)


def test_night_and_reduced_motion_follow_the_system(serve, visit):
    tab = visit(serve(), color_scheme="dark")
    ground = "getComputedStyle(document.body).backgroundColor"
    night = tab.page.evaluate(ground)
    tab.button("Night view").click()
    assert tab.go("/").page.evaluate(ground) != night
    assert tab.page.evaluate("document.getAnimations().length") == 0
    tab.page.emulate_media(reduced_motion="no-preference")
    assert tab.page.evaluate("document.getAnimations().length") > 0


@pytest.mark.parametrize(
    ("viewport", "locale", "scheme"), [(DESKTOP, "en-US", "light"), (PHONE, "ko-KR", "dark")]
)
def test_axe_finds_no_serious_violation(serve, visit, axe, viewport, locale, scheme):
    ruling = RULING | {"side": "olddoc", "quotes": ["This is point 1 of livewire."]}
    model = talkative(hearsay="Ask Olddoc, 올드독.", kronos=[ModelFailed("No credit."), ruling])
    tab = visit(serve(model), viewport=viewport, locale=locale, color_scheme=scheme)
    tab.page.clock.resume()  # axe needs timers.
    tab.page.evaluate(axe)

    def audit(selector):
        expect(tab(selector).first).to_be_visible()
        assert tab.page.evaluate(SERIOUS) == []
        tab.press("Escape")

    tab("#evidence").click()
    audit("#case-dialog .source")
    tab("#open-check").click()
    audit("#check-form")
    tab.convene()("#skip").click()
    audit(".notice")
    tab(".notice .primary").click()
    audit(".quote")
    tab("#open-history").click()
    audit("#debates li")
