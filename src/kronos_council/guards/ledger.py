"""What has been spent, by account and UTC day.

Every debate is charged to everyone's account; a visitor's also to the visitors' and to its
network's. It is counted on the day that it begins, and charged to the day on which it is settled.
"""

import math
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from kronos_council.records.schema import ledger

MICRO = 1_000_000
EVERYONE, VISITORS = "everyone", "visitors"


class Totals(NamedTuple):
    debates: int = 0
    spent: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


_MONTH = select(ledger.c.day, *(ledger.c[name] for name in Totals._fields)).where(
    ledger.c.account == bindparam("of"), ledger.c.day.between(bindparam("first"), bindparam("last"))
)
_ADD = (
    ledger.update()
    .where(ledger.c.account == bindparam("of"), ledger.c.day == bindparam("on"))
    .values({name: ledger.c[name] + bindparam(f"more_{name}") for name in Totals._fields})
)


def micros(usd: float) -> int:
    """Rounded up, but not for a float's noise."""
    return math.ceil(round(usd * MICRO, 3))


def accounts(network: str | None) -> Sequence[str]:
    """Widest first. The owner has no network."""
    return (EVERYONE,) if network is None else (EVERYONE, VISITORS, f"network:{network}")


def add(connection: Connection, network: str | None, at: float, more: Totals) -> None:
    day = _day(at)
    change = {f"more_{name}": value for name, value in more._asdict().items()}
    for account in accounts(network):
        if not connection.execute(_ADD, {"of": account, "on": day, **change}).rowcount:
            connection.execute(ledger.insert(), {"account": account, "day": day, **more._asdict()})


def totals(connection: Connection, account: str, now: float) -> tuple[Totals, Totals]:
    """Today's and this month's."""
    today = _day(now)
    month = {"of": account, "first": f"{today[:8]}01", "last": f"{today[:8]}31"}
    by_day = {day: Totals(*counts) for day, *counts in connection.execute(_MONTH, month)}
    return by_day.get(today, Totals()), Totals(*map(sum, zip(*by_day.values(), strict=True)))


def forget_networks(connection: Connection, now: float) -> None:
    networks = ledger.c.account.not_in([EVERYONE, VISITORS])
    connection.execute(ledger.delete().where(networks, ledger.c.day < _day(now)))


def _day(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).date().isoformat()
