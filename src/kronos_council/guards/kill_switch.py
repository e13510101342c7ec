"""The switch that stops and refuses all live debates, in every process on a database."""

import math
from datetime import UTC, datetime

from sqlalchemy import Connection, select

from kronos_council.core.errors import Refused
from kronos_council.core.messages import Message
from kronos_council.records.schema import shared

_NAME = "paused"
_UNTIL = select(shared.c.value).filter_by(name=_NAME)


def throw(connection: Connection, until: float | None) -> None:
    """With no `until`, it holds until it is lifted."""
    lift(connection)
    connection.execute(shared.insert(), {"name": _NAME, "value": str(until or "")})


def lift(connection: Connection) -> None:
    connection.execute(shared.delete().filter_by(name=_NAME))


def state(connection: Connection, now: float) -> tuple[bool, datetime | None]:
    """Whether it is on, and when it lifts by itself."""
    until = connection.scalar(_UNTIL)
    if until is None or float(until or math.inf) <= now:
        return False, None
    return True, datetime.fromtimestamp(float(until), UTC) if until else None


def refusal(connection: Connection, now: float) -> Refused | None:
    on, until = state(connection, now)
    if until:
        message = Message("guards.kill_switch_until", until=until)
        return Refused("kill_switch", message, math.ceil(until.timestamp() - now))
    return Refused("kill_switch", Message("guards.kill_switch")) if on else None
