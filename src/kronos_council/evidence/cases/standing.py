"""How one claim stands by itself: read in the release that it cites, then in the newest."""

import re
from dataclasses import dataclass
from typing import Literal

from kronos_council.core.messages import say
from kronos_council.core.text import one_line
from kronos_council.core.verdicts import Evidence
from kronos_council.evidence.cases.case import Case, CaseClaim, PatternClaim
from kronos_council.evidence.cases.snapshot import Reading, Snapshot
from kronos_council.evidence.cases.values import meaning

Sight = Literal[
    "current", "deprecated", "absent", "exists", "unknown", "read", "differs", "unmatched"
]
_HOLDS = ("current", "read")


@dataclass(frozen=True)
class Standing:
    """`living` claims can win. `dated` ones held once, but not in the newest release."""

    claim: CaseClaim
    state: Literal["living", "dated", "void"]
    facts: tuple[str, ...]
    """What each reading showed, as sentences; the last decided the state."""
    readings: tuple[Reading, ...] = ()
    """The cited release's, then the newest's if that is another."""

    @property
    def release(self) -> Evidence:
        return self.readings[0].release


def standing_of(claim: CaseClaim, case: Case, snapshot: Snapshot, language: str) -> Standing:
    cited, newest = snapshot.cited(claim), snapshot.newest(claim)
    if cited is None or newest is None:
        return Standing(claim, "void", (say("cases.not_read", language, value=claim.value),))
    then, fact = _look(claim, cited, language)
    if claim.package not in case.about:
        aside = say("cases.other_package", language, value=claim.value, package=claim.package)
        return Standing(claim, "void", (fact, aside), (cited,))
    if then not in (*_HOLDS, "deprecated", "exists"):
        return Standing(claim, "void", (fact,), (cited,))
    now, news = _look(claim, newest, language)
    return Standing(
        claim,
        "living" if now in _HOLDS else "void" if now in ("absent", "exists") else "dated",
        tuple(dict.fromkeys((fact, news))),
        tuple({reading.name: reading for reading in (cited, newest)}.values()),
    )


def _look(claim: CaseClaim, reading: Reading, language: str) -> tuple[Sight, str]:
    sight: Sight = reading.checked.status if reading.checked else "unknown"
    if sight == "unknown" and reading.checked and reading.checked.exists:
        sight = "exists"
    quote = ""
    if isinstance(claim, PatternClaim):
        # The value is taken from the excerpt, so the verdict rests on what the card shows.
        found = [m for place in reading.places for m in claim.regex.finditer(place.excerpt)]
        others = [m for m in found if meaning(m["value"], claim.unit) != meaning(claim.value)]
        sight = "differs" if others else "read" if found else "unmatched"
        quote = _quoted((others or found)[0]) if found else ""
    return sight, say(
        f"cases.{sight}", language, value=claim.value, release=reading.name, quote=quote
    )


def _quoted(match: re.Match[str]) -> str:
    text = one_line(match[0])
    stop = "" if text.endswith(".") else "."
    return (f"“{text}”" if "`" in text else f"`{text}`") + stop
