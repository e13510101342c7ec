"""One piece of work being followed: the paths that it can take, and what is met on them.

Both sides of every undecided branch are followed. Where the caller's own values decide, one side
is the plain use, which is followed to its end, and the other is `aside`, and only glanced at.
Whatever cannot be followed is a `Gap`.
"""

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NoReturn, TypeVar

from kronos_council.evidence.reading.library import Library
from kronos_council.evidence.reading.outcomes import Frame, Gap, Outcome
from kronos_council.evidence.reading.paths import (
    ERRORS,
    Event,
    Exit,
    State,
    Stop,
    joined,
    missing,
    parting,
)
from kronos_council.evidence.reading.syntax import Place
from kronos_council.evidence.reading.values import (
    CALLER,
    GAP,
    ITEMS,
    KNOWN_USUALLY,
    LOST,
    OUTSIDE,
    UNSET,
    Arguments,
    ClassBody,
    Contents,
    Dict,
    Either,
    Function,
    Instance,
    Items,
    Lazy,
    List,
    Module,
    Native,
    Scope,
    Table,
    Unknown,
    Value,
    blend,
    by_caller,
    join,
    may_be_unset,
    options,
    same,
)

Way = Callable[[], Value]
T = TypeVar("T", bound=Table)
_FURTHER_STEPS = 2_000


class Run(ABC):
    scope: Scope

    def __init__(self, lazy: Lazy, modules: dict[tuple[Library, str], Module]) -> None:
        self.modules = modules
        self.lazy, self.importing = lazy, lazy.importing
        self.hunting = lazy.hunting
        """It looks only for proof that a use is broken, and so may pass over much."""
        self.thorough = False
        """It follows the use into other distributions, and heeds the standard library's marks."""
        self.inside = {lazy}
        """Itself, and the runs that put it off. It sees their tables as they were then."""
        while lazy.parent:
            self.inside.add(lazy := lazy.parent)
        self.state = State(self.lazy.heap.copy())
        self.outcome = Outcome()
        self.exits: list[Exit] = []
        self.frames: list[Frame] = []
        self.node: ast.stmt | ast.expr | None = None
        self.steps = self.aside_steps = self.limit = self.reserve = self.time = self.forks = 0
        self.risks = 0
        """The origins of what may have raised an error, since a `try` last cleared this."""
        self.guarded = False
        """A handler in the current frame may catch an error."""
        self.blurred = False
        """Code that was not followed may have changed even this run's own variables."""
        self.sought = ""
        """The attribute in question."""
        self.lacking: dict[Value, None] = {}
        """The modules and shared objects in which it was looked for in vain."""
        self.written: set[str] = set()
        """The strings that the caller wrote out as arguments."""
        self.asked: dict[str, Value] = {}
        """The keywords in question, with their values."""
        self.decorator: Place | None = None
        self.defining: list[tuple[ClassBody, Dict]] = []
        """The class statements whose metaclasses are at work, and what their bodies defined."""
        self.within: set[Hashable] = set()
        self.recursions: dict[Function, tuple[Arguments, int]] = {}
        """With what, and when, each function last called itself."""
        self.tried: dict[Hashable, Gap | None] = {}
        """The calls that outside code may make, with the gap that each left."""
        self.stowed: dict[Value, None] = {}
        """The objects that were put in outside code's containers."""
        self.midway: list[State] | None = None
        """Where a called function set a flag, if a handler outside it may take over from there."""
        self.settings = self.make(Table(), {})
        """The state of the warning filters, and the error being handled."""

    @abstractmethod
    def evaluate(self, node: ast.expr) -> Value: ...

    @abstractmethod
    def execute(self, body: Sequence[ast.stmt]) -> None: ...

    @abstractmethod
    def call(self, callee: Value, arguments: Arguments) -> Value: ...

    @abstractmethod
    def force(self, value: Value) -> Value:
        """Do the work that was put off."""

    @abstractmethod
    def depend_on(self, unfinished: Lazy) -> None:
        """Note a use of work that is itself waiting for this run."""

    @abstractmethod
    def opened(self, value: Value) -> Value:
        """What a name in another distribution stands for."""

    @abstractmethod
    def variable(self, module: Module, name: str) -> Value:
        """A module's own variable, or one that it imported by `*`."""

    @abstractmethod
    def submodule(self, package: Module, name: str) -> Value: ...

    @abstractmethod
    def standard(self, name: str) -> Value:
        """What stands for a dotted name of the standard library."""

    @abstractmethod
    def spell_out(self, module: Module) -> None:
        """Put what a module imported by `*` into its own table."""

    @abstractmethod
    def sample(self, instance: Instance) -> Value:
        """What a plain call of its class makes."""

    def invoke(self, callee: Value, *positional: Value) -> Value:
        return self.call(callee, Arguments(positional))

    @property
    def place(self) -> Place:
        """Where it is in the release's own code."""
        if self.scope.source.archive is None:
            for frame in reversed(self.frames):
                if frame.call.source.archive:
                    return frame.call
        return Place(self.scope.source, self.node)

    @property
    def depth(self) -> int:
        """How many of the release's definitions it is in, not counting wrappers."""
        return self.frames[-1].depth if self.frames else 0

    @property
    def is_spent(self) -> bool:
        return self.steps > self.limit

    @property
    def is_promising(self) -> bool:
        """Whether more work could still prove a use current."""
        return self.reserve > 0 and not (self.state.aside or self.state.gap)

    def go_further(self) -> None:
        """Raise the limit on steps, while there are any in reserve."""
        if self.reserve > 0 and not self.state.aside:
            more = self.steps - self.limit + _FURTHER_STEPS
            self.limit, self.reserve = self.limit + more, self.reserve - more

    @contextmanager
    def working_on(self, key: Hashable) -> Iterator[None]:
        """Keep a key in `within`, for work that may come back to itself."""
        self.within.add(key)
        try:
            yield
        finally:
            self.within.discard(key)

    # Tables

    def make(self, table: T, contents: Contents) -> T:
        table.initial, table.final = contents, None
        self._note(self.state, None)
        table.maker, table.born = self.lazy, self.time
        return table

    def new_list(self, items: Items, kind: str = "list") -> List:
        return List(self.make(Table(), {ITEMS: items}), kind)

    def new_dict(self, contents: Contents) -> Dict:
        return Dict(self.make(Table(), contents))

    def contents(self, table: Table) -> Contents:
        found = self.state.heap.get(table)
        return self.before(table) if found is None else found

    def before(self, table: Table) -> Contents:
        """What it holds if this run has not changed it."""
        maker = table.maker
        if maker in self.inside:
            return table.initial
        if type(table) is Module and maker.run is None:
            self.force(maker)
        if maker.run is not None:
            self.depend_on(maker)
            return maker.run.contents(table)  # type: ignore[no-any-return]
        for ended in reversed(table.final or ()):
            if ended not in self.inside:
                return table.final[ended]  # type: ignore[index]
        return table.initial

    def changing(self, table: Table) -> Contents:
        state = self.state
        if table not in state.owned:
            state.heap[table] = self.contents(table).copy()
            state.owned.add(table)
            self._note(state, table)
        return state.heap[table]

    def get(self, table: Table, key: Hashable) -> Value:
        contents = self.contents(table)
        value = contents.get(key, UNSET)
        if value is UNSET:
            return UNSET if key in contents else missing(contents, key)
        return self.force(value) if type(value) is Lazy or type(value) is Either else value

    def put_off(self, work: Callable[["Run"], Value]) -> Lazy:
        """Work to be done later, on things as they are now."""
        where = self.scope, self.node

        def resume(run: Run) -> Value:
            run.scope, run.node = where
            return work(run)

        lazy = Lazy(resume, self.lazy.owner)
        lazy.parent, lazy.heap = self.lazy, self.state.heap.copy()
        self.state.owned.clear()
        return lazy

    # Paths

    def split(self, state: State) -> State:
        state.owned.clear()
        return State(state.heap.copy(), state)

    def explore(self, ways: Sequence[Way], usual: int) -> Value:
        """Follow each way from here. Those past `usual` are aside, once any has not failed."""
        start, ends, passable = self.state, [], False
        self.forks += 1
        for number, way in enumerate(ways):
            self.state = self.split(start)
            self.state.aside |= passable and number >= usual
            left = len(self.exits)
            try:
                value = way()
                ends.append((self.state, value))
                passable = True
            except Stop:
                passable |= any(exit.kind not in ERRORS for exit in self.exits[left:])
        return self.meet(ends)

    def branch(self, test: bool | Unknown, yes: Way, no: Way) -> Value:
        if isinstance(test, bool):
            return yes() if test else no()
        ways = (yes, no) if test.usually else (no, yes)
        if not by_caller(test):
            return self.explore(ways, 2)
        if self.state.aside or self.depth <= 1 or test.name == KNOWN_USUALLY:
            return self.explore(ways, 1)
        # In a helper, neither side is sure to be run. Nor is what follows, if one side can leave.
        left, self.state.aside = len(self.exits), True
        value = self.explore(ways, 1)
        self.state.aside = any(exit.kind not in ERRORS for exit in self.exits[left:])
        return value

    def each(self, value: Value, use: Callable[[Value], Value]) -> Value:
        if type(value) is not Either:
            return use(value)
        last = value.options[-1]
        if (
            value.usual == 1
            and len(value.options) == 2
            and type(last) is Unknown
            and by_caller(last)
        ):
            return self._each_of_callers(value.options[0], last, use)
        return self.explore([partial(use, option) for option in value.options], value.usual)

    def _each_of_callers(
        self, first: Value, other: Unknown, use: Callable[[Value], Value]
    ) -> Value:
        """The commonest choice, made quick: a value, or what the caller put in its place."""
        before = self.split(self.state)
        try:
            value = use(first)
        except Stop:
            self.state = before
            return use(other)
        self.state.warned = before.warned
        self.risks |= CALLER
        return join(value, Unknown(CALLER), aside=True)

    def maybe(self, way: Way) -> None:
        """Follow something that may or may not happen, and whose errors are not seen."""
        left = len(self.exits)
        self.explore((way, lambda: None), 2)
        for exit in self.exits[left:]:
            if not exit.state.aside and exit.state.gap and exit.state.gap.why == "may_warn":
                self.state.gap = self.state.gap or exit.state.gap
        del self.exits[left:]

    def present(self, value: Value, otherwise: Way) -> Value:
        if not may_be_unset(value):
            return value
        return self.each(value, lambda option: otherwise() if option is UNSET else option)

    def meet(self, ends: list[tuple[State, Value]]) -> Value:
        """Go on from where these paths all arrive."""
        if not ends:
            raise Stop
        if len(ends) == 1:
            self.state, value = ends[0]
            return value
        (state, value), *others = sorted(ends, key=lambda end: end[0].aside)
        for other, its_value in others:
            value = join(value, its_value, aside=other.aside)
            state = self._merged(state, other)
        self.state = state
        return value

    def _merged(self, one: State, other: State) -> State:
        merged = self.split(one)
        merged.warned = other.warned and one.warned
        if not other.aside:
            merged.gap = one.gap or other.gap
        elif one.aside:
            merged.gap = other.gap and one.gap
        merged.last, changed = parting(one, other)
        parted = merged.last.time
        self._note(merged, None)
        for table in changed:
            ours, theirs = one.heap.get(table), other.heap.get(table)
            if ours is None and theirs is None:
                continue
            self._note(merged, table)
            if (
                (ours is None or theirs is None)
                and table.maker is self.lazy
                and table.born > parted
            ):
                merged.heap[table] = theirs if ours is None else ours  # type: ignore[assignment]
            else:
                first, second = (self.before(table) if c is None else c for c in (ours, theirs))
                merged.heap[table] = joined(first, second, other.aside)
                items = second.get(ITEMS)
                self.spend(len(items.values if type(items) is Items else second) // 10)
        self.spend(1 + len(changed) // (1 if self.importing else 4))
        return merged

    def _note(self, state: State, table: Table | None) -> None:
        self.time += 1
        state.last = Event(self.time, table, state.last)

    def spend(self, steps: int) -> None:
        if self.state.aside:
            self.aside_steps += steps
        else:
            self.steps += steps

    def leave(self, kind: str, value: Value = None) -> NoReturn:
        self.exits.append(Exit(kind, value, self.state, self.place, len(self.frames)))
        raise Stop

    def fail(self, error: type[Exception], message: str = "") -> NoReturn:
        """Raise one of Python's own errors."""
        kind = Native(f"builtins.{error.__name__}", error)
        self.leave("error", self.make(Instance(kind), {"args": Items((message,))}))

    def take(self, since: int, *kinds: str) -> list[Exit]:
        if len(self.exits) <= since:
            return []
        taken = [exit for exit in self.exits[since:] if exit.kind in kinds]
        self.exits[since:] = [exit for exit in self.exits[since:] if exit.kind not in kinds]
        return taken

    def until(self, way: Way, *kinds: str) -> Value:
        """Follow a way, and go on from its end and from wherever it left in one of these ways."""
        left = len(self.exits)
        try:
            value = way()
            ends = [(self.state, value)]
        except Stop:
            ends = []
        return self.meet(ends + [(exit.state, exit.value) for exit in self.take(left, *kinds)])

    # What is met

    def gap(self, why: str, detail: str = "", place: Place | None = None) -> None:
        if why == "may_warn" or not self.state.aside:
            self.state.gap = self.state.gap or Gap(why, place or self.place, detail)

    def presume(self, why: str, place: Place | None) -> None:
        """Go on as if something were as written. What comes of that is no proof."""
        if self.state.warned and not (self.asked or self.importing):
            self.outcome.presumed_late = Gap(why, place)
        elif not self.state.aside:
            self.outcome.presumed = self.outcome.presumed or Gap(why, place)

    def unknown(self, *made_from: Value, origin: int = 0, name: str = "") -> Unknown:
        """The result of an operation that is not known, and so may also have failed."""
        result = blend(*made_from, origin=origin, name=name)
        self.risks |= CALLER if by_caller(result) else OUTSIDE
        return result

    def lose(self, why: str, *made_from: Value) -> Unknown:
        """The result of code that was not followed, and could have done anything."""
        self.gap(why, GAP)
        self.blurred = True
        return self.unknown(*made_from, origin=LOST)

    def keyword_was(self, fate: str, name: Hashable, value: Value) -> None:
        """Within a function of the release that names it, it is a value like any other."""
        if (
            isinstance(name, str)
            and name in self.asked
            and any(same(self.asked[name], o) for o in options(value))
        ):
            is_named = any(
                name in frame.parameters
                and frame.function.scope.source.archive
                and not frame.function.scope.function
                for frame in self.frames
            )
            if fate != "forwarded" or not is_named:
                self.outcome.keywords[name].add(fate)
