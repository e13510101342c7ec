"""A question for the reader: a module, and the steps that some code takes from it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

# The commonest steps are tuples, which hash quickly. No two kinds of step may be equal.


class Attribute(NamedTuple):
    name: str


class Argument(NamedTuple):
    keyword: str | None = None
    literal: str | None = None
    """The `repr` of a literal value, so that 1 and True differ. None for any other value."""
    star: Literal["", "*", "**"] = ""


class Call(NamedTuple):
    """With `as_written`, these are all the arguments. Without, other required ones are supplied.

    So `Call()` is a plain call, and `Call((Argument("sep"),))` asks about a keyword alone.
    """

    arguments: tuple[Argument, ...] = ()
    as_written: bool = False


@dataclass(frozen=True, slots=True)
class InstanceOf:
    """Some instance of the class so far. An annotation's is not `exact`: it may be a subclass's."""

    exact: bool = False


@dataclass(frozen=True, slots=True)
class Operation:
    """What `await x`, `with x as y`, `x[…]` or `for y in x` gives. Async forms are the same."""

    kind: Literal["await", "enter", "subscript", "iterate"]


Step = Attribute | Call | InstanceOf | Operation


@dataclass(frozen=True, slots=True)
class Chain:
    """`module` is imported, dots and all. An `Attribute` of a package also finds its submodules."""

    module: str
    steps: tuple[Step, ...] = ()

    @classmethod
    def of(cls, module: str, *names: str) -> "Chain":
        return cls(module, tuple(map(Attribute, names)))

    def then(self, *steps: Step) -> "Chain":
        return Chain(self.module, (*self.steps, *steps))

    @property
    def is_a_name(self) -> bool:
        """Whether it only fetches attributes."""
        return all(isinstance(step, Attribute) for step in self.steps)

    @property
    def names(self) -> tuple[str, ...]:
        """The parts of the module's name, then each attribute's."""
        attributes = (step.name for step in self.steps if isinstance(step, Attribute))
        return (*self.module.split("."), *attributes)
