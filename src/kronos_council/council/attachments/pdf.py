"""The text of a PDF, with what was typed into its form."""

import logging
import re
from io import BytesIO
from itertools import accumulate
from typing import Any

from pypdf import PageObject, PdfReader
from pypdf.errors import DependencyError, LimitReachedError

from kronos_council.core.errors import BadInput
from kronos_council.core.messages import Message
from kronos_council.core.model import most_tokens
from kronos_council.council.attachments.upload import check_text_size, check_unpacked_size

MAX_PAGES = 300
_STAMP_WORDS = 25  # a scanner's header, a date and a page number come to fewer
_PAGE_NUMBER = re.compile(r"\W*(?:page|p\.)?\s*\d{1,3}\s*(?:(?:of|/)\s*\d+)?\s*쪽?\W*", re.I)


def read_pdf(name: str, content: bytes) -> tuple[list[str], tuple[int, ...]]:
    """Each page's text, and the numbers of the pages that have none of their own."""
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # its complaints are not the user's
    pages: list[str] = []
    pictured: list[bool] = []
    try:
        reader = PdfReader(BytesIO(content))
        if reader.is_encrypted and not reader.decrypt(""):
            raise BadInput(Message("attachments.encrypted", name=name))
        if len(reader.pages) > MAX_PAGES:
            raise BadInput(Message("attachments.too_many_pages", name=name, limit=MAX_PAGES))
        for size in accumulate(map(_unpacked_size, reader.pages)):
            check_unpacked_size(name, size)
        for page in reader.pages:
            text, is_picture = _printed(page)
            pages.append("\n".join(filter(None, [text, *_filled_in(page)])))
            pictured.append(is_picture)
            check_text_size(name, sum(map(most_tokens, pages)))
    except BadInput:
        raise
    except LimitReachedError:
        raise BadInput(Message("attachments.too_intricate", name=name)) from None
    except DependencyError:
        raise BadInput(Message("attachments.encrypted", name=name)) from None
    except Exception:  # pypdf lets errors of many kinds out of a damaged file
        raise BadInput(Message("attachments.damaged", name=name, format="PDF")) from None
    unread = _unread(pages, pictured)
    if 2 * len(unread) > len(pages):
        raise BadInput(
            Message("attachments.scanned", name=name, unread=len(unread), pages=len(pages))
        )
    return pages, unread


def _unpacked_size(page: PageObject) -> int:
    contents = page.get_contents()
    return 0 if contents is None else len(contents.get_data())


def _printed(page: PageObject) -> tuple[str, bool]:
    """Its text, and whether pictures cover most of it."""
    areas: list[float] = []

    def measure(operator: bytes, _: Any, matrix: list[float], __: Any) -> None:
        if operator in (b"Do", b"INLINE IMAGE"):  # a picture is a unit square, scaled
            areas.append(abs(matrix[0] * matrix[3] - matrix[1] * matrix[2]))

    text = page.extract_text(visitor_operand_before=measure).strip()
    return text, 2 * sum(areas) > page.mediabox.width * page.mediabox.height


def _filled_in(page: PageObject) -> list[str]:
    """Form fields and typed notes lie over the page, and are no part of its text."""
    lines = []
    for note in (reference.get_object() for reference in page.annotations or ()):
        field = note if "/T" in note or "/Parent" not in note else note["/Parent"]
        if note.get("/Subtype") == "/FreeText" and note.get("/Contents"):
            lines.append(str(note["/Contents"]))
        elif note.get("/Subtype") == "/Widget" and "/V" in field:
            value = field["/V"]
            choices = value if isinstance(value, list) else [value]
            if shown := ", ".join(c.removeprefix("/") for c in choices if isinstance(c, str)):
                lines.append(f"{field.get('/TU') or field.get('/T', '')}: {shown}")
    return list(dict.fromkeys(lines))


def _unread(pages: list[str], pictured: list[bool]) -> tuple[int, ...]:
    """A page is unread if all that it says could be a stamp or its number."""
    said = [{line for line in p.splitlines() if not _PAGE_NUMBER.fullmatch(line)} for p in pages]
    stamp = set.intersection(*said) if len(pages) > 1 else set()
    return tuple(
        number
        for number, (lines, is_picture) in enumerate(zip(said, pictured, strict=True), 1)
        if len(" ".join(lines).split()) < _STAMP_WORDS and (is_picture or lines <= stamp)
    )
