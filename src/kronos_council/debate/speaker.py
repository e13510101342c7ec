"""One seat's turn: from its model's reply to bubbles, with their quotes checked."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from kronos_council.core.bubbles import Bubbler, code_dwell, dwell
from kronos_council.core.errors import ModelFailed
from kronos_council.core.events import Said
from kronos_council.core.messages import Message
from kronos_council.core.turns import Turn, extended
from kronos_council.debate.calls import Call
from kronos_council.debate.ports import Ports
from kronos_council.debate.prompts import Prompts
from kronos_council.debate.retries import with_retries
from kronos_council.debate.speech import Block, Part, Position, Speech
from kronos_council.debate.transcript import Entry

CheckQuotes = Callable[[str, int], dict[str, object]]
"""Given a turn's text and where its last bubble starts, that bubble's `quotes` and `unfound`."""


class Speaker:
    """A turn that was broken off goes on from what it had `begun`."""

    def __init__(
        self,
        call: Call,
        speech: Speech | Position,
        begun: Turn | None,
        check_quotes: CheckQuotes,
        post: Callable[[Said], None],
    ) -> None:
        assert call.round
        self.seat, self.round, self.turn = call.speaker, call.round, begun
        self.first_sentence: asyncio.Future[Turn] = asyncio.Future()
        self._call, self._speech, self._check_quotes, self._post = call, speech, check_quotes, post
        self._bubbler = Bubbler()

    def replay(self, text: str) -> None:
        self._show(self._speech.feed(text) + self._speech.finish(cut_short=False))

    async def speak(self, heard: Sequence[Entry], prompts: Prompts, ports: Ports) -> None:
        speech = self._speech
        others = [e for e in heard if e is not self.turn]

        def hear(text: str) -> bool:
            self._show(speech.feed(text))
            return not speech.over

        async def attempt(retry: bool) -> None:
            self.flush()
            speech.restart()
            so_far = [*others, self.turn] if self.turn else others
            request = prompts.for_seat(self._call, so_far, begun=bool(self.turn))
            cut_short = await ports.ask(self._call, replace(request, retry=retry), hear)
            self._show(speech.finish(cut_short=cut_short))
            if not self.turn:
                raise ModelFailed(Message("debate.no_speech"), "transient")

        await with_retries(attempt)
        self.flush()

    def flush(self) -> None:
        for text in self._bubbler.flush():
            self._bubble(Block("speech", text), dwell(text))

    def _show(self, parts: Iterable[Part]) -> None:
        for part in parts:
            if isinstance(part, str):
                for text in self._bubbler.add(part):
                    self._bubble(Block("speech", text), dwell(text))
            else:
                self.flush()
                lead = part.text.partition("\n")[0]
                self._bubble(part, code_dwell(part.text) if part.kind == "code" else dwell(lead))
            if self.turn and not self.first_sentence.done():
                self.first_sentence.set_result(self.turn)

    def _bubble(self, block: Block, seconds: float) -> None:
        said = Said(seat=self.seat, round=self.round, dwell=seconds, **block._asdict())
        turn = extended(self.turn, said)
        if checks := self._check_quotes(turn.text, len(self.turn.text) if self.turn else 0):
            said = said.model_copy(update=checks)
            turn = extended(self.turn, said)
        self.turn = turn
        self._post(said)
