"""A debate's numbered events, and the summary that is kept in step with them."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, or_, select

from kronos_council.core.errors import BadInput, NotFound, StoreFailed
from kronos_council.core.events import (
    Adjourned,
    Convened,
    Event,
    Resumed,
    TurnEnded,
    Waiting,
    parse_event,
    usage_so_far,
)
from kronos_council.core.messages import Message, say
from kronos_council.core.text import one_line, printable
from kronos_council.records.record import Batch, Opening
from kronos_council.records.schema import debates, events, held_turns, setups

DAY = 86_400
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
_HOLD = held_turns.insert()
_RELEASE_HELD = held_turns.delete().filter_by(
    debate=bindparam("debate"), round=bindparam("round"), seat=bindparam("seat")
)
_DROP_HELD = held_turns.delete().where(held_turns.c.debate == bindparam("id"))


def folded(text: str) -> str:
    """Text as it is searched. The two databases do not fold letter case alike."""
    return unicodedata.normalize("NFKC", one_line(text)).casefold()


def ruling_columns(ruling: str) -> dict[str, str]:
    return {"ruling": one_line(ruling), "folded_ruling": folded(ruling)}


def not_found(debate_id: str) -> NotFound:
    return NotFound(Message("records.not_found", id=one_line(debate_id[:64])))


def find(connection: Connection, debate_id: str, now: float) -> Row[Any]:
    where = {"debate": debate_id, "now": now}
    if ID.fullmatch(debate_id) and (row := connection.execute(_FIND, where).first()):
        return row
    raise not_found(debate_id)


def bodies(connection: Connection, debate_id: str, after: int = 0) -> Sequence[str]:
    return connection.scalars(_READ, {"debate": debate_id, "after": after}).all()


def read(connection: Connection, debate_id: str, after: int = 0) -> list[Event]:
    return [parse_event(body) for body in bodies(connection, debate_id, after)]


def begin(
    connection: Connection,
    debate_id: str,
    opening: Opening,
    now: float,
    visitor_id: str | None = None,
    expires: float | None = None,
) -> None:
    """Create a record or reopen one, unless what it was planned from has changed since."""
    first, basis, stored = opening.events[0], opening.basis, 0
    if basis:
        row = find(connection, basis.summary.id, now)
        if (row.last_seq, row.redactions) != (len(basis.events), basis.redactions):
            raise BadInput(Message("records.changed", id=row.id[:8]))
        stored = row.last_seq if row.id == debate_id else 0
    if isinstance(first, Convened):
        summary = {
            "id": debate_id,
            "created": now,
            "updated": now,
            "expires": expires,
            "visitor": visitor_id,
            "state": "running",
            "last_seq": 0,
            "label": "unverified",  # Only a verified verdict changes it.
            "language": first.language,
            "cost_usd": None if opening.setup else 0.0,
            "topic": printable(first.topic),
            "folded_topic": folded(first.topic),
            "folded_ruling": "",
            "follows": first.follows,
        }
        connection.execute(debates.insert(), summary)
        if opening.setup:
            setup = {"debate": debate_id, "body": opening.setup.model_dump_json()}
            connection.execute(setups.insert(), setup)
    append(connection, debate_id, Batch(stored + 1, opening.events), now)


def append(connection: Connection, debate_id: str, batch: Batch, now: float) -> None:
    """Add events only at the log's very end, so it has no gaps and never two authors.

    A batch may begin with events that are stored already, since a commit can go unanswered.
    """
    first, new, held = batch
    written, changes = [event.model_dump_json() for event in new], _summarise(new)
    place = {"debate": debate_id, "after": first - 1, "last_seq": first + len(new) - 1}
    if not connection.execute(_ADVANCE, {**place, **changes, "updated": now}).rowcount:
        there = bodies(connection, debate_id, first - 1)[: len(new)]
        if not there or there != written[: len(there)]:
            raise StoreFailed(Message("records.taken_over", id=debate_id))
        if (rest := new[len(there) :]) or held:
            append(connection, debate_id, Batch(first + len(there), rest, held), now)
        return
    if written:
        rows = [{"debate": debate_id, "seq": n, "body": b} for n, b in enumerate(written, first)]
        connection.execute(_ADD, rows)
    for turn in held:
        key = {"debate": debate_id, "round": turn.round, "seat": turn.seat}
        connection.execute(_RELEASE_HELD, key)
        connection.execute(_HOLD, {**key, "text": printable(turn.text)})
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
    append(connection, debate_id, Batch(len(log) + 1, [ending]), now)


def _summarise(new: Sequence[Event]) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    for event in new:
        if isinstance(event, Resumed):
            changes.update(state="running")
        elif isinstance(event, TurnEnded):
            changes.update(cost_usd=event.usage.cost_usd)
        elif isinstance(event, Adjourned | Waiting):
            changes.update(state=event.type, cost_usd=event.usage.cost_usd)
        elif event.type == "verdict":
            changes.update(
                ruling_columns(event.ruling),
                state="decided",
                label="verified" if event.verified else "unverified",
                cost_usd=event.usage.cost_usd,
            )
    return changes
