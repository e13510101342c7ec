"""Which of an import's work can be put off, and what it may change in the meantime."""

import ast

from kronos_council.evidence.code.parsing import walk
from kronos_council.evidence.reading import (
    changes,
    outside,
    staleness,
)
from kronos_council.evidence.reading.containers import disturb, items_of
from kronos_council.evidence.reading.outline import MUTATORS
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.syntax import (
    FunctionNode,
    last_name,
)
from kronos_council.evidence.reading.values import (
    OUTSIDE,
    UNSET,
    WILD_KEYS,
    Dict,
    List,
    Scope,
    Unknown,
)

_ACTS = {
    *MUTATORS.split("|"),
    "globals",
    "locals",
    "vars",
    "exec",
    "eval",
    "next",
    "setattr",
    "delattr",
    "modules",
    "_getframe",
    "global_enum",
    "__dict__",
    "__globals__",
}


def can_wait(run: Run, *parts: ast.AST) -> bool:
    """Whether doing this work later leaves the module's other names as they would have been."""
    scope = run.scope
    if not run.importing or run.frames or scope.inner:
        return False
    if scope.source.is_stub or not scope.source.archive:
        return True
    named: set[str] = set()
    own: set[str] = set()
    for node in (node for part in parts for node in walk(part)):
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
            named.add(last_name(node))
            own.add(node.id if isinstance(node, ast.Name) else f".{node.attr}")
        elif isinstance(node, ast.NamedExpr | ast.Global | ast.Import | ast.ImportFrom) or (
            isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load)
        ):
            return False
        if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
            return False
    library = scope.module.library
    return not (
        named & _ACTS
        or own & changes.stirring(library, scope.source)
        or _holds_what_stirs(run, own)
        or any(
            _changes_argument(scope, call)
            for part in parts
            for call in (part, *getattr(part, "decorator_list", ()))
        )
        or any(
            changes.STANDARD_FILLERS.match(name) or library.names.has("meddles", name)
            for name in named
        )
    )


def _holds_what_stirs(run: Run, names: set[str]) -> bool:
    """A function that changes its module's variables may go by another name, or be in a list."""
    contents = run.contents(run.scope.module)
    held = (contents[name] for name in names if name in contents)
    return any(map(outside.could_stir, outside.reached(run, held)))


def may_be_run_now(scope: Scope, name: str, node: ast.AST | None) -> bool:
    """A decorator may call its function, at once or later in the import."""
    is_function = isinstance(node, FunctionNode) and scope.table is scope.module
    return (
        is_function
        and scope.source.archive is not None
        and not scope.source.is_stub
        and name in changes.stirring(scope.module.library, scope.source)
    )


def _changes_argument(scope: Scope, call: ast.AST) -> bool:
    """Whether it hands a class, object or container of the module to code that may change it."""
    if not isinstance(call, ast.Call):
        return False
    names, places = scope.module.library.names, scope.module.places
    arguments = (*call.args, *(keyword.value for keyword in call.keywords))
    given = [place.node for a in arguments if (place := places.get(getattr(a, "id", "")))]
    made, callee = [getattr(node, "value", node) for node in given], last_name(call)
    if any(isinstance(node, ast.ClassDef | ast.Call) for node in made) and (
        names.has("sets", callee) or names.has("alters", callee)
    ):
        return True
    may_keep = callee == "partial" or (callee[:1].isupper() and names.has("defines", callee))
    return any(isinstance(node, ast.List | ast.Dict | ast.Set) for node in made) and (
        names.has("fills", callee) or (may_keep and scope.table is scope.module)
    )


def let_change(run: Run, parts: tuple[ast.stmt | ast.expr, ...]) -> None:
    """Work that is put off may use an object to change a container that has other names too."""
    contents = run.contents(run.scope.module)
    for name in {node.id for part in parts for node in walk(part) if type(node) is ast.Name}:
        for held in outside.reached(run, staleness.changed_through(run, contents.get(name))):
            if isinstance(held, List | Dict) and not _is_open(run, held):
                disturb(run, held, Unknown(OUTSIDE), removes=False, deep=False)


def _is_open(run: Run, container: List | Dict) -> bool:
    if isinstance(container, Dict):
        return WILD_KEYS in run.contents(container.table)
    return items_of(run, container).rest is not UNSET
