"""Keeping from the models the files that may be of a debate which release 0.1.0 forgot.

It stored them like a follow-up's own, so they stay in the record, and are left out of every call.
"""

from collections.abc import Callable
from typing import TypeVar

from pydantic import BaseModel

from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.events import Said
from kronos_council.core.messages import Message, say
from kronos_council.records.record import Record

T = TypeVar("T", bound=BaseModel)


def blanking(setup: DebateSetup | None) -> Callable[[T], T]:
    """Takes out of speech, or of a digest, whatever repeats those files."""
    if setup is None or not (doubted := [file for file in setup.attachments if file.in_doubt]):
        return lambda value: value
    from kronos_council.records.redaction import Redactor

    kept = [file for file in setup.attachments if not file.in_doubt]
    redact = Redactor(
        gone=(file.text for file in doubted),
        kept=[setup.topic, *(file.text for file in kept)],
        names={file.name for file in doubted},
        blank=say("records.blank", setup.language),
    )
    return lambda value: value.model_validate(redact(value.model_dump(mode="json")))


def to_resume(record: Record) -> tuple[Record, list[Message]]:
    """The record as the models may read it, and a notice if that is not all of it."""
    setup = record.setup
    if setup is None or not (names := [file.name for file in setup.attachments if file.in_doubt]):
        return record, []
    blank = blanking(setup)
    own = {
        "attachments": tuple(file for file in setup.attachments if not file.in_doubt),
        "precedent": setup.precedent and blank(setup.precedent),
    }
    readable = {
        "setup": setup.model_copy(update=own),
        "events": tuple(blank(e) if isinstance(e, Said) else e for e in record.events),
        "held": tuple(map(blank, record.held)),
    }
    notice = Message("attachments.resumed_without", names=", ".join(names))
    return record.model_copy(update=readable), [notice]
