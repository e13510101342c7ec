"""Scanning files, each against the packages that govern it."""

import re
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import inf
from pathlib import Path

from kronos_council.core.errors import BadInput
from kronos_council.core.memory import digest, keep, recall
from kronos_council.core.messages import Message
from kronos_council.core.stack import with_room
from kronos_council.evidence.listing import Release
from kronos_council.evidence.package_names import PYTHON, canonical
from kronos_council.evidence.python_versions import published
from kronos_council.evidence.releases import Releases, Required
from kronos_council.evidence.scan.asking_ahead import ask_ahead
from kronos_council.evidence.scan.declared import Declared, declared_in
from kronos_council.evidence.scan.judging import File, linked
from kronos_council.evidence.scan.packages import Packages
from kronos_council.evidence.scan.project import Disk, Files, Project, Target, on_disk, top_of
from kronos_council.evidence.scan.report import Report
from kronos_council.evidence.scan.results import Judged
from kronos_council.evidence.scan.review import Review
from kronos_council.evidence.scan.surroundings import Surroundings
from kronos_council.evidence.scan.texts import decoded

MAX_NAMED = 50
MAX_SECONDS_IF_SENT = 45
"""A caller or a debate is waiting, and cannot be shown how far the scan has come."""
MANY_FILES = 20
_SHARE_OF_LINKING = 0.25
_IMPORTED = re.compile(rb"\n[ \t]*(?:from|import) (\w+)")


@dataclass(frozen=True)
class Scanner:
    packages: Sequence[str] = ()
    upgrade: bool = False
    index_url: str | None = None
    language: str = "en"
    notify: Callable[[str], None] | None = None
    progress: Callable[[int, int], None] | None = None
    """Told how many files are done, and of how many."""
    allow_files: bool = True
    allowed: Sequence[str] | None = None
    """The only declared packages that may be read, by canonical name."""
    only_named: bool = False

    @with_room
    def scan(self, files: Files, targets: Sequence[Target]) -> Report:
        if len(self.packages) > MAX_NAMED:
            count = len(self.packages)
            raise BadInput(Message("check.too_many_packages", count=count, limit=MAX_NAMED))
        groups: dict[tuple[str, ...], list[Target]] = {}
        for target in targets:
            groups.setdefault(tuple(files.governing(target.path)), []).append(target)
        report = Report(self.language)
        deadline = time.monotonic() + (inf if isinstance(files, Disk) else MAX_SECONDS_IF_SENT)
        for governing, group in groups.items():
            self._scan_project(files, list(governing), group, report, len(targets), deadline)
        if time.monotonic() > deadline:
            report.notices.append(Message("scan.out_of_time", seconds=MAX_SECONDS_IF_SENT))
        return report

    def _scan_project(
        self,
        files: Files,
        manifests: list[str],
        targets: list[Target],
        report: Report,
        total: int,
        deadline: float,
    ) -> None:
        keeps = isinstance(files, Disk)  # nothing of code that was sent is stored
        declared = self._declared(files, manifests)
        packages = self._packages(declared, manifests if keeps else [], deadline)
        key = ("scan", manifests or targets[0].path, declared, packages.named, self.upgrade)
        judged: dict[str, tuple[bytes, Judged]]
        stood_on, judged, outlines = (keeps and recall(*key)) or ({}, {}, {})
        if not _still_holds(stood_on, packages):
            judged = {}
        project = Project(files, outlines, top_of(manifests))
        results = {target.shown: _recalled(target, judged, project) for target in targets}
        stale = [target for target in targets if results[target.shown] is None]
        packages.prefetch(_imports(files, stale))

        def tell(part: float) -> None:
            if self.progress:
                self.progress(report.files + len(targets) - round(len(stale) * (1 - part)), total)

        for target, mark, file in _in_turn(stale, project, packages, tell):
            results[target.shown] = result = file.judged() if file else Judged(is_read=False)
            if mark and target.added is None:
                judged[target.path] = mark, result
        finished = {shown: result for shown, result in results.items() if result}
        used = {name for result in finished.values() for name in result.packages}
        near = (p for one in finished.values() for p, mark in one.consulted.items() if mark)
        around = Surroundings(
            project, lambda: [*(t.path for t in targets), *near, *files.code_beside(manifests)]
        )
        review = Review(around, packages, used)
        for_all = any(r.has_plugins for f, r in finished.items() if f.endswith("__init__.py"))
        for target in targets:
            result = finished[target.shown]
            left = review.left_of(result.suspects, target, for_all or result.has_plugins)
            report.add(target.shown, result, left)
        report.add_packages(packages, used)
        if keeps:
            packages.save()
            is_sound = not (
                packages.failures or any(a.releases.failed for a in packages.opened.values())
            )
            if stale and is_sound:
                stood_on = {n: (a.release, a.releases.required) for n, a in packages.opened.items()}
                keep((stood_on, judged, outlines), *key)

    def _declared(self, files: Files, manifests: list[str]) -> Declared:
        declared: Declared = {PYTHON: ""} | declared_in(
            manifests, lambda path: decoded(files.read(path))
        )
        if self.allowed is not None:
            declared = {n: v for n, v in declared.items() if n in self.allowed or n == PYTHON}
        return declared

    def _packages(self, declared: Declared, manifests: list[str], deadline: float) -> Packages:
        # A package that is being changed brings its own dependencies.
        pinned = {} if self.upgrade or self.packages else declared
        pins = {n: v[2:] for n, v in pinned.items() if v and re.fullmatch(r"==[\w.!]+", v)}
        releases = Releases(
            self.index_url,
            language=self.language,
            notify=self.notify,
            project=Path(on_disk(manifests[0])).parent if manifests else None,
            pins=pins,
        )
        named: dict[str, Release] = {}
        for typed in self.packages:
            release = releases.find_named(typed, allow_files=self.allow_files)
            if release.package == PYTHON and release.version not in published():
                releases.archive(release)  # refused, unless the stubs already know it
            named[canonical(release.package or releases.archive(release).package)] = release
        if self.only_named:
            declared = {name: allowed for name, allowed in declared.items() if name in named}
        return Packages(releases, declared, named, self.upgrade, deadline)


def _in_turn(
    targets: list[Target], project: Project, packages: Packages, tell: Callable[[float], None]
) -> Iterator[tuple[Target, bytes | None, File | None]]:
    """Each file, with its digest, ready to be judged. `tell` is given the part that is done."""

    def each(share: float) -> Iterator[tuple[Target, bytes | None, File | None]]:
        for number, target in enumerate(targets):
            tell(share * number / len(targets))
            content = None if target.excerpt else project.files.read(target.path)
            mark = None if content is None else digest(content)
            yield target, mark, linked(target, content, project, packages)

    # What was sent has a deadline, and is better off with some files judged in full.
    if len(targets) < MANY_FILES or not isinstance(project.files, Disk):
        yield from each(1)
        return
    ready = deque(each(_SHARE_OF_LINKING))
    chains = (chain for _, _, file in ready if file for chain in file.chains)
    ask_ahead(
        chains, packages, lambda part: tell(_SHARE_OF_LINKING + part * (1 - _SHARE_OF_LINKING))
    )
    while ready:
        yield ready.popleft()


def _still_holds(stood_on: dict[str, tuple[Release, Required]], packages: Packages) -> bool:
    """Whether the packages and their dependencies are the releases that an earlier scan read."""
    packages.look_up(stood_on)
    return all(
        (now := packages.answers(name))
        and now.release == release
        and now.releases.still_gives(required)
        for name, (release, required) in stood_on.items()
    )


def _recalled(
    target: Target, judged: dict[str, tuple[bytes, Judged]], project: Project
) -> Judged | None:
    if target.added is not None or target.path not in judged:
        return None
    mark, result = judged[target.path]
    if mark != digest(project.files.read(target.path) or b""):
        return None
    is_same = all(project.mark(path) == then for path, then in result.consulted.items())
    return result if is_same else None


def _imports(files: Files, targets: Iterable[Target]) -> set[str]:
    data = (files.data(target.path) for target in targets)
    return {name.decode() for one in data for name in _IMPORTED.findall(b"\n" + one)}
