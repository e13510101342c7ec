"""Making a debate's planned calls, round by round, up to the verdict or the asker's floor."""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from kronos_council.core.bubbles import sentences
from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.errors import ModelFailed
from kronos_council.core.events import (
    Event,
    Notice,
    Question,
    RoundOpened,
    Thinking,
    TurnEnded,
    Waiting,
    phase_of,
)
from kronos_council.core.messages import Message, say
from kronos_council.core.panel import CHAIR, CHAIR_ID
from kronos_council.core.turns import Turn
from kronos_council.core.verdicts import Finding, UnverifiedVerdict
from kronos_council.debate.calls import MIN_VOICES, Call
from kronos_council.debate.chair import Chair
from kronos_council.debate.clean_up import fingerprint, question_in
from kronos_council.debate.ports import OutOfTokens, Ports
from kronos_council.debate.prompts import Prompts
from kronos_council.debate.quotes import Files
from kronos_council.debate.speaker import Speaker
from kronos_council.debate.speaking_order import SpeakingOrder
from kronos_council.debate.speech import Position, Speech
from kronos_council.debate.transcript import Entry, Transcript

MAX_EXHIBITS = 12


class Rounds:
    """Goes on from where `transcript` ends. `held` turns are replayed without a call."""

    def __init__(
        self, setup: DebateSetup, ports: Ports, transcript: Transcript, held: Iterable[Turn] = ()
    ) -> None:
        self._setup, self._ports, self._transcript = setup, ports, transcript
        self._held = {(turn.seat, turn.round): turn.text for turn in held}
        self._prompts, self._files = Prompts(setup), Files(setup.attachments)
        self._seats = {seat.id: seat for seat in setup.panel.seats}
        self._members = {member.id: member for member in setup.panel.members(setup.language)}
        self._names = {name for seat in (CHAIR, *setup.panel.seats) for name in seat.names}
        self._heard = {
            fingerprint(sentence)
            for turn in transcript.turns
            for sentence in sentences(turn.text, setup.language)
        }
        self._exhibited = transcript.exhibits
        self._last_failure = ModelFailed(Message("debate.turns_lost"))
        self._out_of_tokens = False

    async def run(
        self, calls: Sequence[Call], models: Mapping[str, str], patience: float | None
    ) -> UnverifiedVerdict | Waiting:
        """`patience` is how long the verdict may wait for the second reading."""
        setup, transcript = self._setup, self._transcript
        self._enter(self._ports.in_files, self._emit)
        await self._exhibit(setup.topic, self._emit)
        for number, in_round in groupby(calls, key=lambda call: call.round):
            if number is None or self._out_of_tokens:
                break
            if number > transcript.round:
                if setup.join and transcript.waited_after < transcript.round:
                    return self._waiting(transcript.round)
                phase = phase_of(number, setup.rounds, deep=setup.deep)
                self._emit(RoundOpened(round=number, phase=phase))
            await self._round(number, list(in_round))
            if self._out_of_tokens:
                self._emit(Notice(text=say("debate.out_of_tokens", setup.language)))
                self._last_failure = ModelFailed(Message("debate.raise_cap"))
            self._require_voices(number)
        self._emit(Thinking(seat=CHAIR_ID, round=None))
        chair = Chair(setup, self._ports, self._prompts, self._files)
        verdict = await chair.rule([c for c in calls if not c.round], transcript.entries, patience)
        lost = {seat for seat, _ in transcript.failed - transcript.completed}
        missing = tuple(seat for seat in self._seats if seat in lost)
        known = {"missing": missing, "models": models, "usage": self._ports.usage()}
        flagged = tuple(await self._ports.flag(verdict.answer))
        return verdict.model_copy(update=known | {"flagged": flagged})

    def _waiting(self, number: int) -> Waiting:
        questions = tuple(
            Question(seat=turn.seat, text=text)
            for turn in self._transcript.turns
            if turn.round == number
            and (text := question_in(turn.text, self._setup.language, self._names))
        )
        return Waiting(round=number, questions=questions, usage=self._ports.usage())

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
        if blind := self._setup.deep and number == 1:
            heard = [entry for entry in heard if not isinstance(entry, Turn)]
        try:
            for call in calls:
                speaker = self._speaker(call, number, order)
                running.append(turn := asyncio.create_task(self._turn(speaker, heard, order)))
                if call.traits.local if blind else self._setup.order == "in-turn":
                    await turn
                    heard = heard if blind else self._transcript.entries
                    if self._out_of_tokens:
                        break
                elif not blind and not any(isinstance(entry, Turn) for entry in heard):
                    # Only the opener speaks unprompted; if it fails, the next seat opens.
                    either: list[asyncio.Future[Any]] = [turn, speaker.first_sentence]
                    await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
                    if speaker.first_sentence.done():
                        heard = [*heard, speaker.first_sentence.result()]
                    else:
                        await turn
            await asyncio.gather(*running)
        finally:
            for turn in running:
                turn.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    def _speaker(self, call: Call, number: int, order: SpeakingOrder) -> Speaker:
        seat, setup = call.speaker, self._setup
        begun = self._transcript.turn(seat, number)
        own = {*self._seats[seat].names, self._members[seat].role}
        speech: Speech | Position = Position()
        if call.purpose == "speech":
            # A strong model that cross-examines uses "Olddoc:" to head what it says to Olddoc.
            others = () if setup.deep and not call.traits.small else self._names - own
            speech = Speech(
                own,
                others,
                self._heard,
                setup.language,
                call.characters,
                begun=begun.text if begun else "",
                quotes_files=bool(setup.attachments),
                parrots=call.traits.small,
            )
        return Speaker(call, speech, begun, self._check_quotes, partial(order.post, seat))

    def _check_quotes(self, speech: str, start: int) -> dict[str, object]:
        if not self._setup.attachments:
            return {}
        said = (e.text for e in self._transcript.entries if not isinstance(e, Finding))
        # Another's turn may hold these words only because it misquoted the file too.
        doubted = {words for turn in self._transcript.turns for words in turn.unfound}
        elsewhere = "\n".join([self._setup.topic, *said])
        for words in doubted:
            elsewhere = elsewhere.replace(words, "")
        found, unfound = self._files.check(speech, start, elsewhere)
        return {"quotes": tuple(found), "unfound": tuple(unfound)}

    async def _turn(self, speaker: Speaker, heard: list[Entry], order: SpeakingOrder) -> None:
        seat, number, language = speaker.seat, speaker.round, self._setup.language
        post = partial(order.post, seat)
        post(Thinking(seat=seat, round=number))
        failure: ModelFailed | None = None
        failed = True
        try:
            if (seat, number) in self._held:
                speaker.replay(self._held[seat, number])
            else:
                await speaker.speak(heard, self._prompts, self._ports)
                if speaker.turn and not order.is_next(seat):
                    self._ports.hold(speaker.turn)
            failed = False
        except OutOfTokens:
            self._out_of_tokens = True
        except ModelFailed as error:
            if error.failure == "fatal":
                raise
            failure = error
        finally:
            speaker.flush()
        if failure:
            self._last_failure = failure
            lost = say("debate.seat_failed", language, name=self._members[seat].name)
            post(Notice(text=f"{lost} {failure.words(language)}", public_text=lost))
        await self._exhibit(speaker.turn.text if speaker.turn else "", post)
        post(TurnEnded(seat=seat, round=number, failed=failed))

    async def _exhibit(self, text: str, post: Callable[[Event], None]) -> None:
        if self._setup.packages and len(self._exhibited) < MAX_EXHIBITS:
            self._enter(await self._ports.find_exhibits(text), post)

    def _enter(self, findings: Iterable[Finding], post: Callable[[Event], None]) -> None:
        for finding in findings:
            if finding.meaning not in self._exhibited and len(self._exhibited) < MAX_EXHIBITS:
                self._exhibited.add(finding.meaning)
                # A call's arguments are a model's free words, which must not appear under ✅.
                has_arguments = "(" in finding.spelling.replace("()", "")
                shown = finding.meaning if has_arguments else finding.spelling
                post(finding.model_copy(update={"spelling": shown}))
                if len(self._exhibited) == MAX_EXHIBITS:
                    language = self._setup.language
                    post(Notice(text=say("debate.enough_exhibits", language, count=MAX_EXHIBITS)))
