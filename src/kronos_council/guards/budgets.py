"""The day's and the month's limits, and the shares of them that visitors may use.

An open reservation weighs on whichever day is current, so a debate that spans midnight fits the
budgets of both days.
"""

import math
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection

from kronos_council.core.errors import Guard, Refused
from kronos_council.core.messages import Message
from kronos_council.core.settings import Settings
from kronos_council.guards import ledger
from kronos_council.guards.leases import Lease
from kronos_council.guards.ledger import EVERYONE, MICRO, VISITORS
from kronos_council.guards.refusals import NEVER, SOON, Lifting, refusal


def refusals(
    connection: Connection,
    settings: Settings,
    now: float,
    held: Sequence[Lease],
    accounts: Sequence[str],
    *,
    wanted: int,
    new: bool,
) -> Iterator[Refused]:
    """Unless `wanted` fits beside all that is spent and `held`, and a `new` debate does."""
    midnight = datetime.fromtimestamp(now, UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    tomorrow = _lifts(midnight + timedelta(days=1), now)
    next_month = _lifts((midnight.replace(day=28) + timedelta(days=4)).replace(day=1), now)
    for account in accounts:
        share, guard = _share(settings, account)
        today, month = ledger.totals(connection, account, now)
        reserved = sum(one.reserved for one in held if account in ledger.accounts(one.network))
        if new and today.debates >= (most := _most_debates(settings, account)):
            limit = Message(f"guards.{guard or 'daily_debates'}", limit=most)
            yield refusal(guard or "daily_debates", limit, tomorrow if most else NEVER)
        budgets: list[tuple[Guard, float, int, Lifting]] = [
            ("daily_usd", settings.daily_usd, today.spent, tomorrow),
            ("monthly_usd", settings.monthly_usd, month.spent, next_month),
        ]
        needed = wanted
        if guard == "network_share":  # Any of it will do, or a dear model would shut visitors out.
            budgets, needed = budgets[:1], min(wanted, 1)
        for setting, usd, spent, reset in budgets if needed else ():
            budget = round(usd * share * MICRO, 3)
            if spent + reserved + needed <= budget:
                continue
            when = SOON if spent + needed <= budget else reset
            if needed > budget:
                when = Lifting(Message("guards.never_fits"), None)
            left = max(budget - spent - reserved, 0) / MICRO
            code = "guards.could_cost" if new else "guards.could_cost_more"
            values = {"cost": Message(code, usd=wanted / MICRO), "left": left, "budget": usd}
            limit = Message(f"guards.{guard}_usd" if guard else f"guards.{setting}", **values)
            yield refusal(guard or setting, limit, when)


def debates_left(
    connection: Connection, settings: Settings, now: float, accounts: Sequence[str]
) -> int:
    used = {account: ledger.totals(connection, account, now)[0].debates for account in accounts}
    return max(min(_most_debates(settings, account) - n for account, n in used.items()), 0)


def _share(settings: Settings, account: str) -> tuple[float, Guard | None]:
    if account == EVERYONE:
        return 1, None
    if account == VISITORS:
        return settings.visitor_share, "visitor_share"
    return settings.visitor_share * settings.network_share, "network_share"


def _most_debates(settings: Settings, account: str) -> int:
    return math.ceil(round(settings.daily_debates * _share(settings, account)[0], 6))


def _lifts(at: datetime, now: float) -> Lifting:
    return Lifting(Message("guards.lifts_on", day=at.date()), math.ceil(at.timestamp() - now))
