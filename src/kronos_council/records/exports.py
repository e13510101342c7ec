"""A record as one file. The label always goes with it, and everyone's text stays text."""

import json
import re
from html import escape
from pathlib import Path
from textwrap import indent

from kronos_council.core.blocks import Block
from kronos_council.core.events import for_clients
from kronos_council.core.summaries import ExportFormat
from kronos_council.core.text import one_line
from kronos_council.records.outline import Outline
from kronos_council.records.record import Record

# Anything that could begin markup.
_MARKUP = re.compile(r"[\\`*_\[\]<>&#|~$@]|^[-+=]|:(?=//)|(?<=www)\.", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"^\d+(?=[.)]( |$))")
_PREFIXES = {"heading": "## ", "ruling": "### ", "quote": "> "}
_TAGS = {"heading": "h2", "quote": "blockquote", "list": "ul", "item": "li"}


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
    head = [f"**{outline.label}** · {stamp}", f"# {_inert(one_line(outline.convened.topic))}"]
    return "\n\n".join(head + list(map(_paragraph, outline.transcript + outline.decision))) + "\n"


def _inert(text: str) -> str:
    return _LIST_NUMBER.sub(r"\g<0>\\", _MARKUP.sub(r"\\\g<0>", text))


def _paragraph(block: Block) -> str:
    lead = f"**{_inert(one_line(block.lead))}**" if block.lead else ""
    if block.kind == "evidence":  # Indented, since a fence can be closed from inside.
        return f"{lead}\n\n{indent(block.text, '    ')}".rstrip()
    text = "".join(str(span) if span.code else _inert(span.text) for span in block.spans)
    head = _PREFIXES.get(block.kind, "") + " — ".join(filter(None, (lead, text)))
    whole = "\n\n".join(filter(None, (head, *map(_paragraph, block.children))))
    return f"- {whole}" if block.kind == "item" else whole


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
    tag = _TAGS.get(block.kind, "div")
    lead = f"<b>{escape(one_line(block.lead))}</b> " if block.lead else ""
    text = "".join(
        f"<code>{escape(span.text)}</code>" if span.code else escape(span.text)
        for span in block.spans
    )
    classes = escape(f"{block.kind} {block.role} {block.tone}")
    return f'<{tag} class="{classes}">{lead}{text}{"".join(map(_element, block.children))}</{tag}>'
