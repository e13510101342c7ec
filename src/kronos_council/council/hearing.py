"""One admitted debate at work: its queue, its models and its deadline."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from kronos_council.core.debate_setup import DebateSetup, Turn
from kronos_council.core.errors import ModelFailed
from kronos_council.core.events import Event, Notice, Queued, usage_so_far
from kronos_council.core.model import Model, Request
from kronos_council.core.settings import Settings
from kronos_council.core.threads import in_thread
from kronos_council.core.verdicts import Finding, UnverifiedVerdict, Usage
from kronos_council.council.adjournment import say
from kronos_council.council.budget import Budget
from kronos_council.council.journal import Journal
from kronos_council.council.meter import Meter
from kronos_council.council.model_choice import Cast, bring_on
from kronos_council.debate.rounds import Rounds
from kronos_council.debate.transcript import Transcript

if TYPE_CHECKING:
    from kronos_council.evidence.exhibits import Exhibits
    from kronos_council.guards.reservation import Reservation


@dataclass
class Docket:
    """A debate that is ready to be admitted: new, or with `past` events and `held` turns."""

    setup: DebateSetup
    cast: Cast
    settings: Settings
    past: Sequence[Event] = ()
    held: Sequence[Turn] = ()
    exhibits: "Exhibits | None" = None

    def __post_init__(self) -> None:
        self.minutes = Transcript(self.past)
        self.index_notices: list[str] = []
        paid = {(turn.seat, turn.round) for turn in self.held}
        to_speak = self.minutes.still_to_speak(self.setup)
        speakers = [seat for seat, number in to_speak if (seat, number) not in paid]
        spoken = len(self.minutes.turns) + len(to_speak) - len(speakers)
        self.budget = Budget(self.setup, self.cast, self.settings, speakers, spoken)
        self.budget.check_feasible()

    @property
    def slots(self) -> int:
        embedded = any(actor.embedded for actor in self.cast.values())
        return self.settings.concurrent_debates or (1 if embedded else 3)

    async def open_packages(self) -> None:
        if packages := self.setup.packages:
            from kronos_council.evidence.exhibits import Exhibits

            url, language = self.settings.index_url, self.setup.language
            self.exhibits = await in_thread(
                lambda: Exhibits(
                    packages, index_url=url, language=language, notify=self.index_notices.append
                )
            )


class Hearing:
    """It is the debate's clerk."""

    def __init__(self, docket: Docket, reservation: "Reservation", journal: Journal) -> None:
        self._docket, self._journal = docket, journal
        self.reservation = reservation
        self._meter = Meter(docket.cast, docket.budget, reservation, usage_so_far(docket.past))
        self.language = docket.setup.language

    async def run(self) -> UnverifiedVerdict:
        from kronos_council.models.chat import Connections

        docket = self._docket
        for text in self._notices():
            self.emit(Notice(text=text))
        async for position in self.reservation.wait():
            self.emit(Queued(position=position))
        connections = Connections(hurried=docket.setup.order == "overlap")
        try:
            context = docket.budget.context_needed()
            models: dict[str, Model] = {}
            for speaker, actor in docket.cast.items():
                models[speaker] = await bring_on(actor, connections, context, self.emit)
            self._meter.start(models)
            verdict = await self._debate()
        finally:
            await connections.aclose()
        names = {speaker: actor.name for speaker, actor in docket.cast.items()}
        return verdict.model_copy(update={"models": names, "usage": self.usage()})

    def _notices(self) -> list[str]:
        notices = [text for actor in self._docket.cast.values() for text in actor.notices]
        notices += self._docket.index_notices
        for file in self._docket.setup.attachments:
            if pages := ", ".join(map(str, file.unread_pages)):
                notices.append(say("unread_pages", self.language, name=file.name, pages=pages))
        return list(dict.fromkeys(notices))

    async def _debate(self) -> UnverifiedVerdict:
        docket = self._docket
        proceedings = Rounds(docket.setup, docket.settings, self, docket.minutes, docket.held)
        seconds = docket.budget.deadline_seconds()
        try:
            async with asyncio.timeout(seconds):
                return await proceedings.run(seed=self._journal.id)
        except TimeoutError:
            message = say("deadline", self.language, seconds=seconds)
            raise ModelFailed(message, code="deadline") from None

    async def settle(self) -> None:
        charge = self._meter.charge
        await self.reservation.settle(charge.usd, charge.input_tokens, charge.output_tokens)

    async def ask(self, request: Request, hear: Callable[[str], bool]) -> bool:
        return await self._meter.ask(request, hear)

    def emit(self, event: Event) -> None:
        self._journal.add(event)

    def hold(self, turn: Turn) -> None:
        self._journal.hold(turn)

    async def find_exhibits(self, text: str) -> list[Finding]:
        exhibits = self._docket.exhibits
        return await in_thread(partial(exhibits.find, text)) if exhibits else []

    def usage(self) -> Usage:
        return self._meter.usage()
