"""A lease is one admitted debate's hold on money and on a slot, kept alive by its process."""

import hashlib
import os
import socket
from collections.abc import Container, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from sqlalchemy import Connection, bindparam, select

from kronos_council.guards import ledger
from kronos_council.records import event_log
from kronos_council.records.schema import leases

LEASE_SECONDS = 30.0


class Lease(NamedTuple):
    token: str
    """Names one admission: a debate that is resumed gets a new one."""
    debate: str
    machine: str
    pid: int
    reserved: int
    slots: int
    queued: bool
    stop: bool
    expires: float
    watched: float
    network: str | None
    """None for the owner."""


_ALL = select(*(leases.c[name] for name in Lease._fields)).order_by(leases.c.number)
_ONE = leases.c.token == bindparam("of")
_RESERVED = select(leases.c.reserved).where(_ONE)
_AT_RISK = select(leases.c.spent, leases.c.input_tokens, leases.c.output_tokens).where(_ONE)
_NOTE = leases.update().where(_ONE)
_RELEASE = leases.delete().where(_ONE)


def read(connection: Connection) -> list[Lease]:
    """In order of admission."""
    return list(map(Lease._make, connection.execute(_ALL).all()))


def positions(held: Sequence[Lease]) -> dict[str, int]:
    """Each lease's place in the queue, by token; 0 if it has a slot or may take one."""
    running, waiting = sum(not lease.queued for lease in held), 0
    places = {}
    for lease in sorted(held, key=lambda one: one.network is not None):  # The owner goes first.
        if lease.queued and (waiting or running >= lease.slots):
            waiting += 1
            places[lease.token] = waiting
        else:
            running += lease.queued
            places[lease.token] = 0
    return places


def reserved_by(connection: Connection, token: str) -> int | None:
    reserved: int | None = connection.scalar(_RESERVED, {"of": token})
    return reserved


def note(connection: Connection, token: str, reserved: int, at_risk: ledger.Totals) -> None:
    _, spent, input_tokens, output_tokens = at_risk
    used = {"spent": spent, "input_tokens": input_tokens, "output_tokens": output_tokens}
    connection.execute(_NOTE, {"of": token, "reserved": reserved, **used})


def change(
    connection: Connection, key: Literal["token", "debate"], which: Sequence[str], **values: float
) -> None:
    # Not `IN`: each length of list is another statement, which every connection would keep.
    if which:
        update = leases.update().where(leases.c[key] == bindparam("of"))
        connection.execute(update, [{"of": one, **values} for one in which])


def release(connection: Connection, lease: Lease, at: float, used: ledger.Totals) -> None:
    """Charge once: not if the lease is gone, since whoever removed it charged for it."""
    if connection.execute(_RELEASE, {"of": lease.token}).rowcount:
        ledger.add(connection, lease.network, at, used)


def abandon(connection: Connection, lease: Lease, now: float) -> None:
    """Charge all that the debate can have used, and close its record."""
    if at_risk := connection.execute(_AT_RISK, {"of": lease.token}).first():
        release(connection, lease, min(now, lease.expires), ledger.Totals(0, *at_risk))
        event_log.interrupt(connection, lease.debate, now)


def is_dead(lease: Lease, now: float, mine: Container[str]) -> bool:
    if lease.token in mine:
        return False
    return lease.expires < now or (lease.machine == this_machine() and _has_ended(lease.pid))


def reap(connection: Connection, now: float, mine: Container[str]) -> list[Lease]:
    """Abandon the dead leases. Return the living."""
    living = []
    for lease in read(connection):
        if is_dead(lease, now, mine):
            abandon(connection, lease, now)
        else:
            living.append(lease)
    return living


@cache
def this_machine() -> str:
    """The same wherever a process id means the same process, which a container's does not."""
    marks = [socket.gethostname()]
    with suppress(OSError):  # Only Linux has these.
        marks.append(Path("/proc/sys/kernel/random/boot_id").read_text())
        marks.append(str(Path("/proc/self/ns/pid").readlink()))
    return hashlib.sha256(repr(marks).encode()).hexdigest()[:16]


def _has_ended(pid: int) -> bool:
    if os.name != "posix":  # On Windows, signal 0 is Ctrl-C. The lease expires instead.
        return False
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
