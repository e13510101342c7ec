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

_PLAIN_CLASSES = ("date", "Evidence", "Message")


def digest(data: bytes | str) -> bytes:
    return hashlib.sha256(data if isinstance(data, bytes) else ascii(data).encode()).digest()


def recall(*key: object) -> Any:
    """None unless `keep` was given the same key."""
    path = _path(key)
    with suppress(OSError, pickle.UnpicklingError):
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
        """Only our own records, so that nothing in a cache is ever run."""
        if module == "datetime" or module.startswith("kronos_council."):
            cls = super().find_class(module, name)
            is_record = hasattr(cls, "__match_args__") and getattr(cls, "__module__", "") == module
            if is_record or name in _PLAIN_CLASSES:
                return cls
        raise pickle.UnpicklingError(name)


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
