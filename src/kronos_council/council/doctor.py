"""What `kronos doctor` finds: what is in force, and whether each part works."""

import asyncio
import json
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import aclosing
from dataclasses import dataclass
from typing import Literal

from pydantic import SecretStr

from kronos_council.core.configuration import Configuration
from kronos_council.core.errors import BadInput, KronosError, ModelFailed, Refused
from kronos_council.core.languages import parse_language
from kronos_council.core.messages import Message, say
from kronos_council.core.model import Finished, Model, Request, most_tokens
from kronos_council.core.text import one_line
from kronos_council.council.budget import charged_price
from kronos_council.council.council import Council
from kronos_council.council.model_choice import Actor, Casting, bring_on, specs_for
from kronos_council.evidence.listing import without_credentials
from kronos_council.models.chat import Connections
from kronos_council.models.embedded import Weights, try_engine

_PROBE = Request("doctor", "Answer with one word.", "Say: ready", max_tokens=16)
_PROBE_INPUT_TOKENS = most_tokens(_PROBE.system + _PROBE.user) + 100  # with a chat template
_HOSTED_SECONDS, _LOCAL_SECONDS = 35, 300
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
        casts, language = [], "en"
        try:
            language = parse_language(council.settings.language or "en")
            casts = _casts(council)
            file = council.configuration.file
            where = Message("doctor.read_file" if file.exists() else "doctor.no_file", path=file)
            report(Result(_SETTINGS, "ok", (where,)))
        except BadInput as error:
            report(_failure(_SETTINGS, error))
        report(await _try_store(council))
        report(_try_engine(needed=any(spec.startswith("local") for cast in casts for spec in cast)))
        # A model's address can depend on the others beside it, so each is tried in its own cast.
        beside = {spec: cast for cast in reversed(casts) for spec in cast}
        for spec in dict.fromkeys(spec for cast in casts for spec in cast):
            report(await _try_model(council, spec, beside[spec], language))


def examine_unsettled(error: BadInput, report: Report) -> None:
    """What can be said when the settings cannot be read."""
    report(_failure(_SETTINGS, error))
    report(_try_engine(needed=False))
    advice = Message("doctor.correct_settings")
    report(Result(Message("doctor.store_and_models"), "skipped", (advice,)))


def _failure(subject: Message, error: KronosError) -> Result:
    return Result(subject, "failed", (error.message,), error.exit_status)


def _casts(council: Council) -> list[list[str]]:
    """The models that each panel would use."""
    panels = council.panels.by_name().values()
    seats = {seat.id for panel in panels for seat in panel.seats}
    return [list(specs_for(panel, council.settings, lambda: seats).values()) for panel in panels]


async def _try_store(council: Council) -> Result:
    settings = council.settings
    try:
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
        actor = await Casting().actor(spec, council.settings, beside, language)
        if isinstance(actor.source, Weights) and actor.source.source.path is None:
            size = actor.source.source.download_bytes / 1e6
            later = Message("doctor.not_downloaded", name=actor.name, megabytes=size)
            return Result(subject, "skipped", (later,))
        seconds = await _probe(council, actor)
    except Refused as refusal:
        return Result(subject, "skipped", (refusal.message,), refusal.exit_status)
    except KronosError as error:
        return _failure(subject, error)
    notes = (Message("doctor.answered", name=actor.name, seconds=seconds), *actor.notices)
    unpriced = () if actor.traits.price else (Message("doctor.unpriced"),)
    return Result(subject, "ok", notes + unpriced)


async def _probe(council: Council, actor: Actor) -> float:
    """Time one tiny call. If it could cost anything, it is reserved and settled like any other."""
    price, used = charged_price(actor), (0, 0)
    worst = (_PROBE_INPUT_TOKENS, _PROBE.max_tokens)
    reservation = None
    if worst_usd := price.of(*worst):
        # As `resumed`, it spends dollars but is not one of the day's debates.
        reservation = await council.archive.guards.admit(
            secrets.token_hex(12), worst_usd, slots=_NO_QUEUE, resumed=True
        )
    try:
        async with aclosing(Connections()) as connections:
            model = await bring_on(actor, connections, sum(worst), lambda _: None)
            used, started = worst, time.monotonic()
            used = (
                await _ask(model, _LOCAL_SECONDS if actor.traits.local else _HOSTED_SECONDS)
                or worst
            )
            return time.monotonic() - started
    except ModelFailed as error:
        used = used if error.billed else (0, 0)
        raise
    finally:
        if reservation:
            await reservation.settle(price.of(*used), *used)


async def _ask(model: Model, seconds: float) -> tuple[int, int] | None:
    """The tokens in and out, if the provider counted them."""
    end = Finished()
    try:
        async with asyncio.timeout(seconds):
            async for piece in model.stream(_PROBE):
                end = piece if isinstance(piece, Finished) else end
    except TimeoutError:
        raise ModelFailed(Message("doctor.silent", name=model.name, seconds=seconds)) from None
    if end.input_tokens is None or end.output_tokens is None:
        return None
    return end.input_tokens, end.output_tokens
