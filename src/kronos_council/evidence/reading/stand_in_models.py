"""What `stand_ins.txt` calls to do what Python source cannot."""

import ast
import copy
import inspect
import re
from collections.abc import Sequence
from functools import partial
from types import CodeType

from kronos_council.evidence.code.parsing import parameters, walk
from kronos_council.evidence.reading import (
    calls,
    generated_classes,
    modules,
    outside,
)
from kronos_council.evidence.reading.attributes import native_class
from kronos_council.evidence.reading.containers import (
    store,
)
from kronos_council.evidence.reading.models import Models
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.values import (
    GAP,
    LOST,
    OUTSIDE,
    UNSET,
    Arguments,
    Bound,
    Class,
    Contents,
    Dict,
    Function,
    Instance,
    Items,
    Lazy,
    Mark,
    Native,
    Suspended,
    Unknown,
    Value,
    blend,
    join,
    mapped,
    options,
    scalar,
    text_of,
)

MODELS = Models()


# What the stand-ins call.
MODELS["stand_in.outside"] = lambda run, given: blend(*given.all)
MODELS["stand_in.handed"] = lambda run, given: outside.hand_over(
    run, given.all, OUTSIDE, changes=False
)
MODELS["stand_in.filters"] = lambda run, given: Dict(run.settings)
MODELS["stand_in.dataclass"] = lambda run, given: run.each(
    given.get(0), lambda cls: generated_classes.make_dataclass(run, cls, given.keywords)
)


@MODELS.of("stand_in.converted")
def _converted(run: Run, arguments: Arguments) -> Value:
    value, _, converter, *_ = arguments.positional
    result = outside.hand_over(run, arguments.all, OUTSIDE, changes=False)
    return value if converter is None else result


def _unwrapped(run: Run, value: Value) -> tuple[Function | None, int]:
    """The function whose signature `inspect` reports, and how many parameters are already bound."""
    bound = type(value) is Bound
    value = value.function if type(value) is Bound else value
    for _ in range(10):
        if type(value) is Function and (inner := run.get(value, "__wrapped__")) is not UNSET:
            value = inner
    is_known = (
        type(value) is Function
        and "__signature__" not in run.contents(value)
        and calls.has_own_code(run, value)
    )
    return value if is_known else None, bound  # type: ignore[return-value]


@MODELS.of("stand_in.parameters")
def _parameters(run: Run, arguments: Arguments) -> Value:
    function, bound = _unwrapped(run, arguments.get(0))
    return function and Items(_rows(run, function, arguments.get(1))[bound:])


@MODELS.of("stand_in.own_parameters")
def _own_parameters(run: Run, arguments: Arguments) -> Value:
    function, empty = arguments.positional
    assert type(function) is Function
    return Items(_rows(run, function, empty))


def _rows(run: Run, function: Function, empty: Value) -> tuple[Value, ...]:
    """Each parameter's name, kind and default."""
    signature = function.signature
    defaults = calls.defaults_of(run, function)
    kinds: tuple[Sequence[ast.arg | None], ...] = (
        signature.posonlyargs,
        signature.args,
        [signature.vararg],
        signature.kwonlyargs,
        [signature.kwarg],
    )
    return tuple(
        Items((p.arg, kind, run.force(defaults.get(p.arg, empty))))
        for kind, group in enumerate(kinds)
        for p in group
        if p
    )


@MODELS.of("function.code")
def _code(run: Run, arguments: Arguments) -> Value:
    function = arguments.get(0)
    assert type(function) is Function
    node, signature = function.node, function.signature
    names = tuple(p.arg for p in parameters(signature))
    is_async, yields = isinstance(node, ast.AsyncFunctionDef), calls.yields(function)
    flags = (
        inspect.CO_VARARGS * bool(signature.vararg)
        | inspect.CO_VARKEYWORDS * bool(signature.kwarg)
        | inspect.CO_GENERATOR * (yields and not is_async)
        | inspect.CO_COROUTINE * (is_async and not yields)
    )
    known: Contents = {
        calls.CODE_OF: function,
        "co_argcount": len(signature.posonlyargs) + len(signature.args),
        "co_posonlyargcount": len(signature.posonlyargs),
        "co_kwonlyargcount": len(signature.kwonlyargs),
        "co_varnames": Items(names, scalar(text=GAP)),
        "co_flags": run.invoke(run.standard("function.flags"), flags),
    }
    return run.make(Instance(native_class(CodeType)), known)


@MODELS.of("builtins.code.replace")
def _relabelled(run: Run, arguments: Arguments) -> Value:
    labels = {"co_name", "co_qualname", "co_filename", "co_firstlineno"}
    is_same = arguments.keywords.keys() <= labels and arguments.more_keywords is UNSET
    return arguments.get(0) if is_same else UNSET


@MODELS.of("stand_in.bind")
def _bind(run: Run, arguments: Arguments) -> Value:
    function, bound = _unwrapped(run, arguments.get(0))
    if not function:  # it was changed after its signature was taken
        return blend(*arguments.all)
    signature = function.signature
    given = arguments._replace(positional=(*[None] * bound, *arguments.positional[1:]))
    every, defaults = (
        calls.bind_arguments(run, function, given),
        calls.defaults_of(run, function),
    )
    passed = [
        *[p.arg for p in (*signature.posonlyargs, *signature.args)][: len(given.positional)],
        *given.keywords,
    ]
    for name, value in list(every.items()):
        if name in defaults and name not in passed:
            every[name] = _without(value, run.force(defaults[name]))
    for starred in filter(None, (signature.vararg, signature.kwarg)):
        every[starred.arg] = join(every[starred.arg], UNSET)  # it is left out if it is empty
    return run.new_dict({k: v for k, v in list(every.items())[bound:] if v is not UNSET})


def _without(value: Value, default: Value) -> Value:
    return mapped(value, lambda option: UNSET if option in options(default) else option)


@MODELS.of("stand_in.stub_imports")
def _stub_imports(run: Run, arguments: Arguments) -> Value:
    """What the stub beside the calling package imports from within it, by name."""
    package = run.frames[-1].caller.module
    file = package.library.stubs.get(package.name)
    if not (file and package.is_package and arguments.get(0) == package.name):
        return Unknown(LOST)

    def load(home: str | None, name: str, run: Run) -> Value:
        dotted = f"{package.name}.{home or name}"
        if dotted not in package.library.modules:
            return Unknown(LOST)
        module = modules.module_named(run, package.library, dotted)
        return modules.from_module(run, module, name) if home else module

    statements = (n for n in walk(package.library.source(file).tree) if type(n) is ast.ImportFrom)
    return run.new_dict(
        {
            alias.name: Lazy(partial(load, node.module, alias.name), package)
            for node in sorted(statements, key=lambda node: not node.module)  # a module wins
            for alias in node.names
        }
    )


@MODELS.of("stand_in.may_catch")
def _may_catch(run: Run, arguments: Arguments) -> Value:
    generator = arguments.get(0)
    calls.revisit(run, generator)
    function = run.get(generator, "function") if type(generator) is Suspended else None
    code = function.scope.source.code_of(function.node) if type(function) is Function else "except"
    return bool(re.search("except|suppress", code)) and scalar()


@MODELS.of("stand_in.mark")
def mark(run: Run, arguments: Arguments) -> Value:
    def marked(thing: Value) -> Value:
        message, category = arguments.get(1), arguments.get(2)
        is_other = type(category) is Native and not re.search("Deprec|Future|User", category.name)
        made = Mark(
            text_of(message), run.decorator or run.place, not (is_other or category is None)
        )
        if type(thing) is Function:
            thing = run.make(copy.copy(thing), {**run.contents(thing), "__wrapped__": thing})
        elif type(thing) is Class and thing.maker is not run.lazy:
            return blend(thing, origin=LOST)
        if isinstance(thing, Function | Class):
            thing.mark = made
            store(run, thing, "__deprecated__", message)
            return thing
        return blend(thing, Native("warnings.warn"), origin=LOST)

    return run.each(arguments.get(0), marked)
