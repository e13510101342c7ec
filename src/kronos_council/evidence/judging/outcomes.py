"""What was decided about a name, before it is put into words."""

from collections.abc import Iterable
from typing import NamedTuple

from kronos_council.core.verdicts import Status
from kronos_council.evidence.archives import Archive
from kronos_council.evidence.reading.syntax import Place


class Outcome(NamedTuple):
    """`why` is a key in the phrasebook, and `detail` fills its gap."""

    status: Status
    why: str
    places: tuple[Place, ...] = ()
    detail: str = ""
    replacement: str | None = None
    since: str | None = None
    wheels: tuple[Archive, ...] = ()

    def citing(self, *places: Place | None) -> "Outcome":
        return self._replace(places=(*self.places, *filter(None, places)))


class Decided(Exception):
    """The answer is known before the end of the dotted name."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


def unknown(why: str, *places: Place | None, detail: str = "") -> Outcome:
    return Outcome("unknown", why, detail=detail).citing(*places)


def gravest(outcomes: Iterable[Outcome | None]) -> Outcome | None:
    """Of things that all hold, the one that matters most."""
    order = ("absent", "deprecated", "unknown", "current")
    return min(filter(None, outcomes), key=lambda o: order.index(o.status), default=None)


def agreed(outcomes: list[Outcome]) -> Outcome:
    """Of things of which only one holds, what they all say."""
    if len({outcome.status for outcome in outcomes}) == 1:
        return outcomes[0]
    return unknown("conditional", *(place for o in outcomes for place in o.places[:1]))
