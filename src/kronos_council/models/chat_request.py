"""The body of a chat request, and the forms that it falls back to when a server objects."""

import re
from typing import Any

from kronos_council.core.model import Request
from kronos_council.models.endpoints import Endpoint
from kronos_council.models.failures import ErrorReply

_LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")
_LEAST_LIMIT = 500
_UNKNOWN = re.compile(r"support|unknown|unrecogni|unexpected|extra|permitted|allowed", re.I)
_THE_LIMIT = re.compile(r"max_(completion_|new_)?tokens|in the (completion|output)|output tokens")
_TOO_HIGH = re.compile(r"too large|at most|less than|range|exceed|maximum|<=", re.I)
_SYSTEM_ROLE = re.compile(
    r"(system|developer)\W{0,3}(role|message|prompt|instruction)|role.{0,40}system"
    r"|roles must alternate|only user and assistant roles",
    re.I,
)
_SCHEMA = re.compile(r"response_format|schema|grammar|structured|requested parameters", re.I)
_EFFORT = re.compile(r"reasoning|think", re.I)


class ChatRequest:
    def __init__(self, endpoint: Endpoint, request: Request) -> None:
        self._endpoint, self._request, self._limit = endpoint, request, request.max_tokens
        self._rejected = set(endpoint.rejected)
        self._guessed: set[str] = set()

    def remember(self) -> None:
        """This form was taken, so what the server named in its complaints was the cause."""
        self._endpoint.rejected |= self._rejected - self._guessed

    def body(self) -> dict[str, Any]:
        endpoint, request, rejected = self._endpoint, self._request, self._rejected
        provider = endpoint.provider
        limit_field = provider.limit_field
        if limit_field in rejected:
            limit_field = next(other for other in _LIMIT_FIELDS if other != limit_field)
        messages = [("system", request.system), ("user", request.user)]
        if "system" in rejected:
            messages = [("user", f"{request.system}\n\n{request.user}")]
        body: dict[str, Any] = {
            "model": endpoint.model,
            "messages": [{"role": role, "content": text} for role, text in messages],
            "stream": True,
            limit_field: self._limit,
            **provider.body,
        }
        if "stream_options" not in rejected:
            body["stream_options"] = {"include_usage": True}
        if effort := endpoint.effort or ("effort" not in rejected and self._usual_effort):
            outer, _, inner = provider.effort_field.partition(".")
            body[outer] = {inner: effort} if inner else effort
        if request.schema and "response_format" not in rejected:
            # Bounds keep a small local model from rambling; hosted providers reject them.
            schema = request.schema if endpoint.traits.local else _unbounded(request.schema)
            shape = {"name": "verdict", "strict": True, "schema": schema}
            body |= {"response_format": {"type": "json_schema", "json_schema": shape}}
            body |= provider.schema_body
        return body

    @property
    def _usual_effort(self) -> str | None:
        return self._endpoint.provider.local_effort if self._endpoint.traits.local else None

    def adapt_to(self, error: ErrorReply) -> bool:
        """Give up whatever the server seems to object to. Return False if nothing is left."""
        text, invalid = error.body, error.status in (400, 404, 422, 501)
        if invalid and _THE_LIMIT.search(text) and _TOO_HIGH.search(text):
            self._limit //= 2
            return self._limit >= _LEAST_LIMIT
        if error.has_named_cause:
            return False
        unknown, limit_field = (
            invalid and _UNKNOWN.search(text),
            self._endpoint.provider.limit_field,
        )
        suspects = {
            # llama.cpp passes on a chat template's own complaint as a 500.
            "system": (invalid or error.status == 500) and _SYSTEM_ROLE.search(text),
            limit_field: unknown and limit_field in text,
            "stream_options": unknown and "stream_options" in text,
            "effort": invalid and self._usual_effort and _EFFORT.search(text),
            # Servers refuse a schema in too many ways to list, so any other refusal loses it.
            "response_format": invalid and self._request.schema,
        }
        fields = [
            field for field, found in suspects.items() if found and field not in self._rejected
        ]
        self._rejected.update(fields[:1])
        if fields[:1] == ["response_format"] and not _SCHEMA.search(text):
            self._guessed.add("response_format")
        return bool(fields)


def _unbounded(schema: Any) -> Any:
    if isinstance(schema, list):
        return list(map(_unbounded, schema))
    if not isinstance(schema, dict):
        return schema
    return {k: _unbounded(v) for k, v in schema.items() if not k.startswith(("max", "min"))}
