"""A refusal names the limit that was reached, when it lifts, and the setting that changes it."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from kronos_council.core.errors import Guard, Refused, StoreFailed
from kronos_council.core.messages import Message


class Lifting(NamedTuple):
    words: Message
    seconds: int | None


NEVER = Lifting(Message("guards.never_lifts"), None)
SOON = Lifting(Message("guards.lifts_soon"), 30)


def refusal(guard: Guard, limit: Message, when: Lifting, setting: str | None = None) -> Refused:
    message = Message("guards.refused", limit=limit, when=when.words, setting=setting or guard)
    return Refused(guard, message, when.seconds)


def raise_longest(refusals: Iterable[Refused]) -> None:
    """Name the guard that lifts last, so that coming back when it says is of some use."""
    if longest := max(refusals, key=lambda one: one.retry_after or math.inf, default=None):
        raise longest


def unreachable(error: StoreFailed) -> Refused:
    message = Message("guards.store_unreachable", cause=error.message)
    return Refused("store_unreachable", message, SOON.seconds)
