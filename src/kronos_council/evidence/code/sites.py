"""What is taken from one file of code: the places that use something, and what it defines.

Nothing here depends on another file. A chain whose module begins with a dot is in the user's own
code: it is the path of a file, and its first attribute is one of that file's names or definitions.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from kronos_council.evidence.chains import Chain, Step

MAX_OPTIONS = 4
MAX_STEPS = 64

Value = tuple[Chain | None, ...]
"""Each thing that an expression may be. None is something that was not followed."""
UNKNOWN: Value = (None,)
NOTHING: Value = ()
"""The literal `None`, which is never the thing that code goes on to use."""

Kind = Literal["import", "fetch", "call", "store"]


def either(*values: Value) -> Value:
    options = tuple(dict.fromkeys(option for value in values for option in value))
    return options if len(options) <= MAX_OPTIONS else UNKNOWN


def then(value: Value, *steps: Step) -> Value:
    if value is UNKNOWN:
        return value
    return tuple(c.then(*steps) if c and len(c.steps) < MAX_STEPS else None for c in value)


@dataclass(eq=False, slots=True)
class Guard:
    """A choice between two ways, made so that code runs on more than one release."""

    gives_up: list[bool] = field(default_factory=lambda: [False, False])
    """For each way, whether it only ends in an error."""


class Branch(NamedTuple):
    guard: Guard
    way: Literal[0, 1] | None
    """None is code that runs only if the first way did not fail."""


class Site(NamedTuple):
    """One import, name, attribute or call."""

    kind: Kind
    value: Value
    line: int
    span: tuple[int, int, int, int]
    """The first line and column of the whole expression, then the last."""
    branches: tuple[Branch, ...]
    """The guards around it, outermost first."""
    receiver: str = ""
    """In `df.append(x)`, the name `df`: all that there is to go by if the value is unknown."""
    member: tuple[Step, ...] = ()
    """The steps from that receiver."""
    keyword_lines: tuple[tuple[str, int], ...] = ()


@dataclass(slots=True)
class Function:
    is_async: bool
    is_property: bool
    returns: Value = NOTHING


@dataclass(slots=True)
class Class:
    bases: tuple[Value, ...]
    is_open: bool
    """It may have members that its text does not show."""
    has_fields: bool = False
    members: dict[str, Value] = field(default_factory=dict)


@dataclass(slots=True)
class Outline:
    """What other files can reach. It has no line numbers, so most edits leave it the same."""

    names: dict[str, Value] = field(default_factory=dict)
    definitions: dict[str, Function | Class] = field(default_factory=dict)
    """By a key that no name can have."""
    stars: list[str] = field(default_factory=list)
    patched: dict[str, Value] = field(default_factory=dict)
    """The attributes that it sets on objects other than `self`, and those objects."""
