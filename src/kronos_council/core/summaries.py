"""Who is asking, and what the guards and the records tell them."""

from datetime import datetime
from typing import Literal

from kronos_council.core.frozen import Frozen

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
    state: Literal["running", "adjourned", "decided"]
    label: Literal["verified", "unverified"]
    ruling: str | None
    cost_usd: float | None


class Allowance(Frozen):
    debates_left_today: int
    visitor_debates_left: int | None
    """This hour's, or None for the owner."""
    paused: bool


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
