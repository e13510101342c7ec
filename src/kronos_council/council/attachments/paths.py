"""Files and folders on this machine."""

import os
import subprocess
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from kronos_council.core.debate_setup import Attachment
from kronos_council.core.errors import BadInput
from kronos_council.core.files import user_path
from kronos_council.core.folders import cannot_read, files_in
from kronos_council.core.messages import Message
from kronos_council.council.attachments.formats import read_upload
from kronos_council.council.attachments.plain_text import decode
from kronos_council.council.attachments.secrets import looks_secret
from kronos_council.council.attachments.upload import (
    MAX_ATTACHMENTS,
    MAX_FILE_BYTES,
    NotText,
    Upload,
)

MAX_FOLDER_FILES = 5_000
_SAMPLE_BYTES = 2048
_NAMES_SHOWN = 5


def names_of(paths: Iterable[Path]) -> dict[Path, str]:
    """The path from the working folder. Outside it, as little as tells namesakes apart."""
    here = Path.cwd()
    whole = {path: Path(os.path.abspath(path)) for path in paths}  # noqa: PTH100 (links stay)
    names = {}
    for path, full in whole.items():
        namesakes = [
            o.parent for o in whole.values() if (o.name, o.drive) == (full.name, full.drive)
        ]
        inside = full.is_relative_to(here) and not (path.is_absolute() and len(namesakes) == 1)
        names[path] = full.relative_to(here if inside else os.path.commonpath(namesakes)).as_posix()
    return names


def load(path: Path, name: str, most: int = MAX_FILE_BYTES + 1) -> Upload:
    try:
        with path.open("rb") as file:
            return Upload(name, file.read(most))
    except OSError as error:
        raise cannot_read(error) from None


def read_folder(folder: Path, name: str) -> tuple[list[Attachment], list[Message]]:
    paths = list(islice(files_in(folder, _users_excludes(folder)), MAX_FOLDER_FILES + 1))
    if len(paths) > MAX_FOLDER_FILES:
        raise BadInput(Message("attachments.huge_folder", name=name, limit=MAX_FOLDER_FILES))
    found = {(name / path.relative_to(folder)).as_posix(): path for path in paths}
    texts = {file: path for file, path in found.items() if _starts_as_text(path)}
    check_count({file: path.stat().st_size for file, path in texts.items()})
    taken, notices, secret = {}, [], []
    for file, path in texts.items():
        try:
            attachment, said = read_upload(load(path, file))
        except NotText:
            continue
        if looks_secret(file, attachment.text):
            secret.append(file)
        else:
            taken[file] = attachment
            notices += said
    if not taken:
        raise BadInput(Message("attachments.empty_folder", name=name))
    others = [file for file in found if file not in taken and file not in secret]
    lists = {
        "attachments.folder_gave": list(taken),
        "attachments.left_out_secret": secret,
        "attachments.left_out_other": others[:_NAMES_SHOWN] + ["…"] * (len(others) > _NAMES_SHOWN),
    }
    listed = [
        Message(code, name=name, files=", ".join(files)) for code, files in lists.items() if files
    ]
    return list(taken.values()), listed + notices


def _users_excludes(folder: Path) -> Path:
    """What the user has git ignore in every project, which is often private."""
    with suppress(OSError, subprocess.SubprocessError):  # There is no git, or no such setting.
        ask = ["git", "-C", os.fspath(folder), "config", "--path", "core.excludesFile"]
        named = subprocess.run(ask, capture_output=True, check=True, timeout=5).stdout
        return folder / os.fsdecode(named.strip())
    return user_path(os.environ.get("XDG_CONFIG_HOME") or "~/.config") / "git" / "ignore"


def check_count(sizes: Mapping[str, int]) -> None:
    if len(sizes) > MAX_ATTACHMENTS:
        raise BadInput(
            Message(
                "attachments.too_many",
                count=len(sizes),
                limit=MAX_ATTACHMENTS,
                files=largest(sizes),
            )
        )


def largest(sizes: Mapping[str, int]) -> str:
    names = sorted(sizes, key=sizes.__getitem__, reverse=True)[:_NAMES_SHOWN]
    return ", ".join(f"{name} ({sizes[name]:,} B)" for name in names)


def _starts_as_text(path: Path) -> bool:
    sample = load(path, path.name, _SAMPLE_BYTES)
    try:
        return bool(decode(sample.name, sample.content)[0]) and path.suffix.lower() != ".pdf"
    except NotText:
        return False
