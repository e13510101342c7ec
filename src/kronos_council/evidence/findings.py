"""From a spelling to a finding about one release."""

from collections.abc import Iterator

from kronos_council.core.messages import say
from kronos_council.core.text import one_line
from kronos_council.core.verdicts import Evidence, Finding
from kronos_council.evidence.archives import Archive
from kronos_council.evidence.judging.outcomes import Outcome, unknown
from kronos_council.evidence.judging.paths import judge
from kronos_council.evidence.meanings import Meanings, may_be_qualified, meanings
from kronos_council.evidence.reading.frames import Reading
from kronos_council.evidence.reading.library import Library
from kronos_council.evidence.reading.syntax import Unreadable
from kronos_council.evidence.releases import Releases
from kronos_council.evidence.spellings import Spelling, parse_spelling

MAX_CANDIDATES = 20
MAX_QUOTED_CHARS = 300


class Examiner:
    """Answers one question at a time about a wheel. `releases` supplies those that it requires."""

    def __init__(self, wheel: Archive, releases: Releases, language: str = "en") -> None:
        self.wheel = wheel
        self._library = Library(wheel, releases)
        self._library.survey  # noqa: B018 (made now, so that no later question waits for it)
        self._language = language

    def finding(self, typed: str) -> Finding:
        spelling, reading = parse_spelling(typed), Reading(self._library)
        return self._conclude(typed, spelling, reading, _meanings(reading, spelling))

    def qualified_finding(self, typed: str, spelling: Spelling) -> Finding | None:
        """A finding only if the spelling itself names a module, alias or class of this package."""
        reading = Reading(self._library)
        meant = (
            _meanings(reading, spelling) if may_be_qualified(reading, spelling) else Meanings([])
        )
        return self._conclude(typed, spelling, reading, meant) if meant.qualified else None

    def _conclude(
        self, typed: str, spelling: Spelling, reading: Reading, meant: Meanings
    ) -> Finding:
        call = f"({', '.join(f'{k}=' for k in spelling.keywords)})" if spelling.keywords else ""
        names = [".".join(path) + call for path in meant.paths]
        candidates: tuple[str, ...] = ()
        if len(names) == 1 and meant.settled:
            meaning = names[0]
            outcome = judge(reading, meant.paths[0], spelling.keywords)
        else:
            meaning = "." * spelling.of_something + ".".join(spelling.parts) + call
            outcome = meant.failure or unknown("ambiguous" if names else "unplaced")
            candidates = tuple(names[:MAX_CANDIDATES])
        detail = one_line(outcome.detail)
        if len(detail) > MAX_QUOTED_CHARS:
            detail = detail[:MAX_QUOTED_CHARS] + "…"
        section = "check" if outcome.why in ("ambiguous", "unplaced") else "reasons"
        return Finding(
            spelling=typed,
            meaning=meaning,
            status=outcome.status,
            reason=say(f"{section}.{outcome.why}", self._language, detail=detail, count=len(names)),
            evidence=tuple(self._evidence(outcome)),
            replacement=outcome.replacement and one_line(outcome.replacement),
            since=outcome.since and one_line(outcome.since),
            candidates=candidates,
        )

    def _evidence(self, outcome: Outcome) -> Iterator[Evidence]:
        """The places that decide it, then any other wheel that was read on the way."""
        cited = []
        for source, node in outcome.places:
            line = getattr(node, "lineno", None)
            lines = 1 if node is None or hasattr(node, "body") else node.end_lineno - line + 1  # type: ignore[operator]
            if source.file:
                cited.append(source.wheel.evidence(source.file, line, lines))
        yield from dict.fromkeys(cited)
        for wheel in dict.fromkeys((self.wheel, *outcome.wheels)):
            if all(evidence.sha256 != wheel.sha256 for evidence in cited):
                yield wheel.evidence()


def _meanings(reading: Reading, spelling: Spelling) -> Meanings:
    try:
        return meanings(reading, spelling)
    except Unreadable as error:
        return Meanings([], failure=unknown(error.why, detail=error.detail))
