"""The methods of strings, tuples, lists, sets and dictionaries."""

import ast
import re
import string
from collections.abc import Iterator

from kronos_council.evidence.reading import item_access, operators, outside
from kronos_council.evidence.reading.containers import (
    NotPlain,
    View,
    as_set,
    computed,
    concatenated,
    disturb,
    element,
    entries,
    items_of,
    look_up,
    merge_into,
    store,
)
from kronos_council.evidence.reading.item_access import iterate
from kronos_council.evidence.reading.operators import as_text
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.values import (
    CONSTANTS,
    GAP,
    ITEMS,
    OUTSIDE,
    UNSET,
    Arguments,
    Dict,
    Either,
    Items,
    List,
    Method,
    Table,
    Value,
    any_of,
    blend,
    if_set,
    is_exact,
    scalar,
    text_of,
)

_WIDENING = {"center", "ljust", "rjust", "zfill", "expandtabs", "to_bytes"}
_READING = {
    "count",
    "index",
    "union",
    "intersection",
    "difference",
    "symmetric_difference",
    "issubset",
    "issuperset",
    "isdisjoint",
}


def call_method(run: Run, method: Method, arguments: Arguments) -> Value:
    subject, name = method
    if name == "__getitem__":
        return item_access.subscript(run, subject, arguments.get(0))
    if name in ("__setitem__", "__delitem__"):
        item_access.set_item(run, subject, arguments.get(0), arguments.get(1))
        return None
    found: Value = UNSET
    if type(subject) in CONSTANTS:
        return _of_constant(run, subject, name, arguments)
    if type(subject) is Dict:
        found = _of_dict(run, subject.table, name, arguments)
    elif type(subject) is List and subject.kind != "iterator":
        found = _of_list(run, subject, name, arguments)
    if found is not UNSET:
        return found
    if name in _READING:
        is_set = type(subject) is List and subject.kind == "set"
        try:
            return computed(
                run,
                lambda held, *given: getattr(held, name)(*given),
                subject,
                *(
                    entries(run, given.table, "keys") if type(given) is Dict and is_set else given
                    for given in arguments.positional
                ),
            )
        except NotPlain:
            pass
    result = outside.hand_over(run, (subject, *arguments.all), OUTSIDE, changes=False)
    if name not in _READING:
        disturb(run, subject, blend(*arguments.all), deep=False)
    return result


def _of_constant(run: Run, subject: Value, name: str, arguments: Arguments) -> Value:
    first = arguments.get(0)
    if name == "join" and first is not UNSET:
        first = iterate(run, first)
        arguments = Arguments((first,))
    elif type(first) is Either and len(arguments.positional) == 1:
        return run.each(
            first,
            lambda one: _of_constant(run, subject, name, arguments._replace(positional=(one,))),
        )
    sizes = [len(v) for v in (subject, *arguments.positional) if isinstance(v, str | bytes)]
    is_large = (
        name in _WIDENING
        or (name == "replace" and sizes[0] * sizes[-1] > 10**6)
        or (name == "join" and sizes[0] > 1000)
    )
    if (
        not is_large
        and arguments.more is UNSET
        and arguments.more_keywords is UNSET
        and not (name.startswith("format") and operators.is_too_wide(str(subject)))
        and not name.startswith("_")
    ):
        try:
            if name.startswith("format") and any(
                "." in field or "[" in field for field in _fields(str(subject))
            ):
                raise NotPlain
            return computed(
                run, getattr(subject, name), *arguments.positional, **arguments.keywords
            )
        except NotPlain:
            pass
    run.unknown(*arguments.all)
    if name == "format_map":
        outside.touch(run, [first], "__getitem__", "__missing__")
    if name == "format" and isinstance(subject, str):
        return scalar(*arguments.all, text="".join(_formatted(run, subject, arguments)) or GAP)
    if name == "join" and isinstance(subject, str) and type(first) is Items:
        return scalar(
            first,
            text=subject.join([*map(text_of, first.values), *[GAP] * (first.rest is not UNSET)])
            or GAP,
        )
    return scalar(*arguments.all, usually=not name.endswith("with"))


def _parts(template: str) -> list[tuple[str, str | None, str | None, str | None]]:
    try:
        return list(string.Formatter().parse(template))
    except ValueError:
        return [(GAP, None, None, None)]


def _fields(template: str) -> list[str]:
    return [field for _, field, *_ in _parts(template) if field]


def _formatted(run: Run, template: str, arguments: Arguments) -> Iterator[str]:
    position = 0
    for literal, field, layout, conversion in _parts(template):
        yield literal
        if field is None:
            continue
        first, *inner = re.split(r"[.\[]", field)
        at = int(first) if first.isdecimal() else len(arguments.all) if first else position
        position += not first
        given = if_set(arguments.get(at, first), blend())
        for name in inner:
            outside.touch(run, [given], "__getitem__")
            outside.may_fetch(run, given := blend(given), name)
        text = as_text(run, given, "__str__" if conversion in (None, "s") else "__repr__")
        yield GAP if layout else text_of(text)


def update(run: Run, table: Table, arguments: Arguments) -> None:
    def take(source: Value) -> None:
        if type(source) is Dict:
            return merge_into(run, table, source.table)
        pairs = iterate(run, source)
        outside.touch(run, [source], "keys", "__getitem__")
        for pair in (*pairs.values, *[pairs.rest] * (pairs.rest is not UNSET)):
            parts = iterate(run, pair)
            key, value = parts.values if len(parts.values) == 2 else (element(parts),) * 2
            store(
                run,
                table,
                key if pair in pairs.values else any_of((key, scalar(key, text=text_of(key)))),
                value,
            )
        return None

    for source in (*arguments.positional, *[arguments.more] * (arguments.more is not UNSET)):
        run.each(source, take)
    if arguments.more_keywords is not UNSET:
        store(run, table, scalar(arguments.more_keywords), arguments.more_keywords)
    merge_into(run, table, run.new_dict(dict(arguments.keywords.items())).table)


def _of_dict(run: Run, table: Table, name: str, arguments: Arguments) -> Value:
    key, default = arguments.get(0), arguments.get(1, "default")
    if name in ("keys", "values", "items"):
        view = run.make(View(table, name), {ITEMS: Items((), Dict(table))})
        return List(view, "set" if name == "keys" else "list")
    if name in ("get", "pop", "setdefault"):
        outside.touch(run, [key], "__hash__", "__eq__")
    if name == "get":
        return if_set(look_up(run, table, key), if_set(default, None))
    if name == "pop":
        found = look_up(run, table, key)
        found = run.present(found, lambda: run.fail(KeyError) if default is UNSET else default)
        store(run, table, key, UNSET)
        return found
    if name == "setdefault":
        found = if_set(look_up(run, table, key), if_set(default, None))
        store(run, table, key, found)
        return found
    if name == "update":
        update(run, table, arguments)
        return None
    if name == "copy":
        copy = run.new_dict({})
        merge_into(run, copy.table, table)
        return copy
    if name == "clear":
        run.changing(table).clear()
        return None
    if name == "__contains__":
        return operators.compare(run, ast.In(), key, Dict(table))
    return UNSET


def _of_list(run: Run, subject: List, name: str, arguments: Arguments) -> Value:
    given, result = arguments.get(0), None
    added = (
        iterate(run, given)
        if name in ("extend", "update") and len(arguments.positional) == 1
        else Items((given,))
    )
    items = items_of(run, subject)
    if name == "copy":
        return run.new_list(items, subject.kind)
    if name in ("append", "extend"):
        items = concatenated(items, added)
    elif name == "add" or (name == "update" and len(arguments.positional) == 1):
        outside.touch(run, [added], "__hash__", "__eq__")
        items = as_set(concatenated(items, added))
    elif name == "clear":
        items = Items()
    elif (
        name in ("sort", "reverse")
        and not arguments.keywords
        and items.rest is UNSET
        and all(isinstance(v, str) for v in items.values)
    ):
        items = Items(
            tuple(sorted(items.values, key=str) if name == "sort" else reversed(items.values))
        )
    elif (
        name in ("remove", "discard")
        and all(map(is_exact, (given, *items.values)))
        and (given in items.values or name == "discard")
    ):
        at = items.values.index(given) if given in items.values else len(items.values)
        items = Items(items.values[:at] + items.values[at + 1 :], items.rest)
    elif name == "insert" and given == 0:
        items = concatenated(Items((arguments.get(1),)), items)
    elif (
        name == "pop"
        and subject.kind == "list"
        and items.values
        and (given == 0 or (given is UNSET and items.rest is UNSET))
    ):
        at = 0 if given == 0 else len(items.values) - 1
        result, items = (
            items.values[at],
            Items(items.values[:at] + items.values[at + 1 :], items.rest),
        )
    else:
        return UNSET
    run.changing(subject.table)[ITEMS] = items
    return result
