"""Words for people, in English and Korean. Any other language gets the English labels."""

import tomllib
from functools import cached_property
from pathlib import Path

from kronos_council.core.messages import CATALOGUE
from kronos_council.core.verdicts import Usage


class Phrasebook:
    """A TOML file of `key = { en = "…", ko = "…" }` templates, read on first use."""

    def __init__(self, path: Path) -> None:
        self._path = path

    @cached_property
    def entries(self) -> dict[str, dict[str, str]]:
        return tomllib.loads(self._path.read_text("utf-8"))

    def __call__(self, key: str, language: str, /, **values: object) -> str:
        entry = self.entries[key]
        return entry.get(language, entry["en"]).format(**values)


phrase = Phrasebook(CATALOGUE / "labels.toml")


def describe_usage(usage: Usage, language: str) -> str:
    """Tokens, cost and time on one line."""
    tokens = f"{usage.input_tokens + usage.output_tokens:,}"
    if usage.cost_usd is None:
        cost = phrase("cost_unknown", language)
    elif usage.cost_usd == 0:
        cost = "$0"
    else:
        cost = "~" * usage.estimated + f"${max(usage.cost_usd, 0.0001):.4f}"
    counted = phrase("tokens_estimated" if usage.estimated else "tokens", language, count=tokens)
    return f"{counted} · {cost} · {phrase('seconds', language, count=f'{usage.seconds:.1f}')}"
