"""A debate's events: numbered, stored, and only then shown to any number of followers."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from kronos_council.core.bubbles import MIN_DWELL
from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.errors import StoreFailed
from kronos_council.core.events import Convened, Event, Notice, Resumed, Said
from kronos_council.core.messages import say
from kronos_council.core.summaries import Visitor
from kronos_council.core.turns import Turn

if TYPE_CHECKING:
    from kronos_council.records.store import Store

# While a bubble is still being read, those behind it can wait to share one write.
_GATHER = MIN_DWELL / 2


class Journal:
    """An event's id is its position, from 1. Writers never wait for the store or for a follower."""

    def __init__(self, debate_id: str, store: "Store | None", stored: Sequence[Event] = ()) -> None:
        self.id, self._store = debate_id, store
        self._events = list(stored)
        self._held: list[Turn] = []
        self._saved = self._shown = len(stored)
        self._open = False
        self._reminder: asyncio.TimerHandle | None = None
        self._grown, self._unsaved = asyncio.Event(), asyncio.Event()

    async def open(
        self,
        opening: Convened | Resumed,
        setup: DebateSetup | None = None,
        visitor: Visitor | None = None,
        keep_days: int | None = None,
    ) -> None:
        """Create the record, or reopen it. From now on followers wait for `close`."""
        if store := self._store:
            try:
                if isinstance(opening, Convened):
                    await store.create(opening, setup, visitor, keep_days)
                else:
                    await store.append(self.id, self._saved + 1, [opening])
            except BaseException:
                # A cancelled write still goes ahead, and must not leave a record that seems to run.
                with suppress(StoreFailed):
                    await store.interrupt(self.id)
                raise
        self._events.append(opening)
        self._saved = self._shown = len(self._events)
        self._open = True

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

    async def write_during(self, work: "asyncio.Future[Any]") -> None:
        work.add_done_callback(lambda _: self._unsaved.set())
        while not work.done():
            await self._save()
            self._show(self._saved)
            if not work.done():
                await self._unsaved.wait()

    async def write_ending(self, ending: Sequence[Event], language: str) -> None:
        self._events += ending
        try:
            await self._save()
        except StoreFailed as error:
            lost = say("council.not_stored", language)
            notice = Notice(text=f"{lost} {error.words(language)}", public_text=lost)
            self._events.insert(-1, notice)

    def close(self) -> None:
        """Show all that is left, even if the store has failed: it was paid for."""
        self._open = False
        self._show(len(self._events))

    @property
    def shown(self) -> Sequence[Event]:
        return self._events[: self._shown]

    async def follow(self, after: int = 0) -> AsyncGenerator[tuple[int, Event]]:
        while True:
            while after < self._shown:
                after += 1
                yield after, self._events[after - 1]
            if not self._open:
                return
            await self._grown.wait()

    async def _save(self) -> None:
        self._unsaved.clear()
        if self._reminder:
            self._reminder.cancel()
            self._reminder = None
        # Counted before the wait, because the store finishes a write whose awaiter is cancelled.
        first, self._saved = self._saved, len(self._events)
        if self._store is None:
            return
        try:
            await self._store.append(self.id, first + 1, self._events[first : self._saved])
        except StoreFailed:
            self._saved = first
            raise
        while self._held:
            await self._store.hold(self.id, self._held.pop(0))

    def _show(self, count: int) -> None:
        self._shown = count
        self._grown.set()
        self._grown = asyncio.Event()
