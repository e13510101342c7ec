"""Cleaning a model's text by removing from it, never by rewording it."""

import re
from collections.abc import Iterable

from kronos_council.core.bubbles import sentences
from kronos_council.core.text import one_line, printable, unmarked

# A sign before code or a number is no list mark: it may be a diff's, or mean "more than".
LINE_MARK = re.compile(
    r"^\s*(?:(?:#{1,6}|[*•]|\d{1,2}[.)])\s+|-\s+(?![^`«]*(?:[=<>{}]|\w\())|>\s+(?![\d\s])"
    r"|[-*_=]{3,}\s*$)+"
)
_VERBATIM = re.compile(r"(`[^`]*`|«[^»]*»)")
_UNHEARD = re.compile(
    r"(`[^`]*`|«[^»]*»|[<>!]?=|(?<=\d)\.(?=\d)|-(?= ?\d)|^-)|[\s.,;:!?…'\"‘’“”。、-]"
)
_MARKDOWN = (
    (re.compile(r"(?<![A-Za-z0-9*])\*{1,3}(?![\s*])(.+?)(?<![\s*])\*{1,3}(?![A-Za-z0-9*])"), r"\1"),
    (re.compile(r"(?<!\w)__([^\W_]+ [^_]+)__(?!\w)"), r"\1"),
    (re.compile(r"(?<!\w)_([^\W_][^_]*)_(?!\w)"), r"\1"),
    (re.compile(r"\[([^\]]+)\]\(https?://[^)\s]+\)"), r"\1"),
    # Emphasis that spans sentences leaves half of its pair in each; `**kwargs` is not that.
    (re.compile(r"(?<![\w*)])\*\*(?![a-z_\s{])|(?<=[^\s*])\*\*(?![\w(*-])|^\*\*$|\*\*$"), ""),
)
# The prompt's tags, and those that small models make up in their likeness.
_TAG = "(?:speak|speech|turn|reply|response|transcript|topic)>"
_WRAPPER = re.compile(rf"^(?:</?{_TAG} ?)+|</{_TAG}$")
_MAY_BE_MARKUP = re.compile(r"[*_\[<]")
_QUOTATION_MARK = re.compile('["“”]')


def fingerprint(sentence: str) -> str:
    """What is left when case, spacing and punctuation are ignored, outside code."""
    parts = _UNHEARD.split(sentence)
    return "".join(p if odd % 2 else p.casefold() for odd, p in enumerate(parts) if p)


def markdown(text: str) -> str:
    """A model's Markdown as it may be stored: printable, unmarked, and with its fences closed."""
    text, fence = unmarked(printable(text)).strip(), ""
    for mark in re.findall(r"^ *(`{3,}|~{3,})(?!.*`)", text, re.M):
        fence = "" if fence and mark.startswith(fence) else fence or mark
    return f"{text}\n{fence}" if fence else text


def question_in(turn: str, language: str, names: Iterable[str]) -> str:
    """The turn's last question that is put to nobody of these `names`."""
    prose = re.sub(r"(?s:(`{3,}).*?\1)|^ *[#|].*", "", turn, flags=re.M).splitlines()
    said = [s for line in prose for s in sentences(plain(LINE_MARK.sub("", line)), language)]
    asked = (s.strip() for s in reversed(said) if s.rstrip().endswith(("?", "？")))
    return next((question for question in asked if not question.startswith(tuple(names))), "")


def plain(raw: str) -> str:
    if not _MAY_BE_MARKUP.search(line := one_line(unmarked(raw))):
        return line
    parts = _VERBATIM.split(_WRAPPER.sub("", line))
    # Code spans are masked, so that emphasis around them goes and their own marks stay.
    text = "\0".join(parts[::2])
    for pattern, replacement in _MARKDOWN:
        text = pattern.sub(replacement, text)
    spans = iter(parts[1::2])
    return one_line(re.sub("\0", lambda _: next(spans), text))


def unquoted(text: str) -> str:
    """Remove quotation marks that wrap speech, or one half of such a pair."""
    marks = [mark.start() for mark in _QUOTATION_MARK.finditer(text)]
    if marks and marks[0] == 0 and (len(marks) % 2 or marks[1:] == [len(text) - 1]):
        return unquoted(text[1:].lstrip())
    return text[:-1].rstrip() if len(marks) % 2 and marks[-1] == len(text) - 1 else text
