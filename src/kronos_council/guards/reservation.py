"""One admitted debate's money, slot and record, from admission to settlement."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Callable

from sqlalchemy import Connection

from kronos_council.core.errors import KronosError, Stopped, StoreFailed
from kronos_council.core.events import Adjourned
from kronos_council.core.messages import Message
from kronos_council.core.settings import Settings
from kronos_council.guards import budgets, leases, ledger
from kronos_council.guards.lease_renewer import LeaseRenewer, LeaseStatus
from kronos_council.guards.refusals import raise_longest
from kronos_council.records import event_log
from kronos_council.records.database import Database, Job, Unreachable
from kronos_council.records.record import Batch

PATIENCE_SECONDS = 10.0
"""How long a debate waits for a database that is away."""
_RETRY_SECONDS = 0.25


class Reservation:
    """Each of its writes may be made twice, since a commit can go unanswered."""

    def __init__(
        self,
        database: Database,
        settings: Settings,
        renewer: LeaseRenewer,
        lease: leases.Lease,
        position: int,
        *,
        recorded: bool,
    ) -> None:
        self._database, self._clock = database, database.clock
        self._settings, self._renewer, self._lease = settings, renewer, lease
        self._recorded = recorded
        self._status = LeaseStatus(position)
        renewer.keep(lease.token, self._status)

    async def wait(self) -> AsyncIterator[int]:
        """Yield each new place in the queue, and end on getting a slot. Raises if halted first."""
        status, told = self._status, 0
        while position := status.position:
            if status.halt:
                raise status.halt
            yield (told := position)
            await status.until(lambda: status.halt or status.position != told)

    async def halted(self) -> KronosError:
        """Wait for a reason to end the debate: the kill switch, a stop, or a lost lease."""
        while (halt := self._status.halt) is None:
            await self._status.until(lambda: self._status.halt)
        return halt

    async def cover(
        self, worst_usd: float, usd: float, input_tokens: int, output_tokens: int
    ) -> None:
        """Before a call: reserve `worst_usd` in all, and note what a crash is to be charged."""
        wanted = ledger.micros(worst_usd)
        used = ledger.Totals(0, ledger.micros(usd), input_tokens, output_tokens)

        def write(connection: Connection) -> None:
            token, now = self._lease.token, self._clock()
            if (reserved := leases.reserved_by(connection, token)) is None:
                raise Stopped("interrupted", Message("guards.lease_lost"))
            if (more := wanted - reserved) > 0:
                held = leases.read(connection)
                # A network's part is checked only on admission: one debate may pass it.
                accounts = ledger.accounts(self._lease.network)[:2]
                raise_longest(
                    budgets.refusals(
                        connection, self._settings, now, held, accounts, wanted=more, new=False
                    )
                )
            leases.note(connection, token, max(wanted, reserved), used)

        await self._write(write, lambda: False)

    async def store(self, batch: Batch, give_up: Callable[[], bool]) -> None:
        if self._recorded and (batch.events or batch.held):
            await self._write(lambda connection: self._append(connection, batch), give_up)

    async def settle(
        self, usd: float, input_tokens: int, output_tokens: int, last: Batch | None = None
    ) -> None:
        """Store the ending, charge what was used and free the slot, all at once.

        If the database is away, that is done once it is back. Raises if `last` is not stored yet.
        """
        used = ledger.Totals(0, ledger.micros(usd), input_tokens, output_tokens)
        last = last if self._recorded else None
        worth_a_wait = last is not None and not isinstance(last.events[-1], Adjourned)

        def write(connection: Connection) -> None:
            leases.release(connection, self._lease, self._clock(), used)
            if last:
                self._append(connection, last)

        try:
            await self._write(write, lambda: not worth_a_wait)
        except (Unreachable, asyncio.CancelledError) as error:
            self._renewer.owe(self._lease.token, write)
            if last or not isinstance(error, Unreachable):
                raise
        finally:
            self._renewer.drop(self._lease.token)

    def _append(self, connection: Connection, batch: Batch) -> None:
        event_log.append(connection, self._lease.debate, batch, self._clock())

    async def _write(self, job: Job[None], give_up: Callable[[], bool]) -> None:
        if os.getpid() != self._lease.pid:
            raise StoreFailed(Message("guards.forked"))
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                return await self._database.write(job)
            except Unreachable:
                if give_up() or time.monotonic() > deadline:
                    raise
            await asyncio.sleep(_RETRY_SECONDS)
