"""Calls into the standard library. One that has no model here is outside code."""

import builtins
import copy
import re
from collections.abc import Callable

from kronos_council.evidence.reading import (
    attributes,
    calls,
    classes,
    generated_classes,
    modules,
    operators,
    outside,
    warning_calls,
)
from kronos_council.evidence.reading.attributes import optional_attribute, type_of, use_hook
from kronos_council.evidence.reading.container_methods import call_method, update
from kronos_council.evidence.reading.containers import (
    NotPlain,
    as_set,
    disturb,
    element,
    entries,
    items_of,
    merge_into,
    store,
)
from kronos_council.evidence.reading.operators import computed, iterate
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.staleness import STANDARD_FILLERS
from kronos_council.evidence.reading.syntax import words
from kronos_council.evidence.reading.values import (
    CALLER,
    CONSTANTS,
    ITEMS,
    LOST,
    OUTSIDE,
    TYPE,
    UNSET,
    WILD_KEYS,
    WILD_VALUES,
    Arguments,
    Bound,
    Class,
    Contents,
    Dict,
    External,
    Function,
    Instance,
    Items,
    List,
    Mark,
    Method,
    Module,
    Native,
    Scope,
    Super,
    Suspended,
    Table,
    Unknown,
    Value,
    any_of,
    blend,
    could_be,
    if_set,
    join,
    mapped,
    options,
    scalar,
    text_of,
)

Model = Callable[[Run, Arguments], Value]
_MODELS: dict[str, Model] = {}
_COMPUTED = {
    f"builtins.{name}"
    for name in ("int", "float", "abs", "min", "max", "sum", "sorted", "chr", "ord", "range")
} | {"textwrap.dedent"}
# These only look at what they are given, and call none of it.
_INSPECTING = re.compile(
    r"(?:inspect|typing|weakref|abc|types|sys|gc|traceback)\.|builtins\.(?:id|slice|type)$"
)


def _models(*names: str) -> Callable[[Model], Model]:
    def register(model: Model) -> Model:
        _MODELS.update(dict.fromkeys((n if "." in n else f"builtins.{n}" for n in names), model))
        return model

    return register


def is_modelled(name: str) -> bool:
    return name in _MODELS


def call_native(run: Run, callee: Native, arguments: Arguments) -> Value:
    name, real = callee
    owner, _, method = name.rpartition(".")
    model = _MODELS.get(name) or (
        _MODELS.get(f"*.{method}") if method.startswith("__") and "." in owner else None
    )
    if model and (found := model(run, arguments)) is not UNSET:
        return found
    if method == "__init__" and isinstance(first := arguments.get(0), Instance | Class):
        return _initialise(
            run, owner, real, first, arguments._replace(positional=arguments.positional[1:])
        )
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
    result = outside.hand_over(
        run,
        arguments.all,
        OUTSIDE,
        changes=bool(STANDARD_FILLERS.match(method)),
        calls=not _INSPECTING.match(name),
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
    if type(subject) is Instance:
        _note_keywords(run, real, arguments)
        for value in arguments.all:
            if isinstance(value, Function | Bound):
                outside.hand_over(run, (value,), OUTSIDE)


@_models("*.__new__")
def _new(run: Run, arguments: Arguments) -> Value:
    def make(cls: Value) -> Value:
        if TYPE in attributes.mro_of(cls):
            return classes.new_class(
                run, arguments._replace(positional=(cls, *arguments.positional[1:]))
            )
        given = Items(arguments.positional[1:])
        is_error = attributes.native_class(BaseException) in attributes.mro_of(cls)
        return (
            run.make(Instance(cls), {"args": given} if is_error else {})
            if type(cls) is Class
            else blend(cls)
        )

    return run.each(arguments.get(0), make)


@_models("*.__call__")
def _call(run: Run, arguments: Arguments) -> Value:
    cls = arguments.get(0)
    rest = arguments._replace(positional=arguments.positional[1:])
    return classes.instantiate(run, cls, rest) if type(cls) is Class else UNSET


@_models("*.__getattribute__")
def _getattribute(run: Run, arguments: Arguments) -> Value:
    holder, name = arguments.get(0), arguments.get(1)
    if not isinstance(name, str):
        return _computed_attribute(run, holder, name)
    return run.present(
        attributes.find_own(run, holder, name), lambda: run.fail(AttributeError, name)
    )


@_models("*.__setattr__", "*.__delattr__")
def _setattr_own(run: Run, arguments: Arguments) -> Value:
    return run.each(
        arguments.get(0),
        lambda one: attributes.assign_own(run, one, arguments.get(1), arguments.get(2)),
    )


@_models("*.__init_subclass__", "*.__set_name__")
def _nothing(run: Run, arguments: Arguments) -> Value:
    return None


@_models("*.__prepare__")
def _prepare(run: Run, arguments: Arguments) -> Value:
    return run.new_dict({})


@_models("builtins.function.__get__")
def _get(run: Run, arguments: Arguments) -> Value:
    return mapped(
        arguments.get(1), lambda it: arguments.get(0) if it is None else Bound(arguments.get(0), it)
    )


@_models("types.MethodType", "builtins.method")
def _method(run: Run, arguments: Arguments) -> Value:
    return Bound(arguments.get(0), arguments.get(1))


@_models("getattr")
def _getattr(run: Run, arguments: Arguments) -> Value:
    holder, default = arguments.get(0), arguments.get(2)

    def fetch(name: Value) -> Value:
        if not isinstance(name, str):
            return any_of((_computed_attribute(run, holder, name), default))
        if default is UNSET:
            return attributes.attribute(run, holder, name)
        return if_set(optional_attribute(run, holder, name), default)

    return run.each(arguments.get(1), fetch)


def _computed_attribute(run: Run, holder: Value, name: Value) -> Value:
    """It may be any attribute, unless the caller is the one who names it."""
    is_ours = isinstance(holder, Table) or (type(holder) is Native and holder.name == "warnings")
    outside.touch(run, [holder], "__getattr__", "__getattribute__")
    return run.unknown(holder, scalar(name), origin=LOST * is_ours)


@_models("hasattr")
def _hasattr(run: Run, arguments: Arguments) -> Value:
    def has(name: Value) -> Value:
        if not isinstance(name, str):
            return scalar(_computed_attribute(run, arguments.get(0), name), usually=False)
        return mapped(
            optional_attribute(run, arguments.get(0), name), lambda found: found is not UNSET
        )

    return run.each(arguments.get(1), has)


@_models("setattr", "delattr")
def _setattr(run: Run, arguments: Arguments) -> Value:
    return attributes.assign(run, arguments.get(0), arguments.get(1), arguments.get(2))


@_models("isinstance")
def _isinstance(run: Run, arguments: Arguments) -> Value:
    def test(value: Value) -> Value:
        if type(value) is Unknown:
            is_default = any(
                type(u) is Instance and u.cls is arguments.get(1) for u in value.unlike
            )
            return not is_default and scalar(value, usually=False)
        answer = attributes.is_subclass(run, type_of(run, value), arguments.get(1))
        is_open = answer is False and type(value) is Instance and not value.exact
        return scalar(value, usually=False) if is_open or type(answer) is Unknown else answer

    return mapped(arguments.get(0), test)


@_models("issubclass")
def _issubclass(run: Run, arguments: Arguments) -> Value:
    if not any(
        isinstance(o, Class | Native | Unknown | External) for o in options(arguments.get(0))
    ):
        run.fail(TypeError)
    return attributes.is_subclass(run, arguments.get(0), arguments.get(1))


@_models("callable", "inspect.isclass", "inspect.isfunction")
def _is_callable(run: Run, arguments: Arguments) -> Value:
    def test(value: Value) -> Value:
        if (
            isinstance(value, Function | Class | Bound | Method)
            or attributes.hook(run, value, "__call__") is not UNSET
        ):
            return True
        return (
            type(value) not in CONSTANTS
            and not isinstance(value, Items | List | Dict | Module)
            and scalar(value, usually=False)
        )

    return mapped(arguments.get(0), test)


def _is_a(*kinds: type) -> Model:
    def test(value: Value) -> Value:
        return (
            scalar(value, usually=False)
            if isinstance(value, Unknown | Native | External)
            else isinstance(value, kinds)
        )

    return lambda _, arguments: mapped(arguments.get(0), test)


_MODELS.update(
    {
        "inspect.isclass": _is_a(Class),
        "inspect.isfunction": _is_a(Function),
        "inspect.ismethod": _is_a(Bound),
        "inspect.ismodule": _is_a(Module),
    }
)


@_models("inspect.iscoroutinefunction", "asyncio.iscoroutinefunction")
def _is_async(run: Run, arguments: Arguments) -> Value:
    function = arguments.get(0)
    return (
        type(function.node).__name__ == "AsyncFunctionDef" if type(function) is Function else UNSET
    )


@_models("type")
def _type(run: Run, arguments: Arguments) -> Value:
    return (
        mapped(arguments.get(0), lambda v: type_of(run, v))
        if len(arguments.positional) == 1
        else UNSET
    )


@_models("super")
def _super(run: Run, arguments: Arguments) -> Value:
    if arguments.positional:
        return mapped(
            arguments.get(0), lambda cls: mapped(arguments.get(1), lambda it: Super(cls, it))
        )
    scope: Scope | None = run.scope
    while scope and not scope.function:
        scope = scope.parent
    cls = run.get(scope.body, "class") if scope and scope.body else UNSET
    if scope is None or cls is UNSET:
        return run.lose("unfollowed")
    subject = next(iter(scope.table.initial.values()), UNSET)
    return _super(
        run,
        Arguments(
            (
                if_set(cls),
                element(Items(subject.values[:1], subject.rest))
                if type(subject) is Items
                else subject,
            )
        ),
    )


@_models("len")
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
        return use_hook(run, value, "__len__", otherwise=lambda: scalar(run.unknown(value)))

    return run.each(arguments.get(0), measure)


@_models("bool")
def _bool(run: Run, arguments: Arguments) -> Value:
    return operators.truth(run, arguments.get(0, default=False))


@_models("str", "repr")
def _str(run: Run, arguments: Arguments) -> Value:
    return operators.as_text(run, arguments.get(0)) if len(arguments.positional) == 1 else UNSET


_MODELS["builtins.repr"] = lambda run, arguments: operators.as_text(
    run, arguments.get(0), "__repr__"
)


def _collecting(kind: str) -> Model:
    def collect(run: Run, arguments: Arguments) -> Value:
        items = iterate(run, arguments.get(0, default=Items()), partly=kind == "iterator")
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


_MODELS.update(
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


@_models("dict", "collections.OrderedDict")
def _dict(run: Run, arguments: Arguments) -> Value:
    made = run.new_dict({})
    update(run, made.table, arguments)
    return made


@_models("builtins.dict.fromkeys")
def _fromkeys(run: Run, arguments: Arguments) -> Value:
    keys, value = iterate(run, arguments.get(0)), arguments.get(1, default=None)
    pairs = Items(
        tuple(Items((key, value)) for key in keys.values),
        UNSET if keys.rest is UNSET else Items((keys.rest, value)),
    )
    return _dict(run, Arguments((pairs,)))


@_models("next")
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


@_models("zip")
def _zip(run: Run, arguments: Arguments) -> Value:
    if arguments.more is not UNSET or not arguments.positional:
        return UNSET
    columns = [iterate(run, value, partly=True) for value in arguments.positional]
    rows = tuple(map(Items, zip(*(column.values for column in columns), strict=False)))
    left = [element(Items(column.values[len(rows) :], column.rest)) for column in columns]
    return run.new_list(Items(rows, UNSET if UNSET in left else Items(tuple(left))), "iterator")


@_models("enumerate")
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


@_models("sorted", "reversed")
def _reordered(run: Run, arguments: Arguments) -> Value:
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


_MODELS["builtins.reversed"] = lambda run, arguments: run.new_list(
    Items(items.values[::-1])
    if (items := iterate(run, arguments.get(0))).rest is UNSET
    else Items((), element(items)),
    "iterator",
)


@_models("copy.copy", "copy.deepcopy")
def _copy(run: Run, arguments: Arguments) -> Value:
    value = arguments.get(0)
    if type(value) in CONSTANTS or isinstance(value, Function | Class | Unknown):
        return value
    is_flat = isinstance(value, Dict | List) and not any(
        isinstance(v, Dict | List | Instance) for v in outside.reached(run, [value])[1:]
    )
    if is_flat:
        return call_method(run, Method(value, "copy"), Arguments())
    outside.touch(
        run,
        [value],
        "__copy__",
        "__deepcopy__",
        "__reduce__",
        "__reduce_ex__",
        "__getstate__",
        "__setstate__",
    )
    return run.unknown(value)


@_models(
    "abc.abstractmethod",
    "typing.final",
    "typing.override",
    "typing.overload",
    "typing.runtime_checkable",
    "typing.no_type_check",
    "functools.total_ordering",
    "enum.unique",
    "sys.intern",
)
def _unchanged(run: Run, arguments: Arguments) -> Value:
    return arguments.get(0)


@_models("typing.cast")
def _cast(run: Run, arguments: Arguments) -> Value:
    return arguments.get(1, "val")


@_models("typing.dataclass_transform")
def _transform(run: Run, arguments: Arguments) -> Value:
    return Native("typing.final")


@_models("functools.update_wrapper")
def _update_wrapper(run: Run, arguments: Arguments) -> Value:
    wrapper, wrapped = arguments.get(0, "wrapper"), arguments.get(1, "wrapped")
    if isinstance(wrapper, Function | Instance | Class):
        if type(wrapped) is Function:
            merge_into(run, wrapper, wrapped)
            run.changing(wrapper).pop("__deprecated__", None)  # it may never call what is marked
        for name in ("__name__", "__qualname__", "__module__"):
            store(run, wrapper, name, if_set(optional_attribute(run, wrapped, name), scalar()))
        store(run, wrapper, "__wrapped__", wrapped)
    return wrapper


def _namespace(run: Run, scope: Scope) -> Dict:
    if not scope.function:
        return Dict(scope.table)
    return run.new_dict(
        {k: v for k, v in run.contents(scope.table).items() if not str(k).startswith("<")}
    )


@_models("globals")
def _globals(run: Run, arguments: Arguments) -> Value:
    return Dict(run.scope.module)


@_models("locals", "vars")
def _vars(run: Run, arguments: Arguments) -> Value:
    return (
        attributes.attribute(run, arguments.get(0), "__dict__")
        if arguments.positional
        else _namespace(run, run.scope)
    )


@_models("dir")
def _dir(run: Run, arguments: Arguments) -> Value:
    holder = arguments.get(0)
    if holder is UNSET or type(holder) is Module:
        return run.new_list(entries(run, run.scope.table if holder is UNSET else holder, "keys"))
    return UNSET


@_models("exec", "eval")
def _exec(run: Run, arguments: Arguments) -> Value:
    """The code is not followed. It may bind any name, and rebind or call those that it mentions."""
    code, space = arguments.get(0), arguments.get(1, "globals", None)
    spaces = (
        [_namespace(run, run.scope), _globals(run, arguments)]
        if space is None
        else [space, arguments.get(2, "locals")]
    )
    named = [
        run.contents(s.table).get(word, UNSET)
        for s in spaces
        if type(s) is Dict
        for word in sorted(words(text_of(code)))
    ]
    # In a namespace of its own, it reaches only what it was given.
    is_closed = (
        type(space) is Dict
        and type(space.table) is Table
        and not re.search("warn|import", text_of(code))
    )
    lost = run.unknown(
        scalar(code),
        *(outside.reached(run, [space])[1:] if is_closed else named),
        origin=OUTSIDE if is_closed else LOST,
    )
    if is_closed:
        outside.hand_over(run, (lost,), OUTSIDE, changes=False)
    elif run.scope.module.library.names.has("warns", "*") or "warn" in text_of(code):
        run.gap("unfollowed", "exec")
    run.blurred = True
    for one in spaces:
        if type(one) is Dict:
            for word in sorted(words(text_of(code))) if isinstance(code, str) else ():
                store(
                    run,
                    one.table,
                    word,
                    join(join(run.contents(one.table).get(word, UNSET), lost), UNSET),
                )
        disturb(run, one, lost, removes=False, depth=2)
    return lost


@_models("sys._getframe", "inspect.currentframe")
def _frame(run: Run, arguments: Arguments) -> Value:
    scopes = [frame.caller for frame in run.frames] + [run.scope]
    frame: Value = Unknown(OUTSIDE if run.importing else CALLER)
    found: list[Value] = []
    for scope in scopes[0 if run.importing else 1 :][-6:]:
        contents: Contents = {"f_back": frame, WILD_KEYS: scalar(), WILD_VALUES: scalar()}
        contents |= {
            "f_globals": Dict(scope.module),
            "f_locals": blend() if scope.function else Dict(scope.table),
        }
        found.insert(0, frame := run.make(Instance(outside.FRAME), contents))
    depth = arguments.get(0, default=0)
    if isinstance(depth, int):
        return (
            found[depth]
            if 0 <= depth < len(found)
            else Unknown(OUTSIDE if run.importing else CALLER)
        )
    return _stack(run, arguments)


@_models("inspect.stack", "inspect.getmodule")
def _stack(run: Run, arguments: Arguments) -> Value:
    first = run.frames[0].caller if run.frames else run.scope
    return blend(first.module, Dict(first.module)) if run.importing else Unknown(CALLER)


@_models("importlib.import_module", "importlib.__import__", "__import__")
def _import(run: Run, arguments: Arguments) -> Value:
    def load(name: Value) -> Value:
        package = arguments.get(1, "package")
        if not isinstance(name, str) or (name.startswith(".") and not isinstance(package, str)):
            here = (run.frames[0].caller if run.frames else run.scope).module
            return run.unknown(
                scalar(name),
                here if run.importing and could_be(name, here.name) else None,
                origin=LOST,
            )
        if level := len(name) - len(name.lstrip(".")):
            parts = str(package).split(".")
            name = ".".join(filter(None, (*parts[: len(parts) - level + 1], name[level:])))
        known = next(
            (
                m
                for (_, n), m in run.modules.items()
                if n == name
                and m.library
                in run.outcome.libraries
                | {(run.frames[0].caller if run.frames else run.scope).module.library}
            ),
            None,
        )
        found = known or modules.imported(run, name)
        modules.note_import(run, found)
        return found

    return run.each(arguments.get(0, "name"), load)


@_models("__import__")
def _import_top(run: Run, arguments: Arguments) -> Value:
    name = arguments.get(0, "name")
    if arguments.get(4, "level", 0) != 0 or not isinstance(name, str):
        return run.unknown(scalar(name), origin=LOST)
    is_whole = operators.truth(run, arguments.get(3, "fromlist", None))
    return run.branch(
        is_whole,
        lambda: _import(run, Arguments((name,))),
        lambda: _import(run, Arguments((name.partition(".")[0],))),
    )


@_models("sys.modules.get")
def _loaded(run: Run, arguments: Arguments) -> Value:
    found = _import(run, Arguments(arguments.positional[:1]))
    if type(found) is Module and found.maker not in run.inside:
        return Unknown(OUTSIDE if run.importing else CALLER)  # it depends on what was imported
    return found if type(found) is Module else join(found, arguments.get(1, default=None))


@_models("warnings.warn", "warnings.warn_explicit")
def _warn(run: Run, arguments: Arguments) -> Value:
    return warning_calls.warn(run, arguments)


_MODELS["warnings.simplefilter"] = lambda run, given: warning_calls.set_filter(
    run, given, simple=True
)
_MODELS["warnings.filterwarnings"] = lambda run, given: warning_calls.set_filter(
    run, given, simple=False
)
_MODELS["collections.namedtuple"] = generated_classes.namedtuple


# What the stand-ins call.
_MODELS["stand_in.outside"] = lambda run, given: blend(*given.all)
_MODELS["stand_in.filters"] = lambda run, given: Dict(run.settings)
_MODELS["stand_in.dataclass"] = lambda run, given: run.each(
    given.get(0), lambda cls: generated_classes.make_dataclass(run, cls, given.keywords)
)
for _name in ("types.MethodType", "functools.update_wrapper", "warnings.simplefilter"):
    _MODELS[f"stand_in.{_name.replace('.', '_')}"] = _MODELS[_name]


@_models("stand_in.converted")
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
    is_known = type(value) is Function and "__signature__" not in run.contents(value)
    return value if is_known else None, bound  # type: ignore[return-value]


@_models("stand_in.parameters")
def _parameters(run: Run, arguments: Arguments) -> Value:
    function, bound = _unwrapped(run, arguments.get(0))
    if function is None:
        return None
    signature, defaults = (
        function.scope.source.whole(function.node).args,
        calls.defaults_of(run, function),
    )
    kinds = (
        signature.posonlyargs,
        signature.args,
        [signature.vararg],
        signature.kwonlyargs,
        [signature.kwarg],
    )
    rows = [
        Items((p.arg, kind, run.force(defaults.get(p.arg, arguments.get(1)))))
        for kind, group in enumerate(kinds)
        for p in group
        if p
    ]
    return Items(tuple(rows[bound:]))


@_models("stand_in.bind")
def _bind(run: Run, arguments: Arguments) -> Value:
    function, bound = _unwrapped(run, arguments.get(0))
    assert function
    signature = function.scope.source.whole(function.node).args
    given = arguments._replace(positional=(*[None] * bound, *arguments.positional[1:]))
    every, defaults = (
        calls.bind_arguments(run, function, signature, given),
        calls.defaults_of(run, function),
    )
    passed = [
        *[p.arg for p in (*signature.posonlyargs, *signature.args)][: len(given.positional)],
        *given.keywords,
    ]
    for name, value in list(every.items()):
        if name in defaults and name not in passed:
            every[name] = mapped(
                value,
                lambda option: UNSET if option in options(run.force(defaults[name])) else option,
            )
    return run.new_dict({k: v for k, v in list(every.items())[bound:] if v is not UNSET})


@_models("stand_in.may_catch")
def _may_catch(run: Run, arguments: Arguments) -> Value:
    generator = arguments.get(0)
    function = run.get(generator, "function") if type(generator) is Suspended else None
    code = function.scope.source.code_of(function.node) if type(function) is Function else "except"
    return bool(re.search("except|suppress", code)) and scalar()


@_models("stand_in.mark")
def mark(run: Run, arguments: Arguments) -> Value:
    def marked(thing: Value) -> Value:
        message, category = arguments.get(1), arguments.get(2)
        made = Mark(text_of(message), run.decorator or run.place, category is not None)
        if type(thing) is Function:
            thing = run.make(copy.copy(thing), run.contents(thing).copy())
        elif type(thing) is Class and thing.maker is not run.lazy:
            return blend(thing, origin=LOST)
        if isinstance(thing, Function | Class):
            thing.mark = made
            store(run, thing, "__deprecated__", message)
            return thing
        return blend(thing, Native("warnings.warn"), origin=LOST)

    return run.each(arguments.get(0), marked)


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
