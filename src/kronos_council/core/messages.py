"""All that Kronos says in its own voice, in English and Korean, from one catalogue.

The code `files.too_large` is the entry `too_large` in `messages/files.toml`. A section is read
when it is first needed. Any other language gets the English words.
"""

import tomllib
from functools import cache
from pathlib import Path

CATALOGUE = Path(__file__).parents[1] / "messages"


class Message:
    """A code with its values, put into words only once the reader's language is known."""

    __slots__ = ("code", "values")

    def __init__(self, code: str, /, **values: object) -> None:
        self.code = code
        self.values = values

    def words(self, language: str) -> str:
        return say(self.code, language, **self.values)

    def __str__(self) -> str:
        return self.words("en")

    def __repr__(self) -> str:
        return f"Message({self.code!r}, **{self.values!r})"


def say(code: str, language: str, /, **values: object) -> str:
    """A value that is itself a `Message` is worded in the same language."""
    name, _, key = code.partition(".")
    entry = section(name)[key]
    filled = {k: v.words(language) if isinstance(v, Message) else v for k, v in values.items()}
    return entry.get(language, entry["en"]).format_map(filled)


def worded(message: Message | str, language: str) -> str:
    """Plain text is data, or a stranger's words, and is the same in every language."""
    return message.words(language) if isinstance(message, Message) else message


@cache
def section(name: str) -> dict[str, dict[str, str]]:
    return tomllib.loads((CATALOGUE / f"{name}.toml").read_text("utf-8"))
