"""Following statements that steer: conditions, loops, errors, `with` and `match`."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from kronos_council.evidence.reading import (
    attributes,
    calls,
    definitions,
    import_statements,
    loops,
    modules,
    operators,
    outside,
    variables,
)
from kronos_council.evidence.reading.expressions import assign, test
from kronos_council.evidence.reading.item_access import iterate
from kronos_council.evidence.reading.paths import ERRORS, Exit, State, Stop
from kronos_council.evidence.reading.run import Run, Way
from kronos_council.evidence.reading.syntax import Place, bound_names
from kronos_council.evidence.reading.values import (
    CALLER,
    UNSET,
    Class,
    Function,
    Instance,
    Native,
    Unknown,
    Value,
    blend,
    if_set,
    join,
    mapped,
    options,
    scalar,
)

T = TypeVar("T")
_HANDLED = "handled"
_LEAVES = re.compile(r"\b(?:break|return|yield|raise)\b")


def execute(run: Run, body: Sequence[ast.stmt]) -> None:
    for node in body:
        run.node = node
        run.spend(1)
        handler = HANDLERS.get(type(node), modules.skip)
        if run.guarded and not hasattr(node, "orelse"):
            _with_risk(run, partial(handler, run, node))
        else:
            handler(run, node)
            if run.midway is not None and _sets_flag(run, node):
                run.midway.append(run.split(run.state))


def _sets_flag(run: Run, node: ast.stmt) -> bool:
    if type(node) is not ast.Assign or type(getattr(node.value, "value", None)) is not bool:
        return False
    return any(type(t) is not ast.Name or t.id in run.scope.declared for t in node.targets)


def _with_risk(run: Run, way: Callable[[], T]) -> T:
    """If something in it may raise an error, a handler may take over from before or after it."""
    if not run.guarded:
        return way()
    states, outer, run.risks = [run.split(run.state)], run.risks, 0
    midway, run.midway = run.midway, states
    try:
        value = way()
        states.append(run.split(run.state))
        return value
    finally:
        for state in states if run.risks else ():
            state.aside |= run.risks == CALLER
            run.exits.append(Exit("error", Unknown(run.risks), state, run.place, len(run.frames)))
        run.risks, run.midway = run.risks | outer, midway


def _if(run: Run, node: ast.If) -> None:
    if run.scope.table is run.scope.module and re.search(
        "TYPE_CHECKING|MYPY", run.scope.source.code_of(node.test)
    ):
        is_negated = isinstance(node.test, ast.UnaryOp)
        import_statements.declare_for_checkers(run, node.orelse if is_negated else node.body)
    answer = _with_risk(run, lambda: operators.truth(run, run.evaluate(node.test)))
    if (
        run.scope.module.library.is_standard
        and run.scope.source.is_stub
        and isinstance(answer, bool)
    ):
        excluded = dict.fromkeys(
            _declared_in(node.orelse if answer else node.body), Place(run.scope.source, node)
        )
        (run.scope.body or run.scope.module).excluded |= excluded
    run.branch(answer, lambda: run.execute(node.body), lambda: run.execute(node.orelse))


def _declared_in(body: list[ast.stmt]) -> Iterator[str]:
    for node in body:
        if isinstance(node, ast.If):
            yield from _declared_in(node.body + node.orelse)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            yield from (alias.name for alias in node.names if alias.asname == alias.name)
        else:
            yield from [node.name] if isinstance(node, ast.ClassDef) else bound_names(node)


def _for(run: Run, node: ast.For | ast.AsyncFor) -> None:
    partly = bool(run.midway or run.guarded or _LEAVES.search(run.scope.source.code_of(node)))
    source = _with_risk(run, lambda: run.evaluate(node.iter))
    items = _with_risk(run, lambda: iterate(run, source, partly=partly))

    def turn(value: Value) -> None:
        _with_risk(run, lambda: assign(run, node.target, value))
        run.execute(node.body)

    loops.for_each(run, items, turn, lambda: run.execute(node.orelse), source)
    calls.revisit(run, source)


def _while(run: Run, node: ast.While) -> None:
    def going() -> bool | Unknown:
        return _with_risk(run, lambda: operators.truth(run, run.evaluate(node.test)))

    loops.while_true(run, going, lambda: run.execute(node.body), lambda: run.execute(node.orelse))


def _raise(run: Run, node: ast.Raise) -> None:
    error = run.evaluate(node.exc) if node.exc else if_set(run.get(run.settings, _HANDLED), blend())
    error = run.each(error, lambda one: run.invoke(one) if isinstance(one, Class | Native) else one)
    if node.cause:
        run.each(
            run.evaluate(node.cause), lambda one: run.invoke(one) if type(one) is Class else one
        )
    run.node = node
    run.leave("raise", error)


def _assert(run: Run, node: ast.Assert) -> None:
    def fail() -> Value:
        message = run.evaluate(node.msg) if node.msg else ""
        run.leave("raise", run.invoke(attributes.native_class(AssertionError), message))

    test(run, node.test, lambda: None, fail)


def _attempt(run: Run, way: Way) -> list[tuple[State, Value]]:
    try:
        value = way()
    except Stop:
        return []
    return [(run.state, value)]


def _guarding(run: Run, way: Way, *, guarded: bool) -> tuple[list[tuple[State, Value]], list[Exit]]:
    """Where a way ends, and the errors that leave it."""
    outer, left = run.guarded, len(run.exits)
    run.guarded |= guarded
    try:
        ends = _attempt(run, way)
    finally:
        run.guarded = outer
    return ends, run.take(left, *ERRORS)


def _let_go(run: Run, errors: list[Exit]) -> None:
    run.exits += (
        error
        for error in errors
        if run.guarded or error.kind == "raise" or type(error.value) is not Unknown
    )


def _try(run: Run, node: ast.Try) -> None:
    def handled() -> Value:
        ends, errors = _guarding(run, lambda: run.execute(node.body), guarded=bool(node.handlers))
        if ends:
            ends = _attempt(run, lambda: run.execute(node.orelse))
        for handler in node.handlers:
            if not errors:
                break
            run.state = run.split(errors[0].state)
            uncaught: list[Exit] = []
            kinds = (
                run.evaluate(handler.type)
                if handler.type and any(type(e.value) is not Unknown for e in errors)
                else blend()
            )
            for error in errors if run.state.gap is not errors[0].state.gap else ():
                error.state.gap = error.state.gap or run.state.gap  # to name the class may warn
            named = getattr(handler.type, "id", "") if handler.type else "BaseException"
            is_all = named == "BaseException" or (
                named == "Exception" and not any(_is_exit(error.value) for error in errors)
            )
            caught = errors if is_all else attributes.catch(run, errors, kinds, uncaught.append)
            errors = uncaught
            if caught:
                ends += _attempt(run, partial(_handle, run, handler, caught))
        _let_go(run, errors)
        return run.meet(ends)

    _finally(run, handled, lambda: run.execute(node.finalbody)) if node.finalbody else handled()


def _is_exit(error: Value) -> bool:
    """Whether `except Exception` may let it by."""
    lines = (attributes.mro_of(one.cls) for one in options(error) if type(one) is Instance)
    return any(attributes.native_class(Exception) not in line for line in lines)


def _stow_one_of(run: Run, kinds: ast.expr) -> None:
    """An error that is not known may be of a class of the release that the handler names."""
    for kind in outside.reached(run, [run.evaluate(kinds)]):
        if type(kind) is Class:
            outside.stow(run, [run.make(Instance(kind, given=True), {})])


def _handle(run: Run, handler: ast.ExceptHandler, caught: list[Exit]) -> None:
    error = run.meet([(exit.state, exit.value) for exit in caught])
    if not (run.importing or run.hunting or run.state.aside):
        outside.stow(run, [error])  # `sys.exc_info` may give it back
        if handler.type and Unknown in map(type, options(error)):
            run.maybe(partial(_stow_one_of, run, handler.type))
    outer = run.get(run.settings, _HANDLED)
    run.changing(run.settings)[_HANDLED] = error
    if name := handler.name:
        variables.bind_name(run, name, error)
        unbind = partial(variables.bind_name, run, name, UNSET)
        _finally(run, lambda: run.execute(handler.body), unbind)
    else:
        run.execute(handler.body)
    run.changing(run.settings)[_HANDLED] = outer


def _finally(run: Run, way: Way, last: Way) -> None:
    """Follow a way, and then `last` however it is left."""
    left = len(run.exits)
    ends = _attempt(run, way)
    exits = run.take(left, "return", "break", "continue", *ERRORS)
    for kind in dict.fromkeys(exit.kind for exit in exits):
        group = [exit for exit in exits if exit.kind == kind]
        value = run.meet([(exit.state, exit.value) for exit in group])
        if _attempt(run, last):
            run.exits.append(
                min(group, key=lambda exit: exit.state.aside)._replace(state=run.state, value=value)
            )
    run.meet(ends)
    last()


def _with(run: Run, node: ast.With | ast.AsyncWith, at: int = 0) -> None:
    if at == len(node.items):
        return run.execute(node.body)
    item, is_async = node.items[at], isinstance(node, ast.AsyncWith)
    manager = run.evaluate(item.context_expr)
    entered = enter(run, manager, is_async=is_async)
    name = "__aexit__" if is_async else "__exit__"

    def leave(error: Value) -> Value:
        kind = None if error is None else mapped(error, lambda one: attributes.type_of(run, one))
        result = run.each(
            manager,
            lambda one: attributes.use_hook(
                run, one, name, kind, error, scalar(), otherwise=lambda: None
            ),
        )
        return outside.finish(run, result)

    def body() -> None:
        if item.optional_vars:
            assign(run, item.optional_vars, entered)
        _with(run, node, at + 1)

    hooks = [o for one in options(manager) for o in options(attributes.hook(run, one, name))]
    may_catch = any(
        type(h) is Function and re.search(r"return (?!None|False)", h.scope.source.code_of(h.node))
        for h in hooks
    )
    errors: list[Exit] = []

    def guarded() -> Value:
        ends, raised = _guarding(run, body, guarded=may_catch)
        errors.extend(raised)
        return run.meet(ends)

    def leave_by(group: list[Exit]) -> Value:
        error = run.meet([(exit.state, exit.value) for exit in group])

        def go_on() -> Value:
            first = min(group, key=lambda exit: exit.state.aside)
            _let_go(run, [first._replace(state=run.state, value=error)])
            raise Stop

        return run.branch(operators.truth(run, leave(error)), lambda: None, go_on)

    ends = _attempt(run, lambda: _finally(run, guarded, lambda: leave(None)))
    for is_vague in (False, True):
        if group := [e for e in errors if (type(e.value) is Unknown) is is_vague]:
            ends += _attempt(run, partial(leave_by, group))
    run.meet(ends)
    return None


def enter(run: Run, manager: Value, *, is_async: bool) -> Value:
    def one(subject: Value) -> Value:
        def by_default() -> Value:
            outside.touch(
                run,
                [subject] * (type(subject) is Unknown),
                "__enter__",
                "__exit__",
                "__aenter__",
                "__aexit__",
            )
            outside.touch(run, [subject] * (type(subject) is Instance))  # it inherits them
            return run.unknown(subject)

        result = attributes.use_hook(
            run, subject, "__aenter__" if is_async else "__enter__", otherwise=by_default
        )
        return outside.finish(run, result) if is_async else result

    return run.each(manager, one)


def _match(run: Run, node: ast.Match) -> None:
    subject = run.evaluate(node.subject)

    def matches(pattern: ast.pattern) -> Value:
        if isinstance(pattern, ast.MatchValue):
            return operators.equal(run, subject, run.evaluate(pattern.value))
        if isinstance(pattern, ast.MatchSingleton):
            return operators.identical(subject, pattern.value)
        if isinstance(pattern, ast.MatchAs) and pattern.pattern is None:
            if pattern.name:
                variables.bind_name(run, pattern.name, subject)
            return True
        # Other patterns are not followed: they may match or not, and bind any part of the subject.
        part = outside.hand_over(run, (subject,), 0, changes=False)
        for inner in ast.walk(pattern):
            if isinstance(inner, ast.MatchValue | ast.MatchClass):
                written = inner.value if isinstance(inner, ast.MatchValue) else inner.cls
                run.maybe(partial(run.evaluate, written))
            for name in getattr(inner, "kwd_attrs", ()):
                outside.may_fetch(run, part, name)
        for name in sorted(bound_names(pattern)):
            variables.bind_name(
                run, name, join(part, run.contents(run.scope.table).get(name, UNSET))
            )
        return scalar(part, usually=False)

    def from_case(at: int) -> Value:
        if at == len(node.cases):
            return None
        case = node.cases[at]
        answer = run.branch(
            operators.truth(run, matches(case.pattern)),
            lambda: run.evaluate(case.guard) if case.guard else True,
            lambda: False,
        )
        return run.branch(
            operators.truth(run, answer), lambda: run.execute(case.body), lambda: from_case(at + 1)
        )

    from_case(0)


def _delete(run: Run, node: ast.Delete) -> None:
    for target in node.targets:
        if isinstance(target, ast.Name) and run.guarded:
            variables.raw(run, target.id)
        assign(run, target, UNSET)


def _declare(run: Run, node: ast.Global | ast.Nonlocal) -> None:
    for name in node.names:
        variables.declare(run, name, is_global=isinstance(node, ast.Global))


def _type_alias(run: Run, node: Any) -> None:
    variables.bind_name(run, node.name.id, scalar())


HANDLERS: dict[type[ast.stmt], Callable[[Run, Any], object]] = {
    ast.AnnAssign: definitions.assignment,
    ast.Assert: _assert,
    ast.Assign: definitions.assignment,
    ast.AsyncFor: _for,
    ast.AsyncFunctionDef: definitions.function_definition,
    ast.AsyncWith: _with,
    ast.AugAssign: definitions.augmented,
    ast.Break: lambda run, _: run.leave("break"),
    ast.ClassDef: definitions.class_definition,
    ast.Continue: lambda run, _: run.leave("continue"),
    ast.Delete: _delete,
    ast.Expr: definitions.expression,
    ast.For: _for,
    ast.FunctionDef: definitions.function_definition,
    ast.Global: _declare,
    ast.If: _if,
    ast.Import: import_statements.importing,
    ast.ImportFrom: import_statements.importing,
    ast.Match: _match,
    ast.Nonlocal: _declare,
    ast.Pass: lambda run, _: None,
    ast.Raise: _raise,
    ast.Return: lambda run, node: run.leave("return", node.value and run.evaluate(node.value)),
    ast.Try: _try,
    ast.TryStar: _try,
    ast.While: _while,
    ast.With: _with,
    getattr(ast, "TypeAlias", ast.stmt): _type_alias,
}
