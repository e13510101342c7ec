"""A debate from its admission to its settlement.

    admitted ─▶ queued ─▶ debating ─▶ ending stored and spend settled ─▶ over
                   └──────────┴─ stopped, halted by a guard, or failed ─▶ the same last two

What stays true, however it ends:

- No model is called before the debate has a slot, nor beyond what is reserved.
- There is one ending: the verdict, `Waiting` for the asker, or `Adjourned` for the first reason
  to stop. A verdict that is already made outranks a stop.
- The ending is stored, the spend settled and the slot freed in one transaction, before followers
  see the ending. If the store is away, they see it with no id, and the rest is done on its return.
- It runs whether or not anyone follows it.
"""

import asyncio
import logging
from collections.abc import AsyncGenerator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Self

from kronos_council.core.errors import Halt, KronosError, Stopped, StoreFailed
from kronos_council.core.events import Event, Notice, Queued, Waiting, usage_so_far
from kronos_council.core.messages import Message, say
from kronos_council.core.verdicts import UnverifiedVerdict
from kronos_council.council.adjournment import adjournment
from kronos_council.council.journal import Journal, Numbered
from kronos_council.council.meter import Meter
from kronos_council.council.plan import Plan
from kronos_council.debate.ports import Ports
from kronos_council.debate.rounds import Rounds

if TYPE_CHECKING:
    from kronos_council.guards.reservation import Reservation

_log = logging.getLogger("kronos_council")


class Run:
    """One that never begins, as a case or a decided debate, is over at once."""

    def __init__(self, journal: Journal) -> None:
        self.id = journal.id
        self.error: KronosError | None = None
        """Why it adjourned, if it did."""
        self._journal = journal
        self._tasks: list[asyncio.Task[object]] = []

    def begin(self, plan: Plan, reservation: "Reservation") -> Self:
        self._plan, self._reservation = plan, reservation
        self._meter = Meter(plan.models, plan.budget, reservation, usage_so_far(plan.past))
        work = asyncio.create_task(self._debate())
        self._tasks = [work, asyncio.create_task(self._see_through(work))]
        return self

    def follow(self, after: int = 0) -> AsyncGenerator[Numbered]:
        """Events with their ids, from the one after `after` to the last."""
        return self._journal.follow(after)

    @property
    def events(self) -> Sequence[Event]:
        """Those that followers can see so far."""
        return self._journal.shown

    async def attend(self) -> AsyncGenerator[Event]:
        """Every event, for the debate's one follower: leaving stops it, and waits for its end."""
        try:
            async for _, event in self.follow():
                yield event
        finally:
            self.stop("interrupted")
            await self.ended()

    def stop(self, halt: Halt = "stopped") -> None:
        self._abort(Stopped(halt))

    async def ended(self) -> None:
        if self._tasks:
            await asyncio.wait(self._tasks)

    def _abort(self, error: KronosError) -> None:
        if self._tasks and self.error is None and self._tasks[0].cancel():
            self.error = error

    async def _debate(self) -> UnverifiedVerdict | Waiting:
        plan, journal, meter = self._plan, self._journal, self._meter
        setup, budget = plan.setup, plan.budget
        texts = (n if isinstance(n, str) else n.words(setup.language) for n in plan.notices)
        for text in dict.fromkeys(texts):
            journal.add(Notice(text=text))
        async for position in self._reservation.wait():
            journal.add(Queued(position=position))
        ports = Ports(
            meter.ask,
            journal.add,
            journal.hold,
            plan.find_exhibits,
            meter.usage,
            plan.in_files,
            plan.flag,
        )
        rounds = Rounds(setup, ports, plan.transcript, plan.held)
        async with meter.connected(journal.add, setup.language, hurried=setup.order == "overlap"):
            return await rounds.run(plan.calls, budget.model_names(), plan.settings.idle_seconds)

    async def _see_through(self, work: "asyncio.Task[Event]") -> None:
        halted = asyncio.create_task(self._reservation.halted())
        halted.add_done_callback(
            lambda done: None if done.cancelled() else self._abort(done.result())
        )
        try:
            await self._journal.write_during(
                work, partial(self._reservation.store, give_up=work.done)
            )
        except StoreFailed as error:
            self._abort(error)
        except asyncio.CancelledError:  # the loop is closing; what follows must still be done
            self.stop("interrupted")
        halted.cancel()
        language = self._plan.setup.language
        try:
            await asyncio.wait([work])
            self._journal.add(self._ending(work, language))
            await self._journal.write(self._meter.settle)
        except StoreFailed as error:
            lost = say("council.not_stored", language)
            notice = Notice(text=f"{lost} {error.words(language)}", public_text=lost)
            self._journal.add_before_ending(notice)
        finally:
            self._journal.close()

    def _ending(self, work: "asyncio.Task[Event]", language: str) -> Event:
        if work.cancelled():
            error = self.error or Stopped("interrupted")
        elif (failure := work.exception()) is None:
            self.error = None
            return work.result()
        elif isinstance(failure, KronosError):
            error = failure
        else:
            _log.error("Debate %s failed", self.id, exc_info=failure)
            error = KronosError(Message("council.unexpected", kind=type(failure).__name__))
        self.error, error.debate_id = error, self.id
        return adjournment(error, language, self._meter.usage())
