"""All that a debate needs from the world outside. The door provides it."""

from collections.abc import Callable
from typing import Protocol

from kronos_council.core.debate_setup import Turn
from kronos_council.core.events import Event
from kronos_council.core.model import Request
from kronos_council.core.verdicts import Finding, Usage


class OutOfTokens(Exception):
    """Another turn would eat into the chair's share of the debate's tokens."""


class Clerk(Protocol):
    async def ask(self, request: Request, hear: Callable[[str], bool]) -> bool:
        """Pass the reply to `hear` until it returns False. Return whether it was cut short."""

    def emit(self, event: Event) -> None: ...

    def hold(self, turn: Turn) -> None:
        """Keep a turn that is paid for but has not had the floor yet."""

    async def find_exhibits(self, text: str) -> list[Finding]: ...

    def usage(self) -> Usage: ...
