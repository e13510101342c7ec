"""What a model's name says of it."""

import re

_SMALL_BILLIONS = 10
_PARAMETERS = re.compile(r"(?<![a-z\d.])(?:(\d+)x|e)?(\d+(?:\.\d+)?)([bm])(?![a-z])", re.I)
_SMALL = re.compile(r"smollm|tiny|phi-?\d.*mini", re.I)
_THINKS = re.compile(r"think|(?<!non-)reason|\br1|qwq|gpt-oss|magistral|deep\b|nemotron", re.I)
_ANSWERS_DIRECTLY = re.compile(
    r"gpt-(3|4|5\.[1-4](?!\d|.*(pro|codex))|(5(\.\d)?-)?chat)|claude-([a-z]+-)?[1-4](?!\d)"
    r"|gemini-(1\.|2\.0|2\.5-flash-lite)|non-reasoning|deepseek-chat|command-r"
    r"|llama-?[2-4]|gemma-?[23](?!\d)|mi[sx]tral|ministral|codestral|phi-?[34]|smollm2"
    r"|qwen-?2|qwen3(?!\.).*(instruct|coder)",
    re.I,
)
# Closed models, whose servers never let reasoning into the text.
_HIDES_REASONING = re.compile(r"(^|/)(o\d|gpt-(?!oss)|claude-|gemini-|grok-)", re.I)
_ROUTER = re.compile(r"\bauto\b|router", re.I)


def is_small(name: str, *, local: bool) -> bool:
    """By the size in its name: `8b`, `135M`, `8x7B`, `E4B`. With none, by where it runs."""
    billions = [
        int(experts or 1) * float(count) / (1000 if unit in "mM" else 1)
        for experts, count, unit in _PARAMETERS.findall(name)
        if unit in "bB" or float(count) >= 50  # `1M` is a context length
    ]
    return max(billions) < _SMALL_BILLIONS if billions else local or bool(_SMALL.search(name))


def always_thinks(name: str) -> bool:
    return bool(_THINKS.search(name))


def answers_directly(name: str) -> bool:
    return not always_thinks(name) and bool(_ANSWERS_DIRECTLY.search(name))


def hides_reasoning(name: str) -> bool:
    return bool(_HIDES_REASONING.search(name))


def one_reply_tells(name: str) -> bool:
    """Not so of a router, whose next reply may be another model's, nor of a closed model."""
    return not (hides_reasoning(name) or _ROUTER.search(name))
