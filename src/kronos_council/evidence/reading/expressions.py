"""Following expressions, and assigning to targets."""

import ast
from collections.abc import Callable, Sequence
from typing import Any

from kronos_council.evidence.reading import (
    attribute_setting,
    attributes,
    borrowed,
    calls,
    item_access,
    loops,
    operators,
    outside,
    variables,
)
from kronos_council.evidence.reading.containers import (
    MAX_CONSTANT_SIZE,
    as_set,
    computed,
    concatenated,
    disturb,
    element,
    further,
    items_of,
    merge_into,
    store,
)
from kronos_council.evidence.reading.item_access import iterate
from kronos_council.evidence.reading.operators import NAMES, truth
from kronos_council.evidence.reading.paths import Exit
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.syntax import FunctionNode, last_name, words
from kronos_council.evidence.reading.values import (
    CONSTANTS,
    GAP,
    ITEMS,
    KNOWN_USUALLY,
    LOST,
    OUTSIDE,
    UNSET,
    WILD_KEYS,
    WILD_VALUES,
    Arguments,
    Dict,
    Either,
    Function,
    Instance,
    Items,
    List,
    Method,
    Native,
    Scope,
    Suspended,
    Unknown,
    Value,
    any_of,
    blend,
    by_caller,
    choice,
    mapped,
    options,
    scalar,
    text_of,
)

LABELS = ("__doc__", "__module__")
"""Setting these at import is passed over: finding what to set them on would read many modules."""


def _attribute(run: Run, node: ast.Attribute) -> Value:
    holder = run.evaluate(node.value)
    if (
        type(holder) is Either
        and node.attr in ("major", "minor")
        and type(holder.options[0]) is Items
    ):
        return item_access.subscript(
            run, holder, int(node.attr == "minor")
        )  # of `sys.version_info`
    outside.may_fetch(run, holder, node.attr)
    value = attributes.attribute(run, holder, run.scope.mangled(node.attr))
    if run.thorough:
        borrowed.note_standard(run, value)
    return value


def sequence(run: Run, nodes: Sequence[ast.expr]) -> Items:
    values: list[Value] = []
    items = Items()
    for node in nodes:
        if isinstance(node, ast.Starred):
            items = concatenated(
                concatenated(items, Items(tuple(values))), iterate(run, run.evaluate(node.value))
            )
            values = []
        else:
            values.append(run.evaluate(node))
    return concatenated(items, Items(tuple(values))) if values else items


def _set(run: Run, node: ast.Set) -> Value:
    outside.touch(run, [items := sequence(run, node.elts)], "__hash__", "__eq__")
    return run.new_list(as_set(items), "set")


def _dict(run: Run, node: ast.Dict) -> Value:
    made = run.new_dict({})
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:
            _spread(run, made, run.evaluate(value))
        else:
            found = run.evaluate(key)
            held = (
                variables.raw(run, value.id) if isinstance(value, ast.Name) else run.evaluate(value)
            )
            item_access.set_item(run, made, found, held) if type(found) not in CONSTANTS else store(
                run, made.table, found, held
            )
    return made


def _spread(run: Run, into: Dict, mapping: Value) -> None:
    def spread(one: Value) -> None:
        if type(one) is Dict:
            merge_into(run, into.table, one.table)
        else:
            outside.touch(run, [one], "keys", "__getitem__", "__iter__")
            store(run, into.table, scalar(one), run.unknown(one))

    run.each(mapping, spread)


def arguments_of(
    run: Run, positional: Sequence[ast.expr], named: Sequence[ast.keyword]
) -> Arguments:
    values, more = sequence(run, positional)
    keywords: dict[str, Value] = {}
    more_keywords: Value = UNSET
    for keyword in named:
        value = run.evaluate(keyword.value)
        given: dict[Any, Value] = {keyword.arg: value}
        if keyword.arg is None:
            _spread(run, spread := run.new_dict({}), value)
            given = run.contents(spread.table)
            if WILD_KEYS in given:
                wild = given[WILD_VALUES]
                more_keywords = any_of(
                    (
                        more_keywords,
                        blend(wild, scalar(given[WILD_KEYS]))
                        if by_caller(given[WILD_KEYS])
                        else wild,
                    )
                )
        for name, held in given.items():
            if isinstance(name, str) and held is not UNSET:
                if name in keywords and UNSET not in (*options(held), *options(keywords[name])):
                    run.keyword_was("rejected", name, run.asked.get(name, UNSET))
                    run.fail(
                        TypeError, f"the call got multiple values for keyword argument '{name}'"
                    )
                keywords[name] = (
                    run.force(held)
                    if name not in keywords
                    else any_of((keywords[name], run.force(held)))
                )
    return Arguments(values, keywords, more, more_keywords)


def _may_evaluate(run: Run, node: ast.expr) -> None:
    """A type whose value does not matter is looked up only if that could warn."""

    def check() -> None:
        outside.touch(run, [run.evaluate(node)], "__instancecheck__")

    if run.importing or run.hunting or run.state.aside or not run.scope.source.archive:
        return
    runs_code = any(isinstance(part, ast.Attribute | ast.Call) for part in ast.walk(node))
    if runs_code or run.scope.module.library.names.has("defines", "__instancecheck__"):
        run.maybe(check)


def _call(run: Run, node: ast.Call) -> Value:
    risks, callee = run.risks, run.evaluate(node.func)
    run.risks = (
        risks if type(callee) is Native and isinstance(node.func, ast.Attribute) else run.risks
    )
    if type(callee) is Native and len(node.args) == 2 and not isinstance(node.args[0], ast.Starred):
        # Classes that cannot change the result are not looked up, which would read their modules.
        if callee.name == "typing.cast":
            _may_evaluate(run, node.args[0])
            return run.evaluate(node.args[1])
        if callee.name == "builtins.isinstance":
            value = run.evaluate(node.args[0])
            is_open = type(value) is Unknown and not any(type(u) is Instance for u in value.unlike)
            if not is_open:
                return run.invoke(callee, value, run.evaluate(node.args[1]))
            _may_evaluate(run, node.args[1])
            return scalar(value, usually=False)
    if (
        run.importing
        and callee == Native("builtins.setattr", setattr)
        and len(node.args) == 3
        and getattr(node.args[1], "value", "") in LABELS
    ):
        return None
    arguments = arguments_of(run, node.args, node.keywords)
    statement, run.node = run.node, node
    try:
        return run.call(callee, arguments)
    finally:
        run.node = statement


def _bool_op(run: Run, node: ast.BoolOp, at: int = 0) -> Value:
    value = run.evaluate(node.values[at])
    if at + 1 == len(node.values):
        return value
    goes_on, stops = (
        (lambda: _bool_op(run, node, at + 1)),
        (lambda: _narrowed(value, isinstance(node.op, ast.Or))),
    )
    return run.branch(
        truth(run, value), *((stops, goes_on) if isinstance(node.op, ast.Or) else (goes_on, stops))
    )


def _narrowed(value: Value, is_true: bool) -> Value:
    """The value, given that it is true or that it is false."""
    if type(value) is Unknown:
        return value._replace(
            usually=is_true,
            name=value.name * (value.name != KNOWN_USUALLY or value.usually is is_true),
        )
    kept = [o for o in options(value) if (bool(o) is is_true if type(o) in CONSTANTS else True)]
    return (
        value
        if len(kept) == len(options(value))
        else choice(kept[:1], kept)
        if by_caller(value)
        else choice(kept)
    )


def test(run: Run, node: ast.expr, yes: Callable[[], Value], no: Callable[[], Value]) -> Value:
    """Follow whichever of two ways a condition leads."""
    return run.branch(truth(run, run.evaluate(node)), yes, no)


def _compare(run: Run, node: ast.Compare, at: int = 0, left: Value = UNSET) -> Value:
    left = run.evaluate(node.left) if left is UNSET else left
    right = run.evaluate(node.comparators[at])
    answer = operators.compare(run, node.ops[at], left, right)
    if at + 1 == len(node.ops):
        return answer
    return run.branch(truth(run, answer), lambda: _compare(run, node, at + 1, right), lambda: False)


def _unary(run: Run, node: ast.UnaryOp) -> Value:
    value = run.evaluate(node.operand)
    if isinstance(node.op, ast.Not):
        return operators.negated(run, value)
    name = f"__{NAMES[type(node.op)]}__"

    def apply(one: Value) -> Value:
        if isinstance(one, int | float):
            return computed(run, lambda number: getattr(number, name)(), one)
        outside.touch(run, [one] * (type(one) is Unknown), name)
        return attributes.use_hook(run, one, name, otherwise=lambda: run.unknown(one))

    return run.each(value, apply)


def _joined(run: Run, node: ast.JoinedStr) -> Value:
    parts = [run.evaluate(part) for part in node.values]
    text = "".join(
        part if isinstance(part, str) else text_of(part) if type(part) is Unknown else GAP
        for part in parts
    )
    if len(text) > MAX_CONSTANT_SIZE:
        return scalar()
    if (
        sum(type(part) is not str for part in parts) == 1
        and type(varying := next(p for p in parts if type(p) is not str)) is Either
    ):
        return mapped(
            varying,
            lambda o: (
                "".join(p if type(p) is str else o for p in parts)
                if isinstance(o, str)
                else scalar(o, text=text)
            ),
        )
    return text if all(isinstance(part, str) for part in parts) else scalar(*parts, text=text)


def _formatted(run: Run, node: ast.FormattedValue) -> Value:
    value = run.evaluate(node.value)
    text = operators.as_text(
        run, value, "__str__" if node.conversion in (-1, ord("s")) else "__repr__"
    )
    return scalar(text, run.evaluate(node.format_spec), text=GAP) if node.format_spec else text


def define_function(run: Run, node: FunctionNode) -> Function:
    scope = run.scope
    function = run.make(Function(node, scope), {})
    function.decorator, scope.captured = run.decorator, True
    if scope.source.is_whole(node):
        written = calls.default_nodes(function.signature)
        function.defaults = {name: run.evaluate(d) for name, d in written}
        if scope.function and "import annotations" not in scope.source.code:
            annotations = (getattr(part, "annotation", None) for part in ast.walk(node.args))
            for annotation in filter(None, (*annotations, node.returns)):
                _may_evaluate(run, annotation)
    elif "=" in (header := scope.source.header_of(node)):
        named = words(header.partition("=")[2])
        for table in (scope.module, scope.table):
            contents = run.contents(table)
            function.seen.update({name: contents[name] for name in contents.keys() & named})
    return function


def _lambda(run: Run, node: ast.Lambda) -> Value:
    body = ast.copy_location(ast.Return(node.body), node.body)
    function = ast.FunctionDef(
        name="<lambda>", args=node.args, body=[body], decorator_list=[], returns=None
    )  # type: ignore[call-overload,unused-ignore]
    return define_function(run, ast.copy_location(function, node))


def _comprehend(
    run: Run,
    scope: Scope,
    first: Value,
    clauses: list[ast.comprehension],
    emit: Callable[[], Value],
    *,
    partly: bool = False,
) -> None:
    def go(at: int) -> Value:
        if at == len(clauses):
            return emit()
        clause = clauses[at]

        def filtered(number: int = 0) -> Value:
            if number == len(clause.ifs):
                return go(at + 1)
            return test(run, clause.ifs[number], lambda: filtered(number + 1), lambda: None)

        def turn(value: Value) -> Value:
            assign(run, clause.target, value)
            return filtered()

        loops.for_each(
            run, iterate(run, run.evaluate(clause.iter) if at else first, partly=partly), turn
        )
        return None

    outer, run.scope = run.scope, scope
    try:
        go(0)
    finally:
        run.scope = outer


def _comprehension(run: Run, node: ast.ListComp | ast.SetComp | ast.DictComp) -> Value:
    first = run.evaluate(node.generators[0].iter)
    made = (
        run.new_dict({})
        if isinstance(node, ast.DictComp)
        else run.new_list(Items(), "set" if isinstance(node, ast.SetComp) else "list")
    )

    def emit() -> Value:
        if isinstance(node, ast.DictComp):
            item_access.set_item(run, made, run.evaluate(node.key), run.evaluate(node.value))
            return None
        return run.invoke(
            Method(made, "add" if isinstance(node, ast.SetComp) else "append"),
            run.evaluate(node.elt),
        )

    _comprehend(run, variables.enclose(run), first, node.generators, emit)
    return made


def _generator(run: Run, node: ast.GeneratorExp) -> Value:
    first, scope = run.evaluate(node.generators[0].iter), variables.enclose(run)

    def body(run: Run) -> None:
        partly = run.get(scope.table, calls.PARTLY) is True
        _comprehend(
            run,
            scope,
            first,
            node.generators,
            lambda: _give(run, scope, Items((run.evaluate(node.elt),))),
            partly=partly,
        )

    return calls.suspend(run, scope, body)


def _give(run: Run, scope: Scope, items: Items) -> Value:
    yielded = run.get(scope.table, calls.YIELDED)
    is_first = type(yielded) is List and not items_of(run, yielded).values
    if type(yielded) is List:
        run.changing(yielded.table)[ITEMS] = concatenated(items_of(run, yielded), items)
    if run.get(scope.table, calls.PARTLY) is not False and is_first:
        run.exits.append(Exit("yield", None, run.split(run.state), run.place, 0))
    return scalar()


def _yield(run: Run, node: ast.Yield | ast.YieldFrom) -> Value:
    value = run.evaluate(node.value) if node.value else None
    partly = run.get(run.scope.table, calls.PARTLY) is not False
    if isinstance(node, ast.YieldFrom):
        _give(run, run.scope, iterate(run, value, partly=partly))
        return blend(origin=LOST)
    sent, function = _give(run, run.scope, Items((value,))), run.scope.function
    if function and any("contextmanager" in last_name(d) for d in function.node.decorator_list):
        run.risks |= OUTSIDE  # the body of the `with` may fail, or change what it shares with this
        for shared in (value, *run.scope.table.initial.values()):
            if type(shared) is Dict:
                disturb(run, shared, scalar(), removes=False, deep=False)
    return sent


def awaited(run: Run, value: Value) -> Value:
    def wait(one: Value) -> Value:
        if type(one) is Suspended:
            return one.resume(run, False)
        outside.touch(run, [one], "__await__")
        return run.unknown(one)

    return run.each(value, wait)


def _named(run: Run, node: ast.NamedExpr) -> Value:
    value, scope = run.evaluate(node.value), run.scope
    while scope.inner and scope.parent:
        scope = scope.parent
    variables.bind_name(run, node.target.id, value, scope)
    return value


def _slice(run: Run, node: ast.Slice) -> Value:
    bounds = (run.evaluate(part) if part else None for part in (node.lower, node.upper, node.step))
    return Items((item_access.SLICE, *bounds))


def assign(run: Run, target: ast.expr, value: Value) -> None:
    """Assign to a target, or delete it if the value is unset."""
    if isinstance(target, ast.Name):
        variables.bind_name(run, target.id, value)
    elif isinstance(target, ast.Attribute):
        attribute_setting.assign(
            run, run.evaluate(target.value), run.scope.mangled(target.attr), value
        )
    elif isinstance(target, ast.Subscript):
        item_access.set_item(run, run.evaluate(target.value), run.evaluate(target.slice), value)
    elif isinstance(target, ast.Tuple | ast.List):
        parts = (
            [UNSET] * len(target.elts)
            if value is UNSET
            else _unpacked(run, target.elts, iterate(run, value))
        )
        for inner, part in zip(target.elts, parts, strict=True):
            assign(run, inner.value if isinstance(inner, ast.Starred) else inner, part)


def _unpacked(run: Run, targets: list[ast.expr], items: Items) -> list[Value]:
    values, rest = items
    star = next((n for n, target in enumerate(targets) if isinstance(target, ast.Starred)), None)
    if rest is UNSET and (
        len(values) != len(targets) if star is None else len(values) < len(targets) - 1
    ):
        run.fail(ValueError)
    if rest is not UNSET:
        run.unknown(rest)
    padded = [*values, *[further(items)] * len(targets)]
    if star is None:
        return padded[: len(targets)]
    after = len(targets) - star - 1
    if rest is UNSET:
        end = len(values) - after
        return [*values[:star], run.new_list(Items(values[star:end])), *values[end:]]
    middle = Items((), element(items)) if after else Items(values[star:], rest)
    return [*padded[:star], run.new_list(middle), *[element(items)] * after]


HANDLERS: dict[type[ast.expr], Callable[[Run, Any], Value]] = {
    ast.Attribute: _attribute,
    ast.Await: lambda run, node: awaited(run, run.evaluate(node.value)),
    ast.BinOp: lambda run, node: operators.binary(
        run, NAMES[type(node.op)], run.evaluate(node.left), run.evaluate(node.right)
    ),
    ast.BoolOp: _bool_op,
    ast.Call: _call,
    ast.Compare: _compare,
    ast.Constant: lambda _, node: node.value,
    ast.Dict: _dict,
    ast.DictComp: _comprehension,
    ast.FormattedValue: _formatted,
    ast.GeneratorExp: _generator,
    ast.IfExp: lambda run, node: test(
        run, node.test, lambda: run.evaluate(node.body), lambda: run.evaluate(node.orelse)
    ),
    ast.JoinedStr: _joined,
    ast.Lambda: _lambda,
    ast.List: lambda run, node: run.new_list(sequence(run, node.elts)),
    ast.ListComp: _comprehension,
    ast.Name: lambda run, node: variables.load(run, node.id),
    ast.NamedExpr: _named,
    ast.Set: _set,
    ast.SetComp: _comprehension,
    ast.Slice: _slice,
    ast.Subscript: lambda run, node: item_access.subscript(
        run, run.evaluate(node.value), run.evaluate(node.slice)
    ),
    ast.Tuple: lambda run, node: sequence(run, node.elts),
    ast.UnaryOp: _unary,
    ast.Yield: _yield,
    ast.YieldFrom: _yield,
}
