"""Blocks as one page that needs nothing else, and runs nothing."""

from collections.abc import Iterable
from html import escape
from pathlib import Path

from kronos_council.core.blocks import Block, Span
from kronos_council.core.text import one_line
from kronos_council.records.exports.outline import Outline

_TAGS = {"section": "section", "item": "li", "row": "tr", "cell": "td", "table": "table"}
_TAGS |= {"quote": "blockquote", "quotation": "blockquote", "card": "div", "evidence": "div"}


def as_html(outline: Outline) -> str:
    topic = escape(outline.topic)
    return f"""<!doctype html>
<html lang="{escape(outline.language)}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{outline.label} · {topic}</title>
<style>
{Path(__file__).with_name("page.css").read_text("utf-8")}</style>
</head>
<body class="{outline.tone}">
<header>
<p class="note"><b class="badge">{outline.label}</b> {outline.stamp}</p>
<h1>{topic}</h1>
{_stack(outline.notes, 2)}</header>
<main>
{_stack(outline.parts, 2)}</main>
</body>
</html>
"""


def _stack(blocks: Iterable[Block], level: int) -> str:
    return "".join(f"{_element(block, level)}\n" for block in blocks)


def _element(block: Block, level: int) -> str:
    """`level` is that of a heading here."""
    kind, heading = block.kind, f"h{min(level, 6)}"
    tag = heading if kind == "heading" else _TAGS.get(kind, "p")
    attributes = f'class="{escape(" ".join(filter(None, (kind, block.role, block.tone))))}"'
    lead, text = escape(one_line(block.lead)), "".join(map(_span, block.spans))
    if kind == "code":
        return f"<pre>{text}</pre>"
    if text and (kind == "evidence" or block.role == "file"):
        text = f"<pre>{text}</pre>"
    if kind == "list":
        start = block.data.get("start")
        tag, attributes = ("ul", attributes) if start is None else ("ol", f'start="{start:d}"')
    if lead:
        lead = f"<{heading}>{lead}</{heading}>" if kind == "section" else f"<b>{lead}</b> "
    below = _stack(block.children, level + 1 if kind in ("section", "card") else level)
    return f"<{tag} {attributes}>{lead}{text}{below}</{tag}>"


def _span(span: Span) -> str:
    text = escape(span.text)
    for tag, applies in (("code", span.code), ("em", span.italic), ("strong", span.bold)):
        text = f"<{tag}>{text}</{tag}>" if applies else text
    return text
