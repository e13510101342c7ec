"""The one list of a debate's model calls.

The estimate, the reservation, the meter and the speaking order all read it, so a new kind of call
is a new entry here, with its prompt.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.model import Traits
from kronos_council.core.panel import CHAIR_ID
from kronos_council.core.settings import Settings

MIN_VOICES = 2


@dataclass(frozen=True, slots=True)
class Call:
    speaker: str
    round: int | None
    """None for the chair. Every later call reads the reply of one that has a round."""
    tokens: int
    """The limit of the reply, without room to reason."""
    traits: Traits


def planned_calls(
    setup: DebateSetup, settings: Settings, traits: Mapping[str, Traits]
) -> list[Call]:
    """In speaking order. `traits` are those of each speaker's model."""
    turns = [
        Call(seat.id, number, settings.turn_tokens, traits[seat.id])
        for number in range(1, setup.rounds + 1)
        for seat in setup.panel.seats
    ]
    return [*turns, Call(CHAIR_ID, None, settings.chair_tokens, traits[CHAIR_ID])]
