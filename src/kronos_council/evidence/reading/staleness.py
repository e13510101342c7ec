"""What a variable or attribute may hold by now, allowing for code that was not followed."""

import re

from kronos_council.evidence.reading.changes import (
    bodies,
    changes_by_functions,
    changes_by_methods,
    changes_in,
    changes_to,
    from_outside,
    is_set_at_import,
    is_set_by_instances,
    may_be_changed_at_import,
    may_be_patched_at_import,
    may_be_stirred,
    stirring,
)
from kronos_council.evidence.reading.outline import (
    WARNS,
)
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.values import (
    CALLER,
    CONSTANTS,
    ITEMS,
    LATER,
    LOST,
    OUTSIDE,
    STIRRED,
    UNSET,
    WILD_KEYS,
    WILD_VALUES,
    Bound,
    Class,
    Dict,
    Function,
    Instance,
    Items,
    List,
    Method,
    Module,
    Scope,
    Slot,
    Table,
    Unknown,
    Value,
    any_of,
    choice,
    join,
    options,
    usual,
)


def is_stale(run: Run, table: Table, name: str) -> bool:
    """Whether other code may have run since the name was seen to be set."""
    if table.maker in run.inside:
        return run.blurred
    changed = run.state.heap.get(table)
    return changed is None or changed.get(name) is run.before(table).get(name)


def variable_now(run: Run, scope: Scope, name: str, value: Value) -> Value:
    """A variable's value, allowing for the functions and other modules that change it."""
    if scope.source.archive is None or scope.source.is_stub or type(value) is Module:
        return value
    library, within = scope.module.library, scope.function.node if scope.function else None
    rebound, changed = changes_by_functions(library, scope.source, within)
    is_rebound, is_changed = name in rebound and not _is_own_flag(run, scope, name), name in changed
    patched = grown = False
    holder = scope.module.name.rpartition(".")[2]
    if not within:
        patched, grown = from_outside(library, scope.source, holder, name)
    if not (is_rebound or is_changed or patched or grown):
        return value
    is_unseen = (
        (patched and may_be_patched_at_import(library, scope.source, holder, name))
        or grown
        or (run.blurred and scope.table.maker in run.inside)
        or STIRRED in run.contents(scope.table)
        or may_be_stirred(library, scope.source, "" if within else name)
        or (within and run.importing)
        or (not within and _is_stirred_by_making(run, scope, name))
    )
    return _widened(
        run,
        value,
        (is_rebound and bool(is_unseen or within)) or patched,
        is_changed or grown,
        LOST if is_unseen else CALLER,
    )


def _is_own_flag(run: Run, scope: Scope, name: str) -> bool:
    """Whether only a function that is running rebinds it, as one does that warns the first time."""
    declaration = re.compile(rf"(?:global|nonlocal) [\w, ]*\b{name}\b")
    code = scope.source.code_of(scope.function.node) if scope.function else scope.source.code
    running = [
        frame.function for frame in run.frames if frame.function.scope.source is scope.source
    ]
    if (
        not any(
            declaration.search(own := scope.source.code_of(f.node)) and WARNS.search(own)
            for f in running
        )
        or run.importing
    ):
        return False
    return scope.function is not None or len(declaration.findall(code)) == 1


def _is_stirred_by_making(run: Run, scope: Scope, variable: str) -> bool:
    """Whether a method is being used whose object's constructor changes the variable."""
    method = run.frames[0].function if run.frames else None
    if not (method and method.scope.body) or method.node.name in ("__init__", "__new__"):
        return False
    return method.scope.body.node.name in stirring(scope.module.library, scope.source, variable)


def attribute_now(run: Run, holder: Class | Instance, name: str, value: Value) -> Value:
    """An attribute's value, allowing for the methods and other modules that change it."""
    is_callers = (
        type(holder) is Instance and not holder.maker.importing and holder.maker is not run.lazy
    )
    cls = holder.cls if isinstance(holder, Instance) else holder
    is_patched, is_grown, is_changed, setters = (
        changes_to(cls, name) if type(cls) is Class else (False, False, False, [])
    )
    if type(holder) is Class:
        is_patched = is_patched or is_set_by_instances(holder, name)
    elif type(holder) is Instance:
        is_patched = is_patched or is_set_at_import(holder, name)
    is_rebound = is_patched or (is_callers and value is not UNSET)
    if setters and type(holder) is Instance:
        is_rebound = True
    elif setters and type(value) in CONSTANTS:
        is_rebound |= any(f"cls.{name}" in source.code for source in setters)
    if is_callers:  # what its constructor lost track of is as good as the caller's
        value = _with_lost_as_callers(run, value)
    is_rebound &= value is not UNSET or name != run.sought
    if not (is_rebound or is_changed):
        return value
    is_unseen = type(cls) is Class and (
        is_patched
        or is_grown
        or holder.maker in run.inside
        or (holder.maker.importing and (run.importing or may_be_changed_at_import(cls, name)))
    )
    return _widened(
        run, value, is_rebound, is_changed, LOST if is_unseen and not is_callers else CALLER
    )


def function_attribute_now(run: Run, function: Function, name: str, value: Value) -> Value:
    """The same for an attribute of a function."""
    scope = function.scope
    if value is UNSET or not scope.source.archive or not is_stale(run, function, name):
        return value
    _, grown = from_outside(scope.module.library, scope.source, function.node.name, name)
    return _widened(run, value, False, grown, LOST)


def _with_lost_as_callers(run: Run, value: Value) -> Value:
    known = [one for one in usual(value) if not _is_lost(run, one)]
    every = [Unknown(CALLER) if _is_lost(run, one) else one for one in options(value)]
    return choice(known or [Unknown(CALLER)], every)


def _is_lost(run: Run, value: Value) -> bool:
    """Whether it, or something that it directly contains, was lost track of."""
    inner = run.contents(value.table).values() if isinstance(value, Dict | List) else (value,)
    parts = (p for v in inner for p in ((*v.values, v.rest) if type(v) is Items else (v,)))
    return any(type(o) is Unknown and o.origin & LOST for part in parts for o in options(part))


def changed_through(run: Run, value: Value) -> list[Value]:
    """What an object, method or closure holds, and may change when it is used."""
    if type(value) is Method or type(value) is Bound:
        return [value.subject, *changed_through(run, value.subject)]
    if type(value) is Instance and type(cls := value.cls) is Class:
        held = run.contents(value).items()
        return [v for k, v in held if not bodies(cls) or (type(k) is str and changes_to(cls, k)[2])]
    if type(value) is Function and (outer := value.scope.function) and value.scope.source.archive:
        changed = changes_by_functions(value.scope.module.library, value.scope.source, outer.node)[
            1
        ]
        return [v for k, v in run.contents(value.scope.table).items() if k in changed]
    return []


def unsettle(run: Run, value: Value) -> None:
    """Let any of an object's own methods, or a closure, have been called unseen."""
    if type(value) is Instance and value.maker is run.lazy:
        assigned = (n for b in bodies(value.cls) for n in b.places if n in changes_by_methods(b)[0])
        for name, held in (dict.fromkeys(assigned, UNSET) | run.contents(value)).items():
            if isinstance(name, str) and (now := attribute_now(run, value, name, held)) is not held:
                run.changing(value)[name] = now
    elif type(value) is Function and value.scope.function and value.scope.source.archive:
        scope = value.scope
        rebound, changed = changes_in(scope.module.library, scope.source.code_of(value.node) + "\n")
        for name in sorted((rebound | changed) & run.contents(scope.table).keys()):
            held = run.get(scope.table, name)
            run.changing(scope.table)[name] = _widened(
                run, held, name in rebound, name in changed, LOST
            )


def _widened(run: Run, value: Value, is_rebound: bool, is_changed: bool, origin: int) -> Value:
    if origin == CALLER and run.importing:
        return value
    if is_changed:
        _loosen(run, value, origin)
    if is_rebound:
        is_flag = type(value) in CONSTANTS and value is not None
        value = join(
            value,
            Unknown(OUTSIDE if is_flag and origin == LOST else origin),
            aside=origin == CALLER,
        )
    return value


def _loosen(run: Run, value: Value, origin: int) -> None:
    """Let a container have gained anything, and have had its constants replaced."""
    for option in options(value):
        if type(option) is List and type(items := run.contents(option.table)[ITEMS]) is Items:
            if items.rest is UNSET:
                run.changing(option.table)[ITEMS] = Items(
                    items.values, LATER if origin == CALLER else Unknown(origin)
                )
        elif type(option) is Dict and WILD_KEYS not in run.contents(option.table):
            contents = run.changing(option.table)
            for key, held in list(contents.items()):
                if type(held) in CONSTANTS and type(key) is not Slot:
                    contents[key] = join(held, Unknown(origin), aside=origin == CALLER)
            contents[WILD_KEYS] = Unknown(origin)
            contents[WILD_VALUES] = any_of([Unknown(origin)])
            for held in list(contents.values()):
                _loosen(run, held, origin)
