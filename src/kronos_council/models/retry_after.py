"""How long a provider says to wait, in each of the ways that providers say it."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

_NUMBER = r"\d{1,15}(?:\.\d{1,15})?"
_PART = re.compile(rf"({_NUMBER}) ?(ms|milli|h|m|s|)", re.I)
_SECONDS = {"ms": 0.001, "milli": 0.001, "h": 3600, "m": 60, "s": 1, "": 1}
# Gemini's `"retryDelay": "37s"`; "try again in 1m2.5s"; Azure's "retry after 60 seconds".
_IN_WORDS = re.compile(
    rf"(?:retryDelay\W+|retry_after(?:_seconds)?\W+|(?:try|try again) (?:in|after) |wait )"
    rf"((?:{_NUMBER} ?(?:ms|milli|h|m|s)?){{1,3}})",
    re.I,
)
_RESET_IN_BODY = re.compile(rf"X-RateLimit-Reset\W+({_NUMBER})", re.I)  # OpenRouter's
_A_DATE = 10**9  # a larger number is a moment, not a duration


def seconds_to_wait(headers: Mapping[str, str], body: str) -> float | None:
    stated = next(_statements({name.lower(): text for name, text in headers.items()}, body), None)
    if stated is None or stated < _A_DATE:
        return stated
    return max((stated / 1000 if stated > 1000 * _A_DATE else stated) - time.time(), 0)


def _statements(headers: dict[str, str], body: str) -> Iterator[float]:
    """The most exact first."""
    for name in ("retry-after-ms", "x-ms-retry-after-ms"):
        yield from (milliseconds / 1000 for milliseconds in _read(headers.get(name)))
    yield from _read(headers.get("retry-after"))
    if found := _IN_WORDS.search(body) or _RESET_IN_BODY.search(body):
        yield from _read(found[1])
    for kind in ("-requests", "-tokens", ""):
        if headers.get(f"x-ratelimit-remaining{kind}", "0") == "0":
            yield from _read(headers.get(f"x-ratelimit-reset{kind}"))
    yield from _read(headers.get("ratelimit-reset"))


def _read(text: str | None) -> Iterator[float]:
    """`60`, `1m2.5s`, `20ms` or an HTTP date, if that is what `text` holds."""
    if text and _PART.match(text) and ":" not in text:
        yield sum(float(count) * _SECONDS[unit.lower()] for count, unit in _PART.findall(text))
    elif text:
        with suppress(ValueError, OverflowError):
            yield parsedate_to_datetime(text).timestamp()
