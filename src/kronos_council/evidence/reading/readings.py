"""What was found at the end of a chain, with every gap that bears on it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from kronos_council.evidence.reading.library import Library
from kronos_council.evidence.reading.outcomes import Gap
from kronos_council.evidence.reading.syntax import Place

if TYPE_CHECKING:
    from kronos_council.core.verdicts import Evidence


class Refusal(NamedTuple):
    """Why every path fails. `of_name` is False if what fails is only this way of calling it."""

    why: str
    detail: str
    places: tuple[Place | None, ...] = ()
    of_name: bool = True
    replacement: str | None = None
    cited: "Evidence | None" = None


class Deprecation(NamedTuple):
    message: str
    places: tuple[Place | None, ...]
    replacement: str | None
    since: str | None


@dataclass
class Reading:
    step: int
    refusal: Refusal | None = None
    deprecation: Deprecation | None = None
    """A deprecation warning or mark that is met on every path."""
    existence_gaps: list[Gap] = field(default_factory=list)
    """What could make it exist although it was refused, or be missing although it was found."""
    warning_gaps: list[Gap] = field(default_factory=list)
    """What could make a plain use warn."""
    replacement_gaps: list[Gap] = field(default_factory=list)
    """What could have put something else, which cannot warn, in the place of what was read."""
    presumed: Gap | None = None
    """What had to be taken as written or declared, for the chain to be followed at all."""
    presumed_of_call: Gap | None = None
    """The same for the call, which leaves no doubt that the name exists."""
    has_keywords: bool = False
    places: list[Place | None] = field(default_factory=list)
    libraries: set[Library] = field(default_factory=set)


def agreed(readings: list[Reading]) -> Reading:
    """One reading of a chain that may lead several ways. It claims what all of them do."""
    first, *others = readings
    for other in others:
        first.libraries |= other.libraries
        first.existence_gaps += other.existence_gaps
        first.warning_gaps += other.warning_gaps
        first.replacement_gaps += other.replacement_gaps
        first.presumed = first.presumed or other.presumed
        first.presumed_of_call = first.presumed_of_call or other.presumed_of_call
        refusals = {one.refusal and one.refusal.of_name for one in (first, other)}
        if len(refusals) > 1:
            first.existence_gaps.append(Gap("conditional"))
        if bool(first.deprecation) != bool(other.deprecation):
            first.deprecation = None
            first.warning_gaps.append(Gap("conditional"))
    return first
