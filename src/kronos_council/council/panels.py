"""Finding a panel by its name or its file."""

import os
from pathlib import Path

from kronos_council.core.errors import BadInput
from kronos_council.core.messages import Message
from kronos_council.core.panel import Panel, default_panel, read_panel, shipped_panels
from kronos_council.core.text import did_you_mean

PanelChoice = Panel | str | os.PathLike[str]


class Panels:
    """The panels that a council knows by name: those shipped, and the `panels` setting's."""

    def __init__(self, own: dict[str, Path], default: PanelChoice) -> None:
        self._files = {**shipped_panels(), **{name.lower(): path for name, path in own.items()}}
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
        raise BadInput(Message("panel.unknown", name=name, hint=did_you_mean(name, self._files)))

    def named(self, name: str) -> Panel:
        """For a client's word, which must never be taken for a file."""
        panels = self.by_name()
        if (name := name.strip().lower()) not in panels:
            raise BadInput(Message("panel.unknown_name", hint=did_you_mean(name, panels)))
        return panels[name]

    def by_name(self) -> dict[str, Panel]:
        """The default comes first."""
        named = {name: self.find(name) for name in self._files}
        first = next((name for name, panel in named.items() if panel == self.default), "default")
        return {first: self.default} | {name: p for name, p in named.items() if name != first}

    def seat_ids(self) -> set[str]:
        return {seat.id for panel in self.by_name().values() for seat in panel.seats}
