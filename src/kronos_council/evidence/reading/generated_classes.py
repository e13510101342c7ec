"""Data classes and named tuples, whose constructors Python writes for them."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from kronos_council.evidence.reading import attributes, classes, modules, outside
from kronos_council.evidence.reading.containers import store
from kronos_council.evidence.reading.item_access import iterate
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.syntax import FunctionNode, Source
from kronos_council.evidence.reading.values import (
    TYPE,
    UNREAD,
    UNSET,
    Arguments,
    Class,
    ClassBody,
    Contents,
    Dict,
    Function,
    Instance,
    Items,
    Scope,
    Table,
    Unknown,
    Value,
    blend,
    if_set,
    scalar,
)

TUPLE = attributes.native_class(tuple)
_FIELDS = "<fields>"


class Field(NamedTuple):
    name: str
    default: Value
    kind: str = "plain"
    """Or `keyword` if it is keyword-only, `passing` for an InitVar, `own` if it is no parameter."""
    parameter: str = ""
    hooks: Value = None
    """Validators and converters, which the constructor may call."""


def make_dataclass(run: Run, cls: Value, options: dict[str, Value]) -> Value:
    """As `dataclasses` would, or with the option `attrs`, as that library would."""
    if type(cls) is not Class or not cls.body or not _has_plain_fields(run, cls, cls.body, options):
        for one in outside.reached(run, [cls]):
            if type(one) is Class:
                one.unfollowed = run.place
        return blend(cls, origin=UNREAD)
    fields: dict[str, Field] = {}
    for owner in reversed(cls.mro[1:]):
        if type(owner) is Class and type(inherited := run.get(owner, _FIELDS)) is Items:
            fields |= {f.name: f for f in (Field(*row.values) for row in inherited.values)}  # type: ignore[union-attr]
    fields |= {field.name: field for field in _own_fields(run, cls, cls.body, options)}
    contents = run.changing(cls)
    contents[_FIELDS] = Items(tuple(Items(field) for field in fields.values()))
    for name in ("__dataclass_fields__", "__dataclass_params__", "__match_args__", "__eq__"):
        contents.setdefault(name, scalar())
    name = (
        "__init__"
        if options.get("init") is not False and "__init__" not in contents
        else "__attrs_init__"
    )
    passing = ", ".join(field.name for field in fields.values() if field.kind == "passing")
    after = "__attrs_post_init__" if "attrs" in options else "__post_init__"
    last = (
        "pass"
        if attributes.class_member(run, cls, after) is UNSET
        else f"__self.{after}({passing})"
    )
    constructor = _constructor(
        run,
        "__init__(__self",
        list(fields.values()),
        "pass",
        last,
        frozen=options.get("frozen") is True,
    )
    run.changing(cls)[name] = constructor
    return cls


def _has_plain_fields(run: Run, cls: Class, body: ClassBody, options: dict[str, Value]) -> bool:
    """Whether its own annotations and those of known bases are all that decides them."""
    return (
        set(body.annotations.values()) <= set(body.node.body)
        and all(type(options.get(name, False)) is bool for name in ("init", "kw_only"))
        and not ("these" in options or "__annotations__" in run.contents(cls))
        and "ClassVar as" not in body.scope.source.code
        and not any(type(base) is Unknown and base.origin != UNREAD for base in cls.mro)
    )


def _own_fields(
    run: Run, cls: Class, body: ClassBody, options: dict[str, Value]
) -> Iterator[Field]:
    by_keyword, is_attrs = options.get("kw_only") is True, "attrs" in options
    annotated = body.annotations if options.get("auto_attribs", not is_attrs) is not False else {}
    statements = {name: place.node for name, place in body.places.items() if is_attrs} | annotated
    for name, statement in sorted(
        statements.items(), key=lambda pair: getattr(pair[1], "lineno", 0)
    ):
        annotation = ast.unparse(annotated[name].annotation) if name in annotated else ""
        by_keyword |= "KW_ONLY" in annotation
        default = run.contents(cls).get(name, UNSET)
        is_made = isinstance(getattr(statement, "value", None), ast.Call | ast.Name | ast.Attribute)
        made = run.force(default) if is_made else UNSET
        is_field = type(made) is Instance and run.standard(
            "dataclasses.Field"
        ) in attributes.mro_of(made.cls)
        if re.match(r"['\"]?[\w.]*\b(?:ClassVar|KW_ONLY)\b", annotation) or not (
            annotation or is_field
        ):
            continue
        field = Field(
            name,
            attributes.bind(run, made, UNSET, cls) if type(made) is Instance else default,
            "passing" if "InitVar" in annotation else "keyword" if by_keyword else "plain",
            name.lstrip("_") if is_attrs else name,
        )
        if is_field and type(made) is Instance and type(given := run.get(made, "options")) is Dict:
            has_default = is_attrs or "default" in run.contents(given.table)
            store(run, cls, name, scalar() if has_default else UNSET)
            kind = (
                "own"
                if run.get(given.table, "init") is False
                else "keyword"
                if run.get(given.table, "kw_only") is True
                else field.kind
            )
            alias = run.get(given.table, "alias")
            field = Field(
                name,
                run.get(made, "default"),
                kind,
                alias if isinstance(alias, str) else field.parameter,
                if_set(run.get(made, "hooks"), None),
            )
        yield field


def _constructor(
    run: Run, opening: str, fields: list[Field], first: str, last: str, *, frozen: bool = True
) -> Function:
    def listed(*kinds: str) -> str:
        return "".join(f", {field.parameter}" for field in fields if field.kind in kinds)

    lines = [first]
    known: Contents = {}
    for number, (name, default, kind, parameter, hooks) in enumerate(fields):
        known |= {f"__default{number}": default, f"__hooks{number}": hooks}
        if kind == "own" and default is UNSET:
            continue
        if kind == "own":
            lines.append(f"{parameter} = __default{number}")
        if type(default) is Instance and run.get(default, "default") is default:  # it has a factory
            lines.append(f"if {parameter} is __default{number}: {parameter} = {parameter}.make()")
        if hooks:
            lines.append(f"{parameter} = converted({parameter}, *__hooks{number})")
        if kind != "passing":
            lines.append(
                f"object.__setattr__(__self, '{name}', {parameter})"
                if frozen
                else f"__self.{name} = {parameter}"
            )
    parameters = listed("plain", "passing") + (listed("keyword") and ", *" + listed("keyword"))
    source = Source("\n ".join((f"def {opening}{parameters}):", *lines, last)) + "\n")
    node = source.tree.body[0]
    assert isinstance(node, FunctionNode)
    function = run.make(
        Function(node, Scope(run.make(Table(), known), modules.stand_ins(run), source)),
        {},
    )
    function.defaults = {
        field.parameter: field.default for field in fields if field.default is not UNSET
    }
    return function


def make_named_tuple(run: Run, cls: Class, fields: list[Field]) -> Class:
    values = "".join(f"{field.name}, " for field in fields)
    last = f"object.__setattr__(__self, '_values', ({values})); return __self"
    constructor = _constructor(run, "__new__(__cls", fields, "__self = tuple.__new__(__cls)", last)
    for method in ("__getitem__", "__iter__", "__len__", "_asdict", "_make", "_replace"):
        run.changing(cls).setdefault(method, run.standard(f"namedtuple.{method.strip('_')}"))
    helpers = ("_field_defaults", "__match_args__")
    run.changing(cls).update(dict.fromkeys((*helpers, *(field.name for field in fields)), scalar()))
    run.changing(cls).update(
        {"__new__": constructor, "_fields": Items(tuple(f.name for f in fields))}
    )
    return cls


def from_annotations(run: Run, cls: Class) -> Class:
    """`class Point(NamedTuple)`."""
    names = cls.body.annotations if cls.body else ()
    return make_named_tuple(
        run, cls, [Field(n, run.contents(cls).get(n, UNSET), parameter=n) for n in names]
    )


def namedtuple(run: Run, arguments: Arguments) -> Value:
    given = arguments.get(1, "field_names")
    names = (
        Items(tuple(given.replace(",", " ").split()))
        if isinstance(given, str)
        else iterate(run, given)
    )
    plain = [name for name in names.values if isinstance(name, str) and name.isidentifier()]
    if (
        names.rest is not UNSET
        or len(set(plain)) < len(names.values)
        or "rename" in arguments.keywords
    ):
        return blend()
    defaults = iterate(run, arguments.keywords.get("defaults") or Items()).values
    padded = (*[UNSET] * (len(plain) - len(defaults)), *defaults)
    cls = classes.new_class(
        run, Arguments((TYPE, arguments.get(0, "typename"), Items((TUPLE,)), run.new_dict({})))
    )
    assert isinstance(cls, Class)
    return make_named_tuple(
        run,
        cls,
        [
            Field(name, default, parameter=name)
            for name, default in zip(plain, padded, strict=False)
        ],
    )
