"""What has happened in a debate so far, as read from its events."""

from collections.abc import Iterable

from kronos_council.core.debate_setup import DebateSetup, Turn
from kronos_council.core.events import Event, RoundOpened, Said, Thinking, TurnEnded
from kronos_council.core.verdicts import Finding


class Transcript:
    def __init__(self, events: Iterable[Event] = ()) -> None:
        self._entries: dict[tuple[str, int] | str, Turn | Finding] = {}
        self.completed: set[tuple[str, int]] = set()
        self.failed: set[tuple[str, int]] = set()
        self.round = 0
        self.with_chair = False
        for event in events:
            self.note(event)

    def note(self, event: Event) -> None:
        if isinstance(event, Said):
            key = (event.seat, event.round)
            so_far = self._entries.get(key)
            text = f"{so_far.text} {event.text}" if isinstance(so_far, Turn) else event.text
            self._entries[key] = Turn(seat=event.seat, round=event.round, text=text)
        elif isinstance(event, Finding):
            self._entries[event.meaning] = event
        elif isinstance(event, TurnEnded):
            (self.failed if event.failed else self.completed).add((event.seat, event.round))
        elif isinstance(event, RoundOpened):
            self.round = event.round
        elif isinstance(event, Thinking) and event.round is None:
            self.with_chair = True

    @property
    def entries(self) -> list[Turn | Finding]:
        """Turns and exhibits, in the order that they were heard."""
        return list(self._entries.values())

    @property
    def turns(self) -> list[Turn]:
        return [entry for entry in self._entries.values() if isinstance(entry, Turn)]

    @property
    def exhibits(self) -> set[str]:
        return {key for key in self._entries if isinstance(key, str)}

    def said(self, seat: str, round_number: int) -> str:
        turn = self._entries.get((seat, round_number))
        return turn.text if isinstance(turn, Turn) else ""

    def still_to_speak(self, setup: DebateSetup) -> list[tuple[str, int]]:
        """Seats and rounds. A turn that failed or was broken off in the last round goes on."""
        rounds = () if self.with_chair else range(max(self.round, 1), setup.rounds + 1)
        slots = ((seat.id, number) for number in rounds for seat in setup.panel.seats)
        return [slot for slot in slots if slot not in self.completed]
