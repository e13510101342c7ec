"""What code that was not followed could have done, by the words in it."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable

from kronos_council.evidence.code.parsing import walk
from kronos_council.evidence.reading import standard_deprecations
from kronos_council.evidence.reading.library import Library
from kronos_council.evidence.reading.name_index import AT_IMPORT, HIDDEN
from kronos_council.evidence.reading.outline import (
    CHANGE,
    MAY_CHANGE,
    WARNS,
    Piece,
    pieces,
    reaching,
    referred_to,
)
from kronos_council.evidence.reading.remembering import remembered
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.syntax import (
    FunctionNode,
    Source,
    bound_names,
    lines_with,
    words,
)
from kronos_council.evidence.reading.values import (
    CALLER,
    CONSTANTS,
    EXECUTED,
    ITEMS,
    LATER,
    LOST,
    OUTSIDE,
    STIRRED,
    UNSET,
    WILD_KEYS,
    WILD_VALUES,
    Bound,
    Class,
    ClassBody,
    Dict,
    Function,
    Instance,
    Items,
    List,
    Method,
    Module,
    Scope,
    Slot,
    Table,
    Unknown,
    Value,
    any_of,
    choice,
    join,
    options,
    usual,
)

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
_DISPATCHES = re.compile(r'getattr(?:\((?:self|cls), *+(?!""[,)])|ibute__\()')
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


def could_warn(run: Run, value: Value, seen: set[Value] | None = None) -> bool:
    """False only if no use of it can reach a warning."""
    seen = set() if seen is None else seen
    if type(value) in CONSTANTS or value in seen:
        return False
    seen.add(value)
    inner: list[Value] = []
    if type(value) is Function:
        if value.mark or code_could_warn(value.scope, value.node, borrowing=run.thorough):
            return True
        if _may_dispatch_to_warning(value.scope, value.node, run.thorough):
            return True
        scope: Scope | None = value.scope
        while scope:
            inner += run.contents(scope.table).values() if scope.function else ()
            scope = scope.parent
    elif type(value) is Class:
        if value.mark or any(
            b.scope.module.library.names.could_warn(b.node.name, run.thorough)
            for b in bodies(value)
        ):
            return True
        inner += [v for name in ("__init__", "__new__") if (v := run.contents(value).get(name))]
    elif type(value) is Instance:
        inner += [
            value.cls,
            *(v for v in run.contents(value).values() if type(v) in (Function, Bound)),
        ]
    elif isinstance(value, Dict | List):
        inner += run.contents(value.table).values() if type(value.table) is Table else ()
    elif type(value) is Items:
        inner += [*value.values, value.rest]
    elif type(value) is Bound:
        inner.append(value.function)
    else:
        inner += value.holds if type(value) is Unknown else options(value)
    return any(could_warn(run, each, seen) for each in inner)


def _may_dispatch_to_warning(scope: Scope, method: FunctionNode, borrowing: bool) -> bool:
    """A method that computes the name of another may call any of its class's."""
    if not (
        scope.body and scope.source.archive and _DISPATCHES.search(scope.source.code_of(method))
    ):
        return False
    return any(scope.module.library.names.could_warn(name, borrowing) for name in scope.body.places)


def has_quiet_form(run: Run, dispatcher: Value) -> bool:
    """Whether it, or a function that is registered beside it, returns and cannot warn."""
    assert type(dispatcher) is Function
    scope, name = dispatcher.scope, dispatcher.node.name
    registered = [
        node
        for node in scope.source.tree.body
        if isinstance(node, FunctionNode)
        and any(f"@{name}.register" in scope.source.code_of(d) for d in node.decorator_list)
    ]
    borrowing = run.thorough and not registered  # what only some arguments run is not followed
    return any(
        not isinstance(form.body[-1], ast.Raise)
        and not any(code_could_warn(scope, part, borrowing=borrowing) for part in form.body)
        for form in map(scope.source.whole, (dispatcher.node, *registered))
    )


def is_warning_wrapper(run: Run, value: Value) -> bool:
    """Whether it can warn or, if not known, was made by code that wraps and warns."""
    for option in options(value):
        makers = (h for h in option.holds if type(h) is Function) if type(option) is Unknown else ()
        for code in (maker.scope.source.code_of(maker.node) for maker in makers):
            if WARNS.search(code) and (code.count("def ") > 1):
                return True
        if type(option) is not Unknown and could_warn(run, option):
            return True
    return False


def code_could_warn(scope: Scope, node: ast.stmt | ast.expr, *, borrowing: bool = False) -> bool:
    if scope.source.archive is None:
        return scope.source.file == EXECUTED
    return _could_warn(scope.module.library, scope.source, node, borrowing)


@remembered
def _could_warn(
    library: Library, source: Source, node: ast.stmt | ast.expr, borrowing: bool
) -> bool:
    code = source.code_of(node)
    used = referred_to(
        code.partition("(")[2]
        if isinstance(node, FunctionNode) and node.name != "<lambda>"
        else code,
        _top_names(source),
    )
    return (
        bool(WARNS.search(code))
        or not (library.is_standard or library.names.covers(source.file))
        or any(library.names.could_warn(name, borrowing) for name in used)
        or (borrowing and standard_deprecations.are_among(used, source.code))
    )


@remembered
def _top_names(source: Source) -> set[str]:
    found = (piece for piece in _pieces(source) if not piece.owner)
    imports = " ".join(re.findall(r"import (\([^)]*|[^\n]*)", source.code))
    return words(imports).union(*(piece.names for piece in found))


@remembered
def _pieces(source: Source) -> list[Piece]:
    return list(pieces(source.code))


@remembered
def stirring(library: Library, source: Source, only: str = "") -> set[str]:
    """The names in a file whose use can change its variables, or `only` this one.

    A method's begins with a dot.
    """
    found, may_reflect = _pieces(source), reflects(source, source.code)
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
                or (named_here and named_here & _changes(library, piece.code)[1])
                or (may_reflect and reflects(source, piece.code))
            ):
                seeds.update(names)
    return reaching(named, seeds)


def _changes(library: Library, code: str) -> tuple[set[str], set[str]]:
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
        rebound, changed = _changes(library, source.function_code)
        return rebound.union(_SET_IN_GLOBALS.findall(source.text)), changed
    inner = (n for n in walk(source.whole(within)) if isinstance(n, FunctionNode | ast.Lambda))
    return _changes(library, "\n".join([source.code_of(node) for node in inner][1:]))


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


def is_stale(run: Run, table: Table, name: str) -> bool:
    """Whether other code may have run since the name was seen to be set."""
    if table.maker in run.inside:
        return run.blurred
    changed = run.state.heap.get(table)
    return changed is None or changed.get(name) is run.before(table).get(name)


def variable_now(run: Run, scope: Scope, name: str, value: Value) -> Value:
    """A variable's value, allowing for the functions and other modules that change it."""
    if scope.source.archive is None or scope.source.is_stub or type(value) is Module:
        return value
    library, within = scope.module.library, scope.function.node if scope.function else None
    rebound, changed = changes_by_functions(library, scope.source, within)
    is_rebound, is_changed = name in rebound and not _is_own_flag(run, scope, name), name in changed
    patched = grown = False
    holder = scope.module.name.rpartition(".")[2]
    if not within:
        patched, grown = _from_outside(library, scope.source, holder, name)
    if not (is_rebound or is_changed or patched or grown):
        return value
    is_unseen = (
        (patched and _may_be_patched_at_import(library, scope.source, holder, name))
        or grown
        or (run.blurred and scope.table.maker in run.inside)
        or STIRRED in run.contents(scope.table)
        or _may_be_stirred(library, scope.source, "" if within else name)
        or (within and run.importing)
        or (not within and _is_stirred_by_making(run, scope, name))
    )
    return _widened(
        run,
        value,
        (is_rebound and bool(is_unseen or within)) or patched,
        is_changed or grown,
        LOST if is_unseen else CALLER,
    )


@remembered
def _may_be_patched_at_import(library: Library, home: Source, holder: str, name: str) -> bool:
    """False if only functions that no import runs set this variable of another module."""
    for file, detail in library.names.find("patches", name):
        if detail.removesuffix(AT_IMPORT) == holder:
            source, written = library.source(file), re.compile(rf"\b{holder}(?:\.{name}\b|,)")
            naming = [piece for piece in _pieces(source) if written.search(piece.code)]
            named = [(piece.names, piece.code) for piece in _pieces(source)]
            callers = reaching(named, {name for piece in naming for name in piece.names})
            naming += (p for p in _pieces(source) if not callers.isdisjoint(words(p.code)))
            is_idle = all(
                piece.is_function and not (piece.owner or _may_run_at_import(library, piece.names))
                for piece in naming
            )
            if not (naming and is_idle) or f"{holder} as " in source.code:
                return True
        elif library.names.has("lends", holder) or _is_looped(library, home, file, detail, holder):
            return True
    return False


def _is_own_flag(run: Run, scope: Scope, name: str) -> bool:
    """Whether only a function that is running rebinds it, as one does that warns the first time."""
    declaration = re.compile(rf"(?:global|nonlocal) [\w, ]*\b{name}\b")
    code = scope.source.code_of(scope.function.node) if scope.function else scope.source.code
    running = [
        frame.function for frame in run.frames if frame.function.scope.source is scope.source
    ]
    if (
        not any(
            declaration.search(own := scope.source.code_of(f.node)) and WARNS.search(own)
            for f in running
        )
        or run.importing
    ):
        return False
    return scope.function is not None or len(declaration.findall(code)) == 1


def _is_stirred_by_making(run: Run, scope: Scope, variable: str) -> bool:
    """Whether a method is being used whose object's constructor changes the variable."""
    method = run.frames[0].function if run.frames else None
    if not (method and method.scope.body) or method.node.name in ("__init__", "__new__"):
        return False
    return method.scope.body.node.name in stirring(scope.module.library, scope.source, variable)


@remembered
def _may_be_stirred(library: Library, source: Source, variable: str) -> bool:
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


def attribute_now(run: Run, holder: Class | Instance, name: str, value: Value) -> Value:
    """An attribute's value, allowing for the methods and other modules that change it."""
    is_callers = (
        type(holder) is Instance and not holder.maker.importing and holder.maker is not run.lazy
    )
    cls = holder.cls if isinstance(holder, Instance) else holder
    is_patched, is_grown, is_changed, setters = (
        _changes_to(cls, name) if type(cls) is Class else (False, False, False, [])
    )
    if type(holder) is Class:
        is_patched = is_patched or _is_set_by_instances(holder, name)
    elif type(holder) is Instance:
        is_patched = is_patched or _is_set_at_import(holder, name)
    is_rebound = is_patched or (is_callers and value is not UNSET)
    if setters and type(holder) is Instance:
        is_rebound = True
    elif setters and type(value) in CONSTANTS:
        is_rebound |= any(f"cls.{name}" in source.code for source in setters)
    if is_callers:  # what its constructor lost track of is as good as the caller's
        value = _with_lost_as_callers(run, value)
    is_rebound &= value is not UNSET or name != run.sought
    if not (is_rebound or is_changed):
        return value
    is_unseen = type(cls) is Class and (
        is_patched
        or is_grown
        or holder.maker in run.inside
        or (holder.maker.importing and (run.importing or _may_be_changed_at_import(cls, name)))
    )
    return _widened(
        run, value, is_rebound, is_changed, LOST if is_unseen and not is_callers else CALLER
    )


def function_attribute_now(run: Run, function: Function, name: str, value: Value) -> Value:
    """The same for an attribute of a function."""
    scope = function.scope
    if value is UNSET or not scope.source.archive or not is_stale(run, function, name):
        return value
    _, grown = _from_outside(scope.module.library, scope.source, function.node.name, name)
    return _widened(run, value, False, grown, LOST)


def _is_set_at_import(instance: Instance, name: str) -> bool:
    """Whether another file's import, or one through a call, sets this on an object like it."""
    home = instance.maker.owner if instance.maker.importing else None
    file_of_its_own = home and home.source and home.source.file
    return any(
        detail == AT_IMPORT or (home and detail.endswith(AT_IMPORT) and file != file_of_its_own)
        for body in bodies(instance.cls)[:1]
        for file, detail in body.scope.module.library.names.find("patches", name)
    )


@remembered
def _is_set_by_instances(cls: Class, name: str) -> bool:
    assigned = re.compile(rf"(?:__class__|type\(self\))\.{re.escape(name)} *=(?!=)")
    return any(
        name in changes_by_methods(body)[2]
        and assigned.search(body.scope.source.code_of(body.node))
        for body in bodies(cls)
    )


def _with_lost_as_callers(run: Run, value: Value) -> Value:
    known = [one for one in usual(value) if not _is_lost(run, one)]
    every = [Unknown(CALLER) if _is_lost(run, one) else one for one in options(value)]
    return choice(known or [Unknown(CALLER)], every)


def _is_lost(run: Run, value: Value) -> bool:
    """Whether it, or something that it directly contains, was lost track of."""
    inner = run.contents(value.table).values() if isinstance(value, Dict | List) else (value,)
    parts = (p for v in inner for p in ((*v.values, v.rest) if type(v) is Items else (v,)))
    return any(type(o) is Unknown and o.origin & LOST for part in parts for o in options(part))


@remembered
def _changes_to(cls: Class, name: str) -> tuple[bool, bool, bool, list[Source]]:
    """Whether other code sets it, or changes its value; whether any does; whose methods set it."""
    is_patched = is_grown = is_changed = False
    setters = []
    for body in bodies(cls):
        library, source = body.scope.module.library, body.scope.source
        later, changed, _ = changes_by_methods(body)
        patched, grown = _from_outside(library, source, body.node.name, name)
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
def _may_be_changed_at_import(cls: Class, name: str) -> bool:
    line = bodies(cls)
    changing = [body for body in line if _changers(body, name)]
    # Another class of the line may call those members from any of its own.
    return bool(changing) and any(
        _may_run_at_import(
            body.scope.module.library, _changers(body, name) if changing == [body] else body.places
        )
        for body in line
    )


def changed_through(run: Run, value: Value) -> list[Value]:
    """What an object, method or closure holds, and may change when it is used."""
    if type(value) is Method or type(value) is Bound:
        return [value.subject, *changed_through(run, value.subject)]
    if type(value) is Instance and type(cls := value.cls) is Class:
        held = run.contents(value).items()
        return [
            v for k, v in held if not bodies(cls) or (type(k) is str and _changes_to(cls, k)[2])
        ]
    if type(value) is Function and (outer := value.scope.function) and value.scope.source.archive:
        changed = changes_by_functions(value.scope.module.library, value.scope.source, outer.node)[
            1
        ]
        return [v for k, v in run.contents(value.scope.table).items() if k in changed]
    return []


def unsettle(run: Run, value: Value) -> None:
    """Let any of an object's own methods, or a closure, have been called unseen."""
    if type(value) is Instance and value.maker is run.lazy:
        assigned = (n for b in bodies(value.cls) for n in b.places if n in changes_by_methods(b)[0])
        for name, held in (dict.fromkeys(assigned, UNSET) | run.contents(value)).items():
            if isinstance(name, str) and (now := attribute_now(run, value, name, held)) is not held:
                run.changing(value)[name] = now
    elif type(value) is Function and value.scope.function and value.scope.source.archive:
        scope = value.scope
        rebound, changed = _changes(scope.module.library, scope.source.code_of(value.node) + "\n")
        for name in sorted((rebound | changed) & run.contents(scope.table).keys()):
            held = run.get(scope.table, name)
            run.changing(scope.table)[name] = _widened(
                run, held, name in rebound, name in changed, LOST
            )


@remembered
def _from_outside(library: Library, home: Source, holder: str, name: str) -> tuple[bool, bool]:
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
    return type(cls) is Class and _changes_to(cls, name)[0]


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
    setting = [piece for piece in _pieces(source) if "setattr(" in piece.code]
    return any(
        not piece.is_function
        or _may_run_at_import(library, piece.names)
        or re.search(rf"(?m)^ *@{piece.names[0]}\b|^{piece.names[0]}\(", source.code)
        for piece in setting
    )


@remembered
def has_warning_handler(library: Library) -> bool:
    """Whether it has a handler of logs that warns, or calls a function that does so itself."""
    names = library.names
    handlers = names.family("Handler") | names.family("StreamHandler")
    files = [file for file, owner in names.find("defines", "emit") if owner in handlers]
    codes = (
        piece.code
        for file in files
        for piece in _pieces(library.source(file))
        if piece.owner in handlers and piece.names == ("emit",)
    )
    called = (name for code in codes for name in re.findall(r"(?<![.\w])(\w+)\(", code))
    return any(names.has("complains", name) for name in called)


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


def _widened(run: Run, value: Value, is_rebound: bool, is_changed: bool, origin: int) -> Value:
    if origin == CALLER and run.importing:
        return value
    if is_changed:
        _loosen(run, value, origin)
    if is_rebound:
        is_flag = type(value) in CONSTANTS and value is not None
        value = join(
            value,
            Unknown(OUTSIDE if is_flag and origin == LOST else origin),
            aside=origin == CALLER,
        )
    return value


def _loosen(run: Run, value: Value, origin: int) -> None:
    """Let a container have gained anything, and have had its constants replaced."""
    for option in options(value):
        if type(option) is List and type(items := run.contents(option.table)[ITEMS]) is Items:
            if items.rest is UNSET:
                run.changing(option.table)[ITEMS] = Items(
                    items.values, LATER if origin == CALLER else Unknown(origin)
                )
        elif type(option) is Dict and WILD_KEYS not in run.contents(option.table):
            contents = run.changing(option.table)
            for key, held in list(contents.items()):
                if type(held) in CONSTANTS and type(key) is not Slot:
                    contents[key] = join(held, Unknown(origin), aside=origin == CALLER)
            contents[WILD_KEYS] = Unknown(origin)
            contents[WILD_VALUES] = any_of([Unknown(origin)])
            for held in list(contents.values()):
                _loosen(run, held, origin)
