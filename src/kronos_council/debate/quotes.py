"""Finding quoted words where they really stand: in a file, or in a turn."""

import re
from array import array
from collections.abc import Iterable, Iterator
from functools import cached_property
from string import ascii_lowercase, ascii_uppercase

from kronos_council.core.debate_setup import Attachment
from kronos_council.core.turns import Turn
from kronos_council.core.verdicts import Quote

MIN_QUOTE_CHARACTERS = 8
_MIN_CODE_CHARACTERS = 4  # as in "x > 0"
_MIN_CLAIMED_WORDS = 3  # fewer, in plain quotation marks, are a name or irony
_MOST_PLACES = 200

# Spacing, backticks, letter case and the style of quotation marks are not what a quote gets wrong.
_IGNORED, _KEPT = re.compile(r"[\s`]+"), re.compile(r"[^\s`]")
_FOLDED = str.maketrans(ascii_uppercase + "“”‘’", ascii_lowercase + "\"\"''")
# Neither end may fall inside a word or a number: "lose 3" is no quote of "lose 3.5%".
_INSIDE = re.compile(r"(?<=[A-Za-z0-9])(?=[A-Za-z0-9]|['’]t\b|[.,]\d)|(?<=\d[.,])(?=\d)")
_DIFF_MARK = re.compile(r"^[-+]", re.M)
_QUOTED = re.compile(
    r"(?s:(`{3,}).*?\1)|«(?P<marked>[^«»]+)»|`(?P<code>[^`\n]+)`|[\"“](?P<plain>[^\"“”«\n]+)[\"”]"
)


def _folded(text: str) -> str:
    return _IGNORED.sub("", text).translate(_FOLDED)


class _Source:
    def __init__(self, text: str) -> None:
        self._text, self._folded = text, _folded(text)

    @cached_property
    def _offsets(self) -> "array[int]":
        return array("I", (kept.start() for kept in _KEPT.finditer(self._text)))

    def spans(self, words: str) -> Iterator[tuple[int, int]]:
        wanted, at = _folded(words), -1
        for _ in range(_MOST_PLACES if wanted else 0):
            if (at := self._folded.find(wanted, at + 1)) < 0:
                return
            start, end = self._offsets[at], self._offsets[at + len(wanted) - 1] + 1
            if not _INSIDE.match(self._text, start) and not _INSIDE.match(self._text, end):
                yield start, end


def _readings(quote: str) -> list[str]:
    """As given, and then without the marks that a quoter puts around it."""
    bare = quote.strip("\"'“”‘’«» ")
    given = dict.fromkeys([quote.strip(), bare, bare.strip(" .…,")])
    return [
        words
        for words in given
        if len(words)
        >= (_MIN_CODE_CHARACTERS if re.search("[=<>(]", words) else MIN_QUOTE_CHARACTERS)
    ]


def _excerpt(text: str, start: int, end: int) -> str:
    """With the backticks and the full stop that belong to it."""
    if text.count("`", text.rfind("\n", 0, start) + 1, start) % 2 and text[start - 1] == "`":
        start -= 1
    if text.count("`", start, end) % 2:
        start, end = (
            (start, end + 1) if text.startswith("`", end) else (start + (text[start] == "`"), end)
        )
    return text[start : end + (text[end : end + 2].rstrip() == ".")]


def in_turns(quote: str, turns: Iterable[Turn]) -> Quote | None:
    sources = [(turn, _Source(turn.text)) for turn in turns]
    for words in _readings(quote):
        for turn, source in sources:
            for span in source.spans(words):
                return Quote(text=_excerpt(turn.text, *span), seat=turn.seat, round=turn.round)
    return None


class Files:
    def __init__(self, attachments: Iterable[Attachment]) -> None:
        self._attachments = attachments

    @cached_property
    def _sources(self) -> list[tuple[Attachment, _Source, bool]]:
        sources = []
        for file in self._attachments:
            is_diff = "\n@@ " in file.text
            sources.append((file, _Source(file.text), is_diff))
            if is_diff:  # several lines of one are quoted without their marks
                sources.append((file, _Source(_DIFF_MARK.sub(" ", file.text)), is_diff))
        return sources

    def find(self, quote: str) -> Quote | None:
        """The file's own words. In a diff, a line that stays comes before one that is removed."""
        for words in _readings(quote):
            removed = None
            for file, source, is_diff in self._sources:
                for start, end in source.spans(words):
                    line = file.text.count("\n", 0, start) + 1
                    found = Quote(
                        text=_excerpt(file.text, start, end),
                        attachment=file.name,
                        line=line,
                        page=file.page_at(start),
                    )
                    if not is_diff or file.text[file.text.rfind("\n", 0, start) + 1] != "-":
                        return found
                    removed = removed or found
            if removed:
                return removed
        return None

    def check(self, speech: str, start: int, elsewhere: str) -> tuple[list[Quote], list[str]]:
        """The quotes that end after `start`: those found, and those not.

        Inline code may be a proposal, and plain quotation marks may hold what was said
        `elsewhere`, so neither of those is reported as missing.
        """
        found, unfound = [], []
        for match in _QUOTED.finditer(speech) if self._attachments else ():
            kind, words = match.lastgroup, match[match.lastgroup or 0].strip()
            is_name = kind == "code" and " " not in words
            if not kind or match.end() <= start or is_name or not _readings(words):
                continue
            if quote := self.find(words):
                found.append(quote)
            elif kind == "marked" or (kind == "plain" and len(words.split()) >= _MIN_CLAIMED_WORDS):
                said = _folded(elsewhere)
                if kind == "marked" or not any(_folded(w) in said for w in _readings(words)):
                    unfound.append(words)
        return [*dict.fromkeys(found)], [*dict.fromkeys(unfound)]
