"""The council, as every face and every library user sees it."""

import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

from kronos_council.core.configuration import configure
from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.errors import BadInput, StillRunning
from kronos_council.core.languages import locale_language, parse_language, topic_language
from kronos_council.core.messages import Message
from kronos_council.core.panel import CHAIR_ID, Panel
from kronos_council.core.summaries import Visitor
from kronos_council.core.threads import blocking, in_thread
from kronos_council.core.verdicts import Verdict
from kronos_council.council import doubted_files
from kronos_council.council.admission import admit
from kronos_council.council.archive import Archive
from kronos_council.council.attachments import Attached, read_attachments
from kronos_council.council.budget import Estimate
from kronos_council.council.checks import case_events, match_case
from kronos_council.council.event_stream import EventStream
from kronos_council.council.journal import Journal
from kronos_council.council.model_choice import (
    ModelChoice,
    ModelChooser,
    settings_to_resume,
    specs_for,
)
from kronos_council.council.panels import PanelChoice, Panels
from kronos_council.council.plan import Plan
from kronos_council.council.request import (
    Options,
    check_options,
    clean_remark,
    clean_topic,
    earlier_debate,
    rounds_for,
)
from kronos_council.council.run import Run
from kronos_council.records.record import Record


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
        self._chooser = ModelChooser()
        spec_of = self._chooser.spec_of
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
        if options.get("join"):
            raise BadInput(Message("council.ask_cannot_wait"))

        async def hold() -> Verdict:
            run = await self.start(topic, **options)
            *_, ending = [event async for event in run.attend()]
            if ending.type != "verdict":
                assert run.error
                raise run.error
            return ending

        return blocking(hold())

    def debate(self, topic: str, **options: Unpack[Options]) -> EventStream:
        """The events of a new debate. Leaving the loop early stops it."""
        return EventStream(lambda: self.start(topic, **options))

    def resume(
        self, debate_id: str, *, remark: str | None = None, chair_model: ModelChoice | None = None
    ) -> EventStream:
        """All the events of a stored debate, paying only for those that it lacks.

        The asker's `remark` enters the transcript before the next turn.
        """
        return EventStream(
            lambda: self.start_again(debate_id, remark=remark, chair_model=chair_model)
        )

    async def estimate(self, topic: str, **options: Unpack[Options]) -> Estimate:
        """The worst case that this debate would reserve. Nothing is spent or downloaded."""
        topic = clean_topic(topic)
        if _case_for(topic, options):
            return Estimate(models={}, calls=0, debate_tokens=0, worst_usd=0, priced=True)
        plan, _ = await self._plan(topic, options, dry_run=True)
        return plan.estimate()

    async def start(
        self, topic: str, *, visitor: Visitor | None = None, **options: Unpack[Options]
    ) -> Run:
        """Admit a debate and start it in the background."""
        topic, debate_id = clean_topic(topic), secrets.token_hex(12)
        keep = self.settings.store if options.get("store") is None else options.get("store")
        if case := _case_for(topic, options):
            events = case_events(case, self._language(topic, options), debate_id)
            # No guard counts cases, so a visitor could fill the disk with copies of one.
            if keep and not visitor:
                await self.archive.keep_case(debate_id, events)
            return Run(Journal(debate_id, events))
        if options.get("join") and not keep:
            raise BadInput(Message("council.join_needs_record"))
        plan, earlier = await self._plan(topic, options)
        return await admit(plan, debate_id, self.archive, visitor, earlier, stored=bool(keep))

    async def start_again(
        self,
        debate_id: str,
        *,
        visitor: Visitor | None = None,
        remark: str | None = None,
        chair_model: ModelChoice | None = None,
    ) -> Run:
        """Go on with a stored debate in the background. One with a verdict is over at once."""
        remark, record = clean_remark(remark), await self.archive.load(debate_id)
        readable, notices = doubted_files.to_resume(record)
        setup = readable.setup
        if setup is None or record.summary.state == "decided":
            if remark:
                raise BadInput(Message("council.remark_too_late", id=debate_id))
            return Run(Journal(debate_id, record.events))
        if record.summary.state == "running":
            raise StillRunning(debate_id)
        chair = self._chooser.spec_of(chair_model) or setup.models[CHAIR_ID]
        settings = settings_to_resume(setup, self.configuration)
        specs = setup.models | {CHAIR_ID: chair}
        models = await self._chooser.choose_all(specs, settings, setup.language)
        plan = Plan(setup, models, settings, readable.events, readable.held, remark, notices)
        return await admit(plan, debate_id, self.archive, visitor, record)

    async def aclose(self) -> None:
        await self.archive.aclose()

    def _language(self, topic: str, options: Options, so_far: str | None = None) -> str:
        if chosen := options.get("language") or self.settings.language:
            return parse_language(chosen)
        return topic_language(topic, so_far or locale_language(options.get("locale")))

    async def _plan(
        self, topic: str, options: Options, *, dry_run: bool = False
    ) -> tuple[Plan, Record | None]:
        """The plan, and the record that it follows up."""
        check_options(options)
        settings = self.settings
        earlier = await self.archive.load(found) if (found := options.get("follow_up")) else None
        before = earlier.setup if earlier else None
        language = self._language(topic, options, earlier.summary.language if earlier else None)
        panel = self._panel(options.get("panel"), before)
        attached, files = Attached(), options.get("files") or ()
        if (inherited := before.attachments if before else ()) or files:
            attached = await in_thread(lambda: read_attachments(files, inherited))
        specs = specs_for(panel, settings, self.panels.seat_ids)
        models = await self._chooser.choose_all(specs, settings, language, dry_run=dry_run)
        one_at_a_time = options.get("watched") or any(
            models[s.id].traits.local for s in panel.seats
        )
        setup = DebateSetup(
            topic=topic,
            language=language,
            panel=panel,
            models={speaker: model.spec for speaker, model in models.items()},
            base_url=settings.base_url,
            main_model=settings.model,
            rounds=rounds_for(settings, options),
            deep=bool(options.get("deep")),
            join=bool(options.get("join")),
            order=options.get("order")
            or settings.order
            or ("in-turn" if one_at_a_time else "overlap"),
            attachments=attached.files,
            packages=tuple(options.get("packages") or (before.packages if before else ())),
            precedent=doubted_files.blanking(before)(earlier_debate(earlier)) if earlier else None,
        )
        return Plan(setup, models, settings, notices=attached.notices), earlier

    def _panel(self, chosen: PanelChoice | None, before: DebateSetup | None) -> Panel:
        if chosen:
            return self.panels.find(chosen)
        return before.panel if before and not self._given_panel else self.panels.default


def _case_for(topic: str, options: Options) -> str | None:
    """A case's script cannot answer to files, packages or an earlier debate."""
    has_material = options.get("files") or options.get("packages") or options.get("follow_up")
    # An id is also an everyday term, such as "CSS", and whoever types it wants a debate on that.
    is_term = len(topic.split()) == 1 and not options.get("case")
    return None if has_material or is_term else match_case(topic)
