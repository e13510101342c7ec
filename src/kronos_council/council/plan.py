"""A debate that is ready to be admitted: its setup, its models and its planned calls."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from kronos_council.core.bubbles import dwell
from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.events import Convened, Event, Remark, Resumed
from kronos_council.core.messages import Message, say
from kronos_council.core.panel import chair_member
from kronos_council.core.settings import Settings
from kronos_council.core.threads import in_thread
from kronos_council.core.turns import Turn
from kronos_council.core.verdicts import Finding
from kronos_council.council.budget import Budget, Estimate
from kronos_council.council.checks import match_case
from kronos_council.council.model_choice import Models
from kronos_council.debate.calls import planned_calls
from kronos_council.debate.material import EXHIBIT_CHARACTERS
from kronos_council.debate.prompts import Prompts
from kronos_council.debate.rounds import MAX_EXHIBITS
from kronos_council.debate.transcript import Transcript

if TYPE_CHECKING:
    from kronos_council.evidence.exhibits import Exhibits


class Plan:
    """A resumed debate has `past` events, and `held` turns that are paid for but not yet heard."""

    def __init__(
        self,
        setup: DebateSetup,
        models: Models,
        settings: Settings,
        past: Sequence[Event] = (),
        held: Sequence[Turn] = (),
        remark: str = "",
        notices: Sequence[Message] = (),
    ) -> None:
        self.setup, self.models, self.settings = setup, models, settings
        self.past, self.held = past, held
        self.transcript = Transcript(past)
        self.remark = None
        if remark:
            name, heard = say("council.asker", setup.language), self.transcript.round
            self.remark = Remark(name=name, round=heard, text=remark, dwell=dwell(remark))
            self.transcript.note(self.remark)
        every = planned_calls(setup, settings, {who: m.traits for who, m in models.items()})
        self.calls = self.transcript.still_to_make(every)
        paid = {(turn.seat, turn.round) for turn in held}
        unpaid = [call for call in self.calls if (call.speaker, call.round) not in paid]
        exhibits = MAX_EXHIBITS * EXHIBIT_CHARACTERS // 2 if setup.packages else 0
        remarks = (entry.text for entry in self.transcript.entries if isinstance(entry, Remark))
        material = "".join([Prompts(setup).variable, *remarks])
        self.budget = Budget(every, unpaid, models, settings, material, exhibits)
        self.budget.check_feasible()
        self.notices: list[Message | str] = [n for m in models.values() for n in m.notices]
        self.notices += notices
        self._about_files = notices
        self._exhibits: Exhibits | None = None
        self.in_files: list[Finding] = []
        """What the attached code uses that the named packages deprecate or lack."""

    @property
    def slots(self) -> int:
        embedded = any(model.embedded for model in self.models.values())
        return self.settings.concurrent_debates or (1 if embedded else 3)

    def estimate(self) -> Estimate:
        notices = tuple(notice.words(self.setup.language) for notice in self._about_files)
        sizes = {m.spec: m.download_bytes for m in self.models.values() if m.embedded}
        more = {"notices": notices, "embedded": bool(sizes), "download_bytes": sum(sizes.values())}
        return self.budget.estimate().model_copy(update=more)

    def opening(self, debate_id: str) -> Convened | Resumed:
        setup = self.setup
        members = (*setup.panel.members(setup.language), chair_member(setup.language))
        *seats, chair = (m.model_copy(update={"model": self.models[m.id].name}) for m in members)
        if self.past and self.past[-1].type == "waiting":
            return Resumed(text=say("council.goes_on", setup.language))
        if self.past:
            names = ", ".join(f"{seat.name} ({seat.model})" for seat in seats)
            return Resumed(text=say("council.resumed", setup.language, seats=names))
        return Convened(
            id=debate_id,
            kind="live",
            topic=setup.topic,
            language=setup.language,
            seats=tuple(seats),
            chair=chair,
            rounds=setup.rounds,
            order=setup.order,
            deep=setup.deep,
            join=setup.join,
            offered_case=match_case(setup.topic),
            attachments=tuple(file.name for file in setup.attachments),
            follows=setup.precedent.id if setup.precedent else None,
        )

    async def open_packages(self) -> None:
        if packages := self.setup.packages:
            from kronos_council.evidence.exhibits import Exhibits

            url, language = self.settings.index_url, self.setup.language
            self._exhibits = await in_thread(
                lambda: Exhibits(
                    packages, index_url=url, language=language, notify=self.notices.append
                )
            )
            files = [(file.name, file.text) for file in self.setup.attachments]
            self.in_files = await in_thread(partial(self._exhibits.in_files, files))

    async def flag(self, answer: str) -> list[Finding]:
        return await in_thread(partial(self._exhibits.in_answer, answer)) if self._exhibits else []

    async def find_exhibits(self, text: str) -> list[Finding]:
        return await in_thread(partial(self._exhibits.find, text)) if self._exhibits else []
