from contextlib import aclosing
from os.path import commonprefix

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kronos_council import BadInput, Council, Upload
from kronos_council.council.attachments.plain_text import decode
from tests.support.debates import RULING, TOPIC, hold, of_type, talkative
from tests.support.documents import notebook, pdf, word, write

NOTES = "# Plan\n\nThe old system loses\none invoice a week.\n비용이 문제다.\n"


async def attach(model, *files):
    return await hold(model, TOPIC, {"files": files}, rounds=1)


@pytest.mark.parametrize(
    "saved", [NOTES.encode(), NOTES.encode("utf-8-sig"), NOTES.replace("\n", "\r\n").encode()]
)
async def test_a_file_reaches_every_prompt_however_it_was_saved(saved, tmp_path):
    (path := tmp_path / "plan.md").write_bytes(saved)
    model = talkative()
    assert (await attach(model, path))[0].attachments == ("plan.md",)
    assert all(f"plan.md\n{NOTES}</attachment>" in request.user for request in model.requests)


async def test_the_chairs_quotes_of_a_file_are_checked():
    quotes = ["The old system loses one invoice a week.", "The old system is perfect."]
    model = talkative(kronos=RULING | {"quotes": quotes})
    verdict = (await attach(model, Upload("plan.md", NOTES.encode())))[-1]
    as_written = "The old system loses\none invoice a week."
    assert [(quote.text, quote.attachment) for quote in verdict.quotes] == [(as_written, "plan.md")]
    assert verdict.dropped_quotes == 1


@pytest.mark.parametrize("password", [None, ""])
async def test_a_pdf_is_read_and_its_textless_pages_are_named(password):
    model = talkative()
    events = await attach(
        model, Upload("a.PDF", pdf("First page.", "", "Last page.", password=password))
    )
    assert "\f\nFirst page.\n\f\n\f\nLast page." in model.requests[0].user
    assert of_type(events, "notice")[0].text.endswith(": 2.")


async def test_a_quote_of_a_pdf_has_its_page_in_the_record_and_the_export():
    paper = Upload("a.pdf", pdf(r"It opens\fwell.", "", "The cost falls", "by a third. It ends."))
    notes = Upload("a.md", b"\fOne.\n\fNot a page of a PDF.")
    quotes = ["The cost falls by a third.", "It ends.", "Not a page of a PDF."]
    debate = (await attach(talkative(kronos=RULING | {"quotes": quotes}), paper, notes))[0].id
    async with aclosing(Council()) as council:
        stored = (await council.archive.load(debate)).events[-1].quotes
        exported = await council.archive.export(debate)
    assert [quote.model_dump().get("page", "none") for quote in stored] == [3, 4, "none"]
    assert "a.pdf, page 3" in exported and "a.md:2" in exported


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ([Upload("a.png", b"\x89PNG\r\n\x1a\n\0\0")], "binary"),
        ([Upload("a.xlsx", b"PK\3\4")], "xlsx files are not read. Save it as CSV"),
        ([Upload("stdin", b"{\\rtf1 Hello}")], "rtf files are not read"),
        ([Upload("a.docx", b"PK\3\4")], "not in Word format"),
        ([Upload("a.docx", word("x" * 20_000_001))], "20,000,000"),
        ([Upload("a.docx", word("<w:br/>" * 300_000))], "300,000 tags"),
        ([Upload("a.pdf", pdf(*["x" * 10_000_000] * 2))], "unpacks to over 20,000,000"),
        ([Upload("a.ipynb", b'{"cells": [1]}')], "not in Jupyter format"),
        ([Upload("a.pdf", pdf("1", "Page 2 of 3", "- 3 -"))], "scanned"),
        ([Upload("a.pdf", pdf(*["Scanned with ScanCo"] * 2))], "scanned"),
        ([Upload("a.pdf", pdf("RECEIVED 4 May", scanned=True))], "scanned"),
        (["http://127.0.0.1/plan"], "Only an https address"),
        ([Upload("a.txt", b" \n")], "empty"),
        ([Upload("a.pdf", pdf("", ""))], "scanned"),
        ([Upload("a.pdf", pdf("Secret", password="x"))], "encrypted"),
        ([Upload("a.pdf", pdf("Text")[:200])], "damaged"),
        ([Upload("a.pdf", pdf(*["Page"] * 301))], "over 300 pages"),
        ([Upload("a.txt", b"a" * 200_001)], "200,001.*200,000"),
        (
            [Upload("a.txt", b"a" * 100_001), Upload("b.txt", b"b" * 100_000)],
            r"200,001.*a.txt \(100,001 B\), b",
        ),
        ([Upload("a.pdf", b"a" * 5_000_001)], "5,000,000"),
        ([Upload(f"{n}.txt", b"a") for n in range(101)], "up to 100 files"),
        (["no-such-file.md"], "Cannot read"),
        (["~$draft.md"], "Cannot read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_an_unusable_file_is_refused_before_anything_is_spent(files, cause):
    model = talkative()
    with pytest.raises(BadInput, match=cause):
        await attach(model, *files)
    assert (model.requests, (await Council().archive.spending()).today.debates) == ([], 0)


@pytest.mark.parametrize("order", ["in-turn", "overlap"])
async def test_with_a_20_kb_file_over_80_percent_of_prompt_text_repeats_a_prefix(order, simulator):
    server, files = simulator(tokens=80), [Upload("design.md", b"Some design text. " * 1112)]
    council = Council("gpt-5.4-mini", base_url=server.url, order=order)
    plain, attached = await council.estimate(TOPIC), await council.estimate(TOPIC, files=files)
    spent = council.ask(TOPIC, files=files).usage
    assert plain.debate_tokens < spent.input_tokens < attached.debate_tokens
    assert plain.worst_usd < spent.cost_usd < attached.worst_usd
    prompts = [
        "".join(m["content"] for m in call["request"]["messages"]) for call in server.calls()
    ]
    repeated = [
        max(len(commonprefix([prompt, earlier])) for earlier in ["", *prompts[:index]])  # noqa: RUF071
        for index, prompt in enumerate(prompts)
    ]
    assert sum(repeated) > 0.8 * sum(map(len, prompts))


async def test_files_of_one_name_are_told_apart(tmp_path):
    paths = [tmp_path / "a/main.py", tmp_path / "b/main.py", tmp_path / "b/util.py"]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        path.write_text("pass")
    events = await attach(talkative(), *paths)
    assert events[0].attachments == ("a/main.py", "b/main.py", "util.py")


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1))
def test_utf_8_is_never_taken_for_another_encoding(text):
    assert decode("a.txt", b"a" + text.encode()) == ("a" + text, [])


def notices(events):
    return " ".join(notice.text for notice in of_type(events, "notice"))


async def read(*files):
    """What the first seat is sent, and what the user is told."""
    model = talkative()
    events = await attach(model, *files)
    return model.requests[0].user, notices(events)


@pytest.mark.parametrize(
    ("text", "encoding", "guessed"),
    [
        (NOTES, "utf-16", ""),
        (NOTES, "utf-16-le", "UTF-16-LE"),
        (NOTES, "cp949", "CP949"),
        ("Café costs €5 – a “naïve” plan", "cp1252", "CP1252"),
        ("The budget is £40,000.", "cp1252", "CP1252"),
        ("--- a/x\n+++ b/x\n-# José\n+# Jose", "latin-1", "CP1252"),
    ],
)
async def test_other_encodings_are_read_and_a_guess_is_named(text, encoding, guessed):
    sent, told = await read(Upload("a.txt", text.encode(encoding)))
    assert text in sent
    assert f"read as {guessed}" in told if guessed else not told


@pytest.mark.parametrize(
    ("saved", "seen"),
    [
        (b"-a = 1\r\n+a = 1\n", "-a = 1␍\n+a = 1"),
        (b"a\rb\r", "a\nb"),
        (b"red = '\x1b[31m'", "red = '⟨U+001B⟩[31m'"),
        ("if admin\u202e \u200b:".encode(), "if admin⟨U+202E⟩ ⟨U+200B⟩:"),
        (b"\n\none\x0ctwo  \n", "\n\n\none⟨U+000C⟩two  \n"),
        (NOTES.encode() * 9 + b"Jos\xe9", "비용이 문제다.\nJos\\xe9"),
    ],
)
async def test_the_seats_see_what_is_invisible(saved, seen):
    assert seen in (await read(Upload("a.diff", saved)))[0]


async def test_a_word_document_gives_its_text_and_tables():
    content = word("Use snake_case * 2.", table=[["Plan", "Cost"], ["Rewrite", "40k"]])
    sent, _ = await read(Upload("stdin", content))
    assert "Use snake_case * 2.\n\n| Plan | Cost |\n| --- | --- |\n| Rewrite | 40k |" in sent


async def test_a_notebook_gives_its_cells_and_text_output_but_no_picture():
    plot = {"output_type": "display_data", "data": {"image/png": "QUFB" * 100_000}}
    printed = {"output_type": "stream", "text": ["4\n"]}
    content = notebook(("markdown", "Sums", []), ("code", "print(2 + 2)", [printed, plot]))
    sent, _ = await read(Upload("a.ipynb", content))
    assert "cell 1\n# Sums\n\n# %% cell 2\nprint(2 + 2)\n# Output:\n# 4" in sent
    assert "QUFB" not in sent


async def test_a_filled_form_keeps_its_values():
    sent, _ = await read(Upload("a.pdf", pdf("Loan form", fields={"Amount": "90,000"})))
    assert "Loan form\nAmount: 90,000" in sent


async def follow_up(first, second):
    council = Council(talkative(), rounds=1)
    before = [event async for event in council.debate(TOPIC, files=first)]
    return [event async for event in council.debate("And?", files=second, follow_up=before[0].id)]


async def test_a_follow_up_drops_no_file_in_silence():
    first = [Upload("README.md", b"one"), Upload("README.md", b"two")]
    events = await follow_up(first, [Upload("README.md", b"three")])
    assert events[0].attachments == ("README.md", "README (2).md")
    assert "README.md replaces the earlier" in notices(events)


async def test_namesakes_in_other_folders_do_not_replace_each_other(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, {"a/README.md": "one", "b/README.md": "two", "README.md": "three"})
    events = await follow_up(["a/README.md"], ["./b/README.md", "README.md"])
    assert events[0].attachments == ("a/README.md", "b/README.md", "README.md")
