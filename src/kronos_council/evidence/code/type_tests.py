"""What an `isinstance` or `type(x) ==` test shows of a name, on each side of a branch."""

import ast
from collections.abc import Callable

from kronos_council.evidence.code.scopes import Bindings, Scope
from kronos_council.evidence.code.sites import UNKNOWN, Contents, Value, either

_CONTAINERS = ("list", "tuple", "set", "frozenset", "dict")


def narrowed(
    test: ast.expr, scope: Scope, instance: Callable[[ast.expr], Value]
) -> tuple[Bindings, Bindings]:
    """What names are where the test holds, and where it does not."""
    match test:
        case ast.UnaryOp(op=ast.Not()):
            return narrowed(test.operand, scope, instance)[::-1]
        case ast.BoolOp():
            holds, fails = zip(*(narrowed(v, scope, instance) for v in test.values), strict=True)
            if isinstance(test.op, ast.And):
                return _all_of(holds), _any_of(fails)
            return _any_of(holds), _all_of(fails)
        case ast.Call(func=ast.Name(id="isinstance"), args=[ast.Name(id=name), classes]):
            return _by_class(name, classes, scope, instance)
        case ast.Compare(
            left=ast.Call(func=ast.Name(id="type"), args=[ast.Name(id=name)]),
            ops=[ast.Eq() | ast.Is() | ast.NotEq() | ast.IsNot() as operator],
            comparators=[classes],
        ):
            sides = _by_class(name, classes, scope, instance)
            return sides if isinstance(operator, ast.Eq | ast.Is) else sides[::-1]
    return {}, {}


def _by_class(
    name: str, classes: ast.expr, scope: Scope, instance: Callable[[ast.expr], Value]
) -> tuple[Bindings, Bindings]:
    each = classes.elts if isinstance(classes, ast.Tuple) else [classes]
    now = scope.now(name) or UNKNOWN
    if all(getattr(one, "id", "") in _CONTAINERS for one in each):
        return {name: tuple(o for o in now if isinstance(o, Contents)) or UNKNOWN}, {}
    asked = either(*map(instance, each))
    if not (all(asked) and set(asked) <= set(now)):
        return {name: asked}, {}
    scope.tested.discard(now)  # it is asked only what it was said to be
    return {name: asked}, {name: tuple(o for o in now if o not in asked) or UNKNOWN}


def _all_of(each: tuple[Bindings, ...]) -> Bindings:
    return {name: value for bindings in each for name, value in bindings.items()}


def _any_of(each: tuple[Bindings, ...]) -> Bindings:
    shared = (name for name in each[0] if all(name in bindings for bindings in each))
    return {name: either(*(bindings[name] for bindings in each)) for name in shared}
