"""The verdict on some spellings, by one fixed rule: the newest living source wins."""

import json
from collections.abc import Callable, Sequence

from kronos_council.core.errors import BadInput
from kronos_council.core.messages import Message, say
from kronos_council.core.text import one_line
from kronos_council.core.verdicts import (
    GRAVEST_FIRST,
    Finding,
    InconclusiveVerdict,
    VerifiedVerdict,
)
from kronos_council.evidence.findings import Examiner
from kronos_council.evidence.package_names import PYTHON
from kronos_council.evidence.past_checks import recalled, remember
from kronos_council.evidence.releases import Releases
from kronos_council.evidence.spellings import MAX_SPELLINGS, parse_spellings


def check(
    package: str,
    *spellings: str,
    index_url: str | None = None,
    language: str = "en",
    notify: Callable[[str], None] | None = None,
    allow_files: bool = True,
) -> VerifiedVerdict | InconclusiveVerdict:
    """Read a release and say which spellings live in it.

    `package` is NAME, NAME==VERSION or, if `allow_files`, the path of an archive. `notify` is told
    of downloads.
    """
    require_spellings(spellings)
    releases = Releases(index_url, language=language, notify=notify)
    chosen = releases.find_named(package, allow_files=allow_files)
    if earlier := recalled(chosen, releases, spellings, language):
        is_verified = json.loads(earlier)["verified"]
        return (VerifiedVerdict if is_verified else InconclusiveVerdict).model_validate_json(
            earlier
        )
    module = package.strip() if chosen.package == PYTHON else ""
    examiner = Examiner(releases.archive(chosen), releases, language, module)
    findings = [found for typed in dict.fromkeys(spellings) for found in examiner.findings(typed)]
    release = f"{examiner.archive.package} {examiner.archive.version}"
    verdict = verdict_on(findings, release, releases.notices, language)
    if allow_files:  # a remote caller is not to fill the disk
        remember(verdict.model_dump_json(), chosen, releases, spellings, language)
    return verdict


def require_spellings(spellings: Sequence[str]) -> None:
    """A slip is reported before anything is downloaded."""
    if not spellings:
        raise BadInput(Message("check.nothing"))
    if len(spellings) > MAX_SPELLINGS:
        raise BadInput(Message("check.too_many", count=len(spellings), limit=MAX_SPELLINGS))
    for typed in spellings:
        parse_spellings(typed)


def verdict_on(
    findings: Sequence[Finding], release: str, notices: Sequence[Message], language: str
) -> VerifiedVerdict | InconclusiveVerdict:
    """The ruling names every spelling once, what is broken first. Findings stay as typed."""
    groups: dict[str, list[Finding]] = {kind: [] for kind in ("absent", "refused", *GRAVEST_FIRST)}
    for finding in findings:
        groups["refused" if finding.is_refused_call else finding.status].append(finding)
    clauses = [
        say(f"check.{'several' if group[1:] else 'one'}_{kind}", language, names=_listed(group))
        for kind, group in groups.items()
        if group
    ]
    return (InconclusiveVerdict if groups["unknown"] else VerifiedVerdict)(
        ruling=say("check.ruling", language, release=release, clauses="; ".join(clauses)),
        rationale=say("check.rationale", language, release=release),
        findings=tuple(findings),
        living=tuple(finding.spelling for finding in groups["current"]),
        notices=tuple(notice.words(language) for notice in notices),
    )


def _listed(findings: list[Finding]) -> str:
    """A use that is broken by one keyword is named by it, not by the whole line."""
    names = (f.meaning if "(" in f.meaning else f.spelling for f in findings)
    return ", ".join(dict.fromkeys(f"`{one_line(name).replace('`', '')}`" for name in names))
