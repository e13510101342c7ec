"""Following a chain through the project's own modules, functions and classes, out to a package."""

import posixpath
import sys
from collections.abc import Iterator
from typing import Literal, NamedTuple

from kronos_council.evidence.chains import (
    Argument,
    Attribute,
    Call,
    Chain,
    InstanceOf,
    Operation,
    Step,
)
from kronos_council.evidence.code.sites import (
    MAX_OPTIONS,
    PERHAPS,
    Class,
    Function,
    Outline,
    Value,
    then,
)
from kronos_council.evidence.scan.project import Project, home_of

MAX_DEPTH = 60
_AWAIT = Operation("await")
_OTHER_ARGUMENTS = (Argument(star="*"), Argument(star="**"))


class Own(NamedTuple):
    """Something of the project's. `path` is a module's file, or a folder that has none."""

    kind: Literal["module", "folder", "definition", "instance", "super", "coroutine", "value"]
    path: str = ""
    key: str = ""


OWN_VALUE = Own("value")
Thing = Chain | Own | None
"""A chain here is always one in a package."""
Passed = tuple[tuple[Own, str], ...]
"""The members of the project's objects and modules that were looked up."""


class Links:
    """One file's view of the project. `consulted` gathers all that its answers depend on."""

    def __init__(self, project: Project, path: str, outline: Outline) -> None:
        self.consulted: dict[str, bytes | None] = {}
        self._project, self._path, self._outline = project, path, outline
        self._resolved: dict[tuple[Chain, str], tuple[list[Thing], Passed]] = {}
        self._modules: dict[tuple[str, str], Thing] = {}
        self._depth = 0
        self._passed: list[tuple[Own, str]] = []

    def used(self, value: Value) -> tuple[list[Thing], Passed]:
        """What a site itself asks of a package. What it only takes from the project is `Own`."""
        things: list[Thing] = []
        self._passed.clear()
        for chain in value:
            if chain is None or (found := self._module(chain.module, self._path)) is None:
                things.append(None)
            elif isinstance(found, Chain):
                things.append(chain)
            elif not chain.steps:
                things.append(found)
            else:
                holders = self.resolve((Chain(chain.module, chain.steps[:-1]),), self._path)
                things += (t for h in holders for t in self._step(h, chain.steps[-1], fresh=True))
        return list(dict.fromkeys(things)), tuple(self._passed)

    def resolve(self, value: Value, home: str) -> list[Thing]:
        things = (t for chain in value for t in (self._chain(chain, home) if chain else [None]))
        distinct = list(dict.fromkeys(things))
        return distinct if len(distinct) <= MAX_OPTIONS else [None]

    def ancestors(self, path: str, key: str) -> list[Thing]:
        """A class and the project's classes that it derives from, then what they derive from."""
        found: list[Thing] = [Own("definition", path, key)]
        for thing in found:
            if isinstance(thing, Own) and isinstance(cls := self._definition(thing), Class):
                bases = [t for base in cls.bases for t in self.resolve(base, thing.path)]
                found += [base for base in bases if base not in found]
        return found

    def _chain(self, chain: Chain, home: str) -> list[Thing]:
        key = chain, home
        if key not in self._resolved:
            root = self._module(chain.module, home)
            if isinstance(root, Chain) or not chain.steps:
                return [chain if isinstance(root, Chain) else root]
            if self._depth > MAX_DEPTH:
                return [None]
            self._resolved[key] = [None], ()  # what it is to anything that it depends on
            self._depth += 1
            outer, self._passed = self._passed, []
            holders = self.resolve((Chain(chain.module, chain.steps[:-1]),), home)
            things = [t for h in holders for t in self._step(h, chain.steps[-1])]
            self._resolved[key], self._passed = (things, tuple(set(self._passed))), outer
            self._depth -= 1
        things, passed = self._resolved[key]
        self._passed += passed
        return things

    def _step(self, thing: Thing, step: Step, *, fresh: bool = False) -> list[Thing]:
        if not isinstance(thing, Own):
            return [*then((thing,), step)]
        definition = self._definition(thing)
        match step, definition:
            case Attribute(name), None if thing.kind in ("module", "folder"):
                return self._in_module(thing, name, fresh)
            case Attribute("__class__"), Class() if thing.kind == "instance":
                self._passed.append((cls := thing._replace(kind="definition"), "__init__"))
                return [cls]
            case Attribute(name), Class():
                return self._member(thing, name, fresh)
            case InstanceOf(exact), Class() if thing.kind == "definition":
                return [thing._replace(kind="super" if exact else "instance")]
            case Call(), Class() if thing.kind == "definition":
                if not fresh:
                    return [thing._replace(kind="instance")]
                before = len(self._passed)
                things = self._constructor(thing, step)
                del self._passed[before:]  # no subclass has a say in what this very class takes
                return things
            case Call(), Function(is_async=True) if thing.kind == "definition":
                return [thing._replace(kind="coroutine")]
            case Call(), Function() if fresh and not thing.key.endswith(" __init__"):
                return self._forwarded(thing, step)
            case _, Function() if fresh:
                return [OWN_VALUE]
            case _, Function() if isinstance(step, Call) or (
                step == _AWAIT and thing.kind == "coroutine"
            ):
                return self.resolve(definition.returns, thing.path) or [None]
        return [None]

    def _in_module(self, module: Own, name: str, fresh: bool) -> list[Thing]:
        if name.startswith(" "):
            return [Own("definition", module.path, name)]
        outline = self._outline_of(module.path) if module.kind == "module" else Outline()
        folder = module.path.removesuffix("/__init__.py")
        is_package = module.kind == "folder" or folder != module.path
        inner = self._at(f"{folder}/{name}") if is_package else None
        if name in outline.names:
            self._passed.append((module, name))
            found: list[Thing] = (
                [OWN_VALUE] if fresh else self.resolve(outline.names[name], module.path)
            )
            # `from . import x` binds the name to itself, and means the module.
            return found if any(found) else [inner]
        if inner or not outline.stars:
            return [inner or (Own("folder", f"{folder}/{name}") if is_package else None)]
        starred = self.resolve(tuple(Chain.of(star, name) for star in outline.stars), module.path)
        found = [thing for thing in starred if thing and getattr(thing, "kind", "") != "folder"]
        if not fresh:
            return found or [None]
        # A star may not bring the name, and one that nothing defines may be from anywhere.
        return [*(t for t in found if isinstance(t, Chain) and t.steps == (Attribute(name),)), None]

    def _member(self, holder: Own, name: str, fresh: bool) -> list[Thing]:
        is_super = holder.kind == "super"
        self._passed.append((holder if is_super else holder._replace(kind="definition"), name))
        outside: list[Thing] = []
        overridden: set[str] = set()
        ancestors = self.ancestors(holder.path, holder.key)
        for number, ancestor in enumerate(ancestors, 1):
            cls = self._definition(ancestor) if isinstance(ancestor, Own) else None
            if not (isinstance(ancestor, Own) and isinstance(cls, Class)):
                base = ancestor if isinstance(ancestor, Chain) else None
                # Fetched from the class, it must fail on the base itself as well as on a subclass.
                outside += [base and base.then(Attribute(name))] * (holder.kind == "definition")
                outside.append(base and base.then(InstanceOf(), Attribute(name)))
            elif name in cls.members and not (is_super and ancestor[1:] == holder[1:]):
                if fresh:
                    return [OWN_VALUE]
                varies = overridden and overridden & self._made_from(name, cls, ancestor.path)
                things = [None] if varies else self._held(cls.members[name], ancestor.path)
                return [*things, *[PERHAPS] * self._is_also_set(name, ancestors[number:])]
            else:
                overridden |= cls.members.keys() - {name}
                outside += [None] * cls.is_open
        if holder.kind == "definition" and not fresh:
            return [None]  # called on the class, a method is given its `self` by hand
        return outside or [OWN_VALUE]

    def _is_also_set(self, name: str, bases: list[Thing]) -> bool:
        """A base's method may set an attribute again, where a method of that name is hidden."""
        classes = (self._definition(base) for base in bases if isinstance(base, Own))
        values = (cls.members.get(name, ()) for cls in classes if isinstance(cls, Class))
        return any(not (c and c.names[-1].startswith(" ")) for value in values for c in value)

    def _made_from(self, member: str, cls: Class, path: str) -> set[str]:
        """The names that a member's value goes through, where a subclass may put its own."""
        definitions, found, waiting = self._outline_of(path).definitions, {member}, [member]
        while waiting:
            name = waiting.pop()
            value = cls.members.get(name) or getattr(definitions.get(name), "returns", ())
            new = {part for chain in value if chain for part in chain.names} - found
            found |= new
            waiting += new
        return found

    def _held(self, value: Value, home: str) -> list[Thing]:
        things: list[Thing] = []
        for thing in self.resolve(value, home):
            function = self._definition(thing) if isinstance(thing, Own) else None
            is_property = isinstance(function, Function) and function.is_property
            things += self._step(thing, Call()) if is_property else [thing]
        return things or [None]

    def _constructor(self, cls: Own, call: Call) -> list[Thing]:
        """The arguments go to a package's class, if nothing of the project's takes them first."""
        ancestors = self.ancestors(cls.path, cls.key)
        outside = [thing for thing in ancestors if not isinstance(thing, Own)]
        own = [self._definition(thing) for thing in ancestors if isinstance(thing, Own)]
        has_fields = any(isinstance(one, Class) and one.has_fields for one in own)
        is_plain = not has_fields and all(
            isinstance(one, Class)
            and not (one.is_open or one.members.keys() & {"__init__", "__new__"})
            for one in own
        )
        if is_plain and len(outside) == 1 and outside[0]:
            # Both must fail: `__new__` may take the arguments, or hold for the base alone.
            return [
                outside[0].then(InstanceOf(), Attribute("__init__"), call),
                outside[0].then(call),
            ]
        # With several bases, `super()` may lead to a class other than its own base.
        if all(isinstance(one, Class) and not (one.is_open or one.bases[1:]) for one in own):
            match self._member(cls._replace(kind="instance"), "__init__", fresh=False):
                case [Own() as init] if not has_fields:
                    return self._forwarded(init, call)
        return [OWN_VALUE]

    def _forwarded(self, callee: Own, call: Call) -> list[Thing]:
        """The keywords that a function of the project's hands on, at the package that gets them."""
        function = self._definition(callee)
        if not (isinstance(function, Function) and function.forwards) or self._depth > MAX_DEPTH:
            return [OWN_VALUE]
        keywords = [a for a in call.arguments if a.keyword and a.keyword not in function.keeps]
        targets = self.resolve(function.forwards, callee.path)
        if not keywords or len(targets) != 1:
            return [OWN_VALUE]
        onward, (target,) = Call((*keywords, *_OTHER_ARGUMENTS), as_written=True), targets
        self._depth += 1
        if isinstance(target, Own) and isinstance(self._definition(target), Function):
            things = self._forwarded(target, onward)
        else:
            things = self._step(target, onward, fresh=True)
        self._depth -= 1
        return things

    def _definition(self, thing: Own) -> Function | Class | None:
        return self._outline_of(thing.path).definitions.get(thing.key) if thing.key else None

    def _outline_of(self, path: str) -> Outline:
        return self._outline if path == self._path else self._project.outline(path)

    def _module(self, module: str, home: str) -> Thing:
        key = module, home
        if key not in self._modules:
            if module in ("", PERHAPS.module):  # a container is followed only within a function
                self._modules[key] = PERHAPS if module else None
            elif module == home_of(home):
                self._modules[key] = Own("module", home)
            elif module.startswith("."):
                path = posixpath.normpath(module).removeprefix(".")
                self._modules[key] = self._at(path) or Own("folder", path)
            else:
                self._modules[key] = next(self._imported(module, home), Chain(module))
        return self._modules[key]

    def _imported(self, module: str, home: str) -> Iterator[Thing]:
        """The project's module of that name, in any folder that Python may be run from."""
        top, path = module.partition(".")[0], module.replace(".", "/")
        for folder in self._project.roots(posixpath.dirname(home)):
            if not self._has(posixpath.join(folder, "__init__.py")):
                for root in (folder, posixpath.join(folder, "src")):
                    found = self._at(posixpath.join(root, path))
                    if found and (found.path != home or home.endswith("/__init__.py")):
                        yield found
                    elif top != module and self._has(posixpath.join(root, top, "__init__.py")):
                        yield None

    def _at(self, path: str) -> Own | None:
        files = (posixpath.join(path, "__init__.py"), f"{path}.py")
        return next((Own("module", file) for file in files if self._has(file)), None)

    def _has(self, path: str) -> bool:
        if path != self._path:
            self.consulted[sys.intern(path)] = self._project.mark(path)  # most files ask the same
        return path == self._path or self.consulted[path] is not None
