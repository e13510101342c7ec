"""A case as the events of a debate, so that every face plays it as it plays a live one."""

from kronos_council.core.bubbles import bubbles_of, dwell
from kronos_council.core.events import (
    Convened,
    Event,
    RoundOpened,
    Said,
    Thinking,
    TurnEnded,
    phase_of,
)
from kronos_council.core.panel import CHAIR_ID, chair_member, default_panel
from kronos_council.core.verdicts import Finding
from kronos_council.evidence.cases.case import Case, SpellingClaim, load_case
from kronos_council.evidence.cases.case_folder import CaseFolder, case_language
from kronos_council.evidence.cases.rule import decide
from kronos_council.evidence.cases.snapshot import Snapshot, load_snapshot


def play(
    cases: CaseFolder, case_id: str, language: str, debate_id: str | None = None
) -> list[Event]:
    case, language = load_case(cases, case_id), case_language(language)
    snapshot = load_snapshot(cases.folder, case.id)
    events: list[Event] = [
        Convened(
            id=debate_id or case.id,
            kind="case",
            topic=case.question[language],
            language=language,
            seats=default_panel().members(language),
            chair=chair_member(language),
            rounds=len(case.rounds),
        )
    ]
    for number, speeches in enumerate(case.rounds, 1):
        events.append(RoundOpened(round=number, phase=phase_of(number, len(case.rounds))))
        for seat, speech in speeches.items():
            events.append(Thinking(seat=seat, round=number))
            for text in bubbles_of(speech[language], language):
                events.append(Said(seat=seat, round=number, text=text, dwell=dwell(text)))
            events.append(TurnEnded(seat=seat, round=number))
    return [
        *events,
        *_exhibits(case, snapshot, language),
        Thinking(seat=CHAIR_ID, round=None),
        decide(case, snapshot, language),
    ]


def _exhibits(case: Case, snapshot: Snapshot, language: str) -> list[Finding]:
    """What the newest release says of each spelling that was claimed."""
    findings = (
        reading.finding(claim.spelling, language)
        for claim in case.claims
        if isinstance(claim, SpellingClaim) and (reading := snapshot.newest(claim))
    )
    return list(dict.fromkeys(filter(None, findings)))
