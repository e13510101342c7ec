"""What `kronos doctor` finds: what is in force, and whether each part works."""

import json
import secrets
from collections.abc import Callable, Iterator
from contextlib import aclosing
from dataclasses import dataclass
from typing import Literal

from pydantic import SecretStr

from kronos_council.core.configuration import Configuration
from kronos_council.core.errors import BadInput, KronosError, ModelFailed, Refused
from kronos_council.core.languages import parse_language
from kronos_council.core.messages import Message, say
from kronos_council.core.model import Request
from kronos_council.core.text import one_line
from kronos_council.core.verdicts import Usage
from kronos_council.council.budget import Budget
from kronos_council.council.council import Council
from kronos_council.council.meter import Meter
from kronos_council.council.model_choice import ChosenModel, ModelChooser, specs_for
from kronos_council.debate.calls import Call
from kronos_council.evidence.index_settings import without_credentials
from kronos_council.models.embedded import Weights, try_engine

_PROBE = Request("doctor", "Answer with one word.", "Say: ready", max_tokens=16)
_NO_QUEUE = 1000  # slots: a probe does not wait behind debates


@dataclass(frozen=True, slots=True)
class Result:
    subject: Message
    outcome: Literal["ok", "skipped", "failed"]
    notes: tuple[Message | str, ...]
    exit_status: int = 0

    def words(self, language: str) -> tuple[str, str, str]:
        """The outcome, the subject and the detail."""
        parts = (Message(f"doctor.{self.outcome}"), self.subject, *self.notes)
        outcome, subject, *notes = (p if isinstance(p, str) else p.words(language) for p in parts)
        return outcome, subject, " ".join(notes)


Report = Callable[[Result], None]
_SETTINGS, _STORE, _ENGINE = map(Message, ("doctor.settings", "doctor.store", "doctor.engine"))


def settings_in_force(
    configuration: Configuration, language: str
) -> Iterator[tuple[str, str, str]]:
    """Each setting's name, value and source, the defaults first. No secret is among them."""
    settings, sources = configuration.settings, configuration.sources
    values = settings.model_dump(mode="json")
    for name in sorted(values, key=lambda name: name in sources):
        value = values[name]
        if isinstance(getattr(settings, name), SecretStr):
            value = say("doctor.hidden", language)
        elif name == "index_url" and value:
            value = without_credentials(value).partition("?")[0]
        elif value in (None, {}, []):
            value = say("doctor.not_set", language)
        shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        yield name, one_line(shown), sources.get(name, "default")


async def examine(council: Council, report: Report) -> None:
    """Try each part, and report it as soon as it is known. No model is downloaded."""
    async with aclosing(council):
        panels, language = [], "en"
        try:
            language = parse_language(council.settings.language or "en")
            panels = _specs_by_panel(council)
            file = council.configuration.file
            where = Message("doctor.read_file" if file.exists() else "doctor.no_file", path=file)
            report(Result(_SETTINGS, "ok", (where,)))
        except BadInput as error:
            report(_failure(_SETTINGS, error))
        report(await _try_store(council))
        report(
            _try_engine(needed=any(spec.startswith("local") for specs in panels for spec in specs))
        )
        # A model's address can depend on the others beside it, so each is tried in its own panel.
        beside = {spec: specs for specs in reversed(panels) for spec in specs}
        for spec in dict.fromkeys(spec for specs in panels for spec in specs):
            report(await _try_model(council, spec, beside[spec], language))


def examine_unsettled(error: BadInput, report: Report) -> None:
    """What can be said when the settings cannot be read."""
    report(_failure(_SETTINGS, error))
    report(_try_engine(needed=False))
    advice = Message("doctor.correct_settings")
    report(Result(Message("doctor.store_and_models"), "skipped", (advice,)))


def _failure(subject: Message, error: KronosError) -> Result:
    return Result(subject, "failed", (error.message,), error.exit_status)


def _specs_by_panel(council: Council) -> list[list[str]]:
    """The models that each panel would use."""
    panels = council.panels.by_name().values()
    settings, seats = council.settings, council.panels.seat_ids
    return [list(specs_for(panel, settings, seats).values()) for panel in panels]


async def _try_store(council: Council) -> Result:
    settings = council.settings
    try:
        await council.archive.verify()
        spending = await council.archive.spending()  # a write, so it proves the lock too
    except KronosError as error:
        return _failure(_STORE, error)
    if spending.paused:
        return Result(_STORE, "failed", (Message("doctor.paused"),), Refused.exit_status)
    kind = "doctor.postgresql" if settings.database_url else "doctor.sqlite"
    return Result(_STORE, "ok", (Message(kind, path=settings.home),))


def _try_engine(needed: bool) -> Result:
    try:
        try_engine()
    except ModelFailed as error:
        return _failure(_ENGINE, error) if needed else Result(_ENGINE, "skipped", (error.message,))
    return Result(_ENGINE, "ok", (Message("doctor.engine_loads"),))


async def _try_model(council: Council, spec: str, beside: list[str], language: str) -> Result:
    subject = Message("doctor.model", spec=spec)
    try:
        model = await ModelChooser().choose(spec, council.settings, beside, language)
        if isinstance(model.source, Weights) and model.source.source.path is None:
            size = model.source.source.download_bytes / 1e6
            later = Message("doctor.not_downloaded", name=model.name, megabytes=size)
            return Result(subject, "skipped", (later,))
        await model.identify()
        seconds = await _probe(council, model)
    except Refused as refusal:
        return Result(subject, "skipped", (refusal.message,), refusal.exit_status)
    except KronosError as error:
        return _failure(subject, error)
    notes = (Message("doctor.answered", name=model.name, seconds=seconds), *model.notices)
    unpriced = () if model.traits.price else (Message("doctor.unpriced"),)
    return Result(subject, "ok", notes + unpriced)


async def _probe(council: Council, model: ChosenModel) -> float:
    """Time one tiny call. If it could cost anything, it is reserved and settled like any other."""
    call, models = Call(_PROBE.speaker, None, _PROBE.max_tokens, model.traits), {"doctor": model}
    budget = Budget([call], [call], models, council.settings, _PROBE.user)
    archive, reservation = council.archive, None
    if worst_usd := budget.usd_to_come():
        # As `resumed`, it spends dollars but is not one of the day's debates.
        lease_id = secrets.token_hex(12)
        reservation = await archive.admit(lease_id, worst_usd, slots=_NO_QUEUE, resumed=True)
    meter = Meter(models, budget, reservation, Usage())
    try:
        async with meter.connected(lambda _: None):
            await meter.ask_once(call, _PROBE, lambda _: True)
    except ModelFailed as error:
        if error.cause != "only_reasoned":  # that is an answer too, and a debate would give it room
            raise
    finally:
        await meter.settle()
    return meter.usage().seconds
