"""Modules, and what importing from them gives. Each is followed when it is first looked into."""

import ast
import importlib
import re
import sys
from functools import cache, partial
from pathlib import Path

from kronos_council.evidence.code.parsing import walk
from kronos_council.evidence.package_names import canonical, is_standard, name_in
from kronos_council.evidence.reading import attributes, item_access, staleness, warning_reach
from kronos_council.evidence.reading.containers import disturb, entries, reshape, store
from kronos_council.evidence.reading.library import Library
from kronos_council.evidence.reading.paths import Stop
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.syntax import Place, Source, Unreadable, bound_names, mentions
from kronos_council.evidence.reading.values import (
    GAP,
    LOST,
    OUTSIDE,
    STARS,
    UNREAD,
    UNSET,
    Contents,
    Dict,
    Either,
    External,
    Instance,
    Items,
    Lazy,
    List,
    Module,
    Native,
    Scope,
    Unknown,
    Value,
    blend,
    choice,
    could_be,
    identified,
    if_set,
    join,
    mapped,
    may_be_unset,
    options,
    same,
    scalar,
)
from kronos_council.evidence.remembering import remembered

MAX_STATEMENT_STEPS = 6_000
PYTHONS = (11, 12, 13, 14)
# Looking at these runs nothing of note, and they are alike on every platform.
SAFE = {
    "_thread", "abc", "argparse", "ast", "builtins", "cmd", "collections", "collections.abc",
    "configparser", "contextlib", "copy", "dataclasses", "datetime", "decimal", "enum",
    "fractions", "functools", "html.parser", "importlib", "inspect", "io", "itertools", "json",
    "logging", "math", "numbers", "operator", "optparse", "pathlib", "queue", "re",
    "socketserver", "string", "sys", "textwrap", "threading", "types", "typing", "unittest",
    "uuid", "warnings", "weakref",
}  # fmt: skip
_BINDS_UNNAMED = re.compile(
    r"import \*|(?:globals|locals|vars)\(\)|exec\(|sys\.modules|_getframe|__globals__|__getattr__"
    r"|global_enum|(?<!Logger\()(?<!\.)__name__"
)
_STOOD_IN_FOR = ("attr", "attrs", "lazy_loader", "mypy_extensions", "numpy", "zope")
_STAND_INS = Source(Path(__file__).with_name("stand_ins.txt").read_text("utf-8"))


def module_named(run: Run, library: Library, name: str) -> Module:
    if (library, name) not in run.modules:
        file = library.python.get(name) or library.stubs.get(name)
        run.modules[library, name] = _new_module(
            library, name, library.source(file) if file else None
        )
    run.outcome.libraries.add(library)
    return run.modules[library, name]


def stub_of(run: Run, module: Module, name: str) -> Module | None:
    """The stub that lies beside a module's source, if it declares this name."""
    library, file = module.library, module.library.stubs.get(module.name)
    if (
        not file
        or module.name not in library.python
        or not mentions(library.source(file).text, name)
    ):
        return None
    stub = run.modules.setdefault(
        (library, file), _new_module(library, module.name, library.source(file))
    )
    return stub if name in run.contents(stub) else None


def _new_module(library: Library, name: str, source: Source | None) -> Module:
    module = Module(library, name, source)
    package = name if module.is_package else name.rpartition(".")[0]
    given: Contents = dict.fromkeys(
        ("__doc__", "__loader__", "__builtins__", "__path__")[: 3 + module.is_package],
        scalar(),
    )
    module.initial = given | {
        "__name__": name,
        "__package__": package,
        "__file__": scalar(text=GAP),
    }
    module.final, module.born, module.maker = (
        None,
        0,
        Lazy(lambda run: _follow(run, module), module),
    )
    module.maker.home = module
    return module


def follow_package(run: Run, module: Module) -> None:
    """As in Python, a package comes before its modules."""
    name = module.name.rpartition(".")[0]
    package = run.modules.get((module.library, name))
    if name in module.library.python and not (
        package and (package.maker.run or package.maker.outcome)
    ):
        libraries = run.outcome.libraries.copy()
        run.force(module_named(run, module.library, name).maker)
        run.outcome.libraries = libraries


def _follow(run: Run, module: Module) -> Value:
    source = module.source
    run.scope = Scope(module, module, source or _STAND_INS)
    run.outcome.libraries |= {module.library} if source is not _STAND_INS else set()
    described: Contents = {"name": module.name, "parent": module.initial["__package__"]}
    spec = Instance(Native("importlib.machinery.ModuleSpec"))
    run.changing(module)["__spec__"] = run.make(spec, described)
    try:
        body = source.tree.body if source else []
    except Unreadable as error:
        body = []
        run.gap(error.why, error.detail)
        reshape(run, module, Unknown(LOST))
    for statement in body:
        before, left = run.split(run.state), len(run.exits)
        run.limit = (
            run.steps + run.aside_steps + MAX_STATEMENT_STEPS // (1 + run.steps // 10_000) ** 2
        )
        try:
            run.execute([statement])
        except Stop:
            if any(exit.kind == "raise" and not exit.depth for exit in run.exits[left:]):
                raise
            run.state = before  # a published module is likelier to work than we are to be right
            run.gap("may_raise", GAP, Place(run.scope.source, statement))
            skip(run, statement)
        del run.exits[left:]
    if source.is_stub if source else module.name in module.library.compiled:
        reshape(run, module, Unknown(UNREAD))
    return module


def skip(run: Run, node: ast.stmt | ast.expr) -> Unknown:
    """Record a gap for code that is not followed, and let it have done whatever it could."""
    scope, lost = run.scope, run.unknown(origin=LOST)
    if warning_reach.code_could_warn(scope, node):
        run.gap("unfollowed", type(node).__name__, Place(scope.source, node))
    run.blurred = True
    for name in sorted(bound_names(node)):
        home = scope.declared.get(name, scope).table
        run.changing(home)[name] = join(join(run.contents(home).get(name, UNSET), lost), UNSET)
    for part in walk(node):
        if (
            isinstance(part, ast.Name)
            and type(held := run.contents(scope.table).get(part.id)) is not Lazy
            and held
        ):
            disturb(run, held, lost)
        if isinstance(part, ast.Call) and (scope.table is scope.module or not scope.function):
            store(run, scope.table, scalar(), lost)
    return lost


def standard(run: Run, name: str) -> Value:
    top, _, rest = name.partition(".")
    name = f"typing.{rest}".rstrip(".") if top == "typing_extensions" else name
    if name == "typing.TYPE_CHECKING":
        return False
    if name == "sys.version_info":
        archive = run.scope.module.library.archive
        minors = (
            [int(archive.version.split(".")[1])]
            if run.scope.module.library.is_standard
            else PYTHONS
        )
        return choice(Items((3, minor), scalar()) for minor in minors)
    if (own := name.replace(".", "_")) in _stand_in_names():
        return run.get(stand_ins(run), own)
    return _native(name)


def stand_ins(run: Run) -> Module:
    """Our own Python for those parts of the standard library that call back into the release."""
    library = next(iter(run.modules))[0]
    if (library, "") not in run.modules:
        run.modules[library, ""] = _new_module(library, "", _STAND_INS)
    return run.modules[library, ""]


@cache
def _stand_in_names() -> set[str]:
    return set(re.findall(r"(?m)(?:^(?:def |class )?|(?<== ))([a-z]+_\w+)", _STAND_INS.text))


@cache
def _native(name: str) -> Native:
    home, _, last = name.rpartition(".")
    if name in SAFE or home not in SAFE:
        return Native(name, sys if name in SAFE else None)
    real = vars(importlib.import_module(home)).get(last)
    if isinstance(real, type) and name != "typing.NamedTuple":
        return attributes.native_class(real)
    return Native(name, real if callable(real) or real is NotImplemented else None)


def is_surely_standard(name: str) -> bool:
    home, _, last = name.rpartition(".")
    return name in SAFE or (
        home in SAFE - {"sys", "typing"} and hasattr(importlib.import_module(home), last)
    )


def standard_names(module: str) -> tuple[str, ...]:
    """What `dir` gives for a module of the standard library that is alike everywhere."""
    return tuple(dir(importlib.import_module(module))) if module in SAFE - {"sys"} else ()


def imported(run: Run, name: str) -> Value:
    """The module of this absolute name."""
    library, top = run.scope.module.library, name.partition(".")[0]
    is_for_checkers = library.is_standard and name in ("sys", "typing_extensions")
    if name in library.modules and run.scope.source.archive and not is_for_checkers:
        return module_named(run, library, name)
    if (
        top == "typing_extensions"
        or ((top in sys.stdlib_module_names or is_standard(top)) and top not in library.modules)
        or is_for_checkers
    ):
        return standard(run, name)
    return External(name, library)


def absolute(module: Module, name: str, level: int) -> str:
    if not level:
        return name
    parts = module.name.split(".")
    return ".".join([*parts[: len(parts) - level + module.is_package], *[name] * bool(name)])


def submodule(run: Run, package: Module, name: str) -> Value:
    library: Library | None = package.library
    dotted = f"{package.name}.{name}"
    if package.source is None and package.name not in package.library.compiled:
        library = package.library.holder(dotted)
    return module_named(run, library, dotted) if library and dotted in library.modules else UNSET


def stand_in_for(name: str) -> str:
    """The name of our own Python for this one of another distribution, if there is any."""
    top, _, rest = name.partition(".")
    own = f"{'attr' if top == 'attrs' else top}_{rest.replace('.', '_')}"
    return own * (top in _STOOD_IN_FOR and own in _stand_in_names())


def opened(run: Run, external: External) -> Value:
    parts = external.name.split(".")
    if own := stand_in_for(external.name):
        return run.get(stand_ins(run), own)
    for length in range(1, len(parts) + 1):
        name = ".".join(parts[:length])
        library = external.importer.holder(name, optional=run.thorough)
        if library and (name in library.python or name in library.compiled or length == len(parts)):
            value: Value = module_named(run, library, name)
            for part in parts[length:]:
                value = from_module(run, value, part)
            return mapped(
                value, lambda option: opened(run, option) if type(option) is External else option
            )
    return Unknown(UNREAD, name=external.name)


def from_module(run: Run, module: Value, name: str) -> Value:
    """What a `from` import that succeeds gives."""
    if (
        type(module) is Module
        and module.name in module.library.compiled
        and (own := stand_in_for(f"{module.library.archive.package}.{name}"))
    ):
        return run.get(stand_ins(run), own)
    found = if_set(attributes.optional_attribute(run, module, name))
    if (
        type(module) is Module
        and any(type(option) is Unknown for option in options(found))
        and attributes.module_hook(run, module) is not UNSET
        and name not in module.places
        and (told := declared(run, module, name)) is not UNSET
        and not same(told, found)
    ):
        presume_loaded(run, module, name, told)
        found = if_set(told, found)
    found = mapped(
        found,
        lambda o: (
            o._replace(name=name)
            if type(o) is Unknown
            and type(module) is Module
            and name not in module.places
            and not o.name
            else o
        ),
    )
    return (
        Unknown(LOST if type(module) is Module else UNREAD, name=name) if found is UNSET else found
    )


def variable(
    run: Run, module: Module, name: str, visited: frozenset[Module] = frozenset()
) -> Value:
    value = run.get(module, name)
    contents = run.contents(module)
    stars = contents.get(STARS)
    if type(stars) is Items and may_be_unset(value) and contents.get(name) is not UNSET:
        for star in reversed(stars.values):
            found = starred(run, star, name, visited | {module})
            if found is not UNSET:
                is_unsure = _may_come_too_early(module, star, name)
                value = if_set(value, join(found, UNSET) if is_unsure else found)
            if not may_be_unset(value):
                break
    if name == run.sought and value is UNSET and module.source:
        run.lacking[module] = None
    if may_be_unset(value) and module.maker.run and module.maker not in run.inside:
        value = if_set(value, join(run.force(module.maker), UNSET))  # it may yet be bound
    if isinstance(value, Dict | List) and hasattr(value.table, "home"):
        home, its_name = value.table.home
        if (home is not module or its_name != name) and staleness.is_stale(run, home, its_name):
            staleness.variable_now(run, scope_of(home), its_name, value)
    if module.source and staleness.is_stale(run, module, name):
        value = staleness.variable_now(run, Scope(module, module, module.source), name, value)
    if type(value) is not Unknown and type(value) is not Either:
        return value
    return mapped(value, lambda option: identified(option, (module, name)))


def _may_come_too_early(module: Module, star: Value, name: str) -> bool:
    """Whether the star's module imports this one before it binds the name, in a circle."""
    if type(star) is not Module or star.name.startswith(f"{module.name}.") or not star.source:
        return False
    line = getattr(star.places[name].node, "lineno", 0) if name in star.places else 0
    for node in star.source.tree.body:
        if isinstance(node, ast.ImportFrom) and node.lineno < line:
            home = absolute(star, node.module or "", node.level)
            if module.name in (home, *(f"{home}.{alias.name}" for alias in node.names)):
                return True
    return False


def starred(run: Run, star: Value, name: str, visited: frozenset[Module] = frozenset()) -> Value:
    """What `from star import *` binds to a name."""
    if type(star) is Either:
        return mapped(star, lambda option: starred(run, option, name, visited))
    if type(star) is External:
        star = opened(run, star)
    if star is UNSET or star in visited:
        return UNSET
    if type(star) is Native:
        found = standard(run, f"{star.name}.{name}")
        if name[0] == "_" or (
            star.name in SAFE and not hasattr(importlib.import_module(star.name), name)
        ):
            return UNSET
        return join(found, UNSET)
    if type(star) is not Module:
        return join(blend(star, origin=UNREAD), UNSET)
    if not may_export(star, name):
        return UNSET
    listed = variable(run, star, "__all__", visited) if "__all__" in run.contents(star) else UNSET

    def exported(names: Value) -> Value:
        if names is UNSET:
            is_private = name[0] == "_" or name in star.private
            return UNSET if is_private else variable(run, star, name, visited)
        items = item_access.iterate(run, names)
        if (
            name not in items.values
            and not any(could_be(v, name) for v in (*items.values, items.rest) if v is not UNSET)
            and not _may_list_itself(run, star, name)
        ):
            return UNSET
        own = variable(run, star, name, visited)
        value = (
            attributes.optional_attribute(run, star, name)
            if may_be_unset(own) and not visited & {star}
            else own
        )
        return if_set(value) if name in items.values else join(value, UNSET)

    return mapped(listed, exported)


def _may_list_itself(run: Run, module: Module, name: str) -> bool:
    """Another distribution's decorator, which is put off, may add its function to `__all__`."""
    node = module.places[name].node if name in module.places else None
    return any(is_borrowed(run, module, d) for d in getattr(node, "decorator_list", ()))


def is_borrowed(run: Run, module: Module, callee: ast.expr) -> bool:
    """Whether an expression at the top of a module begins with a name of another distribution."""
    while isinstance(callee, ast.Call | ast.Attribute):
        callee = callee.func if isinstance(callee, ast.Call) else callee.value
    return External in map(type, options(run.contents(module).get(getattr(callee, "id", ""))))


def may_export(module: Module, name: str) -> bool:
    """False only if the text shows that it cannot, which saves following it."""
    library, named = module.library, _exportable(module.source) if module.source else None
    return (
        (library.may_bind(module.name, name) if named is None else name in named)
        or f"{module.name}.{name}" in library.modules
        or library.names.has("patches", name)
    )


@remembered
def _exportable(source: Source) -> set[str] | None:
    """The words that are more than called, or None if the module may have any name."""
    if source.is_stub or _BINDS_UNNAMED.search(source.code):
        return None
    return set(re.findall(r"(?<![\w.])(?:(?<=def )|(?<=class )|(?!\w++\())\w++", source.text))


def spell_out(run: Run, module: Module) -> None:
    stars = run.contents(module).get(STARS)
    if type(stars) is Items and (module, STARS) not in run.within:
        with run.working_on((module, STARS)):
            _spell_out(run, module, stars)


def _spell_out(run: Run, module: Module, stars: Items) -> None:
    for star in (one for either in stars.values for one in options(either)):
        source = opened(run, star) if type(star) is External else star
        if source is UNSET:
            continue
        names = (
            entries(run, source, "keys") if type(source) is Module else Items((), Unknown(OUTSIDE))
        )
        listed = (
            variable(run, source, "__all__")
            if type(source) is Module and "__all__" in run.contents(source)
            else UNSET
        )
        if not may_be_unset(listed):
            names = item_access.iterate(run, listed)
        for name in (*names.values, *options(names.rest)):
            if isinstance(name, str):
                if name not in run.contents(module) and (name[0] != "_" or listed is not UNSET):
                    later = Lazy(partial(starred, star=star, name=name), run.lazy.owner)
                    run.changing(module)[name] = (
                        later
                        if name in names.values and star in stars.values
                        else join(later, UNSET)
                    )
            elif name is not UNSET:
                # What the import did to the names that are known was seen to as it was met.
                known = {k: v for k, v in run.contents(module).items() if isinstance(k, str)}
                store(run, module, scalar(name), blend(source, origin=UNREAD))
                run.changing(module).update(known)


def is_required(run: Run, module: str) -> bool:
    """Whether it is the top of a distribution that is required wherever this code is installed."""
    requires = run.scope.module.library.archive.requires
    return any(";" not in line and name_in(line) == canonical(module) for line in requires)


def note_import(run: Run, module: Value) -> None:
    """An import may fail, and a module's first import may warn."""
    is_ours = type(module) is Module and not run.importing and module.source
    if type(module) is External and is_required(run, module.name):
        return
    if not is_ours and (type(module) is not Native or not is_surely_standard(module.name)):
        run.risks |= OUTSIDE
    if (
        type(module) is Module
        and module.source
        and not run.state.aside
        and not f"{run.scope.module.name}.".startswith(f"{module.name}.")
    ) and module.library.names.has("announces", module.source.file):
        run.gap("may_warn", GAP, Place(module.source))


def scope_of(module: Module) -> Scope:
    return Scope(module, module, module.source or _STAND_INS)


def presume_loaded(run: Run, module: Module, name: str, told: Value) -> None:
    """An import always reaches a submodule, and a stub is how compiled code is known."""
    is_compiled = blend(variable(run, module, name)).origin & (UNREAD | LOST) == UNREAD
    if not is_compiled and told is not submodule(run, module, name):
        run.presume("loader", Place(module.source) if module.source else None)


def declared(run: Run, module: Module, name: str) -> Value:
    """What type checkers are told that a module imports under a name."""
    if name in module.declared:
        value = run.force(module.declared[name][0])
        return UNSET if type(value) is Unknown and value.origin & LOST else value
    for key, (star, _) in module.declared.items():
        if key.startswith("*") and not may_be_unset(value := starred(run, star, name)):
            return value
    stub = stub_of(run, module, name)
    if stub and isinstance(stub.places[name].node if name in stub.places else None, ast.ImportFrom):
        statement = stub.places[name].node
        assert isinstance(statement, ast.ImportFrom)
        home = absolute(stub, statement.module or "", statement.level)
        if home != module.name and home in module.library.modules:
            real = next(
                alias.name for alias in statement.names if (alias.asname or alias.name) == name
            )
            return from_module(run, module_named(run, module.library, home), real)
    return submodule(run, module, name)
