"""Checking what a user asks for."""

import os
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypedDict

from kronos_council.core.debate_setup import EarlierDebate
from kronos_council.core.errors import BadInput
from kronos_council.core.events import Convened, Order
from kronos_council.core.messages import Message
from kronos_council.core.text import did_you_mean, printable, unmarked
from kronos_council.core.turns import turns_of
from kronos_council.core.verdicts import UnverifiedVerdict
from kronos_council.council.attachments import File
from kronos_council.council.panels import PanelChoice

if TYPE_CHECKING:
    from kronos_council.records.record import Record

MAX_TOPIC_CHARACTERS = 4000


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


def clean_topic(typed: str) -> str:
    topic = unicodedata.normalize("NFC", printable("\n".join(typed.splitlines()))).strip()
    if len(topic) > MAX_TOPIC_CHARACTERS:
        raise BadInput(Message("council.long_topic", size=len(topic), limit=MAX_TOPIC_CHARACTERS))
    # The topic is shown beside the label everywhere, so it may not carry a label's mark.
    topic = unmarked(topic).strip()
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
    conditions = verdict.conditions if isinstance(verdict, UnverifiedVerdict) else ()
    before = record.setup.precedent if record.setup else None
    return EarlierDebate(
        id=convened.id,
        first_topic=before.first_topic if before else convened.topic,
        topic=convened.topic,
        arguments=tuple(f"{names[seat]}: {text}" for seat, text in last_words.items()),
        ruling=" ".join([verdict.ruling, *conditions, verdict.rationale]),
    )
