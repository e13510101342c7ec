"""What the terminal says in its own voice."""

from pathlib import Path

from kronos_council.cli import streams
from kronos_council.core.blocks import Layout
from kronos_council.core.events import Convened, Progress
from kronos_council.core.languages import locale_language, parse_language
from kronos_council.core.phrases import Phrasebook, phrase

say = Phrasebook(Path(__file__).with_name("phrases.toml"))


def layout_for(language: str, convened: Convened | None = None) -> Layout:
    """A label must be readable, so it is in English where the output cannot spell the language."""
    readable = streams.can_show(phrase("verdict", language))
    return Layout(language if readable else "en", convened)


def reader_language(setting: str | None) -> str:
    return parse_language(setting) if setting else locale_language()


def opening_label(convened: Convened, layout: Layout) -> str:
    """A case earns its ✅ only with its verdict."""
    if convened.kind == "live":
        return layout.say("label_unverified")
    return say("case", layout.language)


def describe_progress(progress: Progress, language: str) -> str:
    text = say(f"step_{progress.step}", language)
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
