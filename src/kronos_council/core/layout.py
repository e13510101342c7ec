"""Events and verdicts as blocks, in one reader's language."""

from collections.abc import Iterator

from kronos_council.core.blocks import Block, block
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
from kronos_council.core.finding_layout import finding_card, proof
from kronos_council.core.messages import say
from kronos_council.core.verdict_layout import opinion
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

    def turn(self, seat: str, speech: str) -> Block:
        member = self.members[seat]
        speaker = f"{member.emoji} {member.name} · {member.role}".strip()
        return block("card", speech, lead=speaker, tone=member.colour, role="turn")

    def _spoken(self, event: Event) -> Iterator[Block]:
        if isinstance(event, Convened):
            yield from (block("note", name, lead="📎") for name in event.attachments)
            if event.kind == "case":
                yield block("note", self.say("labels.scripted"))
        elif isinstance(event, Said):
            yield block("paragraph", event.text)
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
