"""The tables. A change here needs a migration, and its revision added to `REVISIONS`.

Times are seconds since 1970. The guards count money in whole millionths of a dollar.
"""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Connection,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    inspect,
    select,
)

from kronos_council.core.errors import StoreFailed
from kronos_council.core.messages import Message

REVISIONS = ("0001", "0002")

metadata = MetaData()


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _count(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, server_default="0")


def _debate() -> Column[str]:
    return Column("debate", Text, ForeignKey("debates.id", ondelete="CASCADE"), primary_key=True)


debates = Table(
    "debates",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    _required("created", Double),
    _required("updated", Double),
    Column("expires", Double, index=True),
    Column("visitor", Text),
    Column("state", Text, nullable=False, index=True),
    _required("last_seq", Integer),
    _required("label", Text),
    _required("language", Text),
    Column("cost_usd", Double),
    _required("topic", Text),
    Column("ruling", Text),
    _required("folded_topic", Text),
    _required("folded_ruling", Text),
    Column("follows", Text, index=True),
    _count("redactions", Integer),
    Index("ix_debates_visitor", "visitor", "number"),
)
# Apart from `debates`, so that history never reads past an attachment.
setups = Table("motions", metadata, _debate(), _required("body", Text))
events = Table(
    "events",
    metadata,
    _debate(),
    Column("seq", Integer, primary_key=True),
    _required("body", Text),
)
held_turns = Table(
    "held_turns",
    metadata,
    _debate(),
    Column("round", Integer, primary_key=True),
    Column("seat", Text, primary_key=True),
    _required("text", Text),
)
# For a day after a debate is deleted: its place in the history, and how far its erasure has come.
erased = Table(
    "erased",
    metadata,
    Column("id", Text, primary_key=True),
    _required("number", Integer),
    _required("at", Double),
    _required("affected", Text),
    _required("overwritten", Boolean),
)
# Values that all servers share: secrets and the kill switch.
shared = Table("shared", metadata, Column("name", Text, primary_key=True), _required("value", Text))

leases = Table(
    "leases",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("token", Text, nullable=False, unique=True),
    Column("debate", Text, nullable=False, unique=True),
    _required("machine", Text),
    _required("pid", Integer),
    _required("reserved", BigInteger),
    _required("slots", BigInteger),
    _required("queued", Boolean),
    _required("stop", Boolean),
    _required("expires", Double),
    _required("watched", Double),
    Column("network", Text),
    # All that the debate can have used so far: what it is charged if its process dies.
    _count("spent", BigInteger),
    _count("input_tokens", BigInteger),
    _count("output_tokens", BigInteger),
)
ledger = Table(
    "ledger",
    metadata,
    Column("account", Text, primary_key=True),
    Column("day", Text, primary_key=True),
    _required("debates", Integer),
    _required("spent", BigInteger),
    _required("input_tokens", BigInteger),
    _required("output_tokens", BigInteger),
)
# The last hour's admissions of visitors.
arrivals = Table(
    "arrivals",
    metadata,
    Column("at", Double, nullable=False, index=True),
    Column("visitor", Text, nullable=False, index=True),
    Column("network", Text, nullable=False, index=True),
    _required("resumed", Boolean),
)

PROSE = {
    "debates": ("topic", "ruling", "folded_topic", "folded_ruling"),
    "motions": ("body",),
    "events": ("body",),
    "held_turns": ("text",),
}
"""The columns that hold what users and models wrote."""

_version = Table("alembic_version", MetaData(), Column("version_num", Text, primary_key=True))


def revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table(_version.name):
        return None
    found: str | None = connection.scalar(select(_version.c.version_num))
    return found


def bring_up_to_date(connection: Connection) -> str | None:
    """Return the revision that it had. Call this under the write lock.

    A new database is made without importing Alembic.
    """
    found = revision_of(connection)
    if found is None:
        metadata.create_all(connection, checkfirst=False)
        _version.create(connection, checkfirst=True)
        connection.execute(_version.insert(), {"version_num": REVISIONS[-1]})
    elif found not in REVISIONS:
        raise StoreFailed(Message("records.newer", found=found, known=REVISIONS[-1]))
    elif found != REVISIONS[-1]:
        migrate(connection)
    return found


def migrate(connection: Connection) -> None:
    from alembic.command import upgrade
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "kronos_council.records:migrations")
    upgrade(config, "head")
