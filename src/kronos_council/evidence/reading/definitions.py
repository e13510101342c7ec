"""Assignments and definitions. In a module or class, their work is put off if it can be."""

import ast
import copy
import re
from collections.abc import Callable
from functools import partial

from kronos_council.evidence.reading import (
    attributes,
    calls,
    changes,
    classes,
    expressions,
    generated_classes,
    modules,
    operators,
    postponing,
    variables,
)
from kronos_council.evidence.reading.annotations import annotated
from kronos_council.evidence.reading.containers import reshape
from kronos_council.evidence.reading.outcomes import PutOff
from kronos_council.evidence.reading.outline import WARNS
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.syntax import (
    FunctionNode,
    Place,
    last_name,
    words,
)
from kronos_council.evidence.reading.values import (
    CONSTANTS,
    LOST,
    OUTSIDE,
    UNREAD,
    Arguments,
    Class,
    Dict,
    Either,
    External,
    Function,
    Lazy,
    List,
    Mark,
    Method,
    Module,
    Native,
    Unknown,
    Value,
    if_set,
    mapped,
    text_of,
    usual,
)
from kronos_council.evidence.standard_marks import StandardMark


def _bind(run: Run, name: str, work: Callable[[Run], Value], *parts: ast.stmt | ast.expr) -> None:
    if not postponing.can_wait(run, *parts) or postponing.may_be_run_now(run.scope, name, run.node):
        # What ran out of steps, with few left to it, gets its own if its value is ever needed.
        again = run.put_off(work) if run.importing and not run.frames else None
        left = run.limit - run.steps
        value = work(run)
        is_lost = any(type(one) is Unknown and one.origin & LOST for one in usual(value))
        is_starved = is_lost and run.is_spent and left < modules.MAX_STATEMENT_STEPS * 0.9
        variables.bind_name(run, name, again if again and is_starved else value)
        return
    run.risks |= OUTSIDE
    postponing.let_change(run, parts)
    lazy = run.put_off(lambda run: variables.housed(run, name, work(run)))
    if parts:
        run.outcome.put_off.append(PutOff(lazy, run.scope, parts))
    variables.bind_name(run, name, lazy)


def expression(run: Run, node: ast.Expr) -> None:
    """A call that is given nothing of this module's can matter only by warning."""
    scope, value = run.scope, node.value
    if (
        scope.table is scope.module
        and isinstance(value, ast.Call)
        and not run.guarded
        and not WARNS.search(code := scope.source.code_of(node))
    ):
        contents = run.contents(scope.module)
        named = (contents.get(word) for word in words(code))
        is_detached = all(
            type(v) in CONSTANTS
            or type(v) in (Module, Native, External)
            or (type(v) is Lazy and v.parent is None)
            or (type(v) is Function and not value.args)
            for v in named
        )
        if is_detached and "__name__" not in code and postponing.can_wait(run, value):
            later = run.put_off(lambda run: run.evaluate(value))
            run.outcome.put_off.append(PutOff(later, scope, (node,)))
            return
    run.evaluate(value)


def assignment(run: Run, node: ast.Assign | ast.AnnAssign) -> None:
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    first, value, scope = targets[0], node.value, run.scope
    if isinstance(node, ast.AnnAssign) and isinstance(first, ast.Name):
        if variables.is_class_body(scope) and scope.body:
            scope.body.annotations[first.id] = node
        if scope.source.is_stub and (value is None or last_name(node.annotation) != "TypeAlias"):
            _bind(
                run,
                first.id,
                lambda run: if_set(
                    annotated(run, scope, node.annotation), Unknown(UNREAD, name="<data>")
                ),
            )
            return
    if value is None or (
        run.importing and all(getattr(t, "attr", "") in expressions.LABELS for t in targets)
    ):
        return
    if len(targets) == 1 and isinstance(first, ast.Name) and not scope.function and not run.guarded:
        if isinstance(value, ast.Name) and not scope.source.is_stub:  # stubs name one another
            variables.bind_name(run, first.id, variables.raw(run, value.id))
        elif isinstance(value, ast.Constant):
            variables.bind_name(run, first.id, value.value)
        else:
            _bind(run, first.id, lambda run: run.evaluate(value), value)
        return
    found = run.evaluate(value)
    for target in targets:
        expressions.assign(run, target, found)


def augmented(run: Run, node: ast.AugAssign) -> None:
    name = operators.NAMES[type(node.op)]
    current = expressions.HANDLERS[type(node.target)](run, node.target)
    given = run.evaluate(node.value)

    def apply(one: Value) -> Value:
        if isinstance(one, List | Dict):
            method = {"add": "extend", "or": "update"}.get(name, "__other__")
            run.invoke(Method(one, method), given)
            return one
        return attributes.use_hook(
            run,
            one,
            f"__i{name}__",
            given,
            otherwise=lambda: operators.binary(run, name, one, given),
        )

    expressions.assign(run, node.target, run.each(current, apply))


def _decorated(run: Run, node: FunctionNode | ast.ClassDef, make: Callable[[], Value]) -> Value:
    outer = run.decorator
    try:
        decorators = []
        for written in node.decorator_list:
            run.decorator = Place(run.scope.source, written)
            decorators.append((run.decorator, run.evaluate(written)))
        run.decorator = outer
        value = make()
        for run.decorator, decorator in reversed(decorators):
            value = run.each(value, partial(_applied, run, decorator))
        return value
    finally:
        run.decorator = outer


def _applied(run: Run, decorator: Value, original: Value) -> Value:
    """A class decorator that was not followed is presumed to keep the class, and perhaps add."""
    result = run.invoke(decorator, original)
    if type(original) is not Class:
        return result

    def keep(option: Value) -> Value:
        if type(option) is not Unknown or classes.may_be_another(run, option):
            return option
        reshape(
            run,
            original,
            option._replace(holds=tuple(h for h in option.holds if h is not original)),
        )
        original.unfollowed = run.decorator
        return original

    return mapped(result, keep)


def function_definition(run: Run, node: FunctionNode) -> None:
    function = expressions.define_function(run, node)
    if run.scope.source.is_stub:
        _stub_function(run, node, function)
    elif not node.decorator_list:
        if (
            run.importing
            and not run.frames
            and not run.scope.source.is_whole(node)
            and re.search(r"=[^,]*\(", header := run.scope.source.header_of(node))
            and changes.stirring(run.scope.module.library, run.scope.source)
            & words(header.partition("=")[2])
        ):
            function.defaults = {
                name: run.evaluate(d) for name, d in calls.default_nodes(function.signature)
            }
        variables.bind_name(run, node.name, function)
    elif last_name(node.decorator_list[0]) == "overload":
        variables.bind_name(run, node.name, Unknown(LOST))
    else:
        # It is made anew, since a decorator may change it.
        _bind(
            run,
            node.name,
            lambda run: _decorated(run, node, lambda: run.make(copy.copy(function), {})),
            *node.decorator_list,
        )


def _stub_function(run: Run, node: FunctionNode, function: Function) -> None:
    """A stub's decorators are known by their names."""
    names = [last_name(decorator) for decorator in node.decorator_list]
    for written in node.decorator_list:
        if last_name(written) == "deprecated" and isinstance(written, ast.Call):
            function.mark = _stub_mark(run, written, node.name)
    earlier = run.contents(run.scope.table).get(f"<overloads of {node.name}>")
    if "overload" in names:
        function.overloads = (*(earlier.overloads if type(earlier) is Function else ()), function)
        run.changing(run.scope.table)[f"<overloads of {node.name}>"] = function
    kinds = {
        "property": "property",
        "cached_property": "property",
        "classmethod": "classmethod",
        "staticmethod": "staticmethod",
    }
    if kind := next((kinds[name] for name in names if name in kinds), None):
        _bind(
            run,
            node.name,
            lambda run: run.invoke(modules.standard(run, f"builtins.{kind}"), function),
        )
    elif not {"setter", "deleter"} & set(names):
        variables.bind_name(run, node.name, function)


def _stub_mark(run: Run, written: ast.Call, name: str) -> Mark | None:
    message = text_of(run.evaluate(written.args[0])) if written.args else ""
    scope, since = run.scope, None
    if (library := scope.module.library).is_standard:
        owner = f"{scope.body.node.name}." if scope.body else ""
        mark = StandardMark(f"{scope.module.name}.{owner}{name}", message)
        if not mark.warns_in(library.archive.version):
            return None
        since = mark.since
    return Mark(message, Place(scope.source, written), warns=False, since=since)


def _bases(run: Run, written: ast.expr, value: Value) -> tuple[Value, ...]:
    """A `Base[T]` that was not followed is presumed to keep the members of `Base`."""
    if isinstance(written, ast.Subscript) and type(value) in (Unknown, Either):
        generic = run.opened(run.evaluate(written.value))
        if type(generic) is Class and not classes.may_be_another(run, value):
            return generic, Unknown(LOST)
    return (value,)


def class_definition(run: Run, node: ast.ClassDef) -> None:
    def make(run: Run) -> Value:
        is_stub = run.scope.source.is_stub
        bases = [b for b in node.bases if not (is_stub and last_name(b) in ("Generic", "Protocol"))]
        if is_stub:  # what is in the brackets may name the class itself
            bases = [base.value if isinstance(base, ast.Subscript) else base for base in bases]
        given = expressions.arguments_of(run, bases, [] if is_stub else node.keywords)
        if len(given.positional) == len(bases):
            pairs = zip(bases, given.positional, strict=True)
            given = given._replace(positional=tuple(b for p in pairs for b in _bases(run, *p)))
        is_tuple = any(
            getattr(base, "name", "") == "typing.NamedTuple" for base in given.positional
        )
        cls = classes.define_class(
            run, node, Arguments((generated_classes.TUPLE,)) if is_tuple else given
        )
        if type(cls) is Class and is_tuple:
            generated_classes.from_annotations(run, cls)
        for written in node.decorator_list if is_stub and type(cls) is Class else ():
            if last_name(written) == "deprecated" and isinstance(written, ast.Call):
                cls.mark = _stub_mark(run, written, node.name)  # type: ignore[union-attr]
        return cls

    def work(run: Run) -> Value:
        return make(run) if run.scope.source.is_stub else _decorated(run, node, lambda: make(run))

    if run.scope.source.is_stub and not run.scope.body:  # a stub may name what it defines later
        scope = run.scope

        def later(run: Run) -> Value:
            run.scope, run.node = scope, node
            return make(run)

        variables.bind_name(run, node.name, Lazy(later, scope.module))
    else:
        _bind(run, node.name, work, node)
