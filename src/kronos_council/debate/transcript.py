"""What has happened in a debate so far, as read from its events."""

from collections.abc import Iterable

from kronos_council.core.events import (
    Event,
    Remark,
    RoundOpened,
    Said,
    Thinking,
    TurnEnded,
    Waiting,
)
from kronos_council.core.turns import Turn, extended
from kronos_council.core.verdicts import Finding
from kronos_council.debate.calls import Call

Entry = Turn | Finding | Remark


class Transcript:
    def __init__(self, events: Iterable[Event] = ()) -> None:
        self._entries: dict[tuple[str, int] | str | int, Entry] = {}
        self.completed: set[tuple[str, int]] = set()
        self.failed: set[tuple[str, int]] = set()
        self.round = self.waited_after = 0
        self.with_chair = False
        for event in events:
            self.note(event)

    def note(self, event: Event) -> None:
        if isinstance(event, Said):
            key = event.seat, event.round
            self._entries[key] = extended(self.turn(*key), event)
        elif isinstance(event, Finding):
            self._entries[event.meaning] = event
        elif isinstance(event, Remark):
            self._entries[len(self._entries)] = event
        elif isinstance(event, Waiting):
            self.waited_after = event.round
        elif isinstance(event, TurnEnded):
            (self.failed if event.failed else self.completed).add((event.seat, event.round))
        elif isinstance(event, RoundOpened):
            self.round = event.round
        elif isinstance(event, Thinking) and event.round is None:
            self.with_chair = True

    @property
    def entries(self) -> list[Entry]:
        """Turns, exhibits and remarks, in the order that they were heard."""
        return list(self._entries.values())

    @property
    def turns(self) -> list[Turn]:
        return [entry for entry in self._entries.values() if isinstance(entry, Turn)]

    @property
    def exhibits(self) -> set[str]:
        return {key for key in self._entries if isinstance(key, str)}

    def turn(self, seat: str, round_number: int) -> Turn | None:
        turn = self._entries.get((seat, round_number))
        return turn if isinstance(turn, Turn) else None

    def still_to_make(self, calls: Iterable[Call]) -> list[Call]:
        """A turn that failed or was broken off in the last round goes on."""
        return [call for call in calls if not self._is_past(call)]

    def _is_past(self, call: Call) -> bool:
        if call.round is None:
            return False
        done = (call.speaker, call.round) in self.completed
        return done or self.with_chair or call.round < self.round
