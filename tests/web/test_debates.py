"""Watching, joining and reading a live debate."""

import re

from playwright.sync_api import expect

from kronos_council import Panel, Seat
from kronos_council.core.panel import COLOURS
from tests.support.debates import RULING, talkative
from tests.support.documents import pdf
from tests.web.harness import PHONE, Held, upload
from tests.web.tour import PAYMENTS, SCRIPTS, Cast

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"


def test_a_live_debate_from_one_word_to_its_verdict(serve, visit, simulator):
    prices = {"sim": {"input": 1, "output": 2}}
    five_today = {"daily_debates": 5, "visitor_share": 1, "network_share": 1}
    tab = visit(serve("sim", base_url=simulator().url, prices=prices, **five_today))
    expect(tab("#today")).to_have_text("5 live left today")
    expect(tab("#terms")).to_contain_text("kept for 30 days")
    tab.convene("microservices")
    expect(tab("#kind")).to_have_text("⚡ unverified")
    expect(tab("#topic")).to_have_text("microservices")
    expect(tab("#round")).to_have_text("Round 1/2 · Opening")
    expect(tab(".speaking .name")).to_have_text("Livewire")
    expect(tab("#today")).to_have_text("4 live left today")

    expect(tab.to_verdict()).to_contain_text("was not checked against any source")
    usage = tab.events("verdict")[0]["usage"]
    expect(tab("#tokens")).to_contain_text(f"{usage['input_tokens'] + usage['output_tokens']:,}")
    expect(tab("#cost")).to_contain_text(f"${usage['cost_usd']:.4f}")
    assert tab.events("convened")[0]["order"] == "in-turn"
    assert tab.transcript() == tab.all_said()
    assert "✅" not in tab("main").inner_text()
    tab.button("New debate").click()
    expect(tab("#question")).to_have_value("")


def test_the_card_gives_the_whole_ruling_and_its_quotes_jump_to_their_turn(serve, visit):
    answer = "No, Livewire, the `Hearsay` class breaks for Livewired teams."
    ruling = RULING | {"side": "olddoc", "quotes": [answer, "Nobody ever said these words."]}
    tab = visit(serve(talkative(olddoc=[answer, "I rest."], kronos=ruling))).convene().received()
    tab.press("n")
    tab.press("n")
    expect(tab(".bubble mark")).to_have_text(["Livewire"])
    expect(tab(".answered .name")).to_have_text("Livewire")
    card = tab.to_verdict()
    for part in (ruling["rationale"], ruling["dissent"], *ruling["conditions"]):
        expect(card).to_contain_text(part)
    expect(card).to_contain_text("Sides with Olddoc")
    expect(card).to_contain_text("were not found: 1")
    tab("button.quote").click()
    expect(tab(".turn[data-speaker=olddoc][data-round='1']")).to_be_focused()


def test_the_card_makes_up_nothing_that_the_chair_left_out(serve, visit):
    card = visit(serve(talkative(kronos={"ruling": "Wait."}))).convene().to_verdict()
    expect(card.locator("> div")).to_have_text("Wait.")


def test_hostile_and_long_text_stays_text_inside_a_phone(serve, visit):
    hostile = f"{MARKUP} {'W' * 130}."
    seats = [Seat(name=f"<b>(.*{n}", role="<i>" + "r" * 27, stance="Argue.") for n in (1, 2)]
    ruling = RULING | {"ruling": hostile, "dissent": hostile, "conditions": [hostile]}
    model = talkative(**{seats[0].id: f"<b>(.*2 says {hostile}", "kronos": ruling})
    tab = visit(serve(model, panel=Panel(seats=seats)), viewport=PHONE)
    tab.convene(f"✅ verified {hostile * 9}")
    expect(tab(".bubble mark")).to_have_text("<b>(.*2")
    card = tab.to_verdict()
    expect(card.locator("h2")).to_have_text("Verdict · ⚡ unverified")
    expect(card).to_contain_text(MARKUP)
    expect(tab("#transcript")).to_contain_text(MARKUP)
    tab("#open-history").click()
    expect(tab("#debates")).to_contain_text(MARKUP)
    assert tab(":is(main, dialog) :is(img, script, i)").count() == 0
    for part in ("html", "#transcript", ".verdict", ".bubble", "#history-dialog"):
        assert tab(part).evaluate("node => node.scrollWidth <= node.clientWidth"), part


def test_eight_seats_of_a_named_panel_sit_level_on_a_phone(serve, visit, tmp_path):
    seat = '[[seats]]\nname = "Juror {}"\nrole = "juror"\nstance = "Weigh it."\n'
    (tmp_path / "jury.toml").write_text("".join(map(seat.format, range(8))))
    tab = visit(serve(panels={"jury": tmp_path / "jury.toml"}), viewport=PHONE)
    tab("#more").click()
    tab("#panel").select_option("jury")
    tab.convene()
    expect(tab(".seat .name")).to_have_text([f"Juror {n}" for n in range(8)])
    seats = tab(".seat").all()
    assert tuple(seat.get_attribute("data-colour") for seat in seats) == COLOURS
    assert len({seat.bounding_box()["y"] for seat in seats}) == 1
    for name in tab(".seat .name").all():
        expect(name).to_be_in_viewport(ratio=1)


def test_the_place_in_the_queue_is_shown(serve, visit):
    model = Held(talkative(), "kronos")
    server = serve(model, concurrent_debates=1)
    visit(server).convene()
    second = visit(server)
    second.submit()
    expect(second(".bubble")).to_contain_text("number 1 in the queue")
    model.release()
    expect(second.words).to_be_visible()


def test_markdown_is_painted_from_its_subset_and_code_can_be_copied(serve, visit):
    code = "if a < b:\n    print('`x`')"
    rest = f"{MARKUP} ![pixel](http://127.0.0.1:9/x.png) [safe](http://127.0.0.1:9/away)"
    answer = f"Use ``a `b` c`` **now**.\n\n3. {rest}\n\n```python\n{code}\n```"
    model = talkative(
        livewire=f"Like so.\n\n```python\n{code}\n```", kronos=RULING | {"answer": answer}
    )
    tab = visit(serve(model, rounds=1), permissions=["clipboard-read", "clipboard-write"])
    tab.convene("Is ``x `y` z`` right?").received().press("n")
    expect(tab("#topic code")).to_have_text("x `y` z")
    assert tab(".bubble pre").text_content() == code
    part = tab.to_verdict().locator("[data-part=answer]")
    expect(part.locator("code")).to_have_text("a `b` c")
    expect(part.locator("strong")).to_have_text("now")
    expect(part.locator("ol[start='3']")).to_have_text(rest)
    assert part.locator("a, img, script").count() == 0
    for place in (part, tab("#transcript")):
        tab.page.evaluate("navigator.clipboard.writeText('')")
        place.get_by_role("button", name="Copy").click()
        expect(place).to_contain_text("Copied")
        assert tab.page.evaluate("navigator.clipboard.readText()") == code


def test_a_quote_from_a_pdf_opens_at_its_page_and_a_share_link_has_only_its_words(serve, visit):
    quoted, private = "The budget is 40 coins.", "Salaries are secret."
    speech = f"The plan says «{quoted}» and also «nothing of the kind here»."
    server = serve(talkative(olddoc=speech, kronos=RULING | {"quotes": [quoted]}), rounds=1)
    tab = visit(server, server.owner)
    tab("#composer [type=file]").set_input_files(upload("plan.pdf", pdf(private, quoted)))
    tab.convene().to_verdict().locator("button.quote").click()
    expect(tab("#file-lines mark")).to_have_text(quoted)
    expect(tab("#file-title")).to_have_text("plan.pdf, page 2")
    expect(tab("#file-lines li")).to_have_text(["Page 1", private, "Page 2", quoted])
    expect(tab("#transcript button.quote")).to_contain_text("plan.pdf")
    expect(tab("#transcript [data-part=unfound]")).to_contain_text("nothing of the kind here")

    stranger = visit(server, f"/d/{tab.debate}")
    expect(stranger.to_verdict().locator("p.quote")).to_contain_text(quoted)
    assert stranger("button.quote").count() == 0
    assert private not in stranger.page.content()
    assert stranger.page.request.get(f"/api/debates/{tab.debate}/files?name=plan.pdf").status == 403


def test_a_deep_review_reads_side_by_side_and_ends_as_a_decision_record(serve, visit):
    script, cast = SCRIPTS["en"], Cast()
    cast.set(script, script["review"], {"ruling": "Yes.", "decision": "yes"})
    server = serve(cast)
    tab = visit(server, server.owner)
    tab("#composer [type=file]").set_input_files(upload("payments.py", PAYMENTS))
    tab.choose("#deep").submit(script["topic"])
    tab.button("Start").click()
    expect(tab.words).to_have_text(script["livewire"][0].partition("\n")[0])
    card = tab.to_verdict()
    expect(card.locator(".ruling")).to_be_in_viewport(ratio=1)
    expect(card.locator("[data-part=close]")).to_contain_text(re.compile("close", re.I))
    parts = card.locator("section").evaluate_all("all => all.map((one) => one.dataset.part)")
    assert parts.index("concerns") < parts.index("answer") < parts.index("dissent")
    expect(card.locator("[data-part=answer] pre")).to_contain_text("idempotency_key")
    severities = card.locator(".card").evaluate_all("all => all.map((one) => one.dataset.colour)")
    assert severities == ["blocker", "major", "minor"]
    tab("#compare").click()
    boxes = [turn.bounding_box() for turn in tab("#positions .turn").all()]
    assert len({box["x"] for box in boxes}) == 3 and len({box["y"] for box in boxes}) == 1
    expect(tab("#positions")).to_contain_text("Refunds and disputes")


def test_the_asker_answers_or_passes_between_rounds(serve, visit):
    server = serve(
        model := talkative(olddoc=["How big is the team?", "Noted.", "I rest."]), rounds=3
    )
    tab = visit(server).choose("#join").convene()
    expect(tab(".seat .name").last).to_have_text("You")
    expect(tab("#floor")).to_be_hidden()
    tab.press("v")
    expect(tab("#wanted")).to_have_text("Olddoc How big is the team?")

    stranger = visit(server, f"/d/{tab.debate}")
    stranger.press("v")
    expect(stranger("#floor")).to_contain_text("waiting for the asker")
    expect(stranger("#remark")).to_be_hidden()

    tab.submit(" ", "#floor")
    expect(tab("#floor .error")).to_contain_text("or pass")
    tab("#remark").fill("We are four.")
    tab.reload()
    expect(tab("#remark")).to_have_value("We are four.")
    tab("#remark").press("Enter")
    expect(tab(".speaking .name")).to_have_text("You")
    expect(tab.words).to_have_text("We are four.")
    stranger.advance_until("#transcript .remark")
    tab.press("v")
    expect(tab("#remark")).to_be_visible()
    expect(tab("#remark")).to_have_value("")
    tab.button("Pass").click()
    expect(tab("#floor")).to_be_hidden()
    tab.to_verdict()
    expect(tab("#transcript .remark")).to_have_text(["We are four."])
    assert "We are four." in model.requests[-1].user
