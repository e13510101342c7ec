"""Runs queries off the event loop, and commits the writes that are waiting as one group."""

import asyncio
import threading
import time
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable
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
_Awaited = Future[Any] | asyncio.Future[Any]
_Write = tuple[Job[Any], _Awaited]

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
        self._waiting: list[_Write] = []
        self._queueing = threading.Lock()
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
        future: asyncio.Future[T] = asyncio.Future()
        self._queue(job, future)
        return await future

    def submit(self, job: Job[T]) -> Future[T]:
        """`write`, for callers that run no event loop or cannot wait."""
        future: Future[T] = Future()
        self._queue(job, future)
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

    def _queue(self, job: Job[Any], future: _Awaited) -> None:
        with self._queueing:
            if not self._waiting:
                self._writer.submit(self._write_waiting)
            self._waiting.append((job, future))

    def _write_waiting(self) -> None:
        with self._queueing:
            writes, self._waiting = self._waiting, []
        for start in range(0, len(writes), _GROUP):
            self._commit(writes[start : start + _GROUP])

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
        _deliver(zip((future for _, future in group), answers, strict=True))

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


def _deliver(answers: Iterable[tuple[_Awaited, Any]]) -> None:
    """Each event loop is woken once for all of its answers."""
    by_loop = defaultdict(list)
    for future, answer in answers:
        loop = future.get_loop() if isinstance(future, asyncio.Future) else None
        by_loop[loop].append((future, answer))
    _resolve(by_loop.pop(None, []))
    for loop, its_answers in by_loop.items():
        assert loop
        with suppress(RuntimeError):  # It has closed.
            loop.call_soon_threadsafe(_resolve, its_answers)


def _resolve(answers: Iterable[tuple[_Awaited, Any]]) -> None:
    for future, answer in answers:
        if future.cancelled():
            continue
        if isinstance(answer, Exception):
            future.set_exception(answer)
        else:
            future.set_result(answer)
