"""The one extractor of uses from Python code: for `check`, for `scan` and for exhibits."""

import ast
import posixpath
import re
from collections import Counter, deque
from collections.abc import Container, Sequence
from contextlib import ExitStack, nullcontext
from typing import NamedTuple

from kronos_council.evidence.chains import Argument, Attribute, Call, Chain, InstanceOf, Operation
from kronos_council.evidence.code import guards
from kronos_council.evidence.code.arguments import Definition, forwarding, passed_to
from kronos_council.evidence.code.expressions import BUILT_IN, Expressions
from kronos_council.evidence.code.guards import EVERY_KIND, last_name
from kronos_council.evidence.code.parsing import parameters
from kronos_council.evidence.code.scopes import Bindings, Scope
from kronos_council.evidence.code.sites import (
    NOTHING,
    PERHAPS,
    UNKNOWN,
    Branch,
    Class,
    Function,
    Guard,
    Guards,
    Outline,
    Site,
    Value,
    either,
    then,
)
from kronos_council.evidence.code.type_tests import narrowed

_REBINDS = re.compile(r"\b(global|nonlocal)[ \t]+([\w, \t]+)")
_PROPERTIES = {"property", "cached_property"}
_HARMLESS = {*_PROPERTIES, "staticmethod", "classmethod", "cache", "lru_cache", "override", "final"}
_OPENERS = ("__getattr__", "__getattribute__", "__init_subclass__", "__new__")
_DECORATION = Call((Argument(),), as_written=True)
_MOST_WAITS = 3


class _Body(NamedTuple):
    node: Definition
    scope: Scope
    function: Function
    branches: Guards
    waits: int = 0


def extract(
    tree: ast.Module, text: str, home: str, built_in: Container[str] = BUILT_IN
) -> tuple[list[Site], Outline]:
    """`home` is the file's path, beginning with a dot. An unbound name is taken for its own."""
    walker = _Statements(home, built_in)
    for keyword, names in sorted(_REBINDS.findall(text)):
        for name in re.findall(r"\w+", names):
            walker.rebound[name] = (Chain.of(home, name),) if keyword == "global" else UNKNOWN
    walker.block(tree.body)
    walker.bodies(text)
    walker.outline.names = walker.module.ever
    for at, site in enumerate(walker.sites if walker.outdated else ()):
        if site.span in walker.outdated:
            walker.sites[at] = site._replace(value=either(site.value, (PERHAPS,)))
    return walker.sites, walker.outline


class _Statements(Expressions):
    def __init__(self, home: str, built_in: Container[str]) -> None:
        super().__init__(home, built_in)
        self.later: deque[_Body] = deque()
        """The bodies of functions, which are read once all that they can see is known."""
        self._annotations_run = True

    def block(self, body: Sequence[ast.stmt]) -> bool:
        """Whether the code after it can be reached."""
        before = self.branches
        goes_on = True
        for statement in body:
            goes_on &= self._statement(statement)
        self.branches = before
        return goes_on

    def bodies(self, text: str) -> None:
        """Each waits for the code that calls it, which shows what its parameters are."""
        mentions = Counter(re.findall(r"\w+", text) if self.later else ())
        while self.later:
            body = self.later.popleft()
            is_seen = len(self.calls.get(body.scope.label, ())) == mentions[body.node.name] - 1
            if is_seen or body.waits == _MOST_WAITS:
                self._body(body, is_seen)
            else:
                self.later.append(body._replace(waits=body.waits + 1))

    def _statement(self, node: ast.stmt) -> bool:
        match node:
            case ast.Expr():
                self.value(node.value)
                return not (isinstance(node.value, ast.Call) and guards.skips(node.value))
            case ast.Assign():
                self._assignment(node.targets, node.value, self.value(node.value))
            case ast.AnnAssign():
                self._annotated(node)
            case ast.AugAssign():
                self.value(node.value)
                self.value(node.target)
                if isinstance(node.target, ast.Name):
                    self.bind(node.target.id, UNKNOWN)
                elif isinstance(node.target, ast.Attribute):
                    self.store(node.target.value, node.target.attr, UNKNOWN)
            case ast.If():
                return self._if(node)
            case ast.Return():
                value = self.value(node.value) if node.value else NOTHING
                if isinstance(owner := self.scope.owner, Function):
                    owner.returns = either(owner.returns, value)
                return False
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._function(node)
            case ast.ClassDef():
                self._class(node)
            case ast.Import():
                self._import(node)
            case ast.ImportFrom():
                self._import_from(node)
            case ast.For() | ast.AsyncFor() | ast.While():
                self._loop(node)
            case ast.With() | ast.AsyncWith():
                return self._with(node)
            case ast.Try() | ast.TryStar():
                return self._try(node)
            case ast.Match():
                self._match(node)
            case ast.Assert():
                self.within(node)
                self.scope.assume(narrowed(node.test, self.scope, self.instance)[0])
            case ast.Global():
                self.scope.globals.update(node.names)
            case _:
                self.within(node)
                return not isinstance(node, ast.Raise | ast.Continue | ast.Break)
        return True

    def _import(self, node: ast.Import) -> None:
        for alias in node.names:
            self.note("import", (Chain(alias.name),), alias)
            module = alias.name if alias.asname else alias.name.partition(".")[0]
            self.bind(alias.asname or module, (Chain(module),))

    def _import_from(self, node: ast.ImportFrom) -> None:
        module = node.module or ""
        if module == "__future__":
            self._annotations_run &= all(alias.name != "annotations" for alias in node.names)
            return
        if node.level:
            path = posixpath.join(self.home, *[".."] * node.level, *module.split("."))
            module = f"./{posixpath.normpath(path)}"
        self.note("import", (Chain(module),), node)
        for alias in node.names:
            if alias.name == "*":
                self.outline.stars.append(module)
            else:
                self.note("import", value := (Chain.of(module, alias.name),), alias)
                self.bind(alias.asname or alias.name, value)

    def _assignment(self, targets: Sequence[ast.expr], source: ast.expr, value: Value) -> None:
        is_flag = bool(self.branches) and type(getattr(source, "value", None)) is bool
        for target in targets:
            self.assign(target, value)
            if name := last_name(target):
                self.sources[name] = is_flag or self.sources.get(name) is True or source
            if isinstance(self.scope.owner, Class) and isinstance(target, ast.Name):
                self.scope.owner.members[target.id] = UNKNOWN  # it may be a descriptor
                for slot in ast.walk(source) if target.id == "__slots__" else ():
                    if isinstance(slot, ast.Constant):
                        self.scope.owner.members.setdefault(str(slot.value), NOTHING)

    def _annotated(self, node: ast.AnnAssign) -> None:
        owner = self.scope.owner
        if not isinstance(owner, Function):
            self._annotation(node.annotation)
        declared = self.instance(node.annotation)
        if node.value:
            value = self.value(node.value)
            self._assignment([node.target], node.value, declared if any(declared) else value)
        elif not isinstance(owner, Class):
            self.assign(node.target, declared)
        if isinstance(owner, Class) and isinstance(node.target, ast.Name):
            owner.has_fields = True
            # `Mapped[int]` and `Field()` are not what an instance holds.
            is_plain = not any(isinstance(n, ast.Call | ast.Subscript) for n in ast.walk(node))
            owner.members[node.target.id] = declared if is_plain else UNKNOWN

    def _annotation(self, node: ast.expr | None) -> None:
        if node and self._annotations_run:
            self.value(node)

    def _if(self, node: ast.If) -> bool:
        self.value(node.test)
        guard = self.guard_of(node.test)
        never_runs = last_name(node.test) == "TYPE_CHECKING"
        if_so, if_not = narrowed(node.test, self.scope, self.instance)
        self.scope.assume({name: self.lookup(name) or UNKNOWN for name in if_so | if_not})
        with (
            self.scope.branch() as first,
            self.guarded(Branch(guard, 0)) if guard else nullcontext(),
        ):
            self.scope.assume(if_so)
            first_goes_on = self.block(node.body)
        guard = None if never_runs else guard
        with (
            self.scope.branch() as other,
            self.guarded(Branch(guard, 1)) if guard else nullcontext(),
        ):
            self.scope.assume(if_not)
            other_goes_on = self.block(node.orelse)
        if never_runs:
            first.update(other)
        self.scope.join([first] * first_goes_on + [other] * other_goes_on)
        if guard:
            guard.gives_up = [guards.gives_up(node.body), guards.gives_up(node.orelse)]
            if first_goes_on != other_goes_on:  # the rest of the block is part of one way
                self.branches += ((Branch(guard, 0 if first_goes_on else 1), EVERY_KIND),)
        return first_goes_on or other_goes_on

    def _try(self, node: ast.Try | ast.TryStar) -> bool:
        caught = [guards.caught_by(handler, node.body) for handler in node.handlers]
        fallbacks = [h.body for h, kinds in zip(node.handlers, caught, strict=True) if kinds]
        guard = Guard([False, all(map(guards.gives_up, fallbacks))])
        with self.scope.branch() as tried:
            with self.scope.watching() as bound, ExitStack() as stack:
                if fallbacks:
                    stack.enter_context(self.guarded(Branch(guard, 0), frozenset().union(*caught)))
                succeeds = self.block(node.body)
            with self.guarded(Branch(guard, None)) if fallbacks else nullcontext():
                succeeds &= self.block(node.orelse)
        ways = [tried] * succeeds
        for handler, kinds in zip(node.handlers, caught, strict=True):
            with (
                self.scope.branch() as way,
                self.guarded(Branch(guard, 1)) if kinds else nullcontext(),
            ):
                self.scope.widen(bound)
                if handler.type:
                    self.value(handler.type)
                if handler.name:
                    self.bind(handler.name, self.instance(handler.type))
                ways += [way] * self.block(handler.body)
        self.scope.join(ways)
        if node.finalbody:
            self.scope.widen(bound)
        goes_on = self.block(node.finalbody) and bool(ways)
        if fallbacks and not succeeds:
            self.branches += ((Branch(guard, 1), EVERY_KIND),)
        elif fallbacks and len(ways) == 1 and not guard.gives_up[1]:
            self.branches += ((Branch(guard, None), EVERY_KIND),)
        return goes_on

    def _with(self, node: ast.With | ast.AsyncWith) -> bool:
        with ExitStack() as stack:
            is_guarded = False
            for item in node.items:
                entered = then(self.value(item.context_expr), Operation("enter"))
                if item.optional_vars:
                    self.assign(item.optional_vars, entered)
                if kinds := guards.caught_within(item.context_expr):
                    is_guarded = True
                    stack.enter_context(self.guarded(Branch(Guard(), 0), kinds))
            return self.block(node.body) or is_guarded

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While) -> None:
        items = UNKNOWN if isinstance(node, ast.While) else self.value(node.iter)
        self.scope.widen(self._next_time_round(node))
        with self.scope.watching() as bound, self.scope.branch():
            if isinstance(node, ast.While):
                self.value(node.test)
            else:
                self.assign(node.target, then(items, Operation("iterate")))
            self.block(node.body)
            self.block(node.orelse)
        self.scope.widen(bound)

    def _next_time_round(self, loop: ast.stmt) -> Bindings:
        """What the names that are known before a loop may have become at its top."""
        later: Bindings = {}
        sources: dict[ast.expr, ast.expr] = {}
        for node in ast.walk(loop):
            # Another variable may itself have changed by then.
            if isinstance(node, ast.Assign) and not isinstance(node.value, ast.Name):
                sources.update(dict.fromkeys(node.targets, node.value))
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                is_known = any(self.lookup(node.id) or NOTHING)
                value = self.quietly(sources[node]) if is_known and node in sources else UNKNOWN
                later[node.id] = either(later.get(node.id, NOTHING), value)
        return later

    def _match(self, node: ast.Match) -> None:
        self.scope.tested.add(self.value(node.subject))
        guard = self.guard_of(node.subject)
        ways: list[Bindings] = [{}]
        for case in node.cases:
            with (
                self.scope.branch() as way,
                self.guarded(Branch(guard, 0)) if guard else nullcontext(),
            ):
                self.within(case.pattern)
                for part in ast.walk(case.pattern):
                    if name := getattr(part, "name", None) or getattr(part, "rest", None):
                        self.bind(name, UNKNOWN)
                if case.guard:
                    self.value(case.guard)
                ways += [way] * self.block(case.body)
        self.scope.join(ways)

    def _function(self, node: Definition) -> None:
        decorators = self._decorators(node)
        for default in filter(None, (*node.args.defaults, *node.args.kw_defaults)):
            self.value(default)
        for annotation in (*(p.annotation for p in parameters(node.args)), node.returns):
            self._annotation(annotation)
        function = Function(isinstance(node, ast.AsyncFunctionDef), bool(decorators & _PROPERTIES))
        scope, value = self._defined(node.name, function)
        is_of_nothing = all(one.arg in ("self", "cls") for one in parameters(node.args))
        if is_of_nothing and isinstance(last := node.body[-1], ast.Return) and last.value:
            self.sources[node.name] = last.value
        if isinstance(owner := self.scope.owner, Class):
            owner.is_open |= node.name in _OPENERS
            if "staticmethod" not in decorators and (first := parameters(node.args)[:1]):
                scope.method_of = (first[0].arg, (Chain.of(self.home, self.scope.label),), owner)
        else:
            scope.method_of = self.scope.method_of
        self._declare(node.name, value if decorators <= _HARMLESS else UNKNOWN)
        with self._unless_skipped(node):
            self.later.append(_Body(node, scope, function, self.branches))

    def _body(self, body: _Body, is_seen: bool) -> None:
        """`is_seen` if the file does nothing with the function but the calls that were read."""
        node, scope, function, self.branches, _ = body
        self.scope, calls = scope, self.calls.get(scope.label, [])
        is_method = bool(scope.parent and isinstance(scope.parent.owner, Class))
        is_nested = not is_method and scope.parent is not self.module
        is_private = is_nested or node.name.startswith("_")
        if is_seen and is_private and calls and all(call.branches for call in calls):
            self.branches += calls[0].branches
        in_order = [parameter.arg for parameter in (*node.args.posonlyargs, *node.args.args)]
        del in_order[: is_method and bool(scope.method_of)]
        given = dict.fromkeys((parameter.arg for parameter in parameters(node.args)), UNKNOWN)
        for parameter in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs):
            given[parameter.arg] = (
                self.instance(parameter.annotation)
                if parameter.annotation
                else passed_to(parameter.arg, in_order, calls, is_seen and is_nested)
            )
        if is_method and scope.method_of:
            name, cls, _ = scope.method_of
            takes_class = name in ("cls", "mcs", "klass") or node.name == "__new__"
            given[name] = then(cls, InstanceOf(), *[Attribute("__class__")] * takes_class)
        declared = self.instance(node.returns)
        for name, value in given.items():
            scope.bind(name, value)
        self.block(node.body)
        if any(declared):
            function.returns = declared
        is_final = not (is_method and node.name != "__init__")  # a method may be overridden
        if is_final and not self.branches and (found := forwarding(node)):
            function.forwards, function.keeps = self.quietly(found[0]), found[1]

    def _class(self, node: ast.ClassDef) -> None:
        decorators = self._decorators(node)
        for keyword in node.keywords:
            self.value(keyword.value)
        bases = [self.value(b.value if isinstance(b, ast.Subscript) else b) for b in node.bases]
        is_open = bool(decorators - {"dataclass", "final"} or node.keywords)
        cls = Class(tuple(bases), is_open or node.name.endswith("Mixin"))
        outer = self.scope
        self.scope, value = self._defined(node.name, cls)
        with self._unless_skipped(node):
            self.block(node.body)
        for name in self.scope.ever:
            cls.members.setdefault(name, UNKNOWN)
        self.scope = outer
        self._declare(node.name, value)

    def _decorators(self, node: Definition | ast.ClassDef) -> set[str]:
        for decorator in node.decorator_list:
            if isinstance(decorator, ast.Attribute) and decorator.attr in ("setter", "deleter"):
                self.value(decorator.value)  # the rest is the property's own, and not its value's
                continue
            value = self.value(decorator)
            if not isinstance(decorator, ast.Call):
                self.called(value, decorator, _DECORATION)
        return set(map(last_name, node.decorator_list))

    def _unless_skipped(self, node: Definition | ast.ClassDef) -> ExitStack:
        stack = ExitStack()
        if any(map(guards.skips, node.decorator_list)):
            stack.enter_context(self.guarded(Branch(Guard(), 0)))
        return stack

    def _defined(self, name: str, definition: Function | Class) -> tuple[Scope, Value]:
        scope = Scope(self.scope, definition)
        scope.label = f"{self.scope.label} {name}"
        if scope.label in self.outline.definitions:
            scope.label += f" {len(self.outline.definitions)}"
        self.outline.definitions[scope.label] = definition
        return scope, (Chain.of(self.home, scope.label),)

    def _declare(self, name: str, value: Value) -> None:
        self.bind(name, value)
        if isinstance(owner := self.scope.owner, Class):
            owner.members[name] = either(owner.members.get(name, NOTHING), value)
