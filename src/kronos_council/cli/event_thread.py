"""A debate's events, gathered on another thread so that no display can slow the models."""

import asyncio
import threading
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress
from functools import partial

from kronos_council.core.errors import Stopped
from kronos_council.core.events import Event
from kronos_council.council.council import Council
from kronos_council.council.run import Run

Source = Run | AsyncGenerator[tuple[int | None, Event]]
Opener = Callable[[], Awaitable[Source]]


class EventThread:
    """`events` only grows. Once `done`, `error` says why there is no verdict, if it is known."""

    def __init__(self, council: Council, opener: Opener) -> None:
        self.events: list[Event] = []
        self.error: BaseException | None = None
        self.done = self.stopped = False
        # Not a SimpleQueue, whose timed wait never ends if Ctrl-Z holds it past its time.
        self._news = threading.Event()
        self._loop = asyncio.new_event_loop()
        self._halt = asyncio.Event()
        threading.Thread(target=self._run, args=(council, opener), daemon=True).start()

    def wait(self, seconds: float) -> None:
        self._news.wait(seconds)
        self._news.clear()

    def stop(self) -> None:
        """Safe in a signal handler. The debate's own ending still arrives."""
        self.stopped = True
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self._halt.set)

    def _run(self, council: Council, opener: Opener) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            try:
                runner.run(self._attend(council, opener))
            except asyncio.CancelledError:
                self.error = Stopped("interrupted")
            except Exception as error:
                self.error = error
            finally:
                self.done = True
                self._news.set()

    async def _attend(self, council: Council, opener: Opener) -> None:
        halted = asyncio.create_task(self._halt.wait())
        async with aclosing(council):
            opening = asyncio.ensure_future(opener())
            halted.add_done_callback(lambda _: opening.cancel())
            source = await opening
            numbered = source.follow() if isinstance(source, Run) else source
            gathering = asyncio.create_task(self._gather(numbered))
            stop = (
                partial(source.stop, "interrupted") if isinstance(source, Run) else gathering.cancel
            )
            halted.add_done_callback(lambda _: stop())
            await gathering
            self.error = source.error if isinstance(source, Run) else None

    async def _gather(self, numbered: AsyncGenerator[tuple[int | None, Event]]) -> None:
        async with aclosing(numbered):
            async for _, event in numbered:
                self.events.append(event)
                self._news.set()
