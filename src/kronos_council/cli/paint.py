"""Setting blocks in colour. Text reaches rich only as `Text`, so none of it is ever markup."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from rich import box
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.panel import Panel
from rich.segment import Segment
from rich.text import Text
from rich.theme import Theme

from kronos_council.core.blocks import EXCERPT_INDENT, Block, Layout
from kronos_council.core.events import Member
from kronos_council.core.text import one_line, printable
from kronos_council.core.verdicts import Verdict

_WIDEST = 100  # longer lines are hard to read, however wide the window

# Middle tones, which read on dark and on light terminals.
_COLOURS = {
    "green": "color(35)",
    "amber": "color(172)",
    "blue": "color(33)",
    "rose": "color(168)",
    "violet": "color(135)",
    "teal": "color(37)",
    "orange": "color(202)",
    "slate": "color(103)",
    "gold": "color(178)",
}
_LABEL_COLOURS = {"verified": "green", "unverified": "gold", "inconclusive": "slate"}


def new_console() -> Console:
    labels = Theme({label: colour(label) for label in _LABEL_COLOURS})
    return Console(markup=False, emoji=False, highlight=False, theme=labels)


def colour(name: str) -> str:
    return _COLOURS[_LABEL_COLOURS.get(name, name)]


def chip(mark: str, text: str, colour_name: str) -> Text:
    """Reversed, to stand out under NO_COLOR too. The mark would be lost on its own colour."""
    filled = (f" {one_line(text)} ", f"bold reverse {colour(colour_name)}")
    return Text.assemble(f"{mark} " if mark else "", filled)


def label_chip(label: str, layout: Layout) -> Text:
    mark, words = layout.say(f"label_{label}").split(" ", 1)
    return chip(mark, words, label)


def nameplate(member: Member) -> Text:
    name = chip(member.emoji, member.name, member.colour)
    return Text.assemble(name, " ", (member.role, colour(member.colour)))


def prose(text: str, members: Iterable[Member], style: str = "") -> Text:
    """With `code` and the names of `members` standing out."""
    painted = Text(one_line(text), style)
    for member in members:
        # A Korean particle may follow a name directly.
        name = rf"(?<!\w){re.escape(member.name)}(?![A-Za-z0-9_])"
        painted.highlight_regex(name, f"bold {colour(member.colour)}")
    painted.highlight_regex("`[^`]+`", "cyan")
    return painted


@dataclass
class Margin:
    """Puts `mark` before every line, wrapped lines too."""

    mark: str
    style: str
    body: RenderableType

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        mark = Segment(self.mark, console.get_style(self.style or "none"))
        inside = options.update_width(max(options.max_width - len(self.mark), 2))
        for line in console.render_lines(self.body, inside, pad=False):
            yield from (mark, *line, Segment.line())


def paint(block: Block, layout: Layout) -> RenderableType:
    members = layout.members.values()
    if block.kind == "code":
        lines = printable(block.text).expandtabs(4).split("\n")
        quoted = (
            Text(line, "cyan" if line.startswith(EXCERPT_INDENT) else "dim") for line in lines
        )
        return Margin("│ ", "dim", Group(*quoted))
    if block.kind == "ruling":
        return prose(block.text, members, "bold")
    if block.kind == "quote":
        quote = Text.assemble(prose(block.text, (), "italic"), " — ", prose(block.lead, members))
        return Margin("│ ", "dim", quote)
    if not block.lead:
        return prose(block.text, members, "italic" if block.kind == "note" else "")
    lead = prose(block.lead, members, "dim" if block.kind == "note" else "bold")
    return Text.assemble(lead, "  ", prose(block.text, members))


def frame(title: Text, colour_name: str, parts: Iterable[RenderableType]) -> Panel:
    return Panel(
        Group(*parts),
        box.ROUNDED,
        title=title,
        title_align="left",
        border_style=colour(colour_name),
    )


def put_verdict(console: Console, verdict: Verdict, layout: Layout) -> None:
    heading, label, *blocks = layout.decision(verdict)
    parts: list[RenderableType] = [Text(label.text, "dim")]
    for before, block in zip([label, *blocks], blocks, strict=False):
        on_finding = (
            before.kind == "point" and block.kind == "note" and verdict.label != "unverified"
        )
        if not (on_finding or block.kind == "code" or block.kind == before.kind != "point"):
            parts.append(Text())
        parts.append(paint(block, layout))
    badge = label_chip(verdict.label, layout)
    card = frame(Text.assemble((heading.text, "bold"), " ", badge), verdict.label, parts)
    put(console, card)
    if (
        len(console.render_lines(card, console.options.update_width(_width(console))))
        > console.height - 3
    ):
        # The top of the card has scrolled away.
        put(console, Text.assemble(badge, " ", prose(verdict.ruling, (), "bold")))


def put(console: Console, *parts: RenderableType) -> None:
    console.print(Group(*parts), width=_width(console))


def _width(console: Console) -> int:
    return min(console.width, _WIDEST)
