"""Getting attributes, as Python's own rules have it."""

import ast
import re
from abc import ABCMeta
from collections.abc import Callable
from functools import cache
from types import FunctionType, MethodDescriptorType, WrapperDescriptorType

from kronos_council.evidence.reading.changes import (
    bodies,
    changes_by_methods,
    may_be_patched,
    may_register_others,
    reshapers_of,
)
from kronos_council.evidence.reading.paths import ERRORS, Exit, Stop
from kronos_council.evidence.reading.run import Run, Way
from kronos_council.evidence.reading.staleness import (
    attribute_now,
    function_attribute_now,
    is_stale,
)
from kronos_council.evidence.reading.standard_deprecations import varying_members
from kronos_council.evidence.reading.syntax import quotes
from kronos_council.evidence.reading.values import (
    CALLER,
    CONSTANTS,
    EXECUTED,
    GAP,
    LOST,
    OBJECT,
    OUTSIDE,
    TYPE,
    UNREAD,
    UNSET,
    WILD_KEYS,
    WRAPPED,
    Bound,
    Class,
    Dict,
    Either,
    External,
    Function,
    Instance,
    Items,
    List,
    Method,
    Module,
    Native,
    Super,
    Table,
    Unknown,
    Value,
    any_of,
    blend,
    by_caller,
    could_be,
    if_set,
    join,
    mapped,
    may_be_unset,
    options,
    scalar,
)

_METHODS = (FunctionType, MethodDescriptorType, WrapperDescriptorType)
_SPECIAL = re.compile(r"__(?:[a-z]+|init_subclass|set_name|class_getitem)__")
_MAKERS = ("__init__", "__new__", "__call__")
_NOT_OF_A_CACHE = frozenset(dir(FunctionType)).difference(dir(cache(id)), ["__annotations__"])
_REAL_TYPES = {Items: tuple, Dict: dict, Function: FunctionType, Module: type(ast)}


@cache
def native_class(real: type) -> Native:
    return Native(f"{real.__module__}.{real.__qualname__}", real)


def type_of(run: Run, value: Value) -> Value:
    if isinstance(value, Instance | Module) and (moved := run.contents(value).get("__class__")):
        return moved
    if type(value) is Instance:
        return value.cls
    if type(value) is Class:
        return value.meta
    if type(value) is List and value.kind != "iterator":
        return native_class(list if value.kind == "list" else set)
    if type(value) is Native and isinstance(value.real, type):
        return native_class(type(value.real))
    real = type(value) if type(value) in CONSTANTS else _REAL_TYPES.get(type(value))
    return native_class(real) if real else blend(value)


def mro_of(cls: Value) -> tuple[Value, ...]:
    if type(cls) is Class:
        return cls.mro
    if type(cls) is Native and isinstance(cls.real, type):
        return _native_mro(cls.real)
    return (cls, OBJECT)


@cache
def _native_mro(real: type) -> tuple[Native, ...]:
    return tuple(map(native_class, real.__mro__))


def is_read(cls: Value) -> bool:
    return type(cls) is Class or (type(cls) is Native and isinstance(cls.real, type))


def is_subclass(run: Run, cls: Value, of: Value) -> Value:
    if type(of) is Items and of.rest is UNSET:
        answers = [is_subclass(run, cls, each) for each in of.values]
        return True if True in answers else next((a for a in answers if a is not False), False)
    if type(cls) is Either or type(of) is Either:
        return mapped(cls, lambda c: mapped(of, lambda o: is_subclass(run, c, o)))
    line = mro_of(cls)
    if type(of) is External and (run.importing or of.name.startswith("six.")):
        return is_subclass(run, cls, run.opened(of))
    if type(of) is not Unknown and of in line:
        return True
    if type(of) is Native and isinstance(of.real, type) and type(of.real) is not type:
        if type(cls) is Native and isinstance(cls.real, type) and of.real.__module__ != "typing":
            return issubclass(cls.real, of.real)
        return scalar(cls, usually=False)  # an abstract class goes by methods and registrations
    if type(of) is Class and _may_adopt(run, of):
        return scalar(cls, usually=False)
    if not all(map(is_read, line)) or not (is_read(of) or type(of) is External):
        return scalar(cls, of, usually=False)
    return type(of) is External and scalar(of, usually=False)


def _may_adopt(run: Run, cls: Class) -> bool:
    """Whether a class that does not inherit from it may count as one of its own."""
    hooks = (
        class_member(run, cls.meta, "__instancecheck__"),
        class_member(run, cls.meta, "__subclasscheck__"),
    )
    if any(type(one) is Function for one in hooks):
        return True
    return native_class(ABCMeta) in mro_of(cls.meta) and (
        type(class_member(run, cls, "__subclasshook__")) is not Native
        or any(map(may_register_others, bodies(cls)[:1]))
    )


def class_member(run: Run, cls: Value, name: str, after: Value = UNSET) -> Value:
    """What a class or its ancestors have under a name, not yet bound to anything."""
    if type(cls) is Either:
        return mapped(cls, lambda option: class_member(run, option, name, after))
    if type(cls) is Class and cls.unfollowed:
        run.presume("class", cls.unfollowed)
    line = mro_of(cls)
    found: Value = UNSET
    wild: Value = UNSET
    for owner in line[line.index(after) + 1 :] if after is not UNSET and after in line else line:
        own: Value
        if type(owner) is Class:
            contents = run.contents(owner)
            may_be_computed = WILD_KEYS in contents and not _SPECIAL.fullmatch(name)
            own = run.get(owner, name) if name in contents or may_be_computed else UNSET
            if own is not UNSET and name not in contents and WRAPPED not in contents:
                own, wild = UNSET, any_of((wild, own))  # a computed name hides no definition
            is_watched = not name.startswith("__") or (
                name in _MAKERS and may_be_patched(owner, name)
            )
            if is_watched and is_stale(run, owner, name):
                own = attribute_now(run, owner, name, own)
        elif type(owner) is Native and isinstance(owner.real, type):
            own = _native_member(owner, name) if name in vars(owner.real) else UNSET
        else:
            origin = OUTSIDE if type(owner) is Native else UNREAD
            own = join(blend(owner, origin=origin, name=name), UNSET)
        if own is not UNSET:
            if owner == OBJECT and type(options(found)[0]) is Unknown:
                return if_set(found)
            found = own if found is UNSET else if_set(found, own)
            if not may_be_unset(found):
                return found
    return found if wild is UNSET else if_set(found, join(wild, UNSET))


@cache
def _native_member(cls: Native, name: str) -> Native:
    real = vars(cls.real)[name]
    return Native(f"{cls.name}.{name}", real if callable(real) else None)


def hook(run: Run, subject: Value, name: str) -> Value:
    """A special method of the subject, if the release defines it."""
    if type(subject) not in (Instance, Class, Module):
        return UNSET
    member = class_member(run, type_of(run, subject), name)
    if member is UNSET or type(member) is Native:
        return UNSET
    is_foreign = (Native, Unknown, type(None))
    return mapped(
        member,
        lambda m: (
            UNSET
            if type(m) in is_foreign and ("attr" in name or not getattr(m, "holds", ()))
            else m
        ),
    )


def use_hook(run: Run, subject: Value, name: str, *arguments: Value, otherwise: Way) -> Value:
    if (found := hook(run, subject, name)) is UNSET:
        return otherwise()

    def use(member: Value) -> Value:
        if member is UNSET:
            return otherwise()
        return run.invoke(bind(run, member, subject, type_of(run, subject)), *arguments)

    return run.each(found, use)


def bind(run: Run, member: Value, subject: Value, cls: Value) -> Value:
    """What a class's member gives when it is fetched through `subject`, or unset for the class."""
    if type(member) is Either:
        return run.each(member, lambda option: bind(run, option, subject, cls))
    if type(member) is External and (run.importing or run.sought):
        return bind(run, run.opened(member), subject, cls)
    if type(member) is Instance:
        through = None if subject is UNSET else subject
        return use_hook(run, member, "__get__", through, cls, otherwise=lambda: member)
    if subject is UNSET:
        return member
    if type(member) is Function or (type(member) is Native and isinstance(member.real, _METHODS)):
        return Bound(member, subject)
    if type(member) is Native and member.real is None and member.name.count(".") > 1:
        return run.unknown(subject, name=member.name.rpartition(".")[2])
    if type(member) is Unknown:
        return member._replace(holds=blend(member, subject).holds)
    return member


def attribute(run: Run, holder: Value, name: str) -> Value:
    return run.present(find(run, holder, name), lambda: run.fail(AttributeError, name))


def optional_attribute(run: Run, holder: Value, name: str) -> Value:
    """The attribute, or unset where fetching it gives an AttributeError."""

    def fetch(option: Value) -> Value:
        found = rescue(run, lambda: find(run, option, name), AttributeError, lambda: UNSET)
        cls = option.cls if type(option) is Instance else option
        if found is UNSET and not (run.importing or name.startswith("_")) and reshapers_of(cls):
            return join(UNSET, Unknown(LOST, name=name))
        if isinstance(option, Instance | Class | Module | Function) or type(found) not in (
            Unknown,
            External,
            Native,
        ):
            return found
        if type(found) is Native and found.real is not None:
            return found
        return join(UNSET, found, aside=by_caller(option))

    return run.each(holder, fetch)


def rescue(run: Run, way: Way, error: type, instead: Way) -> Value:
    left, ends, guarded = len(run.exits), [], run.guarded
    run.guarded = True
    try:
        value = way()
        ends.append((run.state, value))
    except Stop:
        pass
    finally:
        run.guarded = guarded
    if caught := catch(run, run.take(left, *ERRORS), native_class(error), run.exits.append):
        try:
            run.meet([(exit.state, None) for exit in caught])
            value = instead()
            ends.append((run.state, value))
        except Stop:
            pass
    return run.meet(ends)


def catch(run: Run, exits: list[Exit], kinds: Value, let_go: Callable[[Exit], None]) -> list[Exit]:
    """The errors that a handler may catch. Those that it may not are let go."""
    caught = []
    for exit in exits:
        matches = is_subclass(run, mapped(exit.value, lambda e: type_of(run, e)), kinds)
        if matches is not False:
            caught.append(exit._replace(state=run.split(exit.state)))
        if matches is not True:
            let_go(exit)
    return caught


def find(run: Run, holder: Value, name: str) -> Value:
    """An attribute, or unset if there is none."""
    if type(holder) is Either:
        return run.each(holder, lambda option: find(run, option, name))
    if type(holder) is Module and name != run.sought and _is_only_a_module(holder, name):
        return run.submodule(holder, name)
    if isinstance(holder, Instance | Class | Module):

        def fetch() -> Value:
            return use_hook(
                run, holder, "__getattribute__", name, otherwise=lambda: find_own(run, holder, name)
            )

        def fall_back() -> Value:
            return use_hook(run, holder, "__getattr__", name, otherwise=lambda: UNSET)

        if hook(run, holder, "__getattr__") is UNSET:
            return fetch()
        return run.present(rescue(run, fetch, AttributeError, lambda: UNSET), fall_back)
    if type(holder) is Super:
        subject = holder.subject
        if name in ("__thisclass__", "__self__"):
            return holder.after if name == "__thisclass__" else subject
        is_class = holder.after in mro_of(subject)
        cls = subject if is_class else type_of(run, subject)
        if holder.after not in mro_of(cls):
            cls = holder.after
        member = class_member(run, cls, name, holder.after)
        if name == "__class_getitem__" and type(member) is Native:
            return Bound(member, cls)
        return bind(run, member, UNSET if is_class else subject, cls)
    if type(holder) is External:
        return External(f"{holder.name}.{name}", holder.importer)
    if type(holder) is Native:
        if is_read(holder):
            return _of_class(run, holder, name)
        found = run.standard(f"{holder.name}.{name}")
        if type(found) is Native and found.real is None:
            run.unknown()
        return found
    if name == "__class__":
        return type_of(run, holder)
    if isinstance(holder, Function | Bound):
        return _of_function(run, holder, name)
    real = getattr(type_of(run, holder), "real", None)
    if real or type(holder) is List:
        return Method(holder, name) if not real or hasattr(real, name) else UNSET
    found = run.unknown(holder, name=name)
    if name == "get" and type(holder) is Unknown and holder.origin == OUTSIDE and holder.identity:
        return found._replace(identity=(holder.identity, name))  # an import may have filled it
    return scalar(found) if name in ("__doc__", "__name__", "__qualname__", "__module__") else found


def find_own(run: Run, holder: Value, name: str) -> Value:
    """As `object.__getattribute__` would find it."""
    if not isinstance(holder, Instance | Class | Module):
        return find(run, holder, name)
    cls = type_of(run, holder)
    if name in ("__class__", "__dict__"):
        return cls if name == "__class__" else Dict(holder)
    member = class_member(run, cls, name)
    if type(member) is Either and any(_comes_first(run, one) for one in member.options):
        return run.each(member, lambda one: _found(run, holder, name, one, cls))
    return _found(run, holder, name, member, cls)


def _comes_first(run: Run, member: Value) -> bool:
    """Whether it is a descriptor that comes before what the object itself holds."""
    return (
        type(member) is Instance
        and hook(run, member, "__set__") is not UNSET
        and hook(run, member, "__get__") is not UNSET
    )


def _found(
    run: Run, holder: Instance | Class | Module, name: str, member: Value, cls: Value
) -> Value:
    if _comes_first(run, member):
        return bind(run, member, holder, cls)
    if isinstance(holder, Module):
        own = _of_module(run, holder, name)
    elif isinstance(holder, Class):
        own = _of_class(run, holder, name)
    else:
        own = _of_instance(run, holder, name, member)
    return run.present(own, lambda: bind(run, member, holder, cls))


def _of_instance(run: Run, instance: Instance, name: str, member: Value) -> Value:

    def held(by: Instance) -> Value:
        """A computed name is not taken to hide a member of the class."""
        return run.get(by, name) if member is UNSET or name in run.contents(by) else UNSET

    own = held(instance)
    if is_stale(run, instance, name) and not (instance.given and own is UNSET):
        own = attribute_now(run, instance, name, own)
    if not may_be_unset(own):
        return own
    if instance.given and own is UNSET:
        is_sought = name == run.sought
        is_set = any(name in changes_by_methods(body)[2] for body in bodies(instance.cls))
        if member is not UNSET and not (is_set or (is_sought and not run.hunting)):
            return UNSET
        if run.state.aside or (run.hunting and not is_sought):
            return Unknown(CALLER, name=name)
        own = mapped(
            run.sample(instance),
            lambda made: (
                attribute_now(run, made, name, held(made)) if type(made) is Instance else UNSET
            ),
        )
    if name == run.sought and own is UNSET and instance.maker.importing:
        run.lacking[instance] = None
    is_callers = instance.given or not (instance.maker.importing or instance.maker is run.lazy)
    if is_callers and member is UNSET and may_be_unset(own) and name != run.sought:
        own = join(own, Unknown(CALLER, name=name), aside=True)
    if (
        member is UNSET
        and may_be_unset(own)
        and any(may_hide(c, name) for c in mro_of(instance.cls))
    ):
        own = if_set(own, join(blend(instance, name=name), UNSET))
    return own


def may_hide(cls: Value, name: str) -> bool:
    """Whether a class whose code is not followed may give its instances this attribute."""
    if type(cls) is Native and isinstance(cls.real, type):
        codes = [
            c for member in vars(cls.real).values() if (c := getattr(member, "__code__", None))
        ]
        is_dynamic = cls.real.__module__ not in ("enum", "typing") and "__getattr__" in vars(
            cls.real
        )
        is_of_other_python = f"{cls.real.__name__}.{name}" in varying_members()
        return is_dynamic or is_of_other_python or any(name in code.co_names for code in codes)
    return type(cls) is not Class or bool(cls.body and cls.body.scope.source.is_stub)


def _of_class(run: Run, cls: Class | Native, name: str) -> Value:
    if name == "__name__" and type(cls) is Class and isinstance(new := run.get(cls, name), str):
        return new
    if name in ("__name__", "__qualname__"):
        return scalar(text=cls.name) if GAP in cls.name else cls.name.rpartition(".")[2]
    if name in ("__mro__", "__bases__"):
        line = mro_of(cls)
        inherited = {further for base in line[1:] for further in mro_of(base)[1:]}
        return Items(
            line if name == "__mro__" else tuple(b for b in line[1:] if b not in inherited)
        )
    if name == "__doc__":
        return scalar()
    if name == "__dict__" and type(cls) is Native and cls.name.startswith("builtins."):
        return run.new_dict({own: class_member(run, cls, own) for own in vars(cls.real)})
    found = bind(run, class_member(run, cls, name), UNSET, cls)
    if found is UNSET and name != run.sought and slot_holders(run, cls, name):
        return join(scalar(), UNSET)
    if found is UNSET and type(cls) is Native:
        return bind(run, class_member(run, type_of(run, cls), name), cls, TYPE)
    return found


def members_of(run: Run, cls: Class) -> list[Instance]:
    """Some of an enumeration's members, to stand for whichever is looked up."""
    listed = run.get(cls, "__members__")
    held = run.contents(listed.table).values() if type(listed) is Dict else ()
    return [member for member in held if type(member) is Instance][:2]


def slot_holders(run: Run, cls: Value, name: str) -> list[Class]:
    """The classes of a line whose `__slots__` may have this name."""
    return [
        owner
        for owner in mro_of(cls)
        if type(owner) is Class
        and type(slots := run.get(owner, "<slots>")) is Items
        and any(could_be(slot, name) for slot in (*slots.values, slots.rest) if slot is not UNSET)
    ]


def _of_module(run: Run, module: Module, name: str) -> Value:
    if (
        (other := run.contents(module).get("<replaced>", UNSET)) is not UNSET
        and module.maker not in run.inside
        and module not in run.within
    ):
        with run.working_on(module):  # what replaced it may hold it
            return run.each(
                other, lambda o: _in_module(run, module, name) if o is UNSET else find(run, o, name)
            )
    return _in_module(run, module, name)


def module_hook(run: Run, module: Table) -> Value:
    return run.get(module, "__getattr__") if "__getattr__" in run.contents(module) else UNSET


def _in_module(run: Run, module: Module, name: str) -> Value:
    def unbound() -> Value:
        serve, child = module_hook(run, module), run.submodule(module, name)
        is_listed = name == run.sought and module.source and quotes(module.source.text, name)
        if child is not UNSET and not is_listed:
            return child

        def served() -> Value:
            return run.each(serve, lambda s: UNSET if s is UNSET else run.invoke(s, name))

        if child is UNSET:
            return served()
        found = if_set(rescue(run, served, AttributeError, lambda: child), child)
        return child if any(type(option) is Unknown for option in options(found)) else found

    return run.present(run.variable(module, name), unbound)


def _is_only_a_module(package: Module, name: str) -> bool:
    """Whether a name can mean nothing but a submodule, which saves following the package."""
    library, source = package.library, package.source
    if f"{package.name}.{name}" not in library.modules or source is None or source.is_stub:
        return False
    homes = (source.file, library.python.get(f"{package.name}.{name}"))
    is_defined = any(file in homes for file, _ in library.names.find("defines", name))
    return not is_defined and f" as {name}" not in source.code


def is_written_out(function: Function) -> bool:
    """False for a stub, a stand-in or `@deprecated`'s wrapper: the real code is another's."""
    source = function.scope.source
    if function.mark:
        return False
    return source.file == EXECUTED or (source.archive is not None and not source.is_stub)


def _of_function(run: Run, holder: Function | Bound, name: str) -> Value:
    if name == "__call__":
        return holder
    if isinstance(holder, Bound):
        own = {"__func__": holder.function, "__self__": holder.subject}
        return own[name] if name in own else find(run, holder.function, name)

    def built_in() -> Value:
        if name in ("__name__", "__qualname__", "__module__"):
            return holder.scope.module.name if name == "__module__" else holder.node.name
        if name == "__dict__":
            return Dict(holder)
        if name == "__globals__":
            is_executed = holder.scope.source.file == EXECUTED
            return blend(holder, origin=LOST) if is_executed else Dict(holder.scope.module)
        if name in ("__code__", "__defaults__", "__kwdefaults__") and is_written_out(holder):
            made = run.invoke(run.standard(f"function.{name.strip('_')}"), holder)
            if type(made) is Dict:  # whoever changes it changes the function's defaults
                run.changing(holder)[name] = made
            return made
        if name == "__get__":
            return Bound(Native("builtins.function.__get__"), holder)
        return scalar() if name in dir(FunctionType) else UNSET

    def inherent() -> Value:
        may_lack = name in _NOT_OF_A_CACHE and "cache_parameters" in run.contents(holder)
        return join(built_in(), UNSET) if may_lack else built_in()

    return run.present(function_attribute_now(run, holder, name, run.get(holder, name)), inherent)
