"""A debate's events, as the library gives them."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing

from kronos_council.core.events import Event
from kronos_council.council.run import Run


class EventStream:
    """The debate starts with the first event asked for, and stops when its loop is left."""

    def __init__(self, start: Callable[[], Awaitable[Run]]) -> None:
        self._events = _until_left(start)

    async def __aiter__(self) -> AsyncGenerator[Event]:
        # Only the loop holds this generator, so `break` closes it even if the stream is kept.
        async with aclosing(self._events):
            async for event in self._events:
                yield event

    async def __anext__(self) -> Event:
        return await anext(self._events)

    async def aclose(self) -> None:
        await self._events.aclose()


async def _until_left(start: Callable[[], Awaitable[Run]]) -> AsyncGenerator[Event]:
    async with aclosing((await start()).attend()) as events:
        async for event in events:
            yield event
