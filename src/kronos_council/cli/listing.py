"""Lists: in colour and wrapped on a terminal, one line of tab-separated fields in a pipe."""

from collections.abc import Sequence

from kronos_council.cli import streams
from kronos_council.core.text import one_line, printable

Field = tuple[str, str]
"""A text and its rich style, which may be the name of a verdict's label."""


def write_entry(head: Sequence[Field], *lines: str) -> None:
    if not streams.is_terminal():
        streams.write("\t".join(map(one_line, [*(text for text, _ in head), *lines])))
        return
    from rich.text import Text

    from kronos_council.cli.paint import Margin, Painter

    fields = Text("  ").join(Text(printable(text), style) for text, style in head)
    painter = Painter()
    painter.put(fields, *(Margin("  ", "", painter.prose(line)) for line in lines if line))
