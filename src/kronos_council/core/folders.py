"""The files of a folder that belong to its project."""

import os
from collections.abc import Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from kronos_council.core.errors import BadInput, os_cause
from kronos_council.core.messages import Message

_INSTALLED = ("node_modules", "__pycache__", "site-packages")

# Each set of patterns with the folder that it is relative to, outermost first.
_Rules = list[tuple[Path, GitIgnoreSpec]]


def files_in(folder: Path, excludes: Path | None = None) -> Iterator[Path]:
    """In a fixed order, without what git ignores, hidden files, links and installed packages.

    `excludes` is a file of more patterns, which the project's own outrank.
    """
    real = folder.resolve()
    try:
        for path in _walk(real, _rules_above(real, excludes)):
            yield folder / path.relative_to(real)
    except OSError as error:
        raise cannot_read(error) from None


def cannot_read(error: OSError) -> BadInput:
    return BadInput(Message("attachments.cannot_read", path=error.filename, cause=os_cause(error)))


def _walk(folder: Path, inherited: _Rules) -> Iterator[Path]:
    stack = [(folder, inherited)]
    while stack:
        folder, rules = stack.pop()
        rules = rules + _read_rules(folder, ".gitignore")
        below = []
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            path, is_folder = Path(entry.path), entry.is_dir(follow_symlinks=False)
            if entry.name.startswith(".") or _is_ignored(path, is_folder, rules):
                continue
            if entry.is_file(follow_symlinks=False):
                yield path
            elif is_folder and entry.name not in _INSTALLED and not (path / "pyvenv.cfg").exists():
                below.append((path, rules))
        stack += reversed(below)


def _rules_above(folder: Path, excludes: Path | None) -> _Rules:
    root = next((p for p in (folder, *folder.parents) if (p / ".git").exists()), folder)
    rules = _read_rules(root, str(excludes.absolute())) if excludes else []
    rules += _read_rules(root, ".git/info/exclude")
    for parent in reversed(folder.parents):
        if parent.is_relative_to(root):
            rules += _read_rules(parent, ".gitignore")
    # Someone who names an ignored folder wants its files.
    return [] if folder != root and _is_ignored(folder, True, rules) else rules


def _read_rules(folder: Path, name: str) -> _Rules:
    if not (path := folder / name).is_file():
        return []
    try:
        lines = path.read_text("utf-8-sig", "replace").splitlines()
        return [(folder, GitIgnoreSpec.from_lines(lines))]
    except ValueError as error:
        raise BadInput(Message("attachments.bad_gitignore", path=path, cause=error)) from None


def _is_ignored(path: Path, is_folder: bool, rules: _Rules) -> bool:
    for folder, patterns in reversed(rules):
        found = patterns.check_file(path.relative_to(folder).as_posix() + "/" * is_folder)
        if found.include is not None:
            return found.include
    return False
