"""The network side: asking an index, and downloading from it, each within a deadline.

Its imports take longer than a whole cached check, so it is imported late.
"""

import asyncio
import hashlib
import os
import ssl
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from functools import cache
from pathlib import Path
from typing import Any

import httpx2
from unearth import PackageFinder
from unearth.auth import MultiDomainBasicAuth

from kronos_council.core.cache import replacing
from kronos_council.core.errors import BadSetting, SourceFailed
from kronos_council.core.messages import Message
from kronos_council.core.text import one_line
from kronos_council.core.threads import blocking
from kronos_council.evidence.archives import refuse_oversized
from kronos_council.evidence.index_pages import JSON, releases_on_page
from kronos_council.evidence.index_settings import Index, IndexSettings, without_credentials
from kronos_council.evidence.listing import Release, Unreachable

MAX_PAGE_BYTES = 100_000_000
PATIENCE_SECONDS = 15.0
SLOWEST_BYTES_A_SECOND = 20_000


def list_releases(name: str, index: Index, settings: IndexSettings) -> list[Release]:
    base = index.url or PackageFinder().sources[0]["url"].rstrip("/")
    url = base if index.flat else f"{base}/{name}/"

    async def ask() -> list[Release]:
        async with _get(url, f"{JSON}, text/html; q=0.1", settings) as (response, chunks):
            if response.status_code in (404, 410):
                return []
            _require_success(response, url)
            body = bytearray()
            async for chunk in chunks:
                body += chunk
                if len(body) > MAX_PAGE_BYTES:
                    raise SourceFailed(
                        _about(url, "downloads.page_too_large", limit=MAX_PAGE_BYTES)
                    )
        kind = response.headers.get("Content-Type", "")
        try:
            releases = releases_on_page(name, str(response.url), kind, bytes(body))
        except ValueError:
            raise Unreachable(_about(url, "downloads.not_an_index")) from None
        # A page on the web may not point at this machine's files.
        return [
            r if r.url.startswith(("http:", "https:")) else r._replace(url="") for r in releases
        ]

    return blocking(ask())


def download(release: Release, path: Path, settings: IndexSettings) -> None:
    if not release.url:
        raise SourceFailed(Message("downloads.not_on_the_web", archive=release.archive))

    async def save() -> None:
        digest, size = hashlib.sha256(), 0
        async with _get(release.url, None, settings) as (response, chunks):
            _require_success(response, release.url)
            claimed = response.headers.get("Content-Length", "")
            refuse_oversized(release.archive, int(claimed) if claimed.isdecimal() else 0)
            with replacing(path) as file:
                async for chunk in chunks:
                    size += len(chunk)
                    refuse_oversized(release.archive, size)
                    digest.update(chunk)
                    file.write(chunk)
                if release.sha256 not in ("", digest.hexdigest()):
                    raise SourceFailed(Message("downloads.wrong_hash", archive=release.archive))

    blocking(save())


@asynccontextmanager
async def _get(
    url: str, page_kinds: str | None, settings: IndexSettings
) -> AsyncIterator[tuple[httpx2.Response, AsyncIterator[bytes]]]:
    """Each byte buys a little more time, so a large file may be slow but nothing can trickle."""
    indexes = [*settings.reserved.values(), *(index for tier in settings.tiers for index in tier)]
    auth: Any = MultiDomainBasicAuth(prompting=False, index_urls=[i.url for i in indexes if i.url])
    headers = {"Accept": page_kinds} if page_kinds else {"Accept-Encoding": "identity"}
    now = asyncio.get_running_loop().time

    async def chunks() -> AsyncIterator[bytes]:
        async for chunk in response.aiter_bytes():
            earned = (deadline.when() or 0) + len(chunk) / SLOWEST_BYTES_A_SECOND
            deadline.reschedule(min(earned, now() + PATIENCE_SECONDS))
            yield chunk

    try:
        async with _client(settings) as client, asyncio.timeout(PATIENCE_SECONDS) as deadline:
            request = client.build_request("GET", url, headers=headers)
            try:
                response = await client.send(request, auth=auth, stream=True)
            except (httpx2.NetworkError, httpx2.RemoteProtocolError):
                # A scan makes many connections, and one that drops should not cost a package.
                response = await client.send(request, auth=auth, stream=True)
            async with aclosing(response):
                yield response, chunks()
    except (httpx2.InvalidURL, UnicodeError):
        raise BadSetting(_about(url, "downloads.bad_url")) from None
    except TimeoutError:
        raise Unreachable(_about(url, "downloads.too_slow", seconds=PATIENCE_SECONDS)) from None
    except httpx2.HTTPError as error:
        # The library's own message can repeat the URL, and with it a password.
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise Unreachable(_about(url, "downloads.untrusted")) from None
        raise Unreachable(
            _about(url, "downloads.unreachable", cause=type(error).__name__)
        ) from None


def _client(settings: IndexSettings) -> httpx2.AsyncClient:
    proxy = (
        settings.proxy if "://" in settings.proxy else settings.proxy and f"http://{settings.proxy}"
    )
    try:
        return httpx2.AsyncClient(
            timeout=None,
            follow_redirects=True,
            verify=_trusted(settings.certificates),
            proxy=proxy or None,
        )
    except (OSError, ValueError, ImportError, httpx2.InvalidURL):
        raise BadSetting(Message("downloads.bad_network_setting")) from None


@cache
def _trusted(certificates: str) -> ssl.SSLContext:
    if not certificates:
        return httpx2.create_ssl_context()
    path = os.path.expanduser(certificates)  # noqa: PTH111
    if Path(path).is_dir():
        return ssl.create_default_context(capath=path)
    return ssl.create_default_context(cafile=path)


def _require_success(response: httpx2.Response, url: str) -> None:
    if response.status_code in (401, 403):
        raise SourceFailed(_about(url, "downloads.needs_login", status=response.status_code))
    if not response.is_success:
        raise Unreachable(_about(url, "downloads.failed", status=response.status_code))


def _about(url: str, code: str, **values: object) -> Message:
    return Message(code, url=one_line(without_credentials(url)).partition("?")[0], **values)
