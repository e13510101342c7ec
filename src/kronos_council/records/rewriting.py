"""Dropping the copies of deleted rows that a database keeps in its files."""

import time
from collections.abc import Callable
from typing import Literal

from sqlalchemy import Connection, text
from sqlalchemy.exc import OperationalError

from kronos_council.records.schema import PROSE

Outcome = Literal["done", "being_read", "too_large", "not_owner"]

READER_SECONDS = 3.0
# A rewrite holds up every other use, and PostgreSQL also copies all of it to its log.
SMALL_BYTES = {"sqlite": 256_000_000, "postgres": 32_000_000}

_LOCK_NOT_AVAILABLE = "55P03"
# While any of these is older than a deletion, even VACUUM FULL keeps the deleted rows.
_OLDER_SNAPSHOTS = text(
    "SELECT count(*) FROM (SELECT backend_xmin AS oldest FROM pg_stat_activity"
    " WHERE datname IS NULL OR datname = current_database()"
    " UNION ALL SELECT xmin FROM pg_replication_slots) AS snapshots"
    " WHERE age(oldest) > age(CAST(:now AS xid))"
)


def sqlite(connection: Connection, any_size: bool) -> Outcome:
    # `secure_delete` misses what a row left behind when it was moved to another page.
    run = connection.exec_driver_sql
    size = run("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
    rewrite = size.scalar_one() <= SMALL_BYTES["sqlite"] or any_size
    try:
        if rewrite:
            run("VACUUM")
    finally:  # If that has filled the disk, this frees it again.
        emptied = _empty_the_journal(connection)
    return "being_read" if not emptied else "done" if rewrite else "too_large"


def _empty_the_journal(connection: Connection) -> bool:
    run = connection.exec_driver_sql
    usual = run("PRAGMA busy_timeout").scalar_one()
    run("PRAGMA busy_timeout=200")  # A checkpoint keeps writers out while it waits.
    try:
        return _soon(lambda: not run("PRAGMA wal_checkpoint(TRUNCATE)").scalar())
    finally:
        run(f"PRAGMA busy_timeout={usual}")


def postgres(connection: Connection, any_size: bool) -> Outcome:
    run = connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql
    sizes = " + ".join(f"pg_total_relation_size('{table}')" for table in PROSE)
    run("SET lock_timeout = '2s'")  # Everyone else queues behind a rewrite that waits.
    try:
        if not any_size and run(f"SELECT {sizes}").scalar_one() > SMALL_BYTES["postgres"]:
            return "too_large"
        now = {"now": str(run("SELECT txid_current()").scalar_one() % 2**32)}
        if not _soon(lambda: not connection.scalar(_OLDER_SNAPSHOTS, now)):
            return "being_read"
        files = "SELECT " + ", ".join(f"pg_relation_filenode('{table}')" for table in PROSE)
        before = set(run(files).one())
        run(f"VACUUM FULL {', '.join(PROSE)}")  # It only warns of a table that is not ours.
        return "not_owner" if before & set(run(files).one()) else "done"
    except OperationalError as error:
        if getattr(error.orig, "sqlstate", None) != _LOCK_NOT_AVAILABLE:
            raise
        return "being_read"
    finally:
        if not connection.invalidated:
            run("RESET lock_timeout")


def _soon(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + READER_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True
