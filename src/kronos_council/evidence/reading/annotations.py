"""The class that an annotation names."""

import ast

from kronos_council.evidence.reading.paths import Stop
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.syntax import Source, Unreadable, last_name
from kronos_council.evidence.reading.values import (
    UNSET,
    Class,
    External,
    Instance,
    Scope,
    Value,
    if_set,
    options,
)

_TRANSPARENT = {"Optional", "Union", "Annotated", "Final", "ClassVar", "Required"}


def annotated(run: Run, scope: Scope, node: ast.expr | None, subject: Value = UNSET) -> Value:
    """Some instance of the one class that is named beside `None`, or else unset."""
    named = _alternatives(node)
    if len(named) != 1:
        return UNSET
    if last_name(named[0]).lstrip("_").startswith("Self") and type(subject) is Instance:
        return subject
    found = options(_resolved(run, scope, named[0]))
    if len(found) != 1 or type(found[0]) is not Class:
        return UNSET
    return run.make(Instance(found[0], given=True, exact=False), {})


def _alternatives(node: ast.expr | None) -> list[ast.expr]:
    match node:
        case None | ast.Constant(None):
            return []
        case ast.Constant(str(text)):
            try:
                parsed = Source(text.strip()).tree.body
            except Unreadable:
                return []
            return [
                a for one in parsed if isinstance(one, ast.Expr) for a in _alternatives(one.value)
            ]
        case ast.BinOp(left, ast.BitOr(), right):
            return _alternatives(left) + _alternatives(right)
        case ast.Subscript(value, inner) if last_name(value) in _TRANSPARENT:
            parts = inner.elts if isinstance(inner, ast.Tuple) else [inner]
            return [
                a
                for part in (parts if last_name(value) == "Union" else parts[:1])
                for a in _alternatives(part)
            ]
        case ast.Subscript(value):
            return [value]
    return [node]


def _resolved(run: Run, scope: Scope, node: ast.expr) -> Value:
    module = scope.module
    if isinstance(node, ast.Name):
        own = run.variable(module, node.id)  # which also reads the module
        value = run.force(module.declared[node.id][0]) if node.id in module.declared else own
        if value is UNSET and module.library.is_standard:
            value = run.variable(run.modules.get((module.library, "builtins"), module), node.id)
    elif isinstance(node, ast.Attribute):
        holder = _resolved(run, scope, node.value)
        state, left = run.split(run.state), len(run.exits)
        try:
            value = run.invoke(run.standard("builtins.getattr"), holder, node.attr, None)
        except Stop:
            value = UNSET
        run.state, run.exits[left:] = state, []
    else:
        return UNSET
    return run.opened(value) if type(value) is External else if_set(value)
