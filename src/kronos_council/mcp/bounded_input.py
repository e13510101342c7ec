"""A limit on each message from the client. The SDK would read a line of any length."""

import io
import os
import sys
from typing import Any

from kronos_council.core.errors import BadInput
from kronos_council.core.messages import Message

MAX_MESSAGE_BYTES = 64_000_000


class _BoundedLines(io.RawIOBase):
    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._line_bytes = descriptor, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = os.read(self._descriptor, len(buffer))
        first, *others = data.split(b"\n")
        self._line_bytes += len(first)
        if self._line_bytes > MAX_MESSAGE_BYTES:
            raise BadInput(Message("mcp.message_too_large", limit=MAX_MESSAGE_BYTES))
        if others:
            self._line_bytes = len(others[-1])
        buffer[: len(data)] = data
        return len(data)


def bound_stdin() -> None:
    """Reading `sys.stdin` then raises `BadInput` at a line that is too long."""
    sys.stdin = io.TextIOWrapper(io.BufferedReader(_BoundedLines(os.dup(0))))
    # As the SDK does for a plain stdin, so that no child process can take the client's messages.
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
