"""Storing, finding and erasing debates."""

import asyncio
import secrets
from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any

from sqlalchemy import Connection, Row, select

from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.errors import BadInput, StillRunning
from kronos_council.core.events import Convened, Event, TurnEnded
from kronos_council.core.messages import Message
from kronos_council.core.summaries import Summary, Visitor
from kronos_council.core.text import printable
from kronos_council.core.turns import Turn
from kronos_council.records import event_log
from kronos_council.records.database import Database
from kronos_council.records.feed import Chore, Feed
from kronos_council.records.record import Record
from kronos_council.records.schema import debates, held_turns, motions, shared

MAX_SEARCH_CHARACTERS = 200
_DAY = 86_400
_EXPIRY_BATCH = 200


class Store:
    """Usable from any event loop."""

    def __init__(self, database: Database) -> None:
        self._database, self._clock = database, database.clock
        self._feeds: dict[tuple[str, asyncio.AbstractEventLoop], Feed] = {}

    async def create(
        self,
        convened: Convened,
        setup: DebateSetup | None,
        visitor: Visitor | None = None,
        keep_days: int | None = None,
    ) -> None:
        now = self._clock()
        row = {
            "id": convened.id,
            "created": now,
            "updated": now,
            "expires": None if keep_days is None else now + keep_days * _DAY,
            "visitor": visitor.id if visitor else None,
            "state": "running",
            "last_seq": 0,
            "label": "unverified",  # Only a verified verdict changes it.
            "language": convened.language,
            "cost_usd": None if setup else 0.0,
            "topic": printable(convened.topic),
            "folded_topic": event_log.folded(convened.topic),
            "folded_ruling": "",
        }

        def write(connection: Connection) -> None:
            connection.execute(debates.insert(), row)
            if setup:
                body = setup.model_dump_json()
                connection.execute(motions.insert(), {"debate": convened.id, "body": body})
            event_log.append(connection, convened.id, 1, [convened], now)

        await self._database.write(write)

    async def append(self, debate_id: str, first_seq: int, events: Sequence[Event]) -> None:
        """Store events whose ids begin at `first_seq`, which must be the next free one."""
        if not (new := tuple(events)):
            return
        await self._database.write(
            lambda c: event_log.append(c, debate_id, first_seq, new, self._clock())
        )
        for (followed, loop), feed in self._feeds.copy().items():
            if followed == debate_id:
                with suppress(RuntimeError):  # That viewer's loop has closed.
                    loop.call_soon_threadsafe(feed.refresh)

    async def hold(self, debate_id: str, turn: Turn) -> None:
        """Keep a turn that finished while another seat had the floor."""
        key = {"debate": debate_id, "round": turn.round, "seat": turn.seat}

        def write(connection: Connection) -> None:
            connection.execute(held_turns.delete().filter_by(**key))
            connection.execute(held_turns.insert(), {**key, "text": printable(turn.text)})

        await self._database.write(write)

    async def load(self, debate_id: str) -> Record:
        def read(connection: Connection) -> Record:
            row = event_log.find(connection, debate_id, self._clock())
            setup = connection.scalar(select(motions.c.body).filter_by(debate=debate_id))
            held = connection.execute(
                select(held_turns).filter_by(debate=debate_id).order_by("round", "seat")
            ).all()
            events = event_log.read(connection, debate_id)[: row.last_seq]
            if not events:  # It was deleted between the reads.
                raise event_log.not_found(debate_id)
            ended = {(e.round, e.seat) for e in events if isinstance(e, TurnEnded) and not e.failed}
            return Record(
                summary=_summary(row),
                setup=DebateSetup.model_validate_json(setup) if setup else None,
                events=tuple(events),
                held=tuple(Turn(**t._mapping) for t in held if (t.round, t.seat) not in ended),
            )

        return await self._database.read(read)

    async def interrupt(self, debate_id: str) -> None:
        """Adjourn the record, if there is one and it is running."""
        await self._database.write(lambda c: event_log.interrupt(c, debate_id, self._clock()))

    async def describe(self, debate_id: str) -> tuple[Summary, str | None]:
        """The summary, and the id of the visitor who convened the debate."""
        row = await self._database.read(lambda c: event_log.find(c, debate_id, self._clock()))
        return _summary(row), row.visitor

    async def resolve(self, prefix: str) -> str:
        """The one id that begins so. For the owner alone: it would let a visitor guess links."""
        prefix = prefix.strip().lower()
        if not event_log.ID.fullmatch(prefix):
            raise event_log.not_found(prefix)
        begins = debates.c.id.startswith(prefix, autoescape=True)
        query = select(debates.c.id).where(begins).limit(2)
        found = await self._database.read(lambda c: c.scalars(query).all())
        if not found:
            raise event_log.not_found(prefix)
        if len(found) > 1 and prefix not in found:
            raise BadInput(Message("records.ambiguous", prefix=prefix))
        return str(min(found))

    async def follow(
        self, debate_id: str, after: int = 0, *, when_quiet: Chore | None = None
    ) -> AsyncGenerator[tuple[int, Event]]:
        """Events with their ids: the stored ones, then new ones while the debate runs.

        `when_quiet` is the chance to close a debate whose process has died.
        """
        key = debate_id, asyncio.get_running_loop()
        feed = self._feeds.get(key)
        if feed is None or feed.task.done():
            feed = self._feeds[key] = Feed(partial(self._poll, debate_id), when_quiet)
        feed.viewers += 1
        try:
            async for numbered in feed.view(max(after, 0)):
                yield numbered
        finally:
            feed.viewers -= 1
            if not feed.viewers:
                feed.task.cancel()
                if self._feeds.get(key) is feed:
                    del self._feeds[key]

    async def _poll(self, debate_id: str, known: int) -> tuple[bool, list[Event]]:
        def read(connection: Connection) -> tuple[bool, list[Event]]:
            row = event_log.find(connection, debate_id, self._clock())
            new = event_log.read(connection, debate_id, known) if row.last_seq > known else []
            return row.state == "running", new[: row.last_seq - known]

        return await self._database.read(read)

    async def history(
        self,
        visitor: Visitor | None = None,
        search: str = "",
        before: str | None = None,
        limit: int = 20,
    ) -> list[Summary]:
        """Newest first. Every word of `search` must be in the topic or the ruling."""
        if len(search) > MAX_SEARCH_CHARACTERS:
            raise BadInput(Message("records.long_search", limit=MAX_SEARCH_CHARACTERS))
        query = (
            select(debates)
            .where(event_log.UNEXPIRED)
            .order_by(debates.c.number.desc())
            .limit(limit)
        )
        if visitor:
            query = query.filter_by(visitor=visitor.id)
        for word in set(event_log.folded(search).split()):
            query = query.where(
                debates.c.folded_topic.contains(word, autoescape=True)
                | debates.c.folded_ruling.contains(word, autoescape=True)
            )

        def read(connection: Connection) -> list[Summary]:
            now, page = self._clock(), query
            if before:
                page = page.where(debates.c.number < event_log.find(connection, before, now).number)
            return [_summary(row) for row in connection.execute(page, {"now": now})]

        return await self._database.read(read)

    async def forget(self, debate_id: str) -> None:
        """Erase a debate. What it spent stays in the guards' totals."""

        def write(connection: Connection) -> None:
            if event_log.find(connection, debate_id, self._clock()).state == "running":
                raise StillRunning(debate_id)
            connection.execute(debates.delete().filter_by(id=debate_id))

        await self._database.write(write)
        await self._database.scrub()

    async def expire(self) -> None:
        """Erase the debates that are past their day, a few at a time so that others can write."""
        due = select(debates.c.id).where(debates.c.expires <= self._clock()).limit(_EXPIRY_BATCH)
        erase = debates.delete().where(debates.c.id.in_(due))
        erased = False
        while await self._database.write(lambda c: c.execute(erase).rowcount):
            erased = True
        if erased:
            await self._database.scrub()

    async def secret(self, name: str) -> str:
        """A random value, the same for every process on this database."""
        key = f"secret:{name}"

        def write(connection: Connection) -> str:
            value: str | None = connection.scalar(select(shared.c.value).filter_by(name=key))
            if value is None:
                value = secrets.token_urlsafe(32)
                connection.execute(shared.insert(), {"name": key, "value": value})
            return value

        return await self._database.write(write)


def _summary(row: Row[Any]) -> Summary:
    return Summary(**{**row._mapping, "created": datetime.fromtimestamp(row.created, UTC)})
