"""Fetching the one https address that the user named."""

import asyncio

import httpx2

from kronos_council.core.errors import BadInput
from kronos_council.core.messages import Message
from kronos_council.core.text import one_line
from kronos_council.council.attachments.upload import MAX_FILE_BYTES, Upload

DEADLINE_SECONDS = 30
MAX_REDIRECTS = 5


def fetch(address: str) -> Upload:
    """Named without its password and query, which may be secrets and would be stored."""
    try:
        url = httpx2.URL(address.strip())
    except httpx2.InvalidURL:
        raise BadInput(Message("attachments.not_https")) from None
    name = f"{url.netloc.decode()}{url.path}".rstrip("/")
    try:
        content, response = asyncio.run(_download(url, name))
    except TimeoutError:
        raise BadInput(Message("attachments.slow", name=name, seconds=DEADLINE_SECONDS)) from None
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        cause = one_line(str(error)) or type(error).__name__
        raise BadInput(Message("attachments.unreachable", name=name, cause=cause)) from None
    if "html" not in response.headers.get("content-type", ""):
        return Upload(name, content)
    from kronos_council.council.attachments.markup import main_text

    # A page that shows a file, as code hosts do, is not itself of that file's format.
    name += " (page)" * ("." in url.path.rpartition("/")[2])
    return Upload(name, main_text(name, content, response.charset_encoding).encode())


async def _download(url: httpx2.URL, name: str) -> tuple[bytes, httpx2.Response]:
    async with asyncio.timeout(DEADLINE_SECONDS), httpx2.AsyncClient(timeout=None) as client:
        request = client.build_request("GET", url, headers={"user-agent": "kronos-council"})
        for _ in range(MAX_REDIRECTS + 1):
            if request.url.scheme != "https" or not request.url.host:
                raise BadInput(Message("attachments.not_https"))
            response = await client.send(request, stream=True)
            try:
                if response.next_request is None:
                    return await _body(response, name), response
                request = response.next_request
            finally:
                await response.aclose()
    raise BadInput(Message("attachments.redirects", name=name, limit=MAX_REDIRECTS))


async def _body(response: httpx2.Response, name: str) -> bytes:
    if response.status_code != httpx2.codes.OK:
        cause = f"HTTP {response.status_code}"
        raise BadInput(Message("attachments.unreachable", name=name, cause=cause))
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > MAX_FILE_BYTES:
            raise BadInput(Message("attachments.too_large", name=name, limit=MAX_FILE_BYTES))
    return bytes(body)
