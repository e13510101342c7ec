"""Whether code that was not followed could reach a warning, by the words in it."""

import ast
import re

from kronos_council.evidence.reading import standard_deprecations
from kronos_council.evidence.reading.changes import (
    bodies,
    pieces_of,
)
from kronos_council.evidence.reading.library import Library
from kronos_council.evidence.reading.outline import (
    WARNS,
    referred_to,
)
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.syntax import (
    FunctionNode,
    Source,
    words,
)
from kronos_council.evidence.reading.values import (
    CONSTANTS,
    EXECUTED,
    Bound,
    Class,
    Dict,
    Function,
    Instance,
    Items,
    List,
    Scope,
    Table,
    Unknown,
    Value,
    options,
)
from kronos_council.evidence.remembering import remembered

_DISPATCHES = re.compile(r'getattr(?:\((?:self|cls), *+(?!""[,)])|ibute__\()')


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
    found = (piece for piece in pieces_of(source) if not piece.owner)
    imports = " ".join(re.findall(r"import (\([^)]*|[^\n]*)", source.code))
    return words(imports).union(*(piece.names for piece in found))


@remembered
def has_warning_handler(library: Library) -> bool:
    """Whether it has a handler of logs that warns, or calls a function that does so itself."""
    names = library.names
    handlers = names.family("Handler") | names.family("StreamHandler")
    files = [file for file, owner in names.find("defines", "emit") if owner in handlers]
    codes = (
        piece.code
        for file in files
        for piece in pieces_of(library.source(file))
        if piece.owner in handlers and piece.names == ("emit",)
    )
    called = (name for code in codes for name in re.findall(r"(?<![.\w])(\w+)\(", code))
    return any(names.has("complains", name) for name in called)
