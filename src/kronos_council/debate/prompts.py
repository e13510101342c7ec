"""Filling in the prompts of one debate."""

import random
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path

from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.events import phase_of
from kronos_council.core.languages import language_name
from kronos_council.core.model import most_tokens
from kronos_council.core.panel import chair_member
from kronos_council.core.turns import Turn
from kronos_council.core.verdicts import Finding
from kronos_council.debate.calls import Call

COMPROMISE = "compromise"
EXHIBIT_CHARACTERS = 300
Entry = Turn | Finding

_TEXTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
# Our own tags, and the `<|…|>` tokens with which chat templates change speaker.
_DELIMITER = re.compile(r"<(?=\||/?(?:topic|attachment|earlier|transcript|exhibit)\b)", re.I)


def _inert(text: str) -> str:
    return _DELIMITER.sub("‹", text)


def _tagged(tag: str, text: str) -> str:
    return f"<{tag}>\n{_inert(text)}\n</{tag}>"


class Prompts:
    def __init__(self, setup: DebateSetup) -> None:
        self._setup = setup
        self._members = {member.id: member for member in setup.panel.members(setup.language)}
        self._language = language_name(setup.language)
        self._roster = ", ".join(f"{m.name} ({m.role})" for m in self._members.values())
        self.system: str = _TEXTS["rules"].format(roster=self._roster)
        self.material = "\n\n".join(self._material())

    @property
    def variable(self) -> str:
        """The most that any one prompt holds of the user's own text."""
        stances = (seat.stance_in(self._setup.language) for seat in self._setup.panel.seats)
        return self.material + 2 * self._roster + max(stances, key=most_tokens)

    def for_seat(self, call: Call, heard: Sequence[Entry]) -> str:
        seat = next(seat for seat in self._setup.panel.seats if seat.id == call.speaker)
        texts, me, round_number = _TEXTS["seat"], self._members[seat.id], call.round or 0
        stance = seat.stance_in(self._setup.language)
        parts = [texts["who"].format(name=me.name, role=me.role, stance=stance)]
        speakers = [entry.seat for entry in heard if isinstance(entry, Turn)]
        # A seat is asked to answer only speech that its prompt contains.
        if other := self._opponent(seat.id, round_number, speakers):
            task = texts[phase_of(round_number, self._setup.rounds)]
            parts.append(task.format(other=other, role=me.role))
        else:
            parts.append(texts["alone" if speakers else "frame"])
        if self._setup.precedent:
            parts.append(texts["follow_up"])
        if len(speakers) < len(heard):
            parts.append(texts["exhibits"])
        if self._setup.language != "en" and (other or not speakers):
            parts.append(texts["translate"])
        parts.append(texts["language"].format(language=self._language))
        return self._prompt(heard, " ".join(parts))

    def for_chair(self, heard: Sequence[Entry], seed: str, *, again: bool = False) -> str:
        texts = _TEXTS["chair"]
        turns = [entry for entry in heard if isinstance(entry, Turn)]
        exhibits = [entry for entry in heard if isinstance(entry, Finding)]
        # Judges favour position, so each round is read in a shuffled order.
        random.Random(seed).shuffle(turns)
        turns.sort(key=lambda turn: turn.round)
        name = chair_member(self._setup.language).name
        parts = [texts["task"].format(name=name, compromise=COMPROMISE, roster=self._roster)]
        if self._setup.precedent:
            parts.append(texts["follow_up"])
        if exhibits:
            parts.append(_TEXTS["seat"]["exhibits"])
        if again:
            parts.append(texts["again"])
        parts.append(texts["language"].format(language=self._language))
        return self._prompt([*turns, *exhibits], "\n".join(parts))

    @property
    def sides(self) -> list[str]:
        return [member.name for member in self._members.values()]

    def _opponent(self, me: str, round_number: int, speakers: Sequence[str]) -> str | None:
        """Rotate through the others who have spoken, so that nobody goes unanswered."""
        ids = list(self._members)
        at = ids.index(me)
        others = [seat for seat in reversed(ids[at + 1 :] + ids[:at]) if seat in speakers]
        return self._members[others[(round_number - 1) % len(others)]].name if others else None

    def _material(self) -> list[str]:
        setup = self._setup
        blocks = [_tagged("attachment", f"{file.name}\n{file.text}") for file in setup.attachments]
        if before := setup.precedent:
            topics = dict.fromkeys([before.first_topic, before.topic])
            lines = [*(f"Topic: {topic}" for topic in topics), *before.arguments]
            blocks.append(_tagged("earlier", "\n".join([*lines, f"Ruling: {before.ruling}"])))
        return [*blocks, _tagged("topic", setup.topic)]

    def _prompt(self, heard: Sequence[Entry], instruction: str) -> str:
        lines = "\n".join(map(self._line, heard))
        transcript = [f"<transcript>\n{lines}\n</transcript>"] if heard else []
        return "\n\n".join([self.material, *transcript, instruction])

    def _line(self, entry: Entry) -> str:
        if isinstance(entry, Turn):
            return f"{self._members[entry.seat].name}: {_inert(entry.text)}"
        source = "".join(f" in {e.package} {e.version}" for e in entry.evidence[:1])
        instead = f"; use {entry.replacement}" if entry.replacement else ""
        fact = f"{entry.meaning} is {entry.status}{source}{instead}"
        return f"<exhibit>{_inert(fact[:EXHIBIT_CHARACTERS])}</exhibit>"
