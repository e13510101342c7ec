"""The sockets of one debate: whom they trust, which proxy they take, and which is read first."""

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
from kronos_council.models.read_pacer import OPENING_READS, ReadPacer

_TIMEOUT = aiohttp.ClientTimeout(sock_connect=10)  # silence is the caller's to time
NOT_CONNECTED = (
    aiohttp.ClientConnectorError,
    aiohttp.ClientHttpProxyError,
    aiohttp.ConnectionTimeoutError,
    aiohttp.InvalidURL,
)


class Connections:
    def __init__(self, *, hurried: bool = True) -> None:
        self._tick = 0.04 if hurried else 0.1
        self._unpaced_reads = OPENING_READS  # Everyone waits for a debate's first sentence.
        self._line: list[ReadPacer] = []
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
    def pacer(self) -> Iterator[ReadPacer]:
        """For one stream, which takes its place behind those that are under way."""
        self._line.append(pacer := ReadPacer(self._tick, self._unpaced_reads))
        self._unpaced_reads = 0
        self._line[0].is_oldest = True
        try:
            yield pacer
        finally:
            pacer.read_now()
            self._line.remove(pacer)
            if self._line and not self._line[0].is_oldest:
                self._line[0].is_oldest = True
                self._line[0].read_now()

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
