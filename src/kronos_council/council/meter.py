"""Every model call goes through here: reserved before it starts, timed, and always counted."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from kronos_council.core.errors import KronosError, ModelFailed, Refused
from kronos_council.core.model import (
    Finished,
    Model,
    Piece,
    Request,
    Thought,
    estimate_tokens,
    most_tokens,
)
from kronos_council.core.panel import CHAIR_ID
from kronos_council.core.verdicts import Usage
from kronos_council.council.budget import (
    PROMPT_TOKENS,
    SHORTEST_REPLY,
    Budget,
    charged_price,
    overflow,
)
from kronos_council.council.model_choice import Cast
from kronos_council.debate.ports import OutOfTokens
from kronos_council.models.thoughts import ThoughtFilter

if TYPE_CHECKING:
    from kronos_council.guards.reservation import Reservation

_BYTES_A_TOKEN = 4
_MOST_BYTES_A_TOKEN = 5  # past this, the provider is ignoring the limit
_GRACE_BYTES = 600  # lets a turn in a three-byte script reach its limit in characters


@dataclass(eq=False)
class _Call:
    request: Request
    prompt_tokens: int
    worst_usd: float
    thoughts: ThoughtFilter
    bytes_seen: int = 0
    spoke: bool = False
    finished: Finished = field(default_factory=Finished)
    billed: bool = False


@dataclass
class Charge:
    """What counts against the budget. A call with no reported usage counts at its worst."""

    usd: float = 0.0
    input_tokens: int = 0
    output_tokens: int = 0


class Meter:
    def __init__(
        self, cast: Cast, budget: Budget, reservation: "Reservation", before: Usage
    ) -> None:
        self._cast, self._budget, self._reservation = cast, budget, reservation
        self._reserved = budget.usd_to_come()
        self._reserving = asyncio.Lock()
        self._calls: set[_Call] = set()
        self._tokens = 0
        self._shown = before
        self._started: float | None = None
        self._models: Mapping[str, Model] = {}
        self.charge = Charge()
        if not all(actor.traits.price for actor in cast.values()):
            self._shown = before.model_copy(update={"cost_usd": None})

    def start(self, models: Mapping[str, Model]) -> None:
        self._models, self._started = models, time.monotonic()

    def usage(self) -> Usage:
        elapsed = 0 if self._started is None else time.monotonic() - self._started
        return self._shown.model_copy(update={"seconds": round(self._shown.seconds + elapsed, 2)})

    async def ask(self, request: Request, hear: Callable[[str], bool]) -> bool:
        speaker, budget = request.speaker, self._budget
        actor, had_room = self._cast[speaker], budget.room(speaker) > 0
        prompt = estimate_tokens(request.system + request.user)
        if message := overflow(actor, prompt + min(request.max_tokens, SHORTEST_REPLY)):
            raise ModelFailed(message, code="context")
        request = replace(request, max_tokens=budget.output_tokens(speaker))
        worst = charged_price(actor).of(prompt + budget.doubt, request.max_tokens)
        call = _Call(request, prompt, worst, ThoughtFilter(reasons=had_room))
        self._check_cap(call)
        if not request.retry:
            budget.begin_call(speaker)
        self._calls.add(call)
        try:
            await self._reserve()
            await self._listen(call, hear)
        finally:
            self._count(call)
        # Text that was held back until the limit cut it off may still have been reasoning.
        if not (call.finished.cut_short and had_room) and (rest := call.thoughts.finish()).strip():
            call.spoke = True
            hear(rest)
        if call.finished.cut_short and (call.thoughts.seen or not call.spoke):
            # A model that turns out to think gets room from now on, and another try with it.
            retry = budget.grant_room(speaker) and not had_room
            if not call.spoke:
                raise ModelFailed(
                    f"{actor.name} spent all {request.max_tokens:,} tokens on reasoning and said"
                    " nothing. Raise reasoning_tokens, or lower reasoning_effort.",
                    "transient" if retry else "turn",
                    retry_after=0,
                )
        return call.finished.cut_short

    def _check_cap(self, call: _Call) -> None:
        calls, cap = [*self._calls, call], self._budget.cap
        tokens = self._tokens + sum(c.prompt_tokens + c.request.max_tokens for c in calls)
        if call.request.speaker != CHAIR_ID:
            # The chair will read this prompt too, with the turns that are now under way.
            turns = sum(c.request.max_tokens - self._budget.room(c.request.speaker) for c in calls)
            chair = call.prompt_tokens + turns + PROMPT_TOKENS // 2
            if tokens + chair + self._budget.output_tokens(CHAIR_ID) > cap:
                raise OutOfTokens
        elif call.request.retry and tokens > cap:
            raise ModelFailed(f"Another try would pass debate_tokens ({cap:,}). Resume the debate.")

    async def _reserve(self) -> None:
        """Keep the reservation over all that is spent, under way and still to come."""
        async with self._reserving:
            under_way = sum(call.worst_usd for call in self._calls)
            short = self.charge.usd + under_way + self._budget.usd_to_come() - self._reserved
            if short > 1e-9:
                try:
                    await self._reservation.extend(short)
                except Refused as refusal:
                    raise self._budget.explained(refusal) from None
                self._reserved += short

    async def _listen(self, call: _Call, hear: Callable[[str], bool]) -> None:
        speaker = call.request.speaker
        name, idle = (
            self._cast[speaker].name,
            self._budget.idle_seconds(speaker, call.prompt_tokens),
        )
        loop = asyncio.get_running_loop()
        pieces: AsyncIterator[Piece] | None = None
        try:
            async with asyncio.timeout(idle) as silence:
                call.billed = True
                async for piece in (pieces := self._models[speaker].stream(call.request)):
                    silence.reschedule(loop.time() + idle)
                    if not _take(call, piece, hear):
                        break
        except TimeoutError:
            message = f"{name} was silent for {idle:g} s. If it is only slow, raise idle_seconds."
            raise ModelFailed(message, "idle") from None
        except ModelFailed as error:
            call.billed = error.billed
            if error.code == "context":
                size = f"The prompt is about {call.prompt_tokens:,} tokens."
                raise ModelFailed(f"{size} {error}", code="context") from None
            raise
        except KronosError:
            raise
        except Exception as error:
            raise ModelFailed(f"{name} raised {type(error).__name__}: {error}") from error
        finally:
            if isinstance(pieces, AsyncGenerator):
                await pieces.aclose()

    def _count(self, call: _Call) -> None:
        self._calls.remove(call)
        if not call.billed:
            return
        actor, finished, shown = self._cast[call.request.speaker], call.finished, self._shown
        if finished.input_tokens is None or finished.output_tokens is None:
            used = (call.prompt_tokens, -(-call.bytes_seen // _BYTES_A_TOKEN))
            charged = (used[0] + self._budget.doubt, max(used[1], call.request.max_tokens))
        else:
            used = charged = (finished.input_tokens, finished.output_tokens)
        price = charged_price(actor)
        self._tokens += sum(used)
        self.charge.usd += price.of(*charged, finished.cached_tokens)
        self.charge.input_tokens += charged[0]
        self.charge.output_tokens += charged[1]
        cost = price.of(*used, finished.cached_tokens)
        self._shown = Usage(
            input_tokens=shown.input_tokens + used[0],
            output_tokens=shown.output_tokens + used[1],
            cost_usd=None if shown.cost_usd is None else round(shown.cost_usd + cost, 9),
            estimated=shown.estimated or used is not charged,
            seconds=shown.seconds,
        )


def _take(call: _Call, piece: Piece, hear: Callable[[str], bool]) -> bool:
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
