"""Events as blocks of plain text, for the terminal and the exports to set in their own type."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from textwrap import indent
from typing import Literal

from kronos_council.core.events import (
    Adjourned,
    Convened,
    Event,
    Notice,
    Resumed,
    RoundOpened,
    Said,
    TurnEnded,
)
from kronos_council.core.phrases import describe_usage, phrase
from kronos_council.core.verdicts import (
    Evidence,
    Finding,
    InconclusiveVerdict,
    UnverifiedVerdict,
    Verdict,
    VerifiedVerdict,
)

Kind = Literal["heading", "speech", "label", "ruling", "point", "quote", "note", "code"]
EXCERPT_INDENT = "  "


@dataclass(frozen=True, slots=True)
class Block:
    kind: Kind
    text: str
    lead: str = ""
    """Set in bold before the text."""
    colour: str = ""


class Layout:
    """A `check` has no `convened`."""

    def __init__(self, language: str, convened: Convened | None = None) -> None:
        self.language = language
        self._is_case = convened is not None and convened.kind == "case"
        self.members = {m.id: m for m in (*convened.seats, convened.chair)} if convened else {}

    def say(self, key: str, **values: object) -> str:
        return phrase(key, self.language, **values)

    def name(self, seat: str | None) -> str:
        return self.members[seat].name if seat in self.members else seat or ""

    def blocks(self, event: Event) -> Iterator[Block]:
        """What an event adds to the transcript. A verdict is set apart, by `decision`."""
        if isinstance(event, Convened):
            yield from (Block("note", name, "📎") for name in event.attachments)
            if event.kind == "case":
                yield Block("note", self.say("scripted"))
        elif isinstance(event, Said):
            member = self.members[event.seat]
            speaker = f"{member.emoji} {member.name} · {member.role}".strip()
            yield Block("speech", event.text, speaker, member.colour)
        elif isinstance(event, TurnEnded) and event.failed:
            yield Block("note", self.name(event.seat), self.say("missing"))
        elif isinstance(event, RoundOpened):
            number = self.say("round", number=event.round)
            yield Block("heading", f"{number} · {self.say(f'phase_{event.phase}')}")
        elif isinstance(event, Finding):
            # A case's verdict is about to quote its exhibits in full.
            yield from self._finding(event, set(event.evidence if self._is_case else ()))
        elif isinstance(event, Notice | Resumed):
            yield Block("note", event.text)
        elif isinstance(event, Adjourned):
            yield Block("note", event.reason, self.say("adjourned"))

    def decision(self, verdict: Verdict) -> Iterator[Block]:
        yield Block("heading", self.say("verdict"))
        label = self.say(f"label_{verdict.label}")
        yield Block("label", self.say(f"explain_{verdict.label}"), label)
        yield Block("ruling", verdict.ruling)
        yield Block("point", verdict.rationale, self.say("rationale"))
        if isinstance(verdict, UnverifiedVerdict):
            yield from self._opinion(verdict)
            yield Block("note", describe_usage(verdict.usage, self.language))
        else:
            yield from self._proof(verdict)
            # It has no time, since the same sources must give the same bytes.
            yield Block("note", f"{self.say('tokens', count=0)} · $0")

    def _proof(self, verdict: VerifiedVerdict | InconclusiveVerdict) -> Iterator[Block]:
        known: set[Evidence] = set()
        if isinstance(verdict, VerifiedVerdict):
            yield from self._claims(verdict, known)
        for finding in verdict.findings:
            yield from self._finding(finding, known)

    def _opinion(self, verdict: UnverifiedVerdict) -> Iterator[Block]:
        if verdict.side or verdict.compromise:
            side = "sides_with" if verdict.side else "compromise"
            yield Block("point", self.say(side, name=self.name(verdict.side)))
        if verdict.changed is not None:
            yield Block("point", self.say("ruling_changes" if verdict.changed else "ruling_stands"))
        points = {
            "conditions": " · ".join(verdict.conditions),
            "dissent": verdict.dissent,
            "missing": ", ".join(map(self.name, verdict.missing)),
        }
        yield from (Block("point", text, self.say(key)) for key, text in points.items() if text)
        for quote in verdict.quotes:
            yield Block("quote", f"“{quote.text}”", quote.attachment or self.name(quote.seat))
        cast = ", ".join(f"{self.name(seat)}: {name}" for seat, name in verdict.models.items())
        models = set(verdict.models.values())
        yield Block("note", models.pop() if len(models) == 1 else cast, self.say("models"))

    def _claims(self, verdict: VerifiedVerdict, known: set[Evidence]) -> Iterator[Block]:
        if verdict.claims:
            outcome = "overrode_majority" if verdict.overrode_majority else "majority_stands"
            yield Block("point", self.say("consensus" if verdict.consensus else outcome))
        for claim in verdict.claims:
            lead = f"{self.name(claim.seat)} · {self.say(f'claim_{claim.outcome}')}"
            yield Block("point", f"{claim.value} — {claim.reason}", lead)
            yield from _cited(claim.evidence, known)
        if verdict.read_on:
            yield Block("note", self.say("read_on", date=verdict.read_on))
            yield Block("note", self.say("scripted"))

    def _finding(self, finding: Finding, known: set[Evidence]) -> Iterator[Block]:
        mark = self.say("label_inconclusive" if finding.status == "unknown" else "label_verified")
        status = self.say(f"status_{finding.status}")
        meant = "" if finding.meaning in finding.spelling else f" ({finding.meaning})"
        yield Block("point", f"{finding.spelling}{meant} — {status}. {finding.reason}", mark)
        for key, text in (("replacement", finding.replacement), ("since", finding.since)):
            if text:
                yield Block("note", text, self.say(key))
        if finding.candidates:
            yield Block("note", ", ".join(finding.candidates))
        yield from _cited(finding.evidence, known)


def _cited(evidence: Iterable[Evidence], known: set[Evidence]) -> Iterator[Block]:
    """One block to an archive. A place that is `known` is named, and not quoted again."""
    for _, group in groupby(evidence, lambda place: place.sha256):
        first, *_ = places = list(group)
        source = f"{first.package} {first.version}"
        if known.issuperset(places):
            yield Block("code", _joined(source, *map(_where, places)))
            continue
        lines = [_joined(source, first.released, first.archive), f"sha256 {first.sha256}"]
        for place in places:
            lines += filter(None, (_where(place), indent(place.excerpt.rstrip(), EXCERPT_INDENT)))
        known.update(places)
        yield Block("code", "\n".join(lines))


def _where(place: Evidence) -> str:
    return ":".join(str(part) for part in (place.file, place.line) if part)


def _joined(*parts: object) -> str:
    return " · ".join(map(str, filter(None, parts)))
