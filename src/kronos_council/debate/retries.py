"""How often, and how soon, a failed call is tried again."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from typing import TypeVar

from kronos_council.core.errors import ModelFailed

T = TypeVar("T")

ATTEMPTS = {"transient": 3, "wait": 3, "idle": 2, "turn": 1, "fatal": 1}
LONGEST_WAIT = 30.0
_BACK_OFF = 0.25


async def with_retries(call: Callable[[bool], Awaitable[T]]) -> T:
    """Await `call(is_retry)` until it succeeds or its kind of failure is out of attempts."""
    attempt = 1
    while True:
        try:
            return await call(attempt > 1)
        except ModelFailed as error:
            wait = error.retry_after
            if wait is None:
                wait = _BACK_OFF * attempt * random.uniform(1, 2)
            if attempt >= ATTEMPTS[error.failure] or wait > LONGEST_WAIT:
                raise
        await asyncio.sleep(wait)
        attempt += 1
