"""Calls into the standard library. One that has no model here is outside code."""

import builtins
import re

from kronos_council.evidence.reading import (
    attributes,
    classes,
    collection_models,
    generated_classes,
    modules,
    object_models,
    outside,
    reflection_models,
    stand_in_models,
    warning_calls,
)
from kronos_council.evidence.reading.attributes import type_of
from kronos_council.evidence.reading.changes import STANDARD_FILLERS, bodies
from kronos_council.evidence.reading.container_methods import call_method
from kronos_council.evidence.reading.containers import (
    NotPlain,
    computed,
    reshape,
    store,
)
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.values import (
    GAP,
    OUTSIDE,
    UNSET,
    Arguments,
    Bound,
    Class,
    Dict,
    Function,
    Instance,
    Items,
    List,
    Method,
    Native,
    Value,
    blend,
    if_set,
    join,
    scalar,
)

_MODELS = (
    object_models.MODELS
    | collection_models.MODELS
    | reflection_models.MODELS
    | stand_in_models.MODELS
)
_COMPUTED = {
    f"builtins.{name}"
    for name in ("int", "float", "abs", "min", "max", "sum", "sorted", "chr", "ord", "range")
} | {"textwrap.dedent"}
# These only look at what they are given, and call none of it.
_INSPECTING = re.compile(
    r"(?:inspect|typing|weakref|abc|types|sys|gc|traceback)\.(?!finalize)|builtins\.(?:id|slice|type)$"
)


def call_native(run: Run, callee: Native, arguments: Arguments) -> Value:
    name, real = callee
    owner, _, method = name.rpartition(".")
    model = _MODELS.get(name) or (
        _MODELS.get(f"*.{method}") if method.startswith("__") and "." in owner else None
    )
    if model and (found := model(run, arguments)) is not UNSET:
        return found
    if method == "__init__" and isinstance(first := arguments.get(0), Instance | Class):
        _initialise(
            run, owner, real, first, arguments._replace(positional=arguments.positional[1:])
        )
        return None
    if isinstance(real, type) and (issubclass(real, BaseException) or real is object):
        return run.make(Instance(callee), {"args": Items(arguments.positional, arguments.more)})
    if isinstance(real, type) and issubclass(real, type) and len(arguments.positional) == 3:
        return classes.new_class(run, arguments.after(callee))
    if owner in ("builtins.dict", "builtins.list", "builtins.str") and type(arguments.get(0)) in (
        Dict,
        List,
        str,
    ):
        return call_method(
            run,
            Method(arguments.get(0), method),
            arguments._replace(positional=arguments.positional[1:]),
        )
    if name in _COMPUTED and arguments.more is UNSET and not arguments.keywords:
        try:
            return computed(run, real or _dedent, *arguments.positional)  # type: ignore[arg-type]
        except NotPlain:
            pass
    _note_keywords(run, real, arguments)
    warning_calls.overhear(run, arguments)
    if name.startswith("unittest.mock.") or ("." in owner and _sets_attributes(real)):
        reshape(run, arguments.get(0), scalar(*arguments.all))
    if owner.startswith("collections.abc.") and type(first := arguments.get(0)) is Instance:
        outside.use_as_container(run, first)
        return blend(outside.hand_over(run, arguments.all[1:], OUTSIDE, changes=False), first)
    result = outside.hand_over(
        run,
        arguments.all,
        OUTSIDE,
        changes=bool(STANDARD_FILLERS.match(method)),
        calls=not _INSPECTING.match(name),
        to=name,
    )
    return result._replace(usually=not method.startswith("is"))


def _note_keywords(run: Run, real: object, arguments: Arguments) -> None:
    """A keyword in question is taken if the standard library's own Python code names it."""
    code = getattr(real.__init__ if isinstance(real, type) else real, "__code__", None)  # type: ignore[misc]
    names = (
        code.co_varnames[code.co_posonlyargcount : code.co_argcount + code.co_kwonlyargcount]
        if code
        else ()
    )
    for name in arguments.keywords.keys() & names:
        run.keyword_was("taken", name, arguments.keywords[name])
    others = {name: value for name, value in arguments.keywords.items() if name not in names}
    outside.note_forwarded(run, arguments._replace(keywords=others))


def _sets_attributes(real: object) -> bool:
    code = getattr(real, "__code__", None)
    return bool(code and {"setattr", "__dict__"} & set(code.co_names))


def _dedent(text: str) -> str:
    import textwrap

    return textwrap.dedent(text)


def _initialise(
    run: Run, owner: str, real: object, subject: Instance | Class, arguments: Arguments
) -> None:
    line = attributes.mro_of(type_of(run, subject))
    if owner == "builtins.object" or (
        attributes.native_class(BaseException) in line
        and arguments.keywords
        and owner.endswith("Exception")
    ):
        for name, value in arguments.keywords.items():
            if value is if_set(value):
                run.keyword_was("rejected", name, value)
                run.fail(TypeError, f"the constructor got an unexpected keyword argument '{name}'")
    if attributes.native_class(BaseException) in line:
        store(run, subject, "args", Items(arguments.positional, arguments.more))
    if owner == "builtins.module":
        store(run, subject, "__name__", arguments.get(0, "name"))
    if type(subject) is Instance:
        _note_keywords(run, real, arguments)
        code = getattr(real, "__code__", None)
        if owner.startswith("collections."):
            outside.touch(run, [subject], "__setitem__")
        for name in code.co_names if code else ():
            if any(name in body.places and name[:2] != "__" for body in bodies(subject.cls)):
                outside.touch(run, [subject], name)
                outside.may_set(run, subject, name, scalar())
        outside.stow(run, outside.reached(run, arguments.all) * (not run.importing))
        if _sets_attributes(real):
            reshape(run, subject, blend(*arguments.all))
        elif not code and not issubclass(
            getattr(real, "__objclass__", object), dict | BaseException
        ):
            for name, value in arguments.keywords.items():
                store(run, subject, name, join(value, run.get(subject, name)))
        for value in arguments.all:
            if isinstance(value, Function | Bound):
                outside.hand_over(run, (value,), OUTSIDE)


_MODELS["warnings.warn"] = _MODELS["warnings.warn_explicit"] = warning_calls.warn


_MODELS["warnings.simplefilter"] = lambda run, given: warning_calls.set_filter(
    run, given, simple=True
)
_MODELS["warnings.filterwarnings"] = lambda run, given: warning_calls.set_filter(
    run, given, simple=False
)
_MODELS["warnings.showwarning"] = lambda run, _: run.gap("may_warn", GAP)
_MODELS["warnings.resetwarnings"] = warning_calls.reset_filters
_MODELS["collections.namedtuple"] = generated_classes.namedtuple
for _name in ("types.MethodType", "functools.update_wrapper", "warnings.simplefilter"):
    _MODELS[f"stand_in.{_name.replace('.', '_')}"] = _MODELS[_name]


def built_in(run: Run, name: str) -> Value:
    if run.scope.source.archive is None and f"stand_in.{name}" in _MODELS:
        return Native(f"stand_in.{name}")
    if name == "__debug__":
        return True
    return (
        modules.standard(run, f"builtins.{name}")
        if hasattr(builtins, name) and name != "_"
        else UNSET
    )
