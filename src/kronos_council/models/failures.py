"""What a provider's error means for the debate, in words that name the way out."""

import json
import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from kronos_council.core.errors import ModelFailed
from kronos_council.core.messages import Message
from kronos_council.core.text import one_line, unmarked
from kronos_council.models.endpoints import Endpoint

_NO_CREDIT = re.compile(r"insufficient_quota|prepayment|credit balance|insufficient credits", re.I)
_TOO_LONG = re.compile(r"context.{0,12}(length|size|window)|too long|input token count", re.I)
_FILTERED = re.compile(r"content_filter|content management policy", re.I)
_LONGEST_REASON = 400


def has_known_cause(body: str) -> bool:
    return any(cause.search(body) for cause in (_NO_CREDIT, _TOO_LONG, _FILTERED))


def provider_reason(body: str, key: str | None) -> str:
    try:
        error: Any = json.loads(body)
    except (ValueError, RecursionError):
        error = body
    for step in (0, "error", "message"):
        if isinstance(error, list) and error and step == 0:
            error = error[0]
        elif isinstance(error, dict):
            error = error.get(step, error)
    reason = one_line(unmarked(str(error))).rstrip(".")
    reason = reason.replace(key, "[key]") if key else reason
    return reason if len(reason) <= _LONGEST_REASON else reason[:_LONGEST_REASON] + "…"


def http_failure(
    endpoint: Endpoint, status: int, body: str, key: str | None, retry_after: str | None
) -> ModelFailed:
    def said(advice: str) -> Message:
        way_out = Message(advice, setting=endpoint.key_setting)
        reason = provider_reason(body, key)
        return Message(
            "models.answered", name=endpoint.name, status=status, reason=reason, advice=way_out
        )

    if status == 402 or _NO_CREDIT.search(body):
        return ModelFailed(said("models.add_credit"), billed=False)
    if status in (408, 409, 429) or status >= 500:
        wait = _seconds(retry_after)
        return ModelFailed(said("models.try_later"), "transient", billed=False, retry_after=wait)
    if _FILTERED.search(body):
        return ModelFailed(said("models.reword"), "turn")
    if status in (401, 403):
        return ModelFailed(said("models.check_key" if key else "models.send_key"), billed=False)
    if _TOO_LONG.search(body):
        return ModelFailed(said("models.shorten"), billed=False, code="context")
    return ModelFailed(said("models.check_name"), billed=False)


def _seconds(retry_after: str | None) -> float | None:
    if retry_after and re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after):
        return float(retry_after)
    try:
        return max(
            (parsedate_to_datetime(retry_after or "") - datetime.now(UTC)).total_seconds(), 0
        )
    except (ValueError, TypeError):
        return None
