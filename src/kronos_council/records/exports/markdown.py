"""Blocks as Markdown, in which no text can begin markup of its own."""

import re
from collections.abc import Iterable
from textwrap import indent

from kronos_council.core.blocks import Block, Span, bullets
from kronos_council.core.text import one_line
from kronos_council.core.turns import fenced
from kronos_council.records.exports.outline import Outline

_MARKUP = re.compile(r"[\\`*_\[\]<>&#|~$@]|^[-+=]|:(?=//)|(?<=www)\.", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"^\d+(?=[.)]( |$))")
_SYNTAX = re.compile(r"[\w+#-]*")


def as_markdown(outline: Outline) -> str:
    head = f"**{outline.label}** · {outline.stamp}\n\n# {_inert(outline.topic)}"
    return f"{head}\n\n{stack([*outline.notes, *outline.parts], 2)}\n"


def stack(blocks: Iterable[Block], level: int) -> str:
    return "\n\n".join(filter(None, (_block(block, level) for block in blocks)))


def _block(block: Block, level: int) -> str:
    """`level` is that of a heading here."""
    kind, lead, children = block.kind, _inert(one_line(block.lead)), block.children
    bold, hashes = f"**{lead}**" if lead else "", "#" * min(level, 6)
    if kind in ("code", "evidence") or block.role == "file":
        syntax = _SYNTAX.findall(block.data.get("language", ""))[0]
        return "\n\n".join(filter(None, (bold, block.text and fenced(block.text, syntax))))
    if kind == "list":
        return "\n".join(
            mark + indent(stack(item.children, level), " " * len(mark)).lstrip(" ")
            for mark, item in bullets(block, "-")
        )
    if kind == "table":
        rows = [[_spans(cell, in_cell=True) for cell in row.children] for row in children]
        rows.insert(1, ["---"] * len(rows[0]))
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)
    text = _spans(block)
    if kind == "quote":
        return f"> “{text}” — {lead}"
    if kind == "quotation":
        return indent(stack(children, level), "> ", lambda _: True)
    if kind in ("heading", "ruling"):
        return f"{hashes} {text}"
    if kind == "section":
        return f"{f'{hashes} {lead}' if lead else '---'}\n\n{stack(children, level + 1)}"
    head = ("- " if kind == "question" else "") + " — ".join(filter(None, (bold, text)))
    return "\n\n".join(filter(None, (head, stack(children, level + 1))))


def _spans(block: Block, *, in_cell: bool = False) -> str:
    def write(span: Span) -> str:
        if span.code:
            return str(span).replace("|", "\\|") if in_cell else str(span)
        # Beside punctuation, asterisks may not be read as emphasis.
        is_safe = span.text[0].isalnum() and span.text[-1].isalnum()
        marks = "*" * (2 * span.bold + span.italic) * is_safe
        return marks + _inert(span.text) + marks

    return "".join(map(write, block.spans))


def _inert(text: str) -> str:
    return _LIST_NUMBER.sub(r"\g<0>\\", _MARKUP.sub(r"\\\g<0>", text))
