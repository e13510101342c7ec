"""A debate's numbered events, and the summary that is kept in step with them."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, or_, select

from kronos_council.core.errors import NotFound, StoreFailed
from kronos_council.core.events import (
    Adjourned,
    Event,
    Resumed,
    TurnEnded,
    parse_event,
    usage_so_far,
)
from kronos_council.core.messages import Message, say
from kronos_council.core.text import one_line
from kronos_council.records.schema import debates, events, held_turns

ID = re.compile(r"[a-z0-9_-]{1,64}")
UNEXPIRED = or_(debates.c.expires.is_(None), debates.c.expires > bindparam("now"))

_FIND = select(debates).where(debates.c.id == bindparam("debate"), UNEXPIRED)
_ADVANCE = debates.update().where(
    debates.c.id == bindparam("debate"), debates.c.last_seq == bindparam("after")
)
_ADD = events.insert()
_READ = (
    select(events.c.body)
    .where(events.c.debate == bindparam("debate"), events.c.seq > bindparam("after"))
    .order_by(events.c.seq)
)
_DROP_HELD = held_turns.delete().where(held_turns.c.debate == bindparam("id"))


def folded(text: str) -> str:
    """Text as it is searched. The two databases do not fold letter case alike."""
    return unicodedata.normalize("NFKC", one_line(text)).casefold()


def not_found(debate_id: str) -> NotFound:
    return NotFound(Message("records.not_found", id=one_line(debate_id[:64])))


def find(connection: Connection, debate_id: str, now: float) -> Row[Any]:
    where = {"debate": debate_id, "now": now}
    if ID.fullmatch(debate_id) and (row := connection.execute(_FIND, where).first()):
        return row
    raise not_found(debate_id)


def read(connection: Connection, debate_id: str, after: int = 0) -> list[Event]:
    bodies = connection.scalars(_READ, {"debate": debate_id, "after": after}).all()
    return [parse_event(body) for body in bodies]


def append(
    connection: Connection, debate_id: str, first_seq: int, new: Sequence[Event], now: float
) -> None:
    """Add events only at the log's very end, so it has no gaps and never two authors."""
    changes = _summarise(new)
    place = {"debate": debate_id, "after": first_seq - 1, "last_seq": first_seq + len(new) - 1}
    if not connection.execute(_ADVANCE, {**place, **changes, "updated": now}).rowcount:
        raise StoreFailed(Message("records.taken_over", id=debate_id))
    rows = [
        {"debate": debate_id, "seq": seq, "body": event.model_dump_json()}
        for seq, event in enumerate(new, first_seq)
    ]
    connection.execute(_ADD, rows)
    if changes.get("state") == "decided":
        connection.execute(_DROP_HELD, {"id": debate_id})


def interrupt(connection: Connection, debate_id: str, now: float) -> None:
    """Close the record, if there is one, that a dead process left running."""
    running = select(debates.c.language).filter_by(id=debate_id, state="running")
    if not (language := connection.scalar(running)):
        return
    log = read(connection, debate_id)
    reason = say("records.interrupted", language)
    ending = Adjourned(
        code="interrupted", reason=reason, public_reason=reason, usage=usage_so_far(log)
    )
    append(connection, debate_id, len(log) + 1, [ending], now)


def _summarise(new: Sequence[Event]) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    for event in new:
        if isinstance(event, Resumed):
            changes.update(state="running")
        elif isinstance(event, TurnEnded):
            changes.update(cost_usd=event.usage.cost_usd)
        elif isinstance(event, Adjourned):
            changes.update(state="adjourned", cost_usd=event.usage.cost_usd)
        elif event.type == "verdict":
            changes.update(
                state="decided",
                label="verified" if event.verified else "unverified",
                ruling=one_line(event.ruling),
                folded_ruling=folded(event.ruling),
                cost_usd=event.usage.cost_usd,
            )
    return changes
