"""Turning the chair's fields into a verdict, with each quote checked against its source."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any, get_args

from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.text import one_line, unmarked
from kronos_council.core.turns import Turn
from kronos_council.core.verdicts import (
    Concern,
    Decision,
    Option,
    Quote,
    Severity,
    UnverifiedVerdict,
    Usage,
)
from kronos_council.debate.chair_json import ruling_object
from kronos_council.debate.clean_up import markdown
from kronos_council.debate.quotes import Files, in_turns
from kronos_council.debate.verdict_schema import COMPROMISE, MAX_QUOTES

_RULING_LABEL = re.compile(r"^ruling: ", re.I)
_COMPROMISE = re.compile(f"^(?:an? )?{COMPROMISE}|^절충|^타협")
_PLAIN_NO = re.compile(r"\**(?:no|아니[요오])\**(?:\.(?! ?\d+ )|[,!:;]| ?[—–]| - |$)", re.I)
_PLAIN_YES = re.compile(r"\**yes\**(?:[.!]|$)", re.I)
_YES = re.compile(r"\**(?:yes\b|[네예][,.!])", re.I)
_ADVISES_AGAINST = re.compile(r"^You should(?: not| never|n['’]t)\b|(?:마세요|마십시오)\W*$", re.I)
_ESCAPED_DOLLAR = re.compile(r"(`[^`]*`)|\\(?=\$\d)")
_SIDE_FILLER = re.compile(r", not .*|\b(?:the|sides?|with)\b|['’]s\b|의? ?(?:편|손)$")
_SEVERITIES: dict[str, Severity] = {name: name for name in get_args(Severity)} | {
    **dict.fromkeys(("blocking", "critical", "치명적", "차단"), "blocker"),
    **dict.fromkeys(("low", "nit", "info", "경미", "사소"), "minor"),
}
_DECISIONS: dict[str, Decision] = {name: name for name in get_args(Decision)} | {
    **dict.fromkeys(("true", "예", "네"), "yes"),
    **dict.fromkeys(("false", "아니요", "아니오"), "no"),
    "조건부": "conditional",
}


def read_verdict(
    reply: str, setup: DebateSetup, turns: Sequence[Turn], files: Files
) -> UnverifiedVerdict | None:
    """None if the reply holds no usable ruling. The caller adds the models and the usage."""
    fields = ruling_object(reply) or {}
    ruling = _RULING_LABEL.sub("", _line(fields.get("ruling")))
    names = {name for seat in setup.panel.seats for name in seat.names}
    decision = _decision(fields)
    advises_a_seat = ruling.partition(" should ")[0] in names and " should " in ruling
    if not ruling or advises_a_seat or (decision == "no" and _YES.match(ruling)):
        return None
    quotes = [_unattributed(quote, names) for quote in _lines(fields.get("quotes"))]
    found = [files.find(quote) or in_turns(quote, turns) for quote in quotes]
    concerns, misplaced = _concerns(fields.get("concerns"), files)
    side, changed = _side(fields, setup), fields.get("changed")
    return UnverifiedVerdict(
        ruling=ruling,
        rationale=_line(fields.get("rationale")),
        answer=_markdown(fields.get("answer")),
        decision=decision,
        options=_options(fields.get("options")),
        concerns=concerns,
        reviewed=bool(concerns) or fields.get("concerns") == [],
        questions=tuple(_lines(fields.get("questions"))),
        side=None if side == COMPROMISE else side,
        compromise=side == COMPROMISE and decision not in ("yes", "no"),
        conditions=tuple(_lines(fields.get("conditions"))),
        dissent=_line(fields.get("dissent")),
        quotes=tuple(dict.fromkeys(filter(None, found)))[:MAX_QUOTES],
        dropped_quotes=found.count(None) + (misplaced if setup.attachments else 0),
        changed=changed if setup.precedent and isinstance(changed, bool) else None,
        models={},
        usage=Usage(),
    )


def has_doubtful_yes(verdict: UnverifiedVerdict) -> bool:
    """A small model may say yes to anything. Yet this is no proof of a no: "Is it dangerous?"."""
    return verdict.decision == "yes" and bool(_ADVISES_AGAINST.search(verdict.ruling))


def agree(reply: str, second_reply: str, setup: DebateSetup) -> bool | None:
    """Compare by the firmest thing that both readings give. None if they give none in common."""
    first, second = ruling_object(reply) or {}, ruling_object(second_reply) or {}
    options, choice = _options(first.get("options")), _line(second.get("choice"))
    if choice and any(option.chosen for option in options):
        return max(options, key=lambda option: _likeness(option.name, choice)).chosen
    for pair in ({_line(first.get("choice")), choice}, {_decision(first), _decision(second)}):
        if all(pair):
            return len(pair) == 1
    sides = {_side(first, setup), _side(second, setup)}
    # A compromise that leans to one seat does not contradict that seat's win.
    return None if None in sides or (len(sides) > 1 and COMPROMISE in sides) else len(sides) == 1


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one.casefold(), other.casefold()).ratio()


def _decision(fields: dict[str, Any]) -> Decision | None:
    """What the ruling says in plain words outranks the field."""
    ruling, given = _line(fields.get("ruling")), _keyword(fields.get("decision"))
    if _PLAIN_NO.match(ruling):
        return "no"
    return _DECISIONS.get(given) or ("yes" if _PLAIN_YES.match(ruling) else None)


def _keyword(value: Any) -> str:
    """What was meant as one of a few words, where the server did not hold the model to them."""
    return str(value).lower().strip(" .!*")


def _side(fields: dict[str, Any], setup: DebateSetup) -> str | None:
    """A compromise, or the one seat that the field names and says nothing else about."""
    side = _line(fields.get("side")).casefold()
    if _COMPROMISE.search(side):
        return COMPROMISE
    said, named = set(re.findall(r"\w+", _SIDE_FILLER.sub(" ", side))), []
    for seat, member in zip(setup.panel.seats, setup.panel.members(setup.language), strict=True):
        own = re.findall(r"\w+", " ".join([seat.id, member.role, *seat.names]).casefold())
        if side in map(str.casefold, seat.names):
            return seat.id
        if said and said <= set(own):
            named.append(seat.id)
    return named[0] if len(named) == 1 else None


def _options(value: Any) -> tuple[Option, ...]:
    options = tuple(
        Option(name=name, text=_line(item.get("text")), chosen=item.get("chosen") is True)
        for item in _items(value)
        if isinstance(item, dict) and (name := _line(item.get("name")))
    )
    return options if len(options) > 1 else ()


def _concerns(value: Any, files: Files) -> tuple[tuple[Concern, ...], int]:
    """And how many of their quotes are in no file. A concern stands without its quote."""
    concerns, misplaced = [], 0
    for item in _items(value):
        fields = item if isinstance(item, dict) else {}
        # Under a key of the model's own choosing, such as "issue", it must still be heard.
        others = (text for key, text in fields.items() if key not in ("severity", "quote", "fix"))
        if text := _line(fields.get("text")) or " ".join(_lines([*others])) or _line(item):
            words = _line(fields.get("quote"))
            quote: Quote | None = files.find(words)
            misplaced += bool(words) and not quote
            # An unknown severity must not slip past `--fail-on major`.
            severity = _SEVERITIES.get(_keyword(fields.get("severity")), "major")
            fix = _markdown(fields.get("fix"))
            concerns.append(Concern(severity=severity, text=text, fix=fix, quote=quote))
    concerns.sort(key=lambda concern: get_args(Severity).index(concern.severity))
    return tuple(dict.fromkeys(concerns)), misplaced


def _unattributed(quote: str, names: set[str]) -> str:
    anyone = "|".join(map(re.escape, sorted(names)))
    return re.sub(rf'^["“]?(?:{anyone}) ?:|[-–—(] ?(?:{anyone})\)?$', "", quote)


def _line(value: Any) -> str:
    if isinstance(value, dict):
        value = value.get("text") or value.get("quote")
    return _ESCAPED_DOLLAR.sub(r"\1", one_line(unmarked(value))) if isinstance(value, str) else ""


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _lines(value: Any) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_line, _items(value)))))


def _markdown(value: Any) -> str:
    return markdown("\n".join(part for part in _items(value) if isinstance(part, str)))
