"""A model's Markdown as blocks, from a fixed subset.

Headings, paragraphs, lists, quotations, tables, code, bold and italics are read. Everything else
stays the text that it is: HTML, entities, images, and links with their addresses. So are
underscores and backslashes, which in speech about code are seldom markup.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from kronos_council.core.blocks import CODE_SPAN, Block, Kind, Span, code_block, spans_of
from kronos_council.core.text import one_line, printable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

_CONTAINERS: dict[str, Kind] = {
    "bullet_list": "list",
    "ordered_list": "list",
    "list_item": "item",
    "blockquote": "quotation",
    "table": "table",
    "tr": "row",
}
# Unlike CommonMark's, it may end before a Korean particle, and is never in `2*3*4` or `f(*a)`.
_STRESS = re.compile(
    r"(?<![A-Za-z0-9*])(\*\*?)(?![\s*])((?:[^*]|\*[^*\s][^*]*\*)+?)(?<!\s)\1(?![A-Za-z0-9*])"
)


def markdown_blocks(source: str) -> list[Block]:
    from markdown_it.tree import SyntaxTreeNode

    source = printable(source)
    blocks = list(_blocks(SyntaxTreeNode(_parser().parse(source))))
    # The parser drops what is nested too deeply, and the cells that a table has no column for.
    whole = sum(map(_letters_in, blocks)) >= _letters(source)
    return blocks if whole else [code_block(source)]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return (
        MarkdownIt("commonmark", {"html": False})
        .enable("table")
        .disable(["inline", "reference"], True)
    )


def _blocks(parent: "SyntaxTreeNode") -> Iterator[Block]:
    for node in parent.children:
        if node.type in ("fence", "code_block"):
            yield code_block(node.content.removesuffix("\n"), node.info.strip())
        elif node.type == "paragraph":  # Models do not wrap their lines, so a break is meant.
            lines = node.children[0].content.splitlines()
            yield from (Block("paragraph", _stressed(line)) for line in lines)
        elif node.type in ("heading", "th", "td"):
            kind: Kind = "heading" if node.type == "heading" else "cell"
            yield Block(kind, _stressed(node.children[0].content))
        elif node.type in _CONTAINERS:
            start = {"start": node.attrs.get("start", 1)} if node.type == "ordered_list" else {}
            yield Block(_CONTAINERS[node.type], children=tuple(_blocks(node)), data=start)
        else:
            yield from _blocks(node)


def _stressed(line: str, at_most: int = 2) -> tuple[Span, ...]:
    line = one_line(line) if at_most == 2 else line
    # An asterisk in code is not markup, so the search runs over a copy with the code blanked.
    blanked = CODE_SPAN.sub(lambda code: "`" * len(code[0]), line)
    spans: list[Span] = []
    done = 0
    for found in _STRESS.finditer(blanked) if at_most else ():
        spans += spans_of(line[done : found.start()])
        for span in _stressed(line[slice(*found.span(2))], at_most - 1):
            spans.append(
                replace(span, bold=True) if found[1] == "**" else replace(span, italic=True)
            )
        done = found.end()
    return (*spans, *spans_of(line[done:]))


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def _letters_in(block: Block) -> int:
    own = _letters(block.text + block.data.get("language", ""))
    return own + sum(map(_letters_in, block.children))
