"""Room for deep calls.

CPython keeps its frames in blocks of 16 kB, and asks the system for one, and gives it back, each
time that a call crosses an edge. For the reader that was a quarter of its time.
"""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_SLOTS = 2**16


def with_room(function: Callable[P, T]) -> Callable[P, T]:
    """A frame this large gets a block of twice its size, whose other half serves all it calls."""

    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        return function(*args, **kwargs)

    call.__code__ = call.__code__.replace(co_stacksize=_SLOTS)
    return wraps(function)(call)
