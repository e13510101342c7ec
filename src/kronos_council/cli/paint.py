"""Setting blocks in colour. Text reaches rich only as `Text`, so none of it is ever markup."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from rich import box
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.panel import Panel
from rich.rule import Rule
from rich.segment import Segment
from rich.table import Table
from rich.text import Text
from rich.theme import Theme

from kronos_council.core.blocks import Block, block, bullets
from kronos_council.core.events import Member
from kronos_council.core.layout import Layout
from kronos_council.core.text import one_line
from kronos_council.core.verdicts import Verdict

_WIDEST = 100  # longer lines are hard to read, however wide the window

# Middle tones, which read on dark and on light terminals.
_SHADES = {"green": 35, "amber": 172, "blue": 33, "rose": 168, "violet": 135, "teal": 37}
_SHADES |= {"orange": 202, "slate": 103, "gold": 178}
_LABELS = {"verified": "green", "unverified": "gold", "inconclusive": "slate"}
_ALERTS = {"blocker": "rose", "major": "orange", "minor": "slate", "close": "orange"}
_STYLES = {"ruling": "bold", "heading": "bold underline", "note": "dim"}
_SPACED = ("ruling", "section", "card", "heading", "code", "table")
_NARROWEST_COLUMN = 18


def colour(tone: str) -> str:
    return f"color({_SHADES[(_LABELS | _ALERTS).get(tone, tone or 'slate')]})"


def chip(mark: str, text: str, tone: str) -> Text:
    """Reversed, to stand out under NO_COLOR too. The mark would be lost on its own colour."""
    filled = (f" {one_line(text)} ", f"bold reverse {colour(tone)}")
    return Text.assemble(f"{mark} " if mark else "", filled)


def label_chip(label: str, tone: str) -> Text:
    mark, words = label.split(" ", 1)
    return chip(mark, words, tone)


def nameplate(member: Member) -> Text:
    name = chip(member.emoji, member.name, member.colour)
    return Text.assemble(name, " ", (member.role, colour(member.colour)))


def frame(title: Text, tone: str, parts: Iterable[RenderableType]) -> Panel:
    border = colour(tone)
    return Panel(Group(*parts), box.ROUNDED, title=title, title_align="left", border_style=border)


@dataclass
class Margin:
    """Puts `mark` before every line, wrapped lines too, or `first` before the first."""

    mark: str
    style: str
    body: RenderableType
    first: str = ""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        style, mark = console.get_style(self.style or "none"), self.first or self.mark
        inside = options.update_width(max(options.max_width - len(self.mark), 2))
        for line in console.render_lines(self.body, inside, pad=False):
            yield from (Segment(mark, style), *line, Segment.line())
            mark = self.mark


class Painter:
    def __init__(self, layout: Layout | None = None) -> None:
        labels = Theme({label: colour(label) for label in _LABELS})
        self.console = Console(markup=False, emoji=False, highlight=False, theme=labels)
        self.layout = layout or Layout("en")

    def put(self, *parts: RenderableType) -> None:
        self.console.print(Group(*parts), width=self._width)

    @property
    def _width(self) -> int:
        return min(self.console.width, _WIDEST)

    def put_verdict(self, verdict: Verdict) -> None:
        label, ruling, *rest = self.layout.blocks(verdict)
        badge = label_chip(label.lead, label.tone)
        title = Text.assemble((self.layout.say("labels.verdict"), "bold"), " ", badge)
        # Between rules and not in a box, so that its code can be copied.
        rule = partial(Rule, characters="━", align="left", style=colour(label.tone))
        card = Group(rule(title), Text(label.text, "dim"), "", self.stack([ruling, *rest]), rule())
        self.put(card)
        options = self.console.options.update_width(self._width)
        if len(self.console.render_lines(card, options)) > self.console.height - 3:
            close = [one for one in rest if one.tone == "close"]  # The top has scrolled away.
            self.put(Text.assemble(badge, " ", self.line(ruling)), self.stack(close))

    def stack(self, blocks: Sequence[Block], *, airy: bool = False) -> Group:
        """`airy` parts paragraphs too, as a long text needs."""
        spaced = (*_SPACED, "paragraph", "list") if airy else _SPACED
        parts: list[RenderableType] = []
        for before, one in zip([None, *blocks], blocks, strict=False):
            after_block = before and before.kind in ("code", "table")
            if before and before.kind != "heading" and (one.kind in spaced or after_block):
                parts.append("")
            parts += self._paint(one)
        return Group(*parts)

    def prose(self, text: str, style: str = "") -> Text:
        return Text.assemble(self.line(block("paragraph", text)), style=style)

    def line(self, one: Block) -> Text:
        """With `code` and the seats' names standing out."""
        text = Text(style=_STYLES.get(one.kind, ""))
        for span in one.spans:
            text.append(
                str(span), "cyan " * span.code + "bold " * span.bold + "italic" * span.italic
            )
        for member in self.layout.members.values():
            # A Korean particle may follow a name directly.
            name = rf"(?<!\w){re.escape(member.name)}(?![A-Za-z0-9_])"
            text.highlight_regex(name, f"bold {colour(member.colour)}")
        return text

    def _paint(self, one: Block) -> Iterator[RenderableType]:
        lead, tone = one_line(one.lead), colour(one.tone)
        if one.kind == "evidence" or one.role == "file":
            excerpt = [Text(one.text.expandtabs(4), "cyan")] if one.spans else []
            yield Margin("│ ", "dim", Group(Text(lead, "dim"), *excerpt))
        elif one.kind == "quote":
            yield Margin("│ ", tone, Text.assemble("“", self.line(one), "” — ", (lead, tone)))
        elif one.kind == "quotation":
            yield Margin("> ", "dim", self.stack(one.children))
        elif one.kind == "code":
            yield Margin("  ", "", Text(one.text.expandtabs(4), "cyan"))
        elif one.kind == "list":
            for mark, item in bullets(one, "•"):
                yield Margin(" " * len(mark), "", self.stack(item.children), mark)
        elif one.kind == "question":
            yield Margin("  ", "", self.line(one), "• ")
        elif one.kind == "table":
            yield self._table(*one.children)
        elif one.kind == "stance":
            yield Margin("  ", tone, Text.assemble(self.line(one), style=tone), "▸ ")
        else:
            style = f"{'dim' if one.kind == 'note' else 'bold'} {tone if one.tone else ''}"
            title = chip("", lead, one.tone) if one.role == "concern" else Text(lead, style)
            if parts := [part for part in (title, self.line(one)) if part]:
                yield Text("  ").join(parts)
            below = self.stack(one.children, airy=one.role == "answer")
            yield Margin("  ", "", below) if one.role == "concern" else below

    def _table(self, head: Block, *rows: Block) -> RenderableType:
        titles = [self.line(cell) for cell in head.children]
        if rows and len(titles) * _NARROWEST_COLUMN + 20 > self._width:  # each row, top to bottom
            return Group(*(self._row_as_list(titles, row) for row in rows))
        table = Table(box=box.HORIZONTALS, show_edge=False, pad_edge=False, show_lines=True)
        table.border_style = table.header_style = "dim"
        for title in titles:
            table.add_column(title, overflow="fold")
        for row in rows:
            table.add_row(*map(self.line, row.children), style="bold" * (row.role == "chosen"))
        return table

    def _row_as_list(self, titles: list[Text], row: Block) -> RenderableType:
        cells = zip(titles, map(self.line, row.children), strict=True)
        lines = (Text.assemble((f"{title.plain}: ", "dim"), cell) for title, cell in cells)
        return Margin("  ", "", Group(*lines), "• ")
