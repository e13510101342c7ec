"""What an expression may be, and the uses in it. A form with no handler is an unknown value."""

import ast
import builtins
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Literal

from kronos_council.evidence.chains import (
    Argument,
    Attribute,
    Call,
    Chain,
    InstanceOf,
    Operation,
    Step,
)
from kronos_council.evidence.code import guards
from kronos_council.evidence.code.arguments import Given
from kronos_council.evidence.code.guards import EVERY_KIND, last_name
from kronos_council.evidence.code.parsing import parameters, parse, walk
from kronos_council.evidence.code.scopes import Scope
from kronos_council.evidence.code.sites import (
    ANY_NAME,
    NOTHING,
    PERHAPS,
    UNKNOWN,
    Branch,
    Class,
    Contents,
    Function,
    Guard,
    Guards,
    Kind,
    Outline,
    Site,
    Span,
    Value,
    either,
    goes_on_from,
    part,
    span_of,
    then,
)

BUILT_IN = frozenset((*dir(builtins), "__file__", "__path__", "__class__")) - {"_"}
MAX_LITERAL_CHARS = 40

_SAYS_NO_CLASS = ("typing", "typing_extensions", "collections.abc", "builtins")
_UNIONS = ("Optional", "Union")
_WRAPPERS = ("Annotated", "Final", "ClassVar")
_SEQUENCES = ("list", "sequence", "set", "frozenset", "iterable", "iterator", "collection")
_MAPPINGS = ("dict", "mapping", "mutablemapping")
_TYPE_TESTS = ("isinstance", "issubclass", "type")
_PATCHERS = ("patch", "object", "multiple", "setattr")
_SETTERS = ("setattr", "__setattr__")
_FILLERS = ("setdefault", "update", "dict", "setitem")

Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


class Expressions:
    def __init__(self, home: str, built_in: Container[str]) -> None:
        self.home = home
        self.sites: list[Site] = []
        self.outline = Outline()
        self.scope = self.module = Scope()
        self.branches: Guards = ()
        self.calls: dict[str, list[Given]] = {}
        """Of the file's own functions, by their keys."""
        self.sources: dict[str, ast.expr | Literal[True]] = {}
        """What each name was last given. True if it records which way a guard went."""
        self.rebound: dict[str, Value] = {}
        """What to take a name for that functions change by `global` or `nonlocal`."""
        self.outdated: set[Span] = set()
        """The sites whose variable was bound again, perhaps before they ran."""
        self._built_in = built_in

    def value(self, node: ast.expr) -> Value:
        match node:
            case ast.Name(ctx=ast.Del()):
                self.bind(node.id, UNKNOWN)
            case ast.Name():
                return self._name(node)
            case ast.Constant():
                return NOTHING if node.value is None else UNKNOWN
            case ast.Attribute():
                return self.attribute(node, "fetch")
            case ast.Call():
                return self._call(node)
            case ast.Subscript():
                return self._item(node)
            case ast.Await():
                return then(self.value(node.value), Operation("await"))
            case ast.NamedExpr():
                self.bind(node.target.id, value := self.value(node.value))
                return value
            case ast.IfExp():
                return self._choice(node)
            case ast.BoolOp():
                return self._short_circuit(node)
            case ast.Lambda():
                self._lambda(node)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                self._comprehension(node)
            case ast.BinOp():
                while isinstance(node, ast.BinOp):  # a long sum is deeper than the stack
                    self.value(node.right)
                    node = node.left
                self.value(node)
            case ast.Yield() | ast.YieldFrom() if isinstance(self.scope.owner, Function):
                self.scope.owner.returns = UNKNOWN
                self.within(node)
            case _:
                self.within(node)
        return UNKNOWN

    def within(self, node: ast.AST) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.value(child)
            else:
                self.within(child)

    def attribute(self, node: ast.Attribute, kind: Kind) -> Value:
        holder, step = self.value(node.value), Attribute(node.attr)
        if self.scope.tested and _as_tested(holder, node.value) in self.scope.tested:
            return UNKNOWN
        if node.attr == "__dict__" and any(holder):
            self.store(node.value, None, UNKNOWN)
        value = then(holder, step)
        self.note(kind, value, node, node.end_lineno, self._receiver(node), (step,))
        return value

    def called(self, callee: Value, node: ast.expr, call: Call) -> Value:
        """`node` is a call, or a decorator."""
        function = node.func if isinstance(node, ast.Call) else node
        receiver, member = "", (call,)
        if isinstance(function, ast.Attribute):
            receiver, member = self._receiver(function), (Attribute(function.attr), call)  # type: ignore[assignment]
        value = then(callee, call)
        self.note("call", value, node, function.end_lineno, receiver, member)
        return value

    def note(
        self,
        kind: Kind,
        value: Value,
        node: ast.expr | ast.stmt | ast.alias,
        line: int | None = None,
        receiver: str = "",
        member: tuple[Step, ...] = (),
    ) -> None:
        if not (any(value) or member):
            return
        span = span_of(node)
        branches = tuple(
            b if kind in kinds else Branch(b.guard, None) for b, kinds in self.branches
        )
        lines = tuple((k.arg, k.lineno) for k in getattr(node, "keywords", ()) if k.arg)
        site = Site(kind, value, line or node.lineno, span, branches, receiver, member, lines)
        self.sites.append(site)

    def lookup(self, name: str) -> Value | None:
        scope: Scope | None = self.scope
        is_now = True  # a class body runs at once, and a function's at some later time
        while scope:
            value = scope.now(name) if is_now else scope.ever.get(name)
            is_class = isinstance(scope.owner, Class)
            if value is not None and (is_now or not is_class):
                is_shared = scope is self.module or self.rebound.get(name) is UNKNOWN
                return self.rebound.get(name, value) if is_shared else value
            is_now &= is_class
            scope = scope.parent
        return None

    def bind(self, name: str, value: Value) -> None:
        self.scope.bind(name, value)
        self.outdated.update(self.scope.taken.pop(name, ()))
        if name in self.scope.globals:
            self.module.bind(name, value)

    def assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name():
                self.bind(target.id, value)
            case ast.Attribute():
                self.attribute(target, "store")
                self.store(target.value, target.attr, value)
            case ast.Tuple() | ast.List():
                is_fixed = not any(isinstance(one, ast.Starred) for one in target.elts)
                for index, one in enumerate(target.elts):
                    self.assign(one, part(value, index, UNKNOWN) if is_fixed else UNKNOWN)
            case ast.Starred():
                self.assign(target.value, UNKNOWN)
            case ast.Subscript(
                value=ast.Attribute(attr="modules"), slice=ast.Constant(str(module))
            ):
                self._add_module(module)
            case _:
                self.within(target)

    def instance(self, annotation: ast.expr | None) -> Value:
        """What an annotation says that a value is."""
        match annotation:
            case ast.Constant(value=None):
                return NOTHING
            case ast.Constant(value=str(text)):
                match getattr(parse(text.strip()), "body", None):
                    case [ast.Expr(value=quoted)]:
                        return self.instance(quoted)
            case ast.BinOp(op=ast.BitOr()):
                return either(self.instance(annotation.left), self.instance(annotation.right))
            case ast.Subscript(value=generic, slice=inner):
                parts = inner.elts if isinstance(inner, ast.Tuple) else [inner]
                if last_name(generic) in _UNIONS:
                    return either(*map(self.instance, parts))
                is_wrapped = parts and last_name(generic) in _WRAPPERS
                value = self.instance(parts[0] if is_wrapped else generic)
                return value if any(value) else self._container(last_name(generic).lower(), parts)
            case ast.Name() | ast.Attribute():
                classes = self.quietly(annotation)
                if not any(c and c.module in _SAYS_NO_CLASS for c in classes):
                    return then(classes, InstanceOf())
        return UNKNOWN

    def quietly(self, node: ast.expr) -> Value:
        """The value of an expression that is not run here."""
        count = len(self.sites)
        value = self.value(node)
        del self.sites[count:]
        return value

    def guard_of(self, test: ast.expr) -> Guard | None:
        is_off = isinstance(test, ast.Constant) and not test.value
        return Guard() if is_off or guards.asks_of_the_release(test, self.sources) else None

    @contextmanager
    def guarded(self, branch: Branch, kinds: frozenset[Kind] = EVERY_KIND) -> Iterator[None]:
        before = self.branches
        self.branches = (*before, (branch, kinds))
        yield
        self.branches = before

    def _container(self, kind: str, parts: list[ast.expr]) -> Value:
        held = tuple(map(self.instance, parts))
        if not any(map(any, held)):
            return UNKNOWN
        if kind in _SEQUENCES or (kind == "tuple" and getattr(parts[-1], "value", 0) is ...):
            return (Contents("", (), held[0], held[0]),)
        if kind == "tuple":
            return (Contents("", (), either(*held), either(*held), held),)
        return (Contents("", (), held[0], held[-1]),) if kind in _MAPPINGS else UNKNOWN

    def _item(self, node: ast.Subscript) -> Value:
        holder = self.value(node.value)
        self.value(node.slice)
        item, index = then(holder, Operation("subscript")), getattr(node.slice, "value", None)
        if any(isinstance(one, Contents) and one.iterated == one.indexed for one in holder):
            if isinstance(node.slice, ast.Slice):
                return UNKNOWN
            if last_name(node.slice):  # it may hold a slice
                return either(item, (PERHAPS,))
        return part(holder, index, item) if isinstance(index, int) else item

    def _receiver(self, node: ast.Attribute) -> str:
        name = "" if isinstance(node.value, ast.Call) else last_name(node.value)
        return "" if isinstance(self.sources.get(name), ast.List | ast.ListComp) else name

    def _name(self, node: ast.Name) -> Value:
        value = self.lookup(node.id)
        if value is None:
            if node.id in self._built_in:
                return UNKNOWN
            value = (Chain.of(self.home, node.id),)
            self.note("fetch", value, node)
        return value

    def _call(self, node: ast.Call) -> Value:
        name = last_name(node)
        if name == "super" and self.scope.method_of:
            return then(self.scope.method_of[1], InstanceOf(exact=True))
        callee = self.value(node.func)
        kinds = guards.caught_within(node) if node.args[1:] else None  # `raises(Error, lambda: …)`
        with self.guarded(Branch(Guard(), 0), kinds) if kinds else nullcontext():
            given = [self.value(argument) for argument in node.args]
        keywords = {keyword.arg: self.value(keyword.value) for keyword in node.keywords}
        if key := self._own_function(node.func, callee):
            starred = (at for at, one in enumerate(node.args) if isinstance(one, ast.Starred))
            tested = self.scope.tested
            self.calls.setdefault(key, []).append(
                Given(
                    [UNKNOWN if v in tested else v for v in given[: next(starred, None)]],
                    {k: UNKNOWN if v in tested else v for k, v in keywords.items()},
                    self.branches,
                )
            )
        if name in _TYPE_TESTS and given:
            self.scope.tested.add(_as_tested(given[0], node.args[0]))
        elif name in _PATCHERS and (mocked := guards.mocked_by(node)):
            self.outline.mocked |= mocked
        elif name in _FILLERS and any(last_name(one) == "modules" for one in walk(node)):
            for one in walk(node):
                if isinstance(one, ast.Constant) and isinstance(one.value, str):
                    self._add_module(one.value)
        elif given and (name in _SETTERS or (name == "vars" and any(given[0]))):
            member = getattr(node.args[1], "value", None) if len(given) > 1 else None
            self.store(node.args[0], member if isinstance(member, str) else None, UNKNOWN)
        result = self.called(callee, node, Call(tuple(_arguments(node)), as_written=True))
        if name == "cast" and any(c and c.module in _SAYS_NO_CLASS for c in callee):
            return self.instance(node.args[0] if given else None)
        return result

    def _own_function(self, function: ast.expr, callee: Value) -> str | None:
        """Its key, if it is called by its name or on `self`."""
        match function, callee, self.scope.method_of:
            case ast.Attribute(value=ast.Name(id=name)), _, (me, (Chain() as cls,), _) if (
                name == me
            ):
                return f"{cls.names[-1]} {last_name(function)}"
            case ast.Name(), (Chain(self.home, (Attribute(key),)),), _:
                return key
        return None

    def store(self, holder: ast.expr, name: str | None, value: Value) -> None:
        """Set an attribute. None is one whose name is computed."""
        method = self.scope.method_of
        if method and isinstance(holder, ast.Name) and holder.id == method[0]:
            members = method[2].members
            if name is None or name == "__dict__":
                method[2].is_open = True
            else:
                held = UNKNOWN if "__setattr__" in members else value
                members[name] = either(members.get(name, NOTHING), held)
        else:
            self._patch(name or ANY_NAME, self.quietly(holder))

    def _patch(self, name: str, holder: Value) -> None:
        patched = self.outline.patched
        patched[name] = tuple(dict.fromkeys((*patched.get(name, NOTHING), *holder)))

    def _add_module(self, module: str) -> None:
        self._patch(module.rpartition(".")[2], (Chain(module),))

    def _choice(self, node: ast.IfExp) -> Value:
        self.value(node.test)
        guard = self.guard_of(node.test)
        with self.guarded(Branch(guard, 0)) if guard else nullcontext():
            first = self.value(node.body)
        with self.guarded(Branch(guard, 1)) if guard else nullcontext():
            return either(first, self.value(node.orelse))

    def _short_circuit(self, node: ast.BoolOp) -> Value:
        before, values = self.branches, []
        for operand in node.values:
            values.append(self.value(operand))
            if operand is not node.values[-1] and (guard := self.guard_of(operand)):
                self.branches = (*before, (Branch(guard, 0), EVERY_KIND))
        self.branches = before
        return either(*values)

    @contextmanager
    def _inner(self, node: ast.Lambda | Comprehension) -> Iterator[None]:
        """It cannot see a class's names, and if it runs later it sees what the others become."""
        first, outer = len(self.sites), self.scope
        with self.scope.branch():
            while isinstance(outer.owner, Class) and outer.parent:
                self.scope.assume(dict.fromkeys(outer.ever, UNKNOWN))
                outer = outer.parent
            yield
        if isinstance(node, ast.Lambda | ast.GeneratorExp):
            known = [site for site in self.sites[first:] if any(site.value)]
            for name in {n.id for n in walk(node) if isinstance(n, ast.Name)} if known else ():
                value = outer.now(name) or NOTHING
                using = (site.span for site in known if goes_on_from(value, site.value))
                outer.taken.setdefault(name, []).extend(using)

    def _lambda(self, node: ast.Lambda) -> None:
        self.within(node.args)
        with self._inner(node):
            self.scope.assume({parameter.arg: UNKNOWN for parameter in parameters(node.args)})
            self.value(node.body)

    def _comprehension(self, node: Comprehension) -> None:
        before = self.branches
        with self.scope.watching() as bound, self._inner(node):
            for clause in node.generators:
                item = then(self.value(clause.iter), Operation("iterate"))
                is_plain = isinstance(clause.target, ast.Name)
                names = (n.id for n in ast.walk(clause.target) if isinstance(n, ast.Name))
                self.scope.assume(dict.fromkeys(names, item if is_plain else UNKNOWN))
                for test in clause.ifs:
                    self.value(test)
                    if guard := self.guard_of(test):
                        self.branches = (*before, (Branch(guard, 0), EVERY_KIND))
            for one in (node.key, node.value) if isinstance(node, ast.DictComp) else (node.elt,):
                self.value(one)
        self.scope.widen(bound)  # by `:=`
        self.branches = before


def _as_tested(value: Value, node: ast.expr) -> Value | str:
    return value if any(value) else last_name(node)


def _arguments(node: ast.Call) -> Iterable[Argument]:
    for given in node.args:
        is_starred = isinstance(given, ast.Starred)
        yield Argument(star="*") if is_starred else Argument(literal=_literal(given))
    for named in node.keywords:
        yield Argument(named.arg, _literal(named.value)) if named.arg else Argument(star="**")


def _literal(node: ast.expr) -> str | None:
    match node:
        case ast.Constant(value=int(number)) if number.bit_length() > 64:
            return None
        case ast.Constant(value=value) if len(text := repr(value)) <= MAX_LITERAL_CHARS:
            return "..." if value is ... else text
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float()) as number):
            return (digits := _literal(number)) and f"-{digits}"
    return None
