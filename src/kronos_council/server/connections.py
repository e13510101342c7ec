"""Dropping clients that neither finish a request nor take its reply, which uvicorn does not do."""

import asyncio
import socket
from typing import Any

from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

STALLED_SECONDS = 15.0
SEND_BUFFER_BYTES = 256_000  # or the system would hold megabytes for a client that takes nothing


class StallWatch:
    """It sees requests as an ASGI app, and connections as the protocol that first accepts them."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._requests: dict[tuple[str, int], int] = {}
        """How many requests have begun or ended, by client: odd while one is being answered."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._count(client := scope.get("client"))
        try:
            await self._app(scope, receive, send)
        finally:
            self._count(client)

    def protocol(self, **settings: Any) -> asyncio.Protocol:
        return _Handover(self, H11Protocol(**settings))  # h11 bounds the size of headers

    def watch(self, transport: asyncio.Transport) -> None:
        client = (transport.get_extra_info("peername") or ("", 0))[:2]
        self._requests[client] = 0
        self._look(transport, client, None, 0)

    def _count(self, client: Any) -> None:
        if client in self._requests:
            self._requests[client] += 1

    def _look(self, transport: asyncio.Transport, client: Any, was: int | None, held: int) -> None:
        count, unsent = self._requests.get(client, 0), transport.get_write_buffer_size()
        if count == was and (0 < held <= unsent if unsent else count % 2 == 0):
            transport.abort()
        loop = asyncio.get_running_loop()
        if transport.is_closing() and not transport.get_write_buffer_size():
            self._requests.pop(client, None)
        else:
            loop.call_later(STALLED_SECONDS, self._look, transport, client, count, unsent)


class _Handover(asyncio.Protocol):
    def __init__(self, watcher: StallWatch, http: H11Protocol) -> None:
        self._watcher, self._http = watcher, http

    def connection_made(self, transport: Any) -> None:
        # asyncio leaves this off for `create_server`'s sockets, and each reply would wait 40 ms.
        connection = transport.get_extra_info("socket")
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER_BYTES)
        transport.set_protocol(self._http)
        self._http.connection_made(transport)
        self._watcher.watch(transport)
