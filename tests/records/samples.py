"""Debates to store, and a clock to set."""

from datetime import date, datetime

from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.events import Adjourned, Convened, RoundOpened, Said, Thinking, TurnEnded
from kronos_council.core.panel import chair_member, default_panel
from kronos_council.core.summaries import Visitor
from kronos_council.core.verdicts import (
    Claim,
    Concern,
    Evidence,
    Finding,
    InconclusiveVerdict,
    Option,
    Quote,
    UnverifiedVerdict,
    Usage,
    VerifiedVerdict,
)
from kronos_council.records import event_log
from kronos_council.records.record import Batch, Opening
from kronos_council.records.store import Store

ANN, BOB = Visitor(id="ann", network="office"), Visitor(id="bob", network="office")
USAGE = Usage(input_tokens=900, output_tokens=100, cost_usd=0.004, seconds=3)
STOPPED = Adjourned(code="stopped", reason="Stopped.", public_reason="Stopped.", usage=USAGE)


class Clock:
    def __init__(self, start="2030-03-14T12:00:00Z"):
        self.set(start)

    def set(self, moment):
        self.now = datetime.fromisoformat(moment).timestamp()

    def __call__(self):
        return self.now


def convened(debate_id, topic="Tabs or spaces?", kind="live", language="en"):
    seats, chair = default_panel().members(language), chair_member(language)
    return Convened(
        id=debate_id, kind=kind, topic=topic, language=language, seats=seats, chair=chair, rounds=1
    )


def setup(topic="Tabs or spaces?", **more):
    common = {"language": "en", "models": {"kronos": "sim"}, "rounds": 1, "order": "overlap"}
    return DebateSetup(topic=topic, panel=default_panel(), **common, **more)


def turn(*bubbles, seat="livewire"):
    said = [Said(seat=seat, round=1, text=text, dwell=2.4) for text in bubbles]
    return [Thinking(seat=seat, round=1), *said, TurnEnded(seat=seat, round=1, usage=USAGE)]


def opening(*bubbles):
    return [RoundOpened(round=1, phase="open"), *turn(*bubbles)]


def opinion(text="Use spaces."):
    return UnverifiedVerdict(
        ruling=text,
        rationale=text,
        side="olddoc",
        conditions=(text,),
        dissent=text,
        quotes=(Quote(text=text, seat="livewire", round=1),),
        models={"kronos": "sim"},
        usage=USAGE,
    )


CODE = "if a < b:\n    run('```')"


def review():
    """A verdict with every part."""
    diff = Quote(text="- x > 0\n+ x >= 0", attachment="a.py", line=12)
    parts = {
        "steady": False,
        "decision": "no",
        "side": None,
        "compromise": True,
        "answer": f"1. Restore **the** `check`.\n2. Test it:\n\n````python\n{CODE}\n````",
        "options": (Option(name="Revert", text="Keeps `a | b`.", chosen=True),),
        "concerns": (Concern(severity="blocker", text="Zero passes.", fix="Use `>`.", quote=diff),),
        "questions": ("Is it public?",),
        "dropped_quotes": 2,
    }
    return opinion("Do not merge.").model_copy(update=parts)


def _evidence(excerpt):
    archive = {"archive": "demo-2.0-py3-none-any.whl", "sha256": "ab" * 32}
    place = {"file": "demo/core.py", "line": 7, "excerpt": excerpt}
    return (Evidence(package="demo", version="2.0", released=date(2030, 1, 1), **archive, **place),)


def finding(status, text):
    return Finding(
        spelling=text, meaning=text, status=status, reason=text, evidence=_evidence(text)
    )


def fact(text="Use demo.run."):
    claim = Claim(
        seat="olddoc", value=text, outcome="upheld", reason=text, evidence=_evidence(text)
    )
    findings = (finding("current", text),)
    return VerifiedVerdict(ruling=text, rationale=text, claims=(claim,), findings=findings)


def doubt(text="Not settled."):
    return InconclusiveVerdict(ruling=text, rationale=text, findings=(finding("unknown", text),))


class WritableStore(Store):
    """Writes as a reservation does, but with no guards in the way."""

    async def create(self, convened, setup, visitor=None, keep_days=None):
        now = self._clock()
        kept = visitor and visitor.id, keep_days and now + keep_days * event_log.DAY
        opening = Opening([convened], setup)
        await self._database.write(lambda c: event_log.begin(c, convened.id, opening, now, *kept))

    async def append(self, debate_id, first_id, events, held=()):
        batch = Batch(first_id, events, held)
        await self._database.write(lambda c: event_log.append(c, debate_id, batch, self._clock()))


async def keep(store, debate_id, *events, topic="Tabs or spaces?", visitor=None, keep_days=None):
    await store.create(convened(debate_id, topic), setup(topic), visitor, keep_days)
    await store.append(debate_id, 2, events)
