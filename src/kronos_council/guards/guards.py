"""The one gate in front of every live debate, shared by all processes on a database."""

import asyncio
import math
import os
import secrets
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial

from sqlalchemy import Connection, select

from kronos_council.core.errors import BadInput, Refused, StillRunning, StoreFailed
from kronos_council.core.messages import Message
from kronos_council.core.settings import Settings
from kronos_council.core.summaries import Allowance, Period, Spending, Visitor
from kronos_council.guards import budgets, kill_switch, leases, ledger, visitors
from kronos_council.guards.lease_renewer import LeaseRenewer
from kronos_council.guards.refusals import SOON, raise_longest, unreachable
from kronos_council.guards.reservation import Reservation
from kronos_council.records import event_log, schema
from kronos_council.records.database import Database, Unreachable
from kronos_council.records.feed import POLL_SECONDS
from kronos_council.records.record import Opening

MAX_PAUSE_MINUTES = 525_600


class Guards:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._clock, self._settings = database, database.clock, settings
        self._renewer = LeaseRenewer(database)

    async def admit(
        self,
        debate_id: str,
        worst_usd: float,
        *,
        slots: int,
        visitor: Visitor | None = None,
        resumed: bool = False,
        opening: Opening | None = None,
    ) -> Reservation:
        """Reserve the worst case and a slot, or a place in the queue, and open the record.

        A refusal counts nothing.
        """
        settings, reached = self._settings, False
        lease = leases.Lease(
            token=secrets.token_hex(8),
            debate=debate_id,
            machine=leases.this_machine(),
            pid=os.getpid(),
            reserved=ledger.micros(worst_usd),
            slots=slots,
            queued=True,
            stop=False,
            expires=math.inf,
            watched=self._clock(),
            network=visitor.network if visitor else None,
        )
        # The asker's turn in a joined debate is part of that debate, and not a visit of its own.
        joined = resumed and opening and opening.basis and opening.basis.summary.state == "waiting"
        arriving = None if joined else visitor

        def write(connection: Connection) -> int:
            nonlocal reached
            reached, now = True, self._clock()
            held = self._renewer.reap(connection)
            if any(other.debate == debate_id for other in held):
                raise StillRunning(debate_id)
            raise_longest(self._refusals(connection, held, lease, arriving, resumed))
            position = leases.positions([*held, lease])[lease.token]
            if position > settings.queue_size:
                full = Message("guards.queue_full", slots=slots, queue=settings.queue_size)
                raise Refused("queue_full", full, SOON.seconds)
            if opening:
                kept = (visitor.id, now + settings.visitor_days * event_log.DAY) if visitor else ()
                event_log.begin(connection, debate_id, opening, now, *kept)
            taken = lease._replace(queued=position > 0, expires=now + leases.LEASE_SECONDS)
            connection.execute(schema.leases.insert(), taken._asdict())
            if not resumed:
                ledger.add(connection, lease.network, now, ledger.Totals(debates=1))
            if arriving:
                visitors.count(connection, arriving, resumed, now)
            return position

        def undo(connection: Connection) -> None:
            leases.abandon(connection, lease, self._clock())

        try:
            position = await self._database.write(write)
        except StoreFailed as error:
            if reached:  # The commit may have been made, and only its answer lost.
                self._renewer.owe(lease.token, undo)
            raise unreachable(error) from None
        except asyncio.CancelledError:  # The write goes ahead, and nobody is left to settle it.
            self._database.submit(undo)
            raise
        return Reservation(
            self._database, settings, self._renewer, lease, position, recorded=bool(opening)
        )

    def _refusals(
        self,
        connection: Connection,
        held: Sequence[leases.Lease],
        lease: leases.Lease,
        arriving: Visitor | None,
        resumed: bool,
    ) -> Iterator[Refused]:
        settings, now, accounts = self._settings, self._clock(), ledger.accounts(lease.network)
        if paused := kill_switch.refusal(connection, now):
            yield paused
        elif lease.network is not None and not settings.visitors:
            yield Refused("visitors_closed", Message("guards.visitors_closed"))
        else:
            yield from budgets.refusals(
                connection, settings, now, held, accounts, wanted=lease.reserved, new=not resumed
            )
            if arriving:
                yield from visitors.refusals(connection, settings, arriving, resumed, now)

    async def recover(self) -> None:
        """Settle and close what crashes and outages left, so that records tell their true state."""
        if await self._database.read(self._renewer.reapable):
            with suppress(Unreachable):  # On a full disk, the records can still be read.
                await self._database.write(self._renewer.reap)

    async def expire(self) -> None:
        """Erase what is known of visitors and networks that no limit counts any more."""

        def write(connection: Connection) -> None:
            visitors.forget_old(connection, self._clock())
            ledger.forget_networks(connection, self._clock())

        await self._database.write(write)

    async def request_stop(self, debate_id: str) -> bool:
        """Ask whichever process runs the debate to stop it. Return whether one does."""
        if not event_log.ID.fullmatch(debate_id):
            return False
        ask = schema.leases.update().filter_by(debate=debate_id).values(stop=True)
        asked = await self._database.write(lambda c: c.execute(ask).rowcount)
        self._renewer.nudge()
        return bool(asked)

    async def stopped(self, debate_id: str) -> None:
        """Wait until a debate that was asked to stop has settled, and so can be resumed."""
        while any(
            lease.stop and lease.debate == debate_id
            for lease in await self._database.write(self._renewer.reap)
        ):
            await asyncio.sleep(POLL_SECONDS)

    async def unwatched(self, watched_here: Collection[str]) -> set[str]:
        """Report this process's viewers; learn which debates have long had none anywhere."""
        table, seen = schema.leases, list(watched_here)
        # Not as of the write, which may wait behind a flood while more viewers come.
        long_ago = table.c.watched < self._clock() - self._settings.unwatched_seconds

        def write(connection: Connection) -> set[str]:
            leases.change(connection, "debate", seen, watched=self._clock())
            return set(connection.scalars(select(table.c.debate).where(long_ago)))

        return await self._database.write(write)

    async def pause(self, on: bool, minutes: int | None = None) -> None:
        """Throw or lift the kill switch, for every process on this database."""
        if minutes is not None and not 1 <= minutes <= MAX_PAUSE_MINUTES:
            raise BadInput(Message("guards.bad_pause", most=MAX_PAUSE_MINUTES))
        until = self._clock() + minutes * 60 if minutes else None
        await self._database.write(
            partial(kill_switch.throw, until=until) if on else kill_switch.lift
        )
        self._renewer.nudge()

    async def allowance(self, visitor: Visitor | None = None) -> Allowance:
        def read(connection: Connection) -> Allowance:
            settings, now = self._settings, self._clock()
            accounts = ledger.accounts(visitor.network if visitor else None)
            today = budgets.debates_left(connection, settings, now, accounts)
            own = visitors.debates_left(connection, settings, visitor, now) if visitor else None
            paused, until = kill_switch.state(connection, now)
            return Allowance(
                debates_left_today=today,
                visitor_debates_left=own and min(own, today),
                paused=paused,
                paused_until=until,
            )

        return await self._database.read(read)

    async def spending(self) -> Spending:
        def write(connection: Connection) -> Spending:
            settings, now = self._settings, self._clock()
            held = self._renewer.reap(connection)
            today, month = ledger.totals(connection, ledger.EVERYONE, now)
            reserved = sum(lease.reserved for lease in held)
            paused, until = kill_switch.state(connection, now)
            return Spending(
                today=_period(today, reserved, settings.daily_usd),
                month=_period(month, reserved, settings.monthly_usd),
                daily_debates=settings.daily_debates,
                running=sum(not lease.queued for lease in held),
                paused=paused,
                paused_until=until,
            )

        return await self._database.write(write)


def _period(totals: ledger.Totals, reserved: int, budget_usd: float) -> Period:
    return Period(
        debates=totals.debates,
        input_tokens=totals.input_tokens,
        output_tokens=totals.output_tokens,
        spent_usd=totals.spent / ledger.MICRO,
        reserved_usd=reserved / ledger.MICRO,
        budget_usd=budget_usd,
    )
