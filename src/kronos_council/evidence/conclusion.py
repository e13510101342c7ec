"""From a reading and its gaps to a status. Nothing else gives one."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from kronos_council.core.messages import Message
from kronos_council.core.text import one_line

if TYPE_CHECKING:
    from kronos_council.core.verdicts import Evidence, Status
    from kronos_council.evidence.reading.outcomes import Gap
    from kronos_council.evidence.reading.readings import Reading
    from kronos_council.evidence.reading.syntax import Place

MAX_QUOTED_CHARS = 300
_FEWEST_TELLING_CHARS = 12


@dataclass(frozen=True, slots=True)
class Conclusion:
    status: "Status"
    exists: bool | None
    reason: Message
    step: int
    """How many of the chain's steps lead to what decided it: 0 is the import of the module."""
    evidence: "tuple[Evidence, ...]"
    """The places that decide it, then every other archive that it depends on."""
    replacement: str | None = None
    since: str | None = None
    presumed: "Status" = "unknown"
    """For an `unknown`: what it would be, if what could not be followed were as it is written."""


def conclude(reading: "Reading", *, citing: bool = True) -> Conclusion:
    found = _as_read(reading, citing)
    if not (gap := reading.presumed or reading.presumed_of_call):
        return found
    is_sure = not (reading.presumed or reading.has_keywords)
    exists = (is_sure and found.exists) or None
    if found.status == "unknown" and found.exists == exists:
        return found
    reason = Message(f"reasons.presumed_{gap.why}", reason=found.reason)
    return replace(found, status="unknown", exists=exists, reason=reason, presumed=found.status)


def _as_read(reading: "Reading", citing: bool) -> Conclusion:
    def saying(
        status: "Status",
        exists: bool | None,
        why: str,
        detail: str,
        places: "Iterable[Place | None]",
        replacement: str | None = None,
        since: str | None = None,
    ) -> Conclusion:
        detail = one_line(detail)
        clipped = detail[:MAX_QUOTED_CHARS] + "…" * (len(detail) > MAX_QUOTED_CHARS)
        reason = Message(f"reasons.{why}", detail=clipped)
        evidence = _evidence(reading, [*places, *reading.places]) if citing else ()
        return Conclusion(
            status,
            exists,
            reason,
            reading.step,
            evidence,
            replacement and one_line(replacement),
            since and one_line(since),
        )

    for gap in reading.existence_gaps:
        return saying("unknown", None, gap.why, gap.detail, [gap.place])
    for gap in reading.replacement_gaps:
        if reading.refusal or reading.has_keywords or reading.deprecation:
            exists = None if reading.refusal or reading.has_keywords else True
            return saying("unknown", exists, gap.why, gap.detail, [gap.place])
    if refusal := reading.refusal:
        return saying(
            "absent",
            not refusal.of_name,
            refusal.why,
            refusal.detail,
            refusal.places,
            refusal.replacement,
        )
    if found := reading.deprecation:
        why = (
            "warns"
            if len(found.message.replace("…", "").strip()) >= _FEWEST_TELLING_CHARS
            else "marked"
        )
        if any(library.is_standard for library in reading.libraries):
            why = "typeshed_marks"
        return saying(
            "deprecated", True, why, found.message, found.places, found.replacement, found.since
        )
    for gap in reading.warning_gaps:
        is_untold = gap.why == "may_warn" and not gap.detail.strip("…")
        why = "may_warn_untold" if is_untold else gap.why
        return saying("unknown", True, why, _detail(gap), [gap.place])
    return saying("current", True, "accepted" if reading.has_keywords else "defined", "", [])


def _detail(gap: "Gap") -> str:
    """Code that has no name is named by its place."""
    if gap.why in ("unfollowed", "cut_short") and not gap.detail.strip("…") and gap.place:
        source, node = gap.place
        return f"{source.file}:{node.lineno}" if node else source.file
    return gap.detail


def _evidence(reading: "Reading", places: "list[Place | None]") -> "tuple[Evidence, ...]":
    cited = [reading.refusal.cited] if reading.refusal and reading.refusal.cited else []
    for source, node in filter(None, places):
        if source.archive:
            lines = (
                1
                if node is None or hasattr(node, "body")
                else (node.end_lineno or 0) - node.lineno + 1
            )
            cited.append(source.archive.evidence(source.file, node.lineno if node else None, lines))
    archives = sorted((library.archive for library in reading.libraries), key=lambda a: a.package)
    uncited = (a for a in archives if all(evidence.sha256 != a.sha256 for evidence in cited))
    return tuple(dict.fromkeys([*cited, *(archive.evidence() for archive in uncited)]))
