"""What a case file holds: a question, a script and claims. It has no place for a verdict."""

import re
from typing import Self

from pydantic import ConfigDict, model_validator

from kronos_council.core.frozen import Frozen
from kronos_council.evidence.cases.case_folder import CaseFolder


class _Claim(Frozen):
    model_config = ConfigDict(extra="forbid")

    seat: str
    value: str
    package: str
    version: str | None = None
    """None cites whichever release is the newest on the day of reading."""


class SpellingClaim(_Claim):
    spelling: str

    @model_validator(mode="after")
    def _check_tie(self) -> Self:
        if self.value.rpartition(".")[2] != self.spelling.rpartition(".")[2]:
            raise ValueError("'value' and 'spelling' must end in the same name")
        return self

    @property
    def place(self) -> str:
        return self.spelling


class PatternClaim(_Claim):
    """The pattern's `value` group must read as the claim's value."""

    file: str
    pattern: str
    unit: str = ""
    """What a bare number in the source counts."""
    npm_entry: str | None = None
    """For JSON in an npm package, a dotted path. The pattern is matched on `PATH = VALUE`."""

    @model_validator(mode="after")
    def _check_tie(self) -> Self:
        if "value" not in self.regex.groupindex:
            raise ValueError("'pattern' needs a group named value")
        return self

    @property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.MULTILINE)

    @property
    def place(self) -> str:
        return f"{self.file} {self.npm_entry or self.pattern}"


CaseClaim = SpellingClaim | PatternClaim


class Case(Frozen):
    model_config = ConfigDict(extra="forbid")

    id: str
    position: int
    question: dict[str, str]
    about: tuple[str, ...]
    """The packages that can answer the question."""
    claims: tuple[CaseClaim, ...]
    rounds: tuple[dict[str, dict[str, str]], ...]
    """Each round's speech, by seat in speaking order, then by language."""


def load_case(cases: CaseFolder, typed: str) -> Case:
    case_id = cases.find(typed)
    return Case(id=case_id, **cases.tables[case_id])
