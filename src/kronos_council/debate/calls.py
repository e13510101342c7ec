"""The one list of a debate's model calls.

The estimate, the reservation, the meter and the speaking order all read it, so a new kind of call
is a new entry here, with its prompt.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.events import turns_in
from kronos_council.core.model import Purpose, Traits
from kronos_council.core.panel import CHAIR_ID
from kronos_council.core.settings import Settings

MIN_VOICES = 2
SECOND_READING_TOKENS = 150
PROMPT_TOKENS = 550  # our own rules and instruction
_FULL_RULING_PROMPT_TOKENS = 1400  # with its schema

# The limits that the user has not set, where the model has the wits and the context to use more.
_WITH_FILES = {"turn_tokens": 750, "turn_characters": 1500, "chair_tokens": 2400}
_DEEP = {"turn_tokens": 2400, "turn_characters": 4800, "chair_tokens": 3400}
_ROOMY_CONTEXT = 16_000


@dataclass(frozen=True, slots=True)
class Call:
    speaker: str
    round: int | None
    """None for the chair. Every later call reads the reply of one that has a round."""
    tokens: int
    """The limit of the reply, without room to reason."""
    traits: Traits
    purpose: Purpose = "speech"
    characters: int = 0
    """The limit of speech, without its code blocks."""

    @property
    def prompt_tokens(self) -> int:
        """The most that our own words add to its prompt."""
        is_full = self.purpose == "ruling" and not self.traits.small
        return _FULL_RULING_PROMPT_TOKENS if is_full else PROMPT_TOKENS


def limit_for(name: str, settings: Settings, model: Traits, *, deep: bool, files: bool) -> int:
    """The setting `name`, grown to the job unless the user has set it."""
    usual: int = getattr(settings, name)
    cramped = model.small or (model.context_tokens or _ROOMY_CONTEXT) < _ROOMY_CONTEXT
    if cramped or name in settings.model_fields_set:
        return usual
    return _DEEP[name] if deep else _WITH_FILES[name] if files else usual


def planned_calls(
    setup: DebateSetup, settings: Settings, traits: Mapping[str, Traits]
) -> list[Call]:
    """In speaking order. `traits` are those of each speaker's model."""

    def limit(name: str, model: Traits) -> int:
        return limit_for(name, settings, model, deep=setup.deep, files=bool(setup.attachments))

    def turn(seat: str, number: int) -> Call:
        model = traits[seat]
        writes = setup.deep and number == 1 and not model.small
        tokens, characters = limit("turn_tokens", model), limit("turn_characters", model)
        return Call(seat, number, tokens, model, "position" if writes else "speech", characters)

    chair = traits[CHAIR_ID]
    calls = [turn(*one) for one in turns_in([seat.id for seat in setup.panel.seats], setup.rounds)]
    calls.append(Call(CHAIR_ID, None, limit("chair_tokens", chair), chair, "ruling"))
    if not chair.scripted:
        calls.append(Call(CHAIR_ID, None, SECOND_READING_TOKENS, chair, "second-reading"))
    return calls
