"""No connection crosses a fork.

A child that inherits an open SQLite file believes that it holds its parent's locks. When the parent
exits it deletes the journal, and all that the child writes is lost. PostgreSQL's connections would
have two processes on one socket. So a fork waits for the queries under way, and closes them all.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakSet

from sqlalchemy import Engine


class _Gate:
    def __init__(self) -> None:
        self.engines: WeakSet[Engine] = WeakSet()
        self.reset()

    def reset(self) -> None:
        self._changed = threading.Condition()
        self._inside, self._forking = 0, False

    @contextmanager
    def no_fork(self) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: not self._forking)
            self._inside += 1
        try:
            yield
        finally:
            with self._changed:
                self._inside -= 1
                self._changed.notify_all()

    def close(self) -> None:
        self._changed.acquire()
        self._forking = True
        self._changed.wait_for(lambda: not self._inside)
        for engine in self.engines:
            engine.dispose()

    def open(self) -> None:
        self._forking = False
        self._changed.notify_all()
        self._changed.release()


_gate = _Gate()
no_fork, close_before_forks = _gate.no_fork, _gate.engines.add

if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_gate.close, after_in_parent=_gate.open, after_in_child=_gate.reset)
