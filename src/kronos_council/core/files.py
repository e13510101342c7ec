"""Reading the TOML files that users write, and naming their mistakes by key."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kronos_council.core.errors import BadInput, os_cause
from kronos_council.core.messages import Message, section
from kronos_council.core.text import did_you_mean

if TYPE_CHECKING:
    from pydantic import ValidationError

MAX_TOML_BYTES = 100_000


def user_path(typed: str | os.PathLike[str]) -> Path:
    """Expand `~`. Unlike `Path.expanduser`, this lets a name such as `~$draft.md` be."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with user_path(path).open("rb") as file:
            data = file.read(MAX_TOML_BYTES + 1)
        if len(data) > MAX_TOML_BYTES:
            raise BadInput(Message("settings.too_large", path=path, limit=MAX_TOML_BYTES))
        # Pasted text brings no-break spaces, which nobody can see and TOML does not allow.
        return tomllib.loads(TextIOWrapper(BytesIO(data), "utf-8-sig").read().replace("\xa0", " "))
    except OSError as error:
        raise BadInput(Message("settings.unreadable", path=path, cause=os_cause(error))) from None
    except UnicodeDecodeError:
        raise BadInput(Message("settings.not_utf8", path=path)) from None
    except tomllib.TOMLDecodeError as error:
        raise BadInput(Message("settings.not_toml", path=path, detail=str(error))) from None
    except RecursionError:
        raise BadInput(Message("settings.too_deep", path=path)) from None


def tidy_keys(table: Mapping[str, Any], where: object) -> dict[str, Any]:
    """Read `Daily-USD` as `daily_usd`."""
    tidy: dict[str, Any] = {}
    for key, value in table.items():
        name = "_".join(key.lower().replace("-", " ").split())
        if name in tidy:
            raise BadInput(Message("settings.given_twice", where=str(where), key=name))
        tidy[name] = value
    return tidy


def explain(error: "ValidationError", known_keys: Iterable[str]) -> Message:
    """The first mistake, by key. It never repeats the value, which may be a secret."""
    problems = error.errors()
    # A misspelt key also makes the right one look missing; the misspelling is the cause.
    problem = next((p for p in problems if p["type"] == "extra_forbidden"), problems[0])
    path = [part for part in problem["loc"] if isinstance(part, int) or part.isidentifier()]
    key = "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in path).lstrip(".")
    if problem["type"] == "extra_forbidden":
        typed = str(problem["loc"][-1])
        hint = did_you_mean(typed, known_keys)
        return Message("invalid.unknown_key", key=key or typed, hint=hint)
    if problem["type"] == "missing":
        return Message("invalid.missing_key", key=key)
    return Message("invalid.at", key=key, why=why_invalid(problem)) if key else why_invalid(problem)


def why_invalid(problem: Mapping[str, Any]) -> Message:
    """Word one of pydantic's errors. Our own validators raise `ValueError(Message(...))`."""
    values = problem.get("ctx", {})
    own = getattr(values.get("error"), "args", ())
    if own and isinstance(own[0], Message):
        return own[0]
    if problem["type"] == "literal_error":
        return Message("invalid.one_of", words=values["expected"].replace(" or ", ", "))
    kind = problem["type"].removesuffix("_parsing").removesuffix("_type")
    if f"needs_{kind}" in section("invalid"):
        return Message(f"invalid.needs_{kind}", **values)
    return Message("invalid.other", detail=problem["msg"].removeprefix("Value error, ").rstrip("."))
