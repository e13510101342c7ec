"""Truth, comparison, arithmetic and formatting."""

import ast
import operator
import re
from collections.abc import Callable

from kronos_council.evidence.reading import attributes, containers
from kronos_council.evidence.reading.attributes import hook, mro_of, type_of, use_hook
from kronos_council.evidence.reading.containers import (
    MAX_CONSTANT_SIZE,
    NotPlain,
    computed,
    concatenated,
    element,
    entries,
    items_of,
)
from kronos_council.evidence.reading.item_access import iterate
from kronos_council.evidence.reading.library import Library
from kronos_council.evidence.reading.outside import touch, use_as_container
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.values import (
    CALLER,
    CONSTANTS,
    GAP,
    KNOWN_USUALLY,
    LATER,
    REQUIRED,
    UNSET,
    Bound,
    Class,
    Dict,
    Either,
    External,
    Function,
    Instance,
    Items,
    List,
    Module,
    Native,
    Suspended,
    Unknown,
    Value,
    blend,
    by_caller,
    could_be,
    is_exact,
    mapped,
    options,
    same,
    scalar,
    text_of,
    usual,
)

NOT_IMPLEMENTED = Native("builtins.NotImplemented", NotImplemented)
NAMES = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.MatMult: "matmul", ast.Div: "truediv",
    ast.FloorDiv: "floordiv", ast.Mod: "mod", ast.Pow: "pow", ast.LShift: "lshift",
    ast.RShift: "rshift", ast.BitOr: "or", ast.BitXor: "xor", ast.BitAnd: "and",
    ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge",
    ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert",
}  # fmt: skip
_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}
_FIELD = re.compile(r"%(?:\(([^)]*)\))?([-#0 +.*\d]*[a-zA-Z%])")
_WIDE = re.compile(r"[%:][^%{}\s]{0,5}(?:\d{5}|\*|\{)")


def truth(run: Run, value: Value) -> bool | Unknown:
    if type(value) in CONSTANTS:
        return bool(value)
    if type(value) is Unknown:
        if value.name == KNOWN_USUALLY:
            return value
        if value.holds:
            touch(run, [value], "__bool__", "__len__")
        return "" in value.unlike or scalar(value, usually=value.usually)
    if type(value) is Either:
        is_simple = all(type(option) not in (Instance, External) for option in value.options)
        answers = (mapped if is_simple else run.each)(value, lambda option: truth(run, option))
        return _agreed(answers)
    if type(value) is Dict:
        value = entries(run, value.table, "keys")
    if isinstance(value, Items | List) and getattr(value, "kind", "") != "iterator":
        items = items_of(run, value)
        if items.rest is LATER:
            return bool(items.values) or LATER
        return bool(items.values) or (
            items.rest is not UNSET and scalar(items.rest, usually=items.rest is not REQUIRED)
        )
    if type(value) is External:
        return truth(run, run.opened(value)) if run.importing else scalar(value)
    if type(value) is Native:
        return value.real is not None or scalar()
    if isinstance(value, Instance | Class):

        def by_default() -> Value:
            inherited = (
                attributes.class_member(run, type_of(run, value), n)
                for n in ("__bool__", "__len__")
            )
            return all(member is UNSET for member in inherited) or scalar(value)

        return truth(
            run,
            use_hook(
                run,
                value,
                "__bool__",
                otherwise=lambda: use_hook(run, value, "__len__", otherwise=by_default),
            ),
        )
    return True


def _agreed(answers: Value) -> bool | Unknown:
    """One truth for several. It is the caller's choice only if a plain use leaves no doubt."""
    if not isinstance(answers, Either):
        assert isinstance(answers, bool | Unknown)
        return answers
    first = usual(answers)
    leaning = first[0].usually if type(first[0]) is Unknown else bool(first[0])
    sure = {answer for answer in first if type(answer) is bool}
    if len(sure) < 2 and all(by_caller(answer) for answer in first if answer not in sure):
        return Unknown(
            CALLER,
            name=KNOWN_USUALLY
            * all(type(a) is bool or getattr(a, "name", "") == KNOWN_USUALLY for a in first),
            usually=leaning,
        )
    doubt = scalar(*first, usually=leaning)
    return doubt._replace(origin=doubt.origin & ~CALLER or scalar().origin)


def negated(run: Run, value: Value) -> Value:
    answer = truth(run, value)
    return not answer if isinstance(answer, bool) else answer._replace(usually=not answer.usually)


def _pairwise(run: Run, left: Value, right: Value, use: Callable[[Value, Value], Value]) -> Value:
    if len(options(left)) * len(options(right)) > 24:
        touch(run, (left, right))
        return run.unknown(left, right)
    return run.each(left, lambda one: run.each(right, lambda other: use(one, other)))


def identical(left: Value, right: Value) -> Value:
    if type(left) is Either or type(right) is Either:
        return mapped(left, lambda one: mapped(right, lambda other: identical(one, other)))
    for one, other in ((left, right), (right, left)):
        if (
            type(one) is Unknown
            and type(other) is Unknown
            and one.identity
            and one.identity == other.identity
        ):
            return True
        if type(one) is Unknown and (one.unlike or type(other) is not Unknown or not other.unlike):
            is_object = type(other) not in CONSTANTS and (
                type(other) is not Unknown or other.identity
            )
            if (
                any(same(other, unlike) for unlike in one.unlike)
                or (one.unlike and is_object)
                or (one.text and other is None)
            ):
                return False
            return scalar(one, other, usually=False)
    if same(left, right):
        return type(left) not in (str, bytes, float, Items, Bound) or scalar()
    for one, other in ((left, right), (right, left)):
        if type(one) is External or (type(one) is Native and one.real is None):
            may_be = type(other) in (Native, External, bool, type(None)) or (
                type(one) is External and _is_of_another(one.importer, other)
            )
            return may_be and scalar(one, usually=False)
    return type(left) is Items and type(right) is Items and scalar(usually=False)


def _is_of_another(library: Library, value: Value) -> bool:
    """Whether some other distribution may have made it."""
    made = value.cls if type(value) is Instance else value
    if type(made) is Function or type(made) is Class:
        return not made.place or made.place.source.archive is not library.archive
    return type(value) is Instance or (type(value) is Module and value.library is not library)


def compare(run: Run, op: ast.cmpop, left: Value, right: Value) -> Value:
    if isinstance(op, ast.Is | ast.IsNot):
        answer = identical(left, right)
    elif isinstance(op, ast.In | ast.NotIn):
        answer = _pairwise(run, left, right, lambda item, holder: _contains(run, holder, item))
    else:
        return _pairwise(run, left, right, lambda a, b: _ordered(run, NAMES[type(op)], a, b))
    return negated(run, answer) if isinstance(op, ast.IsNot | ast.NotIn) else answer


def equal(run: Run, left: Value, right: Value) -> Value:
    return _pairwise(run, left, right, lambda one, other: _ordered(run, "eq", one, other))


def _ordered(run: Run, name: str, left: Value, right: Value) -> Value:
    if type(left) is Items and type(right) is Items and left.rest is not UNSET:
        # As with `sys.version_info`, the known part may decide.
        size = min(len(left.values), len(right.values))
        if size and all(map(is_exact, left.values[:size] + right.values[:size])):
            if left.values[:size] != right.values[:size]:
                left, right = Items(left.values[:size]), Items(right.values[:size])
            elif (
                len(right.values) == size
                and right.rest is UNSET
                and size == 2
                and left.values[0] == 3
            ):
                left = Items((*left.values, 0))
    try:
        return computed(run, getattr(operator, name), left, right)
    except NotPlain:
        pass

    def by_default() -> Value:
        if name not in ("eq", "ne"):
            return scalar(run.unknown(left, right), usually=False)
        touch(run, [v for v in (left, right) if type(v) is not Instance], "__eq__")
        answer = _equal_by_default(run, left, right)
        return answer if name == "eq" else negated(run, answer)

    if (
        name == "ne"
        and hook(run, left, "__ne__") is UNSET
        and hook(run, left, "__eq__") is not UNSET
    ):
        return negated(run, _ordered(run, "eq", left, right))
    return _by_hooks(run, f"__{name}__", f"__{_MIRRORED[name]}__", left, right, by_default)


def _equal_by_default(run: Run, left: Value, right: Value) -> Value:
    def by_identity(value: Value) -> bool:
        if type(value) is Instance:
            member = attributes.class_member(run, value.cls, "__eq__")
            return type(member) is Native and member.name == "builtins.object.__eq__"
        return is_exact(value)

    for one, other in ((left, right), (right, left)):
        if type(one) is Unknown and (
            any(same(other, u) for u in one.unlike)
            or (one.text and is_exact(other) and not could_be(one, other))
        ):
            return False
    if (type(left) is Instance and left is right) or (
        type(left) is Unknown and identical(left, right) is True
    ):
        return True
    if by_identity(left) and by_identity(right):
        return same(left, right)
    kinds = {type(left), type(right)}
    if kinds & CONSTANTS and kinds & {Items, List, Dict}:
        return False
    return scalar(left, right, usually=False)


def _by_hooks(
    run: Run, name: str, mirrored: str, left: Value, right: Value, by_default: Callable[[], Value]
) -> Value:
    def tried(subject: Value, method: str, other: Value, otherwise: Callable[[], Value]) -> Value:
        answer = use_hook(run, subject, method, other, otherwise=lambda: NOT_IMPLEMENTED)
        return run.each(answer, lambda one: otherwise() if same(one, NOT_IMPLEMENTED) else one)

    touch(run, [value for value in (left, right) if type(value) is Unknown], name, mirrored)
    for one, other in ((left, right), (right, left)):
        if type(one) is Instance and type(other) is Unknown and not by_caller(other):
            touch(run, [one], "__fspath__", "__index__", "__float__")
        if type(one) is Instance and any(_is_abstract(base) for base in mro_of(one.cls)):
            use_as_container(run, one)
    if type(left) is Instance and type(right) is Instance and left.cls in mro_of(right.cls)[1:]:
        # A subclass is asked first, if it has its own method.
        touch(run, [right], mirrored)
    return tried(left, name, right, lambda: tried(right, mirrored, left, by_default))


def _is_abstract(base: Value) -> bool:
    return type(base) is Native and base.name.startswith("collections.abc.")


def _contains(run: Run, holder: Value, item: Value) -> Value:
    if type(holder) is Dict:
        touch(run, [item], "__hash__", "__eq__")
        return containers.has_key(run, holder.table, item)
    if isinstance(holder, Items | List | Suspended):
        items = iterate(run, holder, partly=True)
        if is_exact(item) and item in items.values:
            return True
        open_to = [v for v in items.values if not (is_exact(v) and is_exact(item))]
        touch(run, [item, *open_to], "__eq__", "__hash__")
        answers = [
            _equal_by_default(run, item, v)
            for v in (*open_to[:30], *options(items.rest))
            if v is not UNSET
        ]
        if True in answers[: min(len(open_to), 30)]:
            return True
        if items.rest is LATER and not open_to:
            return LATER
        unsure = (
            any(answer is not False for answer in answers)
            or len(open_to) > 30
            or hook(run, item, "__eq__") is not UNSET
            or any(hook(run, v, "__eq__") is not UNSET for v in open_to)
        )
        return unsure and scalar(item, items.rest, *open_to, usually=False)
    try:
        return computed(run, operator.contains, holder, item)
    except NotPlain:
        pass

    def by_default() -> Value:
        touch(run, [holder], "__iter__", "__getitem__")
        return scalar(run.unknown(holder, item), usually=False)

    return use_hook(run, holder, "__contains__", item, otherwise=by_default)


def binary(run: Run, name: str, left: Value, right: Value) -> Value:
    return _pairwise(run, left, right, lambda one, other: _binary(run, name, one, other))


def _binary(run: Run, name: str, left: Value, right: Value) -> Value:
    if name == "add" and isinstance(left, Items | List) and type(left) is type(right):
        both = concatenated(items_of(run, left), items_of(run, right))
        return both if type(left) is Items else run.new_list(both)
    if name == "add" and isinstance(left, Items | List) and type(right) is Unknown:
        both = concatenated(items_of(run, left), iterate(run, right))
        return both if type(left) is Items else run.new_list(both)
    if not _is_too_large(run, name, left, right):
        try:
            return computed(run, getattr(operator, f"__{name}__"), left, right)
        except NotPlain:
            pass
    if name == "mod" and isinstance(left, str):
        given = iter(right.values if type(right) is Items else (right,))

        def field(match: re.Match[str]) -> str:
            if match[2] == "%":
                return "%"
            named = match[1] and type(right) is Dict and run.get(right.table, match[1])
            how = "__repr__" if match[2] == "r" else "__str__"
            text = as_text(run, named or next(given, blend()), how)
            return text_of(text) if match[2] in ("s", "r") and "*" not in left else GAP

        return scalar(run.unknown(right), text=_FIELD.sub(field, left))
    if (
        name == "add"
        and any(isinstance(v, str) or getattr(v, "text", "") for v in (left, right))
        and Instance not in (type(left), type(right))
    ):
        text = text_of(left) + text_of(right)
        return scalar(run.unknown(left, right), text=text[:2000] + GAP * (len(text) > 2000))
    if name == "or" and type(left) is Dict and type(right) is Dict:
        merged = run.new_dict({})
        for part in (left, right):
            containers.merge_into(run, merged.table, part.table)
        return merged
    return _by_hooks(
        run,
        f"__{name}__",
        f"__r{name}__",
        left,
        right,
        lambda: run.unknown(left, right, *_held(run, left), *_held(run, right)),
    )


def _held(run: Run, value: Value) -> list[Value]:
    return [scalar(element(items_of(run, value)))] if type(value) is List else []


def _is_too_large(run: Run, name: str, left: Value, right: Value) -> bool:
    def size(value: Value) -> int:
        if isinstance(value, Items | List):
            return len(items_of(run, value).values)
        return (
            abs(value)
            if isinstance(value, int)
            else len(value)
            if isinstance(value, str | bytes)
            else 1
        )

    if name in ("pow", "lshift"):
        return size(right) * size(left).bit_length() > 10_000
    if name == "mul" and not (isinstance(left, int) and isinstance(right, int)):
        return size(left) * size(right) > MAX_CONSTANT_SIZE
    return name == "mod" and isinstance(left, str | bytes) and is_too_wide(str(left))


def is_too_wide(template: str) -> bool:
    return bool(_WIDE.search(template))


def as_text(run: Run, value: Value, how: str = "__str__") -> Value:
    if type(value) is Either:
        return run.each(value, lambda option: as_text(run, option, how))
    if type(value) is Unknown and value.text and how == "__str__":
        return value
    try:
        return computed(run, str if how == "__str__" else repr, value)
    except NotPlain:
        touch(run, [value], "__str__", "__repr__", "__format__")
        return scalar(value, text=GAP)
