"""A debate that is under way. However it ends, the ending is stored and the spend is settled."""

import asyncio
import logging
from collections.abc import AsyncGenerator
from contextlib import suppress

from kronos_council.core.errors import Halt, KronosError, Stopped, StoreFailed
from kronos_council.core.events import Event, Notice
from kronos_council.council.adjournment import adjournment, say
from kronos_council.council.hearing import Hearing
from kronos_council.council.journal import Journal

_log = logging.getLogger("kronos_council")


class Run:
    """It runs whether or not anyone follows it. A case has no `hearing`, and is over at once."""

    def __init__(self, journal: Journal, hearing: Hearing | None = None) -> None:
        self.id = journal.id
        self.error: KronosError | None = None
        """Why it adjourned, if it did."""
        self._journal = journal
        self._tasks: list[asyncio.Task[object]] = []
        if hearing is None:
            journal.close()
        else:
            work = asyncio.create_task(hearing.run())
            self._tasks = [work, asyncio.create_task(self._keep(hearing, work))]

    def follow(self, after: int = 0) -> AsyncGenerator[tuple[int, Event]]:
        """Events with their ids, from the one after `after` to the last."""
        return self._journal.follow(after)

    def stop(self, halt: Halt = "stopped") -> None:
        self._abort(Stopped(halt))

    async def ended(self) -> None:
        if self._tasks:
            await asyncio.wait(self._tasks)

    def _abort(self, error: KronosError) -> None:
        if self._tasks and self.error is None and self._tasks[0].cancel():
            self.error = error

    async def _keep(self, hearing: Hearing, work: "asyncio.Task[Event]") -> None:
        journal = self._journal
        work.add_done_callback(lambda _: journal.unsaved.set())
        halted = asyncio.create_task(hearing.reservation.halted())
        halted.add_done_callback(
            lambda done: None if done.cancelled() else self._abort(done.result())
        )
        try:
            while not work.done():
                await journal.save()
                journal.show()
                if not work.done():
                    await journal.unsaved.wait()
        except StoreFailed as error:
            self._abort(error)
        except asyncio.CancelledError:  # the loop is closing; what follows must still be done
            self.stop("interrupted")
        halted.cancel()
        try:
            await asyncio.wait([work])
            await self._close(hearing, self._ending(hearing, work))
        finally:
            journal.close()

    def _ending(self, hearing: Hearing, work: "asyncio.Task[Event]") -> Event:
        if work.cancelled():
            error = self.error or Stopped("interrupted")
        elif (failure := work.exception()) is None:
            self.error = None
            return work.result()
        elif isinstance(failure, KronosError):
            error = failure
        else:
            _log.error("Debate %s failed", self.id, exc_info=failure)
            error = KronosError(f"An unexpected {type(failure).__name__} ended the debate.")
        self.error, error.debate_id = error, self.id
        return adjournment(error, hearing.language, hearing.usage())

    async def _close(self, hearing: Hearing, ending: Event) -> None:
        self._journal.add(ending)
        try:
            await self._journal.save()
        except StoreFailed as error:
            lost = say("not_stored", hearing.language)
            self._journal.add_before_ending(Notice(text=f"{lost} {error}", public_text=lost))
        finally:
            with suppress(StoreFailed):  # then the lease expires, and is charged at its worst
                await hearing.settle()
