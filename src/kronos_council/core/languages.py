"""Which language a debate is held in."""

import locale
import os
import re
import tomllib
import unicodedata
from collections import Counter
from functools import cache
from pathlib import Path

from kronos_council.core.errors import BadInput
from kronos_council.core.messages import Message

UNDETERMINED = "und"
_HANGUL = re.compile("[가-힣]")
_LETTER = re.compile(r"[^\W\d_]")
_CODE = re.compile(r"([a-z]{2,3})(?:[-_.@].*)?")
_BARE_TERM_WORDS = 3
_BETWEEN_WORDS = re.compile(r"[\s,.;:?!¿¡؟،।'’\"“”«»()-]+")
# Scripts that name their language, by the first word of a letter's Unicode name.
_SCRIPTS = {
    "HIRAGANA": "ja",
    "KATAKANA": "ja",
    "CJK": "zh",
    "THAI": "th",
    "GREEK": "el",
    "HEBREW": "he",
    "BENGALI": "bn",
    "TAMIL": "ta",
    "TELUGU": "te",
}
_CLEAR_LEAD = 2  # in words


@cache
def _names() -> dict[str, list[str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def _code_of(typed: str) -> str | None:
    typed = typed.strip().casefold()
    named = (code for code, names in _names().items() if typed in map(str.casefold, names))
    tag = _CODE.fullmatch(typed)
    return next(named, tag[1] if tag else None)


def parse_language(typed: str) -> str:
    """Read `ko`, `ko-KR`, `Korean` or `한국어` as `ko`."""
    if code := _code_of(typed):
        return code
    raise BadInput(Message("settings.unknown_language"))


def language_name(code: str) -> str:
    """How a prompt names the language."""
    if code == UNDETERMINED:
        return "the language of the topic"
    return _names().get(code, [f"the language whose ISO 639 code is {code}"])[0]


def locale_language(tag: str | None = None) -> str:
    """The language of a page's `tag`, or else of this process's locale."""
    named = filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG")))
    tag = tag or next(named, None) or locale.getlocale()[0] or ""
    code = _code_of(re.split("[-_.]", tag)[0])
    return code if code in _names() else "en"


def topic_language(topic: str, default: str) -> str:
    """A bare term in Latin letters belongs to no language, so it takes the `default`."""
    words = [word for word in topic.split() if _LETTER.search(word)]
    # Korean topics are full of English terms, which mislead a statistical guess.
    korean = [bool(_HANGUL.search(word)) for word in words]
    if words and (4 * sum(korean) >= len(words) or korean[-1]):
        return "ko"
    # "Spring Boot?" is still a term, but three words and a question mark make a sentence.
    length = sum(word not in ("vs", "vs.") for word in words) + (topic[-1] in "?!.")
    if not words or (length <= _BARE_TERM_WORDS and topic.isascii()):
        return default
    (best, most), (_, next_most) = _signs_of_language(topic).most_common(2)
    # Unsure is safe: the seats are then asked to speak the topic's language, whichever it is.
    lead = 1 if best in ("en", default) else _CLEAR_LEAD
    return best if most - next_most >= lead else UNDETERMINED


def _signs_of_language(text: str) -> Counter[str]:
    """For each language, how many of its common words, or pairs of its own letters, are there."""
    words = set(_BETWEEN_WORDS.split(text.lower()))
    signs = Counter({code: len(words & common) for code, common in _common_words().items()})
    names = (unicodedata.name(letter, "") for letter in text if not letter.isascii())
    letters = Counter(_SCRIPTS.get(name.partition(" ")[0]) for name in names)
    if letters["ja"]:
        letters["ja"] += letters.pop("zh", 0)
    signs.update({code: count // 2 for code, count in letters.items() if code})
    return signs


@cache
def _common_words() -> dict[str, set[str]]:
    table = tomllib.loads(Path(__file__).with_name("common_words.toml").read_text("utf-8"))
    return {code: set(words.split()) for code, words in table.items()}
