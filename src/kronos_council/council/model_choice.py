"""Which model speaks for each seat and for the chair."""

import asyncio
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from kronos_council.core.configuration import Configuration
from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.errors import BadInput
from kronos_council.core.events import Progress
from kronos_council.core.model import Model, Price, Traits, split_spec
from kronos_council.core.panel import CHAIR_ID, Panel
from kronos_council.core.settings import Settings
from kronos_council.core.text import did_you_mean
from kronos_council.core.threads import in_thread
from kronos_council.models.endpoints import Endpoint, Provider, resolve

if TYPE_CHECKING:
    from kronos_council.models.chat import Connections
    from kronos_council.models.embedded import Weights

ModelChoice = str | Model
_OWN = "python:"


@dataclass(frozen=True)
class Actor:
    """A model that is chosen but not yet started or connected to."""

    name: str
    spec: str
    """Chooses this same model again."""
    traits: Traits
    source: "Endpoint | Weights | Model"
    notices: tuple[str, ...] = ()

    @property
    def embedded(self) -> bool:
        return split_spec(self.spec)[0] == "local"


Cast = Mapping[str, Actor]


class Casting:
    def __init__(self) -> None:
        self._own: dict[str, Model] = {}
        self._endpoints: dict[tuple[object, ...], Endpoint] = {}

    def spec_of(self, choice: ModelChoice | None) -> str | None:
        """Settings and records hold text, so a caller's own model goes by a name."""
        if choice is None or isinstance(choice, str):
            return choice
        if not isinstance(choice, Model):
            raise BadInput("A model is a name, or an object with `name` and `stream(request)`.")
        spec = _OWN + choice.name
        while self._own.setdefault(spec, choice) is not choice:
            spec += "+"
        return spec

    async def cast(self, specs: Mapping[str, str], settings: Settings, language: str) -> Cast:
        actors = {
            spec: await self.actor(spec, settings, specs.values(), language)
            for spec in dict.fromkeys(specs.values())
        }
        return {speaker: actors[spec] for speaker, spec in specs.items()}

    async def actor(
        self, spec: str, settings: Settings, in_use: Iterable[str], language: str
    ) -> Actor:
        if spec.startswith(_OWN):
            return self._own_actor(spec, settings)
        provider, name = split_spec(spec)
        if provider == "local":
            from kronos_council.models.embedded import choose

            weights = await in_thread(partial(choose, name, language))
            notices = tuple(notice.words(language) for notice in weights.notices)
            return Actor(weights.name, weights.spec, weights.traits, weights, notices)
        # Kept, because an endpoint remembers its server's quirks and its sign-in.
        key = (spec, settings.model, settings.base_url, frozenset(in_use))
        if key not in self._endpoints:
            self._endpoints[key] = resolve(spec, settings, in_use)
        endpoint = self._endpoints[key]
        return Actor(endpoint.name, spec, endpoint.traits, endpoint)

    def _own_actor(self, spec: str, settings: Settings) -> Actor:
        if (model := self._own.get(spec)) is None:
            raise BadInput(
                f"This debate needs the Python model '{spec.removeprefix(_OWN)}'."
                " Resume it from a Council that is given that model."
            )
        traits: Traits = getattr(model, "traits", Traits())
        if own := settings.prices.get(model.name):
            traits = replace(traits, price=Price(own.input, own.output))
        return Actor(model.name, spec, traits, model)


def specs_for(
    panel: Panel, settings: Settings, known_seats: Callable[[], set[str]]
) -> dict[str, str]:
    chosen = {seat.strip().lower(): spec for seat, spec in settings.seat_models.items()}
    ids = {seat.id for seat in panel.seats}
    if chosen.keys() - ids and (strays := chosen.keys() - ids - known_seats()):
        stray = min(strays)
        raise BadInput(f"seat_models: there is no seat '{stray}'.{did_you_mean(stray, ids)}")
    specs = {seat.id: chosen.get(seat.id) or seat.model or settings.model for seat in panel.seats}
    specs[CHAIR_ID] = settings.chair_model or settings.model
    providers = {split_spec(spec)[0] for spec in specs.values()}
    if settings.base_url and providers == {"local"} and "model" not in settings.model_fields_set:
        raise BadInput("base_url is set, but no model on that server is. Add --model NAME.")
    return specs


def settings_to_resume(setup: DebateSetup, configuration: Configuration) -> Settings:
    """Go back to the debate's own server, but never with a key that was meant for another.

    Only a `base_url` given outright, and not beside another model, moves the debate.
    """
    settings, sources = configuration.settings, configuration.sources
    names_another = sources.get("model") == "argument" and settings.model != setup.main_model
    moved = sources.get("base_url") == "argument" and setup.base_url and not names_another
    base_url = settings.base_url if moved else setup.base_url
    if settings.base_url:
        keeps_key = settings.base_url == base_url
    else:
        same_provider = split_spec(settings.model)[0] == split_spec(setup.main_model)[0]
        # A bare name with no address says nothing of whose key it is.
        unbound = "model" not in sources or split_spec(settings.model)[0] is None
        keeps_key = unbound or (same_provider and not base_url)
    api_key = settings.api_key if keeps_key else None
    return settings.model_copy(
        update={"model": setup.main_model, "base_url": base_url, "api_key": api_key}
    )


async def bring_on(
    actor: Actor,
    connections: "Connections",
    context_tokens: int,
    report: Callable[[Progress], None],
) -> Model:
    """Start the model if it is embedded."""
    from kronos_council.models.chat import ChatModel

    source = actor.source
    if isinstance(source, Endpoint):
        return ChatModel(source, connections)
    if isinstance(source, Model):
        return source
    from kronos_council.models.embedded import CHAIR_SAMPLING, SPEECH_SAMPLING, start

    loop, cancelled = asyncio.get_running_loop(), threading.Event()

    def pass_on(progress: Progress) -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(lambda: None if cancelled.is_set() else report(progress))

    try:
        engine = await in_thread(partial(start, source, context_tokens, pass_on, cancelled))
    finally:
        cancelled.set()
    sampling = Provider(body=SPEECH_SAMPLING, schema_body=CHAIR_SAMPLING)
    endpoint = Endpoint(
        actor.name, "local", engine.url, actor.traits, engine.key, provider=sampling
    )
    return ChatModel(endpoint, connections)
