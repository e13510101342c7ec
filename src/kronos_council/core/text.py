"""Making text from users, models and packages safe to show."""

import re
import unicodedata
from collections.abc import Iterable

from kronos_council.core.messages import Message

_ESCAPE = re.compile(r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
# Controls but tab and newline, direction overrides, byte-order marks and lone surrogates.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")
# GitHub and Slack, where an export is pasted, draw the marks from their names too.
_LABEL_MARK = re.compile(
    "(?:[✅⚡❔✔☑✓🗸🗹]\ufe0f?|:(?:white|heavy)_check_mark:|:ballot_box_with_check:) ?"
)


def printable(text: str) -> str:
    """Remove terminal escapes and control characters; keep tabs and newlines."""
    return text if text.isprintable() else _CONTROL.sub("", _ESCAPE.sub("", text))


def one_line(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(printable(text).split()))


def unmarked(text: str) -> str:
    """Remove the marks that label verdicts, and their look-alikes: only code may write those."""
    return _LABEL_MARK.sub("", text)


def did_you_mean(word: str, known: Iterable[str]) -> Message:
    """A sentence, with its leading space, that names the nearest word or all of them."""
    from difflib import get_close_matches

    choices = sorted(known)
    if near := get_close_matches(word.lower(), choices, n=1):
        return Message("errors.did_you_mean", word=near[0])
    return Message("errors.choose_from", words=", ".join(choices))
