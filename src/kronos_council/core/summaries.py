"""Who is asking, and what the guards and the records tell them."""

from datetime import datetime
from typing import Literal

from kronos_council.core.frozen import Frozen
from kronos_council.core.messages import Message

ExportFormat = Literal["markdown", "json", "html"]


class Visitor(Frozen):
    """Someone without the owner's token. Wherever a visitor is None, it is the owner."""

    id: str
    network: str
    """A keyed hash of their network, never an address."""


class Summary(Frozen):
    """One line of history."""

    id: str
    created: datetime
    topic: str
    language: str
    state: Literal["running", "waiting", "adjourned", "decided"]
    label: Literal["verified", "unverified"]
    ruling: str | None
    cost_usd: float | None
    by_visitor: bool = False
    expires: datetime | None = None
    follow_up: bool = False
    redacted: bool = False
    """A debate before it was forgotten, and what it had from that one is erased."""


class ThreadEntry(Summary):
    """One debate in a chain of follow-ups."""

    follows: str | None
    changed: bool | None
    """Whether its chair says that the earlier ruling changes."""


class Forgotten(Frozen):
    id: str
    topic: str
    """Empty if it had been deleted already, and was only left to overwrite."""
    follow_ups: tuple[Summary, ...]
    """Those that held some of it. They are kept, without that."""

    @property
    def message(self) -> Message | None:
        ids = ", ".join(follow_up.id[:8] for follow_up in self.follow_ups)
        return Message("records.follow_ups", ids=ids) if ids else None


class Allowance(Frozen):
    debates_left_today: int
    visitor_debates_left: int | None
    """This hour's, or None for the owner."""
    paused: bool
    paused_until: datetime | None = None
    """None if the pause holds until the owner lifts it."""


class Period(Frozen):
    """Spending in one UTC day or month."""

    debates: int
    input_tokens: int
    output_tokens: int
    spent_usd: float
    """As counted against the budget: stand-in prices and aborted calls included."""
    reserved_usd: float
    budget_usd: float


class Spending(Frozen):
    today: Period
    month: Period
    daily_debates: int
    running: int
    paused: bool
    paused_until: datetime | None = None
