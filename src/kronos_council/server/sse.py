"""Server-sent events: who is watching what, and the stream that each viewer gets."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import dataclass, field

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from kronos_council.core.errors import KronosError
from kronos_council.core.events import Event, for_clients

PING_SECONDS = 5.0

Events = AsyncGenerator[tuple[int, Event]]


@dataclass
class _Gallery:
    """One debate's viewers, and its events as they are sent: each is serialised once."""

    viewers: set[asyncio.Task[None]] = field(default_factory=set)
    frames: dict[int, tuple[Event, bytes]] = field(default_factory=dict)

    def frame(self, seq: int, event: Event) -> bytes:
        known = self.frames.get(seq)
        # An ending that could not be stored shares its id with the one that was.
        if known is None or (known[0] is not event and known[0] != event):
            data = for_clients(event).model_dump_json()
            known = self.frames[seq] = event, f"id: {seq}\ndata: {data}\n\n".encode()
        return known[1]


class Audience:
    def __init__(self) -> None:
        self._galleries: dict[str, _Gallery] = {}
        self._left: set[str] = set()

    def roll_call(self) -> set[str]:
        """The debates that have had a viewer since the last call, however briefly."""
        left, self._left = self._left, set()
        return left | self._galleries.keys()

    def dismiss(self) -> None:
        """End every stream. Clients reconnect, to another server if there is one."""
        for gallery in self._galleries.values():
            for viewer in gallery.viewers:
                viewer.cancel()

    async def show(self, debate_id: str, events: Events, receive: Receive, send: Send) -> None:
        gallery = self._galleries.setdefault(debate_id, _Gallery())
        unsent: list[bytes] = []
        news = asyncio.Event()

        async def collect() -> None:
            with suppress(KronosError):  # The client reconnects, and is told what is wrong.
                async with aclosing(events):
                    async for seq, event in events:
                        unsent.append(gallery.frame(seq, event))
                        news.set()

        async def notice_leaving() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass

        viewer, leaving = asyncio.create_task(collect()), asyncio.create_task(notice_leaving())
        viewer.add_done_callback(lambda _: news.set())
        leaving.add_done_callback(lambda _: viewer.cancel())
        gallery.viewers.add(viewer)
        try:
            while unsent or not viewer.done():  # Events that come together go in one write.
                try:
                    async with asyncio.timeout(PING_SECONDS):
                        await news.wait()
                except TimeoutError:
                    unsent.append(b": ping\n\n")
                body = b"".join(unsent)
                unsent.clear()
                news.clear()
                await send({"type": "http.response.body", "body": body, "more_body": True})
        finally:
            leaving.cancel()
            gallery.viewers.remove(viewer)
            self._left.add(debate_id)
            if not gallery.viewers:
                del self._galleries[debate_id]


class EventStream(Response):
    media_type: str = "text/event-stream"

    def __init__(self, audience: Audience, debate_id: str, events: Events) -> None:
        self._audience, self._id, self._events = audience, debate_id, events
        self.status_code, self.background = 200, None
        self.init_headers({"Cache-Control": "no-store, no-transform", "X-Accel-Buffering": "no"})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        await self._audience.show(self._id, self._events, receive, send)
        await send({"type": "http.response.body"})
