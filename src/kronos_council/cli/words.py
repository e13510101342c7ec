"""The language that the terminal speaks, and the figures that it words."""

from contextlib import suppress
from typing import TYPE_CHECKING

from kronos_council.cli import streams
from kronos_council.core.errors import BadInput
from kronos_council.core.languages import locale_language, parse_language
from kronos_council.core.messages import say

if TYPE_CHECKING:
    from kronos_council.core.events import Convened, Progress


def reader_language(chosen: str | None, otherwise: str | None = None) -> str:
    """The locale's unless one is chosen. A mistyped choice is reported where it is used."""
    with suppress(BadInput):
        otherwise = parse_language(chosen) if chosen else otherwise
    return readable(otherwise or locale_language())


def readable(language: str) -> str:
    """English where the output's encoding cannot spell the language."""
    return (
        language if language == "en" or streams.can_show(say("labels.verdict", language)) else "en"
    )


def opening_label(convened: "Convened", language: str) -> str:
    """A case earns its ✅ only with its verdict."""
    return say("labels.label_unverified" if convened.kind == "live" else "terminal.case", language)


def describe_progress(progress: "Progress", language: str) -> str:
    text = say(f"terminal.step_{progress.step}", language)
    if not progress.total:
        return text
    share = f"{text} {100 * progress.done // progress.total}%"
    if progress.step != "download":
        return share
    return f"{share} · {progress.done / 1e6:,.0f} / {progress.total / 1e6:,.0f} MB"


def dollars(amount: float) -> str:
    """Anything spent shows as more than nothing."""
    if amount == round(amount, 2):
        return f"${amount:,.2f}"
    return f"${max(amount, 0.0001):,.4f}"
