"""Finding the one ruling in the chair's reply, whatever surrounds it and however it is escaped."""

import json
import re
from collections.abc import Iterator
from typing import Any

_DECODER = json.JSONDecoder(strict=False)
_OPENING = re.compile(r'\{\s*"')
_RULING_KEY = re.compile(r'(?<!\\)"ruling"\s*:', re.I)
_LOOSE_RULING_KEY = re.compile(r"[{,]\s*['“‘]ruling['”’]\s*:|\{\s*ruling\s*:", re.I)
_WORD = re.compile(r"[^\W_]+")
_CLOSED = re.compile(r"\}\s*(?:```\s*)?$")
# An escape as JSON means it, or else a backslash that was meant as one: `\d`, or TeX's `\times`.
_BACKSLASH = re.compile(
    r"(\\[nt](?:\\t)+|"
    r"\\(?!(?:times|theta|tau|rho|nabla|rightarrow)\b|text\{|neq )"
    r"[\"\\/nrt]|\\u[0-9a-fA-F]{4})|\\'?"
)

# In `C:\Users\name`, the step that JSON has no escape for shows that none of them is one.
_WINDOWS_PATH = re.compile(r"\b[A-Z]:(?:\\\w[\w.-]*)+")
_NO_ESCAPE = re.compile(r"\\(?![nrt]|u[0-9a-fA-F]{4})")


def ruling_object(reply: str) -> dict[str, Any] | None:
    """None if there is no ruling, or more than one: a draft is never told from it by position."""
    reply = _WINDOWS_PATH.sub(_escaped_path, reply)
    reply = _BACKSLASH.sub(lambda match: match[1] or match[0][1:] or "\\\\", reply)
    rulings = list(_rulings(reply))
    if not rulings:
        rulings = list(_repaired(reply))
    whole = len(rulings) == len(_RULING_KEY.findall(reply))
    # One that is not even JSON is a second ruling too, unless it is code within the first.
    within = _LOOSE_RULING_KEY.findall(json.dumps(rulings, ensure_ascii=False))
    whole &= len(_LOOSE_RULING_KEY.findall(reply)) <= len(within)
    return rulings[0] if rulings and whole and all(r == rulings[0] for r in rulings) else None


def _escaped_path(path: re.Match[str]) -> str:
    return path[0].replace("\\", "\\\\") if _NO_ESCAPE.search(path[0]) else path[0]


def _rulings(reply: str) -> Iterator[dict[str, Any]]:
    for opening in _OPENING.finditer(reply):
        try:
            value = _DECODER.raw_decode(reply, opening.start())[0]
        except (ValueError, RecursionError):
            continue
        if "ruling" in (fields := {key.lower(): field for key, field in value.items()}):
            yield fields


def _repaired(reply: str) -> Iterator[dict[str, Any]]:
    """A repair is taken only if it loses no word, and a reply that was cut short gets none."""
    if not (opening := _OPENING.search(reply)) or not _CLOSED.search(reply):
        return
    from json_repair import repair_json

    broken = reply[opening.start() : reply.rindex("}") + 1]
    try:
        repaired = repair_json(broken, ensure_ascii=False)
    except (ValueError, RecursionError):
        return
    if _WORD.findall(repaired.replace("\\n", "\n")) == _WORD.findall(broken.replace("\\n", "\n")):
        yield from _rulings(repaired)
