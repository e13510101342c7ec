"""Every model call goes through here: reserved before it starts, timed, and always counted."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from kronos_council.core.errors import KronosError, ModelFailed, Refused
from kronos_council.core.events import Notice, Progress
from kronos_council.core.messages import Message
from kronos_council.core.model import (
    Finished,
    Model,
    Piece,
    Request,
    Thought,
    estimate_tokens,
    most_tokens,
)
from kronos_council.core.verdicts import Usage
from kronos_council.council.budget import SHORTEST_REPLY, Budget
from kronos_council.council.model_choice import ChosenModel, Models, connect
from kronos_council.council.outages import Outages
from kronos_council.debate.calls import PROMPT_TOKENS, Call
from kronos_council.debate.ports import Hear, OutOfTokens
from kronos_council.models.thoughts import ThoughtFilter
from kronos_council.records.record import Batch

if TYPE_CHECKING:
    from kronos_council.guards.reservation import Reservation

_BYTES_A_TOKEN = 4
_MOST_BYTES_A_TOKEN = 5  # past this, the provider is ignoring the limit
_GRACE_BYTES = 600  # lets a turn in a three-byte script reach its limit in characters


@dataclass(eq=False)
class _Try:
    planned: Call
    request: Request
    prompt_tokens: int
    worst_usd: float
    thoughts: ThoughtFilter
    bytes_seen: int = 0
    spoke: bool = False
    finished: Finished = field(default_factory=Finished)
    answered: bool = False
    billed: bool = False


class Meter:
    """Only calls that cost nothing may go without a `reservation`."""

    def __init__(
        self, models: Models, budget: Budget, reservation: "Reservation | None", before: Usage
    ) -> None:
        self._models, self._budget, self._reservation = models, budget, reservation
        self._covered: set[_Try] = set()
        self._reserving = asyncio.Lock()
        self._calls: set[_Try] = set()
        self._tokens = 0
        self._shown = before if budget.priced else before.model_copy(update={"cost_usd": None})
        self._started: float | None = None
        self._connected: dict[str, Model] = {}
        # What counts against the budget. A call with no reported usage counts at its worst.
        self._usd, self._input_tokens, self._output_tokens = 0.0, 0, 0

    @asynccontextmanager
    async def connected(
        self,
        report: Callable[[Progress | Notice], None],
        language: str = "en",
        *,
        hurried: bool = True,
    ) -> AsyncIterator[None]:
        """Start the models, then the clock and the deadline."""
        from kronos_council.models.connections import Connections

        def notify(notice: Message, public: Message) -> None:
            report(Notice(text=notice.words(language), public_text=public.words(language)))

        self._outages = Outages(self._models, notify)
        async with aclosing(Connections(hurried=hurried)) as connections:
            context = self._budget.context_needed()
            for speaker, model in self._models.items():
                self._connected[speaker] = await connect(model, connections, context, report)
            self._started = time.monotonic()
            async with self._outages.deadline(self._budget.deadline_seconds()):
                yield

    async def settle(self, last: Batch | None = None) -> None:
        if self._reservation:
            await self._reservation.settle(self._usd, self._input_tokens, self._output_tokens, last)

    def usage(self) -> Usage:
        elapsed = 0 if self._started is None else time.monotonic() - self._started
        return self._shown.model_copy(update={"seconds": round(self._shown.seconds + elapsed, 2)})

    async def ask(self, planned: Call, request: Request, hear: Hear) -> bool:
        """One try, apart from those that the provider answers only by saying to wait."""
        model, heard = self._models[planned.speaker], False

        def noting(text: str) -> bool:
            nonlocal heard
            heard = True
            return hear(text)

        while True:
            asked_at = await self._outages.until_open(model)
            try:
                return await self.ask_once(planned, request, noting)
            except ModelFailed as error:
                if error.failure == "idle":
                    self._outages.was_silent(model, error, asked_at)
                if error.failure != "wait" or heard:
                    raise
                self._outages.told_to_wait(model, error, asked_at)
                request = replace(request, retry=request.retry or error.billed)

    async def ask_once(self, planned: Call, request: Request, hear: Hear) -> bool:
        speaker, budget = planned.speaker, self._budget
        model, had_room = self._models[speaker], budget.room(speaker) > 0
        prompt = estimate_tokens(request.system + request.user)
        if too_long := model.overflow(prompt + min(planned.tokens, SHORTEST_REPLY)):
            raise ModelFailed(too_long, code="context", cause="context")
        limit, context = budget.output_tokens(planned), model.traits.context_tokens
        request = replace(request, max_tokens=min(limit, context - prompt) if context else limit)
        worst = model.cost(prompt + budget.doubt, request.max_tokens)
        doubtful = (had_room or model.traits.reasons) and not model.traits.marks_reasoning
        # Nobody watches a verdict's JSON arrive, so nothing is lost by holding it.
        thoughts = ThoughtFilter(hold=doubtful or request.schema is not None)
        call = _Try(planned, request, prompt, worst, thoughts)
        self._check_cap(call)
        budget.begin(planned)
        self._calls.add(call)
        try:
            await self._reserve(call)
            await self._listen(call, hear)
        finally:
            self._count(call)
        rest, cut_short = thoughts.finish(), call.finished.cut_short
        # Text that was held back until the limit cut it off may still have been reasoning.
        if rest.strip() and not (cut_short and doubtful and not thoughts.seen):
            call.spoke = True
            hear(rest)
        _learn(model, call)
        if cut_short and not call.spoke:
            raise ModelFailed(
                Message("meter.only_reasoned", name=model.name, tokens=request.max_tokens),
                "transient" if budget.room(speaker) and not had_room else "turn",
                retry_after=0,
                cause="only_reasoned",
            )
        return cut_short

    def _check_cap(self, call: _Try) -> None:
        calls, cap = [*self._calls, call], self._budget.cap
        tokens = self._tokens + sum(c.prompt_tokens + c.request.max_tokens for c in calls)
        if call.planned.round:
            # The chair will read this prompt too, with the turns that are now under way.
            ruling = self._budget.ruling
            chair = call.prompt_tokens + sum(c.planned.tokens for c in calls)
            chair += ruling.prompt_tokens - PROMPT_TOKENS // 2
            if tokens + chair + self._budget.output_tokens(ruling) > cap:
                raise OutOfTokens
        elif call.planned.purpose == "second-reading" and tokens > cap:
            raise OutOfTokens
        elif call.request.retry and tokens > cap:
            raise ModelFailed(Message("meter.retry_over_cap", cap=cap))

    async def _reserve(self, call: _Try) -> None:
        """Store what is spent and under way, and keep the reservation over that and the rest."""
        await asyncio.sleep(0)  # Calls that begin together share one write.
        async with self._reserving:
            if not self._reservation or call in self._covered:
                return
            calls, budget = self._calls.copy(), self._budget
            usd = self._usd + sum(one.worst_usd for one in calls)
            inputs = self._input_tokens + sum(one.prompt_tokens + budget.doubt for one in calls)
            outputs = self._output_tokens + sum(one.request.max_tokens for one in calls)
            try:
                await self._reservation.cover(usd + budget.usd_to_come(), usd, inputs, outputs)
            except Refused as refusal:
                raise budget.explained(refusal) from None
            self._covered = calls

    async def _listen(self, call: _Try, hear: Hear) -> None:
        speaker = call.request.speaker
        name = self._models[speaker].name
        idle = self._budget.idle_seconds(call.planned, call.prompt_tokens)
        loop = asyncio.get_running_loop()
        pieces: AsyncIterator[Piece] | None = None
        try:
            async with asyncio.timeout(idle) as silence:
                call.billed = True
                async for piece in (pieces := self._connected[speaker].stream(call.request)):
                    silence.reschedule(loop.time() + idle)
                    if not call.answered:
                        call.answered = True
                        self._outages.answered(self._models[speaker])
                    if not _take(call, piece, hear):
                        break
        except TimeoutError:
            silent = Message("meter.silent", name=name, seconds=idle)
            raise ModelFailed(silent, "idle", cause="silent") from None
        except ModelFailed as error:
            call.billed = error.billed
            if error.code == "context":
                size = Message(
                    "meter.prompt_size", tokens=call.prompt_tokens, failure=error.message
                )
                raise ModelFailed(size, code="context", cause="context") from None
            raise
        except KronosError:
            raise
        except Exception as error:
            raised = Message(
                "meter.raised", name=name, kind=type(error).__name__, detail=str(error)
            )
            raise ModelFailed(raised) from error
        finally:
            if isinstance(pieces, AsyncGenerator):
                await pieces.aclose()

    def _count(self, call: _Try) -> None:
        self._calls.remove(call)
        if not call.billed:
            return
        model, finished, shown = self._models[call.request.speaker], call.finished, self._shown
        counted = None
        if finished.input_tokens is None or finished.output_tokens is None:
            used = (call.prompt_tokens, -(-call.bytes_seen // _BYTES_A_TOKEN))
            charged = (used[0] + self._budget.doubt, max(used[1], call.request.max_tokens))
        else:
            used = charged = (finished.input_tokens, finished.output_tokens)
            counted = finished
        self._tokens += sum(used)
        self._usd += model.cost(*charged, counted)
        self._input_tokens += charged[0]
        self._output_tokens += charged[1]
        cost = model.cost(*used, finished)
        self._shown = Usage(
            input_tokens=shown.input_tokens + used[0],
            output_tokens=shown.output_tokens + used[1],
            cost_usd=None if shown.cost_usd is None else round(shown.cost_usd + cost, 9),
            estimated=shown.estimated or used is not charged,
            seconds=shown.seconds,
        )


def _learn(model: ChosenModel, call: _Try) -> None:
    """Note what a reply has shown of how the model reasons."""
    thoughts, traits, cut_short = call.thoughts, model.traits, call.finished.cut_short
    # A schema can keep a model from reasoning, so only a whole speech shows that it does not.
    whole_speech = call.spoke and not (cut_short or call.request.schema)
    if thoughts.unopened:
        model.learn(reasons=True, marks_reasoning=False, untried=False)
    elif cut_short and (thoughts.seen or not call.spoke):
        model.learn(reasons=True, untried=False)
    elif whole_speech and traits.local:
        model.learn(marks_reasoning=True)
    if traits.untried and thoughts.seen:
        # A hosted one stays held: a gateway's next server may mark the same reasoning otherwise.
        model.learn(untried=False)
    elif traits.untried and whole_speech:
        # At a known price its room is cheap insurance; at the stand-in it would crowd others out.
        model.learn(reasons=traits.price is not None, marks_reasoning=True, untried=False)


def _take(call: _Try, piece: Piece, hear: Hear) -> bool:
    """Note one piece of the reply. Return whether to go on reading."""
    if isinstance(piece, Finished):
        call.finished = piece
        return True
    if isinstance(piece, Thought):
        call.thoughts.thought_apart()
    elif text := call.thoughts.feed(piece):
        call.spoke = call.spoke or not text.isspace()
        if not hear(text):
            call.bytes_seen += most_tokens(piece)
            return False
    call.bytes_seen += most_tokens(piece if isinstance(piece, str) else piece.text)
    if call.bytes_seen > call.request.max_tokens * _MOST_BYTES_A_TOKEN + _GRACE_BYTES:
        call.finished = Finished(cut_short=True)
        return False
    return True
