"""Filling in the settings: a flag, then `KRONOS_<NAME>`, then the TOML file."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from kronos_council.core.errors import BadInput
from kronos_council.core.files import explain, read_toml, tidy_keys, user_path
from kronos_council.core.messages import Message
from kronos_council.core.model import split_spec
from kronos_council.core.settings import PriceSetting, Settings
from kronos_council.core.settings_file import settings_file

_PREFIX = "KRONOS_"
_TABLES = ("seat_models", "prices", "panels")


@dataclass(frozen=True)
class Configuration:
    settings: Settings
    sources: dict[str, str]
    """Where each setting that is not at its default came from."""
    file: Path


def configure(config: str | Path | None = None, **given: Any) -> Configuration:
    """A value of None in `given` means that it was not given."""
    file, named = settings_file(config)
    layers = {
        str(file): _from_file(file) if named or file.exists() else {},
        "environment": _from_environment(),
        "argument": {name: value for name, value in given.items() if value is not None},
    }
    values: dict[str, Any] = {}
    sources: dict[str, str] = {}
    for source, layer in layers.items():
        checked = _check(layer, source)
        for name in _left_behind(values, checked):
            values.pop(name, None)
            sources.pop(name, None)
        for name in layer:
            values[name] = getattr(checked, name)
            sources[name] = _PREFIX + name.upper() if source == "environment" else source
    return Configuration(Settings(**values), sources, file)


def _left_behind(lower: Mapping[str, Any], upper: Settings) -> tuple[str, ...]:
    """A key and an address belong to the provider that they were set beside."""
    provider = split_spec(lower["model"])[0] if "model" in lower else None
    chosen = split_spec(upper.model)[0] if "model" in upper.model_fields_set else provider
    if "model" in lower and provider != "local" and chosen != provider:
        return ("api_key", "base_url")
    had_address = "base_url" in lower or provider not in (None, "local", "azure")
    had_address |= provider == "azure" and bool(os.environ.get("AZURE_OPENAI_ENDPOINT"))
    if upper.base_url and had_address and upper.base_url != lower.get("base_url"):
        return ("api_key",)
    return ()


def _check(layer: Mapping[str, Any], source: str) -> Settings:
    try:
        return Settings(**layer)
    except ValidationError as error:
        places = {
            "environment": Message("settings.variable"),
            "argument": Message("settings.given"),
        }
        problem = explain(error, [*Settings.model_fields, *PriceSetting.model_fields])
        raise BadInput(
            Message("settings.mistake", where=places.get(source, source), why=problem)
        ) from None


def _from_file(file: Path) -> dict[str, Any]:
    """Paths in the file are relative to the file."""

    def beside(path: Any) -> Any:
        return str(file.parent / user_path(path.strip())) if isinstance(path, str) else path

    table = tidy_keys(read_toml(file), file)
    if "home" in table:
        table["home"] = beside(table["home"])
    if str(table.get("panel")).strip().lower().endswith(".toml"):
        table["panel"] = beside(table["panel"])
    if isinstance(panels := table.get("panels"), dict):
        table["panels"] = {name: beside(path) for name, path in panels.items()}
    return table


def _from_environment() -> dict[str, Any]:
    layer: dict[str, Any] = {}
    for variable, value in os.environ.items():
        if not variable.upper().startswith(_PREFIX) or not value.strip():
            continue
        name = variable[len(_PREFIX) :].lower()
        if name in _TABLES:
            try:
                layer[name] = json.loads(value)
            except (ValueError, RecursionError):
                raise BadInput(Message("settings.takes_json", variable=variable)) from None
        elif name in Settings.model_fields:
            layer[name] = value.strip()
        elif near := get_close_matches(name, Settings.model_fields, 1, _likeness(name)):
            meant = _PREFIX + near[0].upper()
            raise BadInput(Message("settings.unknown_variable", variable=variable, meant=meant))
    return layer


def _likeness(name: str) -> float:
    """Others set `KRONOS_` variables too, but a misnamed budget must not seem to be in force."""
    return 0.4 if name.startswith(("daily", "monthly")) else 0.85
