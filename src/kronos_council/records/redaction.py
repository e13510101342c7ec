"""Finding a forgotten debate's words where models have repeated them, and blanking them."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

RUN_WORDS = 5
MIN_CHARACTERS = 8

_WORD = re.compile(r"\w+")
# Shorter than a run, but given as a whole: a line, a quotation, or a word with a digit, as a key.
_WHOLES = [
    re.compile(pattern)
    for pattern in (
        r"(?m)^\W*?\w+[^\w\n]+\w.*",
        r'"[^"\n]+"|“[^“”\n]+”|‘[^‘’\n]+’|`[^`\n]+`|(?<!\w)\'[^\'\n]+\'',
        r"(?<!\S)(?=\S*\d)\S+",
    )
]
_NOT_PROSE = {"id", "type", "code", "seat", "side", "missing", "models"}


class _Words:
    """Texts, without their letter case, spacing or punctuation."""

    def __init__(self, texts: Iterable[str]) -> None:
        each = [[word.casefold() for word in _WORD.findall(text)] for text in texts]
        self.runs = {run for words in each for run in _runs(words)}
        self._joined = "|".join(f" {' '.join(words)} " for words in each)

    def __contains__(self, phrase: str) -> bool:
        return f" {phrase} " in self._joined


class Redactor:
    """Blanks what is in the `gone` texts and not in those `kept`, and the `names` of gone files."""

    def __init__(
        self, gone: Iterable[str], kept: Iterable[str], names: Collection[str], blank: str
    ) -> None:
        self._gone, self._kept, self._names, self._blank = _Words(gone), _Words(kept), names, blank

    def __call__(self, value: Any) -> Any:
        """A copy of any JSON value. It knows no event's shape, so new fields are covered too."""
        match value:
            case str():
                return self._redact(value)
            case list():
                return [self(item) for item in value]
            case {"attachment": str(name)} if name in self._names:
                return value | {"attachment": self._blank, "text": self._blank}
            case dict():
                return {k: v if k in _NOT_PROSE else self(v) for k, v in value.items()}
        return value

    def _redact(self, text: str) -> str:
        pieces, done = [], 0
        for start, end in sorted(self._spans(text)):
            if start >= done:
                pieces += [text[done:start], self._blank]
            done = max(done, end)
        return "".join(pieces) + text[done:]

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        words = list(_WORD.finditer(text))
        for at, run in enumerate(_runs([word[0].casefold() for word in words])):
            if run in self._gone.runs and run not in self._kept.runs:
                yield words[at].start(), words[at + RUN_WORDS - 1].end()
        for whole in (found for pattern in _WHOLES for found in pattern.finditer(text)):
            words = list(_WORD.finditer(text, *whole.span()))
            phrase = " ".join(word[0].casefold() for word in words)
            if len(phrase) >= MIN_CHARACTERS and phrase in self._gone and phrase not in self._kept:
                yield words[0].start(), words[-1].end()
        for name in self._names:
            if name in text and not name.isalpha():  # Else it is an everyday word too.
                mentions = re.finditer(rf"(?<![\w/]){re.escape(name)}(?![A-Za-z0-9])", text)
                yield from (mention.span() for mention in mentions)


def _runs(words: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[skip:] for skip in range(RUN_WORDS)), strict=False)
