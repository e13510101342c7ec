"""Events for a pipe: unpaced, unwrapped and uncoloured."""

from collections.abc import Iterable, Iterator
from textwrap import indent

from kronos_council.cli import streams
from kronos_council.cli.words import describe_progress, opening_label, readable
from kronos_council.core.blocks import Block
from kronos_council.core.events import Convened, Event, Progress, Queued, Said
from kronos_council.core.layout import Layout
from kronos_council.core.text import one_line

_MARKS = {"heading": "\n", "ruling": "> ", "item": "- "}


def write_blocks(blocks: Iterable[Block]) -> None:
    for block in blocks:
        streams.write("\n".join(_lines(block)))


def _lines(block: Block) -> Iterator[str]:
    """No line begins with a model's words, which could then pass for a label."""
    lead, below = one_line(block.lead), [line for child in block.children for line in _lines(child)]
    text = f"“{block.text}”" if block.kind == "quote" else block.text
    if block.kind == "evidence":
        yield lead
        yield from indent(text, "  ").splitlines()
        return
    if not text and block.children and block.children[0].kind == "paragraph":
        text = below.pop(0)
    if lead or text:
        yield _MARKS.get(block.kind, "") + ": ".join(filter(None, (lead, text)))
    yield from (
        f"  {line}" if (lead or text) and block.role != "findings" else line for line in below
    )


class PlainTranscript:
    """One line to a turn, written as it is spoken. Waiting is told on standard error."""

    def __init__(self) -> None:
        self._layout = Layout("en")
        self._speaking = False
        self._told: object = None

    def show(self, event: Event) -> None:
        layout = self._layout
        if isinstance(event, Said):
            turn = layout.turn(event.seat, event.text)
            streams.write(f" {turn.text}" if self._speaking else next(_lines(turn)), end="")
            self._speaking = True
            return
        if self._speaking:
            streams.write()
            self._speaking = False
        if isinstance(event, Convened):
            self._layout = layout = Layout(readable(event.language), event)
            streams.write(f"{opening_label(event, layout.language)}: {one_line(event.topic)}")
            if event.follows:
                streams.write(layout.say("terminal.follows", id=event.follows))
        elif isinstance(event, Queued):
            streams.tell(layout.say("terminal.queued", position=event.position))
        elif isinstance(event, Progress):
            if self._told != (tenth := (event.step, 10 * event.done // (event.total or 1))):
                streams.tell(describe_progress(event, layout.language))
                self._told = tenth
        elif event.type == "verdict":
            streams.write("\n" + layout.say("labels.verdict"))
        write_blocks(layout.blocks(event))
