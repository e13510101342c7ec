"""The files that a debate is about. Each is taken whole, or refused, or named as left out."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from kronos_council.core.debate_setup import Attachment
from kronos_council.core.errors import BadInput
from kronos_council.core.files import user_path
from kronos_council.core.messages import Message
from kronos_council.core.model import most_tokens
from kronos_council.council.attachments.upload import (
    MAX_ATTACHMENTS,
    MAX_FILE_BYTES,
    MAX_TEXT_BYTES,
    Upload,
)

__all__ = ["MAX_ATTACHMENTS", "MAX_FILE_BYTES", "Attached", "File", "Upload", "read_attachments"]

File = str | os.PathLike[str] | Upload
"""A path, a folder or an https address; or, from a client, only ever an `Upload`."""


class Attached(NamedTuple):
    files: tuple[Attachment, ...] = ()
    notices: tuple[Message, ...] = ()
    """To be shown before anything is sent."""


def read_attachments(files: Iterable[File], inherited: Sequence[Attachment] = ()) -> Attached:
    """A follow-up keeps the `inherited` files, unless a new one has the same name."""
    from kronos_council.council.attachments import paths

    given = [_as_source(file) for file in files]
    if len(given) > MAX_ATTACHMENTS:
        raise BadInput(
            Message("attachments.too_many_named", count=len(given), limit=MAX_ATTACHMENTS)
        )
    names = paths.names_of(source for source in given if isinstance(source, Path))
    read: list[Attachment] = []
    notices: list[Message] = []
    for source in given:
        found, said = _read(source, names)
        read += found
        notices += said
    new = _told_apart(read)
    every = _told_apart(file for file in inherited if not file.in_doubt)
    if doubted := [file.name for file in inherited if file.in_doubt and file.name not in new]:
        notices.append(Message("attachments.in_doubt", names=", ".join(doubted)))
    notices += (
        Message("attachments.replaced", name=name)
        for name, file in new.items()
        if every.get(name, file) != file
    )
    every |= new
    sizes = {name: most_tokens(file.text) for name, file in every.items()}
    paths.check_count(sizes)
    if (size := sum(sizes.values())) > MAX_TEXT_BYTES:
        raise BadInput(
            Message(
                "attachments.too_much", size=size, limit=MAX_TEXT_BYTES, files=paths.largest(sizes)
            )
        )
    notices += (
        Message("attachments.unread_pages", name=name, pages=", ".join(map(str, file.unread_pages)))
        for name, file in every.items()
        if file.unread_pages
    )
    return Attached(tuple(every.values()), tuple(notices))


def _as_source(file: File) -> Upload | Path | str:
    """Only an address stays a string."""
    if isinstance(file, Upload) or (isinstance(file, str) and re.match(r"\s*\w{2,}://", file)):
        return file
    return user_path(file)


def _read(
    source: Upload | Path | str, names: dict[Path, str]
) -> tuple[list[Attachment], list[Message]]:
    from kronos_council.council.attachments import formats, paths

    if isinstance(source, str):
        from kronos_council.council.attachments.addresses import fetch

        source = fetch(source)
    elif isinstance(source, Path):
        if os.path.isdir(source):  # noqa: PTH112 (it never raises, so opening names the cause)
            return paths.read_folder(source, names[source])
        source = paths.load(source, names[source])
    file, notices = formats.read_upload(source)
    return [file], notices


def _told_apart(files: Iterable[Attachment]) -> dict[str, Attachment]:
    """Different files of one name are numbered: `README.md`, `README (2).md`."""
    named: dict[str, Attachment] = {}
    for file in dict.fromkeys(files):
        (stem, suffix), name, number = os.path.splitext(file.name), file.name, 1  # noqa: PTH122
        while name in named:
            number += 1
            name = f"{stem} ({number}){suffix}"
        named[name] = file.model_copy(update={"name": name})
    return named
