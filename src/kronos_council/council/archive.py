"""The council's records and guards: history, exports, spending and the kill switch."""

from collections.abc import AsyncGenerator, Collection
from functools import cached_property
from typing import TYPE_CHECKING

from kronos_council.core.events import Event
from kronos_council.core.settings import Settings
from kronos_council.core.summaries import Allowance, ExportFormat, Spending, Summary, Visitor

if TYPE_CHECKING:
    from kronos_council.guards.guards import Guards
    from kronos_council.records.database import Database
    from kronos_council.records.record import Record
    from kronos_council.records.store import Store


class Archive:
    """`Council.archive`. The database and its library are loaded on first use."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def _database(self) -> "Database":
        from kronos_council.records.database import Database

        url = self._settings.database_url
        return Database(self._settings.home, url.get_secret_value() if url else None)

    @cached_property
    def store(self) -> "Store":
        from kronos_council.records.store import Store

        return Store(self._database)

    @cached_property
    def guards(self) -> "Guards":
        from kronos_council.guards.guards import Guards

        return Guards(self._database, self._settings)

    async def resolve(self, prefix: str) -> str:
        """The whole id of the one debate whose id begins so."""
        return await self.store.resolve(prefix)

    async def load(self, debate_id: str) -> "Record":
        await self.guards.recover()
        return await self.store.load(debate_id)

    async def describe(self, debate_id: str) -> tuple[Summary, str | None]:
        """The summary, and the id of the visitor who convened the debate."""
        await self.guards.recover()
        return await self.store.describe(debate_id)

    def follow(self, debate_id: str, after: int = 0) -> AsyncGenerator[tuple[int, Event]]:
        """The stored events with their ids, then new ones for as long as the debate runs."""
        return self.store.follow(debate_id, after, when_quiet=self.guards.recover)

    async def history(
        self,
        search: str = "",
        *,
        before: str | None = None,
        limit: int = 20,
        visitor: Visitor | None = None,
    ) -> list[Summary]:
        await self.guards.recover()
        return await self.store.history(visitor, search, before, limit)

    async def export(self, debate_id: str, format: ExportFormat = "markdown") -> str:
        from kronos_council.records.exports import export

        return export(await self.load(debate_id), format)

    async def forget(self, debate_id: str) -> None:
        await self.guards.recover()
        await self.store.forget(debate_id)

    async def spending(self) -> Spending:
        return await self.guards.spending()

    async def allowance(self, visitor: Visitor | None = None) -> Allowance:
        return await self.guards.allowance(visitor)

    async def pause(self, on: bool = True) -> None:
        """Throw or lift the kill switch."""
        await self.guards.pause(on)

    async def stop(self, debate_id: str) -> None:
        """Stop a debate in whichever process runs it, and wait until it has ended."""
        if await self.guards.request_stop(debate_id):
            await self.guards.stopped(debate_id)

    async def unwatched(self, watched_here: Collection[str]) -> set[str]:
        """Report this server's viewers; learn which debates have long had none on any server."""
        return await self.guards.unwatched(watched_here)

    async def expire(self) -> None:
        """Erase what is kept of visitors past its time."""
        await self.guards.expire()
        await self.store.expire()

    async def secret(self, name: str) -> str:
        """A random value, the same for every process on this database."""
        return await self.store.secret(name)

    async def aclose(self) -> None:
        if "_database" in vars(self):
            await self._database.close()
