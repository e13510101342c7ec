"""Models of the functions that reach namespaces, frames and modules."""

import ast
import re
from types import CodeType

from kronos_council.evidence.code.parsing import walk
from kronos_council.evidence.reading import (
    attributes,
    modules,
    operators,
    outside,
)
from kronos_council.evidence.reading.containers import (
    disturb,
    entries,
    store,
)
from kronos_council.evidence.reading.models import Models
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.syntax import FunctionNode, Source, Unreadable, words
from kronos_council.evidence.reading.values import (
    CALLER,
    EXECUTED,
    LOST,
    OUTSIDE,
    UNSET,
    WILD_KEYS,
    WILD_VALUES,
    Arguments,
    Contents,
    Dict,
    Instance,
    Items,
    Module,
    Native,
    Scope,
    Table,
    Unknown,
    Value,
    blend,
    could_be,
    if_set,
    join,
    same,
    scalar,
    text_of,
)

MODELS = Models()
_TEXT = "<text>"
_LEAVES_ITS_NAMESPACE = re.compile(r"\b(?:globals?|import|class|exec|eval|_getframe)\b")


def _namespace(run: Run, scope: Scope) -> Dict:
    if not scope.function:
        return Dict(scope.table)
    return run.new_dict(
        {k: v for k, v in run.contents(scope.table).items() if not str(k).startswith("<")}
    )


@MODELS.of("globals")
def _globals(run: Run, arguments: Arguments) -> Value:
    return Dict(run.scope.module)


@MODELS.of("locals", "vars")
def _vars(run: Run, arguments: Arguments) -> Value:
    return (
        attributes.attribute(run, arguments.get(0), "__dict__")
        if arguments.positional
        else _namespace(run, run.scope)
    )


@MODELS.of("dir")
def _dir(run: Run, arguments: Arguments) -> Value:
    holder = arguments.get(0)
    if holder is UNSET or type(holder) is Module:
        return run.new_list(entries(run, run.scope.table if holder is UNSET else holder, "keys"))
    if type(holder) is Native and (names := modules.standard_names(holder.name)):
        return run.new_list(Items(names))
    return UNSET


@MODELS.of("compile")
def _compile(run: Run, arguments: Arguments) -> Value:
    text = arguments.get(0, "source")
    if not isinstance(text, str) or len(arguments.positional) + len(arguments.keywords) != 3:
        return UNSET
    return run.make(Instance(attributes.native_class(CodeType)), {_TEXT: text})


def _text(run: Run, code: Value) -> Value:
    return run.contents(code).get(_TEXT, code) if type(code) is Instance else code


@MODELS.of("exec")
def _exec(run: Run, arguments: Arguments) -> Value:
    """Known text is followed if it only defines functions, in a namespace made for the purpose."""
    text, space = _text(run, arguments.get(0)), arguments.get(1, "globals")
    if not (
        isinstance(text, str)
        and type(space) is Dict
        and type(space.table) is Table
        and space.table.maker is run.lazy
        and _is_kept_in_hand(run, space)
        and arguments.get(2, "locals", space) == space
        and not _LEAVES_ITS_NAMESPACE.search(text)
    ):
        return _unfollowed_text(run, arguments)
    source, outer = Source(text + "\n", EXECUTED), (run.scope, run.node)
    try:
        body = [source.whole(n) for n in source.tree.body if isinstance(n, FunctionNode)]
    except Unreadable:
        return _unfollowed_text(run, arguments)
    if len(body) < len(source.tree.body):
        return _unfollowed_text(run, arguments)
    run.scope = Scope(space.table, modules.stand_ins(run), source)
    run.scope.inner = True
    try:
        run.execute(source.tree.body)
    finally:
        run.scope, run.node = outer
    return None


def _is_kept_in_hand(run: Run, space: Dict) -> bool:
    """Whether the running functions hold it, and only index it, update it and pass it down."""
    scopes = [*(frame.caller for frame in run.frames), run.scope]
    holders = [
        (scope.source.whole(scope.function.node), name)
        for scope in scopes
        for name, value in (run.contents(scope.table).items() if scope.function else ())
        if same(value, space) and scope.function
    ]
    for function, name in holders:
        for parent in walk(function):
            is_inner = parent is not function and isinstance(parent, FunctionNode | ast.Lambda)
            parts = walk(parent) if is_inner else ast.iter_child_nodes(parent)
            if not isinstance(parent, ast.Subscript | ast.Attribute | ast.Call) and any(
                isinstance(n, ast.Name) and n.id == name and isinstance(n.ctx, ast.Load)
                for n in parts
            ):
                return False
    return bool(holders) and not hasattr(space.table, "home")


@MODELS.of("eval")
def _unfollowed_text(run: Run, arguments: Arguments) -> Value:
    """It may bind any name, and rebind or call those that it mentions."""
    code, space = _text(run, arguments.get(0)), arguments.get(1, "globals", None)
    spaces = (
        [_namespace(run, run.scope), _globals(run, arguments)]
        if space is None
        else [space, arguments.get(2, "locals")]
    )
    named = [
        run.contents(s.table).get(word, UNSET)
        for s in spaces
        if type(s) is Dict
        for word in sorted(words(text_of(code)))
    ]
    # In a namespace of its own, it reaches only what it was given.
    is_closed = (
        type(space) is Dict
        and type(space.table) is Table
        and _is_kept_in_hand(run, space)
        and not re.search("warn|import", text_of(code))
    )
    lost = run.unknown(
        scalar(code),
        *(outside.reached(run, [space])[1:] if is_closed else named),
        origin=OUTSIDE if is_closed else LOST,
    )
    if is_closed:
        outside.hand_over(run, (lost,), OUTSIDE, changes=False)
    elif run.scope.module.library.names.could_warn("*", run.thorough) or "warn" in text_of(code):
        run.gap("unfollowed", "exec")
    run.blurred = True
    for one in spaces:
        if type(one) is Dict:
            for word in sorted(words(text_of(code))) if isinstance(code, str) else ():
                store(
                    run,
                    one.table,
                    word,
                    join(join(run.contents(one.table).get(word, UNSET), lost), UNSET),
                )
        disturb(run, one, lost, removes=False)
    return lost


@MODELS.of("sys._getframe", "inspect.currentframe")
def _frame(run: Run, arguments: Arguments) -> Value:
    scopes = [frame.caller for frame in run.frames] + [run.scope]
    frame: Value = Unknown(OUTSIDE)
    found: list[Value] = []
    for scope in scopes[0 if run.importing else 1 :][-6:]:
        contents: Contents = {"f_back": frame, WILD_KEYS: scalar(), WILD_VALUES: scalar()}
        contents |= {
            "f_globals": Dict(scope.module),
            "f_locals": blend() if scope.function else Dict(scope.table),
        }
        found.insert(0, frame := run.make(Instance(outside.FRAME), contents))
    depth = arguments.get(0, default=0)
    if isinstance(depth, int):
        return found[depth] if 0 <= depth < len(found) else Unknown(OUTSIDE)
    return _stack(run, arguments)


@MODELS.of("inspect.stack", "inspect.getmodule")
def _stack(run: Run, arguments: Arguments) -> Value:
    first = run.frames[0].caller if run.frames else run.scope
    return blend(first.module, Dict(first.module)) if run.importing else Unknown(OUTSIDE)


@MODELS.of("importlib.import_module", "importlib.__import__")
def _import(run: Run, arguments: Arguments) -> Value:
    def load(name: Value) -> Value:
        package = arguments.get(1, "package")
        if not isinstance(name, str) or (name.startswith(".") and not isinstance(package, str)):
            here = (run.frames[0].caller if run.frames else run.scope).module
            return run.unknown(
                scalar(name),
                here if run.importing and could_be(name, here.name) else None,
                origin=LOST,
            )
        if level := len(name) - len(name.lstrip(".")):
            parts = str(package).split(".")
            name = ".".join(filter(None, (*parts[: len(parts) - level + 1], name[level:])))
        # A helper of another distribution may import one of its caller's modules.
        callers = (frame.caller.module.library for frame in reversed(run.frames))
        root = next(iter(run.modules))[0]
        home = next((one for one in (*callers, root) if name in one.modules), None)
        found = modules.module_named(run, home, name) if home else modules.imported(run, name)
        modules.note_import(run, found)
        if type(found) is Module and found.maker in run.inside:
            return if_set(run.contents(found).get("<replaced>", UNSET), found)
        return found

    return run.each(arguments.get(0, "name"), load)


@MODELS.of("__import__")
def _import_top(run: Run, arguments: Arguments) -> Value:
    name = arguments.get(0, "name")
    if arguments.get(4, "level", 0) != 0 or not isinstance(name, str):
        return run.unknown(scalar(name), origin=LOST)
    is_whole = operators.truth(run, arguments.get(3, "fromlist", None))
    return run.branch(
        is_whole,
        lambda: _import(run, Arguments((name,))),
        lambda: _import(run, Arguments((name.partition(".")[0],))),
    )


@MODELS.of("sys.modules.get")
def _loaded(run: Run, arguments: Arguments) -> Value:
    found = _import(run, Arguments(arguments.positional[:1]))
    if type(found) is Module and found.maker not in run.inside:
        return Unknown(OUTSIDE if run.importing else CALLER)  # it depends on what was imported
    return found if type(found) is Module else join(found, arguments.get(1, default=None))
