"""Tuples, lists, sets and dictionaries, and namespaces that are used as dictionaries."""

import re
from collections.abc import Callable
from typing import Any

from kronos_council.evidence.reading.changes import changes_by_functions, is_amended
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.values import (
    CALLER,
    CONSTANTS,
    ITEMS,
    LOST,
    REPLACING,
    STARS,
    STIRRED,
    UNSET,
    WILD_KEYS,
    WILD_VALUES,
    WRAPPED,
    Class,
    Dict,
    Either,
    Function,
    Instance,
    Items,
    List,
    Method,
    Module,
    Slot,
    Table,
    Unknown,
    Value,
    any_of,
    blend,
    by_caller,
    could_be,
    if_set,
    is_exact,
    join,
    mapped,
    may_be_unset,
    options,
    scalar,
    usual,
)
from kronos_council.evidence.reading.warning_reach import is_warning_wrapper

MAX_ITEMS = 20_000
MAX_CONSTANT_SIZE = 100_000


class NotPlain(Exception):
    """A value is not made of constants alone."""


class View(Table):
    """A dictionary's `keys`, `values` or `items`, which change as it does."""

    def __init__(self, of: Table, part: str) -> None:
        self.of, self.part = of, part


def plain(run: Run, value: Value, depth: int = 0) -> object:
    """The Python object that a value stands for."""
    if type(value) in CONSTANTS:
        return value
    run.spend(1)
    if depth < 5 and not run.is_spent:
        if isinstance(value, Items | List) and (items := items_of(run, value)).rest is UNSET:
            kind = "tuple" if isinstance(value, Items) else value.kind
            parts = [plain(run, part, depth + 1) for part in items.values]
            if kind in ("tuple", "list") or (kind == "set" and all(map(is_exact, items.values))):
                return {"tuple": tuple, "list": list, "set": set}[kind](parts)
        elif type(value) is Dict and type(value.table) is Table:
            pairs = run.contents(value.table).items()
            return {plain(run, k, depth + 1): plain(run, v, depth + 1) for k, v in pairs}  # type: ignore[arg-type]
    raise NotPlain


def lifted(run: Run, thing: object) -> Value:
    """The value that stands for a Python object."""
    if isinstance(thing, tuple | list | set | frozenset | range):
        if thing[MAX_ITEMS:] if isinstance(thing, range) else len(thing) > MAX_ITEMS:
            return blend()
        ordered = sorted(thing, key=repr) if isinstance(thing, set | frozenset) else thing
        items = Items(tuple(lifted(run, part) for part in ordered))
        if isinstance(thing, tuple | range):
            return items
        return run.new_list(items, "list" if isinstance(thing, list) else "set")
    if isinstance(thing, dict):
        return run.new_dict({lifted(run, key): lifted(run, part) for key, part in thing.items()})
    return thing if type(thing) in CONSTANTS else blend()  # type: ignore[return-value]


def computed(run: Run, function: Callable[..., Any], *values: Value, **keywords: Value) -> Value:
    """Let Python itself work on constants, or raise `NotPlain`."""
    given = [plain(run, value) for value in values]
    named = {name: plain(run, value) for name, value in keywords.items()}
    try:
        result = function(*given, **named)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        run.fail(type(error))
    size = (
        result.bit_length()
        if isinstance(result, int)
        else len(result)
        if isinstance(result, str | bytes)
        else 0
    )
    run.spend(size // 500)
    return scalar() if size > MAX_CONSTANT_SIZE else lifted(run, result)


def items_of(run: Run, sequence: Items | List) -> Items:
    if type(sequence) is List and type(view := sequence.table) is View:
        return entries(run, view.of, view.part)
    items = sequence if isinstance(sequence, Items) else run.contents(sequence.table)[ITEMS]
    assert isinstance(items, Items)
    return items


def element(items: Items) -> Value:
    """Any one of them."""
    return any_of((*items.values, further(items)))


def further(items: Items) -> Value:
    """Any one of those whose places are not known."""
    return mapped(
        items.rest, lambda o: o._replace(name="", usually=True) if type(o) is Unknown else o
    )


def concatenated(first: Items, second: Items) -> Items:
    if first.rest is UNSET and len(first.values) + len(second.values) <= MAX_ITEMS:
        return Items(first.values + second.values, second.rest)
    return Items(first.values, any_of((first.rest, *second.values, second.rest)))


def as_set(items: Items) -> Items:
    exact = dict.fromkeys(value for value in items.values if is_exact(value))
    others = [value for value in items.values if not is_exact(value)]
    if others and not exact:  # there is one at least
        return Items((others[0],), any_of((*others[1:], items.rest)))
    return Items(tuple(exact), any_of((*others, items.rest)))


def entries(run: Run, table: Table, part: str = "items") -> Items:
    """A table's `keys`, `values` or `items`. Those that it only may have come last."""
    if type(table) is Module:
        run.spell_out(table)
    contents, sure, unsure = run.contents(table), [], []
    run.spend(len(contents) // 4)

    def entry(key: Value, value: Value) -> Value:
        if part == "keys":
            return key
        value = if_set(run.force(value), blend(origin=LOST) if not may_be_unset(value) else UNSET)
        return value if part == "values" else Items((key, value))

    for key, value in list(contents.items()):
        if type(key) is not Slot and value is not UNSET:
            found = entry(key, value)  # type: ignore[arg-type]
            if not may_be_unset(value):
                sure.append(found)
            else:
                is_chosen = len(usual(value)) < len(options(value))
                unsure.append(join(found, Unknown(CALLER), aside=True) if is_chosen else found)
    if type(table) is Class and table.maker not in run.inside and is_amended(table):
        unsure.append(entry(scalar(), Unknown(LOST)))
    if type(table) is Module and table.source and STIRRED in contents:
        # A function that was not followed may have bound its global names.
        declared = changes_by_functions(table.library, table.source, None)[0]
        unsure += (entry(name, Unknown(LOST)) for name in sorted(declared) if name not in contents)
    if WILD_KEYS in contents:
        unsure.append(entry(contents[WILD_KEYS], contents[WILD_VALUES]))
    return Items(tuple(sure), any_of(unsure))


def look_up(run: Run, table: Table, key: Value) -> Value:
    """What a table has under a key, or else unset."""
    if type(key) is Either:
        return mapped(key, lambda option: look_up(run, table, option))
    if is_exact(key):
        is_variable = type(table) is Module and isinstance(key, str)
        value = run.variable(table, key) if is_variable else run.get(table, key)  # type: ignore[arg-type]
        for option in options(value):
            if option is not UNSET:
                run.outcome.looks_up |= run.outcome.keywords.get(key) == set()  # type: ignore[arg-type]
                run.keyword_was("taken", key, option)
        return value
    contents = run.contents(table)
    found = [
        v
        for k, v in contents.items()
        if k is WILD_VALUES or (type(k) is not Slot and could_be(key, k))
    ]
    if not found:
        return UNSET
    # Work that was put off is not done for a mere possibility.
    value = any_of(found) if type(table) is Table and len(found) < 6 else blend(*found, key)
    value = run.force(value)
    if by_caller(key):  # which of them it is, is the caller's choice
        value = mapped(value, lambda o: blend(o, origin=CALLER) if type(o) is Unknown else o)
    return join(UNSET, value, aside=by_caller(key))


def store(run: Run, table: Table, key: Value, value: Value) -> None:
    """Set a key, or delete it if the value is unset."""
    if value is UNSET and type(table) is Module:
        run.spell_out(table)
        run.changing(table).pop(STARS, None)
    contents = run.changing(table)
    if is_exact(key):
        contents[key] = value
        if value is UNSET and WILD_KEYS not in contents:
            del contents[key]
        return
    aside = by_caller(key)
    for option in options(key):
        if is_exact(option):
            old = contents.get(option, UNSET) if option in contents else run.get(table, option)
            contents[option] = join(old, value, aside=option not in usual(key))
            continue
        # A definition is kept unless the new value can warn. `may_replace` tells of the doubt.
        replaces = value is UNSET or is_warning_wrapper(run, value)
        for old_key, old in list(contents.items()):
            is_data = old is UNSET or type(old) in CONSTANTS or type(old) in (Items, List, Dict)
            if type(old_key) is not Slot and (replaces or is_data) and could_be(option, old_key):
                contents[old_key] = join(old, value, aside=aside)
        if replaces and value is not UNSET:
            contents[WRAPPED] = True
        if value is not UNSET:
            wild = option._replace(holds=()) if type(option) is Unknown else scalar(option)
            contents[WILD_KEYS] = any_of((contents.get(WILD_KEYS, UNSET), wild))
            # A class is as written where part of its metaclass was not followed.
            is_unfollowed = run.defining and type(table) is Class and _is_of_skipped_code(value)
            if not (aside or is_unfollowed) and any(map(_could_stand_in, options(value))):
                contents[REPLACING] = any_of((contents.pop(REPLACING, UNSET), wild))
            contents[WILD_VALUES] = any_of((contents.get(WILD_VALUES, UNSET), value))


def _is_of_skipped_code(value: Value) -> bool:
    return type(value) is Unknown and not value.name and Class in map(type, value.holds)


def _could_stand_in(value: Value) -> bool:
    """What skipped code stored is no definition unless that code makes or was given functions."""
    if type(value) is not Unknown:
        return value is not UNSET
    codes = [held.scope.source.code_of(held.node) for held in value.holds if type(held) is Function]
    return bool(value.name) or len(re.findall(r"\b(?:def|lambda)\b", " ".join(codes))) > 1


def may_replace(run: Run, table: Table, name: str) -> bool:
    """Whether the release stored under a computed name that may be this, after any definition."""
    contents = run.contents(table)
    if REPLACING not in contents or not could_be(contents[REPLACING], name):
        return False
    order = list(contents)
    return name not in contents or order.index(name) < order.index(REPLACING)


def merge_into(run: Run, table: Table, source: Table) -> None:
    if type(source) is Module:
        run.spell_out(source)
    contents = run.contents(source)
    run.spend(len(contents) // 8)
    if WILD_KEYS in contents:
        store(run, table, contents[WILD_KEYS], contents[WILD_VALUES])
    target = run.changing(table)
    for key, value in list(contents.items()):
        if type(key) is not Slot and value is not UNSET:
            target[key] = if_set(value, target[key]) if key in target else value


def disturb(
    run: Run, value: Value, by: Unknown, *, removes: bool = True, deep: bool = True
) -> None:
    """Let code that was not followed have changed a container and, if `deep`, those within it."""
    waiting, seen = [value], set()
    for one in waiting:
        if type(one) in CONSTANTS or id(one) in seen:
            continue
        seen.add(id(one))
        if type(one) is List:
            items = items_of(run, one)
            waiting += (*items.values, items.rest) if deep else ()
            kept = () if removes else items.values
            run.changing(one.table)[ITEMS] = Items(
                kept, any_of((*items.values[len(kept) :], items.rest, by))
            )
        elif type(one) is Dict:
            is_namespace = type(one.table) is not Table
            waiting += run.contents(one.table).values() if deep and not is_namespace else ()
            if removes and not is_namespace:
                store(run, one.table, scalar(by), UNSET)
            store(run, one.table, scalar(by), by)
        elif type(one) is Method:
            waiting.append(one.subject)
        elif type(one) is Items:
            waiting += (*one.values, one.rest)
        elif type(one) is Either:
            waiting += one.options


def reshape(run: Run, value: Value, by: Unknown) -> None:
    """Let code that was not followed have set attributes on an object."""
    for option in options(value):
        if isinstance(option, Module | Class | Instance | Function):
            store(run, option, scalar(by), by)


def has_key(run: Run, table: Table, key: Value) -> Value:
    return mapped(look_up(run, table, key), lambda option: option is not UNSET)
