"""Reading the chair's reply, and checking its quotes against what was really said."""

import json
import re
from collections.abc import Sequence
from typing import Any

from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.text import one_line, unmarked
from kronos_council.core.turns import Turn
from kronos_council.core.verdicts import Quote, UnverifiedVerdict, Usage
from kronos_council.debate.prompts import COMPROMISE

MAX_QUOTES = 3
MIN_QUOTE_CHARACTERS = 8
_STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")
_RULING_LABEL = re.compile(r"^ruling: ", re.I)
_COMPROMISE = re.compile(f"{COMPROMISE}|절충|타협")
_DECODER = json.JSONDecoder(strict=False)


def verdict_schema(sides: Sequence[str], *, follow_up: bool) -> dict[str, Any]:
    line = {"type": "string", "minLength": 1, "maxLength": 400}
    lines = {"type": "array", "items": line, "maxItems": MAX_QUOTES}
    fields = {
        "ruling": line | {"minLength": 20},  # a small model would give just a seat's name
        "rationale": line,
        "side": {"type": "string", "enum": [*sides, COMPROMISE]},
        "conditions": lines,
        "dissent": line,
        "quotes": lines,
    } | ({"changed": {"type": "boolean"}} if follow_up else {})
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def read_verdict(reply: str, setup: DebateSetup, turns: Sequence[Turn]) -> UnverifiedVerdict | None:
    """Return None if the reply holds no ruling. The caller adds the models and the usage."""
    fields = _ruling_object(reply)
    if fields is None:
        return None
    found = [_locate(quote, setup, turns) for quote in _lines(fields.get("quotes"))]
    side = _line(fields.get("side")).casefold()
    compromise = bool(_COMPROMISE.search(side))
    changed = fields.get("changed")
    return UnverifiedVerdict(
        ruling=_RULING_LABEL.sub("", _line(fields["ruling"])),
        rationale=_line(fields.get("rationale")),
        side=None if compromise else _seat_named(side, setup),
        compromise=compromise,
        conditions=tuple(_lines(fields.get("conditions"))),
        dissent=_line(fields.get("dissent")),
        quotes=tuple(dict.fromkeys(filter(None, found)))[:MAX_QUOTES],
        dropped_quotes=found.count(None),
        changed=changed if setup.precedent and isinstance(changed, bool) else None,
        models={},
        usage=Usage(),
    )


def _ruling_object(reply: str) -> dict[str, Any] | None:
    """The first JSON object with a ruling, whatever prose or fence surrounds it."""
    for opening in re.finditer(r'\{\s*"', reply):
        try:
            value = _DECODER.raw_decode(reply, opening.start())[0]
        except (ValueError, RecursionError):
            continue
        fields = {key.lower(): field for key, field in value.items()}
        if _line(fields.get("ruling")):
            return fields
    return None


def _seat_named(side: str, setup: DebateSetup) -> str | None:
    """The one seat that `side` names, by its name or else its role."""
    names = {seat.id: {seat.id, *seat.names} for seat in setup.panel.seats}
    roles = {member.id: {member.role} for member in setup.panel.members(setup.language)}

    def seats_in(table: dict[str, set[str]]) -> list[str]:
        folded = {seat: [*map(str.casefold, words)] for seat, words in table.items()}
        return [seat for seat, words in folded.items() if side in words] or [
            seat
            for seat, words in folded.items()
            if any(re.search(rf"\b{re.escape(word)}(?![a-z0-9])", side) for word in words)
        ]

    named = seats_in(names) or seats_in(roles)
    return named[0] if len(named) == 1 else None


def _line(value: Any) -> str:
    if isinstance(value, dict):
        value = value.get("text") or value.get("quote")
    return one_line(unmarked(value)) if isinstance(value, str) else ""


def _lines(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return list(dict.fromkeys(filter(None, map(_line, items))))


def _locate(quote: str, setup: DebateSetup, turns: Sequence[Turn]) -> Quote | None:
    """Find the quote, and return the source's own words and speaker rather than the chair's."""
    anyone = "|".join(re.escape(name) for seat in setup.panel.seats for name in seat.names)
    quote = re.sub(rf'^["“]?(?:{anyone}) ?:|[-–—(] ?(?:{anyone})\)?$', "", quote)
    words = quote.translate(_STRAIGHT_QUOTES).strip("\"' .…")
    if len(words) < MIN_QUOTE_CHARACTERS:
        return None
    # Neither end may fall inside a word or a number: "lose 3" is no quote of "lose 3.5%".
    before, after = r"(?<![A-Za-z0-9])(?<!\d[.,])", r"(?![A-Za-z0-9]|'t\b|[.,]\d)"
    pattern = re.compile(rf"{before}{re.escape(words)}{after}\.?", re.I)

    def within(source: str) -> str | None:
        match = pattern.search(source.translate(_STRAIGHT_QUOTES))
        return source[match.start() : match.end()] if match else None

    for turn in turns:
        if text := within(turn.text):
            return Quote(text=text, seat=turn.seat, round=turn.round)
    for attachment in setup.attachments:
        if text := within(one_line(attachment.text)):
            return Quote(text=text, attachment=attachment.name)
    return None
