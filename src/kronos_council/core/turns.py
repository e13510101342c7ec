"""Joining bubbles back into turns."""

from collections.abc import Iterable

from kronos_council.core.events import Event, Said
from kronos_council.core.frozen import Frozen


class Turn(Frozen):
    """A seat's whole speech in one round."""

    seat: str
    round: int
    text: str


def extended(turn: Turn | None, said: Said) -> Turn:
    """The turn with one more bubble, or the turn that this bubble begins."""
    text = f"{turn.text} {said.text}" if turn else said.text
    return Turn(seat=said.seat, round=said.round, text=text)


def turns_of(events: Iterable[Event]) -> list[Turn]:
    """In the order that they began. One that was broken off and resumed is still one turn."""
    turns: dict[tuple[str, int], Turn] = {}
    for event in events:
        if isinstance(event, Said):
            key = event.seat, event.round
            turns[key] = extended(turns.get(key), event)
    return list(turns.values())
