"""What one call's failure means for the other seats: they wait with it, or give up with it."""

import asyncio
import math
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from kronos_council.core.errors import ModelFailed
from kronos_council.core.messages import Message
from kronos_council.council.model_choice import ChosenModel, Models

MOST_WAITS = 6
"""In a row. Doubling from a second, they outlast a limit that is counted by the minute."""
LONGEST_WAIT = 300
"""Seconds in a row."""


@dataclass
class _Provider:
    closed_until: float = 0
    waits: int = 0
    waited: float = 0
    given_up: ModelFailed | None = None


@dataclass
class _Silence:
    since: float = 0
    """When it last let a call time out: infinite once it answers, and 0 if it never has."""
    given_up: ModelFailed | None = None


class Outages:
    def __init__(self, models: Models, notify: Callable[[Message, Message], None]) -> None:
        """`notify` takes a notice, and its stand-in for visitors."""
        self._models, self._notify = models, notify
        self._providers: defaultdict[str, _Provider] = defaultdict(_Provider)
        self._silences: defaultdict[str, _Silence] = defaultdict(_Silence)
        self._deadline: asyncio.Timeout | None = None

    @asynccontextmanager
    async def deadline(self, seconds: float) -> AsyncIterator[None]:
        """A time limit that does not count the waits."""
        try:
            async with asyncio.timeout(seconds) as self._deadline:
                yield
        except TimeoutError:
            late = Message("council.deadline", seconds=seconds)
            raise ModelFailed(late, code="deadline") from None
        finally:
            self._deadline = None

    async def until_open(self, model: ChosenModel) -> float:
        """Return the time once `model` may be called. Raise if it has been given up on."""
        provider = self._providers[model.provider]
        while (left := provider.closed_until - _now()) > 0:
            await asyncio.sleep(left)
        self._raise_if_given_up(model)
        return _now()

    def answered(self, model: ChosenModel) -> None:
        provider = self._providers[model.provider]
        provider.waits, provider.waited = 0, 0
        self._silences[model.spec].since = math.inf

    def told_to_wait(self, model: ChosenModel, error: ModelFailed, asked_at: float) -> None:
        provider, now = self._providers[model.provider], _now()
        if asked_at < provider.closed_until and (error.retry_after or 0) <= LONGEST_WAIT:
            return  # another seat was told first, and its wait serves for both
        seconds = max(error.retry_after or 0, 2**provider.waits)
        provider.waits += 1
        provider.waited += seconds
        if provider.waits > MOST_WAITS or provider.waited > LONGEST_WAIT:
            code = "meter.long_wait" if seconds > LONGEST_WAIT else "meter.waited_enough"
            message = Message(code, failure=error.message, minutes=math.ceil(seconds / 60))
            provider.given_up = ModelFailed(message, "turn", cause=error.cause)
            return
        provider.closed_until = now + seconds
        if self._deadline and (when := self._deadline.when()) and not self._deadline.expired():
            self._deadline.reschedule(when + seconds)
        shown = math.ceil(seconds)
        waiting = Message("meter.waiting", name=model.name, seconds=shown)
        self._notify(waiting, Message("meter.waiting_public", seconds=shown))

    def was_silent(self, model: ChosenModel, error: ModelFailed, asked_at: float) -> None:
        """A model that has answered before gets a second try; one that never has gets none."""
        silence = self._silences[model.spec]
        if silence.since <= asked_at:
            silence.given_up = error
            self._raise_if_given_up(model)
        silence.since = min(silence.since, _now())

    def _given_up(self, model: ChosenModel) -> ModelFailed | None:
        return self._providers[model.provider].given_up or self._silences[model.spec].given_up

    def _raise_if_given_up(self, model: ChosenModel) -> None:
        if error := self._given_up(model):
            others_can_go_on = not all(map(self._given_up, self._models.values()))
            raise ModelFailed(
                error.message,
                "turn" if others_can_go_on else "fatal",
                code=error.code,
                cause=error.cause,
            )


def _now() -> float:
    return asyncio.get_running_loop().time()
