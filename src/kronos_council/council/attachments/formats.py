"""From one file's bytes to its text, by its format."""

from pathlib import PurePosixPath
from textwrap import indent

from kronos_council.core.debate_setup import PAGE_MARK, Attachment
from kronos_council.core.errors import BadInput
from kronos_council.core.messages import Message
from kronos_council.core.model import most_tokens
from kronos_council.core.notebooks import cells
from kronos_council.core.text import one_line, unmarked
from kronos_council.council.attachments.plain_text import decode, visible
from kronos_council.council.attachments.upload import (
    MAX_FILE_BYTES,
    NotText,
    Upload,
    check_text_size,
)

MAX_NAME_CHARACTERS = 255

# Formats that are not read, under the one to save them in.
_SAVE_AS = {
    "CSV": (".xlsx", ".xlsm", ".xls", ".ods", ".numbers", ".parquet"),
    "PDF": (".pptx", ".ppt", ".odp", ".hwp", ".hwpx", ".epub"),
    "Word (.docx)": (".doc", ".rtf", ".odt", ".pages"),
}


def read_upload(upload: Upload) -> tuple[Attachment, list[Message]]:
    name, content = one_line(unmarked(upload.name)) or "attachment", upload.content
    if len(name) > MAX_NAME_CHARACTERS:
        raise BadInput(Message("attachments.long_name", limit=MAX_NAME_CHARACTERS))
    suffix = _suffix(name, content)
    for way_out, suffixes in _SAVE_AS.items():
        if suffix in suffixes:
            raise NotText(Message("attachments.format", name=name, suffix=suffix, save_as=way_out))
    if len(content) > MAX_FILE_BYTES:
        raise BadInput(Message("attachments.too_large", name=name, limit=MAX_FILE_BYTES))
    notices: list[Message] = []
    unread: tuple[int, ...] = ()
    if suffix == ".pdf":
        from kronos_council.council.attachments.pdf import read_pdf

        pages, unread = read_pdf(name, content)
        text = "\n".join(f"{PAGE_MARK}\n{visible(page)}".rstrip("\n") for page in pages)
    elif suffix == ".docx":
        from kronos_council.council.attachments.markup import read_word

        text = visible(read_word(name, content))
    elif suffix == ".ipynb":
        text = visible(_notebook(name, content))
    else:
        text, notices = decode(name, content)
        text = visible(text) if text.strip() else ""
    if not text.strip():
        raise NotText(Message("attachments.empty", name=name))
    check_text_size(name, most_tokens(text))
    return Attachment(name=name, text=text, unread_pages=unread), notices


def _suffix(name: str, content: bytes) -> str:
    """What comes through a pipe or from an address may have no name to go by."""
    if content.startswith(b"%PDF-"):
        return ".pdf"
    if content.startswith(b"{\\rtf"):
        return ".rtf"
    if content.startswith(b"PK\3\4") and b"word/document.xml" in content:
        return ".docx"
    if content.lstrip().startswith(b"{") and b'"nbformat":' in content and "." not in name:
        return ".ipynb"
    return PurePosixPath(name).suffix.lower()


def _notebook(name: str, content: bytes) -> str:
    """Python in the percent format of editors, so that its code can be scanned as it stands."""
    try:
        found = cells(content)
    except ValueError:
        raise BadInput(Message("attachments.damaged", name=name, format="Jupyter")) from None
    parts = []
    for number, cell in enumerate(found, 1):
        if cell.kind != "code":
            parts.append(f"# %% [{cell.kind}] cell {number}\n{indent(cell.source, '# ')}")
        elif cell.source.strip():
            output = f"\n# Output:\n{indent(cell.output, '# ')}" if cell.output else ""
            parts.append(f"# %% cell {number}\n{cell.source.rstrip()}{output}")
    return "\n\n".join(parts)
