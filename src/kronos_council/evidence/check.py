"""The verdict on some spellings, by one fixed rule: the newest living source wins."""

from collections.abc import Callable

from kronos_council.core.errors import BadInput
from kronos_council.core.messages import say
from kronos_council.core.text import one_line
from kronos_council.core.verdicts import Finding, InconclusiveVerdict, VerifiedVerdict
from kronos_council.evidence.findings import Examiner
from kronos_council.evidence.releases import Releases
from kronos_council.evidence.spellings import MAX_SPELLINGS, parse_spelling


def check(
    package: str,
    *spellings: str,
    index_url: str | None = None,
    language: str = "en",
    notify: Callable[[str], None] | None = None,
    allow_files: bool = True,
) -> VerifiedVerdict | InconclusiveVerdict:
    """Read a release and say which spellings live in it.

    `package` is NAME, NAME==VERSION or, if `allow_files`, the path of a wheel. `notify` is told of
    downloads and of answers from the cache while offline; neither shows in the verdict.
    """
    if not spellings:
        raise BadInput("There is nothing to check. Give a spelling, such as BaseModel.dict.")
    if len(spellings) > MAX_SPELLINGS:
        raise BadInput(
            f"{len(spellings):,} spellings are over the limit of {MAX_SPELLINGS}. "
            "Check them in smaller groups."
        )
    for typed in spellings:
        parse_spelling(typed)  # a slip is reported before anything is downloaded
    releases = Releases(index_url, language=language, notify=notify)
    examiner = Examiner(releases.named(package, allow_files=allow_files), releases, language)
    findings = tuple(map(examiner.finding, dict.fromkeys(spellings)))

    release = f"{examiner.wheel.package} {examiner.wheel.version}"
    living = [finding for finding in findings if finding.status == "current"]
    unsettled = [finding for finding in findings if finding.status == "unknown"]
    if unsettled:
        ruling = say("check.ruling_unsettled", language, release=release, names=_listed(unsettled))
        if living:
            ruling += " " + say("check.ruling_also", language, names=_listed(living))
    else:
        key = ("ruling_none", "ruling_one", "ruling_several")[min(len(living), 2)]
        if not living and len(findings) == 1:
            key = f"ruling_{findings[0].status}"
        ruling = say(
            f"check.{key}", language, release=release, names=_listed(living or list(findings))
        )
    return (InconclusiveVerdict if unsettled else VerifiedVerdict)(
        ruling=ruling,
        rationale=" ".join(_summary(finding, language) for finding in findings),
        findings=findings,
        living=tuple(finding.spelling for finding in living),
    )


def _listed(findings: list[Finding]) -> str:
    return ", ".join(f"`{one_line(finding.spelling).strip('`')}`" for finding in findings)


def _summary(finding: Finding, language: str) -> str:
    key = "summary_replaced" if finding.replacement else f"summary_{finding.status}"
    return say(
        f"check.{key}",
        language,
        name=finding.meaning,
        replacement=(finding.replacement or "").replace("`", ""),
    )
