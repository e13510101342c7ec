"""What a model's name says of it."""

import re

_SMALL_BILLIONS = 10
_PARAMETERS = re.compile(r"(?<![a-z\d.])(?:(\d+)x|e)?(\d+(?:\.\d+)?)([bm])(?![a-z])", re.I)
_SMALL = re.compile(r"smollm|tiny|phi-?\d.*mini", re.I)
# Models that think unless told not to. Any other is given room once it is seen to think.
_REASONS = re.compile(
    r"(^|/)o\d|gpt-5(?![.\d]|-chat)|gpt-oss|gemini-(2\.5|[3-9])|claude-([a-z]+-)?[5-9]"
    r"|deepseek-r|qwq|qwen3(?!.*(instruct|coder))|magistral|think|reason",
    re.I,
)


def is_small(name: str, *, local: bool) -> bool:
    """By the size in its name: `8b`, `135M`, `8x7B`, `E4B`. With none, by where it runs."""
    billions = [
        int(experts or 1) * float(count) / (1000 if unit in "mM" else 1)
        for experts, count, unit in _PARAMETERS.findall(name)
        if unit in "bB" or float(count) >= 50  # `1M` is a context length
    ]
    return max(billions) < _SMALL_BILLIONS if billions else local or bool(_SMALL.search(name))


def reasons(name: str, effort: str | None) -> bool:
    return bool(_REASONS.search(name)) or effort not in (None, "none")
