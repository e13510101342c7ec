"""A stored debate, whole."""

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
