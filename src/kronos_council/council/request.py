"""Checking what a user asks for, and putting it as a setup."""

import os
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from kronos_council.core.debate_setup import EarlierDebate
from kronos_council.core.errors import BadInput
from kronos_council.core.events import Convened, Order
from kronos_council.core.panel import Panel, default_panel, read_panel, shipped_panels
from kronos_council.core.text import did_you_mean, printable, unmarked
from kronos_council.core.verdicts import UnverifiedVerdict
from kronos_council.council.attachments import File
from kronos_council.debate.transcript import Transcript

if TYPE_CHECKING:
    from kronos_council.records.record import Record

MAX_TOPIC_CHARACTERS = 4000

PanelChoice = Panel | str | os.PathLike[str]


class Options(TypedDict, total=False):
    """What may differ from one debate to the next. None leaves it to the settings."""

    language: str | None
    locale: str | None
    """The language of a bare term, if not the process's own."""
    order: Order | None
    watched: bool
    """A person follows at reading speed, so `in-turn` is the default order."""
    panel: PanelChoice | None
    files: Sequence[File]
    packages: Sequence[str]
    follow_up: str | None
    store: bool | None


def check_options(options: Options) -> None:
    if unknown := options.keys() - Options.__annotations__:
        name = min(unknown)
        raise BadInput(f"'{name}' is not an option.{did_you_mean(name, Options.__annotations__)}")
    for name in ("files", "packages"):
        if isinstance(options.get(name), str | os.PathLike):
            raise BadInput(f"'{name}' takes a list. Put it in square brackets.")
    if options.get("order") not in (None, "in-turn", "overlap"):
        raise BadInput("'order' is 'in-turn' or 'overlap'.")


def clean_topic(typed: str) -> str:
    topic = unicodedata.normalize("NFC", printable("\n".join(typed.splitlines()))).strip()
    if len(topic) > MAX_TOPIC_CHARACTERS:
        raise BadInput(
            f"The topic has {len(topic):,} characters; the limit is {MAX_TOPIC_CHARACTERS:,}."
            " Shorten it, and attach the rest as a file."
        )
    # The topic is shown beside the label everywhere, so it may not carry a label's mark.
    topic = unmarked(topic).strip()
    if not any(unicodedata.category(character)[0] in "LNPS" for character in topic):
        raise BadInput("The topic is empty. Give a question, a choice or a single term.")
    return topic


class Panels:
    """The panels that a council knows by name: those shipped, and the `panels` setting's."""

    def __init__(self, own: dict[str, Path], default: PanelChoice) -> None:
        files = {**shipped_panels(), **{name.lower(): path for name, path in own.items()}}
        self._files = files
        self._read: dict[str, Panel] = {} if "council" in own else {"council": default_panel()}
        self.default = self.find(default)

    def find(self, choice: PanelChoice) -> Panel:
        if isinstance(choice, Panel):
            return choice
        name = os.fspath(choice).strip().lower()
        if name in self._files:
            if name not in self._read:
                self._read[name] = read_panel(self._files[name])
            return self._read[name]
        if name.endswith(".toml") or not isinstance(choice, str):
            return read_panel(Path(choice))
        raise BadInput(
            f"There is no panel '{name}'.{did_you_mean(name, self._files)}"
            " A panel of your own is a .toml file."
        )

    def named(self, name: str) -> Panel:
        """For a client's word, which must never be taken for a file."""
        panels = self.by_name()
        if (name := name.strip().lower()) not in panels:
            raise BadInput(f"There is no panel by that name.{did_you_mean(name, panels)}")
        return panels[name]

    def by_name(self) -> dict[str, Panel]:
        """The default comes first."""
        named = {name: self.find(name) for name in self._files}
        first = next((name for name, panel in named.items() if panel == self.default), "default")
        return {first: self.default} | {name: p for name, p in named.items() if name != first}


def precedent_of(record: "Record") -> EarlierDebate:
    """The closing arguments and the ruling, but not those of the debates before that one."""
    convened, verdict = record.events[0], record.events[-1]
    assert isinstance(convened, Convened)
    if verdict.type != "verdict":
        raise BadInput(f"Debate {convened.id} has no verdict to follow up. Resume it first.")
    names = {seat.id: seat.name for seat in convened.seats}
    last_words = {turn.seat: turn.text for turn in Transcript(record.events).turns}
    conditions = verdict.conditions if isinstance(verdict, UnverifiedVerdict) else ()
    before = record.setup.precedent if record.setup else None
    return EarlierDebate(
        id=convened.id,
        first_topic=before.first_topic if before else convened.topic,
        topic=convened.topic,
        arguments=tuple(f"{names[seat]}: {text}" for seat, text in last_words.items()),
        ruling=" ".join([verdict.ruling, *conditions, verdict.rationale]),
    )
