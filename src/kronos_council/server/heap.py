"""Handing freed memory back to the system.

glibc keeps the gaps in its heap, so a busy server's size creeps up though it holds no more.
"""

import ctypes
import sys

TRIM_SECONDS = 10
_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None


async def trim() -> None:
    if malloc_trim := getattr(_LIBC, "malloc_trim", None):  # musl has none
        malloc_trim(0)
