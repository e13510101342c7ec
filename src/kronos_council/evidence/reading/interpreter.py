"""The parts put together: one world of modules, in which each piece of work is done once."""

import ast
import re
from collections.abc import Sequence
from functools import partial

from kronos_council.evidence.reading import (
    attributes,
    borrowed,
    calls,
    classes,
    expressions,
    modules,
    outside,
    statements,
    stdlib_calls,
    warning_calls,
)
from kronos_council.evidence.reading.circles import Circles
from kronos_council.evidence.reading.container_methods import call_method
from kronos_council.evidence.reading.library import Library
from kronos_council.evidence.reading.outcomes import Outcome, PutOff
from kronos_council.evidence.reading.paths import ERRORS, Stop, doubt_on
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.syntax import Source, Unreadable
from kronos_council.evidence.reading.values import (
    CALLER,
    LOST,
    REQUIRED,
    UNREAD,
    UNSET,
    Arguments,
    Bound,
    Class,
    Dict,
    Either,
    External,
    Function,
    Instance,
    Lazy,
    Method,
    Module,
    Native,
    Scope,
    Table,
    Unknown,
    Value,
    identified,
    mapped,
)
from kronos_council.evidence.reading.warning_reach import could_warn

MAX_STEPS = 10_000
"""In one piece of work. Past this, calls are no longer followed."""
MAX_FURTHER_STEPS = 30_000
"""For a use that has met no gap, or has yet to reach the function or keyword in question."""
MAX_IMPORT_STEPS = 6_000
MAX_HUNTING_STEPS = 2_000
MAX_SAMPLE_STEPS = 1_500
MAX_NESTING = 60
MAX_OVERRUN = 30_000
MAX_STEPS_IN_QUESTION = 2_000_000
_SPEAKS_OF_WARNING = re.compile(r"(?i)warn|deprecat|debtcollector")


class World:
    def __init__(self, library: Library) -> None:
        user = Module(library, "__main__", None)
        user.initial, user.final, user.born, user.maker = {}, None, 0, Lazy(lambda _: None)
        self.scope = Scope(user, user, Source(""))
        self.modules = {(library, "__main__"): user}
        self.working: list[Lazy] = []
        self.steps = 0
        self.thorough = False
        """Whether the uses that are followed now are followed thoroughly. No import ever is."""
        self.circles = Circles()
        self._deepest: Lazy | None = None

    def outcome(self, lazy: Lazy) -> Outcome:
        """Work that nests too deeply for Python's stack has its inner parts done first."""
        waiting = [lazy] * (lazy.outcome is None)
        while waiting:
            self._deepest = None
            try:
                self._start(waiting[-1])
                waiting.pop()
            except RecursionError:
                if self._deepest is None or self._deepest in waiting or len(waiting) > 20:
                    raise Unreadable("too_much") from None
                waiting.append(self._deepest)
        return self.do(lazy)

    def _start(self, lazy: Lazy) -> None:
        self.do(Lazy(lambda run: run.force(lazy)) if lazy.home else lazy)

    def do(self, lazy: Lazy) -> Outcome:
        if lazy.outcome is None:
            self.working.append(lazy)
            lazy.run = Interpreter(self, lazy)
            try:
                lazy.outcome = lazy.run.complete()
            except RecursionError:
                self._deepest = self._deepest or self.working[len(self.working) // 2]
                raise
            finally:
                self.steps += lazy.run.steps
                lazy.run = None
                self.working.pop()
        outcome: Outcome = lazy.outcome
        return outcome

    def end_question(self) -> None:
        self.circles.forget()
        self.steps = 0


class Interpreter(Run):
    def __init__(self, world: World, lazy: Lazy) -> None:
        super().__init__(lazy, world.modules)
        self._nesting = 0
        self.thorough = world.thorough and not lazy.importing
        self.world, self.scope, self.limit = (
            world,
            world.scope,
            MAX_IMPORT_STEPS
            if lazy.importing
            else MAX_HUNTING_STEPS
            if lazy.hunting
            else MAX_STEPS,
        )
        self.reserve = 0 if lazy.importing or lazy.hunting else MAX_FURTHER_STEPS

    def complete(self) -> Outcome:
        outcome, lazy = self.outcome, self.lazy
        try:
            outcome.value = identified(self.force(lazy.work(self)), lazy)
        except Stop:
            outcome.failed = True
        errors = sorted(
            self.take(0, *ERRORS),
            key=lambda e: (
                type(e.value) is Unknown,
                e.state.aside,
                e.kind == "error" and "argument" not in warning_calls.message_of(self, e.value),
            ),
        )
        if outcome.failed and errors:
            self.state = errors[0].state
            self.state.gap = self.state.gap or doubt_on(errors)
            if any(e.kind == "raise" and not (e.state.aside or e.state.warned) for e in errors):
                self.state.warned = None
        elif not (self.importing or self.state.warned):
            self.state.gap = self.state.gap or doubt_on([e for e in errors if e.state.warned])
        kept = (
            errors[:1]
            if self.importing
            else [e for e in errors if outcome.failed or not e.state.aside]
        )
        outcome.errors = [warning_calls.failure(self, error) for error in kept]
        outcome.only_raised = all(e.kind == "raise" or type(e.value) is Unknown for e in errors)
        outcome.warned, outcome.gap = self.state.warned, self.state.gap
        outcome.blurred |= self.blurred
        for table, contents in self.state.heap.items():
            maker: Lazy | None = table.maker
            while maker and maker is not lazy:
                maker = maker.parent
            if maker:
                table.final = {**(table.final or {}), lazy: contents}
        return outcome

    def force(self, value: Value) -> Value:
        if type(value) is Either and Lazy in map(type, value.options):
            return mapped(value, self.force)
        if type(value) is not Lazy:
            return value
        if value.run is not None:
            self.depend_on(value)
            return Unknown(LOST)
        if self.world.steps > MAX_STEPS_IN_QUESTION:
            raise Unreadable("too_much")
        if value.home:
            modules.follow_package(self, value.home)
        outcome = self.world.do(value)
        self.world.circles.users[value].add(self.lazy)
        self.outcome.libraries |= outcome.libraries
        is_self_evident = type(outcome.value) is Class and outcome.value.unfollowed
        if outcome.presumed and value.importing and not (value.home or is_self_evident):
            self.presume(outcome.presumed.why, outcome.presumed.place)
        return Unknown(LOST) if outcome.failed else outcome.value

    def depend_on(self, unfinished: Lazy) -> None:
        self.world.circles.close(self.world.working, unfinished)

    def evaluate(self, node: ast.expr) -> Value:
        if self.state.aside:
            self.aside_steps += 1
        else:
            self.steps += 1
        value = expressions.HANDLERS.get(type(node), modules.skip)(self, node)
        return borrowed.looked_up(self, value) if self.thorough else value

    def _overrun(self) -> int:
        """In a use, what is only glanced at does not count against the plain path."""
        if self.is_spent and not self.state.gap:
            self.go_further()  # nothing but the limit stands in the way of a proof
        if self.importing or self.hunting:
            return self.steps + self.aside_steps - self.limit
        aside = self.aside_steps - calls.MAX_ASIDE_STEPS
        return max(self.steps - self.limit, aside if self.state.aside else 0)

    def execute(self, body: Sequence[ast.stmt]) -> None:
        overrun = self._overrun()
        if overrun > MAX_OVERRUN // 4 and self.scope.function and self.scope.source.archive:
            self.blurred |= self.importing or not self.state.aside
            if could_warn(self, self.scope.function):
                self.gap("cut_short", self.scope.function.node.name)
            origin = LOST | CALLER * self.state.aside
            result = self.unknown(self.scope.function, origin=origin)
            calls.let_stir(self, self.scope.function, result)
            self.leave("return", result)
        if overrun > MAX_OVERRUN:
            if self.importing:
                self.fail(RecursionError)  # which leaves only this definition unknown
            raise Unreadable("too_much")
        statements.execute(self, body)

    def call(self, callee: Value, arguments: Arguments) -> Value:
        """Objects can call one another with no statement between, so calls are counted too."""
        self.spend(1)
        if self._nesting > MAX_NESTING or self._overrun() > MAX_OVERRUN // 2:
            return self.lose("cut_short", callee)
        self._nesting += 1
        try:
            return self._call(callee, arguments)
        finally:
            self._nesting -= 1

    def _call(self, callee: Value, arguments: Arguments) -> Value:
        borrowed.note_standard(self, callee)
        match callee:
            case Function():
                return calls.call_function(self, callee, arguments)
            case Bound():
                return self.call(callee.function, arguments.after(callee.subject))
            case Native():
                return stdlib_calls.call_native(self, callee, arguments)
            case Method():
                return call_method(self, callee, arguments)
            case Class():
                return classes.call_class(self, callee, arguments)
            case Either():
                return self.each(callee, lambda option: self.call(option, arguments))
            case External() if self._must_open(callee, arguments):
                found = self.opened(callee)
                if self.thorough and type(found) is Unknown and found.name == callee.name:
                    self.gap("unrequired", callee.name)
                return self.call(found, arguments)
            case Instance():
                member = attributes.class_member(self, attributes.type_of(self, callee), "__call__")
                member = self.present(
                    member, lambda: self.fail(TypeError, "the object is not callable")
                )
                return self.call(attributes.bind(self, member, callee, callee.cls), arguments)
            case Unknown() | External():
                warning_calls.overhear(self, arguments)
                if type(callee) is External:
                    self._note_unopened(callee, arguments)
                return outside.call_unknown(
                    self,
                    callee if isinstance(callee, Unknown) else Unknown(UNREAD, name=callee.name),
                    arguments,
                )
        self.fail(TypeError, "the object is not callable")
        return None

    def _note_unopened(self, callee: External, arguments: Arguments) -> None:
        if self.lazy.home and not self.state.aside:
            later = self.put_off(lambda run: run.call(callee, arguments))
            self.outcome.put_off.append(PutOff(later, self.scope, ()))

    def _must_open(self, callee: External, arguments: Arguments) -> bool:
        """Another distribution is read where it shapes this one's names, or may act for it."""
        return bool(
            (self.importing and not self.lazy.home)
            or not (self.frames or self.lazy.home)
            or (self.thorough and not self.state.aside)
            or (
                self.importing
                and (
                    self.decorator
                    or any(
                        isinstance(v, Table | Dict) or v == self.scope.module.name
                        for v in arguments.all
                    )
                )
            )
            or modules.stand_in_for(callee.name)
            or _SPEAKS_OF_WARNING.search(callee.name)
            or not self.asked.keys().isdisjoint(arguments.keywords)
        )

    def opened(self, value: Value) -> Value:
        return modules.opened(self, value) if type(value) is External else value

    def variable(self, module: Module, name: str) -> Value:
        return modules.variable(self, module, name)

    def submodule(self, package: Module, name: str) -> Value:
        return modules.submodule(self, package, name)

    def standard(self, name: str) -> Value:
        return modules.standard(self, name)

    def spell_out(self, module: Module) -> None:
        modules.spell_out(self, module)

    def sample(self, instance: Instance) -> Value:
        cls = instance.cls
        if type(cls) is not Class:
            return UNSET

        def construct(is_thorough: bool, run: Run) -> Value:
            run.limit, run.reserve, run.thorough = MAX_SAMPLE_STEPS, 0, is_thorough
            return run.call(cls, Arguments(more=REQUIRED))

        if self.thorough not in cls.samples:
            work = partial(construct, self.thorough)
            cls.samples[self.thorough] = Lazy(work, cls.maker.owner, importing=False)
        return self.force(cls.samples[self.thorough])
