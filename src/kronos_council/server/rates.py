"""Limits on what visitors can do without passing a guard. Each server counts for itself."""

import math
import time
from collections import Counter
from typing import Literal

from kronos_council.core.messages import Message
from kronos_council.core.summaries import Visitor
from kronos_council.server.problems import Rejected

Act = Literal["checks", "cases", "estimates", "uploads", "searches", "exports"]
A_MINUTE: dict[Act, int] = {
    "checks": 20,
    "cases": 60,
    "estimates": 60,
    "uploads": 10,
    "searches": 120,
    "exports": 120,
}


class Rates:
    def __init__(self) -> None:
        self._counts: Counter[tuple[Act, str]] = Counter()
        self._until = -math.inf

    def count(self, act: Act, visitor: Visitor | None) -> None:
        if visitor is None:
            return
        if (now := time.monotonic()) >= self._until:
            self._counts, self._until = Counter(), now + 60
        self._counts[act, visitor.network] += 1
        if self._counts[act, visitor.network] > A_MINUTE[act]:
            wait = math.ceil(self._until - now)
            acts = Message(f"server.act_{act}")
            message = Message("server.too_often", limit=A_MINUTE[act], acts=acts, wait=wait)
            raise Rejected(429, "rate_limited", message, wait)
