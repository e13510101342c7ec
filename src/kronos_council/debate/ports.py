"""All that a debate needs from the world outside."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from kronos_council.core.events import Event
from kronos_council.core.model import Request
from kronos_council.core.turns import Turn
from kronos_council.core.verdicts import Finding, Usage
from kronos_council.debate.calls import Call

Hear = Callable[[str], bool]
"""Takes the next piece of a reply, and returns whether it wants more."""


class OutOfTokens(Exception):
    """The call would eat into the chair's share of the debate's tokens."""


@dataclass(frozen=True, slots=True)
class Ports:
    ask: Callable[[Call, Request, Hear], Awaitable[bool]]
    """Make one try at a call. Returns whether the reply was cut short."""
    emit: Callable[[Event], None]
    hold: Callable[[Turn], None]
    """Keep a turn that is paid for but has not had the floor yet."""
    find_exhibits: Callable[[str], Awaitable[list[Finding]]]
    usage: Callable[[], Usage]
    in_files: Sequence[Finding]
    """What is broken in the attached code."""
    flag: Callable[[str], Awaitable[list[Finding]]]
    """Find what is broken in the code of an answer."""
