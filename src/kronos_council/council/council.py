"""The council, as every face and every library user sees it."""

import secrets
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Any, Unpack

from kronos_council.core.configuration import configure
from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.errors import Refused, StillRunning, StoreFailed
from kronos_council.core.events import Convened, Event, Resumed
from kronos_council.core.languages import locale_language, parse_language, topic_language
from kronos_council.core.panel import CHAIR_ID, Panel, chair_member
from kronos_council.core.summaries import Visitor
from kronos_council.core.threads import blocking, in_thread
from kronos_council.core.verdicts import Verdict
from kronos_council.council import request
from kronos_council.council.adjournment import say
from kronos_council.council.archive import Archive
from kronos_council.council.attachments import read_attachments
from kronos_council.council.budget import Estimate
from kronos_council.council.checks import case_events, match_case
from kronos_council.council.hearing import Docket, Hearing
from kronos_council.council.journal import Journal
from kronos_council.council.model_choice import Casting, ModelChoice, settings_to_resume, specs_for
from kronos_council.council.request import Options, PanelChoice, Panels
from kronos_council.council.run import Run


class Council:
    """Takes any setting as a keyword; the rest come from `KRONOS_<NAME>` and the settings file."""

    def __init__(
        self,
        model: ModelChoice | None = None,
        *,
        chair_model: ModelChoice | None = None,
        seat_models: Mapping[str, ModelChoice] | None = None,
        panel: PanelChoice | None = None,
        config: str | Path | None = None,
        **settings: Any,
    ) -> None:
        self._casting = Casting()
        spec_of = self._casting.spec_of
        self.configuration = configure(
            config,
            model=spec_of(model),
            chair_model=spec_of(chair_model),
            seat_models=seat_models and {s: spec_of(m) for s, m in seat_models.items()},
            panel=panel if isinstance(panel, str) else None,
            **settings,
        )
        self.settings = self.configuration.settings
        self.archive = Archive(self.settings)
        self._given_panel = panel
        self.panels = Panels(self.settings.panels, panel or self.settings.panel)

    def ask(self, topic: str, **options: Unpack[Options]) -> Verdict:
        """Hold a whole debate and return its verdict, or raise the error that adjourned it."""

        async def hold() -> Verdict:
            sitting = await self.start(topic, **options)
            *_, ending = [event async for event in _attend(sitting)]
            if ending.type != "verdict":
                assert sitting.error
                raise sitting.error
            return ending

        return blocking(hold())

    async def debate(self, topic: str, **options: Unpack[Options]) -> AsyncGenerator[Event]:
        """The events of a new debate. Leaving the loop early stops it."""
        async with aclosing(_attend(await self.start(topic, **options))) as events:
            async for event in events:
                yield event

    async def resume(
        self, debate_id: str, *, chair_model: ModelChoice | None = None
    ) -> AsyncGenerator[Event]:
        """All the events of a stored debate, paying only for those that it lacks."""
        sitting = await self.start_again(debate_id, chair_model=chair_model)
        async with aclosing(_attend(sitting)) as events:
            async for event in events:
                yield event

    async def estimate(self, topic: str, **options: Unpack[Options]) -> Estimate:
        """The worst case that this debate would reserve. Nothing is spent or downloaded."""
        topic = request.clean_topic(topic)
        if _case_for(topic, options):
            return Estimate(models={}, calls=0, debate_tokens=0, worst_usd=0, priced=True)
        return (await self._docket(topic, options)).budget.estimate()

    async def start(
        self, topic: str, *, visitor: Visitor | None = None, **options: Unpack[Options]
    ) -> Run:
        """Admit a debate and start it in the background."""
        topic, debate_id = request.clean_topic(topic), secrets.token_hex(12)
        keep = self.settings.store if options.get("store") is None else options.get("store")
        if case := _case_for(topic, options):
            events = case_events(case, self._language(topic, options), debate_id)
            # No guard counts cases, so a visitor could fill the disk with copies of one.
            if keep and not visitor and isinstance(events[0], Convened):
                await self.archive.store.create(events[0], None)
                await self.archive.store.append(debate_id, 2, events[1:])
            return Run(Journal(debate_id, None, events))
        docket = await self._docket(topic, options)
        convened, setup = _convened(debate_id, docket), docket.setup if keep else None
        return await self._admit(debate_id, docket, convened, visitor, setup)

    async def start_again(
        self,
        debate_id: str,
        *,
        visitor: Visitor | None = None,
        chair_model: ModelChoice | None = None,
    ) -> Run:
        """Go on with a stored debate in the background. One with a verdict is over at once."""
        record = await self.archive.load(debate_id)
        setup = record.setup
        if setup is None or record.summary.state == "decided":
            return Run(Journal(debate_id, None, record.events))
        if record.summary.state == "running":
            raise StillRunning(debate_id)
        specs = setup.models | {
            CHAIR_ID: self._casting.spec_of(chair_model) or setup.models[CHAIR_ID]
        }
        settings = settings_to_resume(setup, self.configuration)
        cast = await self._casting.cast(specs, settings, setup.language)
        docket = Docket(setup, cast, settings, record.events, record.held)
        seats = ", ".join(
            f"{m.name} ({cast[m.id].name})" for m in setup.panel.members(setup.language)
        )
        resumed = Resumed(text=say("resumed", setup.language, seats=seats))
        return await self._admit(debate_id, docket, resumed, visitor, setup)

    async def aclose(self) -> None:
        await self.archive.aclose()

    def _language(self, topic: str, options: Options, so_far: str | None = None) -> str:
        if chosen := options.get("language") or self.settings.language:
            return parse_language(chosen)
        return topic_language(topic, so_far or locale_language(options.get("locale")))

    async def _docket(self, topic: str, options: Options) -> Docket:
        request.check_options(options)
        settings = self.settings
        earlier = await self.archive.load(found) if (found := options.get("follow_up")) else None
        before = earlier.setup if earlier else None
        language = self._language(topic, options, earlier.summary.language if earlier else None)
        panel = self._panel(options.get("panel"), before)
        attachments = before.attachments if before else ()
        if files := options.get("files"):
            attachments = await in_thread(lambda: read_attachments(files, attachments))
        specs = specs_for(panel, settings, self._known_seats)
        cast = await self._casting.cast(specs, settings, language)
        one_at_a_time = options.get("watched") or any(cast[s.id].traits.local for s in panel.seats)
        setup = DebateSetup(
            topic=topic,
            language=language,
            panel=panel,
            models={speaker: actor.spec for speaker, actor in cast.items()},
            base_url=settings.base_url,
            main_model=settings.model,
            rounds=settings.rounds,
            order=options.get("order")
            or settings.order
            or ("in-turn" if one_at_a_time else "overlap"),
            attachments=attachments,
            packages=tuple(options.get("packages") or (before.packages if before else ())),
            precedent=request.precedent_of(earlier) if earlier else None,
        )
        return Docket(setup, cast, settings)

    def _panel(self, chosen: PanelChoice | None, before: DebateSetup | None) -> Panel:
        if chosen:
            return self.panels.find(chosen)
        return before.panel if before and not self._given_panel else self.panels.default

    def _known_seats(self) -> set[str]:
        return {seat.id for panel in self.panels.by_name().values() for seat in panel.seats}

    async def _admit(
        self,
        debate_id: str,
        docket: Docket,
        opening: Convened | Resumed,
        visitor: Visitor | None,
        stored_setup: DebateSetup | None,
    ) -> Run:
        await docket.open_packages()
        store = self.archive.store if stored_setup else None
        try:
            reservation = await self.archive.guards.admit(
                debate_id,
                docket.budget.usd_to_come(),
                slots=docket.slots,
                visitor=visitor,
                resumed=isinstance(opening, Resumed),
            )
        except Refused as refusal:
            raise docket.budget.explained(refusal) from None
        try:
            if store and isinstance(opening, Convened):
                keep_days = self.settings.visitor_days if visitor else None
                await store.create(opening, stored_setup, visitor, keep_days)
            elif store:
                await store.append(debate_id, len(docket.past) + 1, [opening])
        except BaseException:
            # A cancelled write still goes ahead, and must not leave a record that seems to run.
            with suppress(StoreFailed):
                await self.archive.store.interrupt(debate_id)
            await reservation.settle(0, 0, 0)
            raise
        journal = Journal(debate_id, store, [*docket.past, opening])
        return Run(journal, Hearing(docket, reservation, journal))


def _case_for(topic: str, options: Options) -> str | None:
    """A case's script cannot answer to files, packages or an earlier debate."""
    has_material = options.get("files") or options.get("packages") or options.get("follow_up")
    return None if has_material else match_case(topic)


def _convened(debate_id: str, docket: Docket) -> Convened:
    setup = docket.setup
    members = (*setup.panel.members(setup.language), chair_member(setup.language))
    *seats, chair = (m.model_copy(update={"model": docket.cast[m.id].name}) for m in members)
    return Convened(
        id=debate_id,
        kind="live",
        topic=setup.topic,
        language=setup.language,
        seats=tuple(seats),
        chair=chair,
        rounds=setup.rounds,
        order=setup.order,
        attachments=tuple(file.name for file in setup.attachments),
        follows=setup.precedent.id if setup.precedent else None,
    )


async def _attend(sitting: Run) -> AsyncGenerator[Event]:
    try:
        async for _, event in sitting.follow():
            yield event
    finally:
        sitting.stop("interrupted")
        await sitting.ended()
