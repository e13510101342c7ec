"""Models of the built-in functions that work on collections and text."""

from functools import partial, reduce

from kronos_council.evidence.reading import (
    operators,
    outside,
)
from kronos_council.evidence.reading.attributes import use_hook
from kronos_council.evidence.reading.container_methods import call_method, update
from kronos_council.evidence.reading.containers import (
    as_set,
    concatenated,
    element,
    entries,
    items_of,
)
from kronos_council.evidence.reading.item_access import iterate
from kronos_council.evidence.reading.models import Model, Models
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.values import (
    CONSTANTS,
    ITEMS,
    UNSET,
    Arguments,
    Class,
    Dict,
    Function,
    Instance,
    Items,
    List,
    Method,
    Unknown,
    Value,
    any_of,
    scalar,
)

MAX_COUNTED = 200
MODELS = Models()


@MODELS.of("len")
def _len(run: Run, arguments: Arguments) -> Value:
    def measure(value: Value) -> Value:
        if isinstance(value, str | bytes):
            return len(value)
        if isinstance(value, Items | List | Dict):
            items = (
                entries(run, value.table, "keys")
                if isinstance(value, Dict)
                else items_of(run, value)
            )
            return len(items.values) if items.rest is UNSET else scalar(items.rest)
        outside.touch(run, [value] * (type(value) is Unknown), "__len__")
        return use_hook(run, value, "__len__", otherwise=lambda: scalar(run.unknown(value)))

    return run.each(arguments.get(0), measure)


@MODELS.of("bool")
def _bool(run: Run, arguments: Arguments) -> Value:
    return operators.truth(run, arguments.get(0, default=False))


@MODELS.of("str", "repr")
def _str(run: Run, arguments: Arguments) -> Value:
    return operators.as_text(run, arguments.get(0)) if len(arguments.positional) == 1 else UNSET


MODELS["builtins.repr"] = lambda run, arguments: operators.as_text(
    run, arguments.get(0), "__repr__"
)


def _collecting(kind: str) -> Model:
    def collect(run: Run, arguments: Arguments) -> Value:
        items = iterate(run, arguments.get(0, default=Items()), partly=kind == "iterator")
        if kind in ("list", "tuple") and type(arguments.get(0)) is Instance:
            outside.touch(run, [arguments.get(0)], "__len__")
        if kind == "set":
            outside.touch(run, [items], "__hash__", "__eq__")
        return (
            items
            if kind == "tuple"
            else run.new_list(as_set(items) if kind == "set" else items, kind)
        )

    return lambda run, arguments: (
        collect(run, arguments) if len(arguments.positional) < 2 else UNSET
    )


MODELS.update(
    {
        f"builtins.{name}": _collecting(kind)
        for name, kind in (
            ("tuple", "tuple"),
            ("list", "list"),
            ("set", "set"),
            ("frozenset", "set"),
            ("iter", "iterator"),
        )
    }
)


@MODELS.of("dict", "collections.OrderedDict")
def _dict(run: Run, arguments: Arguments) -> Value:
    made = run.new_dict({})
    update(run, made.table, arguments)
    return made


@MODELS.of("builtins.dict.fromkeys")
def _fromkeys(run: Run, arguments: Arguments) -> Value:
    keys, value = iterate(run, arguments.get(0)), arguments.get(1, default=None)
    pairs = Items(
        tuple(Items((key, value)) for key in keys.values),
        UNSET if keys.rest is UNSET else Items((keys.rest, value)),
    )
    return _dict(run, Arguments((pairs,)))


@MODELS.of("next")
def _next(run: Run, arguments: Arguments) -> Value:
    source, default = arguments.get(0), arguments.get(1)
    if type(source) is Instance:
        return UNSET
    items = iterate(run, source, partly=True)
    if type(source) is List:
        run.changing(source.table)[ITEMS] = Items(items.values[1:], items.rest)
    if items.values:
        return items.values[0]
    run.unknown(items.rest)
    return run.present(any_of((element(items), default)), lambda: run.fail(StopIteration))


@MODELS.of("zip")
def _zip(run: Run, arguments: Arguments) -> Value:
    if arguments.more is not UNSET or not arguments.positional:
        return UNSET
    columns = [iterate(run, value, partly=True) for value in arguments.positional]
    rows = tuple(map(Items, zip(*(column.values for column in columns), strict=False)))
    left = [element(Items(column.values[len(rows) :], column.rest)) for column in columns]
    return run.new_list(Items(rows, UNSET if UNSET in left else Items(tuple(left))), "iterator")


@MODELS.of("itertools.chain")
def _chain(run: Run, arguments: Arguments) -> Value:
    if arguments.more is not UNSET:
        return UNSET
    parts = (iterate(run, part, partly=True) for part in arguments.positional)
    return run.new_list(reduce(concatenated, parts, Items()), "iterator")


@MODELS.of("range")
def _range(run: Run, arguments: Arguments) -> Value:
    """A long range is not worth following number by number."""
    bounds = [bound for bound in arguments.positional if type(bound) is int]
    if 0 < len(bounds) == len(arguments.positional) < 3 and arguments.more is UNSET:
        start, stop = [0, *bounds][-2:]
        if stop - start > MAX_COUNTED:
            return Items((start,), scalar())
    return UNSET


@MODELS.of("enumerate")
def _enumerate(run: Run, arguments: Arguments) -> Value:
    items, start = iterate(run, arguments.get(0), partly=True), arguments.get(1, "start", 0)
    rows = tuple(
        Items((start + n if isinstance(start, int) else scalar(start), v))
        for n, v in enumerate(items.values)
    )
    return run.new_list(
        Items(
            rows,
            UNSET
            if items.rest is UNSET
            else Items((scalar(items.rest), element(Items((), items.rest)))),
        ),
        "iterator",
    )


@MODELS.of("sorted")
def _sorted(run: Run, arguments: Arguments) -> Value:
    if "key" in arguments.keywords:
        return UNSET
    items = iterate(run, arguments.get(0))
    if (
        items.rest is UNSET
        and all(isinstance(value, str) for value in items.values)
        and not arguments.keywords
    ):
        return run.new_list(Items(tuple(sorted(items.values, key=str))))
    outside.touch(run, [items], "__lt__", "__gt__")
    return run.new_list(Items((), element(items)))


@MODELS.of("reversed")
def _reversed(run: Run, arguments: Arguments) -> Value:
    if type(source := arguments.get(0)) is Instance:
        outside.touch(run, [source], "__reversed__", "__len__", "__getitem__")
    items = iterate(run, source)
    turned = Items(items.values[::-1]) if items.rest is UNSET else Items((), element(items))
    return run.new_list(turned, "iterator")


@MODELS.of("copy.copy", "copy.deepcopy")
def _copy(run: Run, arguments: Arguments) -> Value:
    value = arguments.get(0)
    if type(value) in CONSTANTS or isinstance(value, Function | Class | Unknown):
        return value
    is_flat = isinstance(value, Dict | List) and not any(
        isinstance(v, Dict | List | Instance) for v in outside.reached(run, [value])[1:]
    )
    if is_flat:
        return call_method(run, Method(value, "copy"), Arguments())
    whole = run.each(value, partial(_with_members, run))
    outside.touch(run, [value], "__copy__", "__getattr__")
    outside.touch(
        run, [whole], "__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__"
    )
    return run.unknown(value)


def _with_members(run: Run, value: Value) -> Value:
    made = (
        run.sample(value) if type(value) is Instance and value.given and not run.hunting else value
    )
    members = run.contents(made).values() if type(made) is Instance else ()
    return Items((value, *(member for member in members if type(member) is Instance)))
