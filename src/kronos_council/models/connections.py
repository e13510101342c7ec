"""The sockets of one debate: whom they trust, which proxy they take, and when they are read."""

import asyncio
import os
import ssl
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from kronos_council.core.errors import Cause, ModelFailed
from kronos_council.core.messages import Message
from kronos_council.core.settings import LOOPBACK
from kronos_council.models.endpoints import Endpoint

_TIMEOUT = aiohttp.ClientTimeout(sock_connect=10)  # silence is the caller's to time
_UNHEARD_TICK = 0.2
NOT_CONNECTED = (
    aiohttp.ClientConnectorError,
    aiohttp.ClientHttpProxyError,
    aiohttp.ConnectionTimeoutError,
    aiohttp.InvalidURL,
)


class Connections:
    def __init__(self, *, hurried: bool = True) -> None:
        self._tick = 0.04 if hurried else 0.1
        self._line: list[asyncio.Future[None]] = []
        self._proxies: dict[str, str | None] = {}

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(timeout=_TIMEOUT, cookie_jar=aiohttp.DummyCookieJar())

    async def send(
        self, endpoint: Endpoint, path: str, key: str | None, body: bytes | None = None
    ) -> aiohttp.ClientResponse:
        if endpoint.url not in self._proxies:
            self._proxies[endpoint.url] = _proxy_for(endpoint.url)
        authorization = {"Authorization": f"Bearer {key}"} if key else {}
        return await self._session.request(
            "POST" if body else "GET",
            endpoint.url + path,
            data=body,
            headers={"Content-Type": "application/json", **authorization},
            proxy=self._proxies[endpoint.url],
            ssl=_trusted_roots() if endpoint.url.startswith("https:") else True,
            allow_redirects=False,
        )

    @contextmanager
    def in_line(self) -> Iterator[asyncio.Future[None]]:
        """One stream's place among those under way: a future that is done once it is the oldest."""
        self._line.append(place := asyncio.get_running_loop().create_future())
        try:
            self._call_the_oldest()
            yield place
        finally:
            self._line.remove(place)
            self._call_the_oldest()

    def _call_the_oldest(self) -> None:
        if self._line and not self._line[0].done():
            self._line[0].set_result(None)

    async def let_tokens_gather(
        self, response: aiohttp.ClientResponse, place: asyncio.Future[None], may_end: bool
    ) -> None:
        """Waking for every token is most of a debate's CPU, and speech is shown by the sentence.

        All streams keep to one clock, so that one wake-up serves them all. Only the oldest is being
        heard, and a round cannot end before it does, so the others are read less often until then.
        """
        transport = response.connection and response.connection.transport
        if transport and not transport.is_closing():
            transport.pause_reading()
            now = asyncio.get_running_loop().time()
            if place.done():
                tick = self._tick if may_end else _UNHEARD_TICK
                await asyncio.sleep(tick - now % tick)
            else:
                await asyncio.wait([place], timeout=_UNHEARD_TICK - now % _UNHEARD_TICK)
            if not transport.is_closing():
                transport.resume_reading()

    def explain(self, error: Exception, endpoint: Endpoint) -> ModelFailed:
        """Why one of `NOT_CONNECTED` was raised. A proxy's address may hold a password."""
        values: dict[str, Any] = {"name": endpoint.name, "host": urlsplit(endpoint.url).netloc}
        bad_proxy = isinstance(error, aiohttp.InvalidURL) and self._proxies[endpoint.url]
        cause: Cause = "proxy"
        if isinstance(error, aiohttp.ClientConnectorCertificateError):
            reason = getattr(error.certificate_error, "verify_message", error.certificate_error)
            cause, message = "certificate", Message("models.certificate", reason=reason, **values)
        elif isinstance(error, aiohttp.ClientSSLError):
            cause, message = "certificate", Message("models.no_tls", **values)
        elif isinstance(error, aiohttp.ClientHttpProxyError):
            message = Message("models.proxy_refused", status=error.status, **values)
        elif isinstance(error, aiohttp.ClientProxyConnectionError) or bad_proxy:
            message = Message("models.proxy_unreachable")
        else:
            message = Message("models.unreachable", **values)
            return ModelFailed(message, "transient", billed=False, cause="unreachable")
        return ModelFailed(message, billed=False, cause=cause)

    async def aclose(self) -> None:
        if "_session" in vars(self):
            await self._session.close()


def _proxy_for(address: str) -> str | None:
    # aiohttp's own `trust_env` would also send credentials from ~/.netrc.
    url, proxies = urlsplit(address), getproxies()
    proxy = (proxies.get(url.scheme) or proxies.get("all", "")).strip()
    if not proxy or url.hostname in LOOPBACK or proxy_bypass(url.netloc):
        return None
    if proxy.startswith("socks"):
        raise ModelFailed(Message("models.proxy_unreachable"), billed=False, cause="proxy")
    return proxy if "://" in proxy else f"http://{proxy}"


@cache
def _trusted_roots() -> ssl.SSLContext | bool:
    """True keeps OpenSSL's roots, which aiohttp has loaded: the user's choice, or Linux's own."""
    chosen = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")
    if chosen or (sys.platform == "linux" and ssl.get_default_verify_paths().cafile):
        return True
    import truststore

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
