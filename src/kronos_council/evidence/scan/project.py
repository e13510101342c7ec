"""The user's files, on disk or sent as text, and their outlines. Paths are written with `/`."""

import ast
import os
import pickle
import posixpath
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kronos_council.core.memory import digest, unpack
from kronos_council.evidence.code.conditions import Conditions, conditions_in
from kronos_council.evidence.code.parsing import parse
from kronos_council.evidence.code.sites import Outline, Site
from kronos_council.evidence.code.statements import extract
from kronos_council.evidence.scan.declared import is_manifest
from kronos_council.evidence.scan.scripts import has_inline_metadata, lists_requirements
from kronos_council.evidence.scan.texts import Code, code_in

MAX_FILE_BYTES = 5_000_000
CODE_ENDINGS = (".py", ".pyw", ".ipynb")
MAX_NOTEBOOK_BYTES = 100_000_000


class Target(NamedTuple):
    """A file to report on."""

    path: str
    shown: str
    added: set[int] | None = None
    """The only lines to report on, if it came from a diff."""
    excerpt: Code | None = None
    """All that is known of it, if the file itself is not at hand."""


class Kept(NamedTuple):
    """Of one file, for the next scan. Most of it is never unpacked."""

    content: bytes
    """Its digest."""
    mark: bytes
    """The digest of all that other files' uses are followed through."""
    outline: bytes
    conditions: bytes = b""


class Files:
    """Files that were sent. No name of theirs is ever opened."""

    def __init__(self, contents: Mapping[str, bytes | str]) -> None:
        self._contents: dict[str, bytes | str | None] = dict(contents)

    def read(self, path: str) -> bytes | str | None:
        return self._contents.get(path)

    def data(self, path: str) -> bytes:
        content = self.read(path) or b""
        return content if isinstance(content, bytes) else content.encode(errors="replace")

    def add(self, path: str, content: bytes) -> None:
        self._contents[path] = content

    def governing(self, path: str) -> list[str]:
        """The manifests of a file. A script that names its own requirements has no other."""
        stands_alone = path.endswith(".py") and has_inline_metadata(self.data(path))
        return [path] if stands_alone else self.manifests(posixpath.dirname(path))

    def manifests(self, folder: str) -> list[str]:
        """Those that govern a folder, nearest first."""
        return [path for one in folders_above(folder) for path in self.manifests_in(one)]

    def manifests_in(self, folder: str) -> list[str]:
        names = sorted(filter(is_manifest, self._names_in(folder)), key=_main_first)
        paths = (posixpath.join(folder, name) for name in names)
        return [p for p in paths if not p.endswith(".py") or lists_requirements(self.data(p))]

    def code_beside(self, manifests: list[str]) -> Iterable[str]:
        """Every Python file of the project that has these manifests."""
        return [path for path in self._contents if path.endswith(".py")]

    def _names_in(self, folder: str) -> Iterable[str]:
        start = folder and f"{folder}/"
        return (path[len(start) :] for path in self._contents if path.startswith(start))


class Disk(Files):
    """A path here is absolute, less its first slash."""

    def __init__(self, asked: Iterable[str]) -> None:
        super().__init__({})
        self._asked = list(asked)
        self._manifests: dict[str, list[str]] = {}

    def read(self, path: str) -> bytes | str | None:
        if path not in self._contents:
            self._contents[path] = None
            with suppress(OSError, ValueError):
                if os.path.isfile(real := on_disk(path)):  # noqa: PTH113
                    with open(real, "rb") as file:  # noqa: PTH123
                        size = os.fstat(file.fileno()).st_size
                        self._contents[path] = file.read(min(size, limit_for(path) + 1))
        content = self._contents[path]
        if path.endswith(".ipynb"):  # a notebook's pictures are large, and needed once
            del self._contents[path]
        return content

    def manifests(self, folder: str) -> list[str]:
        """Up to the top of the repository, or else to the first at or above what was asked for."""
        if folder not in self._manifests:
            own, parent = self.manifests_in(folder), posixpath.dirname(folder)
            is_top = parent == folder or os.path.exists(on_disk(f"{folder}/.git"))  # noqa: PTH110
            if own and not is_top and not any(folder.startswith(f"{a}/") for a in self._asked):
                above = (f"{one}/.git" for one in folders_above(parent))
                is_top = not any(map(os.path.exists, map(on_disk, above)))
            self._manifests[folder] = own if is_top else own + self.manifests(parent)
        return self._manifests[folder]

    def _names_in(self, folder: str) -> Iterable[str]:
        names: list[str] = []
        with suppress(OSError):
            names += os.listdir(on_disk(folder))  # noqa: PTH208
            if "requirements" in names:
                inner = os.listdir(on_disk(f"{folder}/requirements"))  # noqa: PTH208
                names += (f"requirements/{name}" for name in inner)
        return names

    def code_beside(self, manifests: list[str]) -> Iterable[str]:
        from kronos_council.core.folders import files_in

        if not (top := top_of(manifests)) or top in self._asked:
            return []  # what is being scanned is all that is known to belong to it
        return [path_of(file) for file in files_in(Path(on_disk(top)), endings=(".py",))]


class Project:
    def __init__(self, files: Files, kept: dict[str, Kept], top: str) -> None:
        self.files, self._kept = files, kept
        self._top = top
        self._early: dict[str, tuple[list[Site] | None, Outline]] = {}
        """Files that were read for their outlines, and whose own turn may be yet to come."""
        self._roots: dict[str, list[str]] = {}
        self._marks: dict[str, bytes | None] = {}
        self._unpacked: dict[str, Outline] = {}
        self._conditions: dict[str, Conditions] = {}

    def roots(self, folder: str) -> list[str]:
        """The folders that a file's imports may start from, unless they are packages."""
        if folder not in self._roots:
            above = (one for one in folders_above(folder) if len(one) >= len(self._top))
            self._roots[folder] = list(above)
        return self._roots[folder]

    def mark(self, path: str) -> bytes | None:
        """The digest of a file's outline, or None if there is no such file."""
        if path not in self._marks:
            self._marks[path] = None
            if (content := self.files.read(path)) is not None:
                if self._kept.get(path, (None,))[0] != digest(content):
                    self._early[path] = self.extracted(path, content, code_in(path, content))
                self._marks[path] = self._kept[path].mark
        return self._marks[path]

    def outline(self, path: str) -> Outline:
        if path not in self._unpacked:
            is_there = self.mark(path)
            self._unpacked[path] = unpack(self._kept[path].outline) if is_there else Outline()
        return self._unpacked[path]

    def conditions(self, path: str, excerpt: Code | None = None) -> Conditions:
        """Only the files around a broken use need theirs."""
        if path not in self._conditions:
            kept = self._kept[path] if not excerpt and self.mark(path) else None
            if kept and kept.conditions:
                self._conditions[path] = unpack(kept.conditions)
            else:
                content = self.files.read(path) or ""
                tree = _tree(path, content, excerpt or code_in(path, content))
                self._conditions[path] = found = conditions_in(tree) if tree else Conditions()
                if kept:
                    self._kept[path] = kept._replace(conditions=pickle.dumps(found))
        return self._conditions[path]

    def extracted(
        self, path: str, content: bytes | str | None, code: Code | None
    ) -> tuple[list[Site] | None, Outline]:
        """There are no sites if it is not Python, or is nested too deeply to walk."""
        if content is not None and path in self._early:
            return self._early.pop(path)
        sites, outline = None, Outline()
        if code and (tree := _tree(path, content or "", code)):
            with suppress(RecursionError):
                sites, outline = extract(tree, code.text, home_of(path))
        if content is not None:
            followed = pickle.dumps((outline.names, outline.definitions, outline.stars))
            self._kept[path] = Kept(digest(content), digest(followed), pickle.dumps(outline))
        return sites, outline


def _tree(path: str, content: bytes | str, code: Code | None) -> ast.Module | None:
    is_whole = len(content) <= limit_for(path)
    return parse(code.text) if code and is_whole and len(code.text) <= MAX_FILE_BYTES else None


def top_of(manifests: list[str]) -> str:
    """The outermost folder that declares packages, or "" if there is none."""
    of_projects = (
        m for m in manifests if m.endswith("setup.py") or not m.endswith((".py", ".python-version"))
    )
    folders = map(posixpath.dirname, of_projects)
    return min((folder.removesuffix("/requirements") for folder in folders), key=len, default="")


def home_of(path: str) -> str:
    """The module of a chain that begins in this file."""
    return f"./{path.removesuffix('.py')}"


def path_of(file: Path) -> str:
    return os.path.abspath(file).replace(os.sep, "/").lstrip("/")  # noqa: PTH100


def on_disk(path: str) -> str:
    return path if os.path.splitdrive(path)[0] else f"/{path}"


def limit_for(name: str) -> int:
    return MAX_FILE_BYTES if name.lower().endswith((".py", ".pyw")) else MAX_NOTEBOOK_BYTES


def folders_above(folder: str) -> Iterator[str]:
    """Itself first."""
    yield folder
    while folder != (folder := posixpath.dirname(folder)):
        yield folder


def _main_first(name: str) -> tuple[int, str]:
    return len(name), name
