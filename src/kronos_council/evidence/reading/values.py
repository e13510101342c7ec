"""The values that stand in for Python's objects. Constants stand for themselves."""

import ast
import re
from collections.abc import Callable, Hashable, Iterable
from copy import deepcopy
from enum import Enum
from functools import cached_property
from itertools import takewhile
from operator import is_
from types import EllipsisType
from typing import Any, NamedTuple, TypeAlias

from kronos_council.evidence.code.parsing import parameters
from kronos_council.evidence.reading.library import Library
from kronos_council.evidence.reading.syntax import FunctionNode, Place, Source

# Why a value is not known. They combine as bits.
CALLER = 1
"""It comes from the caller's arguments, or from what the caller did with the object before."""
ASKED = 2
"""It comes from the keyword in question."""
OUTSIDE = 4
"""It comes from the standard library or the machine."""
UNREAD = 8
"""It comes from compiled code, or from a distribution that was not read."""
LOST = 16
"""The reader lost track of it, so it may be any of the release's own objects."""
PUBLIC = 32
"""As a keyword, it does not begin with an underscore."""

GAP = "…"
"""In text, a part that is known only at run time."""
EXECUTED = "<string>"
"""The file of code that the release wrote as text and handed to `exec`."""
MAX_OPTIONS = 12
MAX_CONSTANT_OPTIONS = 48
MAX_HELD = 48


class Unset(Enum):
    UNSET = 0
    __hash__ = object.__hash__  # an Enum's own is written in Python


UNSET = Unset.UNSET


class Slot:
    """A key in a table that no code can name."""


ITEMS = Slot()
"""A list's contents."""
WILD_KEYS, WILD_VALUES = Slot(), Slot()
"""What was stored under keys that are not known."""
WRAPPED = Slot()
"""Set if one of those can warn."""
REPLACING = Slot()
"""Those of the keys that may have replaced a definition, which then stands before it."""
STIRRED = Slot()
"""Set in a module if its import called, unfollowed, a function that changes its variables."""
STARS = Slot()
"""The modules from which a module imported `*`. Each may be either of several, or unset."""

Contents: TypeAlias = "dict[Hashable, Value]"
Heap: TypeAlias = "dict[Table, Contents]"


class Unknown(NamedTuple):
    origin: int
    holds: "tuple[Value, ...]" = ()
    """What went into making it, and so may be in it or be called by it."""
    name: str = ""
    """The attribute that it was fetched as."""
    text: str = ""
    """If it is a string, its known parts, with `GAP` for the others."""
    usually: bool = True
    """Whether it is true in a plain use."""
    unlike: "tuple[Value, ...]" = ()
    """For the value of the keyword in question: what it is sure not to be. With "", it is true."""
    identity: Hashable = None
    """If set, all with this identity are one object."""


REQUIRED = Unknown(CALLER, name="<required>")
"""As further arguments: those that the call cannot do without, and no others."""


KNOWN_USUALLY = "<known usually>"
"""The name of a truth that is known in a plain use, and that only the caller can change."""


LATER = Unknown(CALLER, name=KNOWN_USUALLY, usually=False)
"""As the rest of a list: what other uses may add to it. As a truth: only they make it so."""


class Either(NamedTuple):
    """The first `usual` options arise in a plain use, and the rest only if the caller chooses."""

    options: "tuple[Value, ...]"
    usual: int


class Items(NamedTuple):
    """A tuple. If `rest` is set, any number of such values follow."""

    values: "tuple[Value, ...]" = ()
    rest: "Value" = UNSET


class Table:
    """Anything that code can change. Its contents depend on the path taken: ask the run."""

    __slots__ = ("born", "final", "home", "initial", "maker")
    home: "tuple[Module, str]"
    """For a container, the module's variable that it was made for."""
    born: int
    maker: "Lazy"
    initial: Contents
    final: "dict[Lazy, Contents] | None"
    """What it held when its maker ended, and then each run that had put its maker off."""


class Dict(NamedTuple):
    table: Table


class List(NamedTuple):
    table: Table
    kind: str = "list"
    """Or `set`, or `iterator` for one that is used up as it is read."""


class Native(NamedTuple):
    """A name in the standard library. `real` is the object itself, if that is safe to look at."""

    name: str
    real: object = None


class External(NamedTuple):
    """A name in another distribution, which is opened only if it must be."""

    name: str
    importer: Library


class Module(Table):
    def __init__(self, library: Library, name: str, source: Source | None) -> None:
        self.library, self.name, self.source = library, name, source
        self.is_package = source is None or "__init__." in source.file
        self.declared: dict[str, tuple[Value, Place]] = {}
        """The names that only type checkers are told of."""
        self.places: dict[str, Place] = {}
        self.private: set[str] = set()
        """The names that a stub imports for its own use."""
        self.excluded: dict[str, Place] = {}
        """The names that a stub has only for other versions of Python."""


class Scope:
    """Where code runs: a module, a class's body or a call."""

    __slots__ = (
        "body",
        "captured",
        "declared",
        "function",
        "inner",
        "module",
        "parent",
        "source",
        "table",
    )

    def __init__(
        self, table: Table, module: Module, source: Source, parent: "Scope | None" = None
    ) -> None:
        self.table, self.module, self.source, self.parent = table, module, source, parent
        self.function: Function | None = None
        self.body: ClassBody | None = parent.body if parent else None
        """The nearest class statement around it."""
        self.declared: dict[str, Scope] = {}
        """Where its `global` and `nonlocal` names live."""
        self.captured = False
        """Something made in it may outlive it."""
        self.inner = False
        """It is a comprehension's."""

    def mangled(self, name: str) -> str:
        """Within a class, `__name` is `_Class__name`."""
        if name.startswith("__") and self.body and not name.endswith("__") and self.source.archive:
            return f"_{self.body.node.name.lstrip('_')}{name}"
        return name


class ClassBody(Table):
    """A class statement. As a table, it is the cell from which `super()` learns its class."""

    def __init__(self, node: ast.ClassDef, scope: Scope) -> None:
        self.node, self.scope = node, scope
        self.annotations: dict[str, ast.AnnAssign] = {}
        self.places: dict[str, Place] = {}
        self.excluded: dict[str, Place] = {}


class Function(Table):
    def __init__(self, node: FunctionNode, scope: Scope) -> None:
        self.node, self.scope = node, scope
        self.defaults: dict[str, Value] | None = None
        self.seen: Contents = {}
        """The variables that its defaults name, as they were when it was defined."""
        self.decorator: Place | None = None
        """The decorator that made it, if it is a wrapper."""
        self.mark: Mark | None = None
        self.overloads: tuple[Function, ...] = ()

    @property
    def place(self) -> Place:
        return Place(self.scope.source, self.node)

    @cached_property
    def signature(self) -> ast.arguments:
        """Its parameters, by the names that a caller must use."""
        found = self.scope.source.whole(self.node).args
        if any(p.arg != self.scope.mangled(p.arg) for p in parameters(found)):
            found = deepcopy(found)
            for parameter in parameters(found):
                parameter.arg = self.scope.mangled(parameter.arg)
        return found


class Mark(NamedTuple):
    """A `@deprecated`."""

    message: str
    place: Place
    warns: bool
    since: str | None = None


class Class(Table):
    def __init__(self, name: str, meta: "Value", body: ClassBody | None) -> None:
        self.name, self.meta, self.body = name, meta, body
        self.mro: tuple[Value, ...] = (self,)
        self.mark: Mark | None = None
        self.unfollowed: Place | None = None
        """Where it or an ancestor met a decorator, metaclass or base that was not followed."""
        self.samples: dict[bool, Lazy] = {}
        """A plain call of it, by whether it is followed thoroughly."""

    @property
    def place(self) -> Place | None:
        return Place(self.body.scope.source, self.body.node) if self.body else None


class Instance(Table):
    def __init__(self, cls: "Class | Native", *, given: bool = False, exact: bool = True) -> None:
        self.cls, self.exact = cls, exact
        self.given = given
        """It is the caller's, and was not seen being made."""


class Super(NamedTuple):
    after: "Value"
    subject: "Value"


class Bound(NamedTuple):
    function: "Value"
    subject: "Value"


class Method(NamedTuple):
    """A method of a constant or a built-in container."""

    subject: "Value"
    name: str


class Suspended(Table):
    """A generator or coroutine. `resume` takes the run and whether it may be left unfinished."""

    def __init__(
        self, resume: "Callable[[Any, bool], Value]", replay: Callable[[Any], None] | None = None
    ) -> None:
        self.resume, self.replay = resume, replay


class Lazy:
    """Work that is done once, on its own, when its value is first needed."""

    __slots__ = (
        "heap",
        "home",
        "hunting",
        "importing",
        "outcome",
        "owner",
        "parent",
        "run",
        "work",
    )

    def __init__(
        self,
        work: "Callable[[Any], Value]",
        owner: Module | None = None,
        *,
        importing: bool = True,
        hunting: bool = False,
    ) -> None:
        self.work, self.importing, self.hunting = work, importing, hunting
        self.parent: Lazy | None = None
        self.home: Module | None = None
        """The module whose top level it follows, if it does."""
        self.heap: Heap = {}
        """What its parent had changed when it put this off."""
        self.run: Any = None
        self.outcome: Any = None
        self.owner = owner
        """The module without whose import there would be no such work."""


Constant: TypeAlias = str | bytes | int | float | complex | EllipsisType | None
Value: TypeAlias = (
    Constant
    | Unset
    | Unknown
    | Either
    | Items
    | Dict
    | List
    | Native
    | External
    | Module
    | ClassBody
    | Function
    | Class
    | Instance
    | Super
    | Bound
    | Method
    | Suspended
    | Lazy
)
CONSTANTS = frozenset({str, bytes, int, bool, float, complex, EllipsisType, type(None)})
_INERT = CONSTANTS | {Unset, Native, External}


class Arguments(NamedTuple):
    """`more` and `more_keywords` stand for further arguments, of unknown number or name."""

    positional: "tuple[Value, ...]" = ()
    keywords: "dict[str, Value]" = {}  # noqa: RUF012 (never changed)
    more: "Value" = UNSET
    more_keywords: "Value" = UNSET

    def after(self, *first: "Value") -> "Arguments":
        return Arguments((*first, *self.positional), *self[1:])

    def get(self, position: int, keyword: str = "", default: "Value" = UNSET) -> "Value":
        if position < len(self.positional):
            return self.positional[position]
        if keyword in self.keywords or self.more is UNSET:
            return self.keywords.get(keyword, default)
        return blend(self.more)

    @property
    def all(self) -> "tuple[Value, ...]":
        return (*self.positional, *self.keywords.values(), self.more, self.more_keywords)


def options(value: Value) -> tuple[Value, ...]:
    return value.options if type(value) is Either else (value,)


def usual(value: Value) -> tuple[Value, ...]:
    return value.options[: value.usual] if type(value) is Either else (value,)


def same(one: Value, other: Value) -> bool:
    return one is other or (type(one) is type(other) and one == other)


def covers(wide: Value, narrow: Value) -> bool:
    """Whether all that is found by following the first holds for the second."""

    def covers_option(one: Value, other: Value) -> bool:
        if type(one) is Unknown and type(other) is Unknown and not (one.unlike or one.identity):
            is_as_vague = not other.origin & ~(one.origin | OUTSIDE) and one.text in (
                "",
                other.text,
            )
            return is_as_vague and set(other.holds) <= set(one.holds)
        return same(one, other)

    return all(any(covers_option(o, other) for o in usual(wide)) for other in usual(narrow))


def join(one: Value, other: Value, *, aside: bool = False) -> Value:
    """A value that is one or the other. With `aside`, only the caller brings the other about."""
    if same(one, other):
        return one
    if type(one) is not Either and type(other) is not Either:
        return Either((one, other), 1 if aside else 2)
    first = (*usual(one), *(() if aside else usual(other)))
    return choice(first, (*options(one), *options(other)))


def choice(first: Iterable[Value], others: Iterable[Value] = ()) -> Value:
    kept = {(type(option), option): option for option in first}
    count = len(kept)
    for option in others:
        kept[type(option), option] = option
    found = tuple(kept.values())
    if len(found) > MAX_OPTIONS and (
        len(found) > MAX_CONSTANT_OPTIONS
        or not CONSTANTS.issuperset(map(type, found[MAX_OPTIONS:]))
    ):
        if count < len(found) and count < MAX_OPTIONS - 1:
            blurred = blend(*found[count:], origin=CALLER)
            return choice(found[:count], [blurred, *[UNSET] * (UNSET in found)])
        return Either((blend(*found), UNSET), 2) if UNSET in found else blend(*found)
    return found[0] if len(found) == 1 else Either(found, count or 1) if found else UNSET


def any_of(values: Iterable[Value]) -> Value:
    """A value that is any of those which are set."""
    values = list(values)
    if (
        len(values) > 4 * MAX_CONSTANT_OPTIONS
        and len(set(map(id, values))) > 4 * MAX_CONSTANT_OPTIONS
    ):
        return blend(*values)
    values = [if_set(value) for value in values]
    first = (o for value in values for o in usual(value) if o is not UNSET)
    return choice(first, (o for value in values for o in options(value) if o is not UNSET))


def mapped(value: Value, change: Callable[[Value], Value]) -> Value:
    """Apply something with no effects to each option."""
    if type(value) is not Either:
        return change(value)
    changed = [change(option) for option in value.options]
    if all(map(is_, changed, value.options)):
        return value
    first = (option for each in changed[: value.usual] for option in usual(each))
    return choice(first, (option for each in changed for option in options(each)))


def may_be_unset(value: Value) -> bool:
    return value is UNSET or (type(value) is Either and UNSET in value.options)


def if_set(value: Value, otherwise: Value = UNSET) -> Value:
    if type(value) is not Either or UNSET not in value.options:
        return otherwise if value is UNSET else value
    if otherwise is not UNSET:
        return mapped(value, lambda option: otherwise if option is UNSET else option)
    first = [option for option in usual(value) if option is not UNSET]
    return choice(first, (option for option in value.options if option is not UNSET))


def blend(*values: Value, origin: int = 0, name: str = "", usually: bool = True) -> Unknown:
    """An unknown value that was made from these."""
    holds, origin = _ingredients(values, origin)
    return Unknown(origin, holds[:MAX_HELD], name, "", usually)


def _ingredients(values: tuple[Value, ...], origin: int = 0) -> tuple[tuple[Value, ...], int]:
    holds: list[Value] = []
    waiting = list(values)
    for value in waiting:
        if type(value) is Unknown:
            origin |= value.origin
            holds += value.holds
        elif type(value) is Either:
            origin |= CALLER * (value.usual < len(value.options))
            waiting += value.options
        elif type(value) is Items and len(waiting) < 1000:
            waiting += (*value.values, value.rest)
        elif type(value) not in _INERT:
            holds.append(value)
            origin |= CALLER * (type(value) is Instance and value.given)
        elif type(value) is External:
            origin |= UNREAD
    held = tuple(dict.fromkeys(holds) if len(holds) > 1 else holds)
    return held, (origin or OUTSIDE) | LOST * (len(held) > MAX_HELD)


def scalar(*values: Value, usually: bool = True, text: str = "") -> Unknown:
    """An unknown number, truth or string that was computed from these, and holds none of them."""
    origin = _ingredients(values)[1]
    return Unknown(origin & ~LOST | OUTSIDE * bool(origin & LOST), (), "", text, usually)


def identified(value: Value, identity: Hashable) -> Value:
    if type(value) is Unknown and value.identity is None and not value.origin & (CALLER | ASKED):
        return value._replace(identity=identity)
    return value


def by_caller(value: Value) -> bool:
    """Whether the caller's own values, other than the keyword in question, decide it."""
    origin = value.origin if type(value) is Unknown else _ingredients((value,))[1]
    return origin & (CALLER | ASKED) == CALLER


def text_of(value: Value) -> str:
    """What is known of a string."""
    if type(value) is Either:
        texts = set(map(text_of, value.options))
        shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
        start = "".join(letters[0] for letters in shared)
        return start if len(texts) == 1 else start.rstrip(GAP) + GAP
    if isinstance(value, str):
        return value
    return (value.text if isinstance(value, Unknown) else "") or GAP


def could_be(key: Value, wanted: Hashable) -> bool:
    """Whether a key that is not fully known may be this one."""
    for option in options(key):
        if type(option) is Unknown and option.origin & PUBLIC and str(wanted).startswith("_"):
            continue
        if type(option) is Unknown and option.text:
            pattern = ".*".join(map(re.escape, option.text.split(GAP)[:6])) + ".*" * (
                option.text.count(GAP) > 5
            )
            if isinstance(wanted, str) and re.fullmatch(pattern, wanted, re.DOTALL):
                return True
        elif option == wanted or not is_exact(option):
            return True
    return False


def is_exact(value: Value) -> bool:
    """Whether it is equal only to itself, so that it can be a key."""
    if type(value) is Items:
        return value.rest is UNSET and all(map(is_exact, value.values))
    if type(value) is Native:
        return value.real is not None
    if type(value) is Instance:
        return value.cls == OBJECT
    return type(value) in CONSTANTS or type(value) in (Class, Function, Module)


OBJECT, TYPE = Native("builtins.object", object), Native("builtins.type", type)
