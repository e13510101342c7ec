"""An archive as a tree of modules, and the way to the archives that it requires."""

import re
import zlib
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kronos_council.core.cache import cache_folder, replacing
from kronos_council.core.errors import KronosError, SourceFailed
from kronos_council.core.memory import digest
from kronos_council.evidence.dependencies import hollow_package
from kronos_council.evidence.package_names import canonical
from kronos_council.evidence.reading.name_index import NameIndex
from kronos_council.evidence.reading.syntax import Source, Unreadable

if TYPE_CHECKING:
    from kronos_council.core.verdicts import Evidence
    from kronos_council.evidence.archives import Archive
    from kronos_council.evidence.dependencies import Dependencies

MAX_BINARY_BYTES = 2_000_000
_MODULE_FILE = re.compile(r"([^.]+?)(?:/__init__)?\.(pyi?|pyc|(?:[^/.]+\.)?(?:so|pyd))")


Learnt = dict[str, dict[object, dict[str, Any]]]
"""What follows from each archive alone, by its hash. The readers of one thread may share it."""


class Library:
    """All but its archive and shelf is shared with any other library of the same files."""

    __slots__ = ("__dict__", "archive", "shelf")

    def __init__(self, archive: "Archive", shelf: "Shelf", learnt: Learnt) -> None:
        self.archive, self.shelf = archive, shelf
        self.__dict__ = learnt.setdefault(archive.sha256, {}).setdefault(archive.version, {})
        if not self.__dict__:
            self._list_modules(archive)

    def _list_modules(self, archive: "Archive") -> None:
        self.python: dict[str, str] = {}
        self.stubs: dict[str, str] = {}
        self.compiled: dict[str, str] = {}
        for file in sorted(archive.files, key=len):  # a package, listed later, wins over a module
            if match := _MODULE_FILE.fullmatch(file):
                kind = {"py": self.python, "pyi": self.stubs}.get(match[2], self.compiled)
                kind[match[1].replace("/", ".")] = file
        self.modules = {*self.python, *self.stubs, *self.compiled}
        parents = self.modules
        while parents := {name.rpartition(".")[0] for name in parents} - self.modules - {""}:
            self.modules |= parents
        self.modules.discard(hollow_package(archive))
        self.is_standard = archive.package == "python"
        self._sources: dict[str, Source] = {}
        self._binaries: dict[str, str | None] = {}

    @cached_property
    def index(self) -> NameIndex:
        return NameIndex(_surveyed(self.archive))

    @cached_property
    def names(self) -> NameIndex:
        """What its code does with each name. Stubs do nothing, so theirs need not be made."""
        return NameIndex("") if self.is_standard else self.index

    @cached_property
    def tops(self) -> list[str]:
        """The packages that a user imports: the outermost public ones with a file of their own."""
        real = {*self.python, *self.compiled} or set(self.stubs)
        outermost = [
            name
            for name in real
            if not any(name[:i] in real for i, letter in enumerate(name) if letter == ".")
            and name.replace(".", "_").isidentifier()
        ]
        public = [name for name in outermost if not re.search(r"(^|\.)(_|tests?$)", name)]
        own = [name for name in public if canonical(name) == canonical(self.archive.package)]
        return own or sorted(public or outermost)

    def source(self, file: str) -> Source:
        if file not in self._sources:
            self._sources[file] = Source(self.archive.read(file), file, self.archive)
        return self._sources[file]

    def may_bind(self, module: str, name: str) -> bool:
        """False for a name that is nowhere in a binary which spells out all that it binds."""
        if module not in self._binaries:
            file = module not in self.python and self.compiled.get(module)
            is_small = file and self.archive.size(file) <= MAX_BINARY_BYTES
            text = self.archive.read(file) if file and is_small else ""
            # Cython's does, unless it packs its strings or has a star import of its own.
            is_plain = "cython_runtime\0" in text and "__test__\0" in text
            self._binaries[module] = text if is_plain and "from-import-*" not in text else None
        return (binary := self._binaries[module]) is None or name in binary

    def exclusion(self, module: str) -> "Evidence | None":
        """The line which shows that this version of Python has no such module."""
        return self.archive.excluded(module) if self.is_standard else None  # type: ignore[attr-defined]

    def holder(self, module: str, *, optional: bool = False) -> "Library | None":
        """The library that holds a module: this one, or a required one, which it opens.

        With `optional`, it may be one that only an extra requires.
        """
        if module in self.modules:
            return self
        required = self.shelf.required(module, self, optional=False)
        return required or (self.shelf.required(module, self, optional=True) if optional else None)


class Shelf:
    """The libraries that have been opened for one release."""

    def __init__(self, dependencies: "Dependencies", learnt: Learnt) -> None:
        self._dependencies, self._learnt = dependencies, learnt
        self._libraries: dict[str, Library] = {}
        self._holders: dict[tuple[str, Library, bool], Library | None] = {}

    def library(self, archive: "Archive") -> Library:
        if archive.sha256 not in self._libraries:
            self._libraries[archive.sha256] = Library(archive, self, self._learnt)
        return self._libraries[archive.sha256]

    def required(self, module: str, importer: Library, *, optional: bool) -> Library | None:
        if (key := (module, importer, optional)) not in self._holders:
            try:
                archive = self._dependencies.holder(module, importer.archive, optional=optional)
            except KronosError:
                raise Unreadable("dependency", module) from None
            self._holders[key] = self.library(archive) if archive else None
        return self._holders[key]


def _surveyed(archive: "Archive") -> str:
    # A standard library is a part of its archive, and each Python's is another.
    key = digest(f"{archive.sha256} {archive.version} {_surveying_code()}")
    path = cache_folder() / "names" / key.hex()
    try:
        return zlib.decompress(path.read_bytes()).decode()  # zlib has a checksum
    except (OSError, zlib.error):
        from kronos_council.evidence.reading.survey import survey

        text = survey(archive)
        with suppress(SourceFailed), replacing(path) as file:  # it can always be made again
            file.write(zlib.compress(text.encode(), 1))
        return text


@cache
def _surveying_code() -> str:
    names = ("survey.py", "outline.py", "syntax.py", "standard_deprecations.txt")
    files = map(Path(__file__).with_name, names)
    return digest(b"".join(file.read_bytes() for file in files)).hex()
