"""Calling a function of the release: binding its arguments, and following its body or not."""

import ast
import re
from collections.abc import Callable

from kronos_council.evidence.code.parsing import walk
from kronos_council.evidence.reading import outside, warning_calls
from kronos_council.evidence.reading.annotations import annotated
from kronos_council.evidence.reading.changes import reflects, stirring
from kronos_council.evidence.reading.containers import disturb, further, reshape, store
from kronos_council.evidence.reading.outcomes import Frame
from kronos_council.evidence.reading.outline import CHANGE, WARNS
from kronos_council.evidence.reading.paths import Stop
from kronos_council.evidence.reading.run import Run, Way
from kronos_council.evidence.reading.staleness import unsettle
from kronos_council.evidence.reading.syntax import FunctionNode, Source, words
from kronos_council.evidence.reading.values import (
    ASKED,
    CALLER,
    CONSTANTS,
    GAP,
    LOST,
    OUTSIDE,
    REQUIRED,
    STIRRED,
    UNREAD,
    UNSET,
    WILD_KEYS,
    WILD_VALUES,
    Arguments,
    Bound,
    Class,
    Contents,
    Dict,
    Function,
    Instance,
    Items,
    Lazy,
    List,
    Native,
    Scope,
    Suspended,
    Table,
    Unknown,
    Value,
    blend,
    by_caller,
    covers,
    if_set,
    join,
    may_be_unset,
    scalar,
)
from kronos_council.evidence.reading.warning_reach import could_warn
from kronos_council.evidence.remembering import remembered

MAX_DEPTH = 24
MAX_RECURSION = 4
MAX_IMPORT_DEPTH = 7
MAX_ASIDE_DEPTH = 2
MAX_ASIDE_STEPS = 2_000
YIELDED, PARTLY, CODE_OF = "<yielded>", "<partly>", "<code of>"
_REMOVES_GLOBAL = re.compile(r"del globals\(\)|globals\(\)\.(?:pop|clear)")
_SETS = re.compile(rf"(?<!def __)setattr|__dict__{CHANGE}")
_REMOVES = re.compile(r"\bdel |\.(?:pop|remove|clear)")


def call_function(run: Run, function: Function, arguments: Arguments) -> Value:
    source = function.scope.source
    if source.is_stub:
        return _call_stub(run, function, arguments)
    warning_calls.marked(run, function.mark)
    if not has_own_code(run, function):
        outside.note_forwarded(run, arguments)
        return run.lose("unfollowed", function, *arguments.all)
    if not source.archive and len(run.frames) > MAX_DEPTH + 4:
        return run.lose("cut_short", *arguments.all)
    if source.archive and not _is_worth_following(run, function, arguments):
        return _skip(run, function, arguments)
    node = source.whole(function.node)
    parameters = bind_arguments(run, function, arguments)
    scope = Scope(run.make(Table(), parameters), function.scope.module, source, function.scope)
    scope.function = function
    if yields(function):
        return suspend(run, scope, lambda run: _enter(run, scope, lambda: run.execute(node.body)))
    if isinstance(node, ast.AsyncFunctionDef):
        return run.make(
            Suspended(lambda run, _: _enter(run, scope, lambda: run.execute(node.body))), {}
        )
    if not run.importing or run.frames or run.guarded:
        result = _enter(run, scope, lambda: run.execute(node.body))
        if is_cached(run, function):
            unsettle(run, result)  # earlier calls were given the same one
        return result
    before, left = run.split(run.state), len(run.exits)
    try:
        return _enter(run, scope, lambda: run.execute(node.body))
    except Stop:  # a published module is likelier to work than we are to be right
        run.state, run.exits[left:] = before, []
        run.gap("may_raise", GAP)
        return _skip(run, function, arguments)


def is_cached(run: Run, function: Value) -> bool:
    return type(function) is Function and "cache_parameters" in run.contents(function)


def has_own_code(run: Run, function: Function) -> bool:
    code = run.contents(function).get("__code__", UNSET)
    return code is UNSET or (type(code) is Instance and run.get(code, CODE_OF) is function)


def _enter(run: Run, scope: Scope, body: Way) -> Value:
    assert scope.function
    outer, was_aside = (run.scope, run.node, run.guarded), run.state.aside
    depth = run.depth + bool(scope.source.archive and not scope.function.scope.function)
    run.frames.append(
        Frame(scope.function, scope.table.initial, run.scope, run.place, was_aside, depth)
    )
    run.scope, run.guarded = scope, False
    try:
        value = run.until(body, "return")
    finally:
        run.frames.pop()
        run.scope, run.node, run.guarded = outer
    # If the plain path failed in there, what is left takes its place, with any gap that it has.
    run.state.aside = was_aside
    if not scope.captured:
        run.state.heap.pop(scope.table, None)
        run.state.owned.discard(scope.table)
    return value


def suspend(run: Run, scope: Scope, body: Callable[[Run], Value]) -> Suspended:
    """A generator. It is followed all at once, and gives the list of what it yields."""

    def resume(run: Run, partly: bool) -> Value:
        if (started := run.get(generator, "started")) is True or (partly and started is not UNSET):
            return run.unknown(run.get(scope.table, YIELDED), origin=0)
        yielded = run.new_list(Items())
        run.changing(generator)["started"] = True
        run.changing(scope.table).update({YIELDED: yielded, PARTLY: partly or started is not UNSET})
        was_aside = run.state.aside
        run.until(lambda: body(run), "yield")
        run.state.aside = was_aside
        return yielded if started is UNSET else blend(yielded)

    def replay(run: Run) -> None:
        run.changing(scope.table).update({YIELDED: run.new_list(Items()), PARTLY: False})
        body(run)

    scope.captured = True
    generator = run.make(Suspended(resume, replay), {"function": scope.function})
    return generator


def revisit(run: Run, generator: Value) -> None:
    """What its user did between its turns may lead a generator to warn, so it is followed again."""
    if type(generator) is not Suspended or not (replay := generator.replay):
        return
    is_open = not (run.importing or run.hunting or run.state.aside or run.state.gap)
    if is_open and could_warn(run, run.get(generator, "function")):
        state = run.split(run.state)
        run.maybe(lambda: replay(run))
        state.gap, run.state = run.state.gap, state


def yields(function: Function) -> bool:
    return _yields(function.scope.source, function.scope.source.whole(function.node))


@remembered
def _yields(source: Source, node: FunctionNode) -> bool:
    waiting: list[ast.AST] = list(node.body) if "yield" in source.code_of(node) else []
    for part in waiting:
        if isinstance(part, ast.Yield | ast.YieldFrom):
            return True
        if not isinstance(part, FunctionNode | ast.Lambda):
            waiting += ast.iter_child_nodes(part)
    return False


def _is_worth_following(run: Run, function: Function, arguments: Arguments) -> bool:
    outer = run.lazy.parent and run.lazy.parent.run
    depth = len(run.frames) + (len(outer.frames) if outer else 0)
    if run.is_spent and (not run.state.gap or _is_in_question(run, arguments)):
        run.go_further()
    if run.is_spent or depth >= (MAX_IMPORT_DEPTH if run.importing else MAX_DEPTH):
        return False
    if active := sum(frame.function is function for frame in run.frames):
        if active > 1 and (
            not run.is_promising or active >= MAX_RECURSION or _is_repeat(run, function, arguments)
        ):
            return False
        run.state.owned.clear()  # so that what it changes from here is noted
        run.recursions[function] = arguments, run.time
    if (run.asked or run.written) and _carries_asked(run, arguments):
        return run.aside_steps < 4 * MAX_ASIDE_STEPS or not run.state.aside
    if run.hunting and run.depth and not run.sought:
        if run.depth == 1 and function.scope.function is run.frames[0].function:
            return True  # its own inner function may be what makes the result
        is_near = (
            function.scope.function
            or function.node.name in ("__init__", "__new__")
            or WARNS.search(function.node.name + function.scope.source.code_of(function.node))
        )
        return bool(is_near) and not run.state.aside and run.depth < 5 and could_warn(run, function)
    if not run.state.aside:
        return not _is_beside_the_point(run, function, arguments)
    depth = sum(
        frame.aside and frame.function.scope.source.archive is not None for frame in run.frames
    )
    return (
        depth < MAX_ASIDE_DEPTH and run.aside_steps < MAX_ASIDE_STEPS and could_warn(run, function)
    )


def _is_in_question(run: Run, arguments: Arguments) -> bool:
    """Whether the call is still among the wrappers, or passes on a keyword in question."""
    return not run.depth or not run.asked.keys().isdisjoint(arguments.keywords)


def _is_repeat(run: Run, function: Function, arguments: Arguments) -> bool:
    """Whether a function that is being followed can do nothing new by going round again."""
    if not any(frame.function is function for frame in run.frames):
        return False
    if any(map(by_caller, arguments.all)):
        return True
    earlier, time = run.recursions.get(function, (None, 0))
    return (
        earlier is not None
        and sum(frame.function is function for frame in run.frames) > 1
        and len(earlier.positional) == len(arguments.positional)
        and list(earlier.keywords) == list(arguments.keywords)
        and all(map(covers, earlier.all, arguments.all))
        and all(t.maker is run.lazy and t.born > time for t in run.state.changed_since(time))
    )


def _is_beside_the_point(run: Run, function: Function, arguments: Arguments) -> bool:
    """Whether it is a long helper that only works on the caller's values, and cannot warn."""
    node, given = function.node, arguments.all
    return (
        run.depth > 0
        and not run.sought
        and (node.end_lineno or 0) - node.lineno > 8
        and node.name not in ("__init__", "__new__", "__getattribute__", "__getattr__", "__get__")
        and any(by_caller(value) for value in given)
        and not _could_warn(run, function, arguments)
    )


def _could_warn(run: Run, function: Function, arguments: Arguments) -> bool:
    return any(could_warn(run, each) for each in (function, *_callables(arguments.all)))


def _callables(values: tuple[Value, ...]) -> list[Value]:
    return [value for value in values if isinstance(value, Function | Bound | Class)]


def _carries_asked(run: Run, arguments: Arguments) -> bool:
    return any(
        (type(value) is Unknown and value.origin & ASKED)
        or (type(value) is str and value in run.written)
        or any(name in arguments.keywords for name in run.asked)
        for value in outside.reached(run, arguments.all)
    )


def _skip(run: Run, function: Function, arguments: Arguments) -> Value:
    outside.note_forwarded(run, arguments)
    if run.written and not run.hunting and could_warn(run, function):
        outside.note_written(run, arguments, "cut_short", function.node.name)
    is_minor = run.state.aside or run.hunting or _is_beside_the_point(run, function, arguments)
    if is_minor or _is_repeat(run, function, arguments):
        result = run.unknown(scalar(*arguments.all), origin=CALLER if is_minor else 0)
    else:
        if can_warn := _could_warn(run, function, arguments):
            run.gap("cut_short", function.node.name)
        result = run.unknown(function, *arguments.all, origin=LOST if can_warn else OUTSIDE)
        run.blurred = True
    code, names = function.scope.source.code_of(function.node), function.scope.module.library.names
    removes = not is_minor and bool(_REMOVES.search(code))
    sets = not run.state.aside and (names.has("sets", function.node.name) or _SETS.search(code))
    for each in (function, *_callables(arguments.all)):
        let_stir(run, each.function if type(each) is Bound else each, result)
    if run.importing and names.has("meddles", function.node.name) and _may_meddle(function):
        reshape(run, (run.frames[0].caller if run.frames else run.scope).module, result)
    for value in arguments.all:
        disturb(run, value, result, removes=removes)
        if not is_minor:
            unsettle(run, value)
        if sets:
            reshape(run, value, result)
    return result


def let_stir(run: Run, function: Value, result: Unknown) -> None:
    """It was not followed, so no later reader may trust the variables that it can change."""
    if type(function) is not Function or function.scope.module.maker is not run.lazy:
        return
    if not outside.could_stir(function):
        return
    module, source = function.scope.module, function.scope.source
    run.changing(module)[STIRRED] = True
    if _may_reflect(run, function):
        reshape(run, module, result)
        if _REMOVES_GLOBAL.search(source.function_code):
            store(run, module, scalar(), UNSET)


def _may_reflect(run: Run, function: Function) -> bool:
    """Whether it can reach its module's namespace, by itself or through what it names."""
    module, source, own = function.scope.module, function.scope.source, function.node.name
    reaching = {name.lstrip(".") for name in stirring(module.library, source, "<namespace>")}
    if own not in reaching:
        return False
    # All that one top-level block defines is listed together, so its own words must bear that out.
    code, bound = source.code_of(function.node), run.contents(module)
    if function.scope.table is not module or reflects(source, code):
        return True
    parts = walk(source.whole(function.node))
    assigned = {p.id for p in parts if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Store)}
    named = {p.id for p in parts if isinstance(p, ast.Name) and p.id in bound}
    named |= {p.id for p in parts if isinstance(p, ast.Name)} - assigned
    named |= {p.attr for p in parts if isinstance(p, ast.Attribute)}
    return any(type(bound.get(name)) is not Native for name in (named & reaching) - {own})


def _may_meddle(function: Function) -> bool:
    """Whether its own words bear out the index, which knows it only by its name."""
    code = function.scope.source.code_of(function.node)
    names = function.scope.module.library.names
    return bool(
        reflects(function.scope.source, code)
        or re.search("modules|_getframe|getmodule|import_module", code)
    ) or any(names.has("meddles", word) for word in words(code.partition("(")[2]))


def _call_stub(run: Run, function: Function, arguments: Arguments) -> Value:
    """A stub tells which keywords there are, what is marked and what is returned."""
    forms = [
        (form, form.scope.source.whole(form.node)) for form in function.overloads or (function,)
    ]
    for name, value in arguments.keywords.items():
        if named := [
            (f, n) for f, n in forms if name in {a.arg for a in (*n.args.args, *n.args.kwonlyargs)}
        ]:
            forms = named
            run.keyword_was("taken", name, value)
    if all(form.mark for form, _ in forms):
        warning_calls.marked(run, forms[0][0].mark)
    if not any(frame.function.scope.source.archive for frame in run.frames):
        run.gap("compiled", place=function.place)
    outside.note_written(run, arguments, "value_compiled", function.node.name)
    is_descriptor = function.node.name in ("__get__", "__set__")  # it only stores or fetches
    # As with the standard library's, a constructor does not use the object that it is making.
    handed = arguments.all[function.node.name == "__init__" and bool(arguments.positional) :]
    result = outside.hand_over(run, handed, UNREAD, calls=not is_descriptor)
    if len(handed) < len(arguments.all):
        outside.hand_over(run, arguments.all[:1], UNREAD, calls=False)
    returned = {ast.dump(node.returns) if node.returns else "" for _, node in forms}
    if len(returned) > 1 or not (run.sought or not run.frames):
        return result
    return if_set(annotated(run, function.scope, forms[0][1].returns, arguments.get(0)), result)


def defaults_of(run: Run, function: Function) -> dict[str, Value]:
    """Its defaults as written, or as they were assigned to it since."""
    written, contents = _written_defaults(function), run.contents(function)
    if "__defaults__" not in contents and "__kwdefaults__" not in contents:
        return written
    signature = function.signature
    in_order = [parameter.arg for parameter in (*signature.posonlyargs, *signature.args)]
    by_name = [parameter.arg for parameter in signature.kwonlyargs]
    found: dict[str, Value] = {}
    for names, key in ((in_order, "__defaults__"), (by_name, "__kwdefaults__")):
        given = run.get(function, key) if key in contents else UNSET
        if type(given) is Items and given.rest is UNSET:
            found |= zip(reversed(names), reversed(given.values), strict=False)
        elif type(given) is Dict and WILD_KEYS not in (held := run.contents(given.table)):
            found |= {name: held[name] for name in names if name in held}
        elif given is UNSET:
            found |= {name: written[name] for name in names if name in written}
        elif given is not None:
            found |= {name: blend(origin=LOST) for name in names if name in written}
    return found


def _written_defaults(function: Function) -> dict[str, Value]:
    """Those of an outermost function are worked out only when a call needs them."""
    if function.defaults is None:
        function.defaults = {}
        for name, node in default_nodes(function.signature):

            def work(run: Run, node: ast.expr = node) -> Value:
                home = function.scope
                run.scope = Scope(run.make(Table(), function.seen), home.module, home.source, home)
                return run.evaluate(node)

            function.defaults[name] = (
                node.value if isinstance(node, ast.Constant) else Lazy(work, function.maker.owner)
            )
    return function.defaults


def default_nodes(signature: ast.arguments) -> list[tuple[str, ast.expr]]:
    positional = [*signature.posonlyargs, *signature.args]
    pairs = (
        *zip(reversed(positional), reversed(signature.defaults), strict=False),
        *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
    )
    return [(parameter.arg, node) for parameter, node in pairs if node]


def bind_arguments(run: Run, function: Function, arguments: Arguments) -> Contents:
    signature = function.signature
    if arguments.more is REQUIRED and signature.vararg and signature.kwarg:
        arguments = _with_required_keywords(run, function, arguments)
    positional, keywords, more, more_keywords = arguments
    in_order = [parameter.arg for parameter in (*signature.posonlyargs, *signature.args)]
    by_name = [parameter.arg for parameter in (*signature.args, *signature.kwonlyargs)]
    bound: Contents = dict(zip(in_order, positional, strict=False))
    extra: Contents = {}
    required: dict[str, bool] = {}
    defaults = defaults_of(run, function)
    if (
        more is REQUIRED
        and signature.vararg
        and len(positional) >= len(in_order)
        and _wraps_what_needs_no_more(run, function, arguments)
    ):
        more = UNSET
    if signature.vararg:
        bound[signature.vararg.arg] = Items(positional[len(in_order) :], more)
        if more is REQUIRED and not run.outcome.is_watched:
            run.outcome.is_watched = _may_complain(function)
    elif len(positional) > len(in_order):
        run.fail(
            TypeError,
            f"{function.node.name}() takes no more than {len(in_order)} positional arguments",
        )

    def default(name: str) -> Value:
        value = run.force(defaults[name])
        if isinstance(value, Dict | List) and re.search(
            rf"\b{name}{CHANGE}", function.scope.source.code_of(function.node)
        ):
            disturb(run, value, blend(), removes=False)  # earlier calls share it
        return value

    for name, value in keywords.items():
        if name in by_name and name not in bound:
            run.keyword_was("taken", name, if_set(value))
            if name in defaults and type(value) is Unknown and value.unlike:
                value = _other_than(value, default(name))
            bound[name] = (
                if_set(value, default(name) if name in defaults else blend(value))
                if may_be_unset(value)
                else value
            )
        elif signature.kwarg and name not in by_name:
            extra[name] = value
        elif may_be_unset(value):
            run.unknown(value)
        else:
            run.keyword_was("rejected", name, value)
            how = "multiple values for" if name in by_name else "an unexpected keyword"
            run.fail(TypeError, f"{function.node.name}() got {how} argument '{name}'")
    for name in dict.fromkeys((*in_order, *by_name)):
        if name in bound:
            continue
        given = (
            [further(Items((), more))]
            if more is REQUIRED or (more is not UNSET and name in in_order)
            else []
        )
        given += [more_keywords] * (more_keywords is not UNSET and name in by_name)
        if name in defaults:
            bound[name] = default(name)
            for other in given[more is REQUIRED :]:
                bound[name] = join(bound[name], other, aside=by_caller(other))
        elif given:
            bound[name] = given[0] if len(given) == 1 else join(*given)
            if more is REQUIRED and not run.state.aside:
                required[name] = name in in_order
        else:
            run.fail(TypeError, f"{function.node.name}() is missing the required argument '{name}'")
    run.outcome.required = max(run.outcome.required, required, key=len)
    if signature.kwarg:
        if more_keywords is not UNSET:
            extra |= {WILD_KEYS: scalar(more_keywords), WILD_VALUES: more_keywords}
        bound[signature.kwarg.arg] = run.new_dict(extra)
    if more_keywords is not UNSET or more not in (UNSET, REQUIRED):
        run.unknown(more, more_keywords)
    return bound


def _may_complain(function: Function) -> bool:
    """Whether it speaks of warning, or calls a function that can give one itself."""
    code, names = function.scope.source.code_of(function.node), function.scope.module.library.names
    called = re.findall(r"(\w+)\(", code.partition("(")[2])
    return bool(WARNS.search(code)) or any(names.has("complains", name) for name in called)


def _with_required_keywords(run: Run, wrapper: Function, arguments: Arguments) -> Arguments:
    """A plain call of a wrapper names the keyword-only arguments that what it wraps requires."""
    inner = run.get(wrapper, "__wrapped__")
    if type(inner) is not Function or run.frames:
        return arguments
    names = (p.arg for p in inner.signature.kwonlyargs)
    required = {name: Unknown(CALLER) for name in names if name not in defaults_of(run, inner)}
    return arguments._replace(keywords={**required, **arguments.keywords})


def _wraps_what_needs_no_more(run: Run, wrapper: Function, arguments: Arguments) -> bool:
    inner = run.get(wrapper, "__wrapped__")
    if type(inner) is not Function:
        return False
    signature = inner.signature
    if "__wrapped__" in run.contents(inner) and signature.vararg:
        return inner is not wrapper and _wraps_what_needs_no_more(run, inner, arguments)
    left = [*signature.posonlyargs, *signature.args][len(arguments.positional) :]
    given = {*arguments.keywords, *defaults_of(run, inner)}
    return not signature.vararg and all(p.arg in given for p in (*left, *signature.kwonlyargs))


def _other_than(asked: Unknown, default: Value) -> Value:
    """The value of a keyword that is asked about alone: anything but its default."""
    if isinstance(default, bool):
        return not default
    is_true = type(default) in CONSTANTS and default
    return asked._replace(unlike=(None, default, *[""] * (not is_true and "" in asked.unlike)))
