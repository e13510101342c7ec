"""What is taken from one file of code: the places that use something, and what it defines.

Nothing here depends on another file. A chain whose module begins with a dot is in the user's own
code: it is the path of a file, and its first attribute is one of that file's names or definitions.
"""

import ast
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from kronos_council.evidence.chains import Chain, Operation, Step

MAX_OPTIONS = 4
MAX_STEPS = 64

Value = tuple[Chain | None, ...]
"""Each thing that an expression may be. None is something that was not followed."""
UNKNOWN: Value = (None,)
NOTHING: Value = ()
"""The literal `None`, which is never the thing that code goes on to use."""

PERHAPS = Chain("?")
"""Among a value's options: it is the others as far as this file shows, but other files may call."""

ANY_NAME = "*"
"""What is patched where the name is computed."""

Kind = Literal["import", "fetch", "call", "store"]
Span = tuple[int, int, int, int]
"""The first line and column, then the last."""


@dataclass(frozen=True, slots=True)
class Contents(Chain):
    """A built-in container, as its annotation describes it. It is in no module."""

    iterated: Value = UNKNOWN
    indexed: Value = UNKNOWN
    parts: tuple[Value, ...] = ()
    """Of a tuple of fixed length."""


def span_of(node: ast.expr | ast.stmt | ast.alias) -> Span:
    return node.lineno, node.col_offset, node.end_lineno or 0, node.end_col_offset or 0


def either(*values: Value) -> Value:
    options = tuple(dict.fromkeys(option for value in values for option in value))
    return options if len(options) <= MAX_OPTIONS else UNKNOWN


def then(value: Value, *steps: Step) -> Value:
    if value is UNKNOWN:
        return value
    if any(type(option) is Contents for option in value):
        return either(*(_from_within(option, steps) for option in value))
    return tuple(
        c if c == PERHAPS else c.then(*steps) if c and len(c.steps) < MAX_STEPS else None
        for c in value
    )


def goes_on_from(made: Value, value: Value) -> bool:
    return any(
        a and b and a == Chain(b.module, b.steps[: len(a.steps)]) for a in made for b in value
    )


def part(value: Value, index: int, whole: Value) -> Value:
    """One item of each tuple, where `whole` is what any other option gives."""
    tuples = [option for option in value if isinstance(option, Contents) and option.parts]
    if tuples and len(tuples) == len(value) and all(index < len(t.parts) for t in tuples):
        return either(*(one.parts[index] for one in tuples))
    return whole


def _from_within(option: Chain | None, steps: tuple[Step, ...]) -> Value:
    if not isinstance(option, Contents):
        return then((option,), *steps)
    ways = {Operation("iterate"): option.iterated, Operation("subscript"): option.indexed}
    return next((held for step, held in ways.items() if steps == (step,)), UNKNOWN)


@dataclass(eq=False, slots=True)
class Guard:
    """A choice between two ways, made so that code runs on more than one release."""

    gives_up: list[bool] = field(default_factory=lambda: [False, False])
    """For each way, whether it only ends in an error."""


class Branch(NamedTuple):
    guard: Guard
    way: Literal[0, 1] | None
    """None is code that runs only if the first way did not fail."""


Guards = tuple[tuple[Branch, frozenset[Kind]], ...]
"""The branches that some code is in, each with the kinds of use that it catches."""


class Site(NamedTuple):
    """One import, name, attribute or call."""

    kind: Kind
    value: Value
    line: int
    span: Span
    """Of the whole expression."""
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
    forwards: Value = NOTHING
    """What it always hands its `**kwargs` to."""
    keeps: tuple[str, ...] = ()
    """The keywords that it may take for itself."""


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
    mocked: set[str] = field(default_factory=set)
    """The names that its tests put stand-ins for."""

    def defines(self, name: str) -> bool:
        members = (getattr(one, "members", ()) for one in self.definitions.values())
        return name in self.names or any(name in some for some in members)
