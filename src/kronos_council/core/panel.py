"""Who sits on the council: seats and panels, built in Python or read from TOML."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, ConfigDict, ValidationError, model_validator

from kronos_council.core.errors import BadInput
from kronos_council.core.events import Member
from kronos_council.core.files import explain, read_toml, tidy_keys
from kronos_council.core.frozen import Frozen
from kronos_council.core.messages import Message
from kronos_council.core.text import did_you_mean, one_line, unmarked

MIN_SEATS, MAX_SEATS = 2, 8
CHAIR_ID = "kronos"
Colour = Literal["green", "amber", "blue", "rose", "violet", "teal", "orange", "slate"]
COLOURS: tuple[Colour, ...] = get_args(Colour)
_SHIPPED = Path(__file__).with_name("panels")


def _wording(limit: int) -> BeforeValidator:
    """Accept one text for every language, or a table of texts by language code."""

    def read(value: Any) -> dict[str, str]:
        table = {"en": value} if isinstance(value, str) else value
        if not (table and isinstance(table, dict) and {*map(type, table.values())} == {str}):
            raise ValueError(Message("panel.needs_text"))
        texts = {code.strip().lower(): one_line(text) for code, text in table.items()}
        if not all(0 < len(text) <= limit for text in texts.values()):
            raise ValueError(Message("panel.length", limit=limit))
        return texts

    return BeforeValidator(read)


def _colour(value: Any) -> Any:
    if isinstance(value, str) and (value := value.strip().lower()) not in COLOURS:
        raise ValueError(Message("panel.colour", hint=did_you_mean(value, COLOURS)))
    return value


def _in(language: str, wording: str | dict[str, str]) -> str:
    if isinstance(wording, str):
        return wording
    return wording.get(language) or wording.get("en") or next(iter(wording.values()))


class Seat(Frozen):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    name: Annotated[str | dict[str, str], _wording(30)]
    role: Annotated[str | dict[str, str], _wording(30)]
    stance: Annotated[str | dict[str, str], _wording(500)]
    """What the seat presses, addressed to it: "Argue for the proposal"."""
    model: str | None = None
    emoji: str = ""
    colour: Annotated[Colour | None, BeforeValidator(_colour)] = None

    @model_validator(mode="after")
    def _check_marks(self) -> Self:
        if len(self.emoji) > 8 or self.emoji != one_line(self.emoji):
            raise ValueError(Message("panel.one_emoji"))
        if (shown := f"{self.emoji}{self.name}{self.role}") != unmarked(shown):
            raise ValueError(Message("panel.kept_marks"))
        if not self.id:
            raise ValueError(Message("panel.needs_letter"))
        return self

    @property
    def id(self) -> str:
        return "-".join(re.findall(r"\w+", _in("en", self.name).lower()))

    @property
    def names(self) -> set[str]:
        """The seat's name in every language that it has one in."""
        return {self.name} if isinstance(self.name, str) else set(self.name.values())

    def stance_in(self, language: str) -> str:
        return _in(language, self.stance)


CHAIR = Seat(
    name={"en": "Kronos", "ko": "크로노스"},
    role={"en": "chair", "ko": "의장"},
    stance="Weigh the strength of the arguments.",
    emoji="⏳",
)


class Panel(Frozen):
    model_config = ConfigDict(extra="forbid")

    seats: tuple[Seat, ...]

    @model_validator(mode="after")
    def _check_seats(self) -> Self:
        if not MIN_SEATS <= (count := len(self.seats)) <= MAX_SEATS:
            raise ValueError(
                Message("panel.seat_count", least=MIN_SEATS, most=MAX_SEATS, count=count)
            )
        taken: set[str] = set()
        for seat in (CHAIR, *self.seats):
            names = {seat.id, *map(str.lower, seat.names)}
            if names & taken:
                raise ValueError(Message("panel.name_taken", name=min(names & taken)))
            taken |= names
        return self

    def members(self, language: str) -> tuple[Member, ...]:
        named = [seat.colour for seat in self.seats]
        spare = (colour for colour in COLOURS if colour not in named)
        return tuple(_member(seat, language, seat.colour or next(spare)) for seat in self.seats)


def chair_member(language: str) -> Member:
    return _member(CHAIR, language, "gold")


def _member(seat: Seat, language: str, colour: str) -> Member:
    name, role = _in(language, seat.name), _in(language, seat.role)
    return Member(id=seat.id, name=name, role=role, emoji=seat.emoji, colour=colour)


def read_panel(path: Path) -> Panel:
    table = tidy_keys(read_toml(path), path)
    if isinstance(seats := table.get("seats"), list):
        table["seats"] = [tidy_keys(s, path) if isinstance(s, dict) else s for s in seats]
    try:
        return Panel.model_validate(table)
    except ValidationError as error:
        why = explain(error, [*Seat.model_fields, "seats"])
        raise BadInput(Message("settings.mistake", where=str(path), why=why)) from None


@cache
def shipped_panels() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_SHIPPED.glob("*.toml"))}


@cache
def default_panel() -> Panel:
    return read_panel(shipped_panels()["council"])
