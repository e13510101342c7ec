"""Events for a pipe: unpaced, unwrapped and uncoloured."""

from collections.abc import Iterable
from textwrap import indent

from kronos_council.cli import streams
from kronos_council.cli.words import describe_progress, layout_for, opening_label, say
from kronos_council.core.blocks import Block
from kronos_council.core.events import Convened, Event, Progress, Queued, Said
from kronos_council.core.text import one_line


def write_blocks(blocks: Iterable[Block]) -> None:
    for block in blocks:
        if block.kind == "code":
            streams.write(indent(block.text, "    "))
        else:
            # No line begins with a model's words, which could then pass for a label.
            streams.write({"heading": "\n", "ruling": "> "}.get(block.kind, "") + _line(block))


def _line(block: Block) -> str:
    return ": ".join(map(one_line, filter(None, (block.lead, block.text))))


class Transcript:
    """One line to a turn, written as it is spoken. Waiting is told on standard error."""

    def __init__(self) -> None:
        self._layout = layout_for("en")
        self._speaking = False
        self._told: object = None

    def show(self, event: Event) -> None:
        if isinstance(event, Said):
            (speech,) = self._layout.blocks(event)
            streams.write(f" {one_line(speech.text)}" if self._speaking else _line(speech), end="")
            self._speaking = True
            return
        if self._speaking:
            streams.write()
            self._speaking = False
        language = self._layout.language
        if isinstance(event, Convened):
            self._open(event)
        elif isinstance(event, Queued):
            streams.tell(say("queued", language, position=event.position))
        elif isinstance(event, Progress):
            if self._told != (tenth := (event.step, 10 * event.done // (event.total or 1))):
                streams.tell(describe_progress(event, language))
                self._told = tenth
        elif event.type == "verdict":
            write_blocks(self._layout.decision(event))
        write_blocks(self._layout.blocks(event))

    def _open(self, convened: Convened) -> None:
        self._layout = layout = layout_for(convened.language, convened)
        streams.write(f"{opening_label(convened, layout)}: {one_line(convened.topic)}")
        if convened.follows:
            streams.write(say("follows", layout.language, id=convened.follows))
