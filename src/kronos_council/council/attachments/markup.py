"""Word documents and web pages, as Markdown."""

import re
import zipfile
from io import BytesIO

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from kronos_council.core.errors import BadInput
from kronos_council.core.messages import Message
from kronos_council.council.attachments.upload import check_unpacked_size

MAX_TAGS = 300_000
"""They, and not the bytes, decide how long a document takes to read."""
_NO_TEXT = "script, style, noscript, template, svg, iframe, button, [hidden]"
_FURNITURE = "nav, footer, dialog, [role=navigation], [role=banner], [role=contentinfo]"


def read_word(name: str, content: bytes) -> str:
    import mammoth  # type: ignore[import-untyped]

    try:
        archive = zipfile.ZipFile(BytesIO(content))
        # Pictures, which are never unpacked, hardly compress, so they are well under this.
        check_unpacked_size(name, sum(part.file_size for part in archive.infolist()))
        _check_tags(name, *(archive.read(n) for n in archive.namelist() if n.endswith(".xml")))
        html = mammoth.convert_to_html(
            BytesIO(content), convert_image=lambda _: [], style_map="comment-reference => sup"
        ).value
        return _markdown(BeautifulSoup(html, "html.parser"))
    except BadInput:
        raise
    except Exception:  # zip, XML and mammoth each have errors of their own
        raise BadInput(Message("attachments.damaged", name=name, format="Word")) from None


def main_text(name: str, html: bytes, encoding: str | None) -> str:
    """What a page marks as its content, or else all but its menus and margins."""
    _check_tags(name, html)
    page = BeautifulSoup(html, "html.parser", from_encoding=encoding)
    articles = page.select("article")
    main = page.select_one("main, [role=main]") or (articles[0] if len(articles) == 1 else None)
    margins = "" if main else ", head, body > header, aside"
    for element in (main or page).select(f"{_NO_TEXT}, {_FURNITURE}{margins}"):
        element.extract()
    try:
        text = _markdown(main or page)
    except RecursionError:
        raise BadInput(Message("attachments.damaged", name=name, format="HTML")) from None
    if not text:
        raise BadInput(Message("attachments.blank_page", name=name))
    return text


def _check_tags(name: str, *parts: bytes) -> None:
    if sum(part.count(b"<") for part in parts) > MAX_TAGS:
        raise BadInput(Message("attachments.too_many_tags", name=name, limit=MAX_TAGS))


def _markdown(element: Tag) -> str:
    converter = MarkdownConverter(
        heading_style="ATX",
        strip=["a", "img"],
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
    )
    return re.sub(r"\n{3,}", "\n\n", converter.convert_soup(element)).strip()
