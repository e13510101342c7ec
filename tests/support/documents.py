"""Small documents, built in memory."""

import json
import zipfile
from io import BytesIO

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject, TextStringObject


def _dictionary(**entries):
    named = {k: NameObject(v) if isinstance(v, str) else v for k, v in entries.items()}
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in named.items()})


def pdf(*pages, password=None, scanned=False, fields=None):
    """A PDF with one line of text on each page."""
    writer, out = PdfWriter(), BytesIO()
    font = _dictionary(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
    for text in pages:
        page, content = writer.add_blank_page(600, 800), DecodedStreamObject()
        page[NameObject("/Resources")] = _dictionary(Font=_dictionary(F1=font))
        picture = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q " * scanned
        content.set_data(f"{picture}BT /F1 12 Tf 50 700 Td ({text}) Tj ET".encode())
        page.replace_contents(content.flate_encode())
    for name, value in (fields or {}).items():
        field = _dictionary(Subtype="/Widget", FT="/Tx")
        field[NameObject("/T")], field[NameObject("/V")] = map(TextStringObject, (name, value))
        writer.add_annotation(0, field)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(out)
    return out.getvalue()


def word(text, table=()):
    def paragraph(words):
        return f"<w:p><w:r><w:t>{words}</w:t></w:r></w:p>"

    rows = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in table)
    body = paragraph(text) + f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl>"
    space, out = "http://schemas.openxmlformats.org/wordprocessingml/2006/main", BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        document = f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>'
        archive.writestr("word/document.xml", document)
    return out.getvalue()


def notebook(*cells):
    """Each cell is its kind, its source and its outputs."""
    listed = [dict(zip(("cell_type", "source", "outputs"), cell, strict=True)) for cell in cells]
    return json.dumps({"cells": listed, "nbformat": 4}).encode()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
