"""A debate's events: numbered, stored, and only then shown to any number of followers."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from typing import Any

from kronos_council.core.broadcast import Broadcast
from kronos_council.core.bubbles import MIN_DWELL
from kronos_council.core.events import Event, Notice, Said
from kronos_council.core.turns import Turn
from kronos_council.records.record import Batch

# While a bubble is still being read, those behind it can wait to share one write.
_GATHER = MIN_DWELL / 2

Numbered = tuple[int | None, Event]
"""An event's id is its position, from 1. One that could not be stored has none."""


class Journal:
    """Writers never wait for the store or for a follower. While it is `open`, followers wait."""

    def __init__(self, debate_id: str, stored: Sequence[Event], *, open: bool = False) -> None:
        self.id, self._open = debate_id, open
        self._events = list(stored)
        self._held: list[Turn] = []
        self._stored = Broadcast(stored)
        self._reminder: asyncio.TimerHandle | None = None
        self._unsaved = asyncio.Event()

    @property
    def shown(self) -> Sequence[Event]:
        return self._stored.events.copy() if self._open else self._events

    def add(self, event: Event) -> None:
        goes_on = isinstance(event, Said) and isinstance(self._events[-1], Said)
        self._events.append(event)
        if not goes_on:
            self._unsaved.set()
        elif self._reminder is None:
            self._reminder = asyncio.get_running_loop().call_later(_GATHER, self._unsaved.set)

    def hold(self, turn: Turn) -> None:
        self._held.append(turn)
        self._unsaved.set()

    async def write_during(
        self, work: "asyncio.Future[Any]", store: Callable[[Batch], Awaitable[None]]
    ) -> None:
        work.add_done_callback(lambda _: self._unsaved.set())
        while not work.done():
            await self.write(store)
            if not work.done():
                await self._unsaved.wait()

    async def write(self, store: Callable[[Batch], Awaitable[None]]) -> None:
        self._unsaved.clear()
        if self._reminder:
            self._reminder.cancel()
            self._reminder = None
        batch = Batch(len(self._stored.events) + 1, self._not_stored(), self._held.copy())
        await store(batch)
        del self._held[: len(batch.held)]
        self._stored.publish(batch.events)

    def add_before_ending(self, notice: Notice) -> None:
        self._events.insert(-1, notice)

    def close(self) -> None:
        self._open = False
        self._stored.publish()

    async def follow(self, after: int = 0) -> AsyncGenerator[Numbered]:
        async for numbered in self._stored.follow(after, lambda: not self._open):
            yield numbered
        for event in self._not_stored():  # The store has failed, but they were paid for.
            yield None, event

    def _not_stored(self) -> list[Event]:
        return self._events[len(self._stored.events) :]
