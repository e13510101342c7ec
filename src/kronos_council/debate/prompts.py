"""Each call's request, worded for the debate's language, its kind of topic and the model."""

import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.events import Remark, phase_of
from kronos_council.core.languages import language_name
from kronos_council.core.model import Request, most_tokens
from kronos_council.core.turns import Turn
from kronos_council.core.verdicts import Finding
from kronos_council.debate.calls import Call
from kronos_council.debate.framing import kind_of, options_in
from kronos_council.debate.material import material, transcript
from kronos_council.debate.transcript import Entry
from kronos_council.debate.verdict_schema import fields_for, schema_of

# The length that is asked for is well under the limit, so that a reply ends by itself. These
# keep a default debate on gpt-5.4-mini within $0.011, and give the chair the largest share.
_CHARACTERS_A_WORD, _TOKENS_A_WORD, _CHAIR_TOKENS_A_WORD = 10, 5, 2.6
_SHARE = {"open": 1, "rebut": 0.6, "close": 0.35, "position": 1, "cross": 0.6}


@cache
def wording(language: str, small: bool) -> dict[str, Any]:
    file = Path(__file__).with_name("wording") / ("ko.toml" if language == "ko" else "en.toml")
    every = tomllib.loads(file.read_text("utf-8"))
    texts: dict[str, Any] = every["strong"] | {"units_a_word": every["units_a_word"]}
    for key, text in every["small"].items() if small else ():
        texts[key] = texts[key] | text if isinstance(text, dict) else text
    return texts


def ruling_length(tokens: int, language: str) -> int:
    """How long a verdict is asked to be: in words, or in characters for Korean."""
    return _length(tokens / _CHAIR_TOKENS_A_WORD, language)


def _length(words: float, language: str) -> int:
    return max(5 * round(float(words * wording(language, False)["units_a_word"]) / 5), 5)


class Prompts:
    def __init__(self, setup: DebateSetup) -> None:
        self._setup, self._kind = setup, kind_of(setup)
        self._members = {member.id: member for member in setup.panel.members(setup.language)}
        self._names = {member.id: member.name for member in self._members.values()}
        self._stances = {seat.id: seat.stance_in(setup.language) for seat in setup.panel.seats}
        self._roster = ", ".join(f"{m.name} ({m.role})" for m in self._members.values())

    @property
    def variable(self) -> str:
        """The most that any one prompt holds of the user's own text."""
        stance = max(self._stances.values(), key=most_tokens)
        return material(self._setup) + 2 * self._roster + stance

    def for_seat(self, call: Call, heard: Sequence[Entry], *, begun: bool = False) -> Request:
        """`heard` ends with the seat's own words if its turn has `begun` and was cut off."""
        setup, texts, me = self._setup, self._texts(call), self._members[call.speaker]
        assert call.round
        phase = phase_of(call.round, setup.rounds, deep=setup.deep)
        speakers = [entry.seat for entry in heard if isinstance(entry, Turn)]
        # A seat is asked to answer only speech that its prompt contains.
        other = self._opponent(me.id, call.round, speakers)
        if begun:
            task = "go_on"
        elif other:
            task = "blind" if phase == "open" and setup.order == "overlap" else phase
        else:
            task = "position" if phase == "position" else "alone" if speakers else "first"
        words = min(call.characters / _CHARACTERS_A_WORD, call.tokens / _TOKENS_A_WORD)
        is_framed = call.round == 1 or (self._kind == "review" and phase != "close")
        parts = [
            texts["who"].format(name=me.name, role=me.role, stance=self._stances[me.id]),
            self._framing(call) if is_framed or call.traits.small else "",
            texts[task].format(other=other),
            texts["follow_up"] if setup.precedent else "",
            texts["files"] if setup.attachments else "",
            *self._notes(call, heard),
            texts["ask"] if setup.join and call.round < setup.rounds else "",
            texts.get("translate", "") if setup.language != "en" else "",
            texts["write" if call.purpose == "position" else "speak"].format(
                length=_length(words * _SHARE[phase], setup.language),
                language=language_name(setup.language),
            ),
        ]
        return self._request(call, heard, " ".join(filter(None, parts)))

    def for_chair(self, call: Call, heard: Sequence[Entry], *, again: bool = False) -> Request:
        setup, texts, names = self._setup, self._texts(call), list(self._names.values())
        fields, chair = fields_for(call, setup, self._kind), texts["chair"]
        asks = dict(texts["fields"])
        if call.purpose == "second-reading":
            asks["ruling"] = asks["brief_ruling"]
        values = {"names": ", ".join(names), "answer": texts["answer"][self._kind]}
        parts = [
            chair[call.purpose].format(length=ruling_length(call.tokens, setup.language)),
            *(f'"{field}": {asks[field].format_map(values)}' for field in fields),
            chair["deep"] if setup.deep and call.purpose == "ruling" else "",
            *self._notes(call, heard),
            chair["again"] if again else "",
            chair["language"].format(language=language_name(setup.language)),
        ]
        # Only a local engine can be held to the opening words, and they are English.
        opens = texts.get("ruling_opens", "") if setup.language == "en" else ""
        opens = opens if call.traits.local else ""
        schema = schema_of(fields, setup.topic, names, call.traits.small, opens)
        return self._request(call, heard, "\n".join(filter(None, parts)), schema)

    def _texts(self, call: Call) -> dict[str, Any]:
        return wording(self._setup.language, call.traits.small)

    def _framing(self, call: Call) -> str:
        texts, place = self._texts(call), list(self._members).index(call.speaker)
        if call.traits.small and self._kind == "choice":
            options = options_in(self._setup.topic)
            mine = options[place :: len(self._members)] if len(options) > 1 else []
            if mine:
                return str(texts["option"].format(option=", ".join(mine)))
        by_place: list[str] = texts["framing"][self._kind]
        return by_place[min(place, len(by_place) - 1)]

    def _notes(self, call: Call, heard: Sequence[Entry]) -> list[str]:
        notes, kinds = {Finding: "exhibits", Remark: "remark"}, {*map(type, heard)}
        return [self._texts(call)[key] for kind, key in notes.items() if kind in kinds]

    def _opponent(self, me: str, round_number: int, speakers: Sequence[str]) -> str | None:
        """Rotate through the others who have spoken, so that nobody goes unanswered."""
        ids = list(self._members)
        at = ids.index(me)
        others = [seat for seat in reversed(ids[at + 1 :] + ids[:at]) if seat in speakers]
        return self._names[others[(round_number - 1) % len(others)]] if others else None

    def _request(
        self,
        call: Call,
        heard: Sequence[Entry],
        instruction: str,
        schema: dict[str, Any] | None = None,
    ) -> Request:
        system = self._texts(call)["rules"].format(roster=self._roster)
        shared = material(self._setup, local=call.traits.local), transcript(heard, self._names)
        user = "\n\n".join(filter(None, [*shared, instruction]))
        return Request(call.speaker, system, user, call.tokens, schema, purpose=call.purpose)
