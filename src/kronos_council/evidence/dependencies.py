"""Which of the distributions that a release requires ships a module.

An index does not list a package's files, so a requirement is opened only if its name suggests the
module, or if it is what a package with no modules of its own stands for.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from kronos_council.core.errors import SourceFailed
from kronos_council.core.messages import Message
from kronos_council.evidence.archives import Archive
from kronos_council.evidence.package_names import INSTALLED_AS, canonical, name_in
from kronos_council.evidence.releases import Releases

if TYPE_CHECKING:
    from packaging.requirements import Requirement

MAX_OPENED = 40
_EXTRA = re.compile(r"""\bextra *== *["']([\w.-]+)""")
_Required = tuple[Archive, frozenset[str]]
"""An archive, and the extras that were asked of it."""

# Markers are read as on the system whose wheels are read, with any Python 3.
_SYSTEM = {
    "os_name": "posix",
    "sys_platform": "linux",
    "platform_system": "Linux",
    "platform_machine": "x86_64",
    "platform_python_implementation": "CPython",
    "implementation_name": "cpython",
}
_MINORS = range(20, 5, -1)


class Dependencies:
    """No answer depends on what was asked before. Both raise if an archive cannot be had."""

    def __init__(self, root: Archive, releases: Releases) -> None:
        self._root = root
        self._releases = releases
        self._holders: dict[tuple[str, Archive, bool], Archive | None] = {}

    def contents(self) -> list[Archive]:
        """The root, or what it stands for if it has no modules of its own."""
        if self._root.has_modules:
            hollow = hollow_package(self._root)
            core = self.holder(hollow) if hollow else None
            return [core, self._root] if core else [self._root]
        found = [archive for archive in self._reached("", self._root) if archive.has_modules]
        return found or [self._root]

    def holder(
        self, module: str, importer: Archive | None = None, *, optional: bool = False
    ) -> Archive | None:
        """Another archive that ships the module: one that the importer or the root requires.

        With `optional`, what their extras require counts too.
        """
        key = module, importer or self._root, optional
        if key not in self._holders:
            holders = (a for a in self._reached(*key) if a is not key[1] and a.has_module(module))
            if module == hollow_package(self._root):
                holders = (a for a in holders if f"{module}/__init__.py" in a.files)
            self._holders[key] = next(holders, None)
        return self._holders[key]

    def _reached(self, module: str, importer: Archive, optional: bool = False) -> Iterator[Archive]:
        """The root, then the requirements that may ship the module, the likeliest first."""
        queue: list[_Required] = [
            (archive, frozenset(_EXTRA.findall(" ".join(archive.requires)) if optional else ()))
            for archive in dict.fromkeys((importer, self._root))
        ]
        seen = {canonical(archive.package) for archive, _ in queue}
        yield self._root
        for archive, extras in queue:
            names = sorted(
                {name_in(line) for line in archive.requires} - {""},
                key=lambda name: (-_likeness(name, module), name),
            )
            for name in names:
                stands_for = not archive.has_modules
                if name in seen or not (stands_for or _likeness(name, module)):
                    continue
                if requirement := _requirement(archive, name, extras):
                    seen.add(name)
                    if len(seen) > MAX_OPENED:
                        raise SourceFailed(Message("releases.too_many_required", limit=MAX_OPENED))
                    queue.append((self._opened(name, requirement), frozenset(requirement.extras)))
                    yield queue[-1][0]

    def _opened(self, name: str, requirement: "Requirement") -> Archive:
        if requirement.url:  # the index's package of that name may be someone else's
            raise SourceFailed(Message("releases.required_by_url", name=name))
        specifier = requirement.specifier
        if of_the_root := _requirement(self._root, name, frozenset()):
            specifier &= of_the_root.specifier
        release = self._releases.dependency(name, str(specifier), self._root.as_of)
        return self._releases.archive(release)


def hollow_package(archive: Archive) -> str:
    """The package that it is named after, if it only adds to it and requires the other parts."""
    own = canonical(archive.package)
    name = own.replace("-", "_")
    is_hollow = archive.has_module(name) and not any(
        f"{name}{end}" in archive.files for end in (".py", "/__init__.py", "/__init__.pyi")
    )
    return name * (is_hollow and any(name_in(r).startswith(f"{own}-") for r in archive.requires))


def _likeness(name: str, module: str) -> int:
    """Zero if the name does not suggest the module."""
    if not module:
        return 0
    dotted, top = canonical(module), canonical(module.partition(".")[0]).strip("-")
    if f"{dotted}-".startswith(f"{name}-") or INSTALLED_AS.get(top) == name:
        return 100 + len(name)
    shared = set(name.split("-")) & set(dotted.split("-"))
    return len(shared) + (top in name or name in top)


def _requirement(archive: Archive, name: str, extras: frozenset[str]) -> "Requirement | None":
    """Of an archive's lines for one name, the one for the newest Python that needs it."""
    lines = [line for line in archive.requires if name_in(line) == name]
    if not extras:
        lines = [line for line in lines if not re.search(r";.*\bextra\b", line)]
    if not lines:
        return None
    from packaging.requirements import Requirement

    try:
        # Older metadata has forms such as `>=1.2.*`, which pip once took.
        parsed = [Requirement(re.sub(r"([<>]=?\s*[\d.]*\d)\.\*", r"\1", line)) for line in lines]
    except ValueError:
        raise SourceFailed(
            Message("releases.bad_requirement", archive=archive.archive, name=name)
        ) from None
    for minor in _MINORS:
        python = {"python_version": f"3.{minor}", "python_full_version": f"3.{minor}.0"}
        for requirement in parsed:
            systems = (_SYSTEM | python | {"extra": extra} for extra in ("", *extras))
            with suppress(ValueError, KeyError):
                if not requirement.marker or any(map(requirement.marker.evaluate, systems)):
                    return requirement
    return None
