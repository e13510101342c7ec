"""Answers about one release, which is opened only for a question that no earlier run asked."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, TypeVarTuple

from kronos_council.core.memory import digest, keep, recall
from kronos_council.evidence.listing import Release
from kronos_council.evidence.releases import Releases, Required

if TYPE_CHECKING:
    from kronos_council.evidence.reader import Reader
    from kronos_council.evidence.reading.library import Learnt

MAX_KEPT = 200_000

T = TypeVar("T")
Given = TypeVarTuple("Given")
Lesson = tuple[Required, dict[bytes, Any]]
"""The dependencies that were read, and each answer by the digest of its question."""


class Answers:
    """An answer follows from the release, its dependencies, the question and our own code."""

    def __init__(self, release: Release, releases: Releases, learnt: "Learnt") -> None:
        if not release.sha256:
            archive = releases.archive(release)
            release = release._replace(
                package=archive.package, version=archive.version, sha256=archive.sha256
            )
        self.release = release
        self.releases = releases.watching()
        self._in_this_run: dict[Hashable, Any] = {}
        self._has_new, self._learnt = False, learnt

    def to(self, question: "Callable[[Reader, *Given], T]", *given: *Given) -> T:
        key = (question, given)
        if key not in self._in_this_run:
            # The user's own literals are in the question, so only its digest is stored.
            mark = digest(f"{question.__name__} {given!r}")[:16]
            if mark not in self.kept:
                self.kept[mark], self._has_new = question(self._reader, *given), True
            self._in_this_run[key] = self.kept[mark]
        answer: T = self._in_this_run[key]
        return answer

    def lesson(self) -> Lesson | None:
        """What another process can take over: nothing, if a dependency could not be had."""
        is_whole = self._has_new and not self.releases.failed
        return (self.releases.required, self.kept) if is_whole else None

    def learn(self, lesson: Lesson) -> None:
        required, kept = lesson
        if self.releases.still_gives(required):
            self.kept.update(kept)
            self._has_new = True

    def let_go(self) -> None:
        """Free the reading. The answers stay."""
        vars(self).pop("_reader", None)
        self._learnt.pop(self.release.sha256, None)

    def save(self) -> None:
        if self._has_new and not self.releases.failed:
            kept = self.kept if len(self.kept) <= MAX_KEPT else {}
            keep((self.releases.required, kept), *self._key)

    @cached_property
    def kept(self) -> dict[bytes, Any]:
        required, kept = recall(*self._key) or ({}, {})
        return kept if self.releases.still_gives(required) else {}

    @property
    def _key(self) -> tuple[object, ...]:
        return "answers", self.release._replace(url="")

    @cached_property
    def _reader(self) -> "Reader":
        from kronos_council.evidence.reader import Reader

        return Reader(self.releases.archive(self.release), self.releases, self._learnt)
