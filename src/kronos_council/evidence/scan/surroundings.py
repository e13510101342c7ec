"""The rest of the project, searched by text so that only the files that matter are read."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property

from kronos_council.evidence.chains import Chain
from kronos_council.evidence.code.sites import Class
from kronos_council.evidence.remembering import remembered
from kronos_council.evidence.scan.links import Links, Thing
from kronos_council.evidence.scan.project import Project

_SEARCHES_WORTH_AN_INDEX = 100
_LETTER = rb"[\w\x80-\xff]"
_WORD = re.compile(_LETTER + b"+")


class Surroundings:
    def __init__(self, project: Project, list_paths: Callable[[], Iterable[str]]) -> None:
        self.project, self._list_paths = project, list_paths
        self._searches = 0

    @property
    def paths(self) -> Iterable[str]:
        return self._texts

    @remembered
    def having(self, word: str, pattern: str = r"{}\b") -> dict[str, None]:
        """The files that have a word, written as the pattern says."""
        written = re.compile(pattern.format(re.escape(word)).encode(errors="replace"))
        return dict.fromkeys(p for p in self._with_text(word) if written.search(self._texts[p]))

    @remembered
    def having_any(self, *written: tuple[str, str]) -> set[str]:
        """The same, of several words with their patterns."""
        return {path for word, pattern in written for path in self.having(word, pattern)}

    @remembered
    def holders(self, path: str, name: str) -> list[Thing]:
        """What a file sets an attribute of this name on."""
        chains = self.project.outline(path).patched.get(name, ())
        return [one for chain in chains for one in self.links(path).resolve((chain,), path)]

    def classes(self, path: str) -> dict[str, Class]:
        definitions = self.project.outline(path).definitions.items()
        return {key: one for key, one in definitions if isinstance(one, Class)}

    @remembered
    def ancestors(self, path: str, key: str) -> list[Thing]:
        return self.links(path).ancestors(path, key)

    def is_package(self, folder: str) -> bool:
        return self.project.files.read(f"{folder}/__init__.py") is not None

    @remembered
    def links(self, path: str) -> Links:
        return Links(self.project, path, self.project.outline(path))

    @remembered
    def _with_text(self, word: str) -> list[str]:
        """Either way gives the same files."""
        wanted = word.encode(errors="replace")
        self._searches += 1
        if not _WORD.fullmatch(wanted):
            return []
        if self._searches > _SEARCHES_WORTH_AN_INDEX:
            return self._by_word.get(wanted, [])
        whole = re.compile(b"%b(?<!%b%b)(?!%b)" % (wanted, _LETTER, wanted, _LETTER))
        return [path for path, data in self._texts.items() if wanted in data and whole.search(data)]

    @cached_property
    def _by_word(self) -> dict[bytes, list[str]]:
        found: dict[bytes, list[str]] = {}
        for path, data in self._texts.items():
            for word in set(_WORD.findall(data)):
                found.setdefault(word, []).append(path)
        return found

    @cached_property
    def _texts(self) -> dict[str, bytes]:
        return {path: self.project.files.data(path) for path in dict.fromkeys(self._list_paths())}


def is_from(top: str, things: Iterable[Thing]) -> bool:
    return any(isinstance(thing, Chain) and thing.names[0] == top for thing in things)
