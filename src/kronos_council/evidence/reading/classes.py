"""Making classes and their instances."""

import ast
import enum
import re
from functools import partial

from kronos_council.evidence.reading import attributes, outside, warning_calls
from kronos_council.evidence.reading.attributes import bind, class_member, hook, mro_of, type_of
from kronos_council.evidence.reading.containers import merge_into, reshape, store
from kronos_council.evidence.reading.item_access import iterate
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.syntax import Place, last_name
from kronos_council.evidence.reading.values import (
    LOST,
    OBJECT,
    OUTSIDE,
    TYPE,
    UNSET,
    WILD_KEYS,
    WILD_VALUES,
    Arguments,
    Bound,
    Class,
    ClassBody,
    Contents,
    Dict,
    External,
    Function,
    Instance,
    Items,
    Lazy,
    List,
    Native,
    Scope,
    Unknown,
    Value,
    blend,
    if_set,
    is_exact,
    join,
    mapped,
    options,
    scalar,
    text_of,
)

MAX_METACLASS_STEPS = 2_000
CELL = "__classcell__"
_ONE_OF_SEVERAL = "<one of several>"
_ENUM = attributes.native_class(enum.Enum)


def define_class(run: Run, node: ast.ClassDef, given: Arguments) -> Value:
    """Follow a class statement whose bases and keywords are given."""
    bases = tuple(_base(run, base) for base in given.positional)
    bases += (blend(given.more),) * (given.more is not UNSET)
    keywords = dict(given.keywords)
    meta = _metaclass(run, bases, _base(run, keywords.pop("metaclass", TYPE)))
    outer, body = run.scope, run.make(ClassBody(node, run.scope), {})
    namespace = run.new_dict({"__module__": outer.module.name, "__qualname__": node.name})
    prepare = class_member(run, meta, "__prepare__")
    if isinstance(prepare, Function | Instance):
        prepared = run.call(
            bind(run, prepare, UNSET, meta), Arguments((node.name, Items(bases)), keywords)
        )
        if type(prepared) is Dict:
            merge_into(run, namespace.table, prepared.table)
        elif type(prepared) is not Instance or isinstance(
            class_member(run, prepared.cls, "__init__"), Function
        ):
            store(run, namespace.table, scalar(), blend(prepared))
    run.scope = Scope(namespace.table, outer.module, outer.source, outer)
    run.scope.body, outer.captured = body, True
    try:
        run.execute(node.body)
    finally:
        run.scope, run.node = outer, node
    run.changing(namespace.table)[CELL] = body
    whole = Arguments((node.name, Items(bases), namespace), keywords)
    if type(meta) is Native:
        return new_class(run, whole.after(meta))
    as_written = run.new_dict(run.contents(namespace.table).copy())
    run.defining.append((body, as_written))
    left = run.limit - run.steps
    run.limit = run.steps + min(left, MAX_METACLASS_STEPS)
    try:
        made = run.call(meta, whole)
    finally:
        run.limit = run.steps + left - MAX_METACLASS_STEPS // 2  # decorators still get theirs
        run.defining.pop()

    def at_least(result: Value) -> Value:
        """A metaclass that was not followed is presumed to keep the body, and perhaps add."""
        if type(result) is not Unknown or may_be_another(run, result):
            return result
        cls = new_class(run, Arguments((meta, node.name, Items(bases), as_written)))
        reshape(
            run, cls, result._replace(holds=tuple(h for h in result.holds if type(h) is not Dict))
        )
        cls.unfollowed = cls.place
        return cls

    return run.each(made, at_least)


def may_be_another(run: Run, made: Value) -> bool:
    """Whether a class that is not known may have been picked from a list of others."""
    lists = (held for held in blend(made).holds if type(held) is List)
    return any(type(one) is Class for one in outside.reached(run, lists))


def _base(run: Run, value: Value) -> Value:
    value = mapped(value, lambda option: run.opened(option) if type(option) is External else option)
    first, *others = options(value)
    if not others and isinstance(first, Class | Native | Unknown | Function):
        return first
    is_plain = all(_is_plain_base(run, option) for option in options(value))
    return blend(value, origin=LOST, name=_ONE_OF_SEVERAL * is_plain)


def _is_plain_base(run: Run, base: Value) -> bool:
    """False if it may have Python of its own that changes a subclass as it is made."""
    if type(base) is Unknown:
        is_skipped = any(type(h) is Function and attributes.is_written_out(h) for h in base.holds)
        is_unread = base.origin & LOST or "." in base.name or is_skipped
        return base.name == _ONE_OF_SEVERAL or not is_unread
    if type(base) is not Class or (base.body and base.body.scope.source.is_stub):
        return True
    hooks = base.meta, *options(class_member(run, base, "__init_subclass__"))
    return not base.unfollowed and all(type(one) is Native for one in hooks)


def _metaclass(run: Run, bases: tuple[Value, ...], meta: Value) -> Value:
    for base in filter(attributes.is_read, bases):
        its = type_of(run, base)
        if meta in mro_of(its) or (type(its) is Class and type(meta) is Native):
            meta = its
    return meta


def new_class(run: Run, arguments: Arguments) -> Class:
    """`type.__new__`."""
    meta, name, bases, namespace = (arguments.get(position) for position in range(4))
    cell = run.get(namespace.table, CELL) if type(namespace) is Dict else UNSET
    body, as_written = run.defining[-1] if run.defining else (None, None)
    if type(cell) is ClassBody:
        body = cell
    elif body and body.node.name != name:
        body = as_written = None
    cls = run.make(Class(text_of(name), meta, body), {})
    if type(namespace) is Dict:
        merge_into(run, cls, namespace.table)
    else:
        if as_written:
            merge_into(run, cls, as_written.table)
        reshape(run, cls, blend(namespace))
    listed = iterate(run, bases)
    cls.mro = _linearized(
        cls,
        [
            *(_base(run, b) for b in listed.values),
            *[blend(listed.rest)] * (listed.rest is not UNSET),
        ],
    )
    cls.unfollowed = next(filter(None, (_unfollowed(run, base) for base in cls.mro[1:])), None)
    for base in listed.values:
        if type(base) is Class and base.mark and base.mark.warns:
            warning_calls.marked(run, base.mark)
    if body:
        run.changing(body)["class"] = cls
    if type(meta) is Class and type(class_member(run, meta, "mro")) is Function:
        reshape(run, cls, Unknown(LOST))  # it may have other ancestors
    if (slots := run.get(cls, "__slots__")) is not UNSET:
        names = Items((slots,)) if isinstance(slots, str) else iterate(run, slots)
        run.changing(cls)["<slots>"] = names
    if _ENUM in cls.mro:
        _make_members(run, cls)
    if body and body.scope.source.is_stub:
        return cls
    for key, member in list(run.contents(cls).items()):
        if _may_name_itself(run, cls, key, member):
            run.each(if_set(run.force(member)), partial(_set_name, run, cls, str(key)))
    subclassed = class_member(run, cls, "__init_subclass__", after=cls)
    for one in options(subclassed):
        if isinstance(one, Function | Instance):
            run.call(
                Bound(one, cls) if type(one) is Function else bind(run, one, UNSET, cls),
                Arguments((), arguments.keywords),
            )
    return cls


def _unfollowed(run: Run, base: Value) -> Place | None:
    if type(base) is Unknown and not _is_plain_base(run, base):
        return run.place
    return base.unfollowed if type(base) is Class else None


def _set_name(run: Run, cls: Class, name: str, member: Value) -> Value:
    return attributes.use_hook(run, member, "__set_name__", cls, name, otherwise=lambda: None)


def _may_name_itself(run: Run, cls: Class, key: object, member: Value) -> bool:
    """Put-off work is done for its `__set_name__` only if it calls into a file that has one."""
    if type(member) is not Lazy:
        return isinstance(key, str) and any(type(option) is Instance for option in options(member))
    if not (cls.body and isinstance(key, str) and (place := cls.body.places.get(key))):
        return False
    names = cls.body.scope.module.library.names
    written = getattr(place.node, "decorator_list", None) or [
        getattr(place.node, "value", place.node)
    ]
    callees = [getattr(node, "func", node) for node in written]
    makers = {
        last_name(part)
        for node in callees
        for part in (node, getattr(node, "value", None))
        if isinstance(part, ast.AST)
    }
    homes = {file for maker in makers for file, owner in names.find("defines", maker) if not owner}
    return any(
        makers & names.family(owner)
        or file in homes
        or any(other in homes for other, _ in names.find("mentions", owner))
        for file, owner in names.find("defines", "__set_name__")
    )


def _linearized(cls: Class, bases: list[Value]) -> tuple[Value, ...]:
    """Python's resolution order. If a base is not known, any order will do."""
    lines = [list(line) for line in (*map(mro_of, bases or [OBJECT]), bases) if line]
    order: list[Value] = [cls]
    while lines:
        heads = [line[0] for line in lines]
        head = next((h for h in heads if not any(h in line[1:] for line in lines)), heads[0])
        order.append(head)
        lines = [rest for line in lines if (rest := [each for each in line if each != head])]
    return tuple(order)


def _make_members(run: Run, cls: Class) -> None:
    members: Contents = {}
    by_value: dict[Value, Instance] = {}
    for name, value in list(run.contents(cls).items()):
        place = cls.body and cls.body.places.get(name) if isinstance(name, str) else None
        if (
            not isinstance(name, str)
            or name[0] in "_<"
            or type(value) is Function
            or (place and hasattr(place.node, "body"))
        ):
            continue
        if "_ignore_" in run.contents(cls):
            store(run, cls, name, join(scalar(), UNSET))
            members[name] = join(scalar(), UNSET)
            continue
        if place and isinstance(getattr(place.node, "value", None), ast.Tuple):
            value = run.force(value)
        held = value if is_exact(value) else blend(value)
        member = run.make(
            Instance(cls), {"name": name, "_name_": name, "value": held, "_value_": held}
        )
        if isinstance(class_member(run, cls, "__init__"), Function) or isinstance(
            class_member(run, cls, "__new__"), Function
        ):
            for maker in ("__new__", "__init__"):
                outside.may_call_member(run, member, maker, scalar())
            member.initial.clear()
            member.initial.update({"name": name, WILD_KEYS: scalar(), WILD_VALUES: scalar()})
        members[name] = by_value.setdefault(held, member) if is_exact(held) else member
    listed = run.new_dict(members.copy())
    code = cls.body.scope.source.code_of(cls.body.node) if cls.body else ""
    if WILD_KEYS in run.contents(cls) or re.search(r"@[\w.]*\bmember\b", code):
        store(run, listed.table, scalar(), Unknown(LOST))
    run.changing(cls).update({**members, "__members__": listed})


def call_class(run: Run, cls: Class, arguments: Arguments) -> Value:
    member = hook(run, cls, "__call__")
    return run.each(
        member,
        lambda one: (
            instantiate(run, cls, arguments)
            if one is UNSET
            else run.call(bind(run, one, cls, cls.meta), arguments)
        ),
    )


def instantiate(run: Run, cls: Class, arguments: Arguments) -> Value:
    """`type.__call__`."""
    warning_calls.marked(run, cls.mark)
    if _ENUM in cls.mro:
        outside.note_forwarded(run, arguments)
        outside.may_call_member(run, cls, "_missing_", scalar(*arguments.all))
        return run.unknown(scalar(*arguments.all), *attributes.members_of(run, cls), origin=OUTSIDE)
    new, init = (class_member(run, cls, name) for name in ("__new__", "__init__"))

    def create(maker: Value) -> Value:
        if type(maker) is Class or (type(maker) is Unknown and not maker.holds):
            return run.make(Instance(cls), {})
        given = Arguments(arguments.positional, more=arguments.more)
        given = given if type(maker) is Native and TYPE not in cls.mro else arguments
        return run.call(bind(run, maker, UNSET, cls), given.after(cls))

    def initialise(made: Value) -> Value:
        if type(made) is Unknown and TYPE not in cls.mro:
            made = run.make(Instance(cls, exact=False), {})
            reshape(run, made, scalar())
        if cls in mro_of(type_of(run, made)):
            member = class_member(run, type_of(run, made), "__init__")
            is_unused = _is_objects(member) and not _is_objects(new)
            if not is_unused:
                run.each(member, lambda one: run.call(bind(run, one, made, cls), arguments))
            outside.touch(run, [made], "__del__")
        return made

    if not _is_objects(new) and type(new) is Native and (_is_objects(init) or _is_immutable(new)):
        outside.note_forwarded(run, arguments)
    return run.each(run.each(new, create), initialise)


def makes_only_itself(run: Run, cls: Class) -> bool:
    new, call = class_member(run, cls, "__new__"), class_member(run, cls.meta, "__call__")
    return type(new) is Native and type(call) is Native


def _is_immutable(new: Native) -> bool:
    """Whether it is the `__new__` of a class that takes its arguments there."""
    owner = getattr(new.real, "__self__", None)
    return isinstance(owner, type) and "__init__" not in vars(owner)


def _is_objects(member: Value) -> bool:
    return type(member) is Native and member.name.startswith("builtins.object.")
