"""A stored debate, whole, and the pieces in which it is written."""

from collections.abc import Sequence
from typing import NamedTuple

from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.events import Event
from kronos_council.core.frozen import Frozen
from kronos_council.core.summaries import Summary
from kronos_council.core.turns import Turn


class Record(Frozen):
    summary: Summary
    setup: DebateSetup | None
    """None for a case."""
    events: tuple[Event, ...]
    """The id of each is its position, from 1."""
    held: tuple[Turn, ...]
    """Turns that were spoken to their end, but have not ended in `events`."""
    redactions: int = 0
    """How often a forgotten debate's material has been taken out of it."""


class Opening(NamedTuple):
    """The events that create a record, from `Convened`, or that reopen one."""

    events: Sequence[Event]
    setup: DebateSetup | None = None
    basis: Record | None = None
    """The record that is resumed or followed up, as it was when the debate was planned."""


class Batch(NamedTuple):
    """What a running debate has yet to store."""

    first_id: int
    events: Sequence[Event]
    held: Sequence[Turn] = ()
