"""The base of every value that crosses a layer."""

from pydantic import BaseModel, ConfigDict

KEYS_ONLY = ConfigDict(cache_strings="keys")
"""By default pydantic keeps the short strings that it parses, such as ids and topics, for good."""


class Frozen(BaseModel):
    # Schemas are built on first use, so a command pays only for the types that it touches.
    model_config = KEYS_ONLY | ConfigDict(frozen=True, defer_build=True)
