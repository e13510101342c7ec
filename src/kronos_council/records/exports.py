"""A record as one file. The label always goes with it, and everyone's text stays text."""

import json
import re
from html import escape
from pathlib import Path
from textwrap import indent

from kronos_council.core.blocks import Block
from kronos_council.core.events import for_clients
from kronos_council.core.summaries import ExportFormat
from kronos_council.core.text import one_line, printable
from kronos_council.records.outline import Outline
from kronos_council.records.record import Record

# A whole code span, which shows its content as text; or else anything that could begin markup.
_MARKUP = re.compile(
    r"(?P<span>(?<!`)`[^`]+`(?!`))|[\\`*_\[\]<>&#|~$@]"
    r"|^[-+=]|:(?=//)|(?<=www)\.",
    re.IGNORECASE,
)
_LIST_NUMBER = re.compile(r"^\d+(?=[.)]( |$))")
_TAGS = {"heading": "h2", "quote": "blockquote", "code": "pre"}


def export(record: Record, format: ExportFormat) -> str:
    events = [for_clients(event) for event in record.events]
    outline = Outline(events)
    if format == "json":
        whole = {
            **record.summary.model_dump(mode="json"),
            "label": outline.mark,
            "events": [event.model_dump(mode="json") for event in events],
        }
        return json.dumps(whole, ensure_ascii=False, indent=2) + "\n"
    stamp = f"Kronos Council · {record.summary.created:%Y-%m-%d %H:%M} UTC"
    return {"markdown": _markdown, "html": _html}[format](outline, stamp)


def _markdown(outline: Outline, stamp: str) -> str:
    head = [f"**{outline.label}** · {stamp}", f"# {_inert(outline.convened.topic)}"]
    return "\n\n".join(head + list(map(_paragraph, outline.transcript + outline.decision))) + "\n"


def _inert(text: str) -> str:
    escaped = _MARKUP.sub(lambda found: found["span"] or f"\\{found[0]}", one_line(text))
    return _LIST_NUMBER.sub(r"\g<0>\\", escaped)


def _paragraph(block: Block) -> str:
    if block.kind == "code":  # Indented, since a fence can be closed from inside.
        return indent(printable(block.text), "    ")
    text = _inert(block.text)
    if block.kind == "ruling":
        return f"### {text}"
    lead = f"**{_inert(block.lead)}** — " if block.lead else ""
    return {"heading": "## ", "quote": "> "}.get(block.kind, "") + lead + text


def _html(outline: Outline, stamp: str) -> str:
    topic = escape(one_line(outline.convened.topic))
    transcript = "\n".join(map(_element, outline.transcript))
    decision = "\n".join(map(_element, outline.decision))
    return f"""<!doctype html>
<html lang="{escape(outline.language)}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{outline.label} · {topic}</title>
<style>
{Path(__file__).with_name("export.css").read_text("utf-8")}</style>
</head>
<body class="{outline.mark}">
<header><p class="note"><b class="badge">{outline.label}</b> {stamp}</p><h1>{topic}</h1></header>
<main>
{transcript}
{decision and f'<section class="verdict">{decision}</section>'}
</main>
</body>
</html>
"""


def _element(block: Block) -> str:
    tag = _TAGS.get(block.kind, "p")
    lead = f"<b>{escape(one_line(block.lead))}</b> " if block.lead else ""
    classes = escape(f"{block.kind} {block.colour}".strip())
    return f'<{tag} class="{classes}">{lead}{escape(printable(block.text))}</{tag}>'
