"""What an archive's files do with each name. Made once per archive, and kept in the cache.

It lets a question go straight to the few files that matter, and rules out that code which was not
followed could bind a name or give a warning.
"""

import re
import zlib
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from kronos_council.core.cache import cache_folder, replacing
from kronos_council.core.errors import SourceFailed
from kronos_council.core.messages import Message
from kronos_council.evidence.reading.outline import (
    CHANGE,
    HANDED,
    WARNS,
    Piece,
    Users,
    pieces,
    referred_to,
)
from kronos_council.evidence.reading.syntax import mask, words

if TYPE_CHECKING:
    from kronos_council.evidence.archives import Archive

MAX_SOURCE_BYTES = 500_000_000
AT_IMPORT = "^"
_FORMAT = 7  # raise it whenever the facts below change

_DEFINITION = re.compile(
    r"\n([ \t]*+)(?:(class|def|async def)[ \t]++(\w++)|(\w++)[ \t]*+[:=](?!=))"
)
_IMPORTED = re.compile(r"import (\([\w\s,]*+|[\w ,.]*+)")
_QUOTED = re.compile(r"""["'](\w{2,80}+)["']""")
_ALIAS = re.compile(r"import ([\w.]{1,200}+) as (\w++)")
_RENAMED = re.compile(r"(\w++) as (\w++)")
_EXAMPLE = re.compile(r"(?:>>> |\n *+)([a-z]\w{0,30}+) = (?:\w++\.){0,5}+([A-Z]\w*+)\(")
_TARGETS = re.compile(
    r"\n[ \t]*+(?:del ([^\n]*+)|"
    r"(?:if [^\n:]*+: *+)?([\w.(\[][^\n=]{0,200}+(?:= [\w.]++ ?(?==))*)=(?!=))"
)
_TARGET = re.compile(r"(\w*+)\.(\w++)(?=[ \t]*+(?:[,:=]|[-+|]?$|\) *+$))")
_CHANGED = re.compile(rf"[\s(=,](?:\w++\.)*?(?:(\w++)\.)?(\w++){CHANGE}")
_SETATTR = re.compile(
    r"""(?:set|del)attr(?:__)?\(\s*+(?:\w++\.)*+(\w*+)[^,\n]*+,\s*+(?:["'](\w++)["']\s*+[,)])?"""
)
_NAMESPACE = re.compile(rf"(?:vars\((\w++)\)|(\w++)\.__dict__){CHANGE}")
_FINDS_MODULES = re.compile(r"sys\.modules|f_globals|f_locals|__globals__(?:\[|\.[us])|getmodule\(")
_GIVES_MODULE = re.compile(r"return [^\n]*(?:_getframe\([^\n.]*|f_globals|f_locals)(?![^\n])")
_WRITES = re.compile(rf"(?:set|del)attr\(|exec\(|\.__\w+__ *=(?!=)|[\w)]{CHANGE}")
_SETS = re.compile(
    rf"(?:set|del)attr\((?!\s*(?:self\b|[\w.]+,\s*\"\"\s*[,)]))|(?:vars\(\w+\)|(?<!self)\.__dict__){CHANGE}"
)
_ANNOUNCES = re.compile(r"(?m)^[ \t]*+[\w.]*(?:\bwarn|[dD]eprecat\w*)\(")
_BARE = re.compile(r"(\w++)\s*+(?:[,)\]]|\.__dict__)")
_CALLED = re.compile(r"(\w++)\(")
_INNER_FUNCTION = re.compile(r"(?m)^( ++)(?:async )?def .*+\n(?:\1[ )].*+\n|\x01.*+\n| *+\n)*+")
_RUN = re.compile(r"(?:(?<=@)|(?<=\.)|\b(?=\w++\())(\w++)")
_HEADER = re.compile(r"(?:def|class) \w++\(([^)]*+)")

Fact = tuple[str, str, str]


class NameIndex:
    """Facts of the form (kind, name, detail), each with its file.

    `defines`: a name at the top of a file, or in the class that the detail names.
    `mentions`: a name that is imported, or is the whole of a string.
    `alias`: a name that the detail, a module, is imported as.
    `example`: a variable that a docstring or the README gives an instance of the detail.
    `extends`: a class that the detail inherits from.
    `patches`: an attribute set or deleted on the detail; the name is `*` if it is computed.
    `grows`: a container that is changed: an attribute of the detail, or else an imported name.
    `reshapes`: a name that importing the file hands to code which sets computed attributes. The
        detail is `warns` if that code can also warn.
    The detail of a patch or a growth ends in `AT_IMPORT` if it is outside any function.

    These have no file or detail, and name functions:
    `warns`: it can reach a warning. `meddles`: it can write to a module that it finds at run time.
    `sets`: it can set computed attributes. `fills`: it changes a container that it is given.
    `runs`: importing some other file can call it.
    `announces` names a file that may warn as it is imported.
    """

    def __init__(self, archive: "Archive | None") -> None:
        files, *self._lines = (_stored(archive) if archive else "").split("\n")
        self._files = files.split("\t")

    def find(self, kind: str, name: str) -> list[tuple[str, str]]:
        """The file and the detail of each such fact."""
        facts = (fact.partition(" ") for fact in self._line(kind, name).split("\t")[1:])
        return [(self._files[int(number)], detail) for number, _, detail in facts]

    def has(self, kind: str, name: str) -> bool:
        return bool(self._line(kind, name))

    def all(self, kind: str) -> set[str]:
        start, end = (bisect_left(self._lines, kind + ending) for ending in " !")
        return {line[len(kind) + 1 : line.index("\t")] for line in self._lines[start:end]}

    def family(self, cls: str) -> set[str]:
        """A class's name, and those of all that inherit from it."""
        found = [cls]
        for name in found:
            found += {child for _, child in self.find("extends", name)}.difference(found)
        return set(found)

    def usual(self, kind: str, name: str) -> str | None:
        """The detail that two thirds or more of such facts agree on."""
        counts = Counter(detail for _, detail in self.find(kind, name))
        return next((d for d, count in counts.items() if count * 3 >= counts.total() * 2), None)

    def _line(self, kind: str, name: str) -> str:
        key = f"{kind} {name}\t"
        at = bisect_left(self._lines, key)
        return next((line for line in self._lines[at : at + 1] if line.startswith(key)), "")


def _stored(archive: "Archive") -> str:
    path = cache_folder() / "names" / f"{archive.sha256}.{_FORMAT}"
    try:
        return zlib.decompress(path.read_bytes()).decode()
    except (OSError, zlib.error):
        text = _Survey(archive).lines()
        with suppress(SourceFailed), replacing(path) as file:  # it can always be made again
            file.write(zlib.compress(text.encode(), 1))
        return text


class _Survey:
    def __init__(self, archive: "Archive") -> None:
        code = (f for f in archive.files if f.endswith((".py", ".pyi", ".dist-info/METADATA")))
        self._files = sorted(f for f in code if f.isprintable() and "/tests/" not in f)
        if sum(map(archive.size, self._files)) > MAX_SOURCE_BYTES:
            raise SourceFailed(
                Message("reasons.too_much_source", archive=archive.archive, limit=MAX_SOURCE_BYTES)
            )
        self._facts: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._all_users, self._function_users, self._passers = Users(), Users(), Users()
        self._seeds: defaultdict[str, set[str]] = defaultdict(set)
        self._at_import: set[str] = set()
        self._callees = Users()
        self._actions: list[tuple[int, set[str], set[str], bool]] = []
        for number, file in enumerate(self._files):
            for fact in self._read(number, archive.read(file), file.endswith("METADATA")):
                self._add(number, *fact)

    def lines(self) -> str:
        warns = self._all_users.reaching(self._seeds["warns"])
        reached = {"meddles": self._function_users.reaching(self._seeds["meddles"])}
        reached |= {kind: self._passers.reaching(self._seeds[kind]) for kind in ("sets", "fills")}
        reached["runs"] = self._callees.reaching(self._at_import)
        for kind, names in {**reached, "warns": warns}.items():
            for name in names:
                self._add(0, kind, name, "")
        if warns:
            self._add(0, "warns", "*", "")
        for number, handed, called, sets in self._actions:
            if (setters := called & reached["sets"]) or sets:
                can_warn = (called if sets else setters) & self._seeds["warns"]
                for name in sorted(handed):
                    self._add(number, "reshapes", name, "warns" * bool(can_warn))
        lines = sorted("\t".join((key, *facts)) for key, facts in self._facts.items())
        return "\n".join(("\t".join(self._files), *lines))

    def _add(self, number: int, kind: str, name: str, detail: str) -> None:
        self._facts[f"{kind} {name}"][f"{number} {detail}"] = None

    def _read(self, number: int, text: str, is_prose: bool) -> Iterator[Fact]:
        code = "" if is_prose else mask(text)
        yield from (("alias", alias, module) for module, alias in _ALIAS.findall(text))
        examples = Counter(_EXAMPLE.findall(text)) - Counter(_EXAMPLE.findall(code))
        yield from (("example", name, cls) for name, cls in examples)
        if is_prose:
            return
        yield from _definitions(code)
        imports = " ".join(_IMPORTED.findall(code))
        imported = words(imports) - {"as"}
        real = {alias: name for name, alias in _RENAMED.findall(imports)}
        yield from (("mentions", name, "") for name in (*sorted(imported), *_QUOTED.findall(text)))
        for receiver, name in _SETATTR.findall(text):
            yield "patches", name or "*", real.get(receiver, receiver)
        found = list(pieces(code))
        own = imported.union(*(piece.names for piece in found if not piece.owner))
        for alias, name in real.items():
            self._all_users.add([alias], [name])
            self._function_users.add([alias], [name])
        for piece in found:
            used = referred_to(piece.code, own)
            self._note(number, piece, used, imported, real)
            yield from _changes(piece, imported, real)

    def _note(
        self, number: int, piece: Piece, used: set[str], imported: set[str], real: dict[str, str]
    ) -> None:
        code = piece.code
        # What Python calls by itself goes under the name of the class.
        names = [piece.owner if piece.owner and n.startswith("__") else n for n in piece.names]
        self._all_users.add(names, used)
        if WARNS.search(code):
            self._seeds["warns"].update(names)
        if piece.is_function:
            if not piece.owner:
                self._function_users.add(names, used)
                self._callees.add(used, names)
            if (_FINDS_MODULES.search(code) and _WRITES.search(code)) or _GIVES_MODULE.search(code):
                self._seeds["meddles"].update(names)
            if ("attr(" in code or "__dict__" in code or "vars(" in code) and _SETS.search(code):
                self._seeds["sets"].update(names)
            given = words((_HEADER.findall(code) or [""])[0])
            if any(not of and name in given for of, name in _CHANGED.findall(code)):
                self._seeds["fills"].update(names)
            if not piece.owner:
                self._passers.add(
                    names,
                    (
                        callee
                        for callee, handed in HANDED.findall(code)
                        if given & set(_BARE.findall(handed + ")"))
                    ),
                )
            code = code[: code.find("def ")]
        elif not piece.owner and "def " not in code and _ANNOUNCES.search(code):
            self._add(0, "announces", self._files[number], "")
        code = _INNER_FUNCTION.sub("", code + "\n") if "def " in code else code
        self._at_import |= {
            real.get(name, name) for name in referred_to(code, imported) & set(_RUN.findall(code))
        }
        code = re.sub(r"(?m)^class [^:]*", "", code)
        if "(" in code and not code.startswith("from "):
            handed, called = (
                {real.get(name, name) for name in used.intersection(p.findall(code))}
                for p in (_BARE, _CALLED)
            )
            self._actions.append((number, handed, called, bool(_SETS.search(code))))


def _changes(piece: Piece, imported: set[str], real: dict[str, str]) -> Iterator[Fact]:
    code = "\n" + piece.code
    when = "" if piece.is_function or "def " in code else AT_IMPORT
    for deleted, assigned in _TARGETS.findall(code):
        is_argument = "," in assigned and not assigned.endswith(" ")
        for receiver, name in _TARGET.findall(
            re.sub(r": [^=]*", "", deleted or assigned * (not is_argument)).rstrip()
        ):
            yield "patches", name, real.get(receiver, receiver) + when
    for receiver, name in _CHANGED.findall(code):
        if receiver or name in imported:
            yield "grows", real.get(name, name), real.get(receiver, receiver) + when
    if "vars(" in code or "__dict__" in code:
        for receiver in map("".join, _NAMESPACE.findall(code)):
            yield "patches", "*", real.get(receiver, receiver) + when
    if not piece.is_function and "class " in code:
        for name, bases in re.findall(r"class (\w++)\(([^)]*+)", code):
            yield from (("extends", real.get(base, base), name) for base in sorted(words(bases)))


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
