"""The council's records and guards: history, exports, spending and the kill switch."""

import os
from collections.abc import AsyncGenerator, Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from kronos_council.core.events import Event
from kronos_council.core.settings import Settings
from kronos_council.core.summaries import (
    Allowance,
    ExportFormat,
    Forgotten,
    Spending,
    Summary,
    ThreadEntry,
    Visitor,
)

if TYPE_CHECKING:
    from kronos_council.guards.guards import Guards
    from kronos_council.guards.reservation import Reservation
    from kronos_council.records.database import Database
    from kronos_council.records.record import Opening, Record
    from kronos_council.records.store import Store


class _Opened(NamedTuple):
    database: "Database"
    store: "Store"
    guards: "Guards"


class Archive:
    """`Council.archive`. Each process opens the database for itself, on first use."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._by_process: dict[int, _Opened] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Archive, (self._settings,)

    def _opened(self) -> _Opened:
        if (pid := os.getpid()) not in self._by_process:
            from kronos_council.guards.guards import Guards
            from kronos_council.records.database import Database
            from kronos_council.records.store import Store

            settings, url = self._settings, self._settings.database_url
            database = Database(settings.home, url.get_secret_value() if url else None)
            opened = _Opened(database, Store(database), Guards(database, settings))
            self._by_process.setdefault(pid, opened)
        return self._by_process[pid]

    @property
    def _store(self) -> "Store":
        return self._opened().store

    @property
    def _guards(self) -> "Guards":
        return self._opened().guards

    async def admit(
        self,
        debate_id: str,
        worst_usd: float,
        *,
        slots: int,
        visitor: Visitor | None = None,
        resumed: bool = False,
        opening: "Opening | None" = None,
    ) -> "Reservation":
        return await self._guards.admit(
            debate_id, worst_usd, slots=slots, visitor=visitor, resumed=resumed, opening=opening
        )

    async def keep_case(self, debate_id: str, events: Sequence[Event]) -> None:
        await self._store.keep_case(debate_id, events)

    async def resolve(self, prefix: str) -> str:
        """The whole id of the one debate whose id begins so."""
        return await self._store.resolve(prefix)

    async def load(self, debate_id: str) -> "Record":
        await self._guards.recover()
        return await self._store.load(debate_id)

    async def describe(self, debate_id: str) -> tuple[Summary, str | None]:
        """The summary, and the id of the visitor who convened the debate."""
        await self._guards.recover()
        return await self._store.describe(debate_id)

    def follow(self, debate_id: str, after: int = 0) -> AsyncGenerator[tuple[int, Event]]:
        """The stored events with their ids, then new ones for as long as the debate runs."""
        return self._store.follow(debate_id, after, when_quiet=self._guards.recover)

    async def history(
        self,
        search: str = "",
        *,
        before: str | None = None,
        limit: int = 20,
        visitor: Visitor | None = None,
    ) -> list[Summary]:
        await self._guards.recover()
        return await self._store.history(visitor, search, before, limit)

    async def thread(self, debate_id: str, visitor: Visitor | None = None) -> list[ThreadEntry]:
        """The debates before this one, itself and those after. A visitor gets only their own."""
        await self._guards.recover()
        return await self._store.thread(debate_id, visitor)

    async def export(
        self, debate_id: str, format: ExportFormat = "markdown", visitor: Visitor | None = None
    ) -> str:
        """A `visitor` gets the chain of follow-ups only if it is their own."""
        from kronos_council.records.exports import export

        return export(await self.load(debate_id), format, await self.thread(debate_id, visitor))

    async def forget(self, debate_id: str, visitor: Visitor | None = None) -> Forgotten:
        """Erase a debate, from its follow-ups too. A `visitor` is told only of their own."""
        await self._guards.recover()
        for follow_up in await self._store.running_follow_ups(debate_id):
            await self.stop(follow_up)
        return await self._store.forget(debate_id, visitor)

    async def verify(self) -> None:
        await self._opened().database.verify()

    async def spending(self) -> Spending:
        return await self._guards.spending()

    async def allowance(self, visitor: Visitor | None = None) -> Allowance:
        return await self._guards.allowance(visitor)

    async def pause(self, on: bool = True, minutes: int | None = None) -> None:
        """Throw the kill switch, for `minutes` or until it is lifted; or lift it."""
        await self._guards.pause(on, minutes)

    async def stop(self, debate_id: str) -> None:
        """Stop a debate in whichever process runs it, and wait until it has ended."""
        if await self._guards.request_stop(debate_id):
            await self._guards.stopped(debate_id)

    async def unwatched(self, watched_here: Collection[str]) -> set[str]:
        """Report this server's viewers; learn which debates have long had none on any server."""
        return await self._guards.unwatched(watched_here)

    async def expire(self) -> None:
        """Erase what is kept of visitors past its time."""
        await self._guards.recover()
        await self._guards.expire()
        await self._store.expire()

    async def secret(self, name: str) -> str:
        """A random value, the same for every process on this database."""
        return await self._store.secret(name)

    async def aclose(self) -> None:
        if opened := self._by_process.get(os.getpid()):
            await opened.database.close()
