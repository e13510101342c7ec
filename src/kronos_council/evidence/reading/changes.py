"""What a release's functions, methods and other files may change, by the words in them."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable

from kronos_council.evidence.code.parsing import walk
from kronos_council.evidence.reading.library import Library
from kronos_council.evidence.reading.name_index import AT_IMPORT, HIDDEN
from kronos_council.evidence.reading.outline import (
    CHANGE,
    MAY_CHANGE,
    Piece,
    pieces,
    reaching,
)
from kronos_council.evidence.reading.syntax import (
    FunctionNode,
    Source,
    bound_names,
    lines_with,
    words,
)
from kronos_council.evidence.reading.values import (
    Class,
    ClassBody,
    Instance,
    Value,
)
from kronos_council.evidence.remembering import remembered

_REFLECTS = re.compile(
    r"globals\(\)|sys\.modules|f_globals|f_locals|__globals__|xec\((?<=\bexec\()"
)
_RELABELS = re.compile(r"globals\(\)\[\w+\]\.__(?:doc|module|name|qualname|signature)__ =")
_MODULE_BY_LITERAL = re.compile(r'sys\.modules(?:\[|\.get\()""[,)\]]|"" (?:not )?in sys\.modules')
_SET_IN_GLOBALS = re.compile(r"""globals\(\)\[["'](\w+)["']\] *=(?!=)""")
_DECLARED = re.compile(r"(?:global|nonlocal) ([\w, ]+)")
_CHANGED = re.compile(rf"(?<![\w.])(\w++){CHANGE}|del (\w++)\[|(?:=|return) (\w++)\n")
_MAY_CHANGE = re.compile(rf"{MAY_CHANGE.pattern}|del \w++\[|(?:=|return) \w++(?=\n)")
_CALLED_BACKWARDS = re.compile(r"\((\w++)")
_CONTAINER = re.compile(
    r"(?im)^(?: {4})?\w++(?::[^=\n]*+)? *+= *+(?:[\[{]|[\w.]*(?:dict|list|set|deque)\(|\w++$)"
)
_OWN = r"(?:self|cls|__class__|type\(self\))"
_OF_OWN = r"\.(?:(?<=self\.)|(?<=cls\.)|(?<=__class__\.|ype\(self\)\.))"  # a dot is found sooner
_OWN_SET = re.compile(
    rf"{_OF_OWN}(\w++)(?=(?:, *[\w.]++)*+ *+(?::[^=\n]*+)?[-+|*]?=(?!=))|del {_OWN}\.(\w++)"
)
_OWN_CHANGED = re.compile(rf"{_OF_OWN}(\w++){CHANGE}")
STANDARD_FILLERS = re.compile(r"insort|heap|setitem|delitem|shuffle|iadd|iconcat|ior|exec")


def reflects(source: Source, code: str) -> bool:
    """Whether this part of a file may reach the file's own namespace as a whole."""
    if not _REFLECTS.search(code):
        return False
    own = source.file.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
    if not re.search(
        rf"""modules(?:\[|\.get\()\s*["'](?:[\w.]*\.)?{re.escape(own)}["']""", source.text
    ):
        code = _MODULE_BY_LITERAL.sub("", code)
    return bool(_REFLECTS.search(_RELABELS.sub("", code)))


def bodies(cls: Value) -> list[ClassBody]:
    """The class statements of a class and its ancestors, as far as they are the release's."""
    return _bodies(cls) if type(cls) is Class else []


@remembered
def _bodies(cls: Class) -> list[ClassBody]:
    return [c.body for c in cls.mro if type(c) is Class and c.body and c.body.scope.source.archive]


@remembered
def pieces_of(source: Source) -> list[Piece]:
    return list(pieces(source.code))


@remembered
def stirring(library: Library, source: Source, only: str = "") -> set[str]:
    """The names in a file whose use can change its variables, or `only` this one.

    A method's begins with a dot.
    """
    found, may_reflect = pieces_of(source), reflects(source, source.code)
    held = {
        name
        for piece in found
        if not piece.owner and not piece.is_function and _CONTAINER.search(piece.code)
        for name in piece.names
    }
    held = {only} if only else held
    named = []
    seeds: set[str] = set()
    for piece in found:
        is_implicit = not piece.is_function or piece.names[0].startswith("__")
        names = (
            piece.names
            if not piece.owner
            else [piece.owner]
            if is_implicit
            else [f".{piece.names[0]}"]
        )
        named.append((names, piece.code))
        if piece.owner or "def " in piece.code or "lambda" in piece.code:
            named_here = {name for name in held if name in piece.code}
            if (
                ("global " in piece.code and only in piece.code)
                or (named_here and named_here & changes_in(library, piece.code)[1])
                or (may_reflect and reflects(source, piece.code))
            ):
                seeds.update(names)
    return reaching(named, seeds)


def changes_in(library: Library, code: str) -> tuple[set[str], set[str]]:
    """The outer variables that code rebinds, and the variables whose containers it may change."""
    changed = set(map("".join, _CHANGED.findall(lines_with(_MAY_CHANGE, code))))
    # Backwards, a call begins with its bracket, which is far quicker to find than a name.
    called = " ".join(_CALLED_BACKWARDS.findall(code[::-1]))[::-1].split()
    fillers = library.names.all("fills")
    for callee in {name for name in set(called) if name in fillers or STANDARD_FILLERS.match(name)}:
        for match in re.finditer(rf"{callee}(?<=\b{callee})\((?=([^()]*+))", code):
            changed |= words(match[1])
    declared = _DECLARED.findall(code) if "global " in code or "nonlocal " in code else []
    return {name for name in words(" ".join(declared)) if _may_bind(code, name)}, changed


def _may_bind(code: str, name: str) -> bool:
    """False if it is only declared, called or looked into."""
    uses = re.finditer(rf"\b(def |class |import )?{name}\b([.(\[])?", _DECLARED.sub("", code))
    return any(use[1] or not use[2] for use in uses)


@remembered
def changes_by_functions(
    library: Library, source: Source, within: FunctionNode | None
) -> tuple[set[str], set[str]]:
    if within is None:
        rebound, changed = changes_in(library, source.function_code)
        return rebound.union(_SET_IN_GLOBALS.findall(source.text)), changed
    inner = (n for n in walk(source.whole(within)) if isinstance(n, FunctionNode | ast.Lambda))
    return changes_in(library, "\n".join([source.code_of(node) for node in inner][1:]))


@remembered
def changes_by_methods(body: ClassBody) -> tuple[set[str], set[str], set[str]]:
    """The attributes that a class's methods set outside `__init__`, change, and set at all."""
    source = body.scope.source
    methods = [node for node in walk(body.node) if isinstance(node, FunctionNode)]
    later = "\n".join(source.code_of(node) for node in methods if node.name != "__init__")
    assigned = [set(map("".join, _OWN_SET.findall(c))) for c in (later, source.code_of(body.node))]
    return assigned[0], set(_OWN_CHANGED.findall(later)), assigned[1]


@remembered
def may_register_others(body: ClassBody) -> bool:
    """Whether the release may call `register` on an abstract class, or on an heir of it."""
    library = body.scope.module.library
    family = library.names.family(body.node.name)
    files = {
        file
        for name in family
        for kind in ("defines", "mentions")
        for file, _ in library.names.find(kind, name)
    }
    call = re.compile(rf"\b(?:cls|{'|'.join(family)})\.register\b")
    return any(call.search(library.source(file).code) for file in files)


@remembered
def may_be_patched_at_import(library: Library, home: Source, holder: str, name: str) -> bool:
    """False if only functions that no import runs set this variable of another module."""
    for file, detail in library.names.find("patches", name):
        if detail.removesuffix(AT_IMPORT) == holder:
            source, written = library.source(file), re.compile(rf"\b{holder}(?:\.{name}\b|,)")
            naming = [piece for piece in pieces_of(source) if written.search(piece.code)]
            named = [(piece.names, piece.code) for piece in pieces_of(source)]
            callers = reaching(named, {name for piece in naming for name in piece.names})
            naming += (p for p in pieces_of(source) if not callers.isdisjoint(words(p.code)))
            is_idle = all(
                piece.is_function and not (piece.owner or _may_run_at_import(library, piece.names))
                for piece in naming
            )
            if not (naming and is_idle) or f"{holder} as " in source.code:
                return True
        elif library.names.has("lends", holder) or _is_looped(library, home, file, detail, holder):
            return True
    return False


@remembered
def may_be_stirred(library: Library, source: Source, variable: str) -> bool:
    return _may_run_at_import(library, stirring(library, source, variable))


@remembered
def _changers(body: ClassBody, name: str) -> set[str]:
    """The members of a class whose use can set or change this attribute."""
    source, seeds = body.scope.source, set()
    named = [(bound_names(n) & body.places.keys(), source.code_of(n)) for n in body.node.body]
    for names, code in named:
        if name in code and name in {
            *map("".join, _OWN_SET.findall(code)),
            *_OWN_CHANGED.findall(code),
        }:
            seeds |= names - {"__init__"}
    return reaching(named, seeds)


def _may_run_at_import(library: Library, names: Iterable[str]) -> bool:
    return any(
        library.names.has("runs", name.lstrip(".")) for name in names if not name.startswith("__")
    )


def is_set_at_import(instance: Instance, name: str) -> bool:
    """Whether another file's import, or one through a call, sets this on an object like it."""
    home = instance.maker.owner if instance.maker.importing else None
    file_of_its_own = home and home.source and home.source.file
    return any(
        detail == AT_IMPORT or (home and detail.endswith(AT_IMPORT) and file != file_of_its_own)
        for body in bodies(instance.cls)[:1]
        for file, detail in body.scope.module.library.names.find("patches", name)
    )


@remembered
def is_set_by_instances(cls: Class, name: str) -> bool:
    assigned = re.compile(rf"(?:__class__|type\(self\))\.{re.escape(name)} *=(?!=)")
    return any(
        name in changes_by_methods(body)[2]
        and assigned.search(body.scope.source.code_of(body.node))
        for body in bodies(cls)
    )


@remembered
def changes_to(cls: Class, name: str) -> tuple[bool, bool, bool, list[Source]]:
    """Whether other code sets it, or changes its value; whether any does; whose methods set it."""
    is_patched = is_grown = is_changed = False
    setters = []
    for body in bodies(cls):
        library, source = body.scope.module.library, body.scope.source
        later, changed, _ = changes_by_methods(body)
        patched, grown = from_outside(library, source, body.node.name, name)
        grown = grown or _is_a_registry(body, cls, name)
        is_patched, is_grown = is_patched or patched, is_grown or grown
        is_changed |= grown or name in changed
        setters += [source] * (name in later)
    return is_patched, is_grown, is_changed, setters


def _is_a_registry(body: ClassBody, cls: Class, name: str) -> bool:
    """Whether a container of a class's own is changed by a constructor, metaclass or neighbour."""
    if name not in body.places or not body.scope.module.library.names.has("grows", name):
        return False
    source, changed = body.scope.source, re.compile(rf"\b(\w+)\.{name}{CHANGE}")
    _, by_methods, assigned = changes_by_methods(body)
    own = source.code_of(body.node)
    if name not in by_methods | assigned and changed.search(own):
        return True
    around = [
        source.code.replace(own, ""),
        *(b.scope.source.code_of(b.node) for b in bodies(cls.meta)),
    ]
    return bool(set(changed.findall(" ".join(around))) - {"self", body.node.name})


@remembered
def may_be_changed_at_import(cls: Class, name: str) -> bool:
    line = bodies(cls)
    changing = [body for body in line if _changers(body, name)]
    # Another class of the line may call those members from any of its own.
    return bool(changing) and any(
        _may_run_at_import(
            body.scope.module.library, _changers(body, name) if changing == [body] else body.places
        )
        for body in line
    )


@remembered
def from_outside(library: Library, home: Source, holder: str, name: str) -> tuple[bool, bool]:
    """Whether code that names the holder sets this name in it, and whether it changes its value."""

    def found(kind: str, *receivers: str) -> bool:
        return any(
            (
                detail.removesuffix(AT_IMPORT) in receivers
                and (file != home.file or not detail.endswith(AT_IMPORT))
            )
            or _is_looped(library, home, file, detail, holder)
            for file, detail in library.names.find(kind, name)
        )

    is_lent = any(file != home.file for file, _ in library.names.find("lends", holder)) and any(
        detail != "self" and not detail.endswith(AT_IMPORT)
        for _, detail in library.names.find("patches", name)
    )
    return is_lent or found("patches", holder), found("grows", holder, "")


def may_be_patched(cls: Value, name: str) -> bool:
    """Whether code that is not followed with a class sets this name on it, or on an ancestor."""
    return type(cls) is Class and changes_to(cls, name)[0]


@remembered
def reshapers(library: Library, home: Source, holder: str) -> list[Source]:
    """The files that may set computed names on a holder, unseen by one who follows its own."""
    files = [
        file
        for file, detail in library.names.find("reshapes", holder)
        if file != home.file or detail == HIDDEN
    ]
    own = re.compile(rf"attr\(\s*{holder}\b|{holder}\.__dict__")
    naming = {home.file, *(file for file, _ in library.names.find("mentions", holder))}
    files += (
        file
        for file, receiver in library.names.find("patches", "*")
        if (receiver == holder and (file != home.file or own.search(home.function_code)))
        or (file in naming and _is_looped(library, home, file, receiver, holder))
    )
    return [library.source(file) for file in files]


@remembered
def may_set_at_import(library: Library, source: Source) -> bool:
    """False if only functions that no import runs call `setattr` in this file."""
    setting = [piece for piece in pieces_of(source) if "setattr(" in piece.code]
    return any(
        not piece.is_function
        or _may_run_at_import(library, piece.names)
        or re.search(rf"(?m)^ *@{piece.names[0]}\b|^{piece.names[0]}\(", source.code)
        for piece in setting
    )


@remembered
def may_patch_at_import(library: Library, source: Source, receiver: str, name: str) -> bool:
    """Whether a function that an import may run sets this name on whatever it calls `receiver`."""
    written = re.compile(rf"\b{receiver}\.{name}\b|attr\(\s*{receiver},")
    return any(
        piece.is_function
        and written.search(piece.code)
        and _may_run_at_import(library, piece.names)
        for piece in pieces_of(source)
    )


def reshapers_of(cls: Value) -> list[Source]:
    """The same of a class and its ancestors."""
    homes = ((b.scope.module.library, b.scope.source, b.node.name) for b in bodies(cls))
    return [source for home in homes for source in reshapers(*home)]


def is_amended(cls: Class) -> bool:
    """Whether another file adds to a class's own members."""
    if not (body := cls.body):
        return False
    files = {file for file, _ in body.scope.module.library.names.find("amends", body.node.name)}
    return bool(files - {body.scope.source.file} or reshapers_of(cls))


def _is_looped(library: Library, home: Source, file: str, receiver: str, holder: str) -> bool:
    """Whether the file changes each of some things, and the holder may be one."""
    variable = receiver.removesuffix(AT_IMPORT)
    if variable in ("", "self", "cls"):
        return False
    for things in looped_over(library.source(file)).get(variable, ()):
        is_seen = file == home.file and "__subclasses__" not in things
        is_in_function = variable == receiver and things in home.function_code
        if (not is_seen or is_in_function) and re.search(rf"\b{holder}\b(?!\()", things):
            return True
    return False


@remembered
def looped_over(source: Source) -> dict[str, list[str]]:
    """What each variable of a `for` goes through, as written."""
    found = defaultdict(list)
    for variables, things in re.findall(r"for ([\w, ]+?) in ([^:]*)", source.code):
        for variable in words(variables):
            found[variable].append(things)
    return found
