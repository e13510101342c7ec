"""Models of the built-in functions and methods that work on objects and classes."""

import ast
from collections import OrderedDict

from kronos_council.evidence.reading import (
    attribute_setting,
    attributes,
    calls,
    classes,
    outside,
)
from kronos_council.evidence.reading.attributes import optional_attribute, type_of
from kronos_council.evidence.reading.changes import bodies
from kronos_council.evidence.reading.containers import (
    element,
    merge_into,
    reshape,
    store,
)
from kronos_council.evidence.reading.models import Model, Models
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.values import (
    CALLER,
    CONSTANTS,
    LOST,
    TYPE,
    UNSET,
    Arguments,
    Bound,
    Class,
    Dict,
    External,
    Function,
    Instance,
    Items,
    List,
    Method,
    Module,
    Native,
    Scope,
    Super,
    Table,
    Unknown,
    Value,
    any_of,
    blend,
    by_caller,
    choice,
    if_set,
    mapped,
    options,
    scalar,
)

MODELS = Models()
# A wrapper has its own code and defaults, and may never call what is marked.
_NOT_COPIED = ("__code__", "__defaults__", "__kwdefaults__", "__deprecated__")


@MODELS.of("*.__new__")
def _new(run: Run, arguments: Arguments) -> Value:
    def make(cls: Value) -> Value:
        if TYPE in attributes.mro_of(cls):
            return classes.new_class(
                run, arguments._replace(positional=(cls, *arguments.positional[1:]))
            )
        outside.note_forwarded(run, arguments)
        given = Items(arguments.positional[1:])
        is_error = attributes.native_class(BaseException) in attributes.mro_of(cls)
        return (
            run.make(Instance(cls), {"args": given} if is_error else {})
            if type(cls) is Class
            else blend(cls)
        )

    return run.each(arguments.get(0), make)


@MODELS.of("*.__call__")
def _call(run: Run, arguments: Arguments) -> Value:
    cls = arguments.get(0)
    rest = arguments._replace(positional=arguments.positional[1:])
    return classes.instantiate(run, cls, rest) if type(cls) is Class else UNSET


@MODELS.of("*.__getattribute__")
def _getattribute(run: Run, arguments: Arguments) -> Value:
    holder, name = arguments.get(0), arguments.get(1)
    if not isinstance(name, str):
        return _computed_attribute(run, holder, name)
    return run.present(
        attributes.find_own(run, holder, name), lambda: run.fail(AttributeError, name)
    )


@MODELS.of("*.__setattr__", "*.__delattr__")
def _setattr_own(run: Run, arguments: Arguments) -> Value:
    return run.each(
        arguments.get(0),
        lambda one: attribute_setting.assign_own(run, one, arguments.get(1), arguments.get(2)),
    )


@MODELS.of("*.__init_subclass__", "*.__set_name__")
def _nothing(run: Run, arguments: Arguments) -> Value:
    return None


@MODELS.of("*.__prepare__")
def _prepare(run: Run, arguments: Arguments) -> Value:
    return run.new_dict({})


@MODELS.of("builtins.function.__get__")
def _get(run: Run, arguments: Arguments) -> Value:
    return mapped(
        arguments.get(1), lambda it: arguments.get(0) if it is None else Bound(arguments.get(0), it)
    )


@MODELS.of("types.MethodType", "builtins.method")
def _method(run: Run, arguments: Arguments) -> Value:
    return Bound(arguments.get(0), arguments.get(1))


@MODELS.of("getattr")
def _getattr(run: Run, arguments: Arguments) -> Value:
    holder, default = arguments.get(0), arguments.get(2)

    def fetch(name: Value) -> Value:
        if not isinstance(name, str):
            return any_of((_computed_attribute(run, holder, name), default))
        outside.may_fetch(run, holder, name)
        if default is UNSET:
            return attributes.attribute(run, holder, name)
        return if_set(optional_attribute(run, holder, name), default)

    return run.each(arguments.get(1), fetch)


def _computed_attribute(run: Run, holder: Value, name: Value) -> Value:
    """It may be any attribute, unless the caller is the one who names it."""
    is_ours = isinstance(holder, Table) or (type(holder) is Native and holder.name == "warnings")
    outside.touch(run, [holder], "__getattr__", "__getattribute__")
    outside.may_fetch_any(run, holder, name)
    found = run.unknown(holder, scalar(name), origin=LOST * is_ours)
    return found._replace(origin=scalar(name).origin | LOST) if is_ours else found


@MODELS.of("inspect.getmembers")
def _getmembers(run: Run, arguments: Arguments) -> Value:
    outside.may_fetch_any(run, arguments.get(0), scalar())
    return UNSET


@MODELS.of("typing.get_type_hints")
def _type_hints(run: Run, arguments: Arguments) -> Value:
    """It evaluates text, which may name what a module's hook serves."""
    if run.scope.module.library.names.could_warn("__getattr__", run.thorough):
        run.gap("unfollowed", "get_type_hints")
    return UNSET


@MODELS.of("pkgutil.resolve_name", "pydoc.locate")
def _located(run: Run, arguments: Arguments) -> Value:
    return run.unknown(scalar(*arguments.all), origin=LOST)


@MODELS.of("hasattr")
def _hasattr(run: Run, arguments: Arguments) -> Value:
    def has(name: Value) -> Value:
        if not isinstance(name, str):
            return scalar(_computed_attribute(run, arguments.get(0), name), usually=False)
        return mapped(
            optional_attribute(run, arguments.get(0), name), lambda found: found is not UNSET
        )

    return run.each(arguments.get(1), has)


@MODELS.of("builtins.type.__subclasses__")
def _subclasses(run: Run, arguments: Arguments) -> Value:
    return run.new_list(Items((), Unknown(LOST)))


@MODELS.of("functools.singledispatch", "functools.singledispatchmethod")
def _dispatcher(run: Run, arguments: Arguments) -> Value:
    """It may call any function that is registered with it, which the index knows by its name."""
    function = arguments.get(0)
    if type(function) is not Function:
        return UNSET
    made = blend(function, origin=LOST, name=function.node.name)
    return made._replace(identity=(outside.DISPATCHER, function))


@MODELS.of("builtins.type.mro")
def _mro(run: Run, arguments: Arguments) -> Value:
    line = attributes.mro_of(arguments.get(0))
    return run.new_list(Items(line)) if all(map(attributes.is_read, line)) else UNSET


@MODELS.of("setattr", "delattr")
def _setattr(run: Run, arguments: Arguments) -> None:
    attribute_setting.assign(run, arguments.get(0), arguments.get(1), arguments.get(2))


@MODELS.of("isinstance")
def _isinstance(run: Run, arguments: Arguments) -> Value:
    def test(value: Value) -> Value:
        if type(value) is Unknown:
            is_default = any(
                type(u) is Instance and u.cls is arguments.get(1) for u in value.unlike
            )
            return not is_default and scalar(value, usually=False)
        answer = attributes.is_subclass(run, type_of(run, value), arguments.get(1))
        is_open = answer is False and _may_pass_for(value, arguments.get(1))
        return scalar(value, usually=False) if is_open or type(answer) is Unknown else answer

    outside.touch(run, [arguments.get(1)], "__instancecheck__", "__subclasscheck__")
    return mapped(arguments.get(0), test)


def _may_pass_for(value: Value, kinds: Value) -> bool:
    if type(value) is Instance:
        return not value.exact or any("__class__" in body.places for body in bodies(value.cls))
    listed = kinds.values if type(kinds) is Items else (kinds,)
    return type(value) is Dict and attributes.native_class(OrderedDict) in listed


@MODELS.of("issubclass")
def _issubclass(run: Run, arguments: Arguments) -> Value:
    if not any(
        isinstance(o, Class | Native | Unknown | External) for o in options(arguments.get(0))
    ):
        run.fail(TypeError)
    outside.touch(run, [arguments.get(1)], "__subclasscheck__")
    return attributes.is_subclass(run, arguments.get(0), arguments.get(1))


@MODELS.of("callable")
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
    def test(run: Run, value: Value) -> Value:
        if isinstance(value, Unknown | Native | External):
            return scalar(value, usually=False)
        return isinstance(value, kinds) and not calls.is_cached(run, value)

    return lambda run, arguments: mapped(arguments.get(0), lambda value: test(run, value))


MODELS.update(
    {
        "inspect.isclass": _is_a(Class),
        "inspect.isfunction": _is_a(Function),
        "inspect.ismethod": _is_a(Bound),
        "inspect.ismodule": _is_a(Module),
    }
)


@MODELS.of("inspect.iscoroutinefunction", "asyncio.iscoroutinefunction")
def _is_async(run: Run, arguments: Arguments) -> Value:
    function = arguments.get(0)
    return (
        type(function.node).__name__ == "AsyncFunctionDef" if type(function) is Function else UNSET
    )


@MODELS.of("inspect.isgeneratorfunction")
def _is_generator(run: Run, arguments: Arguments) -> Value:
    function = arguments.get(0)
    if not (
        type(function) is Function
        and attributes.is_written_out(function)
        and calls.has_own_code(run, function)
    ):
        return UNSET
    return isinstance(function.node, ast.FunctionDef) and calls.yields(function)


@MODELS.of("type")
def _type(run: Run, arguments: Arguments) -> Value:
    def of(value: Value) -> Value:
        cls = type_of(run, value)
        may_be_derived = type(value) is Instance and not value.exact
        return choice([cls, Unknown(CALLER)]) if may_be_derived else cls

    return mapped(arguments.get(0), of) if len(arguments.positional) == 1 else UNSET


@MODELS.of("super")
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


@MODELS.of(
    "abc.abstractmethod",
    "typing.final",
    "typing.override",
    "typing.overload",
    "typing.runtime_checkable",
    "typing.no_type_check",
    "enum.unique",
    "sys.intern",
    "weakref.proxy",
    "typing.Generic.__class_getitem__",
)
def _unchanged(run: Run, arguments: Arguments) -> Value:
    return arguments.get(0)


@MODELS.of("typing.cast", "abc.ABCMeta.register")
def _cast(run: Run, arguments: Arguments) -> Value:
    return arguments.get(1, "val")


@MODELS.of("typing.dataclass_transform")
def _transform(run: Run, arguments: Arguments) -> Value:
    return Native("typing.final")


@MODELS.of("functools.update_wrapper")
def _update_wrapper(run: Run, arguments: Arguments) -> Value:
    wrapper, wrapped = arguments.get(0, "wrapper"), arguments.get(1, "wrapped")
    if isinstance(wrapper, Function | Instance | Class):
        if type(wrapped) is Function:
            copied = {k: v for k, v in run.contents(wrapped).items() if k not in _NOT_COPIED}
            merge_into(run, wrapper, run.new_dict(copied).table)
        elif isinstance(wrapped, Class | Instance) or (
            type(wrapped) is Unknown and by_caller(wrapped)
        ):
            reshape(run, wrapper, wrapped if type(wrapped) is Unknown else scalar())
        for name in ("__name__", "__qualname__", "__module__"):
            store(run, wrapper, name, if_set(optional_attribute(run, wrapped, name), scalar()))
        store(run, wrapper, "__wrapped__", wrapped)
    return wrapper
