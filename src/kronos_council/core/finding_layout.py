"""Findings, a case's claims and their evidence, as blocks."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from kronos_council.core.blocks import Block, Span, block, section
from kronos_council.core.events import Member
from kronos_council.core.history_layout import deciding_evidence, history_blocks
from kronos_council.core.messages import say
from kronos_council.core.text import one_line, printable
from kronos_council.core.verdicts import (
    GRAVEST_FIRST,
    Claim,
    Evidence,
    Finding,
    History,
    InconclusiveVerdict,
    VerifiedVerdict,
)

MAX_USES_SHOWN = 10
# Only what is current is green: ✅ says where a finding is from, not that all is well.
_TONES = {"absent": "rose", "deprecated": "amber", "unknown": "inconclusive", "current": "verified"}


def proof(
    verdict: VerifiedVerdict | InconclusiveVerdict, language: str, members: Mapping[str, Member]
) -> Iterator[Block]:
    """The parts of a ✅ or ❔ verdict that follow its ruling."""
    known: set[Evidence] = set()
    claims, notes = [], []
    if isinstance(verdict, VerifiedVerdict) and verdict.claims:
        rule = "labels.overrode_majority" if verdict.overrode_majority else "labels.majority_stands"
        yield block("stance", say("labels.consensus" if verdict.consensus else rule, language))
        claims = [_claim(one, members[one.seat], language, known) for one in verdict.claims]
    if isinstance(verdict, VerifiedVerdict) and verdict.read_on:
        notes = [
            say("labels.read_on", language, date=verdict.read_on),
            say("labels.scripted", language),
        ]
    yield from (block("note", text, tone="amber", role="notice") for text in verdict.notices)
    if verdict.coverage:
        yield from _scan(verdict, language)
        return
    findings = sorted(verdict.findings, key=lambda finding: GRAVEST_FIRST.index(finding.status))
    parts = {
        "rationale": [block("paragraph", verdict.rationale)] if claims else [],
        "claims": claims,
        "findings": [finding_card(finding, language, known) for finding in findings],
    }
    for role, blocks in parts.items():
        yield from section(role, say(f"labels.{role}", language), blocks)
    notes = notes if claims else [verdict.rationale]
    # It has no time, since the same sources must give the same bytes.
    notes.append(f"{say('labels.tokens', language, count=0)} · $0")
    yield from section("footnotes", "", (block("note", note) for note in notes))


def _scan(verdict: VerifiedVerdict | InconclusiveVerdict, language: str) -> Iterator[Block]:
    proved = [finding for finding in verdict.findings if finding.status != "unknown"]
    likely = [finding for finding in verdict.findings if finding.status == "unknown"]
    yield from section("findings", say("labels.findings", language), briefly(proved, language))
    yield from section("likely", say("scan.likely", language), briefly(likely, language))
    yield from section("footnotes", "", [block("paragraph", verdict.rationale, role="coverage")])


def briefly(findings: Iterable[Finding], language: str) -> Iterator[Block]:
    """The first place in the source is named, and none is quoted."""
    for finding in findings:
        first = finding.model_copy(update={"evidence": finding.evidence[:1]})
        yield finding_card(first, language, set(finding.evidence))


def finding_card(finding: Finding, language: str, known: set[Evidence]) -> Block:
    """A place that is already `known` to the reader is named, and not quoted again."""
    if finding.status == "unknown":
        doubt = "check.exists" if finding.exists else "check.unproved"
        lead = say("scan.likely_lead" if finding.uses else doubt, language)
    else:
        code = "check.proved_as_called" if finding.is_refused_call else "check.proved"
        lead = say(code, language, status=say(f"labels.status_{finding.status}", language))
    places = [use.words(language) for use in finding.uses[:MAX_USES_SHOWN]]
    if more := len(finding.uses[MAX_USES_SHOWN:]):
        places.append(say("check.more_uses", language, count=more))
    used_at = (Span(", ".join(places)),) * bool(places)
    since = "scan.deprecated_since" if finding.uses else "labels.since"
    notes = [
        Block("note", used_at, say("check.used_at", language), role="uses"),
        block("note", finding.replacement or "", lead=say("labels.replacement", language)),
        block("note", finding.since or "", lead=say(since, language)),
        block("note", finding.removed_in or "", lead=say("check.removed_in", language)),
        block("note", ", ".join(f"`{name}`" for name in finding.candidates)),
    ]
    typed = one_line(finding.spelling).strip("`")
    meant = "" if finding.meaning in typed else f" ({Span(finding.meaning, code=True)})"
    return block(
        "card",
        f"{Span(typed, code=True)}{meant}. {finding.reason}",
        [
            *(note for note in notes if note.spans),
            *_cited(finding.evidence, known),
            *_history(finding.history, language, known),
        ],
        lead=lead,
        tone=_TONES[finding.status],
        role="finding",
        data={"status": finding.status},
    )


def _history(history: History | None, language: str, known: set[Evidence]) -> list[Block]:
    if history is None:
        return []
    places = [place for place in deciding_evidence(history) if place not in known]
    parts = [*history_blocks(history, language), *_cited(places, known)]
    return section("history", say("history.title", language), parts)


def _claim(claim: Claim, member: Member, language: str, known: set[Evidence]) -> Block:
    lead = f"{member.name} · {say(f'labels.claim_{claim.outcome}', language)}"
    text, cited = f"{claim.value} — {claim.reason}", _cited(claim.evidence, known)
    data = {"outcome": claim.outcome}
    return block("card", text, cited, lead=lead, tone=member.colour, role="claim", data=data)


def _cited(evidence: Iterable[Evidence], known: set[Evidence]) -> Iterator[Block]:
    for _, group in groupby(evidence, lambda place: place.sha256):
        first, *_ = places = list(group)
        source = f"{first.package} {first.version}"
        if not known.issuperset(places):
            archive = _joined(source, first.released, first.archive, f"sha256 {first.sha256}")
            yield block("note", archive, role="archive")
            known.update(place for place in places if not place.file)
            places = [place for place in places if place.file]
        for place in places:
            where = ":".join(str(part) for part in (place.file, place.line) if part)
            excerpt = "" if place in known else printable(place.excerpt).rstrip()
            spans, data = (Span(excerpt),) if excerpt else (), place.model_dump(mode="json")
            yield Block("evidence", spans, _joined(source, where), data=data)
        known.update(places)


def _joined(*parts: object) -> str:
    return " · ".join(map(str, filter(None, parts)))
