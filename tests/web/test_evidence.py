"""Everything ✅: the ambient cases, checks, and exhibits inside a live debate."""

import pytest
from playwright.sync_api import expect

from kronos_council.council import checks
from tests.evidence.conftest import wheel_cache, wheelhouse  # noqa: F401
from tests.support.debates import hold, talkative
from tests.web.harness import run, upload
from tests.web.tour import publish_releases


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
        expect(tab("#case-dialog .card").first).to_contain_text(part)
    assert tab("#case-dialog").evaluate("node => node.scrollTop = 200") == 200
    tab.button("Close").click()
    tab(".case-list li").last.get_by_text("Evidence").click()
    assert tab("#case-dialog").evaluate("node => node.scrollTop") == 0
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
    tab.button("Check code").click()
    tab("#mode-name").check()

    def check(package, spellings):
        tab("#package").fill(package)
        tab("#spellings").fill(spellings)
        tab.button("Check").press("Enter")

    check(" demo ", "demo.run\n\n demo.walk \n")
    expect(tab("#check-verdict h2")).to_contain_text("✅ verified")
    expect(tab("#check-verdict")).to_be_focused()
    for name, status in (("demo.run", "current"), ("demo.walk", "absent")):
        expect(tab(f"#check-verdict .card:has(> p:has-text('{name}'))")).to_contain_text(status)
    expect(tab("#check-verdict")).to_contain_text("def run()")
    check("foggy", "foggy.anything")
    expect(tab("#check-verdict h2")).to_contain_text("❔ inconclusive")
    check("other", "other.run")
    expect(tab("#check-form .error")).to_contain_text("demo, foggy")
    expect(tab.button("Check")).to_be_focused()
    expect(tab("#check-verdict")).to_be_empty()

    check("demo", "demo.run")
    english = tab("#check-verdict .ruling").text_content()
    tab.press("Escape")
    tab("#language").click()
    tab.button("코드 검사").click()
    expect(tab("#check-verdict h2")).to_contain_text("✅ 검증됨")
    expect(tab("#check-verdict .ruling")).not_to_have_text(english)


def test_an_exhibit_is_verified_and_its_debate_is_not(serve, visit, index):
    model = talkative(livewire="Just call `demo.run` and be done.")
    debate = hold(model, options={"packages": ["demo"]}, index_url=index.url, rounds=1)
    convened, *_ = run(debate)
    tab = visit(serve(), f"/d/{convened.id}").received()
    tab.advance_until(".exhibit")
    expect(tab(".bubble")).to_contain_text("✅ verifiedExhibit: demo.run · current")
    expect(tab("#kind")).to_have_text("⚡ unverified")
    expect(tab.to_verdict()).not_to_contain_text("✅")
    expect(tab(".exhibit")).to_contain_text("✅")


def test_an_apis_history_is_a_timeline_of_its_releases(serve, visit, wheelhouse):  # noqa: F811
    publish_releases(wheelhouse)
    tab = visit(serve(index_url=wheelhouse.url, visitor_packages="demo"))
    tab("#open-check").click()
    tab("#mode-name").check()
    tab("#spellings").fill("demo.fetch")
    tab("#with-history").check()
    tab("#package").fill("demo")
    tab.press("Enter")
    expect(tab(".timeline b")).to_have_text(["1.0", "1.4", "2.0"])
    expect(tab(".timeline .tag")).to_contain_text(["current", "deprecated", "absent"])
    expect(tab(".timeline time")).to_have_text(["2021-01-15", "2021-05-15", "2022-01-15"])


def test_pasted_and_attached_code_is_scanned_within_a_visitors_limits(serve, visit, wheelhouse):  # noqa: F811
    publish_releases(wheelhouse)
    tab = visit(serve(index_url=wheelhouse.url, visitor_packages="demo"))
    tab("#open-check").click()
    tab.button("Scan").click()
    expect(tab("#scan-form .error")).to_contain_text("Paste some code")
    tab("#code").fill("import demo\n\ndemo.fetch()\n")
    saved = "\ufeffimport demo\r\ndemo.get()\r\n\r\ndemo.fetch()\r\n"
    tab("#scan-form [type=file]").set_input_files(upload("app.py", saved))
    expect(tab("#scan-form .files")).to_have_text("app.py")
    tab("#scan-packages").fill("other")
    tab.button("Scan").click()
    expect(tab("#scan-form .error")).to_contain_text("Visitors")
    tab("#scan-packages").fill("demo")
    tab.button("Scan").click()
    expect(tab("#check-verdict h2")).to_contain_text("✅ verified")
    for part in ("absent", "demo.fetch", "pasted:3", "app.py:4"):
        expect(tab("#check-verdict .card")).to_contain_text(part)


def test_a_term_that_names_a_case_is_debated_and_the_case_is_offered(serve, visit):
    case = checks.case_list("en")[0]
    tab = visit(serve()).convene(case.id)
    tab("#transcript a").click()
    expect(tab("#topic")).to_have_text(plain(case.question))
    expect(tab("#kind")).to_have_text("Scripted case")
