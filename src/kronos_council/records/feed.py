"""One reader of a debate's log, shared by all of its viewers on an event loop."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress

from kronos_council.core.broadcast import Broadcast
from kronos_council.core.events import Event

POLL_SECONDS = 0.2

Poll = Callable[[int], Awaitable[tuple[bool, list[Event]]]]
"""Given how many events are known: whether the debate runs, and the events after those."""
Chore = Callable[[], Awaitable[None]]


class Feed:
    def __init__(self, poll: Poll, when_quiet: Chore | None) -> None:
        self.viewers = 0
        self._log = Broadcast()
        self._polls = 0
        self._ended_at_poll = 0
        self._stale = asyncio.Event()
        self.task = asyncio.create_task(self._keep_reading(poll, when_quiet))
        self.task.add_done_callback(lambda _: self._log.publish())

    def refresh(self) -> None:
        self._stale.set()

    def view(self, after: int) -> AsyncIterator[tuple[int, Event]]:
        # An ending seen before this viewer came does not count: the debate may have resumed.
        joined_at_poll = self._polls
        self.refresh()

        def is_over() -> bool:
            ended = self._ended_at_poll > joined_at_poll
            if not ended and self.task.done():
                self.task.result()  # It ends only by failing.
            return ended

        return self._log.follow(after, is_over)

    async def _keep_reading(self, poll: Poll, when_quiet: Chore | None) -> None:
        while True:
            self._stale.clear()
            self._polls += 1
            running, new = await poll(len(self._log.events))
            self._ended_at_poll = 0 if running else self._polls
            if new or not running:
                self._log.publish(new)
            elif when_quiet:
                await when_quiet()
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS if running else None):
                    await self._stale.wait()
