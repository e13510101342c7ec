"""The files of a folder that belong to its project."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from kronos_council.core.errors import BadInput, os_cause
from kronos_council.core.messages import Message

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_INSTALLED = ("node_modules", "__pycache__", "site-packages")

# Each set of patterns with the folder that it is relative to, outermost first.
_Rules = list[tuple[str, "GitIgnoreSpec"]]


def files_in(
    folder: Path, excludes: Path | None = None, endings: tuple[str, ...] = ("",)
) -> Iterator[Path]:
    """In a fixed order, without what git ignores, hidden files, links and installed packages.

    `excludes` is a file of more patterns, which the project's own outrank.
    """
    real = folder.resolve()
    try:
        for path in _walk(str(real), _rules_above(real, excludes), endings):
            yield folder / _within(path, str(real))
    except OSError as error:
        raise cannot_read(error) from None


def cannot_read(error: OSError) -> BadInput:
    return BadInput(Message("attachments.cannot_read", path=error.filename, cause=os_cause(error)))


def _walk(top: str, inherited: _Rules, endings: tuple[str, ...]) -> Iterator[str]:
    """Paths are plain text here, since making each a `Path` takes longer than all the rest."""
    stack = [(top, inherited)]
    while stack:
        folder, rules = stack.pop()
        entries = {entry.name: entry for entry in os.scandir(folder)}
        if "pyvenv.cfg" in entries and folder != top:
            continue
        if ".gitignore" in entries:
            rules = rules + _read_rules(Path(folder), ".gitignore")
        below = []
        for name, entry in sorted(entries.items()):
            if name.startswith("."):
                continue
            if entry.is_dir(follow_symlinks=False):
                if name not in _INSTALLED and not _is_ignored(entry.path, True, rules):
                    below.append((entry.path, rules))
            elif name.lower().endswith(endings) and not _is_ignored(entry.path, False, rules):
                yield from [entry.path] * entry.is_file(follow_symlinks=False)
        stack += reversed(below)


def _rules_above(folder: Path, excludes: Path | None) -> _Rules:
    root = next((p for p in (folder, *folder.parents) if (p / ".git").exists()), folder)
    rules = _read_rules(root, str(excludes.absolute())) if excludes else []
    rules += _read_rules(root, ".git/info/exclude")
    for parent in reversed(folder.parents):
        if parent.is_relative_to(root):
            rules += _read_rules(parent, ".gitignore")
    # Someone who names an ignored folder wants its files.
    return [] if folder != root and _is_ignored(str(folder), True, rules) else rules


def _read_rules(folder: Path, name: str) -> _Rules:
    if not (path := folder / name).is_file():
        return []
    from pathspec import GitIgnoreSpec

    try:
        lines = path.read_text("utf-8-sig", "replace").splitlines()
        return [(str(folder), GitIgnoreSpec.from_lines(lines))]
    except ValueError as error:
        raise BadInput(Message("attachments.bad_gitignore", path=path, cause=error)) from None


def _within(path: str, folder: str) -> str:
    return path[len(folder) :].replace(os.sep, "/").lstrip("/")


def _is_ignored(path: str, is_folder: bool, rules: _Rules) -> bool:
    for folder, patterns in reversed(rules):
        found = patterns.check_file(_within(path, folder) + "/" * is_folder)
        if found.include is not None:
            return found.include
    return False
