"""What a scan learnt of one file, in the form that is kept for the next scan."""

from dataclasses import dataclass, field
from typing import NamedTuple

from kronos_council.evidence.blame import Blame
from kronos_council.evidence.chains import Attribute, Chain, Step
from kronos_council.evidence.code.sites import Span
from kronos_council.evidence.scan.links import Own


class Suspect(NamedTuple):
    """A use that the release does not support, and that its own file does not provide for."""

    package: str
    chain: Chain
    blame: Blame
    cell: int | None
    line: int
    likely: bool
    """The code does not prove what it is a member of."""
    by_super: bool
    through: frozenset[tuple[Own, str]]
    """The project's own attributes and variables that its object was taken from."""
    span: Span
    is_guarded: bool
    may_not_run: bool = False

    @property
    def missing(self) -> str:
        """The name that is absent, unless the fault is in a call's arguments or is a warning."""
        name = self.chain.names[-1]
        is_absent = self.blame.conclusion.status == "absent"
        return name if is_absent and self.blame.meaning.endswith(f".{name}") else ""

    @property
    def way_to_object(self) -> tuple[Step, ...]:
        """The steps to what lacks that name, unless it is a module or a class."""
        steps = self.chain.steps
        way = steps[: -1 if isinstance(steps[-1], Attribute) else -2] if steps else ()
        return way if self.missing and not Chain("", way).is_a_name else ()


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
    has_plugins: bool = False
    """Whether it imports such a package for what that does to others."""
    consulted: dict[str, bytes | None] = field(default_factory=dict)
    """The digest of the outline of each file that was looked for. None if it was not there."""
