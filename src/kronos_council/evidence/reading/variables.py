"""Reading and binding variables."""

from kronos_council.evidence.reading import modules, staleness, stdlib_calls
from kronos_council.evidence.reading.containers import store
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.syntax import Place
from kronos_council.evidence.reading.values import (
    LOST,
    UNSET,
    WILD_KEYS,
    Dict,
    Either,
    Lazy,
    List,
    Native,
    Scope,
    Table,
    Unknown,
    Unset,
    Value,
    choice,
    identified,
    if_set,
    may_be_unset,
    options,
)


def is_class_body(scope: Scope) -> bool:
    return (
        scope.body is not None
        and scope.body.scope is scope.parent
        and not scope.function
        and scope.table is not scope.module
        and not scope.inner
    )


def _visible(scope: Scope, name: str) -> list[Scope]:
    """The scopes in which a name is looked for, short of the module."""
    found: list[Scope] = []
    one: Scope | None = scope
    while one and one.table is not one.module:
        if name in one.declared:
            one = one.declared[name]
            continue
        if one is scope or not is_class_body(one):
            found.append(one)
        one = one.parent
    return found


def load(run: Run, name: str) -> Value:
    scope = run.scope
    value = run.contents(scope.table).get(name, UNSET)
    if (
        scope.function
        and type(value) not in (Either, Lazy, Unset)
        and scope.table.maker is run.lazy
        and not run.blurred
    ):
        return value
    name, value = scope.mangled(name), UNSET
    for one in _visible(scope, name):
        is_late = (
            run.lazy.home
            and one.function
            and Lazy in map(type, options(run.contents(one.table).get(name)))
        )
        found = Unknown(LOST, name=name) if is_late else run.get(one.table, name)
        if one.function and found is not UNSET:
            found = if_set(found)
            if staleness.is_stale(run, one.table, name):
                found = staleness.variable_now(run, one, name, found)
        value = if_set(value, found) if found is not UNSET else value
        if not may_be_unset(value):
            return value
    if name == "__class__" and scope.body:
        return if_set(run.get(scope.body, "class"), Unknown(LOST))
    found = run.variable(scope.module, name)
    if may_be_unset(found) and (standard := stdlib_calls.built_in(run, name)) is not UNSET:
        if (
            scope.module.library.is_standard
            and scope.source.archive
            and scope.module.name != "builtins"
        ):
            standard = if_set(
                run.variable(modules.module_named(run, scope.module.library, "builtins"), name),
                standard,
            )
        # Outside code is not taken to hide a built-in name.
        ours = [o for o in options(found) if o is not UNSET and type(o) not in (Unknown, Native)]
        found = choice([*ours, standard])
    value = if_set(value, found) if found is not UNSET else value
    if may_be_unset(value):
        run.unknown()
    # A name that seems unbound outside a `try` is likelier to be one that we did not see bound.
    return (
        if_set(value)
        if value is not UNSET
        else run.fail(NameError, name)
        if run.guarded
        else Unknown(LOST, name=name)
    )


def raw(run: Run, name: str) -> Value:
    """A variable of the current scope or module, with any work that it stands for still put off."""
    scope = run.scope
    for table in (
        (scope.table, scope.module)
        if scope.parent is None or scope.parent.table is scope.module
        else (scope.table,)
    ):
        value = run.contents(table).get(scope.mangled(name), UNSET)
        if value is not UNSET:
            return (
                value
                if type(value) is Lazy and not run.blurred and table.maker in run.inside
                else load(run, name)
            )
    return load(run, name)


def bind_name(run: Run, name: str, value: Value, scope: Scope | None = None) -> None:
    """Bind a variable, or delete it if the value is unset."""
    scope = scope or run.scope
    name = scope.mangled(name)
    scope = scope.declared.get(name, scope)
    if value is UNSET:
        if name in run.contents(scope.table) and WILD_KEYS not in run.contents(scope.table):
            del run.changing(scope.table)[name]
        else:
            store(run, scope.table, name, value)
        return
    if scope is run.scope:
        housed(run, name, value)
    run.changing(scope.table)[name] = (
        identified(value, (name, run.node)) if not scope.function and not scope.inner else value
    )
    if not scope.function and not scope.inner and scope.table.maker is run.lazy:
        places = scope.body.places if scope.body else scope.module.places
        places[name] = Place(run.scope.source, run.node)


def housed(run: Run, name: str, value: Value) -> Value:
    """A container is changed under its first name, wherever it is imported to."""
    module = run.scope.module
    if run.scope.table is module and isinstance(value, Dict | List):
        table = value.table
        if type(table) is Table and table.maker is run.lazy and not hasattr(table, "home"):
            table.home = module, name
    return value


def declare(run: Run, name: str, *, is_global: bool) -> None:
    scope = run.scope
    name = scope.mangled(name)
    outer = [one for one in _visible(scope, name)[1:] if one.function] if not is_global else []
    holding = (one for one in outer if name in run.contents(one.table))
    home = next(holding, outer[0] if outer else Scope(scope.module, scope.module, scope.source))
    if home.table is not scope.table:
        scope.declared[name] = home


def enclose(run: Run) -> Scope:
    """A scope for a comprehension's own variables."""
    outer = run.scope
    scope = Scope(run.make(Table(), {}), outer.module, outer.source, outer)
    scope.inner = outer.captured = True
    return scope
