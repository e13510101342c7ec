"""What the reader says of a chain."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from kronos_council.core.messages import Message

if TYPE_CHECKING:
    from kronos_council.core.verdicts import Evidence, Status

READER_VERSION = 1
"""Raised whenever the same archives and chain could give another conclusion."""


@dataclass(frozen=True, slots=True)
class Conclusion:
    status: "Status"
    exists: bool | None
    reason: Message
    step: int
    """How many of the chain's steps lead to what decided it: 0 is the import of the module."""
    evidence: "tuple[Evidence, ...]"
    """The places that decide it, then every other archive that it depends on."""
    replacement: str | None = None
    since: str | None = None
