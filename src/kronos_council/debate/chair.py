"""The chair's two readings of a debate: its ruling, and a brief one in the opposite order."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.errors import ModelFailed, Refused
from kronos_council.core.messages import Message
from kronos_council.core.model import Request
from kronos_council.core.turns import Turn
from kronos_council.core.verdicts import UnverifiedVerdict
from kronos_council.debate.calls import Call
from kronos_council.debate.ports import OutOfTokens, Ports
from kronos_council.debate.prompts import Prompts
from kronos_council.debate.quotes import Files
from kronos_council.debate.retries import with_retries
from kronos_council.debate.transcript import Entry
from kronos_council.debate.verdict_reading import agree, has_doubtful_yes, read_verdict

SECOND_READING_GRACE = 10.0  # seconds for which a finished verdict waits for it


class Chair:
    def __init__(self, setup: DebateSetup, ports: Ports, prompts: Prompts, files: Files) -> None:
        self._setup, self._ports, self._prompts, self._files = setup, ports, prompts, files

    async def rule(
        self, calls: Sequence[Call], heard: Sequence[Entry], patience: float | None
    ) -> UnverifiedVerdict:
        """The ruling reads the debate as it was spoken, and so keeps the seats' prefix cache."""
        ruling, *others = calls
        if ruling.traits.local or not others:
            verdict, reply = await self._ruling(ruling, heard)
            second_reply = await self._second_reading(others[0], heard) if others else ""
        else:
            # A task starts only at the next wait, so the ruling has first claim on the token cap.
            second = asyncio.create_task(self._second_reading(others[0], heard))
            try:
                verdict, reply = await self._ruling(ruling, heard)
                await asyncio.wait([second], timeout=patience or SECOND_READING_GRACE)
            finally:
                second.cancel()
                await asyncio.wait([second])
            second_reply = "" if second.cancelled() else second.result()
        if ruling.traits.small and has_doubtful_yes(verdict):
            return verdict.model_copy(update={"decision": None})
        return verdict.model_copy(update={"steady": agree(reply, second_reply, self._setup)})

    async def _ruling(self, call: Call, heard: Sequence[Entry]) -> tuple[UnverifiedVerdict, str]:
        turns = [entry for entry in heard if isinstance(entry, Turn)]

        async def ask(again: bool) -> str:
            request = self._prompts.for_chair(call, heard, again=again)
            return await with_retries(
                lambda retry: self._reply(call, replace(request, retry=retry or again))
            )

        for again in (False, True):
            try:
                reply = await ask(again)
            except ModelFailed as error:
                failed = Message("debate.chair_failed", failure=error.message)
                raise ModelFailed(failed, code="chair_failed", cause=error.cause) from None
            if verdict := read_verdict(reply, self._setup, turns, self._files):
                return verdict, reply
        raise ModelFailed(Message("debate.unreadable_verdict"), code="chair_failed")

    async def _second_reading(self, call: Call, heard: Sequence[Entry]) -> str:
        """It gets one try, and the verdict comes without it."""
        with suppress(ModelFailed, Refused, OutOfTokens):
            return await self._reply(call, self._prompts.for_chair(call, _reversed(heard)))
        return ""

    async def _reply(self, call: Call, request: Request) -> str:
        pieces: list[str] = []

        def hear(text: str) -> bool:
            pieces.append(text)
            return True

        await self._ports.ask(call, request, hear)
        return "".join(pieces)


def _reversed(heard: Sequence[Entry]) -> list[Entry]:
    """Each round's turns in the opposite order. Exhibits and remarks keep their places."""
    turns = [entry for entry in reversed(heard) if isinstance(entry, Turn)]
    in_order = iter(sorted(turns, key=lambda turn: turn.round))
    return [next(in_order) if isinstance(entry, Turn) else entry for entry in heard]
