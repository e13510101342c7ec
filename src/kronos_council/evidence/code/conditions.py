"""What decides whether each part of a file runs, told by names alone.

A plain test of the release is a guard. This is for the rest: the test may be several steps from
the release, or in another file, or stand before a mention of the function that has the use.
"""

import ast
import builtins
import sys
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple

from kronos_council.evidence.code import guards
from kronos_council.evidence.code.arguments import Definition
from kronos_council.evidence.code.guards import last_name
from kronos_council.evidence.code.parsing import parameters, walk
from kronos_council.evidence.code.sites import Span, span_of

RELEASE = "?"
"""Among the names that something depends on: what is installed."""
MODULE_MARKS = "pytestmark"
LOADERS = ("import_module", "__import__", "spec_from_file_location", "run_module", "run_path")
KEY = "["
"""After a name: the keys by which things are taken from that table, or from one that it fills."""

_Locals = dict[str, str]
"""A function's variables, each by a name that is its alone. "" is the function's own name."""


class Setting(NamedTuple):
    tested: frozenset[str] = frozenset()
    within: tuple[str, ...] = ()
    """The names of the functions and classes around it."""

    def given(self, names: set[str]) -> "Setting":
        return self._replace(tested=self.tested | names)


@dataclass(slots=True)
class Conditions:
    made_from: dict[str, set[str]] = field(default_factory=dict)
    mentions: dict[str, set[Setting]] = field(default_factory=dict)
    imports: dict[str, set[Setting]] = field(default_factory=dict)
    """By each part of what is imported."""
    spelled: dict[str, set[Setting]] = field(default_factory=dict)
    """By each part of a dotted name that is given as text."""
    changes: list[tuple[tuple[int, int], Setting]] = field(default_factory=list)
    """Each line and column from which a setting holds, in order."""

    def at(self, span: Span) -> Setting:
        after = bisect_right(self.changes, span[:2], key=itemgetter(0))
        return self.changes[after - 1][1] if after else Setting()


def conditions_in(tree: ast.Module) -> Conditions:
    walker = _Walker()
    walker.enter(tree.body, Setting(frozenset([MODULE_MARKS])), {})
    while walker.waiting:
        walker.visit(*walker.waiting.pop())
    walker.found.changes = list(_changes(walker.regions))
    return walker.found


def _changes(regions: list[tuple[Span, Setting]]) -> Iterator[tuple[tuple[int, int], Setting]]:
    """Of regions that begin together, the outer one is listed first."""
    around: list[tuple[tuple[int, int], Setting]] = [((sys.maxsize, 0), Setting())]
    for span, setting in sorted(regions, key=lambda region: region[0][:2]):
        while around[-1][0] <= span[:2]:
            yield around.pop()[0], around[-1][1]
        around.append((span[2:], setting))
        yield span[:2], setting
    while around[1:]:
        yield around.pop()[0], around[-1][1]


class _Walker:
    def __init__(self) -> None:
        self.found = Conditions()
        self.regions: list[tuple[Span, Setting]] = []
        self.waiting: list[tuple[ast.AST, Setting, _Locals]] = []

    def enter(self, nodes: Sequence[ast.stmt | ast.expr], setting: Setting, own: _Locals) -> None:
        is_new = True
        for node in nodes:
            if is_new:
                self.regions.append(((*span_of(node)[:2], *span_of(nodes[-1])[2:]), setting))
            self.waiting.append((node, setting, own))
            deciding = _deciding_the_rest(node, own) if isinstance(node, ast.If) else set()
            if is_new := bool(deciding):
                setting = setting.given(deciding)

    def visit(self, node: ast.AST, setting: Setting, own: _Locals) -> None:
        rest: Sequence[ast.AST | None] | None = None
        match node:
            case ast.Name(ctx=ast.Load()) | ast.Attribute(ctx=ast.Load()):
                if getattr(node, "id", None) not in own:
                    self.found.mentions.setdefault(last_name(node), set()).add(setting)
            case ast.Subscript(ast.Dict() as choices, key) | ast.Call(
                ast.Attribute(ast.Dict() as choices, "get"), [key, *_]
            ):
                rest = getattr(node, "args", [key])
                self.enter([choices], setting.given(_tested(key, own)), own)
            case ast.Call():
                rest = [node.func]
                self._call(node, setting, own)
            case ast.Import() | ast.ImportFrom():
                self._import(node, setting)
            case ast.Assign(targets=targets, value=value):
                self._assign(targets, value, setting, own)
                rest = targets
                self._store(targets[0], value, setting, own)
            case ast.AnnAssign(value=ast.expr() as value) | ast.NamedExpr(value=value):
                self._assign([node.target], value, setting, own)
                rest = [node.target, getattr(node, "annotation", None)]
                self._store(node.target, value, setting, own)
            case ast.Return(value=ast.expr() as value) if own:
                self._assign([ast.Name("")], value, setting, own)
            case ast.If() if last_name(node.test) == "TYPE_CHECKING":
                rest = node.orelse
            case ast.If() | ast.While():
                rest, inner = [node.test], setting.given(_tested(node.test, own))
                for way, other in ((node.body, node.orelse), (node.orelse, node.body)):
                    self.enter(way, setting if guards.gives_up(other) else inner, own)
            case ast.IfExp():
                rest = [node.test]
                self.enter([node.body], inner := setting.given(_tested(node.test, own)), own)
                self.enter([node.orelse], inner, own)
            case ast.BoolOp():
                rest, inner = node.values[:1], setting
                for before, operand in zip(node.values, node.values[1:], strict=False):
                    self.enter([operand], inner := inner.given(_tested(before, own)), own)
            case (
                ast.comprehension(iter=table, ifs=[test, *_])
                | ast.For(iter=table, body=[ast.If(test), *_])
            ):
                self._derive(_keys_of(table), _names(test, own))
            case ast.Subscript(ctx=ast.Load()):
                self._derive(_keys_of(node.value), _names(node.slice, own))
            case ast.Try():
                rest = [*node.orelse, *node.finalbody, *(handler.type for handler in node.handlers)]
                self._try(node, setting, own)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                rest = [one for one in ast.iter_child_nodes(node) if not isinstance(one, ast.stmt)]
                self._definition(node, setting, own)
        children = ast.iter_child_nodes(node) if rest is None else filter(None, rest)
        self.waiting += ((child, setting, own) for child in children)

    def _import(self, node: ast.Import | ast.ImportFrom, setting: Setting) -> None:
        for alias in node.names:
            for part in f"{getattr(node, 'module', None) or ''}.{alias.name}".split("."):
                self.found.imports.setdefault(part, set()).add(setting)
            if alias.asname:
                self._derive([alias.asname], _names(ast.Name(alias.name), {}))

    def _assign(
        self, targets: Sequence[ast.expr], value: ast.expr, setting: Setting, own: _Locals
    ) -> None:
        """A constant records the way that the code took to it."""
        each = (one for target in targets for one in getattr(target, "elts", [target]))
        whole = (one.value if isinstance(one, ast.Subscript) else one for one in each)
        names = [_name(one, own) for one in whole if isinstance(one, ast.Name | ast.Attribute)]
        way = setting.tested if isinstance(value, ast.Constant) else setting.tested & {RELEASE}
        self._derive(names, _names(value, own) | way)

    def _call(self, node: ast.Call, setting: Setting, own: _Locals) -> None:
        name, receiver = last_name(node), _keys_of(getattr(node.func, "value", None))
        given = (*node.args, *(keyword.value for keyword in node.keywords))
        plain = (one for one in given if not isinstance(one, ast.Call | ast.Constant))
        self._derive([f"{name}("], set().union(*(_names(one, own) for one in plain)))
        if name == "get" and given:
            self._derive(receiver, _names(given[0], own))
        elif name in LOADERS and given and isinstance(given[0], ast.Constant):
            self._import(ast.Import([ast.alias(str(given[0].value))]), setting)
        elif name == "__subclasses__":  # which of them is taken is not followed
            self._derive([*receiver, *(one + KEY for one in setting.within)], {RELEASE})
        for one in given:
            self._put(one, {*receiver, *_keys_of(node)}, setting, own)

    def _store(self, target: ast.expr, value: ast.expr, setting: Setting, own: _Locals) -> None:
        keys = set(_keys_of(target.value if isinstance(target, ast.Subscript) else target))
        if isinstance(target, ast.Subscript) and getattr(value, "id", None) in own:
            self._derive([name + KEY for name in setting.within[-2:]], keys)  # it enrols things
        self._put(value, keys, setting, own)

    def _put(self, value: ast.AST, keys: set[str], setting: Setting, own: _Locals) -> None:
        """What is stored or handed over may wait in a table. It is fetched at once, though."""
        match value:
            case ast.Name() | ast.Attribute():
                self.waiting.append((value, setting.given(keys), own))
            case ast.Constant(str(text)) if " " not in text:
                for part in text.partition(":")[0].split("."):
                    self.found.spelled.setdefault(part, set()).add(setting.given(keys))
            case ast.Lambda():
                self.enter([value], setting.given(keys), own)
            case ast.Dict() | ast.List() | ast.Tuple() | ast.keyword() | ast.Call(ast.Name("dict")):
                for one in ast.iter_child_nodes(value):
                    self._put(one, keys, setting, own)
            case _:
                self.waiting.append((value, setting, own))

    def _derive(self, names: list[str], sources: set[str]) -> None:
        for name in names if sources else ():
            self.found.made_from.setdefault(name, set()).update(sources)

    def _try(self, node: ast.Try, setting: Setting, own: _Locals) -> None:
        tried = setting
        for handler in node.handlers:
            kinds = guards.caught_by(handler, node.body)
            is_a_probe = "call" in kinds and _probes(node.body, own)
            is_fallback = is_a_probe or bool(kinds and _imports(node.body))
            is_fallback &= not guards.gives_up(handler.body)
            if is_fallback and (is_a_probe or _imports(handler.body)):
                tried = setting.given({RELEASE})
            self.enter(handler.body, setting.given({RELEASE}) if is_fallback else setting, own)
        self.enter(node.body, tried, own)

    def _definition(self, node: Definition | ast.ClassDef, setting: Setting, own: _Locals) -> None:
        """A decorator that is a plain name may be a mark that skips a test."""
        marks = {last_name(one) for one in node.decorator_list if not isinstance(one, ast.Call)}
        enrolling = (*node.decorator_list, *getattr(node, "bases", ()))
        enrolling += tuple(keyword.value for keyword in getattr(node, "keywords", ()))
        marks.update(*map(_keys_of, enrolling))
        if isinstance(node, ast.ClassDef):
            set_ups = (s for s in node.body if getattr(s, "name", "").lower().startswith("setup"))
            calls = (one for s in set_ups for one in walk(s) if isinstance(one, ast.Call))
            marks |= {RELEASE} if any(map(guards.skips, calls)) else set()
        else:
            parts, given = walk(node), [parameter.arg for parameter in parameters(node.args)]
            set_here = {
                p.id for p in parts if isinstance(p, ast.Name) and type(p.ctx) is ast.Store
            }.difference(*(p.names for p in parts if isinstance(p, ast.Global)))
            own = own | {name: f"{node.lineno} {name}" for name in (*given, *set_here)}
            own[""] = node.name
            data = (name for name in given if name not in ("self", "cls"))
            self._derive([own[name] for name in data], {f"{node.name}("})
        self.enter(node.body, Setting(setting.tested | marks, (*setting.within, node.name)), own)


def _keys_of(table: ast.expr | None) -> list[str]:
    return [name + KEY] if (name := last_name(table)) else []


def _tested(test: ast.expr, own: _Locals) -> set[str]:
    return {RELEASE} if guards.asks_of_the_release(test, {}) else _names(test, own)


def _names(value: ast.expr, own: _Locals) -> set[str]:
    """What is asked of a variable is not about a release, nor is all of an object that has one."""
    names, waiting = set(), [value]
    for node in waiting:
        parts = [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
        if isinstance(node, ast.Name | ast.Attribute):
            name = _name(node, own)
            is_of_release = name == last_name(node) and guards.OF_THE_RELEASE.search(name)
            names.add(RELEASE if is_of_release else name)
            if not is_of_release and guards.root_name(node) in own:
                parts = []
        elif isinstance(node, ast.Call):
            if last_name(node)[:1].isupper():
                parts = [node.func]
            elif node.args and guards.root_name(node.args[0]) in own:
                names.add(last_name(node))
                parts = node.args
            elif isinstance(node.func, ast.Attribute):
                parts.append(node.func.value)
        waiting += parts
    return names


def _name(node: ast.Name | ast.Attribute, own: _Locals) -> str:
    return own.get(node.id, node.id) if isinstance(node, ast.Name) else node.attr


def _deciding_the_rest(node: ast.If, own: _Locals) -> set[str]:
    """A script that ends for want of some `API_KEY` has not tested the release."""
    for last in (*node.body[-1:], *node.orelse[-1:]):
        match last:
            case ast.Return() | ast.Continue() | ast.Break():
                return _tested(node.test, own)
            case ast.Expr(value=ast.Call(args=[] | [ast.Constant(value=0)]) as call) if (
                last_name(call) in guards.EXITS
            ):
                return _names(node.test, own)
    return set()


def _probes(block: Sequence[ast.stmt], own: _Locals) -> bool:
    """Whether it is plain statements that try something other than the function's own data."""
    parts = [one for statement in block for one in walk(statement)]
    called = {one.func for one in parts if isinstance(one, ast.Call)}
    names = (n.id for n in parts if isinstance(n, ast.Name) and (n in called or n.id not in own))
    is_plain = not any(hasattr(statement, "body") for statement in block)
    return is_plain and not all(hasattr(builtins, name) for name in names)


def _imports(block: Sequence[ast.stmt]) -> bool:
    return any(isinstance(statement, ast.Import | ast.ImportFrom) for statement in block)
