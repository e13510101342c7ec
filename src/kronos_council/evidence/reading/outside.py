"""What happens to values that are handed to code which is not followed."""

import re
from collections.abc import Hashable, Iterable
from functools import cache, partial

from kronos_council.evidence.reading import attributes
from kronos_council.evidence.reading.changes import bodies, changes_by_methods, reflects, stirring
from kronos_council.evidence.reading.containers import disturb, element, items_of, reshape
from kronos_council.evidence.reading.library import Library
from kronos_council.evidence.reading.outcomes import Gap
from kronos_council.evidence.reading.outline import WARNS
from kronos_council.evidence.reading.run import Run, Way
from kronos_council.evidence.reading.staleness import unsettle
from kronos_council.evidence.reading.syntax import FunctionNode, Source, last_name
from kronos_council.evidence.reading.values import (
    ASKED,
    CALLER,
    GAP,
    LOST,
    OUTSIDE,
    UNREAD,
    UNSET,
    Arguments,
    Bound,
    Class,
    Dict,
    Either,
    Function,
    Instance,
    Items,
    Lazy,
    List,
    Method,
    Module,
    Native,
    Suspended,
    Table,
    Unknown,
    Value,
    blend,
    by_caller,
    could_be,
    if_set,
    options,
    scalar,
)
from kronos_council.evidence.reading.warning_calls import HUSHED
from kronos_council.evidence.reading.warning_reach import (
    could_warn,
    has_quiet_form,
    has_warning_handler,
)
from kronos_council.evidence.remembering import remembered

_PROTOCOL = re.compile(
    r"__(?:a?iter|a?next|len|getitem|contains|str|repr|format|hash|eq|lt|call|index|int|float|bool"
    r"|fspath|array|gt|bytes|reversed|missing)__|keys|write|flush|read|readline"
)
_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "divmod", "and", "or")
_NUMERIC = [
    *(f"__{side}{name}__" for name in _ARITHMETIC for side in ("", "r")),
    *(f"__{name}__" for name in ("abs", "neg", "round", "floor", "ceil", "trunc", "le", "ge")),
]
_FURTHER_PROTOCOLS = {
    r"builtins\.(?:sum|abs|round|pow|divmod)|(?:operator|math|statistics|itertools)\..*": _NUMERIC,
    r"enter_(?:async_)?context": ["__enter__", "__exit__", "__aenter__", "__aexit__"],
    r"(?:contextlib\.)?a?closing": ["close", "aclose"],
    r"pickle\..*": ["__reduce__", "__reduce_ex__", "__getstate__", "__getnewargs__"],
    r"builtins\.dir": ["__dir__"],
}
"""What some functions of the standard library call, by their names."""
_ONLY_PROTOCOLS = {
    "builtins.int": ("__int__", "__index__", "__trunc__"),
    "builtins.float": ("__float__", "__index__"),
    "builtins.hash": ("__hash__",),
    "builtins.format": ("__format__", "__str__", "__repr__"),
    "builtins.print": ("__str__", "__repr__", "__bool__", "write", "flush"),
    **{f"builtins.{name}": ("__index__",) for name in ("range", "chr", "hex", "oct", "bin")},
}
"""All that these call. What they give holds nothing of what they were given."""
_STOWS = re.compile(r"append(?:left)?|extend(?:left)?|add|put(?:_nowait)?|insert|set(?:default)?")
_LOGS = re.compile("debug|info|warning|error|exception|critical|log")
_MAKE_TEXT = ("lower", "upper", "strip", "casefold")
_OF_CONTAINERS = [
    *(f"__{name}__" for name in ("getitem", "setitem", "delitem", "contains", "len", "le", "ge")),
    *(f"__{name}__" for name in ("iter", "next", "reversed", "aiter", "anext")),
]
_CONTAINERS = {attributes.native_class(kind) for kind in (list, dict, set)}
FRAME = Native("builtins.frame")
DISPATCHER = "<dispatcher>"
_MAX_REACHED = 10_000


def reached(run: Run, values: Iterable[Value]) -> list[Value]:
    """The values, and all that can be taken out of them."""
    found = list(values)
    seen: set[int] = set()
    for value in found:
        if id(value) in seen:
            continue
        if len(found) > _MAX_REACHED:
            run.gap("too_much")
            break
        seen.add(id(value))
        if isinstance(value, Items | List):
            found += (*(items := items_of(run, value)).values, items.rest)
        elif type(value) is Dict and type(value.table) is Table:
            found += run.contents(value.table).values()
        elif type(value) is Instance and value.cls == FRAME:
            found.append(run.get(value, "f_globals"))
        elif type(value) is Either:
            found += value.options
        elif type(value) is Unknown and not by_caller(value):
            found += value.holds
    return found


def touch(run: Run, values: Iterable[Value], *methods: str, by_unread: bool = False) -> None:
    """Python may call these methods of the values, or else any that it calls unasked."""
    if run.state.aside or run.hunting or (run.importing and not run.lazy.home):
        return  # `_matters` would hold for none of them
    subjects = [one for one in reached(run, values) if isinstance(one, Instance | Class)]
    if not subjects:
        return
    given = scalar(*values)

    @cache  # a table may hold thousands of objects of one class
    def mattering(cls: Class, *, all_do: bool) -> list[str]:
        return [
            name
            for name in methods or _called_unasked(cls)
            for member in options(attributes.class_member(run, cls, name))
            if isinstance(member, Instance | Function | Class)
            and (all_do or _matters(run, member, given))
        ]

    for value in subjects:
        cls = value.cls if isinstance(value, Instance) else value.meta
        # What the methods of the caller's own object go on to do is not claimed.
        is_callers = by_unread and type(value) is Instance and value.given
        if type(cls) is Class:
            for name in mattering(cls, all_do=_holds_warning(run, value)):
                if not is_callers or _complains(cls, name):
                    _may_use(run, value, cls, name, given)
        if type(value) is Instance and not is_callers:
            _may_fetch_fields(run, value)


def _may_fetch_fields(run: Run, subject: Instance) -> None:
    """What Python writes for a data class goes through all of its fields."""
    if type(subject.cls) is Class and "__dataclass_fields__" in run.contents(subject.cls):
        for name in (name for body in bodies(subject.cls) for name in body.annotations):
            _may_use(run, subject, subject.cls, name, None)
        _may_use(run, subject, subject.cls, "__getattribute__", scalar())


@remembered
def _complains(cls: Class, name: str) -> bool:
    """Whether a method speaks of warning, or calls a private helper that warns."""
    for body in bodies(cls):
        if place := body.places.get(name):
            node, names = place.node, body.scope.module.library.names
            if not isinstance(node, FunctionNode):
                return True
            code = place.source.code_of(node) + " ".join(map(last_name, node.decorator_list))
            called = re.findall(r"\b(_[a-z]\w*)\(", code.partition("(")[2])
            return bool(WARNS.search(code)) or any(names.has("complains", c) for c in called)
    return True


def use_as_container(run: Run, subject: Instance) -> None:
    """What a method inherited from `collections.abc` may do with its own object."""
    names = _called_unasked(subject.cls) if type(subject.cls) is Class else []
    touch(run, [subject], *_OF_CONTAINERS, *(name for name in names if name[:2] != "__"))
    unsettle(run, subject)


@remembered
def _called_unasked(cls: Class) -> list[str]:
    """The methods of the common protocols, and those that override the standard library's."""
    inherited = [base.real for base in cls.mro if type(base) is Native and base.real is not object]
    return [
        name
        for name in dict.fromkeys(name for body in bodies(cls) for name in body.places)
        if _PROTOCOL.fullmatch(name) or any(_calls_own(base, name) for base in inherited)
    ]


def _calls_own(base: object, name: str) -> bool:
    """Whether its Python uses a member of this name, or of names that begin as this does."""
    members = vars(base).values() if isinstance(base, type) else ()
    codes = [member.__code__ for member in members if hasattr(member, "__code__")]
    if name.startswith("__"):
        return bool(codes) and name in ("__setitem__", "__delitem__")
    if getattr(base, "__module__", "") in ("io", "_io"):  # compiled, and built on one another
        return hasattr(base, name) or name == "readinto"
    start = name.partition("_")[0] + "_"
    return any(
        name in code.co_names or (start != "_" and start in code.co_consts) for code in codes
    )


def _may_use(run: Run, subject: Value, cls: Value, name: str, given: Unknown | None) -> None:
    """Other code may fetch a member of the subject's class, and call it with what is `given`."""

    def use(member: Value) -> Value:
        found = attributes.bind(run, member, subject, cls)
        result = found if given is None else finish(run, run.call(found, Arguments(more=given)))
        return hand_over(run, (result,), OUTSIDE, changes=False) if "reduce" in name else result

    for member in options(attributes.class_member(run, cls, name)):
        is_code = type(member) is Instance or (given and isinstance(member, Function | Class))
        if is_code and (_matters(run, member, given) or _holds_warning(run, subject)):
            _may_follow(run, (member, subject, given is None), partial(use, member))


def may_fetch(run: Run, holder: Value, name: str) -> None:
    """A value that is not known may be an object that it was made from, and have its property."""
    for held in _behind(run, holder):
        if type(held) is Instance:
            _may_use(run, held, held.cls, name, None)


def may_fetch_any(run: Run, holder: Value, name: Value) -> None:
    """A name that is not known may be that of a property, or be served by a module's hook."""
    if type(holder) is Module and not by_caller(name):
        may_call(run, attributes.module_hook(run, holder), scalar(name))
    elif type(holder) is Instance:
        for member in _warning_members(run, holder, name):
            _may_use(run, holder, holder.cls, member, None)


def may_set(run: Run, holder: Value, name: Value, value: Value) -> None:
    """An assignment that is not followed may reach a setter of the holder, or of what it may be."""
    for held in (holder, *_behind(run, holder)):
        for member in _warning_members(run, held, name) if type(held) is Instance else ():
            found = attributes.class_member(run, attributes.type_of(run, held), member)
            way = partial(
                attributes.use_hook, run, found, "__set__", held, value, otherwise=lambda: None
            )
            _may_follow(run, (found, held, "__set__"), way)


def _warning_members(run: Run, subject: Instance, name: Value) -> list[str]:
    """Those members of its class that could warn, and that a name of the release's may be."""
    if run.importing or run.hunting or run.state.aside or by_caller(name):
        return []
    return [
        member
        for body in bodies(subject.cls)
        for member in body.places
        if could_be(name, member)
        and body.scope.module.library.names.could_warn(member, run.thorough)
    ]


def _behind(run: Run, value: Value) -> list[Value]:
    """What a value that is not known may be."""
    if type(value) is not Unknown or run.state.aside or run.hunting or by_caller(value):
        return []
    return reached(run, (*value.holds, *run.stowed))


def may_call(run: Run, callee: Value, given: Unknown) -> None:
    """Follow a call that other code may make, if it could warn or, at import, bind a name."""
    if _matters(run, callee, given):
        _may_follow(run, callee, lambda: finish(run, run.call(callee, Arguments(more=given))))


def _matters(run: Run, callee: Value, given: Unknown | None) -> bool:
    if not run.importing:
        subject = callee.subject if type(callee) is Bound else None
        return not run.hunting and (could_warn(run, callee) or _holds_warning(run, subject))
    return bool(run.lazy.home and given and not given.origin & UNREAD and could_stir(callee))


def _holds_warning(run: Run, subject: Value) -> bool:
    """Whether an object keeps a function that could warn, which any of its methods may call."""
    if type(subject) is not Instance or run.importing or run.hunting:
        return False
    kept = run.contents(subject).values()
    return any(isinstance(one, Function | Bound) and could_warn(run, one) for one in kept)


def _may_follow(run: Run, key: Hashable, way: Way) -> None:
    """It is followed once for each state of the filters. Its gap stands wherever it recurs."""
    key, earlier = (key, run.get(run.settings, HUSHED)), run.state.gap
    if key not in run.tried:
        run.tried[key] = run.state.gap = None
        run.maybe(way)
        run.tried[key] = run.state.gap
    run.state.gap = earlier or run.tried[key]


def could_stir(callee: Value) -> bool:
    function = callee.function if type(callee) is Bound else callee
    if type(function) is not Function or not function.scope.source.archive:
        return False
    return _stirs(function.scope.module.library, function.scope.source, function.node)


@remembered
def _stirs(library: Library, source: Source, node: FunctionNode) -> bool:
    code = source.code_of(node)
    return not stirring(library, source).isdisjoint(re.findall(r"\.?\w+", code)) or reflects(
        source, code
    )


def finish(run: Run, value: Value) -> Value:
    """Start a generator or coroutine, since a plain use of one does."""
    return run.each(value, lambda one: one.resume(run, True) if type(one) is Suspended else one)


def hand_over(
    run: Run,
    values: tuple[Value, ...],
    origin: int,
    *,
    changes: bool = True,
    calls: bool = True,
    to: str = "",
) -> Unknown:
    """The result of outside code, which may call what it is given and change its containers."""
    result = run.unknown(*values, origin=origin)
    inner = reached(run, values)
    run.spend(len(inner) // 5)
    flags = scalar(*(value for value in inner if type(value) is Unknown), Unknown(result.origin))
    result = result._replace(origin=result.origin | flags.origin & (CALLER | ASKED))
    made = [value for value in inner if type(value) is Instance and not value.given]
    flags = flags._replace(holds=blend(*made).holds)
    for value in inner if calls else ():
        if type(value) is Suspended:
            run.maybe(partial(finish, run, value))
        elif type(value) is Native and value.name.startswith("warnings.warn"):
            run.gap("may_warn", "…")
        elif type(value) is Method:
            disturb(run, value, result, deep=False)
        elif isinstance(value, Function | Bound | Class) and not run.state.aside:
            _note_enclosed(run, value)
            may_call(run, value, flags)
            unsettle(run, value)
            if type(value) is Class and any(name[0] != "_" for name in _called_unasked(value)):
                touch(run, [run.make(Instance(value, given=True), {})])
        elif _is_a_wrapper(run, value) and not run.state.aside:
            may_call(run, value, flags)
    if calls:
        touch(run, values, *_ONLY_PROTOCOLS.get(to, ()), by_unread=bool(origin & UNREAD))
        for callees, methods in _FURTHER_PROTOCOLS.items() if to and result.holds else ():
            if re.fullmatch(callees, to):
                touch(run, values, *methods)
        if to in ("dataclasses.replace", "copy.replace") and type(values[0]) is Instance:
            may_call(run, values[0].cls, flags)
        # A method inherited from outside may call those that the release overrides.
        unsettle(run, values[0] if values else None)
    namespaces = (value for value in inner if type(value) is Dict and type(value.table) is Module)
    for value in (*values, *namespaces) if changes else ():
        disturb(run, value, result)
        if origin & UNREAD and run.importing:
            reshape(run, value, result)
    return scalar(result) if to in _ONLY_PROTOCOLS else result


def _is_a_wrapper(run: Run, value: Value) -> bool:
    """Whether it is a callable object of a stand-in's, such as a `partial`."""
    is_stand_in = type(value) is Instance and not bodies(value.cls)
    return is_stand_in and attributes.hook(run, value, "__call__") is not UNSET


def note_forwarded(run: Run, arguments: Arguments) -> None:
    """Note a keyword in question that goes, under any name, where it cannot be followed."""
    for name in run.outcome.keywords:
        for value in arguments.keywords.values():
            run.keyword_was("forwarded", name, value)
        if blend(arguments.more_keywords).origin & ASKED:
            run.outcome.keywords[name].add("forwarded")


def _note_enclosed(run: Run, closure: Value) -> None:
    """A closure may pass on the `**keywords` of the function around it."""
    if run.asked and type(closure) is Function and closure.scope.function:
        for held in run.contents(closure.scope.table).values():
            if type(held) is Dict:
                for name in run.outcome.keywords.keys() & run.contents(held.table).keys():
                    run.outcome.keywords[name].add("forwarded")


def note_written(run: Run, arguments: Arguments, why: str, name: str) -> None:
    if any(type(value) is str and value in run.written for value in arguments.all):
        run.outcome.unread = run.outcome.unread or Gap(why, run.place, name)


def call_unknown(run: Run, callee: Unknown, arguments: Arguments) -> Value:
    """Call something that is not known, but may be a thing that it was made from."""
    note_forwarded(run, arguments)
    if callee.origin & UNREAD and "." not in callee.name and not by_caller(callee):
        note_written(run, arguments, "value_compiled", callee.name)
    is_lost = callee.origin & LOST and not callee.origin & CALLER
    names = run.scope.module.library.names
    # What a dispatcher picks by the caller's argument is no part of a plain use.
    is_picked = callee.identity == (DISPATCHER, *callee.holds) and by_caller(arguments.get(0))
    is_quiet = is_picked and has_quiet_form(run, callee.holds[0])
    run.outcome.blurred |= bool(is_lost)
    if is_lost and not is_quiet and names.could_warn(callee.name or "*", run.thorough):
        run.gap("unfollowed", callee.name or "…")
    elif _may_be_another_of_ours(run, callee) or (
        _LOGS.fullmatch(callee.name) and has_warning_handler(run.scope.module.library)
    ):
        run.gap("unfollowed", callee.name)
    if callee.origin & UNREAD and not (
        run.importing or any(f.function.scope.source.archive for f in run.frames)
    ):
        run.gap("compiled")
    given = scalar(callee, *arguments.all)
    for held in _behind(run, callee) if callee.name else ():
        may_call_member(run, held, callee.name, given)
    for value in arguments.all if re.fullmatch(r"parse_\w*args", callee.name) else ():
        reshape(run, value, Unknown(OUTSIDE))  # `argparse` fills a namespace
    if _STOWS.fullmatch(callee.name) and not by_caller(callee):
        stow(run, arguments.all)
    for held in () if run.state.aside or by_caller(callee) else callee.holds:
        if isinstance(held, Dict | List):
            if callee.name:
                disturb(run, held, blend(*arguments.all))
            else:
                touch(run, [held], "__call__")
                may_call(
                    run,
                    element(
                        Items(
                            tuple(
                                v
                                for v in reached(run, [held])
                                if isinstance(v, Function | Bound | Class)
                            )
                        )
                    ),
                    given,
                )
        elif type(held) is Suspended:
            run.maybe(partial(finish, run, held))
            if callee.name in ("send", "throw") and could_warn(run, run.get(held, "function")):
                run.gap("unfollowed", callee.name)
        elif type(held) is Lazy:
            if names.could_warn(callee.name or "*", run.thorough):
                run.gap("unfollowed", callee.name or "…")
        elif not callee.name or not isinstance(held, Function | Instance | Class):
            may_call(run, held, given)
    is_callers = by_caller(callee)
    origin = callee.origin & ~ASKED or OUTSIDE
    result = hand_over(
        run,
        arguments.all,
        origin,
        changes=not is_callers and bool(origin & (LOST | UNREAD) or not callee.name),
        calls=not is_callers,
        to=callee.name,
    )
    is_shared = callee.name == "get" and callee.identity and names.has("runs", "set")
    return blend(result, callee, origin=LOST * bool(is_shared))._replace(
        text=GAP * (callee.name in _MAKE_TEXT)
    )


def _may_be_another_of_ours(run: Run, method: Unknown) -> bool:
    """What came of an object of the release may be some other one, whose method warns."""
    names, name = run.scope.module.library.names, method.name
    if run.importing or by_caller(method) or not names.could_warn(name, False):
        return False
    classes = [held.cls for held in method.holds if type(held) is Instance and bodies(held.cls)]
    classes = [cls for cls in classes if _CONTAINERS.isdisjoint(attributes.mro_of(cls))]
    return (
        bool(classes)
        and all(attributes.class_member(run, cls, name) is UNSET for cls in classes)
        and not any(name in changes_by_methods(body)[2] for cls in classes for body in bodies(cls))
        and any(owner for _, owner in names.find("defines", name))
        and not any(hasattr(kind, name) for kind in (str, list, dict, set))
    )


def taken_from(run: Run, container: Value, *others: Value) -> Unknown:
    """What comes out of a container of outside code's. An import may have put anything in it."""
    if type(container) is Instance:
        is_shared = container.maker.importing
    else:
        is_shared = (
            type(container) is Unknown and container.origin == OUTSIDE and bool(container.identity)
        )
    return run.unknown(container, *others, origin=LOST * (is_shared and not run.importing))


def stow(run: Run, values: Iterable[Value]) -> None:
    """They are put in a container of outside code's, from which they may come back."""
    for value in (option for given in values for option in options(given)):
        if type(value) is Instance:
            run.stowed[value] = None
        if run.importing and isinstance(value, Instance | Class):  # and be added to, unseen
            for held in list(run.contents(value).values()):
                if type(held) is List:
                    disturb(run, held, Unknown(OUTSIDE), removes=False, deep=False)


def may_call_member(run: Run, holder: Value, name: str, given: Unknown) -> None:
    if type(holder) is Instance:
        _may_use(run, holder, holder.cls, name, given)
    elif type(holder) is Class:
        _may_use(run, UNSET, holder, name, given)
    elif type(holder) is Module and not run.importing:
        may_call(run, if_set(run.variable(holder, name)), given)
