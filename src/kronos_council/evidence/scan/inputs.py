"""From paths, texts and diffs to the files that a scan reports on."""

import os
import posixpath
from collections.abc import Iterable, Iterator
from pathlib import Path

from kronos_council.core.errors import BadInput
from kronos_council.core.messages import Message
from kronos_council.core.text import one_line
from kronos_council.evidence.scan.declared import is_manifest
from kronos_council.evidence.scan.diffs import Change, changes, is_diff
from kronos_council.evidence.scan.project import (
    CODE_ENDINGS,
    Disk,
    Files,
    Target,
    folders_above,
    limit_for,
    path_of,
)
from kronos_council.evidence.scan.texts import code_in, decoded

MAX_FILES = 100_000
_DIFF_ENDINGS = (".diff", ".patch")


def from_disk(
    paths: Iterable[str | os.PathLike[str]], piped: bytes | None = None
) -> tuple[Files, list[Target]]:
    """`piped` is a diff of the working folder, or a script."""
    from kronos_council.core.folders import files_in

    asked = [Path(os.path.expanduser(path)) for path in paths]  # noqa: PTH111
    disk = Disk(map(path_of, asked))
    targets: list[Target] = []
    if piped is not None and is_diff(text := decoded(piped)):
        targets += _changed(text, disk, path_of(Path()))
    elif piped and piped.strip():
        targets.append(Target(path_of(Path("-")), "-"))
        disk.add(targets[0].path, piped)
    for path in asked:
        if path.is_dir():
            files = files_in(path, endings=CODE_ENDINGS)
            targets += (Target(path_of(file), file.as_posix()) for file in files)
        elif not path.is_file():
            raise BadInput(Message("scan.no_file", path=one_line(str(path))))
        elif path.suffix.lower() in _DIFF_ENDINGS:
            _require_within_limit(path.name, diff := disk.read(path_of(path)) or "")
            targets += _changed(decoded(diff), disk, path_of(Path()))
        elif path.suffix.lower() in CODE_ENDINGS or not is_manifest(path.name):
            targets.append(Target(path_of(path), path.as_posix()))
        if len(targets) > MAX_FILES:
            raise BadInput(Message("scan.too_many_files", limit=MAX_FILES))
    if not targets and piped is None and not any(p.suffix.lower() in _DIFF_ENDINGS for p in asked):
        raise BadInput(Message("scan.no_code"))
    return disk, list({target.path: target for target in targets}.values())


def from_texts(texts: Iterable[tuple[str, bytes | str]]) -> tuple[Files, list[Target]]:
    """A name with no ending is Python, unless it holds a diff. Other kinds of file are let be."""
    sent = [(name, _tidy(name), content) for name, content in texts]
    files = Files({path: content for _, path, content in sent})
    targets: list[Target] = []
    for name, path, content in sent:
        own = posixpath.basename(path).lower()
        if files.read(path) != content:
            raise BadInput(Message("scan.same_name", name=one_line(name)))
        _require_within_limit(name, content)
        if own.endswith(CODE_ENDINGS):
            targets.append(Target(path, name))
        elif own.endswith(_DIFF_ENDINGS) or ("." not in own and is_diff(decoded(content))):
            targets += _changed(decoded(content), files, "")
        elif "." not in own and not is_manifest(own):
            targets.append(Target(path, name))
    return files, list({target.path: target for target in targets}.values())


def _require_within_limit(name: str, content: bytes | str) -> None:
    if len(content) > (limit := limit_for(name)):
        raise BadInput(Message("scan.too_large", name=one_line(name), limit=limit))


def _changed(diff: str, files: Files, here: str) -> Iterator[Target]:
    for change in changes(diff):
        if change.name.lower().endswith(CODE_ENDINGS):
            yield _target(change, files, here)


def _target(change: Change, files: Files, here: str) -> Target:
    """The whole file says more than its diff does. Git names it from the top of the repository."""
    paths = [posixpath.join(folder, _tidy(change.name)) for folder in folders_above(here)]
    for path in paths:
        if (content := files.read(path)) is None:
            continue
        if path.lower().endswith(".ipynb"):  # its diff counts lines of JSON, not of cells
            return Target(path, change.name)
        if (code := code_in(path, content)) and change.is_in(code.text):
            return Target(path, change.name, change.added)
    return Target(paths[0], change.name, change.added, change.excerpt())


def _tidy(name: str) -> str:
    return posixpath.normpath("/" + name.replace("\\", "/")).lstrip("/")
