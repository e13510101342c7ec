"""The page as a whole: weight, languages, the keyboard and accessibility."""

import re
from functools import partial
from graphlib import TopologicalSorter
from pathlib import Path
from typing import get_args

import pytest
from playwright.sync_api import expect

import kronos_council
from kronos_council.core.errors import Guard, Halt
from kronos_council.core.messages import section
from tests.evidence.conftest import wheel_cache, wheelhouse  # noqa: F401
from tests.support.debates import RULING, TOPIC, talkative
from tests.web.harness import LAPTOP, PHONE
from tests.web.tour import tour

WEB = Path(kronos_council.__file__).with_name("web")
# Several stops are parts of one page, and a drawing's own shapes are no content.
VIOLATIONS = """async () => {
  if (window.audited === (window.audited = document.documentElement.outerHTML)) return [];
  const options = {resultTypes: ["violations"], preload: false};
  const {violations} = await axe.run({exclude: ["svg > *"]}, options);
  return violations.map(({id, nodes}) => [id, nodes.map((one) => [one.html, one.failureSummary])]);
}"""
# Every way to cut a stream in two.
SPLIT_READS = r"""async () => {
  const {parser} = await import("/static/js/stream.js");
  const text = ': ping\n\nid: 1\ndata: {"text": "a\\n\\nid: 9\u2028"}\n\nid: 2\r\ndata: {}\r\n\r\n';
  return [...text].map((_, at) => [text.slice(0, at), text.slice(at)].flatMap(parser()));
}"""


def test_a_first_visit_transfers_under_200_kb(serve, visit):
    tab = visit(serve())
    expect(tab("#today")).not_to_be_empty()
    sizes = tab.page.evaluate("realEntries().map((entry) => entry.transferSize ?? 0)")
    assert 50_000 < sum(sizes) < 200_000


def test_every_module_is_preloaded():
    named = re.findall(r"/static/js/([\w-]+\.js)", (WEB / "index.html").read_text("utf-8"))
    assert sorted(named) == sorted(path.name for path in WEB.glob("js/*"))


def test_no_module_imports_itself_through_others():
    imports = {
        path.name: re.findall(r'from "\./([\w-]+\.js)"', path.read_text("utf-8"))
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
    tab("#more").click()
    tab("#debate-packages").fill("unlisted")
    tab.submit()
    expect(tab("#convene .error")).to_contain_text(re.compile("방문자"))
    tab("#debate-packages").clear()
    tab.convene("Kubernetes?").received()
    expect(tab("#kind")).to_have_text("⚡ 미검증")
    tab.press("n")
    bubble = tab.words.text_content()
    tab.button("English").click()
    expect(tab("#kind")).to_have_text("⚡ unverified")
    expect(tab.words).to_have_text(bubble)
    expect(tab.words).to_have_attribute("lang", "ko")
    expect(tab.go("/")("h1")).to_have_text("Chronopolis")


def test_night_and_reduced_motion_follow_the_system(serve, visit):
    tab = visit(serve(), color_scheme="dark")
    ground = "getComputedStyle(document.body).backgroundColor"
    night = tab.page.evaluate(ground)
    tab.button("Night view").click()
    assert tab.go("/").page.evaluate(ground) != night
    assert tab.page.evaluate("document.getAnimations().length") == 0
    tab.page.emulate_media(reduced_motion="no-preference")
    assert tab.page.evaluate("document.getAnimations().length") > 0


def test_the_whole_flow_works_by_keyboard_alone(serve, visit):
    ruling = RULING | {"questions": ["Who leads it?"], "quotes": ["This is point 1 of livewire."]}
    tab = visit(serve(talkative(kronos=ruling)))

    def reach(selector, key=None, way="Tab"):
        expect(tab(selector).first).to_be_visible()
        for _ in range(40):
            if tab.page.evaluate("(wanted) => document.activeElement.matches(wanted)", selector):
                return key and tab.press(key)
            tab.press(way)
        raise AssertionError(f"{way} never comes to {selector}")

    reach("#more", "Enter")
    reach("#join", "Space")
    reach("#question", way="Shift+Tab")
    tab.page.keyboard.type(f"{TOPIC}\n")
    expect(tab("#topic")).to_have_text(TOPIC)
    tab.press("v")
    reach("#remark")
    tab.page.keyboard.type("We are four.\n")
    expect(tab.words).to_have_text("We are four.")
    tab.press("v")
    reach("#read", "Enter")
    reach(".question button:last-child", "Enter")
    expect(tab("#topic")).to_have_text("Who leads it?")
    reach("#open-history", "Enter", "Shift+Tab")
    reach("#debates li:last-child a", "Enter")
    reach("#verdict .quote", "Enter")
    expect(tab(".turn").first).to_be_focused()
    reach("#new-debate", "Enter", "Shift+Tab")
    expect(tab("#question")).to_be_focused()


@pytest.mark.parametrize(
    ("viewport", "language", "scheme"), [(LAPTOP, "en", "light"), (PHONE, "ko", "dark")]
)
def test_axe_finds_no_violation(serve, visit, axe, wheelhouse, viewport, language, scheme):  # noqa: F811
    visit = partial(visit, viewport=viewport, locale=language, color_scheme=scheme)
    found = {}
    for state, tab, _ in tour(serve, visit, wheelhouse, language):
        if not tab.page.evaluate("'axe' in window"):  # It needs timers that the test does not hold.
            tab.page.evaluate(f"((setTimeout, clearTimeout) => {{{axe}}})(...realTimers)")
        found[state] = tab.page.evaluate(VIOLATIONS)
    assert {state: violations for state, violations in found.items() if violations} == {}
