"""Cutting speech into bubbles that can be read in their dwell, and the pace of the queue."""

import re
from itertools import pairwise
from unicodedata import east_asian_width

COLUMNS_PER_SECOND = 20
MIN_DWELL = 2.4
MAX_DWELL = 7.2
MAX_CODE_DWELL = 15.0
CATCH_UP_AFTER = 60.0
CATCH_UP_SPEED = 1.25

_SHORT = MIN_DWELL * COLUMNS_PER_SECOND
_LONG = round(MAX_DWELL * COLUMNS_PER_SECOND)
_CLAUSE_END = re.compile(r"[,;:—–] |[，、；：]")
_SENTENCE_END = re.compile(
    r"(?=[.!?؟।。！？])"  # rules out most places at once
    r"""(?:(?<![.!?؟।])[.!?؟।]++["'”’»)\]*_]*+\s++(?=\S)"""
    r"|(?<=[가-힣])[.!?](?=[가-힣])"
    r"|[。！？]++[」』”）]*+\s*+(?=\S))"
)
_MAY_END = re.compile("[.!?؟।。！？].", re.S)  # far quicker to rule out
_KEPT_WHOLE = re.compile(
    r'`[^`]*`?|«[^»]*»?|"(?<!\w")[^"\n]*"|“[^“”\n]*”|\([^()\n]*\)|「[^「」\n]*」'
)
_ABBREVIATION = re.compile(
    r"(?<![\w'’])(?:[A-HJ-Z]|(?:[^\W\d]\.)+[^\W\d]|Mrs?|Ms|Dr|Prof|St|[Vv]s|cf|approx|Fig|bzw|ca)$"
)
_GOES_ON = re.compile(r"(?:\b(?:etc|al|Inc|Ltd|Corp|No|incl)\.|\.\.\.)\s+[a-z\d(]$")
_ORDINAL = re.compile(r"\b\d\d?$")
_DOTTED_ORDINALS = ("cs", "da", "de", "et", "fi", "hr", "hu", "no", "pl", "sk", "sl", "sr", "tr")
_SPACE = re.compile(" ")


def width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (east_asian_width(c) in "WF") for c in text)


def dwell(text: str) -> float:
    return round(min(max(width(text) / COLUMNS_PER_SECOND, MIN_DWELL), MAX_DWELL), 2)


def code_dwell(code: str) -> float:
    return min(MIN_DWELL + len(code.splitlines()), MAX_CODE_DWELL)


def paced(bubble_dwell: float, queued_seconds: float) -> float:
    """How long to show a bubble while `queued_seconds` of reading wait behind it."""
    if queued_seconds <= CATCH_UP_AFTER:
        return bubble_dwell
    return max(bubble_dwell / CATCH_UP_SPEED, MIN_DWELL)


def _is_open(text: str) -> bool:
    return text.count("`") % 2 == 1 or text.rfind("«") > text.rfind("»")


def sentences(text: str, language: str) -> list[str]:
    """Split `text`, keeping each sentence's trailing space. None ends inside code or a quote."""
    if not _MAY_END.search(text):
        return [text] if text else []
    inside = {at for span in _KEPT_WHOLE.finditer(text) for at in range(*span.span())}
    cuts = [
        end.end()
        for end in _SENTENCE_END.finditer(text)
        if not {end.end() - 1, end.end()} <= inside and not _is_abbreviation(end, language)
    ]
    return [text[start:stop] for start, stop in pairwise([0, *cuts, len(text)]) if text]


def _is_abbreviation(end: re.Match[str], language: str) -> bool:
    text, dot = end.string, end.start()
    near = max(dot - 12, 0)
    return text[dot] == "." and bool(
        _ABBREVIATION.search(text, near, dot)
        or _GOES_ON.search(text, near, end.end() + 1)
        or (language in _DOTTED_ORDINALS and _ORDINAL.search(text, near, dot))
    )


class Bubbler:
    """Turns one turn's sentences into bubbles. The first sentence is never held back."""

    def __init__(self) -> None:
        self._started = False
        self._held = ""

    def add(self, sentence: str) -> list[str]:
        if self._held and width(f"{self._held} {sentence}") <= _LONG:
            sentence, self._held = f"{self._held} {sentence}", ""
        bubbles = self.flush() + _split(sentence)
        if self._started and width(bubbles[-1]) < _SHORT:
            self._held = bubbles.pop()
        self._started = True
        return bubbles

    def flush(self) -> list[str]:
        held, self._held = self._held, ""
        return [held] if held else []


def bubbles_of(speech: str, language: str) -> list[str]:
    """The bubbles of a turn whose whole text is known."""
    bubbler = Bubbler()
    spoken = filter(None, map(str.strip, sentences(speech, language)))
    return [bubble for sentence in spoken for bubble in bubbler.add(sentence)] + bubbler.flush()


def _split(text: str) -> list[str]:
    """Halve an overlong text at the clause, else the space, nearest its middle."""
    if width(text) <= _LONG:
        return [text]
    size = len(text)
    cut = size // 2
    clauses, spaces = (
        [m.end() for m in pattern.finditer(text, size // 5, size - size // 5)]
        for pattern in (_CLAUSE_END, _SPACE)
    )
    outside_code = ([at for at in cuts if not _is_open(text[:at])] for cuts in (clauses, spaces))
    if cuts := next(filter(None, outside_code), spaces):
        cut = min(cuts, key=lambda at: abs(at - size // 2))
    return _split(text[:cut].rstrip()) + _split(text[cut:].lstrip())
