"""`import` statements, and those that only type checkers follow."""

import ast
from contextlib import suppress
from functools import partial

from kronos_council.evidence.code.parsing import walk
from kronos_council.evidence.package_names import OF_PYTHON_2
from kronos_council.evidence.reading import (
    attributes,
    borrowed,
    changes,
    modules,
    variables,
)
from kronos_council.evidence.reading.containers import concatenated
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.syntax import (
    Place,
    Unreadable,
    bound_names,
)
from kronos_council.evidence.reading.values import (
    LOST,
    OUTSIDE,
    STARS,
    UNSET,
    External,
    Items,
    Lazy,
    Module,
    Native,
    Unknown,
    Value,
    if_set,
    mapped,
    may_be_unset,
)


def _bind_child(run: Run, name: str) -> None:
    """Importing a module binds it in its package."""
    module = run.scope.module
    if run.scope.table is module and name.startswith(f"{module.name}."):
        child = name[len(module.name) + 1 :].partition(".")[0]
        if (
            child not in run.contents(module)
            and (found := modules.submodule(run, module, child)) is not UNSET
        ):
            run.changing(module)[child] = found
    if (
        name.partition(".")[0] in module.library.modules
        and run.scope.table is module
        and module.source
        and not module.source.is_stub
    ):
        # The imported module may call back into this one.
        run.blurred |= module.is_package or not changes.stirring(
            module.library, module.source
        ).isdisjoint(run.contents(module))


def _imported(run: Run, name: str) -> Value:
    found = modules.imported(run, name)
    if type(found) is External and run.guarded and name in OF_PYTHON_2:
        run.fail(ImportError, name)
    modules.note_import(run, found)
    borrowed.note_standard(run, found)
    return found


def imports(run: Run, node: ast.Import) -> dict[str, Value]:
    bound: dict[str, Value] = {}
    for alias in node.names:
        found = _imported(run, alias.name)
        top = alias.name.partition(".")[0]
        bound[alias.asname or top] = found if alias.asname else modules.imported(run, top)
    return bound


def _opened_if_required(run: Run, module: External) -> Value:
    """A package's names may hang on whether a requirement has a name, so it is looked into."""
    is_at_top = run.scope.table is run.scope.module and run.scope.module.is_package
    if is_at_top and modules.is_required(run, module.name):
        with suppress(Unreadable):
            if type(opened := run.opened(module)) is Module:
                return opened
    run.risks |= OUTSIDE
    return module


def imports_from(run: Run, node: ast.ImportFrom) -> dict[str, Value]:
    scope = run.scope
    found = _imported(run, modules.absolute(scope.module, node.module or "", node.level))
    if run.guarded and type(found) is External:
        found = _opened_if_required(run, found)

    def fetch(name: str) -> Value:
        if type(found) is Native:
            run.risks |= OUTSIDE * (not modules.is_surely_standard(f"{found.name}.{name}"))
            borrowed.note_standard(run, value := modules.standard(run, f"{found.name}.{name}"))
            return value
        if type(found) is not Module:
            return attributes.find(run, found, name)
        if (
            found is scope.module
            and name not in run.contents(found)
            and (child := modules.submodule(run, found, name)) is not UNSET
        ):
            modules.note_import(run, child)
            return child
        if scope.function or run.guarded or found is scope.module:
            value = attributes.optional_attribute(run, found, name)
            if run.guarded:
                return run.present(value, lambda: run.fail(ImportError, name))
            return if_set(if_set(value), Unknown(LOST, name=name))
        return Lazy(lambda run: modules.from_module(run, found, name), run.lazy.owner)

    return {
        alias.asname or alias.name: found if alias.name == "*" else fetch(alias.name)
        for alias in node.names
    }


def _imported_late(node: ast.Import | ast.ImportFrom, name: str, run: Run) -> Value:
    return (imports(run, node) if isinstance(node, ast.Import) else imports_from(run, node))[name]


def _is_of_own_module(run: Run, node: ast.Import | ast.ImportFrom) -> bool:
    name = node.module or "" if isinstance(node, ast.ImportFrom) else node.names[0].name
    return bool(getattr(node, "level", 0)) or name in run.scope.module.library.modules


def importing(run: Run, node: ast.Import | ast.ImportFrom) -> None:
    if run.lazy.home and run.scope.function and _is_of_own_module(run, node):
        # A function imports late to avoid a circle, which following it now would enter.
        run.unknown()
        for name in sorted(bound_names(node)):
            variables.bind_name(run, name, run.put_off(partial(_imported_late, node, name)))
        return
    bound = imports(run, node) if isinstance(node, ast.Import) else imports_from(run, node)
    home = (
        modules.absolute(run.scope.module, node.module or "", node.level)
        if isinstance(node, ast.ImportFrom)
        else ""
    )
    for name in [home] if home else [alias.name for alias in node.names]:
        _bind_child(run, name)
    if run.scope.source.is_stub:
        run.scope.module.private |= bound.keys() - {
            a.name for a in node.names if a.asname == a.name
        }
    for name, value in bound.items():
        if name == "*":
            _import_star(run, value)
        else:
            variables.bind_name(run, name, value)


def _import_star(run: Run, star: Value) -> None:
    def rebound(name: str, old: Value, run: Run) -> Value:
        new = modules.starred(run, star, name)
        # A name that may come from unread code is not taken to hide a module.
        if may_be_unset(new) and type(module := run.force(old)) in (Module, Native):
            new = mapped(new, lambda option: module if type(option) is Unknown else option)
        return if_set(new, old)

    contents = run.changing(run.scope.module)
    for name, old in list(contents.items()) if type(star) is not Native else ():
        if not isinstance(name, str) or (name.startswith("__") and name != "__version__"):
            continue
        if type(star) is not Module or modules.may_export(star, name):
            contents[name] = Lazy(partial(rebound, name, old), run.lazy.owner)
    earlier = contents.get(STARS, Items())
    assert isinstance(earlier, Items)
    contents[STARS] = concatenated(earlier, Items((star,)))


def declare_for_checkers(run: Run, body: list[ast.stmt]) -> None:
    """Note what `if TYPE_CHECKING:` binds, without binding it."""
    module, outer = run.scope.module, (run.guarded, run.risks, run.state)
    run.guarded, run.state = False, run.split(run.state)
    for statement in body:
        place = Place(run.scope.source, statement)
        module.declared |= dict.fromkeys(bound_names(statement), (Unknown(LOST), place))
        for node in walk(statement):
            if isinstance(node, ast.Import | ast.ImportFrom):
                bound = (
                    imports(run, node) if isinstance(node, ast.Import) else imports_from(run, node)
                )
                module.declared |= {
                    f"*{node.lineno}" if name == "*" else name: (
                        value,
                        Place(run.scope.source, node),
                    )
                    for name, value in bound.items()
                }
    run.guarded, run.risks, run.state = outer
