"""Holding the stored evidence against today's releases, and writing new evidence files."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

from kronos_council.core.errors import NotFound, SourceFailed
from kronos_council.core.frozen import Frozen
from kronos_council.core.messages import Message, say
from kronos_council.core.verdicts import InconclusiveVerdict, VerifiedVerdict
from kronos_council.evidence.cases.case import Case, load_case
from kronos_council.evidence.cases.case_folder import CaseFolder, case_language
from kronos_council.evidence.cases.rule import decide
from kronos_council.evidence.cases.snapshot import Snapshot, load_snapshot, save_snapshot


class Recheck(Frozen):
    id: str
    outcome: Literal["holding", "changed", "not checkable"]
    detail: str


def recheck(
    cases: CaseFolder,
    ids: Iterable[str] = (),
    *,
    index_url: str | None = None,
    language: str = "en",
    notify: Callable[[str], None] | None = None,
    save_to: Path | None = None,
) -> list[Recheck]:
    from kronos_council.evidence.cases.snapshot_reader import SnapshotReader

    language = case_language(language)
    chosen = [load_case(cases, one) for one in dict.fromkeys(map(cases.find, ids)) or cases.tables]
    reader = SnapshotReader(index_url, language, notify or (lambda _: None))
    results = []
    for case in chosen:
        try:
            today = reader.snapshot(case)
            _require_settled(case, today, language)
        except (SourceFailed, NotFound) as error:
            results.append(
                Recheck(id=case.id, outcome="not checkable", detail=error.words(language))
            )
            continue
        results.append(_compare(case, load_snapshot(cases.folder, case.id), today, language))
        if save_to:
            save_snapshot(today, save_to, case.id)
    return results


def _require_settled(case: Case, snapshot: Snapshot, language: str) -> None:
    """A spelling that the checker cannot settle shows neither a change nor the lack of one.

    Of an older release that a claim cites, it is enough to know that the name was there.
    """
    newest = [snapshot.newest(claim) for claim in case.claims]
    for reading in snapshot.readings.values():
        checked = reading.checked
        if checked and checked.status == "unknown" and (reading in newest or not checked.exists):
            unsettled = Message("cases.unknown", value=checked.meaning, release=reading.name)
            why = checked.reason[language]
            raise SourceFailed(Message("errors.because", what=unsettled, why=why))


def _compare(case: Case, stored: Snapshot, today: Snapshot, language: str) -> Recheck:
    before, now = decide(case, stored, language), decide(case, today, language)
    if _outcomes(before) == _outcomes(now):
        return Recheck(id=case.id, outcome="holding", detail=now.ruling)
    detail = f"{now.ruling} {now.rationale} {say('cases.was', language, ruling=before.ruling)}"
    return Recheck(id=case.id, outcome="changed", detail=detail)


def _outcomes(verdict: VerifiedVerdict | InconclusiveVerdict) -> list[str]:
    return [claim.outcome for claim in verdict.claims] if verdict.verified else []
