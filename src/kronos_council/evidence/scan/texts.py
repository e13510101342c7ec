"""Scripts, notebooks and pieces of code, as one text of Python that knows where its lines were."""

import json
import re
from collections.abc import Iterable
from importlib.util import decode_source
from textwrap import dedent
from typing import NamedTuple

from kronos_council.evidence.code.parsing import parse

_MAGIC = re.compile(r"(?m)^([ \t]*(?:\w[\w, ]*=[ \t]*(?=[%!]))?)(?:[%!?].*|[\w.]+\?{1,2})$")
_TIMED = re.compile(r"(?m)^([ \t]*)%time +(?=\w)")
_OTHER_LANGUAGE = re.compile(r"\s*%%(?!time|capture|prun)")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_FENCED = re.compile(r"(?ms)^[ \t]*(`{3,}|~{3,})[ \t]*(\w*)[^\n]*\n(.*?)(?:^[ \t]*\1|\Z)")
_PYTHON_FENCES = ("", "py", "python", "python3", "pycon", "ipython", "diff")

Place = tuple[int | None, int]
"""A cell, if it is a notebook's, and a line."""


class Code(NamedTuple):
    text: str
    places: list[Place] | None = None
    """For each line, if the text is not the file itself."""
    is_whole: bool = True
    """False if some of the file is not Python, and was left out."""
    is_excerpt: bool = False
    """Its imports may be elsewhere."""

    def place(self, line: int) -> Place:
        return self.places[line - 1] if self.places else (None, line)


class Piece(NamedTuple):
    text: str | None
    """None if it could not be read."""
    cell: int | None = None
    line: int = 1


def decoded(content: bytes | str | None) -> str:
    """A diff or a list of requirements, which PowerShell writes in UTF-16 and git may colour."""
    if isinstance(content, bytes):
        content = content.decode(json.detect_encoding(content), "replace")
    return _COLOUR.sub("", content or "").removeprefix("\ufeff")


def code_in(name: str, content: bytes | str) -> Code | None:
    try:
        text = decode_source(content) if isinstance(content, bytes) else content
    except (SyntaxError, UnicodeError, LookupError):
        return None
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if not name.lower().endswith(".ipynb"):
        return Code(text)
    if not text.lstrip().startswith("{"):  # an attached notebook is a script already
        return Code(_without_magics(text))
    from kronos_council.core.notebooks import cells

    try:
        numbered = list(enumerate(cells(text), 1))
    except ValueError:
        return None
    return joined(
        Piece(_runnable(cell.source.replace("\r\n", "\n")), number)
        for number, cell in numbered
        if cell.kind == "code" and not _OTHER_LANGUAGE.match(cell.source)
    )


def code_blocks(markdown: str) -> Code:
    pieces = []
    for block in _FENCED.finditer(markdown):
        if (language := block[2].lower()) in _PYTHON_FENCES:
            text = dedent(block[3])
            if language == "diff":
                text = re.sub(r"(?m)^(?:[-@].*|\+\+\+.*|[+ ])", "", text)
            elif text.startswith(">>>"):
                text = "\n".join(n[4:] * n.startswith((">>>", "...")) for n in text.split("\n"))
            pieces.append(Piece(_runnable(text), None, markdown.count("\n", 0, block.start(3)) + 1))
    return joined(pieces)._replace(is_excerpt=True)


def joined(pieces: Iterable[Piece]) -> Code:
    lines: list[str] = []
    places: list[Place] = []
    is_whole = True
    for text, cell, first in pieces:
        is_whole &= text is not None
        own = text.split("\n") if text else []
        lines += own
        places += ((cell, first + number) for number in range(len(own)))
    return Code("\n".join(lines), places, is_whole)


def _runnable(source: str) -> str | None:
    text = _without_magics(dedent(source))
    return text if parse(text) else None


def _without_magics(text: str) -> str:
    return text if parse(text) else _MAGIC.sub(r"\1...", _TIMED.sub(r"\1", text))
