"""What a scan learnt of one file, in the form that is kept for the next scan."""

from dataclasses import dataclass, field
from typing import NamedTuple

from kronos_council.evidence.blame import Blame
from kronos_council.evidence.chains import Chain


class Suspect(NamedTuple):
    """A use that the release does not support, and that its own file does not provide for."""

    package: str
    chain: Chain
    blame: Blame
    cell: int | None
    line: int
    likely: bool
    """The code does not prove what it is a member of."""


@dataclass(slots=True)
class Judged:
    is_read: bool = True
    """False if any of it is not Python."""
    suspects: list[Suspect] = field(default_factory=list)
    packages: set[str] = field(default_factory=set)
    uses: int = 0
    unsettled: int = 0
    unsettled_names: dict[str, tuple[int | None, int]] = field(default_factory=dict)
    """Each with the cell and line of its first use."""
    undeclared: set[str] = field(default_factory=set)
    """What it imports that no declared package is known to ship."""
    consulted: dict[str, bytes | None] = field(default_factory=dict)
    """The digest of the outline of each file that was looked for. None if it was not there."""
