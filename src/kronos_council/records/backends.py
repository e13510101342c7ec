"""Opening SQLite and PostgreSQL, and what differs between them."""

import errno
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, make_url
from sqlalchemy.exc import ArgumentError

from kronos_council.core.errors import BadInput
from kronos_council.core.messages import Message
from kronos_council.records import rewriting
from kronos_council.records.schema import PROSE

FILE_NAME = "records.sqlite3"
LOCK_SECONDS = 15

# Closing a file drops all of the process's locks on it, SQLite's too: create it once, unopened.
_creating = threading.Lock()


@dataclass(frozen=True)
class Backend:
    engine: Engine
    lock: str
    """Opens a transaction that is the only writer, in any process, until it ends."""
    overwrite: Callable[[Connection, bool], rewriting.Outcome]
    """Drops the copies of deleted rows; from a large database, only if told to."""
    after_upgrade: Sequence[str] = ()
    integrity: str = "SELECT 'ok'"
    """Reads all that is stored, and answers `ok` or names the first damage."""


def sqlite(home: Path) -> Backend:
    path = home / FILE_NAME
    with _creating:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)  # SQLite gives its journal files the same mode.
    if not (os.access(home, os.W_OK) and os.access(path, os.W_OK)):
        # SQLite would say only that it cannot open the file.
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        creator=lambda: _connect(path),
        hide_parameters=True,
    )
    return Backend(engine, "BEGIN IMMEDIATE", rewriting.sqlite, (), "PRAGMA quick_check(1)")


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(
        path, timeout=LOCK_SECONDS, isolation_level=None, check_same_thread=False
    )
    deadline = time.monotonic() + LOCK_SECONDS
    while True:
        try:
            connection.executescript(
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;"
                "PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON;"
            )
            return connection
        except sqlite3.Error as error:
            # The switch to WAL does not wait for a lock as other statements do.
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                connection.close()
                raise
            time.sleep(0.01)


def postgres(database_url: str) -> Backend:
    url = _read_url(database_url)
    patience = {"connect_timeout": "5", "tcp_user_timeout": "15000", "keepalives_idle": "10"}
    try:
        engine = create_engine(
            url.set(drivername="postgresql+psycopg", query={**patience, **url.query}),
            isolation_level="READ COMMITTED",  # A writer must see what the last one committed.
            pool_pre_ping=True,
            hide_parameters=True,
        )
    except ImportError:
        raise BadInput(Message("records.no_driver")) from None
    # The timeouts keep one frozen server from holding the lock against all the others.
    lock = (
        f"SELECT set_config('lock_timeout', '{LOCK_SECONDS}s', true),"
        f" set_config('idle_in_transaction_session_timeout', '{LOCK_SECONDS - 5}s', true),"
        f" pg_advisory_xact_lock({int.from_bytes(b'kronos')})"
    )
    # The planner's statistics would keep samples of deleted text. Setting a type drops them.
    no_samples = [
        f"ALTER TABLE {table} ALTER {column} TYPE text, ALTER {column} SET STATISTICS 0"
        for table, columns in PROSE.items()
        for column in columns
    ]
    return Backend(engine, lock, rewriting.postgres, no_samples)


def _read_url(text: str) -> URL:
    try:
        url = make_url(text.strip())
        scheme = url.drivername.lower().removesuffix("+psycopg")
        # A stray @ would turn the rest of a password into a host name, which errors repeat.
        if scheme in ("postgres", "postgresql") and "@" not in f"{url.host}{url.database}":
            return url
    except (ArgumentError, ValueError):
        pass
    raise BadInput(Message("records.bad_url"))
