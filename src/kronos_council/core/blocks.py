"""What is shown, as a tree of plain text. The terminal, the page and the exports only paint it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from kronos_council.core.text import one_line, printable

Kind = Literal[
    "label",  # ⚡, ✅ or ❔ as its lead. Only code makes one.
    "ruling",
    "stance",  # one short line on how the ruling fell
    "section",  # its lead is its title
    "heading",
    "paragraph",
    "list",  # of items; numbered if its data has a start
    "item",
    "table",  # of rows of cells; the first row is the head
    "row",
    "cell",
    "code",  # one span, as written; its data may name the language
    "quotation",  # a model's own indented passage, checked against nothing
    "question",  # one that a follow-up could answer
    "card",  # one finding, claim, concern or turn
    "quote",  # words that code found; its lead says where
    "evidence",  # an excerpt of source, under the place that it is from
    "note",
]

CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")


@dataclass(frozen=True, slots=True)
class Span:
    text: str
    code: bool = False
    bold: bool = False
    italic: bool = False

    def __str__(self) -> str:
        """Code goes between more backticks than it holds in a row."""
        if not self.code:
            return self.text
        ticks = fence(self.text, 1)
        pad = " " * ("`" in (self.text[:1], self.text[-1:]))
        return f"{ticks}{pad}{self.text}{pad}{ticks}"


@dataclass(frozen=True, slots=True)
class Block:
    kind: Kind
    spans: tuple[Span, ...] = ()
    lead: str = ""
    """Set in bold before the text."""
    tone: str = ""
    """A seat's colour, the name of a label or a severity, or `close`."""
    role: str = ""
    """A stable name for the part, by which a face may treat it specially."""
    children: tuple["Block", ...] = ()
    data: Mapping[str, Any] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return "".join(map(str, self.spans))

    def as_json(self) -> dict[str, Any]:
        """Empty fields are left out."""
        return asdict(self, dict_factory=lambda pairs: {k: v for k, v in pairs if v})


def block(kind: Kind, text: str = "", children: Iterable[Block] = (), **more: Any) -> Block:
    """`text` is one line, in which nothing but `code` is markup."""
    return Block(kind, spans_of(one_line(text)), children=tuple(children), **more)


def spans_of(line: str) -> tuple[Span, ...]:
    pieces = CODE_SPAN.split(line)
    spans = [Span(pieces[0])]
    for code, after in zip(pieces[2::3], pieces[3::3], strict=True):
        spans += Span(code.strip() or code, code=True), Span(after)
    return tuple(span for span in spans if span.text)


def code_block(code: str, language: str = "") -> Block:
    data = {"language": one_line(language)} if language else {}
    return Block("code", (Span(printable(code)),), data=data)


def listed(items: Iterable[Block]) -> Block:
    return block("list", "", (block("item", "", [item]) for item in items))


def bullets(items: Block, bullet: str) -> list[tuple[str, Block]]:
    """Each item of a list with its mark, for a face that has no lists of its own."""
    start = items.data.get("start")
    return [
        (f"{bullet} " if start is None else f"{start + at}. ", item)
        for at, item in enumerate(items.children)
    ]


def section(role: str, title: str, children: Iterable[Block]) -> list[Block]:
    """A part that has nothing in it is left out."""
    found = tuple(child for child in children if child.spans or child.children)
    return [Block("section", lead=title, role=role, children=found)] if found else []


def fence(code: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", code))])
