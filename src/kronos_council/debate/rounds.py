"""One debate, from its first round to the chair's verdict."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import Any

from kronos_council.core.bubbles import Bubbler, dwell, sentences
from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.errors import ModelFailed
from kronos_council.core.events import (
    Event,
    Notice,
    RoundOpened,
    Said,
    Thinking,
    TurnEnded,
    phase_of,
)
from kronos_council.core.messages import Message, say
from kronos_council.core.model import Request
from kronos_council.core.panel import CHAIR, CHAIR_ID
from kronos_council.core.settings import Settings
from kronos_council.core.turns import Turn
from kronos_council.core.verdicts import UnverifiedVerdict
from kronos_council.debate.calls import MIN_VOICES, Call
from kronos_council.debate.chair import read_verdict, verdict_schema
from kronos_council.debate.ports import OutOfTokens, Ports
from kronos_council.debate.prompts import Entry, Prompts
from kronos_council.debate.retries import with_retries
from kronos_council.debate.speaking_order import SpeakingOrder
from kronos_council.debate.speech import Speech, fingerprint
from kronos_council.debate.transcript import Transcript

MAX_EXHIBITS = 12


class Rounds:
    """Goes on from where `transcript` ends. `held` turns are replayed without a call."""

    def __init__(
        self,
        setup: DebateSetup,
        limits: Settings,
        ports: Ports,
        transcript: Transcript,
        held: Iterable[Turn] = (),
    ) -> None:
        self._setup, self._limits, self._ports, self._transcript = setup, limits, ports, transcript
        self._held = {(turn.seat, turn.round): turn.text for turn in held}
        self._prompts = Prompts(setup)
        self._seats = {seat.id: seat for seat in setup.panel.seats}
        self._members = {member.id: member for member in setup.panel.members(setup.language)}
        self._heard = {
            fingerprint(sentence)
            for turn in transcript.turns
            for sentence in sentences(turn.text, setup.language)
        }
        self._exhibited = transcript.exhibits
        self._last_failure = ModelFailed("")
        self._out_of_tokens = False

    async def run(
        self, calls: Sequence[Call], seed: str, models: dict[str, str]
    ) -> UnverifiedVerdict:
        await self._exhibit(self._setup.topic, self._emit)
        for number, in_round in groupby(calls, key=lambda call: call.round):
            if number is None or self._out_of_tokens:
                break
            if number > self._transcript.round:
                self._emit(RoundOpened(round=number, phase=phase_of(number, self._setup.rounds)))
            await self._round(number, list(in_round))
            if self._out_of_tokens:
                self._emit(Notice(text=say("debate.out_of_tokens", self._setup.language)))
                self._last_failure = ModelFailed(Message("debate.raise_cap"))
            self._require_voices(number)
        verdict = await self._rule(calls[-1], seed)
        return verdict.model_copy(update={"models": models, "usage": self._ports.usage()})

    def _require_voices(self, number: int) -> None:
        completed, last = self._transcript.completed, self._last_failure
        if len({seat for seat, _ in completed}) < MIN_VOICES:
            few = Message("debate.too_few_voices", failure=last.message)
            raise ModelFailed(few, code="too_few_voices", cause=last.cause)
        # In an outage, going on would use up the rounds; adjourned, they can still be held.
        if not self._out_of_tokens and all(held_in != number for _, held_in in completed):
            silence = Message("debate.silent_round", round=number, failure=last.message)
            raise ModelFailed(silence, cause=last.cause)

    def _emit(self, event: Event) -> None:
        if isinstance(event, TurnEnded):
            event = event.model_copy(update={"usage": self._ports.usage()})
        self._transcript.note(event)
        self._ports.emit(event)

    async def _round(self, number: int, calls: list[Call]) -> None:
        order = SpeakingOrder([call.speaker for call in calls], self._emit)
        running: list[asyncio.Task[None]] = []
        heard = self._transcript.entries
        try:
            for call in calls:
                first_sentence: asyncio.Future[str] = asyncio.Future()
                turn = asyncio.create_task(self._turn(call, number, heard, order, first_sentence))
                running.append(turn)
                if self._setup.order == "in-turn":
                    await turn
                    heard = self._transcript.entries
                    if self._out_of_tokens:
                        break
                elif not any(isinstance(entry, Turn) for entry in heard):
                    # Only the opener speaks unprompted; if it fails, the next seat opens.
                    either: list[asyncio.Future[Any]] = [turn, first_sentence]
                    await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
                    if first_sentence.done():
                        heard = [
                            *heard,
                            Turn(seat=call.speaker, round=number, text=first_sentence.result()),
                        ]
                    else:
                        await turn
            await asyncio.gather(*running)
        finally:
            for turn in running:
                turn.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    async def _turn(
        self,
        call: Call,
        number: int,
        heard: list[Entry],
        order: SpeakingOrder,
        first_sentence: asyncio.Future[str],
    ) -> None:
        seat = call.speaker
        speech, bubbler = self._new_speech(seat), Bubbler()
        if begun := self._transcript.turn(seat, number):
            speech.said.append(begun.text)

        def post(event: Event) -> None:
            order.post(seat, event)

        def show(bubbles: list[str]) -> None:
            for text in bubbles:
                post(Said(seat=seat, round=number, text=text, dwell=dwell(text)))

        def speak(spoken: Iterable[str]) -> None:
            for sentence in spoken:
                if not first_sentence.done():
                    first_sentence.set_result(sentence)
                show(bubbler.add(sentence))

        post(Thinking(seat=seat, round=number))
        failure: ModelFailed | None = None
        failed = True
        try:
            if (seat, number) in self._held:
                speak(speech.feed(self._held[seat, number]) + speech.finish(cut_short=False))
            else:
                await self._speak(call, heard, speech, speak)
                if not order.is_next(seat):
                    self._ports.hold(Turn(seat=seat, round=number, text=speech.text))
            failed = False
        except OutOfTokens:
            self._out_of_tokens = True
        except ModelFailed as error:
            if error.failure == "fatal":
                raise
            failure = error
        finally:
            show(bubbler.flush())
        if failure:
            self._last_failure = failure
            lost = say("debate.seat_failed", self._setup.language, name=self._members[seat].name)
            post(Notice(text=f"{lost} {failure.words(self._setup.language)}", public_text=lost))
        await self._exhibit(speech.text, post)
        post(TurnEnded(seat=seat, round=number, failed=failed))

    def _new_speech(self, seat: str) -> Speech:
        own = {*self._seats[seat].names, self._members[seat].role}
        everyone = {name for other in (CHAIR, *self._seats.values()) for name in other.names}
        language, limit = self._setup.language, self._limits.turn_characters
        return Speech(own, everyone - own, self._heard, language, limit)

    async def _speak(
        self,
        call: Call,
        heard: list[Entry],
        speech: Speech,
        speak: Callable[[Iterable[str]], None],
    ) -> None:
        prompt = self._prompts.for_seat(call, heard)

        def hear(text: str) -> bool:
            speak(speech.feed(text))
            return not speech.over

        async def attempt(retry: bool) -> None:
            speech.restart()
            request = Request(call.speaker, self._prompts.system, prompt, call.tokens, retry=retry)
            speak(speech.finish(cut_short=await self._ports.ask(call, request, hear)))
            if not speech.said:
                raise ModelFailed(Message("debate.no_speech"), "transient")

        await with_retries(attempt)

    async def _exhibit(self, text: str, post: Callable[[Event], None]) -> None:
        if not self._setup.packages or len(self._exhibited) >= MAX_EXHIBITS:
            return
        for finding in await self._ports.find_exhibits(text):
            if finding.meaning not in self._exhibited and len(self._exhibited) < MAX_EXHIBITS:
                self._exhibited.add(finding.meaning)
                # A call's arguments are a model's free words, which must not appear under ✅.
                has_arguments = "(" in finding.spelling.replace("()", "")
                shown = finding.meaning if has_arguments else finding.spelling
                post(finding.model_copy(update={"spelling": shown}))
                if len(self._exhibited) == MAX_EXHIBITS:
                    language = self._setup.language
                    post(Notice(text=say("debate.enough_exhibits", language, count=MAX_EXHIBITS)))

    async def _rule(self, call: Call, seed: str) -> UnverifiedVerdict:
        self._emit(Thinking(seat=CHAIR_ID, round=None))
        for again in (False, True):
            try:
                reply = await self._ask_chair(call, seed, again=again)
            except ModelFailed as error:
                failed = Message("debate.chair_failed", failure=error.message)
                raise ModelFailed(failed, code="chair_failed", cause=error.cause) from None
            if verdict := read_verdict(reply, self._setup, self._transcript.turns):
                lost = {seat for seat, _ in self._transcript.failed - self._transcript.completed}
                missing = tuple(seat for seat in self._seats if seat in lost)
                return verdict.model_copy(update={"missing": missing})
        raise ModelFailed(Message("debate.unreadable_verdict"), code="chair_failed")

    async def _ask_chair(self, call: Call, seed: str, *, again: bool) -> str:
        system, limit = self._prompts.system, call.tokens
        prompt = self._prompts.for_chair(self._transcript.entries, seed, again=again)
        schema = verdict_schema(self._prompts.sides, follow_up=bool(self._setup.precedent))

        async def attempt(retry: bool) -> str:
            pieces: list[str] = []

            def hear(text: str) -> bool:
                pieces.append(text)
                return True

            await self._ports.ask(
                call, Request(CHAIR_ID, system, prompt, limit, schema, retry or again), hear
            )
            return "".join(pieces)

        return await with_retries(attempt)
