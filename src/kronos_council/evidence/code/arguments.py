"""Where arguments go: from a file's calls into its functions, and on through `**kwargs`."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from kronos_council.evidence.code.parsing import parameters
from kronos_council.evidence.code.sites import PERHAPS, UNKNOWN, Guards, Value, either

Definition = ast.FunctionDef | ast.AsyncFunctionDef


class Given(NamedTuple):
    """One call of a function in the same file."""

    positional: list[Value]
    """Up to the first that is starred."""
    keywords: dict[str | None, Value]
    branches: Guards


def passed_to(name: str, in_order: Sequence[str], calls: Sequence[Given], are_all: bool) -> Value:
    """What a parameter is given. It is only perhaps that, if other calls may give it more."""
    named = (dict(zip(in_order, call.positional, strict=False)) | call.keywords for call in calls)
    value = either(*(given.get(name, UNKNOWN) for given in named))
    if not any(value):
        return UNKNOWN
    return value if are_all and all(value) else either(tuple(filter(None, value)), (PERHAPS,))


def forwarding(node: Definition) -> tuple[ast.expr, tuple[str, ...]] | None:
    """What a function always hands its `**kwargs` to, and the keywords that it may keep."""
    if not node.args.kwarg:
        return None
    bundle, keeps = node.args.kwarg.arg, {parameter.arg for parameter in parameters(node.args)}
    for statement in node.body:
        parts = list(ast.walk(statement))
        keys = [key for part in parts if (key := _key_of(part, bundle))]
        keeps.update(keys)
        others = sum(isinstance(p, ast.Name) and p.id == bundle for p in parts) - len(keys)
        call = getattr(statement, "value", None)
        if others == 1 and isinstance(call, ast.Call):
            starred = (getattr(k.value, "id", "") for k in call.keywords if not k.arg)
            return (call.func, tuple(sorted(keeps))) if bundle in starred else None
        if others or any(isinstance(part, ast.Return) for part in parts):
            break
    return None


def _key_of(node: ast.AST, bundle: str) -> str | None:
    """`key` of `kwargs["key"]`, `kwargs.pop("key")` or `"key" in kwargs`."""
    match node:
        case (
            ast.Subscript(value=ast.Name(id=name), slice=ast.Constant(value=str(key)))
            | ast.Call(
                func=ast.Attribute(value=ast.Name(id=name)), args=[ast.Constant(value=str(key)), *_]
            )
            | ast.Compare(left=ast.Constant(value=str(key)), comparators=[ast.Name(id=name)])
        ) if name == bundle:
            return key
    return None
