"""Streaming one reply from an OpenAI-compatible chat endpoint.

This speaks to aiohttp directly. The OpenAI SDK would add its import time, retries that no guard
has reserved for, and `OPENAI_*` headers that it sends to any address.
"""

import asyncio
import re
from collections.abc import AsyncIterator, Iterator
from functools import cached_property
from itertools import groupby
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
from pydantic_core import from_json, to_json

from kronos_council.core.errors import ModelFailed
from kronos_council.core.messages import Message
from kronos_council.core.model import Finished, Piece, Request, Thought
from kronos_council.core.settings import LOOPBACK
from kronos_council.models.endpoints import Endpoint
from kronos_council.models.failures import has_known_cause, http_failure, provider_reason

MAX_LINE_BYTES = 1_000_000
_UNKNOWN = re.compile(r"support|unknown|unrecogni|unexpected|extra|permitted|allowed", re.I)
_LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")
_TIMEOUT = aiohttp.ClientTimeout(sock_connect=10)  # silence is the caller's to time


class Connections:
    """The sockets of one debate. They are read once a `tick`, in seconds."""

    def __init__(self, *, hurried: bool = True) -> None:
        self.tick = 0.04 if hurried else 0.1

    @cached_property
    def session(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(timeout=_TIMEOUT, cookie_jar=aiohttp.DummyCookieJar())

    async def aclose(self) -> None:
        if "session" in vars(self):
            await self.session.close()


class ChatModel:
    def __init__(self, endpoint: Endpoint, connections: Connections) -> None:
        self.name = endpoint.name
        self._endpoint, self._connections = endpoint, connections

    async def stream(self, request: Request) -> AsyncIterator[Piece]:
        endpoint = self._endpoint
        key = await endpoint.key() if callable(endpoint.key) else endpoint.key
        reply = _Reply(self.name, key)
        try:
            async with await self._post(request, key) as response:
                if response.content_type in ("application/json", "text/html"):
                    raise ModelFailed(
                        Message("models.not_a_stream", name=self.name, kind=response.content_type)
                    )
                async for data in response.content.iter_any():
                    for piece in _joined(reply.read(data)):
                        yield piece
                    if reply.done:
                        break
                    await _let_tokens_gather(response, self._connections.tick)
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.InvalidURL):
            host = urlsplit(endpoint.url).netloc
            message = Message("models.unreachable", name=self.name, host=host)
            raise ModelFailed(message, "transient", billed=False) from None
        except aiohttp.ClientError:
            pass  # judged below, like any other early end
        yield reply.finish()

    async def _post(self, request: Request, key: str | None) -> aiohttp.ClientResponse:
        """Send the request, without whichever optional fields this server turns out to reject."""
        endpoint = self._endpoint
        headers = {"Content-Type": "application/json"}
        if key:
            headers["Authorization"] = f"Bearer {key}"
        rejected = set(endpoint.rejected)
        while True:
            body = _body(endpoint, request, rejected)
            response = await self._connections.session.post(
                f"{endpoint.url}/chat/completions",
                data=to_json(body),
                headers=headers,
                proxy=self._proxy,
                allow_redirects=False,
            )
            if response.status == 200:
                endpoint.rejected |= rejected  # only now is it known that they were the cause
                return response
            async with response:
                error = await response.text(errors="replace")
            suspect = _rejected_field(endpoint, body, error)
            if response.status in (400, 404, 422, 501) and suspect:
                rejected.add(suspect)
            else:
                wait = response.headers.get("Retry-After")
                raise http_failure(endpoint, response.status, error, key, wait)

    @cached_property
    def _proxy(self) -> str | None:
        # aiohttp's own `trust_env` would also send credentials from ~/.netrc.
        url = urlsplit(self._endpoint.url)
        if url.hostname in LOOPBACK or proxy_bypass(url.netloc):
            return None
        return getproxies().get(url.scheme)


async def _let_tokens_gather(response: aiohttp.ClientResponse, tick: float) -> None:
    """Waking for every token is most of a debate's CPU, and speech is shown by the sentence.

    All streams wait for the same tick, so that one wake-up serves them all.
    """
    transport = response.connection and response.connection.transport
    if transport and not transport.is_closing():
        transport.pause_reading()
        await asyncio.sleep(tick - asyncio.get_running_loop().time() % tick)
        if not transport.is_closing():
            transport.resume_reading()


def _joined(pieces: Iterator[Piece]) -> Iterator[Piece]:
    for kind, run in groupby(pieces, type):
        alike = list(run)
        yield from ["".join(map(str, alike))] if kind is str else alike


def _body(endpoint: Endpoint, request: Request, rejected: set[str]) -> dict[str, Any]:
    provider = endpoint.provider
    limit_field = provider.limit_field
    if limit_field in rejected:
        limit_field = next(other for other in _LIMIT_FIELDS if other != limit_field)
    body: dict[str, Any] = {
        "model": endpoint.model,
        "messages": [
            {"role": "system", "content": request.system},
            {"role": "user", "content": request.user},
        ],
        "stream": True,
        limit_field: request.max_tokens,
        **provider.body,
    }
    if "stream_options" not in rejected:
        body["stream_options"] = {"include_usage": True}
    if endpoint.effort:
        outer, _, inner = provider.effort_field.partition(".")
        body[outer] = {inner: endpoint.effort} if inner else endpoint.effort
    if request.schema and "response_format" not in rejected:
        # Bounds keep a small local model from rambling; hosted providers reject them.
        schema = request.schema if endpoint.traits.local else _unbounded(request.schema)
        shape = {"name": "verdict", "strict": True, "schema": schema}
        body |= {"response_format": {"type": "json_schema", "json_schema": shape}}
        body |= provider.schema_body
    return body


def _unbounded(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    return {k: _unbounded(v) for k, v in schema.items() if not k.startswith(("max", "min"))}


def _rejected_field(endpoint: Endpoint, body: dict[str, Any], error: str) -> str | None:
    if has_known_cause(error):
        return None
    # A complaint about the limit's value is no reason to try a field that may be ignored.
    named = (endpoint.provider.limit_field, "stream_options") if _UNKNOWN.search(error) else ()
    # Servers refuse a schema in too many ways to list, so any other refusal is tried without it.
    suspects = [*(field for field in named if field in error), "response_format"]
    return next((field for field in suspects if field in body), None)


class _Reply:
    """Reads server-sent chunks, however they are split across reads."""

    def __init__(self, name: str, key: str | None) -> None:
        self._name, self._key = name, key
        self._partial = b""
        self._reason: str | None = None
        self._counts: tuple[int, int, int] | None = None
        self.done = False

    def read(self, data: bytes) -> Iterator[Piece]:
        *lines, self._partial = (self._partial + data).split(b"\n")
        if len(self._partial) > MAX_LINE_BYTES:
            message = Message("models.long_line", name=self._name, limit=MAX_LINE_BYTES)
            raise ModelFailed(message, "turn")
        for line in lines:
            if not line.startswith(b"data:") or not (payload := line[5:].strip()):
                continue
            if payload == b"[DONE]":
                self.done = True
                return
            try:
                yield from self._pieces(payload)
            except (ValueError, TypeError, AttributeError, LookupError):
                message = Message("models.not_a_completion", name=self._name)
                raise ModelFailed(message, "transient") from None

    def _pieces(self, payload: bytes) -> Iterator[Piece]:
        chunk = from_json(payload)
        if chunk.get("error"):
            reason = provider_reason(payload.decode(), self._key)
            advice = Message("models.try_later")
            message = Message("models.mid_reply", name=self._name, reason=reason, advice=advice)
            raise ModelFailed(message, "transient")
        if (usage := chunk.get("usage")) and usage.get("prompt_tokens"):
            prompt = int(usage["prompt_tokens"])
            # Gemini leaves reasoning out of `completion_tokens`, but not out of the total.
            output = max(
                usage.get("completion_tokens") or 0, (usage.get("total_tokens") or 0) - prompt
            )
            cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
            self._counts = (prompt, int(output), int(cached))
            unseen = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
            if unseen or output > (usage.get("completion_tokens") or 0):
                yield Thought("")
        for choice in chunk.get("choices") or ():
            self._reason = choice.get("finish_reason") or self._reason
            delta = choice.get("delta") or {}
            if thought := delta.get("reasoning_content") or delta.get("reasoning"):
                yield Thought(str(thought))
            content = delta.get("content") or ()
            for part in [content] if isinstance(content, str) else content:
                if isinstance(part, str):
                    yield part
                elif part.get("type", "text") == "text":
                    yield str(part["text"])
                else:
                    yield Thought(str(part))

    def finish(self) -> Finished:
        if self._reason in (None, "error"):
            raise ModelFailed(Message("models.broke_off", name=self._name), "transient")
        if self._reason == "content_filter":
            message = Message("models.filter_stopped", name=self._name)
            raise ModelFailed(message, "turn")
        prompt, output, cached = self._counts or (None, None, 0)
        return Finished(prompt, output, self._reason == "length", cached)
