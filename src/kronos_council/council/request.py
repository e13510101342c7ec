"""Checking what a user asks for."""

import os
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypedDict

from kronos_council.core.debate_setup import EarlierDebate
from kronos_council.core.errors import BadInput
from kronos_council.core.events import Convened, Order
from kronos_council.core.messages import Message
from kronos_council.core.settings import Settings
from kronos_council.core.text import did_you_mean, printable, unmarked
from kronos_council.core.turns import turns_of
from kronos_council.core.verdicts import UnverifiedVerdict
from kronos_council.council.attachments import File
from kronos_council.council.panels import PanelChoice

if TYPE_CHECKING:
    from kronos_council.records.record import Record

MAX_TOPIC_CHARACTERS = 4000
MAX_REMARK_CHARACTERS = 2000
DEEP_ROUNDS = 2


class Options(TypedDict, total=False):
    """What may differ from one debate to the next. None leaves it to the settings."""

    language: str | None
    locale: str | None
    """The language of a bare term, if not the process's own."""
    order: Order | None
    watched: bool
    """A person follows at reading speed, so `in-turn` is the default order."""
    panel: PanelChoice | None
    files: Sequence[File]
    packages: Sequence[str]
    follow_up: str | None
    store: bool | None
    case: bool
    """The topic is the id of a case, which is to be played."""
    deep: bool
    """Each seat writes a full position blind, and then they cross-examine."""
    join: bool
    """The debate waits for the asker after each round but the last."""


def check_options(options: Options) -> None:
    if unknown := options.keys() - Options.__annotations__:
        name = min(unknown)
        hint = did_you_mean(name, Options.__annotations__)
        raise BadInput(Message("council.unknown_option", name=name, hint=hint))
    for name in ("files", "packages"):
        if isinstance(options.get(name), str | os.PathLike):
            raise BadInput(Message("council.takes_list", name=name))
    if options.get("order") not in (None, "in-turn", "overlap"):
        raise BadInput(Message("council.bad_order"))


def rounds_for(settings: Settings, options: Options) -> int:
    if not options.get("deep"):
        return settings.rounds
    return max(settings.rounds if "rounds" in settings.model_fields_set else 0, DEEP_ROUNDS)


def _clean(typed: str, limit: int, too_long: str) -> str:
    text = unicodedata.normalize("NFC", printable("\n".join(typed.splitlines()))).strip()
    if len(text) > limit:
        raise BadInput(Message(too_long, size=len(text), limit=limit))
    # It is shown beside the label everywhere, so it may not carry a label's mark.
    return unmarked(text).strip()


def clean_remark(typed: str | None) -> str:
    return _clean(typed or "", MAX_REMARK_CHARACTERS, "council.long_remark")


def clean_topic(typed: str) -> str:
    topic = _clean(typed, MAX_TOPIC_CHARACTERS, "council.long_topic")
    if not any(unicodedata.category(character)[0] in "LNPS" for character in topic):
        raise BadInput(Message("council.empty_topic"))
    return topic


def earlier_debate(record: "Record") -> EarlierDebate:
    """The closing arguments and the ruling, but not those of the debates before that one."""
    convened, verdict = record.events[0], record.events[-1]
    assert isinstance(convened, Convened)
    if verdict.type != "verdict":
        raise BadInput(Message("council.no_verdict_yet", id=convened.id))
    names = {seat.id: seat.name for seat in convened.seats}
    last_words = {turn.seat: turn.text for turn in turns_of(record.events)}
    ruling = [verdict.ruling, verdict.rationale]
    if isinstance(verdict, UnverifiedVerdict):
        ruling += [*verdict.conditions, *(c.text for c in verdict.concerns), verdict.answer]
    before = record.setup.precedent if record.setup else None
    return EarlierDebate(
        id=convened.id,
        first_topic=before.first_topic if before else convened.topic,
        topic=convened.topic,
        arguments=tuple(f"{names[seat]}: {text}" for seat, text in last_words.items()),
        ruling="\n".join(filter(None, ruling)),
    )
