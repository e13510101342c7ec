"""Which parts of a verdict the chair is asked for, and their JSON schema."""

from collections.abc import Mapping, Sequence
from typing import Any, get_args

from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.verdicts import Decision, Severity
from kronos_council.debate.calls import Call
from kronos_council.debate.framing import Kind, has_work_to_review, options_in

COMPROMISE = "compromise"
MAX_QUOTES = 3


def fields_for(call: Call, setup: DebateSetup, kind: Kind) -> list[str]:
    """In the order that they are written: a review's ruling follows from its concerns."""
    full, strong = call.purpose == "ruling", not call.traits.small
    decides = strong or kind in ("yes-no", "review")  # `--fail-on` must not rest on our guess
    chooses = strong and kind in ("choice", "other")
    picks = not strong and kind == "choice" and len(options_in(setup.topic)) > 1
    applies = {
        "concerns": full and strong and has_work_to_review(setup),
        "ruling": True,
        "decision": decides,
        "choice": picks or (chooses and not full),
        "rationale": full,
        "options": full and chooses,
        "answer": full and strong,
        "conditions": full and strong and kind not in ("how", "term"),
        "dissent": full,
        "questions": full and strong and kind != "term",
        # A small model names a side that its own decision or choice contradicts.
        "side": (full and strong) or not (picks or kind in ("yes-no", "review")),
        "quotes": full,
        "changed": full and bool(setup.precedent),
    }
    return [field for field, asked in applies.items() if asked]


def schema_of(
    fields: Sequence[str], topic: str, names: Sequence[str], small: bool, ruling_opens: str = ""
) -> dict[str, Any]:
    text = {"type": "string"}
    # Bounds keep a local model from rambling, or from giving just a seat's name as its ruling.
    line = text | {"minLength": 20, "maxLength": 400 if small else 800}
    decisions = ["yes", "no"] if small else [*get_args(Decision), "none"]
    severity = text | {"enum": list(get_args(Severity))}
    lines = _list(line) | {"maxItems": MAX_QUOTES}
    flag = {"type": "boolean"}
    every = {
        "concerns": _list(
            _object({"quote": text, "text": text, "severity": severity, "fix": text})
        ),
        "ruling": text | {"pattern": f'^{ruling_opens}[^"\\\\\\n]{{8,300}}$'}
        if ruling_opens
        else line,
        "decision": text | {"enum": decisions},
        "choice": text | {"enum": options_in(topic)} if small else text,
        "rationale": line,
        "options": _list(_object({"name": text, "text": text, "chosen": flag})),
        "answer": text,
        "conditions": lines,
        "dissent": line if small else line | {"minLength": 0},
        "questions": lines,
        "side": text | {"enum": [*names] if small else [*names, COMPROMISE]},
        "quotes": lines | {"maxItems": 1} if small else lines,
        "changed": flag,
    }
    return _object({field: every[field] for field in fields})


def _list(item: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": item}


def _object(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }
