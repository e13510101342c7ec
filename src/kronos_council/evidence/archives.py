"""A release's files, read in place: nothing is imported, built, installed or unpacked."""

import hashlib
import re
import stat
import weakref
import zipfile
from collections.abc import Callable, Iterator, KeysView
from contextlib import contextmanager
from datetime import date
from functools import cached_property, partial
from pathlib import Path
from typing import IO, NamedTuple

from kronos_council.core.errors import SourceFailed
from kronos_council.core.messages import Message
from kronos_council.core.text import one_line, printable
from kronos_council.core.verdicts import Evidence

MAX_ARCHIVE_BYTES = 1_000_000_000
MAX_MEMBER_BYTES = 50_000_000
MAX_MEMBERS = 100_000
EXCERPT_LINES = 8
EXCERPT_WIDTH = 200

_MODULE_FILE = re.compile(r"([^.]+?)\.(?:py[ic]?|(?:[^/.]+\.)?(?:so|pyd))")


class Member(NamedTuple):
    path: str
    """Where it lies in the archive, which is what evidence cites."""
    size: int
    read: Callable[[], bytes]


class Archive:
    """`files` are named as they would be installed. `package` and `version` are its own word."""

    complete = True
    """False if an installed copy may have modules that `files` does not show."""
    package: str
    version: str
    requires: list[str]
    """Its requirements, with their markers."""
    as_of: date | None = None
    """The day whose dependencies it is read with, or None for today's."""
    _members: dict[str, Member]

    def __init__(self, path: Path, released: date | None) -> None:
        self.archive = one_line(path.name)
        self.released = released
        with self._reading():
            details = path.stat()
            if not stat.S_ISREG(details.st_mode):
                raise self._broken(Message("archives.not_a_file"))
            refuse_oversized(self.archive, details.st_size)
            self._file: IO[bytes] = path.open("rb")
            weakref.finalize(self, self._file.close)
            self.sha256 = hashlib.file_digest(self._file, "sha256").hexdigest()

    @property
    def files(self) -> KeysView[str]:
        return self._members.keys()

    def has_module(self, dotted: str) -> bool:
        """Whether it ships that module, or any module inside that package."""
        return dotted.replace(".", "/") in self._module_paths

    @property
    def has_modules(self) -> bool:
        return bool(self._module_paths)

    def read(self, file: str) -> str:
        """A member's text, with every line ending as a newline."""
        if file not in self._members:
            raise SourceFailed(
                Message("archives.no_file", archive=self.archive, file=one_line(file))
            )
        return self._text(self._members[file])

    def size(self, file: str) -> int:
        return self._members[file].size

    def evidence(
        self, file: str | None = None, line: int | None = None, lines: int = 1
    ) -> Evidence:
        """Cite the archive, one of its files, or `lines` lines from `line` (the first is 1)."""
        excerpt = ""
        if file and line:
            last = line - 1 + min(lines, EXCERPT_LINES)
            shown = self.read(file).split("\n", last)[line - 1 : last]
            indent = min((len(t) - len(t.lstrip()) for t in shown if t.strip()), default=0)
            excerpt = "\n".join(_clipped(text[indent:].rstrip()) for text in shown)
            excerpt += "\n…" * (lines > EXCERPT_LINES)
        return Evidence(
            package=self.package,
            version=self.version,
            released=self.released,
            archive=self.archive,
            sha256=self.sha256,
            file=file and one_line(self._members[file].path),
            line=line,
            excerpt=printable(excerpt),
        )

    @cached_property
    def _module_paths(self) -> set[str]:
        paths = {match[1] for file in self._members if (match := _MODULE_FILE.fullmatch(file))}
        folders = paths
        while folders := {path.rpartition("/")[0] for path in folders} - paths - {""}:
            paths |= folders
        return paths

    def _describe(self, metadata: Member | None) -> None:
        headers = self._text(metadata).partition("\n\n")[0] if metadata else ""
        names, versions, self.requires = (
            re.findall(rf"(?im)^{field}:[ \t]*(\S(?:.*\S)?)", headers)
            for field in ("Name", "Version", "Requires-Dist")
        )
        if not (names and versions):
            raise self._broken(Message("archives.no_metadata"))
        self.package, self.version = one_line(names[0]), one_line(versions[0])

    def _zip_members(self) -> list[Member]:
        with self._reading():
            archive = zipfile.ZipFile(self._file)
        self._refuse_crowded(len(archive.infolist()))

        def unzip(entry: zipfile.ZipInfo) -> bytes:
            # Only these two are unpacked a piece at a time, whatever size the header claims.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise self._broken(Message("archives.not_deflated"))
            with archive.open(entry) as stream:
                return stream.read(entry.file_size + 1)

        return [Member(e.filename, e.file_size, partial(unzip, e)) for e in archive.infolist()]

    def _text(self, member: Member) -> str:
        if member.size > MAX_MEMBER_BYTES:
            file, limit = one_line(member.path), MAX_MEMBER_BYTES
            raise SourceFailed(
                Message("archives.file_too_large", file=file, archive=self.archive, limit=limit)
            )
        with self._reading():
            data = member.read()
        text = data.decode("utf-8-sig", "replace")
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

    def _refuse_crowded(self, count: int) -> None:
        if count > MAX_MEMBERS:
            raise SourceFailed(
                Message("archives.too_many_files", archive=self.archive, limit=MAX_MEMBERS)
            )

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except SourceFailed:
            raise
        except Exception as error:  # zipfile, tarfile and zlib raise a dozen unrelated types
            raise self._broken(one_line(str(error))[:200]) from None

    def _broken(self, cause: object) -> SourceFailed:
        return SourceFailed(Message("archives.unreadable", archive=self.archive, cause=cause))


class Wheel(Archive):
    def __init__(self, path: Path, released: date | None = None) -> None:
        super().__init__(path, released)
        installed_from_data = re.compile(r"^[^/]+\.data/(?:purelib|platlib)/")
        self._members = {installed_from_data.sub("", m.path): m for m in self._zip_members()}
        found = (f for f in self._members if re.fullmatch(r"[^/]+\.dist-info/METADATA", f))
        self._describe(self._members.get(next(found, "")))


def refuse_oversized(archive: str, size: int) -> None:
    if size > MAX_ARCHIVE_BYTES:
        raise SourceFailed(Message("archives.too_large", archive=archive, limit=MAX_ARCHIVE_BYTES))


def _clipped(text: str) -> str:
    return text if len(text) <= EXCERPT_WIDTH else text[:EXCERPT_WIDTH] + "…"
