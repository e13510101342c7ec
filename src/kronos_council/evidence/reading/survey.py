"""Gathering the facts of a `NameIndex`, by patterns alone: no file is parsed.

A pattern that begins with a literal is many times quicker, so several begin midway and look back.
"""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

from kronos_council.core.cores import shared_out
from kronos_council.core.errors import SourceFailed
from kronos_council.core.messages import Message
from kronos_council.evidence.package_names import is_standard
from kronos_council.evidence.reading import standard_deprecations
from kronos_council.evidence.reading.name_index import AT_IMPORT, HIDDEN
from kronos_council.evidence.reading.outline import (
    CHANGE,
    HANDED,
    MAY_CHANGE,
    SETS_ON_BASE,
    WARNS,
    Piece,
    Users,
    pieces,
    referred_to,
)
from kronos_council.evidence.reading.syntax import lines_with, mask, words

if TYPE_CHECKING:
    from kronos_council.evidence.archives import Archive

MAX_SOURCE_BYTES = 500_000_000
_WORTH_SHARING_BYTES = 500_000

_TEST_MODULES = ("/tests.py", "/conftest.py")
_REGISTERS = re.compile(r"@(\w++)\.register\b")
_DEFINITION = re.compile(
    r"\n([ \t]*+)(?:(class|def|async def)[ \t]++(\w++)|(\w++)[ \t]*+[:=](?!=))"
)
_IMPORTED = re.compile(r"import (\([\w\s,]*+|[\w ,.]*+)")
_QUOTED = re.compile(r"""["'](\w{2,80}+)["']""")
_ALIAS = re.compile(r"import ([\w.]{1,200}+) as (\w++)")
_RENAMED = re.compile(r"\b(\w++) as (\w++)")
_MAKES = re.compile(r"= (?:\w++\.){0,5}+[A-Z]\w*+\(")
_EXAMPLE = re.compile(r"(?:>>> |\n *+)([a-z]\w{0,30}+) = (?:\w++\.){0,5}+([A-Z]\w*+)\(")
_TARGETS = re.compile(
    r"\n[ \t]*+(?:del ([^\n]*+)|"
    r"(?:(?:(?:if|for|else|try|with)\b[^\n:]*+|def [^\n:]*\)): *+)?"
    r"([\w.(\[][^\n=]{0,200}+(?:= [\w.]++ ?(?==))*)=(?!=))"
)
_ANNOTATION = re.compile(r": [^=]*")
_TARGET = re.compile(r"(\w*+)\.(\w++)(?=[ \t]*+(?:[,:=]|[-+|]?$|\) *+$))")
_CHANGED = re.compile(rf"[\s(=,](?:\w++\.)*?(?:(\w++)\.)?(\w++){CHANGE}")
_ATTR = r"attr(?<=setattr|delattr)"
_SETATTR = re.compile(
    rf"""{_ATTR}(?:__)?\(\s*+(?:\w++\.)*+(\w*+)[^,\n]*+,\s*+(?:["'](\w++)["']\s*+[,)])?"""
)
_NAMESPACE = re.compile(rf"(?:vars\((\w++)\)|\b(\w++)\.__dict__){CHANGE}")
_MEDDLES = (
    "sys.modules",
    "f_globals",
    "f_locals",
    "__globals__",
    "getmodule(",
    "_getframe(",
    "__module__)",
)
_FINDS_MODULES = re.compile(
    r"sys\.modules|f_globals|f_locals|__globals__(?:\[|\.[us])|getmodule\((?![^()]*\)\.__name__)"
    r"|import_module\([\w.]+\.__module__\)"
)
_GIVES_MODULE = re.compile(r"return [^\n]*(?:_getframe\([^\n.]*|f_globals|f_locals)(?![^\n])")
_WRITES = re.compile(rf"(?:set|del)attr\(|exec\(|\.__\w+__ *=(?!=)|[\w)]{CHANGE}(?!(?<=\+=) \d)")
_TYPED = re.compile(r"(?m)^ ++(?!else|try|finally|except)\w++: [\w.]++\[[^=\n]*+(?==)")
_SETS = re.compile(
    rf"(?:(?:set|del)attr|type\.__setattr__)\((?!\s*(?:self\b(?!\.\w)|[\w.]+,\s*\"\"\s*[,)]))"
    rf"|(?:vars\(\w+\)|(?<!self)\.__dict__){CHANGE}"
)
_SETS_ON_HELD = re.compile(r"(?s)def (?!__\w+attr__).*setattr\(\s*self\.(?!__)")
_WALKS = ("vars(", " dir(", "getmembers(", "__dict__.values(", "__dict__.items(")
_PATCHED_BY_ANNOTATION = re.compile(r"(?m)^def \w++\(\s*+(?:self|cls): (\w++)")
_ANNOUNCES = re.compile(r"(?m)^[ \t]*+[\w.]*(?:\bwarn|[dD]eprecat\w*)\(")
_BARE = re.compile(r"\b(\w++)\s*+(?:[,)\]]|\.__dict__)")
_CALLED = re.compile(r"\b(\w++)\(")
_INNER_FUNCTION = re.compile(r"(?m)^( ++)(?:async )?def .*+\n(?:\1[ )].*+\n|\x01.*+\n| *+\n)*+")
_RUN = re.compile(r"(?:(?<=@)|(?<=\.)|\b(?=\w++\())(\w++)")
_HEADER = re.compile(r"(?:def|class) \w++\(([^)]*+)")
_CLASS_HEADER = re.compile(r"(?m)^class [^:]*")
_CLASS_KEYWORD = re.compile(r"\b(?!metaclass)\w++=(\w++)")
_BASES = re.compile(r"class (\w++)\(([^)]*+)")

Fact = tuple[str, str, str]


class _Action(NamedTuple):
    """Something that importing a file does with names."""

    file: int
    handed: set[str]
    called: set[str]
    sets: bool = False
    kind: str = "sets"
    """What a callee must be, to set computed attributes on what is handed over."""
    is_hidden: bool = False
    """Following the file would not show it."""


@dataclass
class _Notes:
    """What some of the files show."""

    tops: set[str]
    """The archive's own outermost packages and modules."""
    facts: defaultdict[str, list[str]] = field(default_factory=partial(defaultdict, list))
    """By kind and name: each one's file, as a number, and its detail."""
    seeds: defaultdict[str, set[str]] = field(default_factory=partial(defaultdict, set))
    users: defaultdict[str, Users] = field(default_factory=partial(defaultdict, Users))
    """By kind: a name is of it if it is one of the seeds, or uses one in this way."""
    actions: list[_Action] = field(default_factory=list)
    loans: list[tuple[int, str, str]] = field(default_factory=list)
    """Each imported name that an import hands to a function: the file, it and the function."""

    def add(self, number: int, facts: Iterable[Fact]) -> None:
        for kind, name, detail in dict.fromkeys(facts):
            self.facts[f"{kind} {name}"].append(f"{number} {detail}")

    def merge(self, later: "_Notes") -> None:
        for key, facts in later.facts.items():
            self.facts[key] += facts
        for kind, names in later.seeds.items():
            self.seeds[kind] |= names
        for kind, users in later.users.items():
            self.users[kind].merge(users)
        self.actions += later.actions
        self.loans += later.loans


def survey(archive: "Archive") -> str:
    """Its files on one line, and then a line for each kind and name, in order."""
    code = (f for f in archive.files if f.endswith((".py", ".pyi", ".dist-info/METADATA")))
    files = sorted(f for f in code if f.isprintable() and "/tests/" not in f"/{f}")
    sizes = list(accumulate(map(archive.size, files))) or [0]
    if sizes[-1] > MAX_SOURCE_BYTES:
        raise SourceFailed(
            Message("reasons.too_much_source", archive=archive.archive, limit=MAX_SOURCE_BYTES)
        )
    tops = {file.partition("/")[0].partition(".")[0] for file in archive.files}

    def notes_on(numbers: range) -> _Notes:
        notes = _Notes(tops)
        for number in numbers:
            _read(notes, number, files[number], archive.read(files[number]))
        return notes

    middle = bisect(sizes, sizes[-1] // 2)
    halves = [range(middle), range(middle, len(files))]
    is_large = sizes[-1] > _WORTH_SHARING_BYTES
    notes, *others = shared_out(notes_on, halves if is_large else [range(len(files))])
    for other in others:
        notes.merge(other)
    _conclude(notes)
    lines = ("\t".join((key, *dict.fromkeys(facts))) for key, facts in notes.facts.items())
    return "\n".join(("\t".join(files), *sorted(lines)))


def _conclude(notes: _Notes) -> None:
    seeds, users = notes.seeds, notes.users
    reached = {kind: users[kind].reaching(seeds[kind]) for kind in ("warns", "meddles", "runs")}
    reached |= {kind: users["passes"].reaching(seeds[kind]) for kind in ("sets", "alters", "fills")}
    reached["warns"] |= {"*"} if reached["warns"] else set()
    if borrows := users["warns"].reaching(seeds["borrows"]):
        reached["borrows"] = borrows - reached["warns"] | {"*"}
    reached["complains"] = users["warns"].reaching(seeds["warns"], through="_")
    reached["announces"] = seeds["announces"]
    notes.add(0, ((kind, name, "") for kind, names in reached.items() for name in names))
    reached["reopens"] = seeds["reopens"]
    reached["sweeps"] = users["meddles"].reaching(seeds["walks"])
    reached["sweeps"] &= users["meddles"].reaching(seeds["sets"])
    for number, handed, called, sets, kind, is_hidden in notes.actions:
        if (setters := called & reached[kind]) or sets:
            is_loud = (called if sets else setters) & seeds["warns"]
            detail = "warns" if is_loud else HIDDEN * is_hidden
            notes.add(number, (("reshapes", name, detail) for name in handed))
    for number, name, callee in notes.loans:
        notes.add(number, [("lends", name, "")] * (callee in reached["alters"]))
        notes.add(number, [("grows", name, AT_IMPORT)] * (callee in reached["fills"]))


def _read(notes: _Notes, number: int, file: str, text: str) -> None:
    code = "" if file.endswith("METADATA") else mask(text)
    notes.add(number, (("alias", alias, module) for module, alias in _ALIAS.findall(text)))
    if shown := _examples(text):
        notes.add(number, (("example", name, cls) for name, cls in shown - _examples(code)))
    if not file.endswith("METADATA"):
        _File(notes, number, file, code).read(text)


def _examples(text: str) -> Counter[tuple[str, str]]:
    return Counter(_EXAMPLE.findall(lines_with(_MAKES, text)))


class _File:
    def __init__(self, notes: _Notes, number: int, file: str, code: str) -> None:
        self._notes, self._number, self._file, self._code = notes, number, file, code
        imports = " ".join(_IMPORTED.findall(code))
        self._imported = words(imports) - {"as"}
        self._renamed: dict[str, str] = {alias: name for name, alias in _RENAMED.findall(imports)}
        self._borrowed = set(_borrowed(code, notes.tops))
        self._is_test = file.endswith(_TEST_MODULES)
        self._may_meddle = any(word in code for word in _MEDDLES)
        self._facts: list[Fact] = []

    def read(self, text: str) -> None:
        facts, users = self._facts, self._notes.users
        facts += _definitions(self._code)
        facts += (("mentions", name, "") for name in self._imported.union(_QUOTED.findall(text)))
        for receiver, name in () if self._is_test else _SETATTR.findall(text):
            facts.append(("patches", name or "*", self._real(receiver)))
        self._notes.seeds["borrows"] |= self._borrowed
        for alias, name in self._renamed.items():
            users["warns"].add([alias], [name])
            users["meddles"].add([alias], [name])
        found = list(pieces(self._code))
        own = self._imported.union(*(piece.names for piece in found if not piece.owner))
        for piece in found:
            self._piece(piece, referred_to(piece.code, own))
        self._notes.add(self._number, facts)

    def _real(self, name: str) -> str:
        return self._renamed.get(name, name)

    def _piece(self, piece: Piece, used: set[str]) -> None:
        code, seeds = piece.code, self._notes.seeds
        # What Python calls by itself goes under the name of the class.
        names = [piece.owner if piece.owner and n.startswith("__") else n for n in piece.names]
        if code.startswith("@"):  # a function that dispatches may call those registered with it
            self._notes.users["warns"].add(_REGISTERS.findall(code), names)
        elif not piece.is_function and ".register(" in code:
            names += re.findall(r"(\w+)\.register\(", code)
        self._notes.users["warns"].add(names, used)
        if WARNS.search(code):
            seeds["warns"].update(names)
        if "*" in self._borrowed or standard_deprecations.are_among(used, self._code):
            seeds["borrows"].update(names or ["*"])
        if self._is_test:  # what tests change is no part of the release as it is used
            return
        changed = _CHANGED.findall(lines_with(MAY_CHANGE, code))
        self._facts += (changes := list(self._changes(piece, changed)))
        if piece.is_function:
            patched = {receiver for kind, _, receiver in changes if kind == "patches"}
            self._function(piece, names, used, {name for of, name in changed if not of}, patched)
            header, code = _PATCHED_BY_ANNOTATION.search(code), code[: code.find("def ")]
            if header and code and not piece.owner:
                self._act({header[1]}, words(code), is_hidden=True)
        elif not piece.owner and "def " not in code and _ANNOUNCES.search(code):
            seeds["announces"].add(self._file)
        if "." in code or "(" in code or "@" in code:
            self._on_import(_INNER_FUNCTION.sub("", code + "\n") if "def " in code else code, used)

    def _function(
        self, piece: Piece, names: list[str], used: set[str], changed: set[str], patched: set[str]
    ) -> None:
        code, seeds, users = piece.code, self._notes.seeds, self._notes.users
        if self._may_meddle and (
            (_FINDS_MODULES.search(code) and _WRITES.search(_TYPED.sub("", code)))
            or _GIVES_MODULE.search(code)
        ):
            seeds["meddles"].update(names)
        if any(way in code for way in _WALKS):
            seeds["walks"].update(names)
        if _sets(code):
            seeds["sets"].update(names)
            seeds["sets"].update(
                [piece.owner] if piece.owner and _SETS_ON_HELD.search(code) else ()
            )
            seeds["reopens"].update(names if SETS_ON_BASE.search(code) else ())
        if piece.owner and not changed:
            return
        given = words(header[1]) if (header := _HEADER.search(code)) else set()
        if changed & given:
            seeds["fills"].update(names)
        if not piece.owner:
            seeds["alters"].update(names if patched & given else ())
            users["meddles"].add(names, used)
            users["runs"].add(used, names)
            calls = HANDED.findall(code) if given else []
            users["passes"].add(
                names,
                {f for f, handed in calls if not given.isdisjoint(_BARE.findall(handed + ")"))},
            )

    def _on_import(self, code: str, used: set[str]) -> None:
        run = referred_to(code, self._imported).intersection(_RUN.findall(code))
        self._notes.seeds["runs"].update(map(self._real, run))
        for header in _CLASS_HEADER.findall(code) if "class " in code else ():
            name, *given = re.findall(r"\w+", header)[1:]
            self._notes.users["meddles"].add([name], map(self._real, given))
            if "=" in header:
                self._act(set(given), set(given), kind="reopens")
                self._act(set(_CLASS_KEYWORD.findall(header)), set(given))
            code = code.replace(header, "")
        if "(" in code and not code.startswith("from "):
            handed, called = (used.intersection(p.findall(code)) for p in (_BARE, _CALLED))
            self._act(handed, called, sets=_sets(code))
            if "modules[__name__]" in code:
                self._act({"*"}, called, kind="sweeps")
            for callee, given in HANDED.findall(code) if handed & self._imported else ():
                for name in sorted(self._imported.intersection(_BARE.findall(given + ")"))):
                    self._notes.loans.append((self._number, self._real(name), self._real(callee)))

    def _act(self, handed: set[str], called: set[str], **how: Any) -> None:
        if handed:
            handed, called = ({*map(self._real, names)} for names in (handed, called))
            self._notes.actions.append(_Action(self._number, handed, called, **how))

    def _changes(self, piece: Piece, changed: list[tuple[str, str]]) -> Iterator[Fact]:
        code, real = "\n" + piece.code, self._real
        when = "" if piece.is_function or "def " in code else AT_IMPORT
        for deleted, assigned in _TARGETS.findall(code) if "." in code else ():
            is_argument = "," in assigned and not assigned.endswith(" ")
            if "." in (target := deleted or assigned * (not is_argument)):
                for receiver, name in _TARGET.findall(_ANNOTATION.sub("", target).rstrip()):
                    yield "patches", name, real(receiver) + when
                    if deleted:
                        yield "deletes", name, real(receiver)
                    if when:
                        yield "amends", real(receiver), ""
        for receiver, name in changed:
            if receiver or name in self._imported:
                yield "grows", real(name), real(receiver) + when
        if "vars(" in code or "__dict__" in code:
            for receiver in map("".join, _NAMESPACE.findall(code)):
                yield "patches", "*", real(receiver) + when
        if not piece.is_function and "class " in code:
            for name, bases in _BASES.findall(code):
                yield from (("extends", real(base), name) for base in sorted(words(bases)))


def _borrowed(code: str, tops: set[str]) -> Iterator[str]:
    """The names that a file imports from other distributions."""
    for match in _IMPORTED.finditer(code):
        before = code[code.rfind("\n", 0, match.start()) + 1 : match.start()].split()
        home = before[-1] if before[-2:-1] == ["from"] else ""
        listed = match[1].strip("(") or "*"
        for names in filter(None, map(str.split, listed.split(","))):
            top = (home or names[0]).partition(".")[0]
            if top and not (top in tops or is_standard(top) or top == "typing_extensions"):
                yield names[-1].partition(".")[0]


def _sets(code: str) -> bool:
    may_set = "tattr" in code or "lattr(" in code or "__dict__" in code or "vars(" in code
    return may_set and bool(_SETS.search(code))


def _definitions(code: str) -> Iterator[Fact]:
    enclosing: list[tuple[int, str | None]] = []  # a class's name, or None for a function
    for indent, keyword, defined, assigned in _DEFINITION.findall("\n" + code):
        while enclosing and enclosing[-1][0] >= len(indent):
            enclosing.pop()
        owner = enclosing[-1][1] if enclosing else ""
        if owner is not None and len(enclosing) < 2:
            yield "defines", defined or assigned, owner
        if keyword:
            enclosing.append((len(indent), defined if keyword == "class" else None))
