"""What other files and packages may put in the place of a name that a suspect rests on."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from kronos_council.evidence.chains import Call, Chain, InstanceOf
from kronos_council.evidence.code.sites import ANY_NAME, Class
from kronos_council.evidence.package_names import PYTHON
from kronos_council.evidence.scan import questions
from kronos_council.evidence.scan.links import Own, Thing
from kronos_council.evidence.scan.packages import Packages
from kronos_council.evidence.scan.project import folders_above
from kronos_council.evidence.scan.results import Suspect
from kronos_council.evidence.scan.surroundings import Surroundings

_OF_A_MOCK = re.compile(
    r"assert_\w*(call|await)\w*|(call|await)_(count|args\w*)|called|\w+_calls|\w+_mock"
    r"|return_value|side_effect"
)
_TEST_FILE = re.compile(r"test.*|.*_test\.py|conftest\.py")
_SPELLED = r"""{}(?:["']|\s*[:=,])"""


class Additions:
    def __init__(self, around: Surroundings, packages: Packages, used: set[str]) -> None:
        self._around, self._packages, self._used = around, packages, used
        self._project = around.project

    def may_supply(self, suspect: Suspect, path: str) -> bool:
        """Whether there is something else of that name, so that nothing is known against it."""
        if self._is_mocked(suspect, path) or self._has_module(suspect, path):
            return True
        is_standard_module = suspect.package == PYTHON and not suspect.chain.steps
        if not (name := suspect.chain.names[0] if is_standard_module else suspect.missing):
            return False
        return any(self._gives(other, name, suspect) for other in self._around.having(name)) or (
            bool(suspect.way_to_object) and self._by_a_package(name, suspect.package)
        )

    def may_replace(self, suspect: Suspect, path: str) -> bool:
        """Whether the use may meet something other than what it was judged on."""
        return (
            any(self._is_replaced(holder, name, suspect) for holder, name in suspect.through)
            or self._is_patched(suspect)
            or self._is_overridden(suspect)
            or self._may_be_computed(suspect, path)
        )

    def _is_mocked(self, suspect: Suspect, path: str) -> bool:
        """Which test a stand-in lasts for is not followed."""
        folder, file = posixpath.split(path)
        above = folders_above(folder) if _TEST_FILE.fullmatch(file) else ()
        files = (path, *(posixpath.join(one, "conftest.py") for one in above))
        names = {*suspect.chain.names, *(name for _, name in suspect.through)}
        return bool(_OF_A_MOCK.fullmatch(suspect.missing)) or any(
            names & self._project.outline(one).mocked for one in files
        )

    def _has_module(self, suspect: Suspect, path: str) -> bool:
        """One of that name beside the file, or in a folder that may be put on the path."""
        top, *inner = suspect.chain.names
        for other in self._around.paths:
            folder, is_it, rest = other.removesuffix(".py").rpartition(f"/{top}")
            if not is_it or rest[:1] not in ("", "/") or other == path:
                continue
            is_package = self._project.files.read(f"{folder}/__init__.py") is not None
            if is_package and folder != posixpath.dirname(path):
                continue
            names = self._project.outline(other).names if rest in ("", "/__init__") else ()
            if not inner or inner[0] in names or rest.split("/")[1:2] == inner[:1]:
                return True
        return False

    def _gives(self, path: str, name: str, suspect: Suspect) -> bool:
        top, outline = suspect.chain.names[0], self._project.outline(path)
        if name in outline.patched and (
            suspect.way_to_object or _is_from(top, self._holders(path, name))
        ):
            return True
        computes_names = _is_from(top, self._holders(path, ANY_NAME))
        if computes_names and path in self._around.having(name, _SPELLED):
            return True
        may_be_derived = suspect.way_to_object and not suspect.by_super
        return any(
            suspect.likely or cls.is_open or _is_from(top, self._ancestors(path, key))
            for key, cls in (self._classes(path) if may_be_derived else ())
            if name in cls.members
        )

    def _by_a_package(self, name: str, own: str) -> bool:
        others = map(self._packages.answers, sorted(self._used - {own, PYTHON}))
        return any(answers and answers.to(questions.patches, name) for answers in others)

    def _is_patched(self, suspect: Suspect) -> bool:
        """On the way to the last name, only a module's or a class's names count."""
        chain = suspect.chain
        top, last = chain.names[0], chain.names[-1]
        is_call = bool(chain.steps) and isinstance(chain.steps[-1], Call)
        for name in {*chain.names, *["__init__"] * (is_call and last[0].isupper())}:
            pattern = rf"""\.{{0}}[\w., )]*=[^=]|["']({top}\.)?{{0}}["']"""
            paths = self._around.having(name, pattern)
            for holder in (one for path in paths for one in self._holders(path, name)):
                is_named = isinstance(holder, Chain) and holder.is_a_name
                if _is_from(top, [holder]) and (is_named or name == last):
                    return True
                if name == suspect.missing and not (is_named or isinstance(holder, Own)):
                    return True  # it may be the module, handed to a function or imported by name
        return False

    def _is_overridden(self, suspect: Suspect) -> bool:
        """What is annotated with a package's class may be of a subclass of the project's."""
        name, steps = suspect.chain.names[-1], suspect.chain.steps
        is_own = suspect.by_super or any(passed == name for _, passed in suspect.through)
        if is_own or name == "__init__" or InstanceOf() not in steps[-3:]:
            return False
        return any(
            name in cls.members and _is_from(suspect.chain.names[0], self._ancestors(path, key))
            for path in self._around.having(name, r"def {0}\b|{0} =")
            for key, cls in self._classes(path)
        )

    def _may_be_computed(self, suspect: Suspect, path: str) -> bool:
        """By `setattr` on this very object, or in a helper that this file hands the name to."""
        if not (way := suspect.way_to_object):
            return False
        return Chain(suspect.chain.module, way) in self._holders(path, ANY_NAME) or (
            path in self._around.having(suspect.missing, r"""\b{0}=[^=]|["']{0}["']""")
            and any(None in self._holders(one, ANY_NAME) for one in self._around.having("setattr"))
        )

    def _is_replaced(self, holder: Own, name: str, suspect: Suspect) -> bool:
        """Whether a subclass, a star import or code from outside gives a name another value."""
        if holder.kind == "module":
            return self._is_starred(holder.path, name) or any(
                holder in self._holders(path, name) for path in self._around.having(name)
            )
        if holder.kind != "super" and any(
            name in self._project.outline(path).patched for path in self._around.having(name)
        ):
            return True
        named = self._around.having(holder.key.split()[-1], r"class \w+\([^)]*\b{}\b")
        paths = {*named, *self._around.having(name, r"def {0}\b|{0}\b.*=")}
        return any(
            self._brings(path, key, holder, name, suspect)
            for path in paths
            for key, _ in self._classes(path)
        )

    def _brings(self, path: str, key: str, holder: Own, name: str, suspect: Suspect) -> bool:
        """Whether a class derives from the holder, and it or another of its bases has the name."""
        base, ancestors = holder._replace(kind="definition"), self._ancestors(path, key)
        if base not in ancestors[1:]:
            return False
        shared = self._ancestors(base.path, base.key)
        for other in (one for one in ancestors if one not in shared):
            if not (isinstance(other, Own) and other.key):
                if other and name in (suspect.chain.names[-1], "__init__"):
                    return True
            elif holder.kind != "super" or base not in self._ancestors(other.path, other.key):
                cls = self._project.outline(other.path).definitions[other.key]
                is_open = isinstance(cls, Class) and cls.is_open and name == suspect.missing
                if is_open or name in getattr(cls, "members", ()):
                    return True
        return False

    def _is_starred(self, path: str, name: str) -> bool:
        outline, links = self._project.outline(path), self._around.links(path)
        stars = (links.resolve((Chain(star),), path) for star in outline.stars)
        return any(
            links.resolve(self._project.outline(star.path).names.get(name, ()), star.path)
            not in ([], links.resolve(outline.names.get(name, ()), path))
            for (star, *_) in stars
            if isinstance(star, Own) and star.kind == "module"
        )

    def _holders(self, path: str, name: str) -> list[Thing]:
        """What a file sets an attribute of this name on."""
        chains = self._project.outline(path).patched.get(name, ())
        return [one for chain in chains for one in self._around.links(path).resolve((chain,), path)]

    def _classes(self, path: str) -> Iterator[tuple[str, Class]]:
        definitions = self._project.outline(path).definitions.items()
        return ((key, one) for key, one in definitions if isinstance(one, Class))

    def _ancestors(self, path: str, key: str) -> list[Thing]:
        return self._around.links(path).ancestors(path, key)


def _is_from(top: str, things: Iterable[object]) -> bool:
    return any(isinstance(thing, Chain) and thing.names[0] == top for thing in things)
