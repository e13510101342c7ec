"""One admitted debate's money and slot, from admission to settlement."""

from collections.abc import AsyncIterator

from sqlalchemy import Connection

from kronos_council.core.errors import KronosError, StoreFailed
from kronos_council.core.messages import Message
from kronos_council.core.settings import Settings
from kronos_council.guards import leases, ledger
from kronos_council.guards.lease_renewer import LeaseRenewer, LeaseStatus
from kronos_council.records import schema
from kronos_council.records.database import Database


class Reservation:
    def __init__(
        self,
        database: Database,
        settings: Settings,
        renewer: LeaseRenewer,
        token: str,
        position: int,
    ) -> None:
        self._database, self._clock = database, database.clock
        self._settings, self._renewer, self._token = settings, renewer, token
        self._status = LeaseStatus(position)
        renewer.keep(token, self._status)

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

    async def extend(self, usd: float) -> None:
        """Reserve `usd` more, as a retry must."""
        wanted = ledger.micros(usd)

        def write(connection: Connection) -> None:
            now = self._clock()
            held = {lease.token: lease.reserved for lease in leases.read(connection)}
            if self._token not in held:
                raise StoreFailed(Message("guards.lease_lost"))
            reserved = sum(held.values())
            ledger.check(
                connection, self._settings, now, wanted=wanted, reserved=reserved, new=False
            )
            mine = schema.leases.update().filter_by(token=self._token)
            connection.execute(mine, {"reserved": held[self._token] + wanted})

        await self._database.write(write)

    async def settle(self, usd: float, input_tokens: int, output_tokens: int) -> None:
        """Charge what was used, once, and free the slot. Store the debate's ending first."""
        used = ledger.Totals(0, ledger.micros(usd), input_tokens, output_tokens)
        # If the write fails, the lease expires and is charged at its worst case.
        self._renewer.drop(self._token)
        await self._database.write(
            lambda connection: leases.release(connection, self._token, self._clock(), used)
        )
        self._renewer.slot_freed()
