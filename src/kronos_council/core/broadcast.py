"""A growing list of events, and any number of followers on one event loop."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Iterable

from kronos_council.core.events import Event


class Broadcast:
    """Followers keep only a place in the list, so a slow one costs the others nothing."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.events = list(events)
        self._news = asyncio.Event()

    def publish(self, events: Iterable[Event] = ()) -> None:
        """Even with no events, followers look again at whether it is over."""
        self.events += events
        self._news.set()
        self._news = asyncio.Event()

    async def follow(
        self, after: int, is_over: Callable[[], bool]
    ) -> AsyncGenerator[tuple[int, Event]]:
        """Each event past the first `after`, with its position from 1."""
        while after < len(self.events) or not is_over():
            if after < len(self.events):
                after += 1
                yield after, self.events[after - 1]
            else:
                await self._news.wait()
