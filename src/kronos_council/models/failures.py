"""What a provider's error means for the debate: its cause, and the way out."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

from kronos_council.core.errors import Cause, Failure, ModelFailed
from kronos_council.core.messages import Message
from kronos_council.core.text import one_line, unmarked
from kronos_council.models.endpoints import Endpoint
from kronos_council.models.retry_after import seconds_to_wait

_LONGEST_REASON = 400

# A cause and its advice, by the provider's words. They outrank the status; the first one wins.
_BY_WORDS: list[tuple[str, Cause, str]] = [
    (
        r"insufficient[_ ](quota|credits|balance)|prepayment|credit balance|billing hard limit"
        r"|specified \w* ?API usage limits|key limit exceeded",
        "no_credit",
        "models.add_credit",
    ),
    # Gemini names a short wait even when the day's quota is gone.
    (r"PerDay|per-day", "no_credit", "models.daily_quota"),
    (
        r"API[_ ]key[_ ](not valid|invalid|expired)|(valid|incorrect) API key",
        "bad_key",
        "models.check_key",
    ),
    (
        r"content_filter|content management policy|PROHIBITED_CONTENT|flagged|content_policy",
        "filtered",
        "models.reword",
    ),
    (
        r"context.{0,12}(length|size|window)|(prompt|input) is too long|input token count"
        r"|request too large|maximum model length|prompt cannot exceed",
        "context",
        "models.shorten",
    ),
    (
        r"model_not_found|DeploymentNotFound|not a valid model|(invalid|unknown) model"
        r"|\bmodels?\b.{0,120}(not found|does not exist|retired|decommissioned)",
        "unknown_model",
        "models.check_name",
    ),
]
_BY_STATUS: dict[int, tuple[Cause, str]] = {
    401: ("bad_key", "models.check_key"),
    402: ("no_credit", "models.add_credit"),
    403: ("bad_key", "models.check_access"),
    405: ("bad_address", "models.check_address"),
    407: ("proxy", "models.check_proxy"),
    413: ("context", "models.shorten"),
    429: ("rate_limited", "models.raise_limit"),
}
_BUSY = re.compile(r"overloaded|high demand|capacity|loading model|slow down|server busy", re.I)
_RATE_LIMITED = re.compile(r"rate.?limit|too many requests|RESOURCE_EXHAUSTED|throttl", re.I)
_LIMIT_REACHED = re.compile(r"(max_tokens|output limit).{0,40}was reached", re.I)


@dataclass(frozen=True)
class ErrorReply:
    status: int
    body: str
    headers: Mapping[str, str] = field(default_factory=dict)
    mid_reply: bool = False

    @classmethod
    def in_stream(cls, body: str) -> Self:
        """The status was already sent as 200, but the error may name another."""
        code = _within(body, "error", "code")
        unnamed = 429 if _RATE_LIMITED.search(body) else 500
        return cls(code if isinstance(code, int) and code >= 400 else unnamed, body, {}, True)

    @property
    def reached_limit(self) -> bool:
        """OpenAI can answer 400 when reasoning has used up the output limit."""
        return self.status == 400 and bool(_LIMIT_REACHED.search(self.body))

    @property
    def has_named_cause(self) -> bool:
        return self._named_cause() is not None

    def failure(self, endpoint: Endpoint, key: str | None) -> ModelFailed:
        cause, advice = self._named_cause() or self._cause_of_status()
        if cause == "bad_key" and not key:
            advice = "models.send_key"
        elif cause == "unknown_model" and endpoint.provider.pull:
            advice = "models.pull"
        pull = f"{endpoint.provider.pull} {endpoint.model}"
        # OpenRouter's own message is only "Provider returned error".
        raw = _within(self.body, "error", "metadata", "raw")
        said = _within(str(raw or self.body), "error", "message", loosely=True)
        message = Message(
            "models.mid_reply" if self.mid_reply else "models.answered",
            name=endpoint.name,
            status=self.status,
            reason=shown_safely(str(said), key),
            advice=Message(advice, setting=endpoint.key_setting, command=pull),
        )
        wait = seconds_to_wait(self.headers, self.body)
        failure: Failure = "turn" if cause == "filtered" else "fatal"
        if cause in ("rate_limited", "overloaded"):
            told_to = wait is not None or self.status in (429, 529) or _BUSY.search(self.body)
            failure = "wait" if told_to else "transient"
        return ModelFailed(
            message,
            failure,
            billed=self.mid_reply or cause == "filtered",
            retry_after=wait,
            code="context" if cause == "context" else "model_failed",
            cause=cause,
        )

    def _named_cause(self) -> tuple[Cause, str] | None:
        named = (row[1:] for row in _BY_WORDS if re.search(row[0], self.body, re.I))
        return next(named, None)

    def _cause_of_status(self) -> tuple[Cause, str]:
        if self.status in _BY_STATUS:
            return _BY_STATUS[self.status]
        if self.status in (408, 409, 498) or self.status >= 500:
            return "overloaded", "models.try_later"
        if self.status == 404 and "model" in self.body.lower():
            return "unknown_model", "models.check_name"
        if self.status == 404 or self.status < 400:
            return "bad_address", "models.check_address"
        return "rejected", "models.choose_another"


def shown_safely(words: str, key: str | None) -> str:
    """A provider's words on one short line, without the key or a final full stop."""
    words = one_line(unmarked(words.replace(key, "[key]") if key else words)).rstrip(".")
    return words if len(words) <= _LONGEST_REASON else words[:_LONGEST_REASON] + "…"


def _within(body: str, *keys: str, loosely: bool = False) -> Any:
    """The value at `keys` in a JSON body. Read `loosely`, a step that is not there is skipped."""
    value: Any = body
    with suppress(ValueError, RecursionError):
        value = json.loads(body)
    if isinstance(value, list) and value:  # Gemini's
        value = value[0]
    for key in keys:
        if isinstance(value, dict) and key in value:
            value = value[key]
        elif not loosely:
            return None
    return value
