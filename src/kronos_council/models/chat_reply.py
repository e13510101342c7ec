"""Reading a chat completion's server-sent chunks, however they are split across reads."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from pydantic_core import from_json

from kronos_council.core.errors import ModelFailed
from kronos_council.core.messages import Message
from kronos_council.core.model import Finished, Piece, Thought
from kronos_council.models.endpoints import Endpoint
from kronos_council.models.failures import ErrorReply, shown_safely

MAX_LINE_BYTES = 1_000_000
_FILTERED = re.compile(
    r"filter|refusal|safety|prohibited|blocklist|recitation|sensitive|spii", re.I
)


class ChatReply:
    def __init__(self, endpoint: Endpoint, key: str | None) -> None:
        self._endpoint, self._name, self._key = endpoint, endpoint.name, key
        self._partial = b""
        self._reason: str | None = None
        self._refusal = ""
        self._counted = Finished()
        self.done = False

    def read(self, data: bytes) -> Iterator[Piece]:
        """What `data` completes, with text that came together joined."""
        for kind, run in groupby(self._read_lines(data), type):
            alike = list(run)
            yield from ["".join(map(str, alike))] if kind is str else alike

    def finish(self) -> Finished:
        if self._refusal or _FILTERED.search(self._reason or ""):
            code = "models.declined" if self._refusal else "models.filter_stopped"
            reason = shown_safely(self._refusal or str(self._reason), self._key)
            message = Message(code, name=self._name, reason=reason)
            raise ModelFailed(message, "turn", cause="filtered")
        if self._reason in (None, "error", "abort"):
            message = Message("models.broke_off", name=self._name)
            raise ModelFailed(message, "transient", cause="broken_reply")
        return replace(self._counted, cut_short=self._reason in ("length", "model_length"))

    def _read_lines(self, data: bytes) -> Iterator[Piece]:
        *lines, self._partial = (self._partial + data).split(b"\n")
        if len(self._partial) > MAX_LINE_BYTES:
            message = Message("models.long_line", name=self._name, limit=MAX_LINE_BYTES)
            raise ModelFailed(message, "turn", cause="broken_reply")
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
                raise ModelFailed(message, "transient", cause="broken_reply") from None

    def _pieces(self, payload: bytes) -> Iterator[Piece]:
        # By default every short value would be cached too, which a server would keep for good.
        chunk = from_json(payload, cache_strings="keys")
        if chunk.get("error"):
            raise ErrorReply.in_stream(payload.decode()).failure(self._endpoint, self._key)
        if (usage := chunk.get("usage")) and usage.get("prompt_tokens"):
            yield from self._count(usage)
        for choice in chunk.get("choices") or ():
            self._reason = str(choice.get("finish_reason") or "") or self._reason
            delta = choice.get("delta") or {}
            self._refusal += delta.get("refusal") or ""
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

    def _count(self, usage: dict[str, Any]) -> Iterator[Thought]:
        prompt, spoken = int(usage["prompt_tokens"]), int(usage.get("completion_tokens") or 0)
        # Gemini leaves reasoning out of `completion_tokens`, but not out of the total.
        output = max(spoken, int(usage.get("total_tokens") or 0) - prompt)
        details = usage.get("prompt_tokens_details") or {}
        written = details.get("cache_write_tokens") or usage.get("cache_creation_input_tokens")
        cached = int(details.get("cached_tokens") or 0)
        self._counted = Finished(prompt, output, False, cached, int(written or 0))
        if output > spoken or (usage.get("completion_tokens_details") or {}).get(
            "reasoning_tokens"
        ):
            yield Thought("")
