"""Everything ✅: the ambient cases, checks, and exhibits inside a live debate."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from kronos_council.council import checks
from tests.evidence.conftest import wheel_cache, wheelhouse  # noqa: F401
from tests.support.debates import hold, talkative


@pytest.fixture
def index(wheelhouse):  # noqa: F811
    wheelhouse.publish({"demo/__init__.py": "def run(): ..."})
    return wheelhouse


def plain(text):
    return text.replace("`", "")


def test_the_cases_play_in_a_loop_with_no_model_and_show_their_evidence(serve, visit):
    tab = visit(serve(model := talkative()))
    cases = checks.case_list("en")
    tab(".case-list li").first.get_by_text("Evidence").click()
    evidence = checks.case_events(cases[0].id, "en")[-1].claims[0].evidence[0]
    for part in (evidence.sha256, f"{evidence.file}:{evidence.line}", evidence.excerpt):
        expect(tab("#case-dialog .source").first).to_contain_text(part)
    tab.button("Close").click()
    for case in [*cases, cases[0]]:
        expect(tab("#topic")).to_have_text(plain(case.question))
        expect(tab("#kind")).to_have_text("Scripted case")
        tab.press("v")
        expect(tab(".bubble .label")).to_have_text("✅ verified")
        tab.advance(8)
    assert model.requests == []


def test_a_picked_case_stays_at_its_verdict(serve, visit):
    tab = visit(serve())
    tab(".pick").last.click()
    card = tab.to_verdict()
    tab.advance(600)
    expect(card.locator("h2")).to_have_text("Verdict · ✅ verified")
    expect(card).to_contain_text("No model was asked")
    verdict = checks.case_events(checks.case_list("en")[-1].id, "en")[-1]
    expect(card.locator(".ruling")).to_have_text(plain(verdict.ruling))
    expect(tab("#follow-up")).to_be_hidden()


def test_the_check_form_gives_each_label_and_names_a_refusal(serve, visit, index):
    index.publish({"foggy/__init__.py": "def __getattr__(name): return find(name)"}, name="foggy")
    tab = visit(serve(index_url=index.url, visitor_packages="demo, foggy"))
    tab.button("Check an API").click()

    def check(package, spellings):
        tab("#package").fill(package)
        tab("#spellings").fill(spellings)
        tab.button("Check").click()

    check(" demo ", "demo.run\n\n demo.walk \n")
    expect(tab("#check-verdict h2")).to_contain_text("✅ verified")
    expect(tab("#check-verdict .status")).to_have_text(["current", "absent"])
    expect(tab("#check-verdict pre").first).to_contain_text("def run()")
    check("foggy", "foggy.anything")
    expect(tab("#check-verdict h2")).to_contain_text("❔ inconclusive")
    check("other", "other.run")
    expect(tab("#check-error")).to_contain_text("Visitors may not")
    expect(tab("#check-verdict")).to_be_empty()


def test_an_exhibit_is_verified_and_its_debate_is_not(serve, visit, index):
    model = talkative(livewire="Just call `demo.run` and be done.")
    debate = hold(model, options={"packages": ["demo"]}, index_url=index.url, rounds=1)
    with ThreadPoolExecutor() as pool:  # This thread's event loop is Playwright's.
        convened, *_ = pool.submit(asyncio.run, debate).result()
    tab = visit(serve(), f"/d/{convened.id}").received()
    tab.advance_until(".exhibit")
    expect(tab(".bubble")).to_contain_text("✅ verifiedExhibit: demo.run · current")
    expect(tab("#kind")).to_have_text("⚡ unverified")
    expect(tab.to_verdict()).not_to_contain_text("✅")
    expect(tab(".exhibit")).to_contain_text("✅ verified")
