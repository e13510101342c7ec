"""The new side of a unified diff."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from kronos_council.evidence.code.parsing import parse
from kronos_council.evidence.scan.texts import Code, Piece, joined

_START = re.compile(r"(?m)^--- .*\n\+\+\+ .*\n@@ -\d|^diff --git ")
_HUNK = re.compile(r"@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_CONTEXT_LINES = 3


class Hunk(NamedTuple):
    first: int
    lines: list[str]


class Change(NamedTuple):
    name: str
    hunks: list[Hunk]
    added: set[int]

    def is_in(self, text: str) -> bool:
        """Whether this is the file as the diff leaves it."""
        lines = text.split("\n")
        return all(lines[first - 1 : first - 1 + len(new)] == new for first, new in self.hunks)

    def excerpt(self) -> Code:
        """As much of the file as the diff itself shows."""
        return joined(map(self._piece, self.hunks))._replace(is_excerpt=True)

    def _piece(self, hunk: Hunk) -> Piece:
        """A hunk may begin and end in the middle of a block or of a statement."""
        first, lines = hunk
        for start, dropped in product(range(_CONTEXT_LINES + 1), repeat=2):
            end = len(lines) - dropped
            cut = (*range(first, first + start), *range(first + end, first + len(lines)))
            if self.added.isdisjoint(cut):
                heads = _heads(lines[start:end])
                for text in _completed([*heads, *lines[start:end]]):
                    if parse(text):
                        return Piece(text, None, first + start - len(heads))
        return Piece(None if self.added.intersection(range(first, first + len(lines))) else "")


def is_diff(text: str) -> bool:
    return _START.search(text) is not None


def changes(diff: str) -> list[Change]:
    found: list[Change] = []
    old = new = 0  # the lines that the hunk has yet to show, of each side
    for line in diff.removeprefix("\ufeff").replace("\r\n", "\n").split("\n"):
        if (old > 0 or new > 0) and line[:1] in ("", " ", "+", "-", "\\"):
            first, lines = found[-1].hunks[-1]
            if line[:1] == "+":
                found[-1].added.add(first + len(lines))
            if line[:1] in ("", " ", "+"):
                lines.append(line[1:])
                new -= 1
            old -= line[:1] in ("", " ", "-")
        elif line.startswith("+++ "):
            found.append(Change(_name(line[4:]), [], set()))
        elif found and (hunk := _HUNK.match(line)):
            old, new = int(hunk[1] or 1), int(hunk[3] or 1)
            found[-1].hunks.append(Hunk(int(hunk[2]), []))
    return [change for change in found if change.added]


def _name(header: str) -> str:
    name = header.partition("\t")[0].strip()
    if name.startswith('"'):  # git writes bytes that are not ASCII in octal
        octal = re.compile(rb"\\([0-3][0-7]{2})")
        raw = octal.sub(lambda match: bytes([int(match[1], 8)]), name.strip('"').encode())
        name = raw.decode(errors="replace")
    return re.sub(r"^[bwi]/", "", name)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _heads(lines: list[str]) -> list[str]:
    """Lines that open the blocks which these are in."""
    heads: list[str] = []
    inner: str | None = None
    for line in (line for line in [*lines, "pass"] if line.strip()[:1] not in ("", "#")):
        if inner is None or len(_indent(line)) < len(inner):
            word = re.match(r"\s*(except|finally|else|elif)?", line)[1]  # type: ignore[index]
            head = "try:" if word in ("except", "finally") else "if _:" if word else "def _():"
            if inner is not None or word:
                heads.insert(0, _indent(line) + head + " pass" * (inner is None))
            inner = _indent(line)
    return heads


def _completed(lines: list[str]) -> Iterator[str]:
    text = "\n".join(lines).rstrip()
    yield text
    yield f"{text} pass"
    # The handlers are out of sight, so they may be the ones that provide for a change.
    if tries := [line for line in lines if line.strip() == "try:"]:
        yield f"{text}\n{_indent(tries[-1])}except (ImportError, AttributeError, TypeError): pass"
