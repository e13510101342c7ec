"""A record as a reader wants it: a title, the transcript and the verdict, in plain text."""

from collections.abc import Sequence

from kronos_council.core.blocks import Block, Layout
from kronos_council.core.events import Convened, Event, Said
from kronos_council.core.turns import turns_of


class Outline:
    def __init__(self, events: Sequence[Event]) -> None:
        convened = events[0]
        assert isinstance(convened, Convened)
        self.convened, self.language = convened, convened.language
        self._layout = layout = Layout(self.language, convened)
        self.verdict = next((event for event in events if event.type == "verdict"), None)
        self.mark = self.verdict.label if self.verdict else "unverified"
        self.label = layout.say(f"label_{self.mark}")
        self.transcript = self._transcript(events)
        self.decision = list(layout.decision(self.verdict)) if self.verdict else []

    def _transcript(self, events: Sequence[Event]) -> list[Block]:
        blocks: list[Block] = []
        ruled_on = getattr(self.verdict, "findings", ())
        turns = {(turn.seat, turn.round): turn for turn in turns_of(events)}
        for event in events:
            if isinstance(event, Said):
                if not (turn := turns.pop((event.seat, event.round), None)):
                    continue
                event = event.model_copy(update={"text": turn.text})
            if event not in ruled_on:
                blocks += self._layout.blocks(event)
        return blocks
