"""When a name was deprecated and removed, found by bisecting a package's releases.

A name may come and go more than once, so nothing is claimed of a release that was not read: a
change is only ever placed between two that were.
"""

import re
from collections.abc import Callable
from datetime import date
from functools import cache, partial

from kronos_council.core.errors import BadInput, SourceFailed
from kronos_council.core.messages import Message, say
from kronos_council.core.verdicts import (
    Change,
    Finding,
    History,
    InconclusiveVerdict,
    ReadRelease,
    VerifiedVerdict,
)
from kronos_council.evidence.check import check
from kronos_council.evidence.listing import Release, Unreachable
from kronos_council.evidence.package_names import PYTHON
from kronos_council.evidence.releases import Releases

MAX_NAMES = 5
MAX_SOUGHT = 8
"""Releases that are read in search of one that has the name."""
MAX_UNSETTLED = 3
"""Releases that may fail to tell before one bisection gives up."""

Examine = Callable[[Release, str], Finding]
Test = Callable[[Finding], bool | None]


def check_with_history(
    package: str,
    *spellings: str,
    index_url: str | None = None,
    language: str = "en",
    notify: Callable[[str], None] | None = None,
    allow_files: bool = True,
) -> VerifiedVerdict | InconclusiveVerdict:
    """As `check`, and each finding that has one meaning gains its history."""
    releases = Releases(index_url)
    asked = releases.find_named(package, allow_files=allow_files)
    if not asked.package:
        raise BadInput(Message("history.needs_an_index"))
    read = partial(check, index_url=index_url, language=language, notify=notify and cache(notify))
    verdict = read(package, *spellings, allow_files=False)
    if (count := len(verdict.findings)) > MAX_NAMES:
        raise BadInput(Message("history.too_many", count=count, limit=MAX_NAMES))

    def examine(release: Release, meaning: str) -> Finding:
        return read(f"{release.package}=={release.version}", meaning).findings[-1]

    line = releases.history(asked)
    at = [release.version for release in line].index(asked.version)
    findings = tuple(
        finding if finding.candidates else _Search(line, at, finding, examine, language).run()
        for finding in verdict.findings
    )
    return verdict.model_copy(update={"findings": findings})


class _Search:
    """Releases are known by their place in `line`, the oldest first."""

    def __init__(
        self,
        line: list[Release],
        at: int,
        finding: Finding,
        examine: Examine,
        language: str,
    ) -> None:
        self._line = line
        self._at = at
        self._finding = finding
        self._examine = examine
        self._language = language
        self._read = {at: finding}
        self._is_python = line[at].package == PYTHON

    def run(self) -> Finding:
        self._look(len(self._line) - 1)
        self._seek_a_release_with_it()
        removed, deprecated = self._removal(), self._deprecation()
        warned = [self._read[index] for index in self._where(_warns)]
        history = History(
            summary=self._summary(deprecated, removed),
            deprecated=deprecated,
            removed=removed,
            releases=tuple(map(self._row, sorted(self._read))),
            published=len(self._line),
        )
        replacements = [one.replacement for one in (*warned[::-1], self._finding)]
        return self._finding.model_copy(
            update={
                "history": history,
                "removed_in": removed.by if removed and removed.exact else self._finding.removed_in,
                "replacement": next(filter(None, replacements), None),
            }
        )

    def _seek_a_release_with_it(self) -> None:
        """A name is absent both before it comes and after it goes, so bisection needs a start."""
        ends = [i for i in range(len(self._line) - 1) if self._likelihood(i + 1)]
        earlier = [index for index in reversed(ends) if index < self._at]
        majors = [index for index in earlier if self._likelihood(index + 1) > 1]
        later = [index for index in ends if index > self._at]
        order = dict.fromkeys([*majors[:2], *_doubling(earlier), *_doubling(later)])
        for index in list(order)[:MAX_SOUGHT]:
            if self._where(_exists):
                return
            self._look(index)

    def _removal(self) -> Change | None:
        newest = len(self._line) - 1
        if not self._where(_exists) or _exists(self._read[newest]):
            return None
        if not _gone(self._read[newest]):
            # Stubs forget what was removed long ago, so the proof may lie just after the removal.
            self._bisect(self._where(_exists)[-1], newest, lambda found: not _exists(found))
        last = self._where(_exists)[-1]
        without = [index for index in self._where(_gone) if index > last]
        return self._bisect(last, without[0], _gone) if without else None

    def _deprecation(self) -> Change | None:
        if not (warned := self._where(_warns)):
            return None
        if self._is_python:
            return self._as_marked(warned[-1])
        ends = [i for i in reversed(range(warned[-1])) if i == 0 or self._likelihood(i + 1)]
        for index in self._named_by_warnings(warned[-1]):
            self._look(index - 1)
            self._look(index)
        for index in _doubling(ends)[:MAX_SOUGHT]:
            if self._quiet_before(warned[-1]) or _gone(self._look(index)):
                break
        quiet = self._quiet_before(warned[-1])
        first = min(index for index in self._where(_warns) if not quiet or index > quiet[-1])
        if quiet:
            return self._bisect(quiet[-1], first, _warns_or_not)
        return Change(after=None, by=self._line[first].version, exact=False)

    def _as_marked(self, warned: int) -> Change | None:
        """No stub shows that a Python is quiet, so only a mark's own date places it."""
        for index in self._named_by_warnings(warned):
            if _exists(self._look(index - 1)) and _warns(self._look(index)):
                after, by = (self._line[at].version for at in (index - 1, index))
                return Change(after=after, by=by, exact=True)
        return None

    def _quiet_before(self, end: int) -> list[int]:
        quiet = self._where(lambda found: _warns_or_not(found) is False)
        return [index for index in quiet if index < end]

    def _named_by_warnings(self, end: int) -> list[int]:
        """The release that the last warning dates itself from, if there is one before `end`."""
        named = _numbers(self._read[end].since or "")
        return [i for i in range(1, end + 1) if _numbers(self._line[i].version) == named][:1]

    def _bisect(self, before: int, after: int, changed: Test) -> Change:
        unsettled = 0
        while unsettled < MAX_UNSETTLED and (index := self._between(before, after)) is not None:
            match changed(self._look(index)):
                case True:
                    after = index
                case False:
                    before = index
                case None:
                    unsettled += 1
        versions = self._line[before].version, self._line[after].version
        return Change(after=versions[0], by=versions[1], exact=after - before == 1)

    def _between(self, before: int, after: int) -> int | None:
        """The release to read next. Changes come with new series, so those are tried first."""

        def rank(index: int) -> tuple[int, float]:
            # The release just before `after` shows whether the change came with `after` itself.
            begins = self._likelihood(index), self._likelihood(after) * (index == after - 1)
            return -max(begins), abs(index - (before + after) / 2)

        unread = (index for index in range(before + 1, after) if index not in self._read)
        return min(unread, key=rank, default=None)

    def _likelihood(self, index: int) -> int:
        """2 if the release begins a major version, 1 if a minor one, else 0."""
        previous, this = ((*_numbers(self._line[i].version), 0, 0) for i in (index - 1, index))
        return 2 if previous[0] != this[0] else int(previous[1] != this[1])

    def _look(self, index: int) -> Finding:
        if index not in self._read:
            try:
                self._read[index] = self._examine(self._line[index], self._finding.meaning)
            except Unreachable:
                raise
            except SourceFailed as error:  # one unreadable archive need not end the search
                self._read[index] = Finding(
                    spelling=self._finding.spelling,
                    meaning=self._finding.meaning,
                    status="unknown",
                    reason=error.words(self._language),
                    evidence=(),
                )
        return self._read[index]

    def _where(self, test: Test) -> list[int]:
        return [index for index in sorted(self._read) if test(self._read[index])]

    def _row(self, index: int) -> ReadRelease:
        release, found = self._line[index], self._read[index]
        # Python's own date is not that of the archive which carries its stubs.
        dated = release.released and not self._is_python
        return ReadRelease(
            version=release.version,
            released=date.fromisoformat(release.released) if dated else None,
            status=found.status,
            exists=found.exists,
            reason=found.reason,
            evidence=found.evidence,
        )

    def _summary(self, deprecated: Change | None, removed: Change | None) -> str:
        sentences = [
            self._worded(kind, change)
            for kind, change in (("deprecated", deprecated), ("removed", removed))
            if change
        ]
        if not removed:
            sentences.append(self._present().words(self._language))
        return " ".join(sentences)

    def _present(self) -> Message:
        """How things stand, when no removal was seen."""
        newest, had_it = self._line[-1].version, self._where(_exists)
        if len(self._line) - 1 in had_it:
            return Message("history.still_there", version=newest)
        if had_it:
            return Message("history.last_seen", version=self._line[had_it[-1]].version)
        if len(self._where(_gone)) == len(self._read):
            return Message("history.nowhere")
        return Message("history.never_seen")

    def _worded(self, kind: str, change: Change) -> str:
        form = "in" if change.exact else "between" if change.after else "by"
        row = next(self._row(i) for i in self._read if self._line[i].version == change.by)
        by = f"{row.version} ({row.released})" if row.released else row.version
        return say(f"history.{kind}_{form}", self._language, by=by, after=change.after)


def _exists(finding: Finding) -> bool:
    return finding.status in ("current", "deprecated") or finding.exists is True


def _gone(finding: Finding) -> bool | None:
    return True if finding.status == "absent" else False if _exists(finding) else None


def _warns(finding: Finding) -> bool:
    return finding.status == "deprecated"


def _warns_or_not(finding: Finding) -> bool | None:
    return True if _warns(finding) else False if finding.status == "current" else None


def _doubling(indexes: list[int]) -> list[int]:
    """The first, second, fourth, eighth and so on, and the last."""
    return [indexes[2**power - 1] for power in range(len(indexes).bit_length())] + indexes[-1:]


def _numbers(version: str) -> tuple[int, ...]:
    """(1, 4) for both 1.4 and 1.4.0."""
    match = re.search(r"\d{1,9}(\.\d{1,9}){0,5}", version)
    return tuple(map(int, re.sub(r"(\.0)+$", "", match[0]).split("."))) if match else ()
