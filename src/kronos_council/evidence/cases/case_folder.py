"""A folder of cases: ID.toml holds what is said and claimed, ID.json what was read.

Every debate asks `match` first, so this module imports nothing heavy.
"""

import tomllib
from functools import cached_property
from pathlib import Path
from typing import Any

from kronos_council.core.errors import BadInput
from kronos_council.core.frozen import Frozen
from kronos_council.core.messages import Message
from kronos_council.core.text import did_you_mean, one_line

LANGUAGES = ("en", "ko")


class CaseCard(Frozen):
    id: str
    question: str


class CaseFolder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def tables(self) -> dict[str, dict[str, Any]]:
        """Each case file as parsed, by id, in the order of the list."""
        read = {p.stem: tomllib.loads(p.read_text("utf-8")) for p in self.folder.glob("*.toml")}
        return dict(sorted(read.items(), key=lambda item: item[1]["position"]))

    def cards(self, language: str) -> list[CaseCard]:
        return [
            CaseCard(id=case_id, question=table["question"][case_language(language)])
            for case_id, table in self.tables.items()
        ]

    def packages(self) -> set[str]:
        claims = (claim for table in self.tables.values() for claim in table["claims"])
        return {claim["package"] for claim in claims if "npm_entry" not in claim}

    def match(self, topic: str) -> str | None:
        return self._ids.get(_folded(topic))

    def find(self, typed: str) -> str:
        if case_id := self.match(typed):
            return case_id
        shown = one_line(typed)[:80]
        raise BadInput(Message("cases.no_case", typed=shown, hint=did_you_mean(shown, self.tables)))

    @cached_property
    def _ids(self) -> dict[str, str]:
        return {
            _folded(name): case_id
            for case_id, table in self.tables.items()
            for name in (case_id, *table["question"].values())
        }


def case_language(language: str) -> str:
    return language if language in LANGUAGES else "en"


def _folded(text: str) -> str:
    return one_line(text).casefold()


SHIPPED = CaseFolder(Path(__file__).with_name("data"))
