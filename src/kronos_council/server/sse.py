"""Server-sent events: the stream that each viewer gets, and who is watching what."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

from fastapi.sse import KEEPALIVE_COMMENT, EventSourceResponse
from starlette.background import BackgroundTask

from kronos_council.core.errors import KronosError
from kronos_council.core.events import Event
from kronos_council.server.views import EventView

PING_SECONDS = 5.0  # FastAPI's own pings are fixed at 15 s, which is all of `unwatched_seconds`.
_HEADERS = {"Cache-Control": "no-store, no-transform", "X-Accel-Buffering": "no"}

Events = AsyncGenerator[tuple[int | None, Event]]


class Viewers:
    def __init__(self) -> None:
        self._watching: dict[asyncio.Task[None], str] = {}
        self._left: set[str] = set()

    def watched(self) -> set[str]:
        """The debates that have had a viewer since the last call, however briefly."""
        left, self._left = self._left, set()
        return left.union(self._watching.values())

    def dismiss(self) -> None:
        """End every stream. Clients reconnect, to another server if there is one."""
        for viewer in self._watching:
            viewer.cancel()

    def stream(
        self, debate_id: str, events: Events, after: int, view: EventView
    ) -> EventSourceResponse:
        body = self._body(debate_id, events, after, view)

        async def close() -> None:
            await body.aclose()

        return EventSourceResponse(body, headers=_HEADERS, background=BackgroundTask(close))

    async def _body(
        self, debate_id: str, events: Events, after: int, view: EventView
    ) -> AsyncGenerator[bytes]:
        unsent: list[bytes] = []
        news = asyncio.Event()

        async def collect() -> None:
            with suppress(KronosError):  # The client reconnects, and is told what is wrong.
                async with aclosing(events):
                    async for number, event in events:
                        if number is None or number > after:
                            head = b"id: %d\n" % number if number else b""  # None: not stored.
                            unsent.append(b"%bdata: %b\n\n" % (head, view.json(event)))
                            news.set()
                        elif number == 1:
                            view.json(event)  # It names the seats.

        viewer = asyncio.create_task(collect())
        viewer.add_done_callback(lambda _: news.set())
        self._watching[viewer] = debate_id
        try:
            while unsent or not viewer.done():  # Events that come together go in one write.
                try:
                    async with asyncio.timeout(PING_SECONDS):
                        await news.wait()
                except TimeoutError:
                    unsent.append(KEEPALIVE_COMMENT)
                body = b"".join(unsent)
                unsent.clear()
                news.clear()
                yield body
        finally:
            viewer.cancel()
            self._left.add(self._watching.pop(viewer))
