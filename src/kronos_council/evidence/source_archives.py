"""A source archive, laid out as it would be installed. Its build is never run."""

import bz2
import gzip
import re
import tarfile
from collections.abc import Iterator
from datetime import date
from functools import partial
from pathlib import Path
from typing import IO, cast

from kronos_council.core.errors import SourceFailed
from kronos_council.core.messages import Message
from kronos_council.evidence import archives
from kronos_council.evidence.archives import Archive, Member, refuse_oversized
from kronos_council.evidence.build_scripts import only_copies, rewrites_source
from kronos_council.evidence.package_names import canonical

_KEPT = re.compile(r"(\.(pyi?|toml|cfg)|/PKG-INFO|\.egg-info/\w+\.txt)$")
_MODULE = re.compile(r"((?:[^/]+/){0,2}?)(\w+)(?:/__init__)?\.py")
_NOT_INSTALLED = re.compile(
    r"(?i)(^|/)(tests?|testing|docs?|examples?|demos?|samples?|bench\w*|build|scripts?|tools|bin"
    r"|test_\w+|\w*setup\w*|conf(test)?|versioneer|noxfile|tasks|fabfile|manage|runtests)(/|$)"
)


class SourceArchive(Archive):
    def __init__(self, path: Path, released: date | None = None) -> None:
        super().__init__(path, released)
        members = self._zip_members() if path.suffix.lower() == ".zip" else self._tar_members()
        # Everything lies in one folder, NAME-VERSION.
        self._project = {m.path.removeprefix("./").partition("/")[2]: m for m in members}
        self._describe(self._project.get("PKG-INFO"))
        self.requires = self.requires or list(_requirements(self._egg_info("requires.txt")))
        if rewrites_source(self._project_text):
            raise SourceFailed(Message("archives.rewritten", archive=self.archive))
        declared = self._egg_info("top_level.txt").split()
        folders = self._folders(declared)
        if not folders and (declared or not self.requires):
            raise SourceFailed(Message("archives.no_layout", archive=self.archive))
        self._members = {
            file.removeprefix(folder): member
            for top, folder in folders.items()
            for file, member in self._project.items()
            if file.startswith((f"{folder}{top}/", f"{folder}{top}.py"))
        }
        if set(declared) - folders.keys() or not only_copies(self._project_text, set(folders)):
            self.complete = False

    def _folders(self, declared: list[str]) -> dict[str, str]:
        """The folder that holds each top-level module, where only one can be meant."""
        places: dict[str, set[str]] = {}
        for file in self._project:
            match = _MODULE.fullmatch(file)
            if match and self._may_hold_modules(match[1]):
                places.setdefault(match[2], set()).add(match[1])
        if declared:
            tops = declared
            egg_folder = re.sub(r"[^/]+/[^/]+$", "", self._egg_file("top_level.txt"))
            for top in declared:
                if any(file.startswith(f"{egg_folder}{top}/") for file in self._project):
                    places.setdefault(top, {egg_folder})  # a namespace package
        else:
            own = [top for top in places if canonical(top) == canonical(self.package)]
            usual = {"src/", "lib/"} if own else {"src/", "lib/", ""}
            tops = own + [
                top
                for top, folders in places.items()
                if folders & usual and not _NOT_INSTALLED.search(top)
            ]
        chosen = {top: _for_python_3(places.get(top, set())) for top in tops}
        return {top: folders.pop() for top, folders in chosen.items() if len(folders) == 1}

    def _may_hold_modules(self, folder: str) -> bool:
        outer = folder.partition("/")[0] + "/"
        # A stray __init__.py in src/ does not make it a package.
        packages = {f"{f}__init__.py" for f in (folder, outer) if f not in ("", "src/", "lib/")}
        return not (_NOT_INSTALLED.search(folder) or packages & self._project.keys())

    def _egg_file(self, name: str) -> str:
        """The path of a file that setuptools left about this package, or "" if there is none."""
        pattern = re.compile(rf"(?:[^/]+/){{0,2}}([^/]+)\.egg-info/{name}")
        matches = filter(None, map(pattern.fullmatch, self._project))
        own = (match[0] for match in matches if canonical(match[1]) == canonical(self.package))
        return min(own, key=len, default="")

    def _egg_info(self, name: str) -> str:
        return self._project_text(file) if (file := self._egg_file(name)) else ""

    def _project_text(self, file: str) -> str:
        return self._text(self._project[file]) if file in self._project else ""

    def _tar_members(self) -> list[Member]:
        """A tar can only be read from its start, so the files that matter are kept in memory."""
        members = []
        self._file.seek(0)
        stream = (bz2 if self.archive.lower().endswith(".bz2") else gzip).open(self._file)
        bounded = cast(IO[bytes], _Bounded(stream, self.archive))
        with self._reading(), tarfile.open(fileobj=bounded, mode="r:") as tar:
            for count, entry in enumerate(tar, 1):
                self._refuse_crowded(count)
                if entry.issparse() or entry.size < 0:
                    raise self._broken(Message("archives.not_a_file"))
                if entry.isdir():
                    continue
                if not entry.isfile():
                    self.complete = False  # a link, which may be installed as a module
                    continue
                kept = _KEPT.search(entry.name) and entry.size <= archives.MAX_MEMBER_BYTES
                data = cast(IO[bytes], tar.extractfile(entry)).read() if kept else b""
                members.append(Member(entry.name, entry.size, partial(bytes, data)))
        return members


class _Bounded:
    """Holds a compressed stream to the limits, whatever sizes the tar's headers claim."""

    def __init__(self, stream: gzip.GzipFile | bz2.BZ2File, archive: str) -> None:
        self._stream = stream
        self._archive = archive
        self.tell = stream.tell

    def seek(self, offset: int) -> int:
        refuse_oversized(self._archive, offset)
        return self._stream.seek(offset)

    def read(self, size: int) -> bytes:
        refuse_oversized(self._archive, self.tell() + size)
        if not 0 <= size <= archives.MAX_MEMBER_BYTES:
            raise tarfile.ReadError(size)
        return self._stream.read(size)


def _for_python_3(folders: set[str]) -> set[str]:
    """Of two copies such as lib/ and lib3/, the second is the one for Python 3."""
    return {folder for folder in folders if folder.endswith("3/")} or folders


def _requirements(text: str) -> Iterator[str]:
    """The lines of an egg's requires.txt, whose headings are [extra], [:marker] or both."""
    markers: list[str] = []
    for line in filter(None, map(str.strip, text.splitlines())):
        if line.startswith("["):
            extra, _, marker = line.strip("[]").partition(":")
            markers = [f"({marker})"] * bool(marker) + [f'extra == "{extra}"'] * bool(extra)
        else:
            yield f"{line}; {' and '.join(markers)}" if markers else line
