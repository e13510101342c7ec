"""Turning a model's raw reply, as it streams, into the sentences and code of one turn."""

import re
from collections.abc import Iterable
from textwrap import dedent
from typing import Literal, NamedTuple

from kronos_council.core.bubbles import sentences
from kronos_council.core.text import printable, unmarked
from kronos_council.debate.clean_up import LINE_MARK, fingerprint, markdown, plain, unquoted

_END = ".!?…。！？؟।"
_CLOSERS = "\"'”’)]`*_"
_ENDS_SENTENCE = re.compile(f"[{_END}][{re.escape(_CLOSERS)}]*$")
_MAY_HOLD_SENTENCE = re.compile(f"[.!?…؟।][{re.escape(_CLOSERS)}]*\\s+\\S|[。！？].")
_FENCE = re.compile(r"([^`]*?)(`{3,}|^\s*~{3,})\s*([\w+#.-]{0,20})\s*")
_HEADING = re.compile(r"\s*(?:#{1,6}\s.*|\*\*[^*]+\*\*:?\s*)")
_ROW = re.compile(r"\s*\|.*\|\s*")
_TABLE = "|"  # In place of a fence. Its rows make no sentences, so it is shown as code is.
_MARKUP_ALLOWANCE = 200
_SHORTEST_REPEAT = 16  # "No." and "It fails." say something new each time
_OPENING_WORDS = 3


class Block(NamedTuple):
    kind: Literal["speech", "code", "position"]
    text: str
    syntax: str = ""


Part = str | Block
"""A sentence, or something that is shown whole."""


def _opening(sentence: str) -> list[str]:
    """Its first words, or only whom it addresses."""
    return sentence.partition(", ")[0].split()[:_OPENING_WORDS]


def _label_pattern(names: Iterable[str]) -> re.Pattern[str]:
    anyone = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.compile(
        rf"\W{{0,8}}({anyone})[*_\]]*\s*(?:\([^)]{{0,40}}\))?[*_]*\s*[:：][*_]*\s*", re.I
    )


class Position:
    """A written turn. It is shown whole, so nothing of a failed try is kept."""

    over = False

    def __init__(self) -> None:
        self._pieces: list[str] = []

    def restart(self) -> None:
        self._pieces.clear()

    def feed(self, text: str) -> list[Part]:
        self._pieces.append(text)
        return []

    def finish(self, *, cut_short: bool) -> list[Part]:
        text = "".join(self._pieces).strip()
        text = markdown((cut_short and text.rpartition("\n")[0]) or text)
        return [Block("position", text)] if text else []


class Speech:
    """One turn. Once `over` is set the rest of the reply is of no use, so close the stream.

    `heard` holds the fingerprints of the debate's sentences, and this turn adds to it. `limit`
    is in characters of prose. Where a seat `quotes_files`, its quotation marks all stay. Only a
    model that `parrots` loses what was heard before: another may say it of something else.
    """

    def __init__(
        self,
        own_names: Iterable[str],
        other_names: Iterable[str],
        heard: set[str],
        language: str,
        limit: int,
        *,
        begun: str = "",
        quotes_files: bool = False,
        parrots: bool = False,
    ) -> None:
        self._own = {name.casefold() for name in own_names}
        self._label = _label_pattern([*self._own, *other_names])
        self._heard, self._language, self._limit = heard, language, limit
        self._quotes_files, self._parrots = quotes_files, parrots
        self.said: list[Part] = [s.strip() for s in sentences(begun, language) if s.strip()]
        self._size = len(begun)
        self.restart()

    def restart(self) -> None:
        """Forget the unfinished part of a reply that failed."""
        self.over = False
        self._pending = self._last_resort = ""
        self._line_start = True
        self._opened_as_other = self._echoing = False
        self._received = 0
        self._code: list[str] | None = None
        self._fence = self._syntax = ""
        self._before = self.said.copy()

    def feed(self, text: str) -> list[Part]:
        """Return the parts that `text` completes."""
        before = len(self.said)
        *lines, self._pending = (self._pending + text).split("\n")
        for line in lines:
            self._take_line(line)
        if self._code is not None:
            return self.said[before:]
        self._received += min(len(text), self._limit)
        is_prose = "```" not in self._pending and not self._pending.lstrip().startswith(_TABLE)
        if is_prose and _MAY_HOLD_SENTENCE.search(self._pending):
            self._pending = self._take_sentences(self._pending)
        if not self.over and ":" in text:
            self._without_labels(self._pending)
        if len(self._pending) > self._limit + _MARKUP_ALLOWANCE:
            self._take(self._take_sentences(self._pending), whole=False)
            self.over = True
        # A reply of nothing but repeats or blank lines must end too.
        self.over |= self._received > 4 * self._limit + _MARKUP_ALLOWANCE
        return self.said[before:]

    def finish(self, *, cut_short: bool) -> list[Part]:
        before = len(self.said)
        if self._fence == _TABLE and not self._pending.lstrip().startswith(_TABLE):
            self._end_code()
        if self._code is None:
            rest = self._take_sentences(self._pending)
            self._take(rest, whole=not cut_short or bool(_ENDS_SENTENCE.search(rest.rstrip())))
        else:
            self._take_line(self._pending)
            if not cut_short:  # half of a program could mean the opposite of the whole
                self._end_code()
        if not self.said and self._last_resort:
            self.said.append(self._last_resort)
        return self.said[before:]

    def _end_code(self) -> None:
        code = dedent(unmarked(printable("\n".join(self._code or ())))).strip("\n").rstrip()
        block, self._code, self._fence = Block("code", code, self._syntax), None, ""
        if code and not self.over and block not in self._before:
            self.said.append(block)

    def _take_line(self, line: str) -> None:
        if self._code is None and self._line_start and _ROW.fullmatch(line):
            self._code, self._fence, self._syntax = [], _TABLE, ""
        elif self._fence == _TABLE and not line.lstrip().startswith(_TABLE):
            self._end_code()
        if self._code is not None:
            if line.strip().startswith(self._fence) and not line.strip().strip(self._fence[0]):
                self._end_code()
            else:
                self._code.append(line)
            return
        if fence := _FENCE.fullmatch(line):
            line, self._fence, self._syntax, self._code = fence[1], fence[2].strip(), fence[3], []
        is_heading = self._line_start and _HEADING.fullmatch(line)
        rest = self._take_sentences(line).rstrip()
        if not _ENDS_SENTENCE.search(rest) and is_heading:
            self._take(rest, whole=False)
        else:
            self._take(rest, full_stop=not rest.lstrip().startswith(("+", "-")))
        self._line_start = True

    def _take_sentences(self, text: str) -> str:
        """Take every sentence but the last, which may be unfinished, and return that."""
        if self._line_start:
            text, self._line_start = LINE_MARK.sub("", text), False
        *whole, rest = sentences(text, self._language) or [""]
        for sentence in whole:
            self._take(sentence)
        return rest

    def _without_labels(self, text: str) -> str:
        while label := self._label.match(text):
            foreign = label[1].casefold() not in self._own
            self.over |= foreign and bool(self.said)
            self._opened_as_other |= foreign
            text = text[label.end() :]
        return text

    def _take(self, raw: str, *, whole: bool = True, full_stop: bool = False) -> None:
        if self._echoing or (not self.said and raw.lstrip().startswith("<topic>")):
            _, closed, raw = raw.partition("</topic>")  # the prompt's topic, read back
            self._echoing = not closed
        text = plain(self._without_labels(plain(raw) if "\x1b" in raw else raw))
        text = text if self._quotes_files else unquoted(text)
        parts = [part for part in map(str.strip, sentences(text, self._language)) if part]
        for number, sentence in enumerate(parts, 1):
            if full_stop and sentence[-1].isalnum():
                sentence += "."
            self._say(self._without_labels(sentence), whole=whole or number < len(parts))

    def _say(self, sentence: str, *, whole: bool) -> None:
        mark = fingerprint(sentence)
        if self.over or not any(map(str.isalnum, mark)):
            return
        # An opening "Olddoc:" usually addresses Olddoc. It is a label when Olddoc's words follow,
        # or words to this very seat, and those must not be shown as this seat's.
        to_self = sentence.partition(",")[0].casefold() in self._own
        if self._opened_as_other and not self.said and (to_self or mark in self._heard):
            self.over = True
            return
        too_long = self._size + bool(self._size) + len(sentence) > self._limit
        if too_long or not whole:
            self._last_resort = self._last_resort or self._trailing_off(sentence)
            self.over = too_long
        elif self._is_repeat(sentence, mark):
            self._last_resort = self._last_resort or sentence
        else:
            self._heard.add(mark)
            self._size += bool(self._size) + len(sentence)
            self.said.append(sentence)

    def _is_repeat(self, sentence: str, mark: str) -> bool:
        """In a second try, so is a sentence that opens the turn again."""
        if sentence in (*self._before, *self.said[-1:]):
            return True
        first = self._before[0] if self._before == self.said and self.said else None
        if isinstance(first, str) and _opening(first) == _opening(sentence):
            return True
        is_quoting = "«" in sentence  # what follows is about the quote, and needs it
        was_heard = len(mark) >= _SHORTEST_REPEAT and mark in self._heard
        return was_heard and self._parrots and not is_quoting

    def _trailing_off(self, fragment: str) -> str:
        if len(fragment) >= self._limit:
            fragment = fragment[: self._limit - 1]
            fragment = fragment.rpartition(" ")[0] or fragment
        return fragment.rstrip(" ,;:…") + "…"
