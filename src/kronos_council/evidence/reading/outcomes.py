"""What a run meets, and what comes of it."""

import ast
from dataclasses import dataclass, field
from typing import NamedTuple

from kronos_council.evidence.reading.library import Library
from kronos_council.evidence.reading.syntax import Place
from kronos_council.evidence.reading.values import (
    UNSET,
    Contents,
    Function,
    Lazy,
    Mark,
    Scope,
    Value,
)


class Gap(NamedTuple):
    """Something that was not followed. `why` is a key in the catalogue's `reasons`."""

    why: str
    place: Place | None = None
    detail: str = ""


class Frame(NamedTuple):
    function: Function
    parameters: Contents
    caller: Scope
    call: Place
    aside: bool
    depth: int


class Notice(NamedTuple):
    """A warning that was met. Unless it is `formal`, it only may be one of deprecation."""

    message: str
    formal: bool
    place: Place
    frames: tuple[Frame, ...]
    aside: bool
    mark: Mark | None = None


class Failure(NamedTuple):
    """An error that a path ended in. Unless it was `raised` by a statement, it is Python's own."""

    kinds: tuple[str, ...]
    message: str
    place: Place
    raised: bool
    aside: bool


class PutOff(NamedTuple):
    """Work that an import does, and that was left until it is needed."""

    work: Lazy
    scope: Scope
    code: "tuple[ast.stmt | ast.expr, ...]"
    """If any is given, the work cannot warn unless some of it could."""


@dataclass(slots=True)
class Outcome:
    """What came of a run. If it `failed`, every path ended in one of the `errors`."""

    failed: bool = False
    blurred: bool = False
    """Some of what it ran was not followed."""
    only_raised: bool = False
    """No path ended in an error of Python's own, which may be a sign that the reader erred."""
    value: Value = UNSET
    warned: Notice | None = None
    gap: Gap | None = None
    errors: list[Failure] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    put_off: list[PutOff] = field(default_factory=list)
    libraries: set[Library] = field(default_factory=set)
    required: dict[str, bool] = field(default_factory=dict)
    """The parameters that took a plain call's arguments, and whether each can be positional."""
    looks_up: bool = False
    """An asked keyword was read from a table, which does not show that it is allowed there."""
    is_watched: bool = False
    """Those arguments came through the `*args` of a function that may warn of them."""
    presumed: Gap | None = None
    """The first thing that was taken to be as written or declared, though that was not proved."""
    presumed_late: Gap | None = None
    """The same after a sure warning, where it can only decide whether the use is refused."""
    unread: Gap | None = None
    """Where a value that the caller wrote out went unseen, to code that may warn of it."""
    keywords: dict[str, set[str]] = field(default_factory=dict)
    """For each keyword in question, whether it was `taken`, `rejected` or `forwarded` unseen."""
