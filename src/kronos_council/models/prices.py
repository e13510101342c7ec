"""List prices and context sizes, from genai-prices."""

import json
import re
from contextlib import suppress
from datetime import date
from functools import lru_cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from kronos_council.core.cache import cache_folder
from kronos_council.core.model import Price

_SAMPLE = 1000  # tokens: small enough to fall in every model's first price tier


def listed(model: str, provider: str | None) -> tuple[Price | None, int | None]:
    """The model's price and context size, each None if it is not known."""
    rates, context = _remembered(model, provider, date.today())
    return Price(*rates) if rates else None, context


@lru_cache(maxsize=256)
def _remembered(model: str, provider: str | None, today: date) -> Any:
    """Loading the table takes longer than a model's first token, so keep each day's answer."""
    table = find_spec("genai_prices")
    assert table and table.origin
    edition = f"{today} {[Path(file).stat().st_mtime for file in (table.origin, __file__)]}"
    name = sha256(f"{provider}:{model}".encode(errors="replace")).hexdigest()[:24]
    file = cache_folder() / "prices" / f"{name}.json"
    with suppress(OSError, ValueError, KeyError):
        return json.loads(file.read_bytes())[edition]
    answer = _look_up(model, provider)
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps({edition: answer}))
    return answer


def _look_up(model: str, provider: str | None) -> tuple[list[float] | None, int | None]:
    from genai_prices import Usage, calc_price

    samples = (
        Usage(input_tokens=_SAMPLE),
        Usage(output_tokens=_SAMPLE),
        Usage(input_tokens=_SAMPLE, cache_read_tokens=_SAMPLE),
        Usage(input_tokens=_SAMPLE, cache_write_tokens=_SAMPLE),
    )
    try:
        quotes = [calc_price(sample, model, provider_id=provider) for sample in samples]
    except LookupError:
        return None, None
    match = quotes[0].model
    # Deployments and self-hosted models are named freely, so a resemblance is not a price.
    exact = re.fullmatch(rf"{re.escape(match.id)}(-[\d-]{{8,10}})?", model, re.I)
    if provider in (None, "azure") and not exact:
        return None, None
    rates = [float(quote.total_price * 1_000_000 / _SAMPLE) for quote in quotes]
    # An entry with no rates is a gap in the table unless the name says that it is free.
    return rates if any(rates) or model.endswith(":free") else None, match.context_window
