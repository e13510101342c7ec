"""The queue of bubbles, run at reading speed. It has no clock and no screen of its own."""

from collections.abc import Iterator, Sequence
from typing import Literal

from kronos_council.core.bubbles import MIN_DWELL, paced
from kronos_council.core.events import Event, Remark, Said, Thinking
from kronos_council.core.verdicts import Finding

Key = Literal["pause", "skip", "verdict"]


class Pacer:
    """Every event waits for the bubble before it to be read, and so the verdict does too."""

    def __init__(
        self, events: Sequence[Event], *, rushed: bool, already_seen: int = 0, shown: int = 0
    ) -> None:
        self._events, self._already_seen = events, already_seen
        self._shown = shown
        self._reading = 0.0
        self._stepping = False
        self.rushed = rushed
        self.paused = False

    @property
    def caught_up(self) -> bool:
        return self._shown >= len(self._events)

    @property
    def next_voice(self) -> Thinking | Said | None:
        waiting = self._events[self._shown :]
        return next((event for event in waiting if isinstance(event, Thinking | Said)), None)

    def press(self, key: Key) -> None:
        if key == "pause":
            self.paused = not self.paused
        elif key == "skip":
            self._reading, self._stepping = 0.0, True
        else:
            self.rushed, self.paused = True, False

    def advance(self, seconds: float) -> Iterator[Event]:
        """The events that fall due as `seconds` pass."""
        if not self.paused:
            self._reading -= seconds
        while not self.caught_up and (self.rushed or self._reading <= 0):
            if self.paused and not self._stepping:
                return
            event = self._events[self._shown]
            self._shown += 1
            if self._shown > self._already_seen and (dwell := _dwell(event)):
                queued = sum(map(_dwell, self._events[self._shown :]))
                self._reading, self._stepping = paced(dwell, queued), False
            yield event
        self._stepping = False


def _dwell(event: Event) -> float:
    if isinstance(event, Said | Remark):
        return event.dwell
    return MIN_DWELL if isinstance(event, Finding) else 0
