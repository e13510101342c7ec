"""One admitted debate's money and slot, from admission to settlement."""

from collections.abc import AsyncIterator

from sqlalchemy import Connection

from kronos_council.core.errors import KronosError, StoreFailed
from kronos_council.core.settings import Settings
from kronos_council.guards import leases, ledger
from kronos_council.guards.lease_renewer import LeaseRenewer, Standing
from kronos_council.records import schema
from kronos_council.records.store import Store


class Reservation:
    def __init__(
        self, store: Store, settings: Settings, keeper: LeaseRenewer, token: str, position: int
    ) -> None:
        self._store, self._settings, self._keeper, self._token = store, settings, keeper, token
        self._standing = Standing(position)
        keeper.keep(token, self._standing)

    async def wait(self) -> AsyncIterator[int]:
        """Yield each new place in the queue, and end on getting a slot. Raises if halted first."""
        standing, told = self._standing, 0
        while position := standing.position:
            if standing.halt:
                raise standing.halt
            yield (told := position)
            await standing.until(lambda: standing.halt or standing.position != told)

    async def halted(self) -> KronosError:
        """Wait for a reason to end the debate: the kill switch, a stop, or a lost lease."""
        while (halt := self._standing.halt) is None:
            await self._standing.until(lambda: self._standing.halt)
        return halt

    async def extend(self, usd: float) -> None:
        """Reserve `usd` more, as a retry must."""
        wanted = ledger.micros(usd)

        def write(connection: Connection) -> None:
            now = self._store.clock()
            held = {lease.token: lease.reserved for lease in leases.read(connection)}
            if self._token not in held:
                raise StoreFailed("This debate's reservation has lapsed. Resume the debate.")
            reserved = sum(held.values())
            ledger.check(
                connection, self._settings, now, wanted=wanted, reserved=reserved, new=False
            )
            mine = schema.leases.update().filter_by(token=self._token)
            connection.execute(mine, {"reserved": held[self._token] + wanted})

        await self._store.database.write(write)

    async def settle(self, usd: float, input_tokens: int, output_tokens: int) -> None:
        """Charge what was used, once, and free the slot. Store the debate's ending first."""
        used = ledger.Totals(0, ledger.micros(usd), input_tokens, output_tokens)
        # If the write fails, the lease expires and is charged at its worst case.
        self._keeper.drop(self._token)
        await self._store.database.write(
            lambda connection: leases.release(connection, self._token, self._store.clock(), used)
        )
        self._keeper.slot_freed()
