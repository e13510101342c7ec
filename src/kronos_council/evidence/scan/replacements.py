"""Whether a use may meet something of the project's in the place of what it was judged on."""

from collections import defaultdict
from collections.abc import Iterator

from kronos_council.evidence.chains import Call, Chain, InstanceOf
from kronos_council.evidence.code.sites import ANY_NAME
from kronos_council.evidence.remembering import remembered
from kronos_council.evidence.scan.links import Own, Thing
from kronos_council.evidence.scan.results import Suspect
from kronos_council.evidence.scan.surroundings import Surroundings, is_from

_SET = r"""\.{0}\b[\w., )]{{,300}}=[^=]|{0}["']"""
_DEFINED = r"def {0}\b|{0}\b.{{,300}}="
_HANDED_ON = r"""\b{0}=[^=]|["']{0}["']|\n@.*\r?\ndef {0}\b"""
_DERIVED_FROM = r"class \w+\([^)]{{,2000}}\b{}\b"
_NAMED_IN_TEXT = r"""["']{0}(?:["']| ?=)|\b{0}=[^=]"""
_REBINDERS = {
    **dict.fromkeys(("globals", "exec"), r"{}\("),
    **dict.fromkeys(("locals", "vars"), r"{}\(\)[.[]"),
    "modules": r"{}\[__name__",
}
_RESHAPERS = {
    **dict.fromkeys(("__class__", "__bases__"), r"""\.{0} ?\+?=[^=]|setattr.*["']{0}["']"""),
    "type": r"(?<![\w.]){}\((?:[^()]|\([^()]{{,300}}\)){{,300}},",
    "new_class": r"{}\(",
}


class Replacements:
    def __init__(self, around: Surroundings) -> None:
        self._around, self._project = around, around.project

    def may_replace(self, suspect: Suspect, path: str) -> bool:
        steps, top, last = suspect.chain.steps, suspect.chain.names[0], suspect.chain.names[-1]
        constructs = last[0].isupper() and bool(steps) and isinstance(steps[-1], Call)
        is_of_own = suspect.by_super or any(name == last for _, name in suspect.through)
        is_annotated = InstanceOf() in steps[-3:] and not (is_of_own or last == "__init__")
        return (
            any(
                self._is_replaced(holder, name, name in (last, "__init__"), name == suspect.missing)
                for holder, name in suspect.through
            )
            or any(
                self._is_patched(name, top, name == last, name == suspect.missing)
                for name in (*suspect.chain.names, *["__init__"] * constructs)
            )
            or (is_annotated and self._is_overridden(last, top))
            or self._may_be_computed(suspect, path)
            or self._may_be_reshaped(suspect, path)
            or (constructs and bool(self._around.having("__bases__", _RESHAPERS["__bases__"])))
        )

    def _may_be_reshaped(self, suspect: Suspect, path: str) -> bool:
        """A class that is made or changed while the code runs may be that of any object."""
        chain, around = suspect.chain, self._around
        is_of_own_class = any(holder.kind != "module" for holder, _ in suspect.through)
        if Chain("", chain.steps[:-1]).is_a_name and not is_of_own_class:
            return False
        files = around.having_any(*_RESHAPERS.items())
        return bool(files) and (
            path in files or any(around.having(chain.names[-1], p) for p in (_DEFINED, _HANDED_ON))
        )

    @remembered
    def _is_patched(self, name: str, top: str, is_last: bool, is_missing: bool) -> bool:
        """On the way to the last name, only a module's or a class's names count."""
        for holder in self._set(name, name):
            is_named = isinstance(holder, Chain) and holder.is_a_name
            if is_from(top, [holder]) and (is_named or is_last):
                return True
            if is_missing and not (is_named or isinstance(holder, Own)):
                return True  # it may be the module, handed to a function or imported by name
        return False

    @remembered
    def _is_overridden(self, name: str, top: str) -> bool:
        """What is annotated with a package's class may be of a subclass of the project's."""
        return any(
            name in cls.members and is_from(top, self._around.ancestors(path, key))
            for path in self._around.having(name, _DEFINED)
            for key, cls in self._around.classes(path).items()
        )

    def _may_be_computed(self, suspect: Suspect, path: str) -> bool:
        """By `setattr` on its very object, module or class, or in a helper that is given it."""
        around, chain, way = self._around, suspect.chain, suspect.way_to_object
        spelling = around.having(chain.names[-1], _HANDED_ON)

        def is_its_own(holder: Thing) -> bool:
            if not (isinstance(holder, Chain) and holder.is_a_name):
                return bool(way) and (
                    path in spelling if holder is None else is_from(chain.names[0], [holder])
                )
            top, last = holder.names[0], holder.names[-1]
            is_its_class = bool(way) and last[0].isupper()
            return top == chain.names[0] and (is_its_class or last in chain.names[-2:-1])

        hooks = self._set("__getattr__", "__getattr__") if suspect.missing else ()
        setters = self._set(ANY_NAME, "setattr") if spelling else {}
        return (
            (bool(way) and Chain(chain.module, way) in around.holders(path, ANY_NAME))
            or any(map(is_its_own, hooks))
            or any(
                is_its_own(holder) and (suspect.missing or not paths.isdisjoint(spelling))
                for holder, paths in setters.items()
            )
        )

    @remembered
    def _set(self, name: str, word: str) -> dict[Thing, set[str]]:
        """What the files with a word set this name on, each with the files that do."""
        found: dict[Thing, set[str]] = {}
        for path in self._around.having(word, _SET if word == name else "{}"):
            for holder in self._around.holders(path, name):
                found.setdefault(holder, set()).add(path)
        return found

    @remembered
    def _is_replaced(self, holder: Own, name: str, is_last: bool, is_missing: bool) -> bool:
        """Whether a subclass, a star import or code from outside gives a name another value."""
        if holder.kind == "module":
            return self._is_rebound(holder, name) or self._is_starred(holder.path, name)
        if holder.kind != "super" and self._set(name, name):
            return True
        for other in self._joined_to(holder, name):
            if isinstance(other, Chain):
                if is_last:
                    return True
            elif (cls := self._around.classes(other.path).get(other.key)) and (
                name in cls.members or (is_missing and cls.is_open)
            ):
                return True
        return False

    def _is_rebound(self, module: Own, name: str) -> bool:
        """On the module or on what may be it, or as text in a file that opens its own names."""
        around, holders = self._around, self._set(name, name)
        is_found = any(is_from(finder, holders) for finder in ("sys", "importlib"))
        return (is_found or module in holders or None in holders) or (
            module.path in around.having_any(*_REBINDERS.items())
            and module.path in around.having(name, _NAMED_IN_TEXT)
        )

    def _joined_to(self, holder: Own, name: str) -> Iterator[Chain | Own]:
        """Its subclasses and their other bases, which alone `super()` can reach."""
        ancestors, base = self._around.ancestors, holder._replace(kind="definition")
        for word, pattern in ((holder.key.split()[-1], _DERIVED_FROM), (name, _DEFINED)):
            for one in (one for family in self._families(word, pattern)[base] for one in family):
                is_derived = isinstance(one, Own) and base in ancestors(one.path, one.key)
                is_passed = is_derived and holder.kind == "super"
                if one and not is_passed and one not in ancestors(base.path, base.key):
                    yield one

    @remembered
    def _families(self, word: str, pattern: str) -> defaultdict[Thing, list[list[Thing]]]:
        """The ancestors of each class in the files with a word, under each of its bases."""
        found = defaultdict(list)
        for path in self._around.having(word, pattern):
            for key in self._around.classes(path):
                for base in (family := self._around.ancestors(path, key))[1:]:
                    found[base].append(family)
        return found

    def _is_starred(self, path: str, name: str) -> bool:
        outline, links = self._project.outline(path), self._around.links(path)
        stars = (links.resolve((Chain(star),), path) for star in outline.stars)
        return any(
            links.resolve(self._project.outline(star.path).names.get(name, ()), star.path)
            not in ([], links.resolve(outline.names.get(name, ()), path))
            for (star, *_) in stars
            if isinstance(star, Own) and star.kind == "module"
        )
