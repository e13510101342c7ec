"""Follow-ups know the debate before them, visitors have a share, and leases know their spend."""

import json
from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, Text, text

revision = "0002"
down_revision = "0001"


def _required(**kinds: Any) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name, kind in kinds.items()]


def _keys(*names: str) -> list[Column[str]]:
    return [Column(name, Text, primary_key=True) for name in names]


def upgrade() -> None:
    op.add_column("debates", Column("follows", Text))
    op.add_column("debates", Column("redactions", Integer, nullable=False, server_default="0"))
    op.create_index("ix_debates_follows", "debates", ["follows"])
    _link_follow_ups()
    op.create_table(
        "erased",
        *_keys("id"),
        *_required(number=Integer, at=Double, affected=Text, overwritten=Boolean),
    )

    # The old table goes, so that a server of the old release that still runs can admit nothing.
    op.create_table(
        "ledger",
        *_keys("account", "day"),
        *_required(debates=Integer, spent=BigInteger),
        *_required(input_tokens=BigInteger, output_tokens=BigInteger),
    )
    op.execute(
        "INSERT INTO ledger"
        " SELECT 'everyone', day, debates, spent, input_tokens, output_tokens FROM days"
    )
    op.drop_table("days")

    op.add_column("leases", Column("network", Text))
    for name in ("spent", "input_tokens", "output_tokens"):
        op.add_column("leases", Column(name, BigInteger, nullable=False, server_default="0"))
    op.execute("UPDATE leases SET spent = reserved WHERE NOT queued")
    # A record can no longer run without a lease. One that did gets a lapsed lease, which closes it.
    op.execute(
        "INSERT INTO leases"
        " (token, debate, machine, pid, reserved, slots, queued, stop, expires, watched)"
        " SELECT id, id, '', 0, 0, 1, true, false, updated, updated FROM debates"
        " WHERE state = 'running' AND id NOT IN (SELECT debate FROM leases)"
    )


def _link_follow_ups() -> None:
    """One whose earlier debate was deleted still holds the first debate's topic and files."""
    connection = op.get_bind()
    follow_ups = text(
        "SELECT id, number, visitor FROM debates JOIN events ON debate = id AND seq = 1"
        """ WHERE body LIKE '%"follows":"%'"""
    )
    setup = text("SELECT body FROM motions WHERE debate = :id")
    direct = text("SELECT id FROM debates WHERE id = :id")
    first = text(
        "SELECT id FROM debates WHERE topic = :first_topic AND number < :number"
        " AND state = 'decided' AND :visitor IN ('', visitor) ORDER BY number DESC LIMIT 1"
    )
    link = text("UPDATE debates SET follows = :follows WHERE id = :id")
    for debate_id, number, visitor in connection.execute(follow_ups).all():
        earlier = json.loads(connection.scalar(setup, {"id": debate_id}))["precedent"]
        follows = connection.scalar(direct, earlier)
        if follows is None and earlier["first_topic"] != earlier["topic"]:
            whose = {"number": number, "visitor": visitor or ""}
            follows = connection.scalar(first, earlier | whose)
        connection.execute(link, {"id": debate_id, "follows": follows})
