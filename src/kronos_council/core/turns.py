"""Joining bubbles back into turns."""

import re
from collections.abc import Iterable

from kronos_council.core.events import Event, Said
from kronos_council.core.frozen import Frozen
from kronos_council.core.verdicts import Quote


class Turn(Frozen):
    """A seat's whole speech in one round."""

    seat: str
    round: int
    text: str
    """Its code blocks are fenced, as in Markdown."""
    quotes: tuple[Quote, ...] = ()
    unfound: tuple[str, ...] = ()


def fenced(code: str, syntax: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{syntax}\n{code}\n{fence}"


def extended(turn: Turn | None, said: Said) -> Turn:
    """The turn with one more bubble, or the turn that this bubble begins."""
    text = fenced(said.text, said.syntax) if said.kind == "code" else said.text
    quotes, unfound = said.quotes, said.unfound
    if turn:
        apart = said.kind != "speech" or turn.text.endswith("```")
        text = turn.text + ("\n\n" if apart else " ") + text
        quotes, unfound = turn.quotes + quotes, turn.unfound + unfound
    return Turn(seat=said.seat, round=said.round, text=text, quotes=quotes, unfound=unfound)


def turns_of(events: Iterable[Event]) -> list[Turn]:
    """In the order that they began. One that was broken off and resumed is still one turn."""
    turns: dict[tuple[str, int], Turn] = {}
    for event in events:
        if isinstance(event, Said):
            key = event.seat, event.round
            turns[key] = extended(turns.get(key), event)
    return list(turns.values())
