"""The modules of a wheel and of the wheels that it requires."""

import re
import sys
from functools import cached_property

from kronos_council.core.errors import KronosError
from kronos_council.evidence.archives import Archive
from kronos_council.evidence.package_names import canonical
from kronos_council.evidence.reading.survey import Survey
from kronos_council.evidence.reading.syntax import Source, Unreadable
from kronos_council.evidence.releases import Releases

MAX_WHEELS = 20

_BACKPORT = "typing_extensions"
_MODULE_FILE = re.compile(r"([^.]+?)(?:/__init__)?\.(pyi?|pyc|(?:[^/.]+\.)?(?:so|pyd))")


def standard_name(dotted: str) -> str | None:
    """A dotted name as the standard library has it, or None if it is from elsewhere."""
    top = dotted.partition(".")[0]
    if top == _BACKPORT:
        return "typing" + dotted.removeprefix(top)
    return dotted if top in sys.stdlib_module_names else None


class Library:
    """One wheel as a tree of modules. It remembers what was parsed, and nothing of any question."""

    def __init__(self, wheel: Archive, releases: Releases, root: "Library | None" = None) -> None:
        self.wheel = wheel
        self.python: dict[str, str] = {}
        self.stubs: dict[str, str] = {}
        self.compiled: dict[str, str] = {}
        for file in sorted(wheel.files, key=len):  # a package, listed later, wins over a module
            if match := _MODULE_FILE.fullmatch(file):
                kind = {"py": self.python, "pyi": self.stubs}.get(match[2], self.compiled)
                kind[match[1].replace("/", ".")] = file
        self.modules = {*self.python, *self.stubs, *self.compiled}
        parents = self.modules
        while parents := {name.rpartition(".")[0] for name in parents} - self.modules - {""}:
            self.modules |= parents
        self._releases = releases
        self._opened: dict[str, Library] = root._opened if root else {}
        self._dependencies: dict[str, Library | None] = {}
        self._sources: dict[str, Source] = {}

    @cached_property
    def survey(self) -> Survey:
        return Survey(self.wheel)

    @cached_property
    def tops(self) -> list[str]:
        """The packages that a user imports: the outermost public ones with a file of their own."""
        real = {*self.python, *self.compiled}
        outermost = [
            name
            for name in real
            if not any(name[:i] in real for i, letter in enumerate(name) if letter == ".")
            and name.replace(".", "_").isidentifier()
        ]
        public = [name for name in outermost if not re.search(r"(^|\.)(_|tests?$)", name)]
        own = [name for name in public if canonical(name) == canonical(self.wheel.package)]
        return own or sorted(public or outermost)

    def source(self, file: str) -> Source:
        if file not in self._sources:
            self._sources[file] = Source(self.wheel, file)
        return self._sources[file]

    def requirements(self, module: str) -> list[str]:
        """The requirements whose names suggest that they hold a module, likeliest first."""
        dotted, top = canonical(module), canonical(module.partition(".")[0])
        ranked = []
        for line in self.wheel.requires:
            name = canonical(re.split(r"[^\w.-]", line)[0])
            if not re.search(r";.*\bextra\b", line) and (top in name or name in top):
                ranked.append((not f"{dotted}-".startswith(f"{name}-"), -len(name), line))
        return [line for *_, line in sorted(ranked)]

    def holder(self, module: str) -> "Library | None":
        """The library that holds a module: this one, or a required one, which it opens."""
        if module in self.modules:
            return self
        if module not in self._dependencies:
            opened = (self._open(line) for line in self.requirements(module))
            self._dependencies[module] = next((d for d in opened if module in d.modules), None)
        return self._dependencies[module]

    def _open(self, line: str) -> "Library":
        from packaging.requirements import Requirement

        try:
            requirement = Requirement(line)
            key = canonical(requirement.name) + str(requirement.specifier)
            if key not in self._opened:
                if len(self._opened) >= MAX_WHEELS:
                    raise Unreadable("too_much")
                name, allowed = canonical(requirement.name), str(requirement.specifier)
                wheel = self._releases.archive(
                    self._releases.dependency(name, allowed, self.wheel.as_of)
                )
                self._opened[key] = Library(wheel, self._releases, self)
        except (KronosError, ValueError):
            raise Unreadable("dependency", re.split(r"[^\w.-]", line)[0]) from None
        return self._opened[key]
