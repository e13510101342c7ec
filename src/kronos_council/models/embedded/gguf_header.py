"""The one fact that is needed from a GGUF file before the engine loads it."""

import re
from pathlib import Path

from kronos_council.core.messages import Message

# The key, its type (a 32- or 64-bit integer), and the value. gguf.GGUFReader would take seconds
# to walk the vocabulary, which comes after it.
_CONTEXT_LENGTH = re.compile(rb"\.context_length[\x04\x05\x0a]\0\0\0(.{4})", re.DOTALL)


def trained_context(path: Path) -> int | None:
    """Raise ValueError if this is no GGUF file."""
    with path.open("rb") as file:
        header = file.read(1 << 20)
    if not header.startswith(b"GGUF"):
        raise ValueError(Message("embedded.not_gguf"))
    found = _CONTEXT_LENGTH.search(header)
    return int.from_bytes(found[1], "little") if found else None
