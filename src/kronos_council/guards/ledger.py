"""What has been spent, by UTC day, and the limits on it.

An open reservation weighs on whichever day is current, and is charged to the day on which it is
settled. So a debate that spans midnight fits the budgets of both days.
"""

import math
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from kronos_council.core.errors import Guard, Refused
from kronos_council.core.messages import Message
from kronos_council.core.settings import Settings
from kronos_council.records.schema import days, shared

MICRO = 1_000_000
SOON = 30
"""The seconds to wait for something that lifts when a running debate ends."""

Lifting = tuple[Message, int | None]
"""When a refusal lifts, in words and in seconds."""
NEVER: Lifting = Message("guards.never_lifts"), None

_KILL_SWITCH = "paused"
_PAUSED = select(shared.c.name).filter_by(name=_KILL_SWITCH)


class Totals(NamedTuple):
    debates: int = 0
    spent: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


_MONTH = select(days.c.day, *(days.c[name] for name in Totals._fields)).where(
    days.c.day.between(bindparam("first"), bindparam("last"))
)
_ADD = (
    days.update()
    .where(days.c.day == bindparam("on"))
    .values({name: days.c[name] + bindparam(f"more_{name}") for name in Totals._fields})
)


def micros(usd: float) -> int:
    """Rounded up, but not for a float's noise."""
    return math.ceil(round(usd * MICRO, 3))


def add(connection: Connection, at: float, more: Totals) -> None:
    day = _day(at)
    change = {f"more_{name}": value for name, value in more._asdict().items()}
    if not connection.execute(_ADD, {"on": day, **change}).rowcount:
        connection.execute(days.insert(), {"day": day, **more._asdict()})


def totals(connection: Connection, now: float) -> tuple[Totals, Totals]:
    """Today's and this month's."""
    today = _day(now)
    rows = connection.execute(_MONTH, {"first": f"{today[:8]}01", "last": f"{today[:8]}31"})
    by_day = {day: Totals(*counts) for day, *counts in rows}
    return by_day.get(today, Totals()), Totals(*map(sum, zip(*by_day.values(), strict=True)))


def check(
    connection: Connection, settings: Settings, now: float, *, wanted: int, reserved: int, new: bool
) -> None:
    """Refuse unless `wanted` fits beside what is spent and `reserved`, and a `new` debate does."""
    if is_paused(connection):
        raise kill_switch()
    today, month = totals(connection, now)
    midnight = datetime.fromtimestamp(now, UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    tomorrow = midnight + timedelta(days=1)
    next_month = (midnight.replace(day=28) + timedelta(days=4)).replace(day=1)

    def lifts(at: datetime) -> Lifting:
        return Message("guards.lifts_on", day=at.date()), math.ceil(at.timestamp() - now)

    refusals = []
    if new and today.debates >= settings.daily_debates:
        limit = Message("guards.daily_debates", limit=settings.daily_debates)
        when = lifts(tomorrow) if settings.daily_debates else NEVER
        refusals.append(refusal("daily_debates", limit, when))
    budgets: tuple[tuple[Guard, float, int, datetime], ...] = (
        ("daily_usd", settings.daily_usd, today.spent, tomorrow),
        ("monthly_usd", settings.monthly_usd, month.spent, next_month),
    )
    for guard, usd, spent, reset in budgets:
        budget = round(usd * MICRO, 3)
        if not wanted or spent + reserved + wanted <= budget:
            continue
        if wanted > budget:
            when = Message("guards.never_fits"), None
        elif spent + wanted <= budget:
            when = Message("guards.lifts_soon"), SOON
        else:
            when = lifts(reset)
        left = max(budget - spent - reserved, 0) / MICRO
        cost = Message("guards.could_cost" if new else "guards.could_cost_more", usd=wanted / MICRO)
        limit = Message(f"guards.{guard}", cost=cost, left=left, budget=usd)
        refusals.append(refusal(guard, limit, when))
    raise_longest(refusals)


def refusal(guard: Guard, limit: Message, when: Lifting, setting: str | None = None) -> Refused:
    message = Message("guards.refused", limit=limit, when=when[0], setting=setting or guard)
    return Refused(guard, message, when[1])


def raise_longest(refusals: list[Refused]) -> None:
    """Name the guard that lifts last, so that coming back when it says is of some use."""
    if refusals:
        raise max(refusals, key=lambda refusal: refusal.retry_after or math.inf)


def is_paused(connection: Connection) -> bool:
    return connection.scalar(_PAUSED) is not None


def set_paused(connection: Connection, on: bool) -> None:
    connection.execute(shared.delete().filter_by(name=_KILL_SWITCH))
    if on:
        connection.execute(shared.insert(), {"name": _KILL_SWITCH, "value": ""})


def kill_switch() -> Refused:
    return Refused("kill_switch", Message("guards.kill_switch"))


def _day(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).date().isoformat()
