"""Which model speaks for each seat and for the chair."""

import asyncio
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from kronos_council.core.configuration import Configuration
from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.errors import BadInput
from kronos_council.core.events import Progress
from kronos_council.core.messages import Message
from kronos_council.core.model import Finished, Model, Price, Traits, split_spec
from kronos_council.core.panel import CHAIR_ID, Panel
from kronos_council.core.settings import Settings
from kronos_council.core.text import did_you_mean
from kronos_council.core.threads import in_thread
from kronos_council.models.endpoints import Endpoint, Provider, resolve

if TYPE_CHECKING:
    from kronos_council.models.connections import Connections
    from kronos_council.models.embedded import Weights

ModelChoice = str | Model
STAND_IN_PRICE = Price(5, 30)
_OWN = "python:"


@dataclass
class ChosenModel:
    """A model that is chosen but not yet started or connected to."""

    name: str
    spec: str
    """Chooses this same model again."""
    traits: Traits
    source: "Endpoint | Weights | Model"
    notices: tuple[Message, ...] = ()

    @property
    def embedded(self) -> bool:
        return split_spec(self.spec)[0] == "local"

    @property
    def provider(self) -> str:
        """The same for all models that share a rate limit."""
        return self.source.url if isinstance(self.source, Endpoint) else self.spec

    @property
    def download_bytes(self) -> int:
        return 0 if isinstance(self.source, Endpoint | Model) else self.source.source.download_bytes

    def cost(self, input_tokens: int, output_tokens: int, counted: Finished | None = None) -> float:
        """Unless the provider has `counted`, all input is at the dearest rate: a cache write."""
        cache = (
            (counted.cached_tokens, counted.cache_written_tokens) if counted else (0, input_tokens)
        )
        return (self.traits.price or STAND_IN_PRICE).of(input_tokens, output_tokens, *cache)

    async def identify(self) -> None:
        """If it is on a server that may be the user's own, ask that server what it is."""
        if isinstance(self.source, Endpoint) and self.source.unidentified:
            from kronos_council.models.chat import identify

            await identify(self.source)
            self.traits = self.source.traits

    def learn(self, **traits: Any) -> None:
        """What a reply has shown of it holds for this debate and for later ones."""
        self.traits = replace(self.traits, **traits)
        if isinstance(self.source, Endpoint):
            self.source.traits = replace(self.source.traits, **traits)

    def overflow(self, tokens: int) -> Message | None:
        """Say so, with both sizes, if `tokens` do not fit in its context."""
        context = self.traits.context_tokens
        if context is None or tokens <= context:
            return None
        served = self.traits.local and not self.embedded
        code = "council.overflow_ollama" if served else "council.overflow"
        return Message(code, tokens=tokens, name=self.name, context=context)


Models = Mapping[str, ChosenModel]
"""By the id of each seat and of the chair."""


class ModelChooser:
    def __init__(self) -> None:
        self._own: dict[str, Model] = {}
        self._endpoints: dict[tuple[object, ...], Endpoint] = {}

    def spec_of(self, choice: ModelChoice | None) -> str | None:
        """Settings and records hold text, so a caller's own model goes by a name."""
        if choice is None or isinstance(choice, str):
            return choice
        if not isinstance(choice, Model):
            raise BadInput(Message("council.not_a_model"))
        spec = _OWN + choice.name
        while self._own.setdefault(spec, choice) is not choice:
            spec += "+"
        return spec

    async def choose_all(
        self, specs: Mapping[str, str], settings: Settings, language: str, *, dry_run: bool = False
    ) -> Models:
        chosen = {
            spec: await self.choose(spec, settings, specs.values(), language)
            for spec in dict.fromkeys(specs.values())
        }
        for model in () if dry_run else chosen.values():
            await model.identify()
        return {speaker: chosen[spec] for speaker, spec in specs.items()}

    async def choose(
        self, spec: str, settings: Settings, in_use: Iterable[str], language: str
    ) -> ChosenModel:
        if spec.startswith(_OWN):
            return self._own_model(spec, settings)
        provider, name = split_spec(spec)
        if provider == "local":
            from kronos_council.models.embedded import choose

            weights = await in_thread(partial(choose, name, language))
            return ChosenModel(weights.name, weights.spec, weights.traits, weights, weights.notices)
        # Kept, because an endpoint remembers its server's quirks and its sign-in.
        key = (spec, settings.model, settings.base_url, frozenset(in_use))
        if key not in self._endpoints:
            self._endpoints[key] = resolve(spec, settings, in_use)
        endpoint = self._endpoints[key]
        return ChosenModel(endpoint.name, spec, endpoint.traits, endpoint)

    def _own_model(self, spec: str, settings: Settings) -> ChosenModel:
        if (model := self._own.get(spec)) is None:
            raise BadInput(Message("council.needs_own_model", name=spec.removeprefix(_OWN)))
        traits: Traits = getattr(model, "traits", Traits())
        if own := settings.prices.get(model.name):
            traits = replace(traits, price=Price(own.input, own.output))
        return ChosenModel(model.name, spec, traits, model)


def specs_for(
    panel: Panel, settings: Settings, known_seats: Callable[[], set[str]]
) -> dict[str, str]:
    chosen = {seat.strip().lower(): spec for seat, spec in settings.seat_models.items()}
    ids = {seat.id for seat in panel.seats}
    if chosen.keys() - ids and (strays := chosen.keys() - ids - known_seats()):
        stray = min(strays)
        raise BadInput(Message("council.unknown_seat", seat=stray, hint=did_you_mean(stray, ids)))
    specs = {seat.id: chosen.get(seat.id) or seat.model or settings.model for seat in panel.seats}
    specs[CHAIR_ID] = settings.chair_model or settings.model
    providers = {split_spec(spec)[0] for spec in specs.values()}
    if settings.base_url and providers == {"local"} and "model" not in settings.model_fields_set:
        raise BadInput(Message("council.unused_base_url"))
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


async def connect(
    chosen: ChosenModel,
    connections: "Connections",
    context_tokens: int,
    report: Callable[[Progress], None],
) -> Model:
    """Start the model if it is embedded."""
    from kronos_council.models.chat import ChatModel

    source = chosen.source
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
        chosen.name, "local", engine.url, chosen.traits, engine.key, provider=sampling
    )
    return ChatModel(endpoint, connections)
