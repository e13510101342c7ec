"""A debate's events, as the library gives them."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing

from kronos_council.core.events import Event
from kronos_council.council.run import Run


class EventStream:
    """The debate starts with the first event asked for, and stops when its loop is left."""

    def __init__(self, start: Callable[[], Awaitable[Run]]) -> None:
        self._start = start
        self._run: Run | None = None
        self._closed = False

    async def __aiter__(self) -> AsyncGenerator[Event]:
        # Only the loop holds this generator, so `break` closes it even if the stream is kept.
        async with aclosing(self):
            while event := await anext(self, None):
                yield event

    async def __anext__(self) -> Event:
        if self._closed:
            raise StopAsyncIteration
        if self._run is None:
            self._run = await self._start()
            self._events = self._run.attend()
        return await anext(self._events)

    async def aclose(self) -> None:
        self._closed = True
        if self._run:
            self._run.stop("interrupted")
            await self._run.ended()
