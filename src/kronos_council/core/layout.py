"""Events and verdicts as blocks, in one reader's language."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from kronos_council.core.blocks import Block, block, code_block
from kronos_council.core.events import (
    Adjourned,
    Convened,
    Event,
    Notice,
    Remark,
    Resumed,
    RoundOpened,
    Said,
    TurnEnded,
    Waiting,
)
from kronos_council.core.finding_layout import finding_card, proof
from kronos_council.core.markdown import markdown_blocks
from kronos_council.core.messages import say
from kronos_council.core.turns import Turn, turns_of
from kronos_council.core.verdict_layout import opinion, quote_block
from kronos_council.core.verdicts import Finding, UnverifiedVerdict, Verdict


class Layout:
    """A `check` has no `convened`."""

    def __init__(self, language: str, convened: Convened | None = None) -> None:
        self.language = language
        self._is_case = convened is not None and convened.kind == "case"
        self.members = {m.id: m for m in (*convened.seats, convened.chair)} if convened else {}

    def say(self, code: str, /, **values: object) -> str:
        return say(code, self.language, **values)

    def name(self, seat: str) -> str:
        return self.members[seat].name if seat in self.members else seat

    def blocks(self, event: Event) -> list[Block]:
        return list(self._verdict(event) if event.type == "verdict" else self._spoken(event))

    def speaker(self, seat: str) -> str:
        member = self.members[seat]
        return f"{member.emoji} {member.name} · {member.role}".strip()

    def turn(self, bubbles: Sequence[Said]) -> Block:
        """A seat's bubbles in one round, run together as paragraphs."""
        parts: list[Block] = []
        for is_speech, run in groupby(bubbles, lambda said: said.kind == "speech"):
            if is_speech:
                (turn,) = turns_of(run)
                parts += block("paragraph", turn.text), *self._checked(turn)
            else:
                parts += (part for said in run for part in self._said(said))
        seat = bubbles[0].seat
        tone = self.members[seat].colour
        return block("card", "", parts, lead=self.speaker(seat), tone=tone, role="turn")

    def _said(self, said: Said) -> Iterator[Block]:
        if said.kind == "position":
            yield from markdown_blocks(said.text)
        elif said.kind == "code":
            yield code_block(said.text, said.syntax)
        else:
            yield block("paragraph", said.text)
        yield from self._checked(said)

    def _checked(self, speech: Said | Turn) -> Iterator[Block]:
        yield from (quote_block(quote, self.language, self.members) for quote in speech.quotes)
        lead = self.say("labels.unfound")
        for words in speech.unfound:
            yield block("note", f"“{words}”", lead=lead, tone="rose", role="unfound")

    def _spoken(self, event: Event) -> Iterator[Block]:
        if isinstance(event, Convened):
            if event.attachments:
                yield block("note", ", ".join(event.attachments), lead="📎")
            if event.kind == "case":
                yield block("note", self.say("labels.scripted"))
            if case := event.offered_case:
                yield block("note", self.say("labels.offered_case", id=case), role="offer")
        elif isinstance(event, Said):
            yield from self._said(event)
        elif isinstance(event, Remark):
            yield block("card", event.text, lead=f"🙋 {event.name}", tone="slate", role="remark")
        elif isinstance(event, Waiting):
            asked = [
                block("paragraph", q.text, lead=self.name(q.seat), tone=self.members[q.seat].colour)
                for q in event.questions
            ]
            yield block("section", "", asked, lead=self.say("labels.asked_of_you"), role="waiting")
        elif isinstance(event, TurnEnded) and event.failed:
            yield block("note", self.name(event.seat), lead=self.say("labels.missing"))
        elif isinstance(event, RoundOpened):
            number = self.say("labels.round", number=event.round)
            yield block("heading", f"{number} · {self.say(f'labels.phase_{event.phase}')}")
        elif isinstance(event, Finding):
            # A case's verdict is about to quote its exhibits in full.
            yield finding_card(event, self.language, set(event.evidence if self._is_case else ()))
        elif isinstance(event, Notice | Resumed):
            yield block("note", event.text)
        elif isinstance(event, Adjourned):
            yield block("note", event.reason, lead=self.say("labels.adjourned"), role="adjourned")

    def _verdict(self, verdict: Verdict) -> Iterator[Block]:
        label = verdict.label
        meaning, mark = self.say(f"labels.explain_{label}"), self.say(f"labels.label_{label}")
        yield block("label", meaning, lead=mark, tone=label)
        yield block("ruling", verdict.ruling)
        if isinstance(verdict, UnverifiedVerdict):
            yield from opinion(verdict, self.language, self.members)
        else:
            yield from proof(verdict, self.language, self.members)
