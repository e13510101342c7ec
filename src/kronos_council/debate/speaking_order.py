"""Putting the events of turns that run at once back in speaking order."""

from collections import deque
from collections.abc import Callable

from kronos_council.core.events import Event, TurnEnded


class SpeakingOrder:
    """The first seat in line is heard as it speaks; the others' events wait for it to end."""

    def __init__(self, seats: list[str], emit: Callable[[Event], None]) -> None:
        self._emit = emit
        self._line = deque(seats)
        self._waiting: dict[str, deque[Event]] = {seat: deque() for seat in seats}

    def is_next(self, seat: str) -> bool:
        return self._line[0] == seat

    def post(self, seat: str, event: Event) -> None:
        self._waiting[seat].append(event)
        while self._line and (ready := self._waiting[self._line[0]]):
            event = ready.popleft()
            self._emit(event)
            if isinstance(event, TurnEnded):
                self._line.popleft()
