"""The one stream that every face, record and export consumes.

A stream opens with `Convened` and ends with a verdict, `Waiting` or `Adjourned`. After either of
the last two it may go on with `Resumed`. A turn is `Thinking`, any `Said`, then `TurnEnded`, and
turns never interleave. Every text is plain text unless it is said to be Markdown.
"""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from kronos_council.core.frozen import KEYS_ONLY, Frozen
from kronos_council.core.verdicts import Finding, Quote, Usage, Verdict

Order = Literal["in-turn", "overlap"]
Phase = Literal["open", "rebut", "close", "position", "cross"]


class Member(Frozen):
    """A seat or the chair, as shown in one debate."""

    id: str
    name: str
    role: str
    emoji: str
    colour: str
    model: str | None = None


class Convened(Frozen):
    type: Literal["convened"] = "convened"
    id: str
    kind: Literal["live", "case"]
    """A `live` debate is spoken by models and ends ⚡; a `case` is scripted and ends ✅."""
    topic: str
    language: str
    seats: tuple[Member, ...]
    chair: Member
    rounds: int
    order: Order = "in-turn"
    attachments: tuple[str, ...] = ()
    follows: str | None = None
    deep: bool = False
    join: bool = False
    offered_case: str | None = None
    """The id of the case that shares its name with the topic."""


class Resumed(Frozen):
    type: Literal["resumed"] = "resumed"
    text: str


class Queued(Frozen):
    """The debate waits for a free slot. Position 1 is next."""

    type: Literal["queued"] = "queued"
    position: int


class Progress(Frozen):
    """The embedded model is being made ready. `done` and `total` share a unit; 0 is unknown."""

    type: Literal["progress"] = "progress"
    step: Literal["download", "convert", "load"]
    done: int = 0
    total: int = 0


class RoundOpened(Frozen):
    type: Literal["round"] = "round"
    round: int
    phase: Phase


class Thinking(Frozen):
    """A seat has the floor. For the chair, `round` is None."""

    type: Literal["thinking"] = "thinking"
    seat: str
    round: int | None


class Said(Frozen):
    """One bubble of speech, to be shown for `dwell` seconds."""

    type: Literal["said"] = "said"
    seat: str
    round: int
    text: str
    dwell: float
    kind: Literal["speech", "code", "position"] = "speech"
    """`code` is one block, without its fence. A `position` is a whole turn, in Markdown."""
    syntax: str = ""
    """The language that a code block's fence named."""
    quotes: tuple[Quote, ...] = ()
    """The quotes that end in this bubble and that code found in a file."""
    unfound: tuple[str, ...] = ()
    """Those that it looked for and did not find."""


class TurnEnded(Frozen):
    type: Literal["turn"] = "turn"
    seat: str
    round: int
    failed: bool = False
    usage: Usage = Field(default_factory=Usage)
    """The whole debate's, so far."""


class Question(Frozen):
    seat: str
    text: str


class Waiting(Frozen):
    """The asker has the floor, after `round`. The debate holds no slot or money until resumed."""

    type: Literal["waiting"] = "waiting"
    round: int
    questions: tuple[Question, ...] = ()
    usage: Usage = Field(default_factory=Usage)


class Remark(Frozen):
    """What the asker said, after `round`. A pass leaves none."""

    type: Literal["remark"] = "remark"
    name: str
    round: int
    text: str
    dwell: float


class Notice(Frozen):
    type: Literal["notice"] = "notice"
    text: str
    public_text: str | None = None
    """Stands in for a `text` that holds a provider's words, an endpoint or a path."""


class Adjourned(Frozen):
    """The debate ended with no verdict. What was said is kept."""

    type: Literal["adjourned"] = "adjourned"
    code: str
    """The `code` of the error that ended it."""
    cause: str | None = None
    """Why a model failed, if one did: `bad_key`, `rate_limited` and so on."""
    reason: str
    public_reason: str
    """The reason without a provider's words, an endpoint or a path."""
    retry_after: int | None = None
    usage: Usage = Field(default_factory=Usage)


Event = Annotated[
    Convened
    | Resumed
    | Queued
    | Progress
    | RoundOpened
    | Thinking
    | Said
    | TurnEnded
    | Finding
    | Waiting
    | Remark
    | Notice
    | Adjourned
    | Verdict,
    Field(discriminator="type"),
]


def is_ending(event: Event) -> bool:
    return event.type in ("verdict", "waiting", "adjourned")


def for_clients(event: Event) -> Event:
    """Return the event as it may leave this machine."""
    if isinstance(event, Adjourned):
        return event.model_copy(update={"reason": event.public_reason})
    if isinstance(event, Convened) and event.follows:
        # A whole id is a link, and sharing a follow-up does not share the debate before it.
        return event.model_copy(update={"follows": event.follows[:8]})
    if isinstance(event, Notice) and event.public_text is not None:
        return Notice(text=event.public_text)
    return event


def usage_so_far(events: Sequence[Event]) -> Usage:
    totals = (e.usage for e in reversed(events) if isinstance(e, TurnEnded | Waiting | Adjourned))
    return next(totals, Usage())


def parse_event(line: str | bytes) -> Event:
    return _adapter().validate_json(line)


@cache
def _adapter() -> TypeAdapter[Event]:
    return TypeAdapter(Event, config=KEYS_ONLY)


def turns_in(seats: Sequence[str], rounds: int) -> list[tuple[str, int]]:
    """Who speaks in which round, in order. The planned calls and a debate's progress read it."""
    return [(seat, number) for number in range(1, rounds + 1) for seat in seats]


def phase_of(round_number: int, rounds: int, *, deep: bool = False) -> Phase:
    if deep:
        return "position" if round_number == 1 else "cross"
    if round_number == 1:
        return "open"
    return "close" if round_number == rounds and rounds > 2 else "rebut"
