"""What happens to values that are handed to code which is not followed."""

import re
from collections.abc import Iterable
from functools import partial

from kronos_council.evidence.reading import attributes
from kronos_council.evidence.reading.containers import disturb, element, items_of, reshape
from kronos_council.evidence.reading.library import Library
from kronos_council.evidence.reading.outcomes import Gap
from kronos_council.evidence.reading.remembering import remembered
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.staleness import (
    REFLECTS,
    bodies,
    could_warn,
    stirring,
    unsettle,
)
from kronos_council.evidence.reading.syntax import FunctionNode, Source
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
    Module,
    Native,
    Suspended,
    Table,
    Unknown,
    Value,
    blend,
    by_caller,
    scalar,
)

_PROTOCOL = re.compile(
    r"__(?:a?iter|a?next|len|getitem|contains|str|repr|format|hash|eq|lt|call|index|int|float|bool"
    r"|fspath|array)__"
)
_MAKE_TEXT = ("lower", "upper", "strip", "casefold")
FRAME = Native("builtins.frame")
_MAX_REACHED = 10_000


def reached(run: Run, values: Iterable[Value]) -> list[Value]:
    """The values, and all that can be taken out of them."""
    found = list(values)
    seen: set[int] = set()
    for value in found:
        if id(value) in seen or len(found) > _MAX_REACHED:
            continue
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


def touch(run: Run, values: Iterable[Value], *methods: str) -> None:
    """Python may call these special methods of the values, or any if none is named."""
    if run.state.aside or run.hunting or (run.importing and not run.lazy.home):
        return  # `may_call` would follow none of them
    for value in reached(run, values):
        if type(value) is Instance:
            defined = (
                n for body in bodies(value.cls) for n in body.places if _PROTOCOL.fullmatch(n)
            )
            for name in methods or dict.fromkeys(defined):
                member = attributes.hook(run, value, name)
                if type(member) is Function:
                    may_call(run, Bound(member, value), scalar(*values))


def may_call(run: Run, callee: Value, given: Unknown) -> None:
    """Follow a call that other code may make, if it could warn or, at import, bind a name."""
    matters = (
        run.lazy.home and not given.origin & UNREAD and _could_stir(callee)
        if run.importing
        else could_warn(run, callee)
    )
    if matters and not run.hunting and callee not in run.tried:
        run.tried.add(callee)
        run.maybe(lambda: finish(run, run.call(callee, Arguments(more=given))))


def _could_stir(callee: Value) -> bool:
    function = callee.function if type(callee) is Bound else callee
    if type(function) is not Function or not function.scope.source.archive:
        return False
    return _stirs(function.scope.module.library, function.scope.source, function.node)


@remembered
def _stirs(library: Library, source: Source, node: FunctionNode) -> bool:
    code = source.code_of(node)
    return not stirring(library, source).isdisjoint(re.findall(r"\.?\w+", code)) or bool(
        REFLECTS.search(code)
    )


def finish(run: Run, value: Value) -> Value:
    """Start a generator or coroutine, since a plain use of one does."""
    return run.each(value, lambda one: one.resume(run, True) if type(one) is Suspended else one)


def hand_over(
    run: Run, values: tuple[Value, ...], origin: int, *, changes: bool = True, calls: bool = True
) -> Unknown:
    """The result of outside code, which may call what it is given and change its containers."""
    result = run.unknown(*values, origin=origin)
    inner = reached(run, values)
    run.spend(len(inner) // 5)
    flags = scalar(*(value for value in inner if type(value) is Unknown), Unknown(result.origin))
    result = result._replace(origin=result.origin | flags.origin & (CALLER | ASKED))
    for value in inner if calls else ():
        if type(value) is Suspended:
            run.maybe(partial(finish, run, value))
        elif type(value) is Native and value.name.startswith("warnings.warn"):
            run.gap("may_warn", "…")
        elif isinstance(value, Function | Bound) and not run.state.aside:
            may_call(run, value, flags)
    if calls:
        touch(run, values)
        # A method inherited from outside may call those that the release overrides.
        unsettle(run, values[0] if values else None)
    namespaces = (value for value in inner if type(value) is Dict and type(value.table) is Module)
    for value in (*values, *namespaces) if changes else ():
        disturb(run, value, result)
        if origin & UNREAD and run.importing:
            reshape(run, value, result)
    return result


def note_forwarded(run: Run, arguments: Arguments) -> None:
    """Note a keyword in question that goes, still under its name, where it cannot be followed."""
    for name in run.outcome.keywords:
        if name in arguments.keywords:
            run.keyword_was("forwarded", name, arguments.keywords[name])
        if blend(arguments.more_keywords).origin & ASKED:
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
    if is_lost and run.scope.module.library.names.has("warns", callee.name or "*"):
        run.gap("unfollowed", callee.name or "…")
    if callee.origin & UNREAD and not (
        run.importing or any(f.function.scope.source.archive for f in run.frames)
    ):
        run.gap("compiled")
    given = scalar(callee, *arguments.all)
    for held in () if run.state.aside or by_caller(callee) else callee.holds:
        if isinstance(held, Instance | Class) and callee.name:
            _may_call_member(run, held, callee.name, given)
        elif isinstance(held, Dict | List):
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
        elif type(held) is Lazy:
            run.gap("unfollowed", callee.name or "…") if run.scope.module.library.names.has(
                "warns", callee.name or "*"
            ) else None
        elif not callee.name or not isinstance(held, Function):
            may_call(run, held, given)
    is_callers = by_caller(callee)
    origin = callee.origin & ~ASKED or OUTSIDE
    result = hand_over(
        run,
        arguments.all,
        origin,
        changes=not is_callers and bool(origin & (LOST | UNREAD) or not callee.name),
        calls=not is_callers,
    )
    return blend(result, callee)._replace(text=GAP * (callee.name in _MAKE_TEXT))


def _may_call_member(run: Run, held: Instance | Class, name: str, given: Unknown) -> None:
    cls = held.cls if isinstance(held, Instance) else held
    member = attributes.class_member(run, cls, name)
    if member is not UNSET and type(member) is not Unknown:
        may_call(run, Bound(member, held) if type(member) is Function else member, given)
