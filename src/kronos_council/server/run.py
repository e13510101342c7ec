"""Listening, and shutting down without losing anything."""

import asyncio
import logging
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from urllib.parse import quote

import uvicorn

from kronos_council.core.errors import BadInput, ModelFailed, os_cause
from kronos_council.core.messages import Message, say
from kronos_council.core.settings import LOOPBACK, Settings
from kronos_council.council.council import Council
from kronos_council.server.app import create_app
from kronos_council.server.connections import StallWatch
from kronos_council.server.debates import check_models
from kronos_council.server.problems import logger
from kronos_council.server.state import ServerState

MIN_TOKEN_CHARACTERS = 16
MAX_CONNECTIONS = 5000
_LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def serve(council: Council, *, open_browser: bool, language: str = "en") -> None:
    """Print the owner's link, and serve until interrupted."""
    _check_token(council.settings)
    app = create_app(council)
    config = uvicorn.Config(
        watched := StallWatch(app),
        http=watched.protocol,  # type: ignore[arg-type]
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
        greet = partial(_greet, app.state.server, listener, open_browser, language)
        asyncio.run(_run(uvicorn.Server(config), app.state.server, listener, greet))


def _check_token(settings: Settings) -> None:
    is_public = settings.allowed_hosts or settings.host not in LOOPBACK
    token = settings.owner_token.get_secret_value().strip() if settings.owner_token else ""
    if is_public and 0 < len(token) < MIN_TOKEN_CHARACTERS:
        raise BadInput(Message("server.short_token", least=MIN_TOKEN_CHARACTERS))


async def _run(
    http: uvicorn.Server, state: ServerState, listener: socket.socket, greet: Callable[[], None]
) -> None:
    # Mistakes in the settings are told now, plainly, and not to the first visitor.
    await state.archive.allowance()
    state.council.panels.by_name()
    try:
        await check_models(state.council, {})
    except ModelFailed as error:
        logger.warning("%s", Message("server.models_unusable", cause=error.message))
    greet()

    async def adjourn_at_exit() -> None:  # or uvicorn would wait for the streams to end
        while not http.should_exit:
            await asyncio.sleep(0.1)
        await state.adjourn()

    adjourning = asyncio.create_task(adjourn_at_exit())
    await http.serve([listener])
    adjourning.cancel()


def _greet(state: ServerState, listener: socket.socket, open_browser: bool, language: str) -> None:
    host, port = listener.getsockname()[:2]
    host = _LOOPBACK_OF.get(host, host)
    address = f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
    link = f"{address}?token={quote(state.owner_token, safe='')}"
    # A lasting token is kept out of a service's log.
    hidden = state.token_is_set and not sys.stdout.isatty()
    print(
        say("server.open_at" if hidden else "server.open", language, address=address, link=link),
        flush=True,
    )
    if open_browser:  # In a thread, since some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()


def _listen(settings: Settings) -> socket.socket:
    host = settings.host.strip("[]")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if not host:  # To a socket, no host means every network.
        raise BadInput(Message("server.empty_host"))
    try:
        return socket.create_server((host, settings.port), family=family, backlog=MAX_CONNECTIONS)
    except (OSError, TypeError) as error:
        cause = os_cause(error) if isinstance(error, OSError) else str(error)
        message = Message("server.cannot_listen", host=host, port=settings.port, cause=cause)
        raise BadInput(message) from None


def _allow_open_files(count: int) -> None:
    with suppress(ImportError, ValueError, OSError):  # Windows has no such limit.
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < count:
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (min(count, hard) if hard > 0 else count, hard)
            )
