"""Recognising code that provides for a change of API, and deciding what is still an alarm."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from kronos_council.evidence.code.sites import Branch, Guard, Kind

EVERY_KIND: frozenset[Kind] = frozenset(("import", "fetch", "call"))

_CAUGHT: dict[str, frozenset[Kind]] = {
    "ImportError": frozenset(("import",)),
    "ModuleNotFoundError": frozenset(("import",)),
    "AttributeError": frozenset(("fetch", "call")),
    "NameError": frozenset(("fetch", "call")),
    "NotImplementedError": frozenset(("fetch", "call")),
    "TypeError": frozenset(("call",)),
    **dict.fromkeys(("Warning", "DeprecationWarning", "FutureWarning"), EVERY_KIND),
}
_BROAD = ("Exception", "BaseException")
OF_THE_RELEASE = re.compile(
    r"(?i:version|available|installed|supports?_|legacy|compat|platform|major|minor)"
    r"|(?i:(?:^|_)ver(?:_|$))"
    r"|^(?:hasattr|getattr|dir|signature|getfullargspec|find_spec|__dict__)$"
    r"|(?i:(?:^|_)(?:ge|gt|le|lt|gte|lte|py|v)_?\d)"
)
_FLAG = re.compile(r"_*(?!DEBUG$)[A-Z][A-Z\d_]+")
_EXPECTS_FAILURE = re.compile(
    r"raises|warns|deprecated_call|catch_warnings|assert_?(?i:rais|warn|produces_warn).*"
)
EXITS = ("exit", "_exit", "quit")
_REPORTING = re.compile(
    r"(?i)log|print|echo|write|warn|err|exception|info|debug|fail|success|rollback|close|append"
)
_SKIPS = re.compile(r"(?i)skip.*|xfail|expectedFailure")


def last_name(node: ast.AST | None) -> str:
    """`c` of `a.b.c`, called or not."""
    if isinstance(node, ast.Call):
        node = node.func
    return node.id if isinstance(node, ast.Name) else getattr(node, "attr", "")


def root_name(node: ast.AST) -> str | None:
    """`a` of `a.b().c`."""
    while isinstance(node, ast.Attribute | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else None


def asks_of_the_release(test: ast.expr, sources: Mapping[str, ast.expr | Literal[True]]) -> bool:
    """Whether a condition may be about what is installed. Doubt counts as yes."""
    match test:
        case ast.UnaryOp(op=ast.Not()):
            return asks_of_the_release(test.operand, sources)
        case ast.BoolOp():
            return any(asks_of_the_release(value, sources) for value in test.values)
        case ast.Name() | ast.Attribute() if _FLAG.fullmatch(last_name(test)):
            return True
        case ast.Compare(left=ast.Attribute(value=ast.Name(id="os"), attr="name")):
            return True
    names = list(_names(test))
    given = (sources[name] for name in names if name in sources)
    return any(map(OF_THE_RELEASE.search, names)) or any(
        source is True or asks_of_the_release(source, {}) for source in given
    )


def caught_by(handler: ast.ExceptHandler, tried: Sequence[ast.stmt]) -> frozenset[Kind]:
    """The kinds of use whose failure this handler provides for."""
    names = list(_names(handler.type)) if handler.type else _BROAD
    if any(map(_FLAG.fullmatch, names)):  # a constant that holds some errors
        return EVERY_KIND
    kinds = _caught(names)
    if any(name in _BROAD for name in names):
        # One that only logs whatever went wrong has not provided for anything but an import.
        shared = _results(handler.body) & _results(tried)
        shared |= _receivers(handler.body) & _receivers(tried) if len(tried) == 1 else set()
        return kinds | (EVERY_KIND if shared else _CAUGHT["ImportError"])
    tries_again = not _calls(handler.body).isdisjoint(_calls(tried))
    return kinds | _CAUGHT["TypeError"] if tries_again else kinds


def caught_within(manager: ast.expr) -> frozenset[Kind]:
    """The same, of `with suppress(…)` and of a test that expects an error or a warning."""
    name = last_name(manager)
    if name == "suppress":
        names = list(_names(manager))
        return EVERY_KIND if any(name in _BROAD for name in names) else _caught(names)
    return EVERY_KIND if _EXPECTS_FAILURE.fullmatch(name) else frozenset()


def mocked_by(call: ast.Call) -> set[str]:
    """The names that `patch("a.name")`, `patch.object(a, "name")` and the like stand in for."""
    if {"patch", "monkeypatch"}.isdisjoint(_names(call.func)):
        return set()
    given = [getattr(argument, "value", None) for argument in call.args[:2]]
    given += (keyword.arg for keyword in call.keywords if last_name(call) == "multiple")
    return {text.rpartition(".")[2] for text in given if isinstance(text, str)}


def skips(node: ast.expr) -> bool:
    """A decorator or call by which a test is left out on some releases."""
    return _SKIPS.fullmatch(last_name(node)) is not None


def gives_up(block: Sequence[ast.stmt]) -> bool:
    match block[-1:]:
        case [ast.Raise(exc=error)]:
            return not (error and skips(error))
        case [ast.Expr(value=ast.Call() as call)]:
            return last_name(call) in EXITS
    return False


def unguarded(failures: Sequence[tuple[tuple[Branch, ...], bool]]) -> list[bool]:
    """Which broken uses are alarms, given the branches of each and whether it is an error.

    A guard excuses a use unless its other way fails too: with an error, or at least a warning if
    the use itself only warns. Inner guards decide first.
    """
    alarms = [True] * len(failures)
    for depth in reversed(range(max((len(branches) for branches, _ in failures), default=0))):
        here = [(n, b[depth], error) for n, (b, error) in enumerate(failures) if len(b) > depth]
        failing = {branch for n, branch, _ in here if alarms[n]}
        erring = {branch for n, branch, error in here if alarms[n] and error}
        for number, (guard, way), error in here:
            if way is None:
                alarms[number] &= Branch(guard, 0) not in erring
            else:
                alarms[number] &= _fails(guard, way, erring if error else failing)
    return alarms


def _fails(guard: Guard, way: int, failing: set[Branch]) -> bool:
    other = Branch(guard, 0 if way else 1)
    return other in failing or guard.gives_up[1 - way]


def _caught(names: Sequence[str]) -> frozenset[Kind]:
    return frozenset().union(*(_CAUGHT.get(name, ()) for name in names))


def _names(node: ast.AST) -> Iterator[str]:
    return (last_name(n) for n in ast.walk(node) if isinstance(n, ast.Name | ast.Attribute))


def _results(block: Sequence[ast.stmt]) -> set[str]:
    """What a block is for: the targets that it assigns, and `return` if it returns a call."""
    results: set[str] = set()
    for statement in block:
        if isinstance(statement, ast.Assign):
            results.update(map(ast.unparse, statement.targets))
        elif isinstance(statement, ast.Return) and last_name(statement.value):
            results.add("return")
    return results


def _receivers(block: Sequence[ast.stmt]) -> set[str]:
    return {call.rpartition(".")[0] for call in _calls(block)} - {"", "self"}


def _calls(block: Sequence[ast.stmt]) -> set[str]:
    values = (getattr(statement, "value", None) for statement in block)
    return {ast.unparse(v.func) for v in values if isinstance(v, ast.Call) and not _reports(v)}


def _reports(call: ast.Call) -> bool:
    return any(map(_REPORTING.search, _names(call.func)))
