"""Reading the files that a debate is about. Each is taken whole or refused."""

import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass
from io import BytesIO

from kronos_council.core.debate_setup import Attachment
from kronos_council.core.errors import BadInput
from kronos_council.core.files import user_path
from kronos_council.core.model import most_tokens
from kronos_council.core.text import one_line, printable, unmarked

MAX_ATTACHMENTS = 10
MAX_FILE_BYTES = 5_000_000
MAX_TEXT_BYTES = 200_000
MAX_PDF_PAGES = 300
MAX_NAME_CHARACTERS = 255


@dataclass(frozen=True, slots=True)
class Upload:
    """A file that is already in memory."""

    name: str
    content: bytes


File = str | os.PathLike[str] | Upload


def read_attachments(
    files: Iterable[File], inherited: Iterable[Attachment] = ()
) -> tuple[Attachment, ...]:
    """A follow-up keeps the `inherited` files, unless a new one has the same name."""
    given = list(files)
    _check_count(len(given))
    new = list(dict.fromkeys(_read(_load(file, given)) for file in given))
    names = {file.name for file in new}
    every = (*(file for file in inherited if file.name not in names), *new)
    _check_count(len(every))
    _check_size("The attachments hold", sum(most_tokens(file.text) for file in every))
    return every


def _check_count(count: int) -> None:
    if count > MAX_ATTACHMENTS:
        raise BadInput(f"A debate takes up to {MAX_ATTACHMENTS} files, not {count}. Attach fewer.")


def _check_size(subject: str, size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise BadInput(
            f"{subject} {size:,} bytes of text or more; a debate takes up to {MAX_TEXT_BYTES:,}."
            " Attach the part that matters."
        )


def _load(file: File, beside: list[File]) -> Upload:
    if isinstance(file, Upload):
        return file
    path = user_path(file)
    paths = {user_path(other).absolute() for other in beside if not isinstance(other, Upload)}
    namesakes = [other for other in paths if other.name == path.absolute().name]
    # Files of one name keep as much of their paths as tells them apart.
    folder = os.path.commonpath([other.parent for other in namesakes])
    try:
        with path.open("rb") as opened:
            return Upload(
                path.absolute().relative_to(folder).as_posix(), opened.read(MAX_FILE_BYTES + 1)
            )
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}. Give the path of a file.") from None


def _read(upload: Upload) -> Attachment:
    name = one_line(unmarked(upload.name)) or "attachment"
    if len(name) > MAX_NAME_CHARACTERS:
        raise BadInput(f"A file's name takes up to {MAX_NAME_CHARACTERS} characters. Rename it.")
    if len(upload.content) > MAX_FILE_BYTES:
        raise BadInput(
            f"{name} is over the limit of {MAX_FILE_BYTES:,} bytes. Attach the part that matters."
        )
    is_pdf = upload.content.startswith(b"%PDF-") or name.lower().endswith(".pdf")
    text, unread = _pdf(name, upload.content) if is_pdf else (_text(name, upload.content), ())
    _check_size(f"{name} holds", most_tokens(text))
    if not (text := printable("\n".join(text.splitlines())).strip("\n").rstrip()):
        raise BadInput(f"{name} is empty. Attach a file with text in it.")
    return Attachment(name=name, text=text, unread_pages=unread)


def _text(name: str, content: bytes) -> str:
    try:
        if b"\0" not in content:
            return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        pass
    raise BadInput(
        f"{name} is a binary file, or text in an encoding other than UTF-8."
        " Attach a PDF, or text saved as UTF-8."
    )


def _pdf(name: str, content: bytes) -> tuple[str, tuple[int, ...]]:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # its complaints are not the user's
    pages: list[str] = []
    try:
        reader = PdfReader(BytesIO(content))
        if reader.is_encrypted and not reader.decrypt(""):
            raise BadInput(f"{name} is encrypted. Attach a copy without the password.")
        if len(reader.pages) > MAX_PDF_PAGES:
            raise BadInput(f"{name} has over {MAX_PDF_PAGES} pages. Attach the pages that matter.")
        for page in reader.pages:
            pages.append(page.extract_text().strip())
            _check_size(f"{name} holds", sum(map(most_tokens, pages)))
    except BadInput:
        raise
    except Exception:  # pypdf lets errors of many kinds out of a damaged file
        raise BadInput(f"{name} is damaged, or not a PDF. Export it again.") from None
    unread = tuple(number for number, text in enumerate(pages, 1) if not text)
    if 2 * len(unread) > len(pages):
        raise BadInput(
            f"{name} looks scanned: {len(unread)} of its {len(pages)} pages hold no text."
            " Run it through OCR, or attach its text."
        )
    return "\n\n".join(filter(None, pages)), unread
