"""The one gate in front of every live debate, shared by all processes on a database."""

import asyncio
import os
import secrets
from collections.abc import Collection

from sqlalchemy import Connection, select

from kronos_council.core.errors import Refused, StillRunning, StoreFailed
from kronos_council.core.messages import Message
from kronos_council.core.settings import Settings
from kronos_council.core.summaries import Allowance, Period, Spending, Visitor
from kronos_council.guards import leases, ledger, visitors
from kronos_council.guards.lease_renewer import LeaseRenewer, unreachable
from kronos_council.guards.reservation import Reservation
from kronos_council.records import event_log, schema
from kronos_council.records.database import Database
from kronos_council.records.feed import POLL_SECONDS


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
    ) -> Reservation:
        """Reserve the worst case and a slot, or a place in the queue. A refusal counts nothing."""
        settings, token, wanted = self._settings, secrets.token_hex(8), ledger.micros(worst_usd)

        def write(connection: Connection) -> int:
            now = self._clock()
            held = leases.reap(connection, now, self._renewer)
            if any(lease.debate == debate_id for lease in held):
                raise StillRunning(debate_id)
            reserved = sum(lease.reserved for lease in held)
            ledger.check(
                connection, settings, now, wanted=wanted, reserved=reserved, new=not resumed
            )
            if visitor:
                visitors.check(connection, settings, visitor, resumed, now)
            lease = leases.Lease(
                token=token,
                debate=debate_id,
                machine=leases.this_machine(),
                pid=os.getpid(),
                reserved=wanted,
                slots=slots,
                queued=True,
                stop=False,
                expires=now + leases.LEASE_SECONDS,
                watched=now,
            )
            position = leases.positions([*held, lease])[token]
            if position > settings.queue_size:
                full = Message("guards.queue_full", slots=slots, queue=settings.queue_size)
                raise Refused("queue_full", full, ledger.SOON)
            connection.execute(schema.leases.insert(), {**lease._asdict(), "queued": position > 0})
            if not resumed:
                ledger.add(connection, now, ledger.Totals(debates=1))
            if visitor:
                visitors.count(connection, visitor, resumed, now)
            return position

        try:
            position = await self._database.write(write)
        except StoreFailed as error:
            raise unreachable(error) from None
        except asyncio.CancelledError:  # The write goes ahead, and nobody is left to settle it.
            self._database.submit(
                lambda c: leases.release(c, token, self._clock(), ledger.Totals())
            )
            raise
        return Reservation(self._database, settings, self._renewer, token, position)

    async def recover(self) -> None:
        """Settle and close what crashed processes left, so that records tell their true state."""

        def is_needed(connection: Connection) -> bool:
            now = self._clock()
            dead = any(leases.is_dead(one, now, self._renewer) for one in leases.read(connection))
            return dead or bool(leases.orphans(connection, now))

        def write(connection: Connection) -> None:
            now = self._clock()
            leases.reap(connection, now, self._renewer)
            for debate_id in leases.orphans(connection, now):
                event_log.interrupt(connection, debate_id, now)

        if await self._database.read(is_needed):
            await self._database.write(write)

    async def expire(self) -> None:
        """Erase the visitors' arrivals that no limit counts any more."""
        await self._database.write(lambda c: visitors.forget_old(c, self._clock()))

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
            for lease in await self._database.read(leases.read)
        ):
            await asyncio.sleep(POLL_SECONDS)
            await self.recover()

    async def unwatched(self, watched_here: Collection[str]) -> set[str]:
        """Report this process's viewers; learn which debates have long had none anywhere."""
        table, seen = schema.leases, list(watched_here)

        def write(connection: Connection) -> set[str]:
            now = self._clock()
            connection.execute(table.update().where(table.c.debate.in_(seen)), {"watched": now})
            long_ago = table.c.watched < now - self._settings.unwatched_seconds
            return set(connection.scalars(select(table.c.debate).where(long_ago)))

        return await self._database.write(write)

    async def pause(self, on: bool) -> None:
        """Throw or lift the kill switch, for every process on this database."""
        await self._database.write(lambda connection: ledger.set_paused(connection, on))
        self._renewer.nudge()

    async def allowance(self, visitor: Visitor | None = None) -> Allowance:
        def read(connection: Connection) -> Allowance:
            settings, now = self._settings, self._clock()
            today, _ = ledger.totals(connection, now)
            left = visitors.debates_left(connection, settings, visitor, now) if visitor else None
            return Allowance(
                debates_left_today=max(settings.daily_debates - today.debates, 0),
                visitor_debates_left=left,
                paused=ledger.is_paused(connection),
            )

        return await self._database.read(read)

    async def spending(self) -> Spending:
        def write(connection: Connection) -> Spending:
            settings, now = self._settings, self._clock()
            held = leases.reap(connection, now, self._renewer)
            today, month = ledger.totals(connection, now)
            reserved = sum(lease.reserved for lease in held)
            return Spending(
                today=_period(today, reserved, settings.daily_usd),
                month=_period(month, reserved, settings.monthly_usd),
                daily_debates=settings.daily_debates,
                running=sum(not lease.queued for lease in held),
                paused=ledger.is_paused(connection),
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
