"""Words for people, in English and Korean. Any other language gets the English labels."""

import tomllib
from functools import cached_property
from pathlib import Path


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
