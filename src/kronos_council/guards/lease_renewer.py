"""The thread that renews a process's leases and brings them news from other processes.

It is a thread so that a lease outlives a busy event loop, and belongs to none.
"""

import asyncio
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import partial
from weakref import WeakValueDictionary

from sqlalchemy import Connection

from kronos_council.core.errors import KronosError, Stopped, StoreFailed
from kronos_council.core.messages import Message
from kronos_council.guards import kill_switch, leases
from kronos_council.guards.refusals import unreachable
from kronos_council.records.database import Database, Job

LOOK_SECONDS = 1.0
QUEUED_LOOK_SECONDS = 0.25
RENEW_SECONDS = 5.0
GIVE_UP_SECONDS = 15.0
"""Well inside the lease, so that calls stop before another process takes over the slot."""


class LeaseStatus:
    """What is known of one lease. The renewer's thread writes it; any event loop may wait on it."""

    def __init__(self, position: int) -> None:
        self.position = position
        self.halt: KronosError | None = None
        self._wakers: set[Callable[[], object]] = set()

    def update(self, position: int, halt: KronosError | None) -> None:
        if self.halt is None and (halt or position != self.position):
            self.position, self.halt = position, halt
            for wake in self._wakers.copy():
                with suppress(RuntimeError):  # That loop has closed.
                    wake()

    async def until(self, holds: Callable[[], object]) -> None:
        changed = asyncio.Event()
        wake = partial(asyncio.get_running_loop().call_soon_threadsafe, changed.set)
        self._wakers.add(wake)
        try:
            while not holds():
                await changed.wait()
                changed.clear()
        finally:
            self._wakers.discard(wake)


class LeaseRenewer:
    def __init__(self, database: Database) -> None:
        self._database, self._clock = database, database.clock
        # Weak, so that a reservation dropped unsettled is no longer renewed, and expires.
        self._kept: WeakValueDictionary[str, LeaseStatus] = WeakValueDictionary()
        self._owed: dict[str, Job[None]] = {}
        self._lock = threading.Lock()
        self._nudged = threading.Event()
        self._running = False

    def __contains__(self, token: object) -> bool:
        return token in self._kept

    def keep(self, token: str, status: LeaseStatus) -> None:
        with self._lock:
            self._kept[token] = status
            self._start()
        if status.position:
            self.nudge()

    def drop(self, token: str) -> None:
        with self._lock:
            self._kept.pop(token, None)
        if self._any_queued():
            self.nudge()

    def owe(self, token: str, settle: Job[None]) -> None:
        """Take over a settlement that the database was not there for."""
        with self._lock:
            self._owed[token] = settle
            self._start()

    def reapable(self, connection: Connection) -> bool:
        now, held = self._clock(), leases.read(connection)
        return any(one.token in self._owed or leases.is_dead(one, now, self) for one in held)

    def reap(self, connection: Connection) -> list[leases.Lease]:
        """Settle what this process owes and what dead ones left. Return the living leases."""
        for settle in self._owed.copy().values():
            with suppress(KronosError):  # Another process has closed the record meanwhile.
                settle(connection)
        return leases.reap(connection, self._clock(), self)

    def nudge(self) -> None:
        """Look now: something changed in this process."""
        self._nudged.set()

    def _start(self) -> None:
        if not self._running:
            self._running = True
            threading.Thread(target=self._run, name="kronos-leases", daemon=True).start()

    def _statuses(self) -> dict[str, LeaseStatus]:
        with self._lock:
            return dict(self._kept)

    def _any_queued(self) -> bool:
        return any(status.position for status in self._statuses().values())

    def _run(self) -> None:
        renewed = time.monotonic()
        while True:
            self._nudged.wait(QUEUED_LOOK_SECONDS if self._any_queued() else LOOK_SECONDS)
            self._nudged.clear()
            with self._lock:
                if not (self._kept or self._owed):
                    self._running = False
                    return
            started = time.monotonic()
            try:
                if self._look(renew=started - renewed >= RENEW_SECONDS):
                    renewed = started
            except StoreFailed as error:
                if time.monotonic() - renewed > GIVE_UP_SECONDS:
                    self._halt_all(unreachable(error))
            except RuntimeError:  # The interpreter is exiting, and takes no more work.
                return

    def _halt_all(self, error: KronosError) -> None:
        for status in self._statuses().values():
            status.update(status.position, error)

    def _look(self, renew: bool) -> bool:
        """Return whether the leases were renewed."""
        database, mine, owed = self._database, self._statuses(), self._owed.copy()
        now, renew = self._clock(), renew or bool(owed)
        held, paused = database.read_here(lambda c: (leases.read(c), kill_switch.refusal(c, now)))
        places = leases.positions(held)
        if any(status.position for status in mine.values()):
            renew |= any(leases.is_dead(lease, now, mine) for lease in held)
            renew |= any(lease.queued and not places[lease.token] for lease in held)
        if renew:
            try:
                held = database.submit(partial(self._renew, list(mine))).result(GIVE_UP_SECONDS)
            except TimeoutError:
                raise StoreFailed(Message("records.no_answer")) from None
            places = leases.positions(held)
        for token in owed:
            del self._owed[token]
        found = {lease.token: lease for lease in held}
        for token, status in mine.items():
            lease = found.get(token)
            if lease is None:
                lost = Message("guards.lease_lost")
                status.update(status.position, Stopped("interrupted", lost))
            elif paused or lease.stop:
                status.update(status.position, copy(paused) or Stopped("stopped"))
            else:
                status.update(max(places[token], 1) if lease.queued else 0, None)
        return renew

    def _renew(self, tokens: list[str], connection: Connection) -> list[leases.Lease]:
        now = self._clock()
        held = self.reap(connection)
        leases.change(connection, "token", tokens, expires=now + leases.LEASE_SECONDS)
        places = leases.positions(held)
        due = [lease.token for lease in held if lease.queued and not places[lease.token]]
        leases.change(connection, "token", due, queued=False)
        return [lease._replace(queued=False) if lease.token in due else lease for lease in held]
