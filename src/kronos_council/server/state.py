"""One server's state: the debates that it runs, their viewers, and its chores."""

import asyncio
import json
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from kronos_council.core.errors import KronosError, StoreFailed
from kronos_council.core.events import Adjourned, Convened, Waiting, is_ending
from kronos_council.core.summaries import Summary, Visitor
from kronos_council.council.council import Council
from kronos_council.council.run import Run
from kronos_council.server import heap
from kronos_council.server.identity import Identities
from kronos_council.server.problems import logger
from kronos_council.server.rates import Rates
from kronos_council.server.sse import Events, Viewers

UNSTORED_SECONDS = 300
"""How long a debate that is not stored can still be watched after its end."""
_EXPIRY_SECONDS = 600
_CHECKS_AT_ONCE = 2


@dataclass
class _Hosted:
    run: Run
    visitor_id: str | None
    stored: bool
    created: datetime = field(default_factory=lambda: datetime.now(UTC))


class ServerState:
    identities: Identities

    def __init__(self, council: Council) -> None:
        self.council, self.settings, self.archive = council, council.settings, council.archive
        given = self.settings.owner_token and self.settings.owner_token.get_secret_value().strip()
        self.owner_token, self.token_is_set = given or secrets.token_urlsafe(24), bool(given)
        self.viewers, self.rates = Viewers(), Rates()
        self.checking = asyncio.Semaphore(_CHECKS_AT_ONCE)
        self._hosted: dict[str, _Hosted] = {}
        self._attending: set[asyncio.Task[None]] = set()
        self._closing = False

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        secret = await self.archive.secret("server")
        self.identities = Identities(self.owner_token, secret, token_lasts=self.token_is_set)
        look_seconds = min(self.settings.unwatched_seconds / 4, 1)
        chores = [
            asyncio.create_task(_every(look_seconds, self._stop_unwatched)),
            asyncio.create_task(_every(_EXPIRY_SECONDS, self.archive.expire)),
            asyncio.create_task(_every(heap.TRIM_SECONDS, heap.trim)),
        ]
        try:
            yield
        finally:
            for chore in chores:
                chore.cancel()
            await self.adjourn()
            await self.council.aclose()

    async def adjourn(self) -> None:
        """Stop every debate so that it can be resumed, let its viewers see that, and end."""
        self._closing = True
        for hosted in self._hosted.values():
            hosted.run.stop("shutdown")
        if self._attending:
            await asyncio.wait(self._attending)
        self.viewers.dismiss()

    def may_convene(self, visitor: Visitor | None) -> bool:
        return visitor is None or self.settings.visitors

    def may_attach(self, visitor: Visitor | None) -> bool:
        return visitor is None or (self.settings.visitors and self.settings.visitor_attachments)

    def may_go_deep(self, visitor: Visitor | None) -> bool:
        return visitor is None or (self.settings.visitors and self.settings.visitor_deep)

    def is_stored(self, debate_id: str) -> bool:
        return debate_id not in self._hosted or self._hosted[debate_id].stored

    def host(self, run: Run, visitor: Visitor | None, *, stored: bool) -> None:
        hosted = self._hosted[run.id] = _Hosted(run, visitor.id if visitor else None, stored)
        task = asyncio.create_task(self._attend(hosted))
        self._attending.add(task)
        task.add_done_callback(self._attending.discard)
        if self._closing:
            run.stop("shutdown")

    async def describe(self, debate_id: str) -> tuple[Summary, str | None]:
        hosted = self._hosted.get(debate_id)
        if hosted is None or hosted.stored:
            return await self.archive.describe(debate_id)
        convened, ending = hosted.run.events[0], hosted.run.events[-1]
        assert isinstance(convened, Convened)
        verdict = ending if ending.type == "verdict" else None
        summary = Summary(
            id=debate_id,
            created=hosted.created,
            topic=convened.topic,
            language=convened.language,
            state="decided" if verdict else "adjourned" if is_ending(ending) else "running",
            label="verified" if verdict and verdict.verified else "unverified",
            ruling=verdict.ruling if verdict else None,
            cost_usd=verdict.usage.cost_usd if verdict else None,
        )
        return summary, hosted.visitor_id

    async def follow(self, debate_id: str, after: int) -> Events | None:
        """Its events from the first, or None if it is over and has none past `after`.

        Raises now, before any stream has begun, if there is no such debate.
        """
        if hosted := self._hosted.get(debate_id):
            events = hosted.run.events
            return None if after >= len(events) and is_ending(events[-1]) else hosted.run.follow()
        summary, _ = await self.archive.describe(debate_id)
        if after and summary.state != "running":
            record = await self.archive.load(debate_id)
            if after >= len(record.events) and record.summary.state != "running":
                return None
        return self.archive.follow(debate_id)

    async def stop(self, debate_id: str) -> None:
        if hosted := self._hosted.get(debate_id):
            hosted.run.stop()
            await hosted.run.ended()
        else:
            await self.archive.stop(debate_id)

    async def forget(self, debate_id: str, visitor: Visitor | None) -> tuple[Summary, ...]:
        """Returns the follow-ups that held some of it."""
        stored = self.is_stored(debate_id)
        await self.stop(debate_id)
        self._hosted.pop(debate_id, None)
        return (await self.archive.forget(debate_id, visitor)).follow_ups if stored else ()

    async def _attend(self, hosted: _Hosted) -> None:
        started = time.monotonic()
        await hosted.run.ended()
        logger.info(_log_line(hosted, time.monotonic() - started))
        if hosted.stored:
            self._release(hosted)
        else:
            asyncio.get_running_loop().call_later(UNSTORED_SECONDS, self._release, hosted)

    def _release(self, hosted: _Hosted) -> None:
        if self._hosted.get(hosted.run.id) is hosted:  # Else it has been resumed or deleted.
            del self._hosted[hosted.run.id]

    async def _stop_unwatched(self) -> None:
        # Nobody could watch a debate before it was hosted, however long its admission took.
        long_ago = datetime.now(UTC) - timedelta(seconds=self.settings.unwatched_seconds)
        running = {name: one for name, one in self._hosted.items() if one.created < long_ago}
        watched = self.viewers.watched()
        if watched or self._attending:
            with suppress(StoreFailed):  # The guards halt the debates if that lasts.
                for debate_id in await self.archive.unwatched(watched) & running.keys():
                    running[debate_id].run.stop("unwatched")


async def _every(seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await chore()
        except KronosError as error:
            logger.warning("%s: %s", error.code, error)
        await asyncio.sleep(seconds)


def _log_line(hosted: _Hosted, seconds: float) -> str:
    """No topic, no address, and too little of the id to be the debate's link."""
    events = hosted.run.events
    convened, ending = events[0], events[-1]
    assert isinstance(convened, Convened)
    assert isinstance(ending, Adjourned | Waiting) or ending.type == "verdict"
    line = {
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "debate": convened.id[:8],
        "kind": convened.kind,
        "by": "visitor" if hosted.visitor_id else "owner",
        "resumed": any(event.type == "resumed" for event in events),
        "outcome": getattr(ending, "code", getattr(ending, "label", ending.type)),
        "reason": ending.reason if isinstance(ending, Adjourned) else None,
        **ending.usage.model_dump(exclude={"seconds"}),
        "seconds": round(seconds, 2),
    }
    return json.dumps(line)
