"""Reading a case's claims in today's releases."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache

from kronos_council.core.messages import say
from kronos_council.core.verdicts import Evidence
from kronos_council.evidence.archives import Archive
from kronos_council.evidence.cases.case import Case, CaseClaim, PatternClaim, SpellingClaim
from kronos_council.evidence.cases.case_folder import LANGUAGES
from kronos_council.evidence.cases.npm import Tarball
from kronos_council.evidence.cases.snapshot import Checked, Reading, Snapshot, asked
from kronos_council.evidence.check import check
from kronos_council.evidence.releases import Releases


class SnapshotReader:
    def __init__(self, index_url: str | None, language: str, notify: Callable[[str], None]) -> None:
        self._index_url = index_url
        self._language = language
        self._notify = notify
        self._wheel = cache(
            Releases(index_url, refresh=True, language=language, notify=notify).open
        )
        self._tarball = cache(self._fetch_tarball)

    def snapshot(self, case: Case) -> Snapshot:
        wanted = {
            asked(claim, version): (claim, version)
            for claim in case.claims
            for version in (claim.version, None)
        }
        readings = {key: self._read(claim, version) for key, (claim, version) in wanted.items()}
        return Snapshot(read_on=datetime.now(UTC).date(), readings=readings)

    def _read(self, claim: CaseClaim, version: str | None) -> Reading:
        if isinstance(claim, SpellingClaim):
            return self._check(claim.spelling, self._wheel(claim.package, version))
        if claim.npm_entry:
            tarball = self._tarball(claim.package, version)
            place = tarball.entry(claim.file, claim.npm_entry)
            return Reading(release=tarball.release, places=(place,) if place else ())
        wheel = self._wheel(claim.package, version)
        return Reading(release=wheel.evidence(), places=_matches(claim, wheel))

    def _check(self, spelling: str, wheel: Archive) -> Reading:
        findings = {
            language: check(
                f"{wheel.package}=={wheel.version}",
                spelling,
                index_url=self._index_url,
                language=language,
                notify=self._notify if language == self._language else None,
            ).findings[0]
            for language in sorted(LANGUAGES, key=lambda language: language != self._language)
        }
        found = findings["en"]
        checked = Checked(
            meaning=found.meaning,
            status=found.status,
            exists=found.exists,
            reason={language: findings[language].reason for language in LANGUAGES},
            replacement=found.replacement,
            since=found.since,
        )
        return Reading(release=wheel.evidence(), places=found.evidence, checked=checked)

    def _fetch_tarball(self, package: str, version: str | None) -> Tarball:
        self._notify(say("cases.running_npm", self._language, package=package))
        return Tarball(package, version)


def _matches(claim: PatternClaim, wheel: Archive) -> tuple[Evidence, ...]:
    """The first match, and the first that gives another value: that is enough to refute it."""
    text = wheel.read(claim.file) if claim.file in wheel.files else ""
    matches = claim.regex.finditer(text)
    if (first := next(matches, None)) is None:
        return ()
    other = next((match for match in matches if match["value"] != first["value"]), None)
    return tuple(
        wheel.evidence(claim.file, text.count("\n", 0, match.start()) + 1, match[0].count("\n") + 1)
        for match in filter(None, (first, other))
    )
