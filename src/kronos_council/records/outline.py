"""A record as a reader wants it: a title, the transcript and the verdict, in plain text."""

from collections.abc import Sequence
from dataclasses import replace

from kronos_council.core.blocks import Block, Layout
from kronos_council.core.events import Adjourned, Convened, Event, Said, Thinking, TurnEnded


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
        speech_at: int | None = None
        for event in events:
            if isinstance(event, Said) and speech_at is not None:
                speech = blocks[speech_at]
                blocks[speech_at] = replace(speech, text=f"{speech.text} {event.text}")
                continue
            if isinstance(event, Said):
                speech_at = len(blocks)
            elif isinstance(event, Thinking | TurnEnded | Adjourned):
                speech_at = None
            if event not in ruled_on:
                blocks += self._layout.blocks(event)
        return blocks
