"""The rest of the project, searched by text so that only the files that matter are read."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from kronos_council.evidence.scan.links import Links
from kronos_council.evidence.scan.project import Project


class Surroundings:
    def __init__(self, project: Project, list_paths: Callable[[], Iterable[str]]) -> None:
        self.project, self._list_paths = project, list_paths
        self._having: dict[str, list[str]] = {}
        self._links: dict[str, Links] = {}

    @cached_property
    def paths(self) -> list[str]:
        return list(self._texts)

    def having(self, word: str, pattern: str = r"{}\b") -> Iterator[str]:
        """The files that have a word, written as the pattern says."""
        if word not in self._having:
            wanted = word.encode(errors="replace")
            self._having[word] = [path for path, data in self._texts.items() if wanted in data]
        written = re.compile(pattern.format(re.escape(word)).encode(errors="replace"))
        return (path for path in self._having[word] if written.search(self._texts[path]))

    def links(self, path: str) -> Links:
        if path not in self._links:
            self._links[path] = Links(self.project, path, self.project.outline(path))
        return self._links[path]

    @cached_property
    def _texts(self) -> dict[str, bytes]:
        return {path: self.project.files.data(path) for path in dict.fromkeys(self._list_paths())}
