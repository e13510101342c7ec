"""Sharing work with a second core, in a copy of this process."""

import os
import pickle
import signal
import stat
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from typing import NoReturn, TypeVar

T = TypeVar("T")
R = TypeVar("R")

is_a_command = ContextVar("is_a_command", default=False)
"""Another program's process is not ours to copy, or to tune."""
_is_sharing = ContextVar("is_sharing", default=False)
_MAX_OFFERED = 256
_OPEN_FILES = Path("/proc/self/fd")


def shared_out(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """The result for each item. This process does the first, and any that the copy failed in."""
    results = _with_a_copy(work, items) if items[1:] and _can_fork() else {}
    return [results[at] if at in results else work(item) for at, item in enumerate(items)]


def _can_fork() -> bool:
    if sys.platform != "linux":  # elsewhere the system's own libraries do not survive it
        return False
    is_alone = threading.active_count() == 1 and not _is_sharing.get()
    return is_a_command.get() and is_alone and len(os.sched_getaffinity(0)) > 1


def _with_a_copy(work: Callable[[T], R], items: Sequence[T]) -> dict[int, R]:
    """Each takes its next item's number from one pipe."""
    (tickets, offering), (receiving, sending) = os.pipe(), os.pipe()
    os.write(offering, bytes(range(1, min(len(items), _MAX_OFFERED))))
    os.close(offering)

    def taken() -> Iterator[tuple[int, R]]:
        while ticket := os.read(tickets, 1):
            yield ticket[0], work(items[ticket[0]])

    copy, allowed = -1, _is_sharing.set(True)
    try:
        with suppress(OSError):
            positions = dict(_files_being_read())
            copy = os.fork()
        if copy == 0:
            os.close(receiving)
            _send_and_end(positions, taken(), sending)
        os.close(sending)
        results = {0: work(items[0]), **dict(taken())}
        with open(receiving, "rb", closefd=False) as pipe, suppress(EOFError, pickle.PickleError):
            results |= pickle.load(pipe)
        return results
    finally:
        _is_sharing.reset(allowed)
        os.close(tickets)
        os.close(receiving)
        if copy > 0:
            with suppress(OSError):
                os.kill(copy, signal.SIGKILL)
                os.waitpid(copy, 0)


def _files_being_read() -> Iterator[tuple[int, int]]:
    for link in _OPEN_FILES.iterdir():
        if link.is_file() and not link.lstat().st_mode & stat.S_IWUSR:
            yield int(link.name), os.lseek(int(link.name), 0, os.SEEK_CUR)


def _send_and_end(
    positions: dict[int, int], results: Iterator[tuple[int, R]], sending: int
) -> NoReturn:
    try:
        for file, position in positions.items():  # or both would move one position in it
            os.dup2(os.open(_OPEN_FILES / str(file), os.O_RDONLY), file)
            os.lseek(file, position, os.SEEK_SET)
        with open(sending, "wb") as pipe:
            pipe.write(pickle.dumps(dict(results)))
    finally:
        os._exit(0)
