"""A running debate's events: stored first, then shown to any number of viewers."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from typing import TYPE_CHECKING

from kronos_council.core.bubbles import MIN_DWELL
from kronos_council.core.debate_setup import Turn
from kronos_council.core.errors import StoreFailed
from kronos_council.core.events import Event, Said

if TYPE_CHECKING:
    from kronos_council.records.store import Store

# While a bubble is still being read, those behind it can wait to share one write.
_GATHER = MIN_DWELL / 2


class Journal:
    """An event's id is its position, from 1. Writers never wait for the store or for a viewer."""

    def __init__(self, debate_id: str, store: "Store | None", stored: Sequence[Event]) -> None:
        self.id, self._store = debate_id, store
        self._events = list(stored)
        self._held: list[Turn] = []
        self._saved = self._shown = len(stored)
        self._closed = False
        self._reminder: asyncio.TimerHandle | None = None
        self._grown = asyncio.Event()
        self.unsaved = asyncio.Event()

    def add(self, event: Event) -> None:
        goes_on = isinstance(event, Said) and isinstance(self._events[-1], Said)
        self._events.append(event)
        if not goes_on:
            self.unsaved.set()
        elif self._reminder is None:
            self._reminder = asyncio.get_running_loop().call_later(_GATHER, self.unsaved.set)

    def add_before_ending(self, event: Event) -> None:
        self._events.insert(-1, event)

    def hold(self, turn: Turn) -> None:
        self._held.append(turn)
        self.unsaved.set()

    async def save(self) -> None:
        self.unsaved.clear()
        if self._reminder:
            self._reminder.cancel()
            self._reminder = None
        if self._store is None:
            self._saved = len(self._events)
            return
        # Counted before the wait, because the store finishes a write whose awaiter is cancelled.
        first, self._saved = self._saved, len(self._events)
        try:
            await self._store.append(self.id, first + 1, self._events[first : self._saved])
        except StoreFailed:
            self._saved = first
            raise
        while self._held:
            await self._store.hold(self.id, self._held.pop(0))

    def show(self) -> None:
        self._shown = self._saved
        self._wake_viewers()

    def close(self) -> None:
        """Show all that is left, even if the store has failed: it was paid for."""
        self._shown, self._closed = len(self._events), True
        self._wake_viewers()

    def _wake_viewers(self) -> None:
        self._grown.set()
        self._grown = asyncio.Event()

    async def follow(self, after: int = 0) -> AsyncGenerator[tuple[int, Event]]:
        while True:
            while after < self._shown:
                after += 1
                yield after, self._events[after - 1]
            if self._closed:
                return
            await self._grown.wait()
