"""What every request passes first: Host, Origin, identity, and the limits on size and number."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as Packet

from kronos_council.core.messages import Message
from kronos_council.core.summaries import Visitor
from kronos_council.server.problems import Rejected, forbidden
from kronos_council.server.state import ServerState

MAX_BODY_BYTES = 64_000
MAX_UPLOAD_BYTES = 16_000_000
BODY_SECONDS = 60
MAX_OPEN_REQUESTS = 4000
MAX_OPEN_REQUESTS_A_NETWORK = 1500

_UPLOADS = ("/api/debates", "/api/estimate", "/api/scan")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),  # A debate's address is its key.
    (b"cross-origin-resource-policy", b"same-origin"),
]


class RequestChecks:
    def __init__(self, app: ASGIApp, server: ServerState) -> None:
        self._app, self._server = app, server
        settings = server.council.settings
        self._public = {_authority(name) for name in settings.allowed_hosts}
        self._names = {"localhost", settings.host.lower(), *map(_host_name, self._public)}
        self._open: Counter[str] = Counter()
        self._total = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, headers = Request(scope, receive), list(_HEADERS)

        async def send_with_headers(packet: Packet) -> None:
            if packet["type"] == "http.response.start":
                given = list(packet.get("headers", ()))
                if all(name != b"cache-control" for name, _ in given):
                    given.append((b"cache-control", b"no-store"))
                packet["headers"] = given + headers
            await send(packet)

        try:
            self._check_site(request)
            visitor, cookie = self._server.identities.identify(request)
            request.state.visitor = visitor
            if cookie and not scope["path"].startswith("/static/"):
                headers.append((b"set-cookie", cookie.encode()))
            with self._counted(visitor), suppress(ClientDisconnect):
                body = await self._read_body(request, visitor)
                unread: list[Packet] = [{"type": "http.request", "body": body}]

                async def receive_again() -> Packet:
                    return unread.pop() if unread else await receive()

                await self._app(scope, receive_again, send_with_headers)
        except Rejected as rejected:
            await rejected.response(request)(scope, receive, send_with_headers)

    def _check_site(self, request: Request) -> None:
        host = request.headers.get("host", "").lower()
        # Only a name can be rebound to this server by another site, so any address will do.
        if (name := _host_name(host)) not in self._names and not _is_address(name):
            raise forbidden(Message("server.wrong_host"))
        origin = request.headers.get("origin")
        if origin is not None and _authority(origin) not in {host, *self._public}:
            raise forbidden(Message("server.wrong_origin"))

    @contextmanager
    def _counted(self, visitor: Visitor | None) -> Iterator[None]:
        if visitor is None:
            yield
            return
        if self._open[visitor.network] >= MAX_OPEN_REQUESTS_A_NETWORK:
            raise Rejected(429, "rate_limited", Message("server.network_full"), 10)
        if self._total >= MAX_OPEN_REQUESTS:
            raise Rejected(503, "rate_limited", Message("server.full"), 10)
        self._open[visitor.network] += 1
        self._total += 1
        try:
            yield
        finally:
            self._total -= 1
            self._open[visitor.network] -= 1
            if not self._open[visitor.network]:
                del self._open[visitor.network]

    async def _read_body(self, request: Request, visitor: Visitor | None) -> bytes:
        uploads = request.scope["path"] in _UPLOADS and self._server.may_attach(visitor)
        limit = MAX_UPLOAD_BYTES if uploads else MAX_BODY_BYTES
        body = bytearray()
        if int(request.headers.get("content-length", 0)) > limit:
            raise _too_large(limit)
        try:
            async with asyncio.timeout(BODY_SECONDS):
                async for chunk in request.stream():
                    if len(body) + len(chunk) > limit:
                        raise _too_large(limit)
                    if len(body) <= MAX_BODY_BYTES < len(body) + len(chunk):
                        self._server.rates.count("uploads", visitor)
                    body += chunk
        except TimeoutError:
            message = Message("server.too_slow", seconds=BODY_SECONDS)
            raise Rejected(400, "bad_input", message) from None
        return bytes(body)


def _too_large(limit: int) -> Rejected:
    return Rejected(413, "too_large", Message("server.too_large", limit=limit))


def _authority(site: str) -> str:
    """Read `https://Example.org/` as `example.org`."""
    return site.lower().rpartition("://")[2].rstrip("/")


def _host_name(authority: str) -> str:
    try:
        return urlsplit(f"//{authority}").hostname or ""
    except ValueError:
        return ""


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
