"""One debate, from its first round to the chair's verdict."""

import asyncio
from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import Path
from typing import Any

from kronos_council.core.bubbles import Bubbler, dwell, sentences
from kronos_council.core.debate_setup import DebateSetup, Turn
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
from kronos_council.core.model import Request
from kronos_council.core.panel import CHAIR, CHAIR_ID
from kronos_council.core.phrases import Phrasebook
from kronos_council.core.settings import Settings
from kronos_council.core.verdicts import UnverifiedVerdict
from kronos_council.debate.chair import read_verdict, verdict_schema
from kronos_council.debate.ports import Clerk, OutOfTokens
from kronos_council.debate.prompts import Entry, Prompts
from kronos_council.debate.retries import with_retries
from kronos_council.debate.speaking_order import Floor
from kronos_council.debate.speech import Speech, fingerprint
from kronos_council.debate.transcript import Transcript

MIN_VOICES = 2
MAX_EXHIBITS = 12
_phrase = Phrasebook(Path(__file__).with_name("phrases.toml"))


class Rounds:
    """Runs whatever `minutes` do not hold yet. `held` turns are replayed without a call."""

    def __init__(
        self,
        setup: DebateSetup,
        limits: Settings,
        clerk: Clerk,
        minutes: Transcript,
        held: Iterable[Turn] = (),
    ) -> None:
        self._setup, self._limits, self._clerk, self._minutes = setup, limits, clerk, minutes
        self._held = {(turn.seat, turn.round): turn.text for turn in held}
        self._prompts = Prompts(setup)
        self._seats = {seat.id: seat for seat in setup.panel.seats}
        self._members = {member.id: member for member in setup.panel.members(setup.language)}
        self._heard = {
            fingerprint(sentence)
            for turn in minutes.turns
            for sentence in sentences(turn.text, setup.language)
        }
        self._exhibited = minutes.exhibits
        self._last_failure = ""
        self._out_of_tokens = False

    async def run(self, seed: str) -> UnverifiedVerdict:
        await self._exhibit(self._setup.topic, self._emit)
        slots = self._minutes.still_to_speak(self._setup)
        for number, in_round in groupby(slots, key=lambda slot: slot[1]):
            if number > self._minutes.round:
                self._emit(RoundOpened(round=number, phase=phase_of(number, self._setup.rounds)))
            await self._round(number, [seat for seat, _ in in_round])
            if self._out_of_tokens:
                self._emit(Notice(text=_phrase("out_of_tokens", self._setup.language)))
                self._last_failure = "Raise debate_tokens."
            self._require_voices(number)
            if self._out_of_tokens:
                break
        return await self._rule(seed)

    def _require_voices(self, number: int) -> None:
        completed = self._minutes.completed
        if len({seat for seat, _ in completed}) < MIN_VOICES:
            message = "Fewer than two seats finished a turn, so there is no verdict."
            raise ModelFailed(f"{message} {self._last_failure}", code="too_few_voices")
        # In an outage, going on would use up the rounds; adjourned, they can still be held.
        if not self._out_of_tokens and all(held_in != number for _, held_in in completed):
            raise ModelFailed(f"No seat could speak in round {number}. {self._last_failure}")

    def _emit(self, event: Event) -> None:
        if isinstance(event, TurnEnded):
            event = event.model_copy(update={"usage": self._clerk.usage()})
        self._minutes.note(event)
        self._clerk.emit(event)

    async def _round(self, number: int, seats: list[str]) -> None:
        floor = Floor(seats, self._emit)
        running: list[asyncio.Task[None]] = []
        heard = self._minutes.entries
        try:
            for seat in seats:
                first_sentence: asyncio.Future[str] = asyncio.Future()
                turn = asyncio.create_task(self._turn(seat, number, heard, floor, first_sentence))
                running.append(turn)
                if self._setup.order == "in-turn":
                    await turn
                    heard = self._minutes.entries
                    if self._out_of_tokens:
                        break
                elif not any(isinstance(entry, Turn) for entry in heard):
                    # Only the opener speaks unprompted; if it fails, the next seat opens.
                    either: list[asyncio.Future[Any]] = [turn, first_sentence]
                    await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
                    if first_sentence.done():
                        heard = [
                            *heard,
                            Turn(seat=seat, round=number, text=first_sentence.result()),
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
        seat: str,
        number: int,
        heard: list[Entry],
        floor: Floor,
        first_sentence: asyncio.Future[str],
    ) -> None:
        speech, bubbler = self._new_speech(seat), Bubbler()
        if begun := self._minutes.said(seat, number):
            speech.said.append(begun)

        def post(event: Event) -> None:
            floor.post(seat, event)

        def show(bubbles: list[str]) -> None:
            for text in bubbles:
                post(Said(seat=seat, round=number, text=text, dwell=dwell(text)))

        def say(spoken: Iterable[str]) -> None:
            for sentence in spoken:
                if not first_sentence.done():
                    first_sentence.set_result(sentence)
                show(bubbler.add(sentence))

        post(Thinking(seat=seat, round=number))
        failure: ModelFailed | None = None
        failed = True
        try:
            if (seat, number) in self._held:
                say(speech.feed(self._held[seat, number]) + speech.finish(cut_short=False))
            else:
                await self._speak(seat, number, heard, speech, say)
                if not floor.is_held_by(seat):
                    self._clerk.hold(Turn(seat=seat, round=number, text=speech.text))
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
            self._last_failure = str(failure)
            lost = _phrase("seat_failed", self._setup.language, name=self._members[seat].name)
            post(Notice(text=f"{lost} {failure}", public_text=lost))
        await self._exhibit(speech.text, post)
        post(TurnEnded(seat=seat, round=number, failed=failed))

    def _new_speech(self, seat: str) -> Speech:
        own = {*self._seats[seat].names, self._members[seat].role}
        everyone = {name for other in (CHAIR, *self._seats.values()) for name in other.names}
        language, limit = self._setup.language, self._limits.turn_characters
        return Speech(own, everyone - own, self._heard, language, limit)

    async def _speak(
        self,
        seat: str,
        number: int,
        heard: list[Entry],
        speech: Speech,
        say: Callable[[Iterable[str]], None],
    ) -> None:
        prompt = self._prompts.for_seat(self._seats[seat], number, heard)

        def hear(text: str) -> bool:
            say(speech.feed(text))
            return not speech.over

        async def attempt(retry: bool) -> None:
            speech.restart()
            request = Request(
                seat, self._prompts.system, prompt, self._limits.turn_tokens, retry=retry
            )
            say(speech.finish(cut_short=await self._clerk.ask(request, hear)))
            if not speech.said:
                raise ModelFailed("The model's reply held no speech.", "transient")

        await with_retries(attempt)

    async def _exhibit(self, text: str, post: Callable[[Event], None]) -> None:
        if not self._setup.packages or len(self._exhibited) >= MAX_EXHIBITS:
            return
        for finding in await self._clerk.find_exhibits(text):
            if finding.meaning not in self._exhibited and len(self._exhibited) < MAX_EXHIBITS:
                self._exhibited.add(finding.meaning)
                # A call's arguments are a model's free words, which must not appear under ✅.
                has_arguments = "(" in finding.spelling.replace("()", "")
                shown = finding.meaning if has_arguments else finding.spelling
                post(finding.model_copy(update={"spelling": shown}))
                if len(self._exhibited) == MAX_EXHIBITS:
                    language = self._setup.language
                    post(Notice(text=_phrase("enough_exhibits", language, count=MAX_EXHIBITS)))

    async def _rule(self, seed: str) -> UnverifiedVerdict:
        self._emit(Thinking(seat=CHAIR_ID, round=None))
        for again in (False, True):
            try:
                reply = await self._ask_chair(seed, again=again)
            except ModelFailed as error:
                raise ModelFailed(f"The chair failed. {error}", code="chair_failed") from None
            if verdict := read_verdict(reply, self._setup, self._minutes.turns):
                lost = {seat for seat, _ in self._minutes.failed - self._minutes.completed}
                missing = tuple(seat for seat in self._seats if seat in lost)
                return verdict.model_copy(update={"missing": missing})
        raise ModelFailed(
            "The chair's reply could not be read as a verdict, twice. Resume with another"
            " --chair-model, or raise chair_tokens if the reply was cut short.",
            code="chair_failed",
        )

    async def _ask_chair(self, seed: str, *, again: bool) -> str:
        system, limit = self._prompts.system, self._limits.chair_tokens
        prompt = self._prompts.for_chair(self._minutes.entries, seed, again=again)
        schema = verdict_schema(self._prompts.sides, follow_up=bool(self._setup.precedent))

        async def attempt(retry: bool) -> str:
            pieces: list[str] = []

            def hear(text: str) -> bool:
                pieces.append(text)
                return True

            await self._clerk.ask(
                Request(CHAIR_ID, system, prompt, limit, schema, retry or again), hear
            )
            return "".join(pieces)

        return await with_retries(attempt)
