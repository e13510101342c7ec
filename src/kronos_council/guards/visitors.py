"""Sliding limits on each visitor, and wider ones on each network."""

import math
from collections.abc import Iterator

from sqlalchemy import Connection, select

from kronos_council.core.errors import Guard, Refused
from kronos_council.core.messages import Message
from kronos_council.core.settings import Settings
from kronos_council.core.summaries import Visitor
from kronos_council.guards.refusals import NEVER, Lifting, refusal
from kronos_council.records.schema import arrivals

MINUTE, HOUR = 60, 3600


def refusals(
    connection: Connection, settings: Settings, visitor: Visitor, resumed: bool, now: float
) -> Iterator[Refused]:
    """Resumes have an allowance of their own, and share the network's limits with new debates."""
    own = _times(connection, now, visitor=visitor.id, resumed=resumed)
    network = _times(connection, now, network=visitor.network)
    allowance = "guards.own_resumes" if resumed else "guards.own_debates"
    limits: tuple[tuple[Guard, str, list[float], int, str], ...] = (
        ("visitor_allowance", "visitor_hourly", own, HOUR, allowance),
        ("network_burst", "network_burst", network, MINUTE, "guards.network_burst"),
        ("network_hourly", "network_hourly", network, HOUR, "guards.network_hourly"),
    )
    for guard, setting, times, window, code in limits:
        limit, when = getattr(settings, setting), NEVER
        recent = [at for at in times if at > now - window]
        if len(recent) >= limit:
            if limit:
                wait = math.ceil(recent[-limit] + window - now)
                when = Lifting(Message("guards.lifts_in", minutes=math.ceil(wait / MINUTE)), wait)
            yield refusal(guard, Message(code, limit=limit), when, setting)


def count(connection: Connection, visitor: Visitor, resumed: bool, now: float) -> None:
    row = {"at": now, "visitor": visitor.id, "network": visitor.network, "resumed": resumed}
    connection.execute(arrivals.insert(), row)


def forget_old(connection: Connection, now: float) -> None:
    connection.execute(arrivals.delete().where(arrivals.c.at <= now - HOUR))


def debates_left(connection: Connection, settings: Settings, visitor: Visitor, now: float) -> int:
    own = settings.visitor_hourly - len(_times(connection, now, visitor=visitor.id, resumed=False))
    network = settings.network_hourly - len(_times(connection, now, network=visitor.network))
    return max(min(own, network), 0) if settings.visitors else 0


def _times(connection: Connection, now: float, **whose: object) -> list[float]:
    query = select(arrivals.c.at).filter_by(**whose).where(arrivals.c.at > now - HOUR)
    return sorted(connection.scalars(query))
