"""The names of a module, class or function, as they change from statement to statement."""

import builtins
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from kronos_council.evidence.code.sites import (
    NOTHING,
    UNKNOWN,
    Class,
    Function,
    Span,
    Value,
    either,
)

Bindings = dict[str, Value]


class Scope:
    def __init__(
        self, parent: "Scope | None" = None, owner: Class | Function | None = None
    ) -> None:
        self.parent, self.owner = parent, owner
        self.label = ""
        """What its definitions' keys begin with."""
        self.method_of: tuple[str, Value, Class] | None = None
        """In a method: the name of `self`, and its class as a value and as a definition."""
        self.ever: Bindings = {}
        """All that each name was at any time, which is what a function defined here may see."""
        self.globals: set[str] = set()
        self.tested: set[Value | str] = set()
        """Values whose type the code has asked, so that it may be any. An unknown one by name."""
        self.taken: dict[str, list[Span]] = {}
        """The sites at which a lambda or a generator uses each name, whenever it comes to run."""
        self._layers: list[Bindings] = [{}]
        self._watchers: list[Bindings] = []

    def now(self, name: str) -> Value | None:
        for layer in reversed(self._layers):
            if name in layer:
                return layer[name]
        return None

    def bind(self, name: str, value: Value) -> None:
        self._layers[-1][name] = value
        for record in (self.ever, *self._watchers):
            record[name] = either(record[name], value) if name in record else value

    def assume(self, bindings: Bindings) -> None:
        """Change what names are from here on, where no statement binds them."""
        self._layers[-1].update(bindings)

    def widen(self, bindings: Bindings) -> None:
        """Each name may now be this as well as what it was."""
        self.assume({n: either(self.now(n) or NOTHING, value) for n, value in bindings.items()})

    def join(self, ways: Iterable[Bindings]) -> None:
        """Go on from the end of any one of these branches."""
        ways = list(ways)
        for name in dict.fromkeys(name for way in ways for name in way):
            before = self.now(name) or (UNKNOWN if self._is_built_in(name) else NOTHING)
            self.assume({name: either(*(way.get(name, before) for way in ways))})

    def _is_built_in(self, name: str) -> bool:
        return self.parent is None and hasattr(builtins, name)

    @contextmanager
    def branch(self) -> Iterator[Bindings]:
        """What is bound within is forgotten afterwards, unless it is joined."""
        self._layers.append({})
        yield self._layers[-1]
        self._layers.pop()

    @contextmanager
    def watching(self) -> Iterator[Bindings]:
        """All that is bound within, since a loop or a `try` can be left at any point."""
        self._watchers.append({})
        yield self._watchers[-1]
        self._watchers.pop()
