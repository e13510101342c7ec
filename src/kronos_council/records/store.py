"""Finding, reading and forgetting debates. A live one is written through its reservation."""

import asyncio
import json
import secrets
from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any

from sqlalchemy import Connection, Row, Select, bindparam, select

from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.errors import BadInput, NotFound, NotOverwritten, StillRunning
from kronos_council.core.events import Event, TurnEnded
from kronos_council.core.messages import Message
from kronos_council.core.summaries import Forgotten, Summary, ThreadEntry, Visitor
from kronos_council.core.turns import Turn
from kronos_council.records import chains, erasure, event_log
from kronos_council.records.database import Database
from kronos_council.records.feed import Chore, Feed
from kronos_council.records.record import Opening, Record
from kronos_council.records.schema import (
    debates,
    erased,
    events,
    held_turns,
    leases,
    setups,
    shared,
)

MAX_SEARCH_CHARACTERS = 200

_STILL_IN_THE_FILE = select(erased.c.id, erased.c.at).filter_by(overwritten=False)


class Store:
    """Usable from any event loop."""

    def __init__(self, database: Database) -> None:
        self._database, self._clock = database, database.clock
        self._feeds: dict[tuple[str, asyncio.AbstractEventLoop], Feed] = {}

    async def keep_case(self, debate_id: str, played: Sequence[Event]) -> None:
        opening = Opening(played)
        await self._database.write(lambda c: event_log.begin(c, debate_id, opening, self._clock()))

    async def load(self, debate_id: str) -> Record:
        def read(connection: Connection) -> Record:
            row = event_log.find(connection, debate_id, self._clock())
            setup = connection.scalar(select(setups.c.body).filter_by(debate=debate_id))
            held = connection.execute(
                select(held_turns).filter_by(debate=debate_id).order_by("round", "seat")
            ).all()
            log = event_log.read(connection, debate_id)[: row.last_seq]
            if not log:  # It was deleted between the reads.
                raise event_log.not_found(debate_id)
            ended = {(e.round, e.seat) for e in log if isinstance(e, TurnEnded) and not e.failed}
            return Record(
                summary=Summary(**_summary(row)),
                setup=DebateSetup.model_validate_json(setup) if setup else None,
                events=tuple(log),
                held=tuple(Turn(**t._mapping) for t in held if (t.round, t.seat) not in ended),
                redactions=row.redactions,
            )

        return await self._database.read(read)

    async def describe(self, debate_id: str) -> tuple[Summary, str | None]:
        row = await self._database.read(lambda c: event_log.find(c, debate_id, self._clock()))
        return Summary(**_summary(row)), row.visitor

    async def resolve(self, prefix: str) -> str:
        """The one id that begins so. For the owner alone: it would let a visitor guess links."""
        prefix = prefix.strip().lower()

        def read(connection: Connection) -> str:
            for table in (debates, erased) if event_log.ID.fullmatch(prefix) else ():
                begins = table.c.id.startswith(prefix, autoescape=True)
                found = connection.scalars(select(table.c.id).where(begins).limit(2)).all()
                if len(found) > 1 and prefix not in found:
                    raise BadInput(Message("records.ambiguous", prefix=prefix))
                if found:
                    return str(min(found))
            raise event_log.not_found(prefix)

        return await self._database.read(read)

    async def follow(
        self, debate_id: str, after: int = 0, *, when_quiet: Chore | None = None
    ) -> AsyncGenerator[tuple[int, Event]]:
        """`when_quiet` is the chance to close a debate whose process has died."""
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
        query = _listed_for(visitor).order_by(debates.c.number.desc()).limit(limit)
        for word in set(event_log.folded(search).split()):
            query = query.where(
                debates.c.folded_topic.contains(word, autoescape=True)
                | debates.c.folded_ruling.contains(word, autoescape=True)
            )
        if before:
            query = query.where(debates.c.number < await self._number_of(before))
        return [Summary(**_summary(row)) for row in await self._rows(query)]

    async def _number_of(self, debate_id: str) -> int:
        """Its place in the history, even if it has just been deleted or has expired."""
        here, gone = (select(table.c.number).filter_by(id=debate_id) for table in (debates, erased))
        if event_log.ID.fullmatch(debate_id):
            number = await self._database.read(lambda c: c.scalar(here.union(gone)))
            if number is not None:
                return int(number)
        raise event_log.not_found(debate_id)

    async def thread(self, debate_id: str, visitor: Visitor | None = None) -> list[ThreadEntry]:
        await self.describe(debate_id)
        is_last = (events.c.debate == debates.c.id) & (events.c.seq == debates.c.last_seq)
        query = _listed_for(visitor).add_columns(events.c.body).join(events, is_last)
        query = query.where(chains.up_to(debate_id) | chains.onward_from(debate_id))
        return [
            ThreadEntry(**_summary(row), changed=json.loads(row.body).get("changed"))
            for row in await self._rows(query.order_by(debates.c.number))
        ]

    async def forget(self, debate_id: str, visitor: Visitor | None = None) -> Forgotten:
        """Erase a debate, or finish erasing it. What it spent stays in the guards' totals."""
        unfinished = select(erased.c.affected).filter_by(id=debate_id, overwritten=False)

        def write(connection: Connection) -> tuple[str, str]:
            try:
                row = event_log.find(connection, debate_id, self._clock())
            except NotFound:
                if debate_id not in connection.scalars(_STILL_IN_THE_FILE).all():
                    raise
                return "", connection.execute(unfinished).scalar_one()
            erasure.erase(connection, row, self._clock())
            return row.topic, connection.execute(unfinished).scalar_one()

        topic, affected = await self._database.write(write)
        # A visitor cannot hold up a large database, which the server rewrites within its day.
        if not await self._overwrite(insist=visitor is None) and visitor is None:
            raise NotOverwritten(Message("records.not_rewritten"))
        query = _listed_for(visitor).where(debates.c.id.in_(affected.split()))
        rows = await self._rows(query.order_by(debates.c.number))
        follow_ups = tuple(Summary(**_summary(row)) for row in rows)
        return Forgotten(id=debate_id, topic=topic, follow_ups=follow_ups)

    async def running_follow_ups(self, debate_id: str) -> list[str]:
        if not event_log.ID.fullmatch(debate_id):
            return []
        running = select(debates.c.id).filter_by(state="running").where(debates.c.id != debate_id)
        return [row.id for row in await self._rows(running.where(chains.onward_from(debate_id)))]

    async def expire(self) -> None:
        """Erase the debates that are past their day, one at a time so that others can write."""
        now = self._clock()

        def erase(debate_id: str, connection: Connection) -> None:
            if row := connection.execute(select(debates).filter_by(id=debate_id)).first():
                erasure.erase(connection, row, now)

        for due in await self._rows(select(debates.c.id).where(debates.c.expires <= now)):
            with suppress(StillRunning):  # It is left for the next time.
                await self._database.write(partial(erase, due.id))
        await self._overwrite()
        old = erased.delete().where(erased.c.overwritten, erased.c.at < now - event_log.DAY)
        await self._database.write(lambda connection: connection.execute(old).close())

    async def _overwrite(self, *, insist: bool = False) -> bool:
        """Drop the copies of deleted rows. False if a large database must wait for its turn.

        That comes while no debate runs: once a day, unless the caller insists.
        """
        if not (waiting := await self._rows(_STILL_IN_THE_FILE)):
            return True
        is_due = insist or min(row.at for row in waiting) <= self._clock() - event_log.DAY
        its_turn = is_due and not await self._rows(select(leases.c.number).limit(1))
        outcome = await self._database.overwrite(any_size=its_turn)
        if outcome == "being_read":
            raise NotOverwritten(Message("records.not_overwritten"))
        if outcome == "not_owner":
            raise NotOverwritten(Message("records.not_owner"))
        if outcome == "too_large":
            return False
        done = erased.update().where(erased.c.id == bindparam("debate")).values(overwritten=True)
        ids = [{"debate": row.id} for row in waiting]
        await self._database.write(lambda connection: connection.execute(done, ids).close())
        return True

    async def secret(self, name: str) -> str:
        key = f"secret:{name}"

        def write(connection: Connection) -> str:
            value: str | None = connection.scalar(select(shared.c.value).filter_by(name=key))
            if value is None:
                value = secrets.token_urlsafe(32)
                connection.execute(shared.insert(), {"name": key, "value": value})
            return value

        return await self._database.write(write)

    async def _rows(self, query: Select[Any]) -> Sequence[Row[Any]]:
        return await self._database.read(lambda c: c.execute(query, {"now": self._clock()}).all())


def _listed_for(visitor: Visitor | None) -> Select[Any]:
    query = select(debates).where(event_log.UNEXPIRED)
    return query.filter_by(visitor=visitor.id) if visitor else query


def _summary(row: Row[Any]) -> dict[str, Any]:
    return {
        **row._mapping,
        "created": datetime.fromtimestamp(row.created, UTC),
        "expires": row.expires and datetime.fromtimestamp(row.expires, UTC),
        "by_visitor": row.visitor is not None,
        "follow_up": row.follows is not None,
        "redacted": row.redactions > 0,
    }
