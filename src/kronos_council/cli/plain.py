"""Events for a pipe: unpaced, unwrapped and uncoloured."""

from collections.abc import Iterable

from kronos_council.cli import streams
from kronos_council.cli.words import describe_progress, opening_label, readable
from kronos_council.core.blocks import Block, bullets
from kronos_council.core.events import Convened, Event, Progress, Queued, RoundOpened, Said
from kronos_council.core.layout import Layout
from kronos_council.core.text import one_line
from kronos_council.core.turns import fenced

_MARKS = {"ruling": "> ", "question": "- ", "quotation": ">"}


def write_blocks(blocks: Iterable[Block], margin: str = "") -> None:
    for block in blocks:
        for line in _lines(block):
            streams.write((margin + line).rstrip())


def _lines(block: Block) -> list[str]:
    """No line begins with a model's words, which could then pass for a label."""
    lead, text, children = one_line(block.lead), block.text, block.children
    if block.kind == "code":
        return fenced(text, block.data.get("language", "")).split("\n")
    if block.kind == "row":
        return [" | ".join(cell.text for cell in children)]
    if block.kind == "list":
        return [line for mark, item in bullets(block, "-") for line in _hanging(mark, _lines(item))]
    if block.kind == "evidence" or (block.kind == "quote" and "\n" in text):
        return [lead, *(f"  {line}" for line in text.splitlines())]
    below = [line for child in children for line in _lines(child)]
    if block.kind == "quote":
        text = f"“{text}”"
    elif lead and not text and len(below) == 1 and children[0].kind == "paragraph":
        text = below.pop()
    head = _MARKS.get(block.kind, "") + ": ".join(filter(None, (lead, text)))
    if not head:
        return below
    return [head, *(line if block.role == "findings" else f"  {line}" for line in below)]


def _hanging(mark: str, lines: list[str]) -> list[str]:
    return [(" " * len(mark) if at else mark) + line for at, line in enumerate(lines)]


class PlainTranscript:
    """One line to a turn, written as it is spoken. Waiting is told on standard error."""

    def __init__(self) -> None:
        self._layout = Layout("en")
        self._speaking = False
        self._told: object = None

    def show(self, event: Event) -> None:
        layout = self._layout
        if isinstance(event, Said):
            self._speak(event)
            return
        self._end_line()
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
        elif isinstance(event, RoundOpened):
            streams.write()
        elif event.type == "verdict":
            streams.write("\n" + layout.say("labels.verdict"))
        write_blocks(layout.blocks(event))

    def _speak(self, said: Said) -> None:
        """Code and checked quotes go below the line, indented."""
        blocks = self._layout.blocks(said)
        if not self._speaking:
            streams.write(f"{self._layout.speaker(said.seat)}:", end="")
            self._speaking = True
        if said.kind == "speech":
            streams.write(f" {blocks.pop(0).text}", end="")
        if blocks:
            self._end_line()
            write_blocks(blocks, "    ")

    def _end_line(self) -> None:
        if self._speaking:
            streams.write()
            self._speaking = False
