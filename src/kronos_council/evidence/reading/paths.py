"""One path through the code, and how the tables of two are joined where they meet."""

from collections.abc import Hashable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from kronos_council.evidence.reading.outcomes import Gap, Notice
from kronos_council.evidence.reading.syntax import Place
from kronos_council.evidence.reading.values import (
    CALLER,
    STARS,
    UNSET,
    WILD_KEYS,
    WILD_VALUES,
    Contents,
    Heap,
    Items,
    Slot,
    Table,
    Unknown,
    Value,
    any_of,
    by_caller,
    could_be,
    join,
    same,
    usual,
)


class Event(NamedTuple):
    """A table was made or changed. Each path has a chain of these, and paths share their past."""

    time: int
    table: Table | None
    before: "Event | None"


class State:
    """One path, or several that have met again."""

    __slots__ = ("aside", "gap", "heap", "last", "owned", "warned")

    def __init__(self, heap: Heap, before: "State | None" = None) -> None:
        self.heap = heap
        self.owned: set[Table] = set()
        """The tables whose contents no other state shares."""
        self.last: Event = before.last if before else Event(0, None, None)
        self.aside: bool = before.aside if before else False
        self.warned: Notice | None = before.warned if before else None
        """A deprecation warning that is given on every one of its paths."""
        self.gap: Gap | None = before.gap if before else None
        """The first thing that may have given one."""

    def changed_since(self, time: int) -> Iterator[Table]:
        event = self.last
        while event.time > time and event.before:
            if event.table:
                yield event.table
            event = event.before


def parting(one: State, other: State) -> tuple[Event, list[Table]]:
    """The last event that two paths share, and the tables that either has changed since."""
    first, second = one.last, other.last
    changed: dict[Table | None, None] = {}
    while first is not second:
        if first.time < second.time:
            first, second = second, first
        changed[first.table] = None
        assert first.before
        first = first.before
    return first, [table for table in changed if table]


class Exit(NamedTuple):
    """A path that left by `return`, `break`, `continue`, `raise`, or an error of Python's own."""

    kind: str
    value: Value
    state: State
    place: Place
    depth: int


ERRORS = ("raise", "error")


def doubt_on(exits: list[Exit]) -> Gap | None:
    """The first warning that any of these paths gave, or may have given."""
    for state in (exit.state for exit in exits if not exit.state.aside):
        if warned := state.warned:
            return Gap("may_warn", warned.place, warned.message)
        if state.gap:
            return state.gap
    return None


class Stop(Exception):
    """No path goes on from here."""


def missing(contents: Contents, key: Hashable) -> Value:
    """What a table has under a key that it is not known to have."""
    if WILD_KEYS in contents and type(key) is not Slot and could_be(contents[WILD_KEYS], key):
        return join(
            UNSET, contents[WILD_VALUES], aside=all(map(by_caller, usual(contents[WILD_KEYS])))
        )
    return UNSET


def joined(one: Contents, other: Contents, aside: bool) -> Contents:
    merged = one.copy()
    for key in [key for key in one if key not in other]:
        if type(key) is not Slot:
            merged[key] = join(one[key], missing(other, key), aside=aside)
    for key, theirs in ({STARS: Items(), **other} if STARS in one else other).items():
        ours = one.get(key, Items() if key is STARS else UNSET)
        if ours is theirs:
            continue
        if key is STARS and type(ours) is Items and type(theirs) is Items:
            pairs = zip_longest(ours.values, theirs.values, fillvalue=UNSET)
            merged[key] = Items(tuple(join(*pair) for pair in pairs))
        elif type(ours) is Items and type(theirs) is Items and type(key) is Slot:
            merged[key] = _joined_items(ours, theirs, aside)
        elif type(key) is Slot:
            merged[key] = any_of((ours, Unknown(CALLER) if aside and key is WILD_KEYS else theirs))
        else:
            merged[key] = join(ours if key in one else missing(one, key), theirs, aside=aside)
    for key in one.keys() ^ other.keys() if STARS in merged else ():
        if merged.get(key) is UNSET:
            del merged[key]  # one path deleted it, but on the other a star import may bring it
    return merged


def _joined_items(one: Items, other: Items, aside: bool) -> Items:
    pairs = list(zip(one.values, other.values, strict=False))
    if len(one.values) != len(other.values):
        pairs = pairs[: next((n for n, pair in enumerate(pairs) if not same(*pair)), len(pairs))]
    rest = any_of((*one.values[len(pairs) :], *other.values[len(pairs) :], one.rest, other.rest))
    if aside and rest is not UNSET and not same(rest, one.rest):
        rest = join(rest, Unknown(CALLER), aside=True)  # the caller decides how many there are
    return Items(tuple(join(ours, theirs, aside=aside) for ours, theirs in pairs), rest)
