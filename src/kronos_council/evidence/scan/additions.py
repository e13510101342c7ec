"""What other files and packages say for a suspect: they add the name, or hold its file back."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from kronos_council.evidence.chains import Chain
from kronos_council.evidence.code.sites import ANY_NAME, Class
from kronos_council.evidence.package_names import PYTHON
from kronos_council.evidence.scan import questions
from kronos_council.evidence.scan.links import Links, Own
from kronos_council.evidence.scan.packages import Packages
from kronos_council.evidence.scan.project import Project
from kronos_council.evidence.scan.results import Suspect


class Additions:
    def __init__(
        self,
        project: Project,
        packages: Packages,
        used: set[str],
        paths: Callable[[], Iterable[str]],
    ) -> None:
        self._project, self._packages, self._used, self._list_paths = project, packages, used, paths
        self._known: dict[tuple[object, ...], bool] = {}

    def may_supply(self, suspect: Suspect) -> bool:
        top = suspect.chain.names[0]
        is_standard_module = suspect.package == PYTHON and not suspect.chain.steps
        if not (name := top if is_standard_module else suspect.missing):
            return False
        on_an_object = bool(suspect.way_to_object)
        may_be_derived = on_an_object and not suspect.by_super
        key = name, top, on_an_object, may_be_derived, suspect.likely
        if key not in self._known:
            self._known[key] = (
                self._by_the_project(*key)
                or (on_an_object and self._by_a_package(name, suspect.package))
                or (is_standard_module and self._has_module(top))
            )
        return self._known[key]

    def _may_replace(self, holder: Own, name: str) -> bool:
        """Whether a subclass, or code from outside, gives a name another value."""
        if (key := (holder, name)) not in self._known:
            files = self._matching(name, rf"\b{re.escape(name)}\b")
            self._known[key] = any(self._replaces(path, holder, name) for path in files)
        return self._known[key]

    def _replaces(self, path: str, holder: Own, name: str) -> bool:
        outline = self._project.outline(path)
        links = Links(self._project, path, outline)
        if holder.kind == "module":
            return any(holder in links.resolve((c,), path) for c in outline.patched.get(name, ()))
        return name in outline.patched or any(
            isinstance(cls, Class)
            and name in cls.members
            and holder in links.ancestors(path, key)[1:]
            for key, cls in outline.definitions.items()
        )

    def doubted(self, suspect: Suspect) -> Suspect:
        may_vary = any(self._may_replace(*passed) for passed in suspect.through)
        return suspect._replace(likely=suspect.likely or may_vary)

    def is_conditional(self, path: str) -> bool:
        """Whether the project imports a file, and only behind tests such as that of a version."""
        stem = path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
        is_imported = False
        for other in self._matching(stem, rf"\b{re.escape(stem)}\b"):
            outline = self._project.outline(other)
            links = Links(self._project, other, outline)
            for chain, is_tested in outline.imports.items():
                if chain.names[-1].endswith(stem) and Own("module", path) in links.resolve(
                    (chain,), other
                ):
                    if not is_tested:
                        return False
                    is_imported = True
        return is_imported

    def _has_module(self, top: str) -> bool:
        """In some folder that is no package, and so may be put on the path."""
        ends = (f"/{top}.py", f"/{top}/__init__.py")
        folders = (p.removesuffix(end) for p in self._paths for end in ends if p.endswith(end))
        return any(self._project.files.read(f"{one}/__init__.py") is None for one in folders)

    def _by_the_project(
        self, name: str, top: str, on_an_object: bool, may_be_derived: bool, is_a_guess: bool
    ) -> bool:
        for path in self._matching(name, rf"""{name}\s*[:=,"']|def {name}"""):
            outline = self._project.outline(path)
            links = Links(self._project, path, outline)
            if name in outline.patched and (
                on_an_object or _is_from(top, links.resolve(outline.patched[name], path))
            ):
                return True
            if _is_from(top, links.resolve(outline.patched.get(ANY_NAME, ()), path)):
                return True  # a file that computes names, and spells this one
            for key, cls in outline.definitions.items() if may_be_derived else ():
                if not (isinstance(cls, Class) and name in cls.members):
                    continue
                if is_a_guess or cls.is_open or _is_from(top, links.ancestors(path, key)):
                    return True
        return False

    def _by_a_package(self, name: str, own: str) -> bool:
        others = map(self._packages.answers, sorted(self._used - {own, PYTHON}))
        return any(answers and answers.to(questions.patches, name) for answers in others)

    def _matching(self, name: str, pattern: str) -> Iterator[str]:
        """The files that have a name, written in some way."""
        word, written = name.encode(errors="replace"), re.compile(pattern.encode(errors="replace"))
        for path in self._paths:
            content = self._project.files.read(path) or b""
            data = content if isinstance(content, bytes) else content.encode(errors="replace")
            if word in data and written.search(data) and self._project.mark(path):
                yield path

    @cached_property
    def _paths(self) -> list[str]:
        return list(dict.fromkeys(self._list_paths()))


def _is_from(top: str, things: Iterable[object]) -> bool:
    return any(isinstance(thing, Chain) and thing.names[0] == top for thing in things)
