"""Getting, setting and iterating over the items of any value."""

from functools import partial

from kronos_council.evidence.reading import attributes, containers
from kronos_council.evidence.reading.attributes import hook, type_of, use_hook
from kronos_council.evidence.reading.containers import (
    NotPlain,
    computed,
    element,
    entries,
    items_of,
)
from kronos_council.evidence.reading.outside import stow, taken_from, touch
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.values import (
    CALLER,
    CONSTANTS,
    GAP,
    ITEMS,
    UNSET,
    Class,
    Dict,
    Either,
    External,
    Items,
    List,
    Module,
    Native,
    Suspended,
    Unknown,
    Value,
    any_of,
    blend,
    by_caller,
    join,
    options,
    same,
    scalar,
    text_of,
)

SLICE = "<slice>"
SYS_MODULES = Native("sys.modules")


def subscript(run: Run, holder: Value, key: Value) -> Value:
    if type(holder) is Either:
        return run.each(holder, lambda option: subscript(run, option, key))
    if type(holder) is Dict:
        touch(run, [key], "__hash__", "__eq__")
        return run.present(containers.look_up(run, holder.table, key), lambda: run.fail(KeyError))
    if isinstance(holder, Items | List):
        return run.each(key, lambda option: _of_sequence(run, holder, option))
    if isinstance(holder, str | bytes):
        try:
            return computed(
                run,
                lambda text, at: text[slice(*at[1:]) if isinstance(at, tuple) else at],
                holder,
                key,
            )
        except NotPlain:
            return scalar(run.unknown(key), text=GAP)
    if same(holder, SYS_MODULES):
        return run.invoke(Native("importlib.import_module"), key)

    def by_default() -> Value:
        if type(holder) is Class:
            special = attributes.class_member(run, holder, "__class_getitem__")
            if type(special) in (Native, Unknown) or special is UNSET:
                return (
                    holder
                    if type_of(run, holder) != run.standard("enum.EnumMeta")
                    else run.unknown(holder, *attributes.members_of(run, holder))
                )
            return (
                run.invoke(special, holder, key)
                if hook(run, special, "__get__") is UNSET
                else run.invoke(attributes.bind(run, special, UNSET, holder), key)
            )
        if type(holder) is Native and (holder.real or holder.name.startswith("typing.")):
            return holder
        if type(holder) is External and run.importing:
            return subscript(run, run.opened(holder), key)
        touch(run, [holder], "__getitem__", "__missing__")
        if type(holder) is Unknown and any(
            type(held).__name__ in ("Function", "Bound", "Class") for held in holder.holds
        ):
            run.invoke(holder)  # as a defaultdict would
        return taken_from(run, holder, scalar(key) if type(key) is Unknown else None)

    return use_hook(run, holder, "__getitem__", key, otherwise=by_default)


def _of_sequence(run: Run, holder: Items | List, key: Value) -> Value:
    items = items_of(run, holder)
    if isinstance(key, int):
        if 0 <= key < len(items.values) or (items.rest is UNSET and -len(items.values) <= key < 0):
            return items.values[key]
        if items.rest is UNSET:
            run.fail(IndexError)
    if not (type(key) is Items and key.values[:1] == (SLICE,)):
        touch(run, [key], "__index__")
        run.unknown(key, items.rest)
        found = containers.further(items) if isinstance(key, int) and key >= 0 else element(items)
        return run.present(found, lambda: run.fail(IndexError))
    bounds = key.values[1:]
    known = [part for part in bounds if part is None or isinstance(part, int)]
    start, stop, step = known if len(known) == 3 else (0, 0, 0)
    is_forward = step is None and (start or 0) >= 0
    if step != 0 and (
        items.rest is UNSET or (is_forward and stop is not None and 0 <= stop <= len(items.values))
    ):
        part = Items(items.values[start:stop:step])
    elif is_forward and stop is None:
        part = Items(items.values[start:], items.rest)
    else:
        part = Items(
            (),
            any_of(
                (element(items), scalar(*bounds))
                if blend(*bounds).origin & CALLER
                else [element(items)]
            ),
        )
    return part if type(holder) is Items else run.new_list(part)


def set_item(run: Run, holder: Value, key: Value, value: Value) -> None:
    """Set an item, or delete it if the value is unset."""

    def put(one: Value) -> Value:
        if type(one) is Dict:
            touch(run, [key], "__hash__", "__eq__")
            if value is UNSET:
                subscript(run, one, key)
            containers.store(run, one.table, key, value)
        elif type(one) is List:
            values, rest = items = items_of(run, one)
            if isinstance(key, int) and 0 <= key < len(values):
                items = Items(
                    (*values[:key], *[value] * (value is not UNSET), *values[key + 1 :]), rest
                )
            else:
                items = Items((), any_of((element(items), run.unknown(value, key))))
            run.changing(one.table)[ITEMS] = items
        elif same(one, SYS_MODULES):
            for module in options(run.invoke(Native("importlib.import_module"), key)):
                if type(module) is Module:
                    containers.store(
                        run, module, "<replaced>", value if type(key) is str else join(value, UNSET)
                    )
                for held in module.holds if type(module) is Unknown else ():
                    containers.reshape(run, held, blend(value))
        else:
            touch(run, [one] * (type(one) is Unknown), "__setitem__", "__delitem__")
            stow(run, [value] * (not by_caller(one)))
            for held in run.unknown(one).holds:
                if type(held) is Dict:
                    containers.store(run, held.table, scalar(key, text=text_of(key)), value)
                else:
                    containers.disturb(run, held, blend(value))
        return None

    how = ("__delitem__", key) if value is UNSET else ("__setitem__", key, value)
    run.each(holder, lambda one: use_hook(run, one, *how, otherwise=lambda: put(one)))


def iterate(run: Run, value: Value, *, partly: bool = False) -> Items:
    """What iterating gives. With `partly`, the loop may be left early."""
    if type(value) is Either:
        gathered = run.new_list(Items())

        def gather(option: Value) -> None:
            items = iterate(run, option, partly=partly)
            run.changing(gathered.table)[ITEMS] = items

        run.each(value, gather)
        return items_of(run, gathered)
    if isinstance(value, Items | List):
        items = items_of(run, value)
        if type(value) is List and value.kind == "iterator":
            run.changing(value.table)[ITEMS] = Items((), element(items) if partly else UNSET)
        return items
    if type(value) is Dict:
        return entries(run, value.table, "keys")
    if isinstance(value, str | bytes) and len(value) < 1000:
        return Items(tuple(value))
    if type(value) is Suspended:
        return iterate(run, value.resume(run, partly))
    if type(value) is External and run.importing:
        return iterate(run, run.opened(value), partly=partly)
    if type(value) is Class and type(members := run.get(value, "__members__")) is Dict:
        touch(run, [value], "__iter__")
        values, rest = entries(run, members.table, "values")
        return Items(tuple(dict.fromkeys(values)), rest)
    if type(value) in CONSTANTS and not isinstance(value, str | bytes):
        run.fail(TypeError)
    if hook(run, value, "__iter__") is not UNSET and hook(run, value, "__next__") is UNSET:
        return iterate(
            run, use_hook(run, value, "__iter__", otherwise=lambda: blend(value)), partly=partly
        )
    touch(run, [value], "__iter__", "__next__", "__getitem__", "__aiter__", "__anext__")
    for held in value.holds if type(value) is Unknown else ():
        if type(held) is Suspended:
            run.maybe(partial(held.resume, run, True))
    return Items((), taken_from(run, value))
