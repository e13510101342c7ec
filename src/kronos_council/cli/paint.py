"""Setting blocks in colour. Text reaches rich only as `Text`, so none of it is ever markup."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rich import box
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.panel import Panel
from rich.segment import Segment
from rich.text import Text
from rich.theme import Theme

from kronos_council.core.blocks import Block, block
from kronos_council.core.events import Member
from kronos_council.core.layout import Layout
from kronos_council.core.text import one_line
from kronos_council.core.verdicts import Verdict

_WIDEST = 100  # longer lines are hard to read, however wide the window

# Middle tones, which read on dark and on light terminals.
_SHADES = {"green": 35, "amber": 172, "blue": 33, "rose": 168, "violet": 135, "teal": 37}
_SHADES |= {"orange": 202, "slate": 103, "gold": 178}
_LABELS = {"verified": "green", "unverified": "gold", "inconclusive": "slate"}
_STYLES = {"ruling": "bold", "heading": "bold", "note": "dim", "quote": "italic"}
_CLOSE_SET = ("note", "evidence", "stance")


def colour(tone: str) -> str:
    return f"color({_SHADES[_LABELS.get(tone, tone or 'slate')]})"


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
        self.console.print(Group(*parts), width=min(self.console.width, _WIDEST))

    def put_verdict(self, verdict: Verdict) -> None:
        label, ruling, *rest = self.layout.blocks(verdict)
        badge = label_chip(label.lead, label.tone)
        title = Text.assemble((self.layout.say("labels.verdict"), "bold"), " ", badge)
        card = frame(title, label.tone, [Text(label.text, "dim"), "", self.stack([ruling, *rest])])
        self.put(card)
        options = self.console.options.update_width(min(self.console.width, _WIDEST))
        if len(self.console.render_lines(card, options)) > self.console.height - 3:
            self.put(Text.assemble(badge, " ", self.line(ruling)))  # the top has scrolled away

    def stack(self, blocks: Sequence[Block]) -> Group:
        parts: list[RenderableType] = []
        for one in blocks:
            if parts and one.kind not in _CLOSE_SET:
                parts.append("")
            parts += self._paint(one)
        return Group(*parts)

    def prose(self, text: str, style: str = "") -> Text:
        return Text.assemble(self.line(block("paragraph", text)), style=style)

    def line(self, one: Block) -> Text:
        """With `code` and the seats' names standing out."""
        text = Text(style=_STYLES.get(one.kind, ""))
        for span in one.spans:
            text.append(str(span), "cyan" if span.code else "")
        for member in self.layout.members.values():
            # A Korean particle may follow a name directly.
            name = rf"(?<!\w){re.escape(member.name)}(?![A-Za-z0-9_])"
            text.highlight_regex(name, f"bold {colour(member.colour)}")
        return text

    def _paint(self, one: Block) -> Iterator[RenderableType]:
        lead = one_line(one.lead)
        if one.kind == "evidence":
            excerpt = [Text(one.text.expandtabs(4), "cyan")] if one.spans else []
            yield Margin("│ ", "dim", Group(Text(lead, "dim"), *excerpt))
        elif one.kind == "quote":
            said = Text.assemble("“", self.line(one), "” — ", (lead, colour(one.tone)))
            yield Margin("│ ", colour(one.tone), said)
        elif one.kind == "list":
            yield from (Margin("  ", "", self.stack(i.children), "• ") for i in one.children)
        else:
            style = "dim" if one.kind == "note" else f"bold {one.tone and colour(one.tone)}"
            if parts := [part for part in (Text(lead, style), self.line(one)) if part]:
                yield Text("  ").join(parts)
            if one.children:
                yield self.stack(one.children)
