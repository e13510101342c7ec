"""Streaming one reply from an OpenAI-compatible chat endpoint.

This speaks to aiohttp directly. The OpenAI SDK would add its import time, retries that no guard
has reserved for, and `OPENAI_*` headers that it sends to any address.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress

import aiohttp
from pydantic_core import from_json, to_json

from kronos_council.core.errors import ModelFailed
from kronos_council.core.messages import Message
from kronos_council.core.model import Finished, Piece, Request, Thought
from kronos_council.models.chat_reply import MAX_LINE_BYTES, ChatReply
from kronos_council.models.chat_request import ChatRequest
from kronos_council.models.connections import NOT_CONNECTED, Connections
from kronos_council.models.endpoints import Endpoint
from kronos_council.models.failures import ErrorReply

_LISTING_SECONDS = 2
_LAST_FIELDS = 3


async def identify(endpoint: Endpoint) -> None:
    """Read the server's list of models. One that does not say what it is counts as hosted."""
    assert not callable(endpoint.key)
    odd_listing = (ValueError, TypeError, LookupError, AttributeError)
    with suppress(aiohttp.ClientError, TimeoutError, ModelFailed, *odd_listing):
        async with (
            aclosing(Connections()) as connections,
            asyncio.timeout(_LISTING_SECONDS),
            await connections.send(endpoint, "/models", endpoint.key) as response,
        ):
            endpoint.unidentified = response.status >= 500  # it may still be loading
            endpoint.learn_from(from_json(await _beginning(response))["data"])


async def _beginning(response: aiohttp.ClientResponse) -> bytes:
    """All of any sane body. One that never ends would fill the memory."""
    try:
        return await response.content.readexactly(MAX_LINE_BYTES)
    except asyncio.IncompleteReadError as ended:
        return ended.partial


class ChatModel:
    def __init__(self, endpoint: Endpoint, connections: Connections) -> None:
        self.name = endpoint.name
        self._endpoint, self._connections = endpoint, connections

    async def stream(self, request: Request) -> AsyncIterator[Piece]:
        source = self._endpoint.key
        key = await source() if callable(source) else source
        reply = ChatReply(self._endpoint, key)
        # Nobody watches JSON arrive, and it cannot end before its last fields have begun.
        fields = list((request.schema or {}).get("properties", ()))[-_LAST_FIELDS:]
        awaited, text = f'"{fields[0]}"' if fields else "", ""
        with self._connections.pacer() as pacer:
            try:
                response = await self._post(request, key)
                if response is None:
                    yield Thought("")
                    yield Finished(cut_short=True)
                    return
                async with response:
                    if (kind := response.content_type) in ("application/json", "text/html"):
                        message = Message("models.not_a_stream", name=self.name, kind=kind)
                        raise ModelFailed(message, cause="bad_address")
                    async for data in response.content.iter_any():
                        for piece in reply.read(data):
                            text += piece if awaited and isinstance(piece, str) else ""
                            yield piece
                        if reply.done:
                            break
                        pacer.let_tokens_gather(response, may_end=awaited in text)
            except NOT_CONNECTED as error:
                raise self._connections.explain(error, self._endpoint) from None
            except aiohttp.ClientError:
                pass  # judged below, like any other early end
        yield reply.finish()

    async def _post(self, request: Request, key: str | None) -> aiohttp.ClientResponse | None:
        """Send the request in a form that this server takes. None if reasoning used the limit."""
        endpoint = self._endpoint
        chat = ChatRequest(endpoint, request)
        while True:
            body = to_json(chat.body())
            response = await self._connections.send(endpoint, "/chat/completions", key, body)
            if response.status == 200:
                chat.remember()
                return response
            async with response:
                text = (await _beginning(response)).decode(errors="replace")
            error = ErrorReply(response.status, text, response.headers)
            if error.reached_limit:
                return None
            if not chat.adapt_to(error):
                raise error.failure(endpoint, key)
