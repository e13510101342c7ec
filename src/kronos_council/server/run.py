"""Listening, and shutting down without losing anything."""

import asyncio
import logging
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from urllib.parse import quote

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from kronos_council.core.errors import BadInput, ModelFailed
from kronos_council.core.settings import LOOPBACK, Settings
from kronos_council.council.council import Council
from kronos_council.server.app import create_app
from kronos_council.server.debates import check_models
from kronos_council.server.problems import logger
from kronos_council.server.state import Chamber

MIN_TOKEN_CHARACTERS = 16
MAX_CONNECTIONS = 5000
STALLED_SECONDS = 15.0
_LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def serve(council: Council, *, open_browser: bool) -> None:
    """Print the owner's link, and serve until interrupted."""
    _check_token(council.settings)
    app = create_app(council)
    config = uvicorn.Config(
        app,
        http=_Connection,
        ws="none",
        lifespan="on",
        log_level="error",
        access_log=False,  # It would hold addresses, links and the token.
        proxy_headers=False,  # uvicorn would believe loopback; the app believes only the settings.
        server_header=False,
        backlog=MAX_CONNECTIONS,
        limit_concurrency=MAX_CONNECTIONS,
        timeout_graceful_shutdown=5,
    )
    if not logger.handlers:
        logger.addHandler(logging.StreamHandler())
        logger.setLevel(logging.INFO)
        logger.propagate = False
    _allow_open_files(MAX_CONNECTIONS + 500)
    with _listen(council.settings) as listener:
        asyncio.run(_Server(config, app.state.chamber).open(listener, open_browser))


def _check_token(settings: Settings) -> None:
    is_public = settings.allowed_hosts or settings.host not in LOOPBACK
    token = settings.owner_token.get_secret_value().strip() if settings.owner_token else ""
    if is_public and 0 < len(token) < MIN_TOKEN_CHARACTERS:
        raise BadInput(
            f"A public server's owner_token needs {MIN_TOKEN_CHARACTERS} characters or more, or it"
            " could be guessed. Make one with `openssl rand -hex 24`."
        )


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, chamber: Chamber) -> None:
        super().__init__(config)
        self._chamber = chamber

    async def open(self, listener: socket.socket, open_browser: bool) -> None:
        chamber = self._chamber
        # Mistakes in the settings are told now, plainly, and not to the first visitor.
        await chamber.archive.allowance()
        chamber.council.panels.by_name()
        try:
            await check_models(chamber.council, {})
        except ModelFailed as error:
            logger.warning("Live debates will fail; cases and checks will work. %s", error)
        host, port = listener.getsockname()[:2]
        host = _LOOPBACK_OF.get(host, host)
        address = f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
        link = f"{address}?token={quote(chamber.owner_token, safe='')}"
        # A lasting token is kept out of a service's log.
        if chamber.token_is_set and not sys.stdout.isatty():
            print(f"Kronos Council is at {address} (add ?token= and your owner_token)", flush=True)
        else:
            print(f"Kronos Council is open. The owner's link: {link}", flush=True)
        if open_browser:  # In a thread, since some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        await self.serve([listener])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await self._chamber.adjourn()  # First, or uvicorn would wait for the streams to end.
        await super().shutdown(sockets)


class _Connection(H11Protocol):
    """Drops a client that neither finishes a request nor takes its reply. h11 bounds headers."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        # asyncio leaves this off for `create_server`'s sockets, and each reply would wait 40 ms.
        transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._look(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self._next_look.cancel()
        super().connection_lost(exc)

    def _look(self, before: object) -> None:
        cycle = self.cycle
        waits_for_client = cycle is None or cycle.response_complete or self.flow.write_paused
        state = (cycle, self.transport.get_write_buffer_size()) if waits_for_client else None
        if state and state == before:
            self.transport.abort()
        else:
            self._next_look = self.loop.call_later(STALLED_SECONDS, self._look, state)


def _listen(settings: Settings) -> socket.socket:
    host = settings.host.strip("[]")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if not host:  # To a socket, no host means every network.
        raise BadInput("`host` is empty. Give 127.0.0.1, or 0.0.0.0 to listen on every network.")
    try:
        return socket.create_server((host, settings.port), family=family, backlog=MAX_CONNECTIONS)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise BadInput(
            f"Cannot listen on {host}, port {settings.port}: {cause}. Set another `port` or `host`."
        ) from None


def _allow_open_files(count: int) -> None:
    with suppress(ImportError, ValueError, OSError):  # Windows has no such limit.
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < count:
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (min(count, hard) if hard > 0 else count, hard)
            )
