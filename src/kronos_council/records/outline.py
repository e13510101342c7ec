"""A record as a reader wants it: a title, the transcript and the verdict, in plain text."""

from collections.abc import Sequence

from kronos_council.core.blocks import Block, block
from kronos_council.core.events import Convened, Event, Said
from kronos_council.core.layout import Layout


class Outline:
    def __init__(self, events: Sequence[Event]) -> None:
        convened = events[0]
        assert isinstance(convened, Convened)
        self.convened, self.language = convened, convened.language
        self._layout = layout = Layout(self.language, convened)
        self.verdict = next((event for event in events if event.type == "verdict"), None)
        self.mark = self.verdict.label if self.verdict else "unverified"
        self.label = layout.say(f"labels.label_{self.mark}")
        self.transcript = self._transcript(events)
        self.decision = []
        if self.verdict:
            heading = block("heading", layout.say("labels.verdict"))
            self.decision = [heading, *layout.blocks(self.verdict)]

    def _transcript(self, events: Sequence[Event]) -> list[Block]:
        blocks: list[Block] = []
        ruled_on = getattr(self.verdict, "findings", ())
        turns: dict[tuple[str, int], list[Said]] = {}
        for said in (event for event in events if isinstance(event, Said)):
            turns.setdefault((said.seat, said.round), []).append(said)
        for event in events:
            if isinstance(event, Said):
                if turn := turns.pop((event.seat, event.round), None):
                    blocks.append(self._layout.turn(turn))
            elif event not in ruled_on and event.type != "verdict":
                blocks += self._layout.blocks(event)
        return blocks
