"""What a call is annotated to return."""

import ast

from kronos_council.evidence.chains import Call
from kronos_council.evidence.reading.annotations import annotated
from kronos_council.evidence.reading.calls import default_nodes
from kronos_council.evidence.reading.members import Member
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.syntax import FunctionNode, last_name
from kronos_council.evidence.reading.values import (
    UNSET,
    Bound,
    Class,
    Function,
    Instance,
    Value,
)


def is_async(member: Member) -> bool:
    return bool(member.place and isinstance(member.place.node, ast.AsyncFunctionDef))


def declared_result(run: Run, callee: Value, call: Call) -> Value:
    """An instance of the class that a function is annotated to return from this call."""
    subject = callee.subject if type(callee) is Bound else UNSET
    function = callee.function if type(callee) is Bound else callee
    while (
        type(function) is Function
        and type(inner := run.get(function, "__wrapped__")) is Function
        and inner is not function
    ):
        if (
            "contextmanager" in "".join(map(ast.unparse, inner.node.decorator_list))
            or not function.scope.source.archive
        ):
            return UNSET
        function = inner
    if type(function) is not Function or not function.scope.source.archive:
        return UNSET
    if type(subject) is Class:
        subject = run.make(Instance(subject, given=True), {})
    returned = {
        ast.dump(form.returns) if form.returns else "": form
        for form in _fitting(function, call, subject is not UNSET)
    }
    return (
        annotated(run, function.scope, returned.popitem()[1].returns, subject)
        if len(returned) == 1
        else UNSET
    )


def _fitting(function: Function, call: Call, is_bound: bool) -> list[FunctionNode]:
    """The first overload that the call's shape fits, and any that its values could choose."""
    source, scope = function.scope.source, function.scope
    siblings = (scope.body.node if scope.body else source.tree).body
    forms = [one.node for one in function.overloads] or [
        node
        for node in siblings
        if isinstance(node, FunctionNode)
        and node.name == function.node.name
        and "overload" in map(last_name, node.decorator_list)
    ]
    keywords = {argument.keyword for argument in call.arguments if argument.keyword}
    count = is_bound + len(call.arguments) - len(keywords)
    fitting: dict[str, FunctionNode] = {}
    for form in map(source.whole, forms):
        in_order = [*form.args.posonlyargs, *form.args.args]
        given = [
            *in_order[:count],
            *(p for p in (*in_order, *form.args.kwonlyargs) if p.arg in keywords),
        ]
        optional = {name for name, _ in default_nodes(form.args)}
        is_open = not call.as_written or any(argument.star for argument in call.arguments)
        if is_open or all(
            p in given or p.arg in optional for p in (*in_order, *form.args.kwonlyargs)
        ):
            types = " ".join(ast.dump(p.annotation) for p in given if p.annotation)
            fitting.setdefault(str(form.lineno) if is_open else types, form)
    return list(fitting.values()) if forms else [source.whole(function.node)]
