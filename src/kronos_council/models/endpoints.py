"""From a model's name to where it is served, and with whose key."""

import os
import tomllib
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from kronos_council.core.errors import BadInput
from kronos_council.core.messages import Message
from kronos_council.core.model import FREE, PROVIDERS, Price, Traits, split_spec
from kronos_council.core.settings import LOOPBACK, Settings
from kronos_council.core.text import did_you_mean
from kronos_council.models import families
from kronos_council.models.entra import entra_tokens
from kronos_council.models.prices import listed

# Who owns the listed models on Ollama, and on llama.cpp and LM Studio.
_OLLAMA = "library"
_LOCAL_SERVERS = {_OLLAMA, "llamacpp", "organization_owner"}


@dataclass(frozen=True)
class Provider:
    url: str | None = None
    url_variable: str = ""
    key_variable: str = ""
    limit_field: str = "max_tokens"
    effort_field: str = "reasoning_effort"
    priced_as: str | None = None
    local: bool = False
    context_tokens: int | None = None
    local_effort: str | None = None
    pull: str = ""
    body: dict[str, Any] = field(default_factory=dict)
    schema_body: dict[str, Any] = field(default_factory=dict)


@dataclass
class Endpoint:
    """One model at one address. It remembers which request fields the server has rejected."""

    name: str
    model: str
    url: str
    traits: Traits
    key: str | Callable[[], Awaitable[str]] | None = field(default=None, repr=False)
    key_setting: Message | str = "api_key (KRONOS_API_KEY)"
    provider: Provider = field(default_factory=Provider)
    effort: str | None = None
    rejected: set[str] = field(default_factory=set)
    unidentified: bool = False
    """It may be on the user's own hardware, which its list of models would show."""

    def learn_from(self, listing: list[dict[str, Any]]) -> None:
        owners = {entry["owned_by"] for entry in listing}
        if self.model.endswith("cloud") or not owners & _LOCAL_SERVERS:
            return
        if _OLLAMA in owners:
            self.provider = _providers()["ollama"]
        context = self.traits.context_tokens or self.provider.context_tokens
        # llama.cpp serves its one model under any name, and lists its size.
        parameters = (listing[0].get("meta") or {}).get("n_params") if len(listing) == 1 else None
        small = families.is_small(
            f"{parameters / 1e9:f}b" if parameters else self.model, local=True
        )
        self.traits = replace(self.traits, local=True, small=small, context_tokens=context)


@cache
def _providers() -> dict[str, Provider]:
    table = tomllib.loads(Path(__file__).with_name("providers.toml").read_text("utf-8"))
    return {name: Provider(**fields) for name, fields in table.items()}


def resolve(spec: str, settings: Settings, specs_in_use: Iterable[str] = ()) -> Endpoint:
    """`base_url` serves bare names or, where there are none, the provider of `model`.

    `api_key` goes only where `model` goes. A provider's own key goes only to its own address.
    """
    kind, model = split_spec(spec)
    main = split_spec(settings.model)[0]
    if not model:
        raise BadInput(Message("models.no_name", spec=spec))
    provider = _providers()[kind] if kind else Provider()
    bare_in_use = any(split_spec(other)[0] is None for other in specs_in_use)
    if bare_in_use and main not in (None, "local") and settings.api_key and settings.base_url:
        raise BadInput(Message("models.whose_key", provider=main))
    moved = settings.base_url if kind is None or (kind == main and not bare_in_use) else None
    own_url = os.environ.get(provider.url_variable, "").strip() or provider.url
    url = moved or own_url
    if not url:
        raise BadInput(_no_address(spec, kind))
    at_home = own_url is None or urlsplit(url)[:2] == urlsplit(own_url)[:2]
    owns_api_key = kind == main or (kind is None and main == "local")
    name = f"{kind}:{model}" if kind else model
    endpoint = Endpoint(name, model, url, _traits(name, model, provider, settings))
    endpoint.provider, endpoint.effort = provider, settings.reasoning_effort
    if settings.api_key and owns_api_key:
        endpoint.key = _usable(settings.api_key.get_secret_value(), endpoint.key_setting)
    elif at_home and provider.key_variable:
        endpoint.key_setting = provider.key_variable
        endpoint.key = _usable(os.environ.get(provider.key_variable, ""), provider.key_variable)
        if not endpoint.key and kind != "azure":
            raise BadInput(Message("models.needs_key", name=name, setting=provider.key_variable))
        if not endpoint.key:
            endpoint.key, endpoint.key_setting = entra_tokens(), Message("models.entra_role")
    if kind == "azure":
        endpoint.url = _azure_url(url)
    elif kind == "ollama" and not urlsplit(url).path:
        endpoint.url = f"{url}/v1"
    elif kind is None and url.startswith("http:"):
        endpoint.unidentified = not families.hides_reasoning(model)
    return endpoint


def _no_address(spec: str, kind: str | None) -> Message:
    if kind == "azure":
        return Message("models.azure_address", spec=spec)
    hint = did_you_mean(spec.partition(":")[0], PROVIDERS) if ":" in spec else ""
    return Message("models.no_provider", spec=spec, hint=hint)


def _azure_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme != "https" and not (parts.scheme == "http" and parts.hostname in LOOPBACK):
        raise BadInput(Message("models.azure_https"))
    if parts.path.rstrip("/").endswith("/v1"):
        return url.rstrip("/")
    return f"{parts.scheme}://{parts.netloc}/openai/v1"


def _usable(key: str, setting: Message | str) -> str | None:
    key = key.strip()
    if not (key.isascii() and key.isprintable()):
        raise BadInput(Message("models.garbled_key", setting=setting))
    return key or None


def _traits(name: str, model: str, provider: Provider, settings: Settings) -> Traits:
    # Ollama passes its `cloud` models on to a hosted service.
    local = provider.local and not model.endswith("cloud")
    price, context = (FREE, provider.context_tokens) if local else listed(model, provider.priced_as)
    if own := settings.prices.get(name) or settings.prices.get(model):
        price = Price(own.input, own.output)
    if settings.reasoning_effort not in (None, "none") or families.always_thinks(model):
        reasons, untried = True, False
    else:
        reasons = not families.answers_directly(model) and settings.reasoning_tokens != 0
        untried = reasons and not settings.reasoning_tokens and families.one_reply_tells(model)
    context, small = settings.context_tokens or context, families.is_small(model, local=local)
    return Traits(price, context, local, reasons, small, families.hides_reasoning(model), untried)
