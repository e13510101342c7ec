"""What is shown, as a tree of plain text. The terminal, the page and the exports only paint it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from kronos_council.core.text import one_line

Kind = Literal[
    "label",  # ⚡, ✅ or ❔ as its lead. Only code makes one.
    "ruling",
    "stance",  # one short line on how the ruling fell
    "section",  # its lead is its title
    "heading",
    "paragraph",
    "list",
    "item",
    "card",  # one finding, claim or speech
    "quote",  # its lead says who or where
    "evidence",  # an excerpt of source, under the place that it is from
    "note",
]

_CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")


@dataclass(frozen=True, slots=True)
class Span:
    text: str
    code: bool = False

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
    """A seat's colour, or the name of a label."""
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
    pieces = _CODE_SPAN.split(one_line(text))
    spans = [Span(pieces[0])]
    for code, after in zip(pieces[2::3], pieces[3::3], strict=True):
        spans += Span(code.strip() or code, code=True), Span(after)
    return Block(kind, tuple(s for s in spans if s.text), children=tuple(children), **more)


def section(role: str, title: str, children: Iterable[Block]) -> list[Block]:
    """A part that has nothing in it is left out."""
    found = tuple(child for child in children if child.spans or child.children)
    return [Block("section", lead=title, role=role, children=found)] if found else []


def fence(code: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", code))])
