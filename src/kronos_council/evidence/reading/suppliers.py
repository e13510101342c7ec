"""Code that was not followed, and could bind, wrap or remove a name. Each find is a gap."""

import ast
import re
from collections.abc import Callable, Iterator
from functools import partial

from kronos_council.evidence.code.parsing import walk
from kronos_council.evidence.reading import attributes, modules
from kronos_council.evidence.reading.changes import (
    bodies,
    changes_by_functions,
    changes_by_methods,
    looped_over,
    may_be_patched,
    may_patch_at_import,
    may_set_at_import,
    reshapers,
)
from kronos_council.evidence.reading.library import Library
from kronos_council.evidence.reading.name_index import AT_IMPORT
from kronos_council.evidence.reading.outcomes import Gap
from kronos_council.evidence.reading.outline import SETS_ON_BASE, Users
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.syntax import (
    FunctionNode,
    Place,
    Source,
    last_name,
    mentions,
    words,
)
from kronos_council.evidence.reading.values import (
    GAP,
    Class,
    ClassBody,
    Instance,
    Module,
    Native,
    Unknown,
    Value,
    could_be,
)
from kronos_council.evidence.remembering import remembered

_WRITES_MODULE = re.compile(r"globals\(\)|sys\.modules|f_globals")
_WRITES_OBJECT = re.compile(r"setattr|__dict__|vars\(")
_LOOKS_UP = r"(?:sys\.modules(?:\[|\.get\()|import_module\()"
_HANDS_ITSELF = (
    r"(?<![\w.])(?<!def )(\w+)\((?:[^()]*, *)?(?:self|cls|self\.__class__|type\(self\))\s*[,)]"
)
_HARMLESS = re.compile(
    r"import (?:\((?![^)]* as )[^)]*|(?![^\n]* as )[^\n]*)|class \w+\([\w\s.,]*\):"
    r"|def \w+\([^=()]*\)[^:\n]*:|\b\w+(?:\(|\[[\w ,.]*\])"
)
_ONLY_PASSES_ON = {
    "__getattr__",
    "__setattr__",
    "__setstate__",
    "__copy__",
    "__deepcopy__",
    "__delattr__",
}


def of_module(run: Run, module: Module, name: str) -> Iterator[Gap]:
    """What could give a module a name that following it did not."""
    library, source, short = module.library, module.source, module.name.rpartition(".")[2]
    if name in module.declared:
        yield Gap("declared", module.declared[name][1])
    if stub := modules.stub_of(run, module, name):
        yield Gap("declared", stub.places.get(name))
    if source is None:
        yield Gap("shared_namespace")
        return
    if module.is_package and not library.archive.complete:
        yield Gap("unbuilt")
    if name in changes_by_functions(library, source, None)[0] or "__path__" in module.places:
        yield Gap("dynamic", Place(source))
    if (
        re.search(
            r"meta_path|sys\.modules(?:\[(?!__name__\])[^\n]*\] *=[^=]|\.(?:setdefault|update))",
            source.code,
        )
        and module.is_package
    ):
        yield Gap("dynamic", Place(source))
    for function in source.functions_with(_WRITES_MODULE):
        yield from _computed_writes(source, function, name, _is_this_module)
    for file, receiver in library.names.find("patches", name):
        if receiver.removesuffix(AT_IMPORT) not in ("self", "cls") and not (
            file == source.file and receiver.endswith(AT_IMPORT)
        ):
            other = library.source(file)
            if (
                receiver.removesuffix(AT_IMPORT) == short
                or re.search(r"sys\.modules|import_module|__import__", other.code)
                or re.search(rf"[(,=] *{short} *[,)\n]", other.code)
            ):
                yield Gap("dynamic", Place(other))
    yield from (Gap("dynamic", Place(other)) for other in reshapers(library, source, short))
    yield from _named_to_others(run, module, source, name)
    yield from _looking_up(library, source, module.name)


@remembered
def _looking_up(library: Library, home: Source, dotted: str) -> list[Gap]:
    """The other modules that look this one up by its name, and hand it on or keep it."""
    inner = (library.python.get(f"{dotted}.{word}") for word in sorted(words(home.code)))
    naming = (file for file, _ in library.names.find("mentions", dotted))
    gaps = []
    for file in dict.fromkeys(filter(None, (*inner, *naming))):
        key = rf"""["']{re.escape(dotted)}["']"""
        if file.rpartition("/")[0] == home.file.rpartition("/")[0] and "__init__." in home.file:
            key += r"|__package__|__name__\.r?(?:split|partition)[^\n]*?\[0\]"
        other = library.source(file)
        taken = rf"{_LOOKS_UP}(?:{key})[\])](?!\.(?!__dict__)| *=[^=])"
        if other is not home and re.search(taken, other.text):
            gaps.append(Gap("dynamic", Place(other)))
    return gaps


def _named_to_others(run: Run, module: Module, source: Source, name: str) -> Iterator[Gap]:
    """Another distribution may bind a name that a statement or a decorator spells out for it."""
    spelled = re.compile(rf"""["']{name}["']|[(,]\s*{name}=""")
    for node in source.tree.body if spelled.search(source.text) else ():
        calls = [node.value] if isinstance(node, ast.Expr) else getattr(node, "decorator_list", [])
        for call in calls:
            if spelled.search(source.text_of(call)) and modules.is_borrowed(run, module, call):
                yield Gap("dynamic", Place(source, call))


def of_object(run: Run, subject: Instance | Class, name: str) -> Iterator[Gap]:
    """What could give a class, or an instance of it, a member that following it did not."""
    cls = subject.cls if isinstance(subject, Instance) else subject
    line = attributes.mro_of(cls)
    for owner in (*line, *attributes.mro_of(attributes.type_of(run, cls))):
        is_stand_in = type(owner) is Class and owner.body and not owner.body.scope.source.archive
        if is_stand_in or attributes.may_hide(owner, name):
            yield Gap("unread_base", getattr(cls, "place", None))
    for owner in attributes.slot_holders(run, cls, name):
        yield Gap("declared", owner.place)
    yield from _by_hooks(run, cls)
    yield from _by_heirs(run, cls)
    if name.startswith("_") and "__" in name:
        yield Gap(
            "dynamic", getattr(cls, "place", None)
        )  # Python itself sets or renames such names
    is_shared = type(subject) is Instance and subject.maker.importing
    was_seen_made = _was_seen_made(run, subject)
    for body in bodies(cls):
        yield from _of_body(body, name, was_seen_made)
    for library in dict.fromkeys(body.scope.module.library for body in bodies(cls)):
        for file, _ in library.names.find("reshapes", "*"):
            yield Gap("dynamic", Place(library.source(file)))
        for file, receiver in library.names.find("patches", "*"):
            is_like = receiver not in ("self", "cls") and _resembles(receiver, cls)
            if is_like and mentions(library.source(file).code, cls.name):
                yield Gap("given", Place(library.source(file)))
            elif is_shared and any(
                not owner for _, owner in library.names.find("defines", receiver)
            ):
                yield Gap("dynamic", Place(library.source(file)))
        for file, receiver in library.names.find("patches", name):
            if receiver != "self":
                source, owners = library.source(file), [body.node.name for body in bodies(cls)]
                code = _without_harmless_mentions(source)
                is_near = (
                    receiver in ("cls", "", "__class__")
                    or receiver.endswith(AT_IMPORT)
                    or _resembles(receiver, cls)
                    or any(mentions(code, owner) for owner in owners)
                    or may_be_patched(cls, name)
                    or may_patch_at_import(library, source, receiver, name)
                )
                yield Gap("stored" if was_seen_made and not is_near else "dynamic", Place(source))
    if type(subject) is Instance and not subject.exact and type(cls) is Class:
        yield from _of_subclasses(run, cls, name)


@remembered
def _without_harmless_mentions(source: Source) -> str:
    """To import a class, inherit from it, annotate with it or call it gives it no other name."""
    return _HARMLESS.sub("", source.code)


def _was_seen_made(run: Run, subject: Instance | Class) -> bool:
    """Whether it stands for a new object, and all of the making of one was followed."""
    if not (type(subject) is Instance and subject.given and type(subject.cls) is Class):
        return False
    made = run.sample(subject)
    outcome = subject.cls.samples[run.thorough].outcome
    return type(made) is Instance and made.exact and bool(outcome) and not outcome.blurred


def _by_hooks(run: Run, cls: Value) -> Iterator[Gap]:
    """Hooks and bases that it was given later, or that are the standard library's own methods."""
    is_borrowed = type(attributes.class_member(run, cls, "__getattr__")) is Native and any(
        "__getattr__" in body.places for body in bodies(cls)
    )
    names = ("__getattr__", "__getattribute__", "__bases__")
    if is_borrowed or any(may_be_patched(cls, name) for name in names):
        yield Gap("dynamic", getattr(cls, "place", None))


def _by_heirs(run: Run, cls: Value) -> Iterator[Gap]:
    """Making a subclass, which was not followed, may set a computed name on its base."""
    hooks = [(cls, "__init_subclass__")]
    hooks += ((attributes.type_of(run, cls), name) for name in ("__new__", "__init__"))
    for owner, name in hooks:
        for place in filter(None, (body.places.get(name) for body in bodies(owner))):
            if place.node and SETS_ON_BASE.search(place.source.code_of(place.node)):
                yield Gap("dynamic", place)


def _resembles(variable: str, cls: Value) -> bool:
    """Whether a variable is named like the class or one of its ancestors."""
    word = variable.removesuffix(AT_IMPORT).replace("_", "").lower()
    return (
        len(word) > 2
        and word != "obj"
        and any(word in body.node.name.lower() for body in bodies(cls))
    )


def _of_body(body: ClassBody, name: str, was_seen_made: bool) -> Iterator[Gap]:
    source, library = body.scope.source, body.scope.module.library
    code = source.code_of(body.node)
    if name in body.annotations:
        yield Gap("declared", Place(source, body.annotations[name]))
    if name in changes_by_methods(body)[2] or (
        name in code and re.search(rf"\b(?:self|cls)\.{name}\b", code)
    ):
        yield Gap("dynamic", Place(source, body.node))
    setters = library.names.all("sets")
    for node in walk(body.node):
        if isinstance(node, FunctionNode) and node.name not in _ONLY_PASSES_ON:
            own = source.code_of(node)
            if _WRITES_OBJECT.search(own):
                method = source.whole(node)
                first = [a.arg for a in (*method.args.posonlyargs, *method.args.args)][:1]
                for gap in _computed_writes(
                    source,
                    method,
                    name,
                    partial(_is_rooted_in, (*first, "type", "super")),
                ):
                    value = getattr(gap.place and gap.place.node, "args", [None])[-1:]
                    makes = _may_make_method(own, value)
                    yield (
                        gap._replace(why="given")
                        if was_seen_made and node.name == "__init__"
                        else gap
                        if makes or first != ["self"] or node.name in _constructing(body)
                        else gap._replace(
                            why="given" if re.search(r"\.items\(|\.update\(", own) else "stored"
                        )
                    )
            if not setters.isdisjoint(words(own)) and any(
                callee in setters for callee in re.findall(_HANDS_ITSELF, own)
            ):
                yield Gap("dynamic", Place(source, node))
    yield from (
        Gap("dynamic", Place(other)) for other in reshapers(library, source, body.node.name)
    )
    yield from _in_loops(body)


def _in_loops(body: ClassBody) -> Iterator[Gap]:
    """A loop may set computed names on all that a decorator listed, or that a module holds."""
    library, short = body.scope.module.library, body.scope.module.name.rpartition(".")[2]
    listing = {
        file
        for written in body.node.decorator_list
        for file, _ in library.names.find("defines", last_name(written))
    }
    for file, receiver in library.names.find("patches", "*"):
        if file in listing or library.names.has("reshapes", short):
            loops = " ".join(looped_over(library.source(file)).get(receiver, ()))
            if loops and (file in listing or mentions(loops, short)):
                yield Gap("dynamic", Place(library.source(file)))


def _may_make_method(code: str, values: list[ast.expr | None]) -> bool:
    """Whether what a method stores may be a function of its own making."""
    match values:
        case [ast.Constant()]:
            return False
        case [ast.Name(variable)]:
            return bool(re.search(rf"def {variable}\b|\b{variable}\b[^\n]*lambda", code))
        case [ast.Call() as call] if last_name(call) != "getattr":
            return True
    return bool(re.search(r"lambda|\n\s+def ", code))


@remembered
def _constructing(body: ClassBody) -> set[str]:
    """The methods that making an object may run."""
    users = Users()
    for node in walk(body.node):
        if isinstance(node, FunctionNode):
            users.add(re.findall(r"\.(\w+)\(", body.scope.source.code_of(node)), [node.name])
    return users.reaching(["__init__", "__new__", "__post_init__", "__setitem__"])


def _of_subclasses(run: Run, cls: Class, name: str) -> Iterator[Gap]:
    shapers = (attributes.class_member(run, cls, "__init_subclass__"), cls.meta)
    if any(type(shaper) is not Native for shaper in shapers):
        yield Gap("subclass", cls.place)
    for body in bodies(cls)[:1]:
        names = body.scope.module.library.names
        heirs = names.heirs(body.node.name)
        homes = {file for heir in heirs for file, _ in names.find("defines", heir)}
        is_defined = any(names.is_defined_by(heirs, one) for one in (name, "__getattr__"))
        # An heir's other bases are not looked into.
        is_mixed_in = heirs and any(
            owner for _, owner in names.find("defines", name) if names.family(owner) & heirs
        )
        if (
            is_defined
            or is_mixed_in
            or any(file in homes for file, _ in names.find("patches", name))
        ):
            yield Gap("subclass", cls.place)


def alterations(holder: Value, name: str) -> Iterator[Gap]:
    """What could wrap or remove a name that was found."""
    for library, source, owner in _homes(holder):
        for file, detail in library.names.find("reshapes", owner):
            if file != source.file and detail == "warns":
                yield Gap("altered", Place(library.source(file)))


def removals(holder: Value, name: str) -> Iterator[Gap]:
    """The other files that delete a name that was found."""
    for library, source, owner in _homes(holder):
        for file, receiver in library.names.find("deletes", name):
            if receiver == owner and file != source.file:
                yield Gap("altered", Place(library.source(file)))


def replacements(holder: Value, name: str) -> Iterator[Gap]:
    """The files whose import sets computed names on a holder, if this may be one of them."""
    for library, source, owner in _homes(holder):
        names = library.names
        is_loose = names.has("mentions", name) or any(
            not of for _, of in names.find("defines", name)
        )
        for other in reshapers(library, source, owner) if is_loose else ():
            imports = re.search(rf"import (?:\([^)]*|[^\n]*)\b{owner}\b", other.code)
            is_meant = imports or other is source
            if is_meant and (names.has("reshapes", owner) or may_set_at_import(library, other)):
                yield Gap("altered", Place(other))


def overrides(holder: Value, name: str) -> Iterator[Gap]:
    """An object that is known only by its annotation may have a subclass's form of a member."""
    if type(holder) is Instance and not holder.exact and name != "__init__":
        for library, _, owner in _homes(holder)[:1]:
            if library.names.is_defined_by(library.names.heirs(owner), name):
                yield Gap("subclass", getattr(holder.cls, "place", None))


def _homes(holder: Value) -> list[tuple[Library, Source, str]]:
    if type(holder) is Module and holder.source and holder.source.archive:
        return [(holder.library, holder.source, holder.name.rpartition(".")[2])]
    cls = holder.cls if type(holder) is Instance else holder
    return [(body.scope.module.library, body.scope.source, body.node.name) for body in bodies(cls)]


def _is_this_module(node: ast.expr) -> bool:
    return bool(re.search(r"globals\(\)|__name__", ast.unparse(node)))


def _is_rooted_in(names: tuple[str, ...], node: ast.expr) -> bool:
    return _root(node) in names


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Call):
        if isinstance(node, ast.Attribute) and node.attr not in ("__dict__", "__class__"):
            return ""
        node = (
            node.value
            if isinstance(node, ast.Attribute)
            else node.args[0]
            if node.args
            else node.func
        )
    return getattr(node, "id", "")


def _computed_writes(
    source: Source, function: FunctionNode, name: str, is_target: Callable[[ast.expr], bool]
) -> Iterator[Gap]:
    """The places in a function that may set this name on a target, without spelling it as one."""
    if function.name in _ONLY_PASSES_ON:
        return
    for parent in walk(function):
        for node in ast.iter_child_nodes(parent):
            key: ast.expr | bool = False
            if (
                isinstance(node, ast.Call)
                and last_name(node.func) in ("setattr", "__setattr__")
                and node.args
            ):
                is_method = isinstance(node.func, ast.Attribute) and len(node.args) == 2
                target = node.func.value if is_method else node.args[0]  # type: ignore[attr-defined]
                key = is_target(target) and len(node.args) > 1 and node.args[-2]
            elif (
                isinstance(node, ast.expr)
                and last_name(node) in ("globals", "vars", "__dict__")
                and not isinstance(node, ast.Subscript | ast.Name)
                and is_target(node)
            ):
                key = _key_written(parent, node)
            if key and could_be(_pattern(key), name):
                yield Gap("dynamic", Place(source, node))  # type: ignore[arg-type]


def _key_written(parent: ast.AST, namespace: ast.expr) -> ast.expr | bool:
    """The key under which a namespace is written to; True for any, and False if it is only read."""
    if isinstance(parent, ast.Subscript):
        return isinstance(parent.ctx, ast.Store) and parent.slice
    if isinstance(parent, ast.Attribute):
        return parent.attr in ("update", "setdefault", "__setitem__")
    if isinstance(parent, ast.Call):
        return parent.func is not namespace and last_name(parent) not in (
            "dict",
            "list",
            "set",
            "sorted",
            "len",
            "repr",
            "str",
            "copy",
            "deepcopy",
            "iter",
            "iteritems",
            "__import__",
            "eval",
            "format_map",
        )
    return isinstance(parent, ast.Assign | ast.AugAssign)


def _pattern(key: ast.expr | bool) -> Value:
    match key:
        case ast.Constant(str(text)):
            return text
        case ast.JoinedStr(parts):
            return Unknown(
                0, text="".join(str(p.value) if isinstance(p, ast.Constant) else GAP for p in parts)
            )
        case ast.BinOp(ast.Constant(str(text)), ast.Mod() | ast.Add()) | ast.Call(
            ast.Attribute(ast.Constant(str(text)), "format")
        ):
            return Unknown(0, text=re.split("[%{]", text)[0] + GAP)
    return Unknown(0)
