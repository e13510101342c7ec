"""One Python's standard library, as typeshed's stubs describe it.

typeshed publishes no archive of its own. The `typeshed-client` wheel carries its `stdlib` folder.
"""

import re
from datetime import date
from pathlib import Path

from kronos_council.core.errors import NotFound
from kronos_council.core.messages import Message
from kronos_council.core.verdicts import Evidence
from kronos_council.evidence.archives import Wheel
from kronos_council.evidence.chains import Chain
from kronos_council.evidence.package_names import PYTHON
from kronos_council.evidence.standard_marks import RELEASES_OF_WARNING

_FOLDER = "typeshed_client/typeshed/"
_FIRST_UNDER_THE_POLICY = 10  # `parser`, which 3.9 was the last to have, warned only there
_RANGE = re.compile(r"([\w.]+): 3\.(\d+)-(?:3\.(\d+))?")


class StandardLibrary(Wheel):
    """`files` holds the stubs of the modules that this Python has, and typeshed's VERSIONS."""

    complete = False  # typeshed leaves out most private modules

    def __init__(self, path: Path, released: date | None, version: str) -> None:
        super().__init__(path, released)
        self.package, self.version, self.requires = PYTHON, version, []
        self._members = {
            file.removeprefix(_FOLDER): member
            for file, member in self._members.items()
            if file.startswith(_FOLDER)
        }
        minor = int(version.partition(".")[2])
        lines = enumerate(map(_RANGE.match, self.read("VERSIONS").split("\n")), 1)
        ranges = {number: match for number, match in lines if match}
        if all(int(match[2]) < minor for match in ranges.values()):
            raise NotFound(Message("releases.stubs_too_old", archive=self.archive, version=version))
        self._excluded = {
            match[1]: number
            for number, match in ranges.items()
            if not int(match[2]) <= minor <= int(match[3] or minor)
        }
        self._leaving = {
            match[1]: (number, last + 1)
            for number, match in ranges.items()
            if (last := int(match[3] or 0)) >= _FIRST_UNDER_THE_POLICY
            and 0 <= last - minor < RELEASES_OF_WARNING
            and not match[1].startswith("_")
        }
        self._members = {
            file: member
            for file, member in self._members.items()
            if not self._excluding_line(file.removesuffix(".pyi").replace("/", "."))
        }

    def excluded(self, module: str) -> Evidence | None:
        """The line of VERSIONS which shows that this Python does not have the module."""
        line = self._excluding_line(module)
        return self.evidence("VERSIONS", line) if line else None

    def leaving(self, chain: Chain) -> tuple[Evidence, Message] | None:
        """Why importing this warns: its module is dropped within two versions."""
        dotted = ".".join(chain.names)
        for name in [dotted] * chain.is_a_name if chain.steps else _with_parents(dotted):
            if name in self._leaving:
                line, minor = self._leaving[name]
                reason = Message("releases.leaving", module=name, version=f"3.{minor}")
                return self.evidence("VERSIONS", line), reason
        return None

    def _excluding_line(self, module: str) -> int | None:
        return next(filter(None, map(self._excluded.get, _with_parents(module))), None)


def _with_parents(module: str) -> list[str]:
    parts = module.split(".")
    return [".".join(parts[:length]) for length in range(1, len(parts) + 1)]
