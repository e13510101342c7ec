"""Every setting, with its default and its meaning. `configuration` fills them in."""

from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, SecretStr

from kronos_council.core.events import Order
from kronos_council.core.files import user_path
from kronos_council.core.frozen import Frozen
from kronos_council.core.messages import Message
from kronos_council.core.settings_file import APP_NAME

LOOPBACK = ("localhost", "127.0.0.1", "::1")
MAX_ROUNDS = 10
_MOST = 10**9  # fits every database column


def _comma_separated(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _keyword(value: Any) -> Any:
    return value.strip().lower().replace("_", "-") if isinstance(value, str) else value


def _url(value: str) -> str:
    parts = urlsplit(value)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError(Message("council.url_scheme"))
    if parts.username or parts.query or parts.fragment:
        raise ValueError(Message("council.url_secret"))
    return value.rstrip("/").removesuffix("/chat/completions")


Names = Annotated[tuple[str, ...], BeforeValidator(_comma_separated)]
Place = Annotated[Path, AfterValidator(lambda path: user_path(path).absolute())]
Url = Annotated[str, AfterValidator(_url)]
Count = Annotated[int, Field(ge=0, le=_MOST)]
Size = Annotated[int, Field(ge=1, le=_MOST)]
Dollars = Annotated[float, Field(ge=0, le=_MOST)]
Share = Annotated[float, Field(ge=0, le=1)]
Seconds = Annotated[float, Field(gt=0, le=_MOST)]


class PriceSetting(Frozen):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    input: Dollars
    output: Dollars


class Settings(Frozen):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, allow_inf_nan=False)

    # Models
    model: str = "local"
    chair_model: str | None = None
    seat_models: dict[str, Annotated[str, Field(min_length=1)]] = Field(default_factory=dict)
    base_url: Url | None = None
    api_key: SecretStr | None = None
    prices: dict[str, PriceSetting] = Field(default_factory=dict)
    context_tokens: Size | None = None
    reasoning_tokens: Count | None = None
    reasoning_effort: Annotated[str | None, BeforeValidator(_keyword)] = None

    # The debate
    panel: str = "council"
    panels: dict[str, Place] = Field(default_factory=dict)
    rounds: Annotated[int, Field(ge=1, le=MAX_ROUNDS)] = 3
    order: Annotated[Order | None, BeforeValidator(_keyword)] = None
    language: str | None = None

    # Limits on each debate. None scales with the panel, the material and the models.
    turn_tokens: Annotated[int, Field(ge=16, le=_MOST)] = 300
    turn_characters: Annotated[int, Field(ge=40, le=10_000)] = 600
    chair_tokens: Annotated[int, Field(ge=16, le=_MOST)] = 1400
    debate_tokens: Size | None = None
    idle_seconds: Seconds | None = None
    deadline_seconds: Seconds | None = None

    # Records and guards
    home: Place = Field(default_factory=lambda: user_data_path(APP_NAME, appauthor=False))
    database_url: SecretStr | None = None
    store: bool = True
    daily_debates: Count = 300
    daily_usd: Dollars = 5.0
    monthly_usd: Dollars = 150.0
    concurrent_debates: Size | None = None
    queue_size: Count = 10

    # Evidence
    index_url: str | None = None

    # The server
    host: str = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65535)] = 8765
    allowed_hosts: Names = ()
    trusted_proxies: Names = ()
    owner_token: SecretStr | None = None
    unwatched_seconds: Seconds = 15.0
    visitors: bool = True
    visitor_share: Share = 0.5
    network_share: Share = 0.2
    visitor_hourly: Count = 3
    network_burst: Count = 6
    network_hourly: Count = 30
    visitor_days: Size = 30
    visitor_packages: Names | None = None
    visitor_attachments: bool = False
    visitor_deep: bool = False
