"""Runs queries off the event loop, and commits the writes that are waiting as one group."""

import asyncio
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import Connection
from sqlalchemy.exc import DataError, DBAPIError, IntegrityError, OperationalError, SQLAlchemyError

from kronos_council.core.errors import KronosError, StoreFailed, os_cause
from kronos_council.core.messages import Message
from kronos_council.core.text import one_line
from kronos_council.records import backends, erasure, forks, rewriting, schema

T = TypeVar("T")
Job = Callable[[Connection], T]
_Write = tuple[Job[Any], Future[Any]]

_GROUP = 200


class Unreachable(StoreFailed):
    """The database is away, locked or full, so the same job may succeed later."""


class Database:
    """Belongs to no event loop. Opens on first use.

    Writes run in the order given, alone among all processes, and whether or not anyone still
    awaits them. A job may raise a `KronosError` as its answer: what it wrote before then stands.
    """

    def __init__(
        self, home: Path, url: str | None = None, clock: Callable[[], float] = time.time
    ) -> None:
        self._home, self._url, self.clock = home, url, clock
        self._backend: backends.Backend | None = None
        self._opening = threading.Lock()
        self._waiting: deque[_Write] = deque()
        self._writer = ThreadPoolExecutor(1, "kronos-write")
        self._readers = ThreadPoolExecutor(4, "kronos-read")

    async def read(self, job: Job[T]) -> T:
        return await asyncio.wrap_future(self._readers.submit(self.read_here, job))

    def read_here(self, job: Job[T]) -> T:
        """Blocks: for threads that run no event loop."""
        try:
            with forks.no_fork(), self._open().engine.connect() as connection:
                return job(connection)
        except (SQLAlchemyError, OSError) as error:
            raise self._explain(error) from None

    async def write(self, job: Job[T]) -> T:
        return await asyncio.wrap_future(self.submit(job))

    def submit(self, job: Job[T]) -> Future[T]:
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()  # From here on it cannot be cancelled.
        self._waiting.append((job, future))
        self._writer.submit(self._write_waiting)
        return future

    async def overwrite(self, *, any_size: bool) -> rewriting.Outcome:
        """Drop the copies of deleted rows. A large database is slow to rewrite."""
        return await self.read(lambda connection: self._open().overwrite(connection, any_size))

    async def verify(self) -> None:
        """Raise `StoreFailed` if any part is damaged, which other work may not touch for long."""
        found = await self.read(lambda c: c.exec_driver_sql(self._open().integrity).scalar())
        if found != "ok":
            path = self._home / backends.FILE_NAME
            raise StoreFailed(Message("records.damaged", path=path, cause=one_line(str(found))))

    async def close(self) -> None:
        """Finish the waiting writes and drop the connections. A later use opens new ones."""
        if self._backend:
            await asyncio.wrap_future(
                self._writer.submit(forks.no_fork()(self._backend.engine.dispose))
            )

    def _open(self) -> backends.Backend:
        if self._backend:
            return self._backend
        backend = backends.postgres(self._url) if self._url else backends.sqlite(self._home)
        try:
            # Connecting comes before the lock, so that callers do not time out one by one.
            with backend.engine.connect() as connection, self._opening:
                if not self._backend and schema.revision_of(connection) != schema.REVISIONS[-1]:
                    connection.exec_driver_sql(backend.lock)
                    is_first = schema.bring_up_to_date(connection) == "0001"
                    has_erased = is_first and erasure.erase_leftovers(connection, self.clock())
                    for statement in backend.after_upgrade:
                        connection.exec_driver_sql(statement)
                    connection.commit()
                    if has_erased:
                        with suppress(OperationalError):  # The next erasure tries again.
                            backend.overwrite(connection, False)
                if not self._backend:
                    self._backend = backend
                    forks.close_before_forks(backend.engine)
                    weakref.finalize(self, backend.engine.dispose)
                return self._backend
        finally:
            if self._backend is not backend:
                backend.engine.dispose()

    def _write_waiting(self) -> None:
        if group := [self._waiting.popleft() for _ in range(min(len(self._waiting), _GROUP))]:
            self._commit(group)

    def _commit(self, group: list[_Write]) -> None:
        answers: list[Any] = []
        in_a_job = False
        try:
            with forks.no_fork(), (backend := self._open()).engine.begin() as connection:
                connection.exec_driver_sql(backend.lock)
                in_a_job = True
                answers = [_answer(job, connection) for job, _ in group]
                in_a_job = False
        except Exception as error:
            if in_a_job and len(group) > 1 and not isinstance(error, OperationalError):
                for write in group:  # One job is at fault, and must not take the others with it.
                    self._commit([write])
                return
            answers = [self._explain(error) for _ in group]
        for (_, future), answer in zip(group, answers, strict=True):
            if isinstance(answer, Exception):
                future.set_exception(answer)
            else:
                future.set_result(answer)

    def _explain(self, error: Exception) -> Exception:
        if not isinstance(error, SQLAlchemyError | OSError):
            return error
        first = error.orig if isinstance(error, DBAPIError) else error
        cause = one_line(str(first).partition("\n")[0]).rstrip(".")
        kind = StoreFailed if isinstance(error, IntegrityError | DataError) else Unreachable
        if self._url:
            return kind(Message("records.postgres_failed", cause=cause))
        path = self._home / backends.FILE_NAME
        cause_worded = os_cause(error) if isinstance(error, OSError) else cause
        return kind(Message("records.sqlite_failed", path=path, cause=cause_worded))


def _answer(job: Job[T], connection: Connection) -> T | KronosError:
    try:
        return job(connection)
    except KronosError as error:
        return error
