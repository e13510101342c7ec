import json
from datetime import UTC, datetime
from html.parser import HTMLParser

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from kronos_council.core.events import Adjourned, Notice, parse_event
from kronos_council.core.summaries import Summary
from kronos_council.records.exports import export
from kronos_council.records.record import Record
from tests.records import samples

FORMATS = ("markdown", "json", "html")
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = ["<img src=x onerror=1>", "</pre>", "[a](b)", "&lt;", "```", "1. ", "---", "\x1b[31m", "x"]


def record(*events, topic="Tabs or spaces?", language="en"):
    summary = Summary(
        id="a",
        created=datetime(2030, 1, 1, tzinfo=UTC),
        topic=topic,
        language=language,
        state="decided",
        label="unverified",
        ruling=None,
        cost_usd=0,
    )
    log = (samples.convened("a", topic, language=language), *events)
    return Record(summary=summary, setup=None, events=log, held=())


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        if tag != "code":  # Inline code is kept, and shows its content as text.
            self.tags.append((tag, attributes))

    def handle_data(self, data):
        self.text += data


def shown(whole, format):
    source = export(whole, format)
    return Page(MARKDOWN.render(source) if format == "markdown" else source)


@pytest.mark.parametrize("format", ["markdown", "html"])
@pytest.mark.parametrize(
    ("ending", "label", "detail"),
    [
        (samples.opinion(), "⚡ unverified", "Sides with Olddoc"),
        (samples.fact(), "✅ verified", "demo/core.py:7"),
        (samples.doubt(), "❔ inconclusive", "ab" * 32),
        (samples.STOPPED, "⚡ unverified", "Adjourned"),
    ],
)
def test_every_ending_carries_its_own_label_and_no_other(format, ending, label, detail):
    text = shown(record(*samples.opening("One.", "Two."), ending), format).text
    assert all(part in text for part in (label, detail, "Livewire · advocate", "One. Two."))
    assert set(text) & set("⚡✅❔") == {label[0]}


def test_labels_are_in_the_debates_language():
    assert "⚡ 미검증" in export(record(samples.opinion(), language="ko"), "markdown")


def test_json_holds_the_events_and_the_verdicts_label():
    whole = record(*samples.opening("하나."), samples.doubt())
    data = json.loads(export(whole, "json"))
    assert data["label"] == "inconclusive"
    assert tuple(parse_event(json.dumps(event)) for event in data["events"]) == whole.events


@pytest.mark.parametrize("format", FORMATS)
def test_nothing_private_is_exported(format):
    notice = Notice(text="secret endpoint", public_text="Retrying.")
    ending = Adjourned(code="model_failed", reason="secret path", public_reason="It failed.")
    text = export(record(notice, ending), format)
    assert "secret" not in text
    assert "It failed." in text and ("Retrying." in text) == (format == "json")


@given(st.lists(st.sampled_from([*PIECES, *"`*_#>-+|~!\\\n \t"])).map("".join))
@example("use `a<b>` and __init__")
def test_no_text_becomes_markup(text):
    def saying(words, verdict):
        return record(*samples.opening(words), verdict(words), topic=words)

    for format in ("markdown", "html"):
        for verdict in (samples.opinion, samples.fact):
            page = shown(saying(f"{text}x", verdict), format)
            assert page.tags == shown(saying("x", verdict), format).tags
            assert "\x1b" not in page.text


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_text_reads_as_it_was_said(format):
    said = "1. <b>**a**</b> &amp; [x](http://y) costs $5 \\ __init__"
    assert said in shown(record(*samples.opening(said)), format).text


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_a_decision_record_leads_with_the_whole_verdict(format):
    downloading = Notice(text="Downloading the model.")
    page = shown(record(downloading, *samples.opening("The speech."), samples.review()), format)

    parts = [
        "Do not merge",
        "close call",
        "Decision: no",
        "Blocker",
        "a.py:12",
        "- x > 0\n+ x >= 0",
    ]
    parts += [samples.CODE, "a | b", "Is it public?", "not found: 2", "The speech."]
    assert sorted(parts, key=page.text.index) == parts
    assert {"ol", "table", "pre"} <= {tag for tag, _ in page.tags}
    assert "Downloading" not in page.text and "compromise" not in page.text
    assert "`check`" not in page.text


@given(st.lists(st.sampled_from([*PIECES, *"`*_#>-|~!\\\n\n \t", "![a](b)", "|-|"])).map("".join))
def test_a_model_s_markdown_stays_within_the_subset(text):
    safe = {"p", "pre", "ul", "ol", "li", "blockquote", "strong", "em", "table", "tr", "td", "th"}
    safe |= {"thead", "tbody", "h4"}
    for format in ("markdown", "html"):
        page = shown(record(samples.opinion().model_copy(update={"answer": text})), format)
        usual = shown(record(samples.opinion()), format)
        assert {tag for tag, _ in page.tags} <= safe | {tag for tag, _ in usual.tags}
        assert page.tags[-5:] == usual.tags[-5:]  # Nothing that it opened swallows the rest.
