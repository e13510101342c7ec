"""What the files add up to: one finding for each API, and an account of what was not checked."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from kronos_council.core.messages import Message
from kronos_council.core.text import one_line
from kronos_council.core.verdicts import (
    GRAVEST_FIRST,
    Coverage,
    Finding,
    InconclusiveVerdict,
    Use,
    VerifiedVerdict,
)
from kronos_council.evidence.blame import finding_of
from kronos_council.evidence.scan.packages import Packages
from kronos_council.evidence.scan.results import Judged, Suspect

MAX_LISTED = 8


@dataclass
class _Entry:
    suspect: Suspect
    places: set[tuple[str, int, int]] = field(default_factory=set)


class Report:
    def __init__(self, language: str) -> None:
        self.files = 0
        self._language = language
        self._entries: dict[tuple[object, ...], _Entry] = {}
        self._uses = self._unsettled = 0
        self._unsettled_names: dict[str, str] = {}
        self._unread: list[str] = []
        self._undeclared: set[str] = set()
        self._releases: set[str] = set()
        self._unavailable: set[str] = set()
        self.notices: list[Message] = []

    def add(self, file: str, result: Judged, suspects: Sequence[Suspect]) -> None:
        """`suspects` are those of the result that nothing has cleared."""
        self.files += 1
        self._uses += result.uses
        kept = {(s.chain, s.cell, s.line) for s in suspects}
        cleared = (s for s in result.suspects if (s.chain, s.cell, s.line) not in kept)
        named = [(s.blame.meaning, (s.cell, s.line)) for s in cleared]
        for name, (cell, line) in (*result.unsettled_names.items(), *named):
            if name not in self._unsettled_names:
                place = Use.model_construct(file=one_line(file), line=line, cell=cell)
                self._unsettled_names[name] = place.words(self._language)
        self._unsettled += result.unsettled
        self._unsettled += len(result.suspects) - len(suspects)
        self._unread += [one_line(file)] * (not result.is_read)
        self._undeclared |= result.undeclared
        proved = {(s.cell, s.line, s.blame.meaning) for s in suspects if not s.likely}
        for suspect in suspects:
            meaning, found, _ = suspect.blame
            if not (suspect.likely and (suspect.cell, suspect.line, meaning) in proved):
                doubts = suspect.likely, suspect.may_not_run
                key = meaning, found.status, doubts, found.evidence[0].version
                entry = self._entries.setdefault(key, _Entry(suspect))
                entry.places.add((one_line(file), suspect.cell or 0, suspect.line))

    def add_packages(self, packages: Packages, used: set[str]) -> None:
        for name in used | packages.named.keys():
            if answers := packages.answers(name):
                self._releases.add(f"{name} {answers.release.version}")
        self._unavailable |= packages.failures.keys()
        self.notices += packages.releases.notices
        for name, cause in sorted(packages.failures.items()):
            self.notices.append(Message("scan.failure", name=name, cause=cause))

    def findings(self) -> list[Finding]:
        """The proved ones first, the gravest first, and then in the order of their first use."""

        def order(entry: _Entry) -> tuple[object, ...]:
            blame = entry.suspect.blame
            gravity = GRAVEST_FIRST.index(blame.conclusion.status)
            return entry.suspect.likely, gravity, min(entry.places), blame.meaning

        return [self._finding(entry) for entry in sorted(self._entries.values(), key=order)]

    def verdict(self) -> VerifiedVerdict | InconclusiveVerdict:
        findings = self.findings()
        coverage = Coverage(
            files=self.files,
            releases=tuple(sorted(self._releases)),
            uses=self._uses,
            unsettled_names=self._unsettled_names,
            unsettled=self._unsettled,
            unread=tuple(self._unread),
            undeclared=tuple(sorted(self._undeclared)),
            unavailable=tuple(sorted(self._unavailable)),
        )
        gaps = [gap.words(self._language) for gap in _gaps(coverage)]
        is_broken = any(finding.status != "unknown" for finding in findings)
        is_complete = self._uses and len(gaps) == 1 and not findings
        account = Message(
            "scan.checked" if coverage.releases else "scan.checked_nothing",
            files=coverage.files,
            uses=coverage.uses,
            releases=_listed(coverage.releases),
            gaps="; ".join(gaps),
        )
        return (VerifiedVerdict if is_broken or is_complete else InconclusiveVerdict)(
            ruling=" ".join(part.words(self._language) for part in _headline(findings, coverage)),
            rationale=account.words(self._language),
            findings=tuple(findings),
            notices=tuple(dict.fromkeys(notice.words(self._language) for notice in self.notices)),
            coverage=coverage,
        )

    def _finding(self, entry: _Entry) -> Finding:
        blame = entry.suspect.blame
        finding = finding_of(blame, blame.meaning, self._language)
        uses = tuple(Use(file=f, line=n, cell=c or None) for f, c, n in sorted(entry.places))
        if not entry.suspect.likely or finding.status == "unknown":
            return finding.model_copy(update={"uses": uses})
        why = "unrun" if entry.suspect.may_not_run else finding.status
        reason = Message(f"scan.likely_{why}", reason=finding.reason)
        doubt = {"status": "unknown", "exists": None, "reason": reason.words(self._language)}
        return finding.model_copy(update={"uses": uses, **doubt})


def _headline(findings: Sequence[Finding], coverage: Coverage) -> Iterator[Message]:
    if not any(finding.status != "unknown" for finding in findings):
        yield Message("scan.none_found" if coverage.uses else "scan.none_checked")
    for status in GRAVEST_FIRST:
        if group := [finding for finding in findings if finding.status == status]:
            uses = sum(len(finding.uses) for finding in group)
            places = Message("scan.places" if uses > 1 else "scan.one_place", count=uses)
            number = "several" if group[1:] else "one"
            yield Message(f"scan.{number}_{status}", count=len(group), places=places)


def _gaps(coverage: Coverage) -> Iterator[Message]:
    if coverage.unread:
        yield Message("scan.unread", names=_listed(coverage.unread))
    if coverage.unavailable:
        yield Message("scan.unavailable", names=_listed(coverage.unavailable))
    if coverage.undeclared:
        yield Message("scan.undeclared", names=_listed(coverage.undeclared))
    if coverage.unsettled:
        yield Message("scan.unsettled", count=coverage.unsettled)
    yield Message("scan.untyped")


def _listed(names: Iterable[str]) -> str:
    names = list(names)
    more = len(names) - MAX_LISTED
    return ", ".join(names[:MAX_LISTED]) + f" (+{more})" * (more > 0)
