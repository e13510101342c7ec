"""Results kept between runs. One that is damaged, or that other code computed, is not found."""

import hashlib
import io
import os
import pickle
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from kronos_council.core.cache import cache_folder, replacing
from kronos_council.core.errors import SourceFailed

_PLAIN_DATA = {
    "datetime": {"date"},
    "kronos_council.core.messages": {"Message"},
    "kronos_council.core.verdicts": {"Evidence"},
    "kronos_council.evidence.blame": {"Blame"},
    "kronos_council.evidence.chains": {
        *("Argument", "Attribute", "Call", "Chain", "InstanceOf", "Operation")
    },
    "kronos_council.evidence.code.sites": {"Class", "Function", "Outline"},
    "kronos_council.evidence.conclusion": {"Conclusion"},
    "kronos_council.evidence.listing": {"Release"},
    "kronos_council.evidence.scan.results": {"Judged", "Suspect"},
}


def digest(data: bytes | str) -> bytes:
    return hashlib.sha256(data if isinstance(data, bytes) else ascii(data).encode()).digest()


def recall(*key: object) -> Any:
    """None unless `keep` was given the same key."""
    path = _path(key)
    with suppress(OSError):
        data = path.read_bytes()
        if data[:32] == digest(path.name.encode() + data[32:]):
            return unpack(data[32:])
    return None


def keep(value: object, *key: object) -> None:
    path, data = _path(key), pickle.dumps(value)
    with suppress(SourceFailed), replacing(path) as file:  # it can always be made again
        file.write(digest(path.name.encode() + data) + data)


def unpack(data: bytes) -> Any:
    return _Unpickler(io.BytesIO(data)).load()


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if name not in _PLAIN_DATA.get(module, ()):
            raise pickle.UnpicklingError(name)
        return super().find_class(module, name)


def _path(key: object) -> Path:
    return cache_folder() / "findings" / digest(f"{_this_code()} {key!r}").hex()


@cache
def _this_code() -> str:
    """Differs whenever Python does, or any file of this package."""
    files = [
        (name, (details := os.stat(f"{folder}/{name}")).st_mtime_ns, details.st_size)  # noqa: PTH116
        for folder, _, names in os.walk(Path(__file__).parents[1])
        for name in names
        if name.endswith((".py", ".toml"))
    ]
    return digest(f"{sys.version} {sorted(files)}").hex()
