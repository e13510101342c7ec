"""Choosing a release of a package, and opening its archive.

Choosing from a cached listing imports almost nothing: a repeated check needs no more.
"""

import hashlib
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import copy
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from kronos_council.core.cache import cache_folder
from kronos_council.core.errors import BadInput, KronosError, NotFound, SourceFailed
from kronos_council.core.messages import Message
from kronos_council.core.text import one_line
from kronos_council.evidence import python_versions
from kronos_council.evidence.index_settings import index_settings, without_credentials
from kronos_council.evidence.indexes import Indexes, local_path
from kronos_council.evidence.listing import Release
from kronos_council.evidence.package_names import (
    INSTALLED_AS,
    NAME,
    PYTHON,
    canonical,
    is_standard,
)

if TYPE_CHECKING:
    from kronos_council.evidence.archives import Archive

FRESH_SECONDS = 600
SETTLED_SECONDS = 86_400
"""How long a listing serves questions about the past, which only a yank can change."""
MAX_PACKAGE_CHARS = 1000

_FILE_ENDINGS = (".whl", ".tar.gz", ".tgz", ".tar.bz2", ".zip")
_REQUIREMENT = re.compile(
    rf"({NAME.pattern}) ?(?:\[[\w ,.-]*\])? ?([<>=!~]=.*|[<>].*|)", NAME.flags
)
_NEARLY_PINNED = re.compile(rf"({NAME.pattern}) ?[ =@:] ?v?(\d[\w.]*)", NAME.flags)

Required = dict[tuple[str, str, date | None], Release]
"""The release that each call of `dependency` gave."""


class Releases:
    """The releases on the user's indexes. Several threads may share one.

    With `refresh`, the index is always asked and must answer. `project` is where uv's settings
    are looked for, and `pins` gives the versions of dependencies, by canonical name.
    """

    def __init__(
        self,
        index_url: str | None = None,
        *,
        refresh: bool = False,
        language: str = "en",
        notify: Callable[[str], None] | None = None,
        project: Path | None = None,
        pins: Mapping[str, str] | None = None,
    ) -> None:
        self.notices: list[Message] = []
        """What qualifies an answer, such as a stale listing. `notify` is told of downloads."""
        self.required: Required = {}
        self.failed = False
        """Something could not be had, so what was concluded without it is not worth keeping."""
        self._indexes = Indexes(index_settings(index_url, project or Path()), self._notice)
        self._refresh = refresh
        self._language = language
        self._notify = notify or (lambda _: None)
        self._pins = pins or {}
        self._listings: dict[tuple[str, float], list[Release]] = {}
        self._archives: dict[Release, Archive] = {}

    def named(self, package: str, *, allow_files: bool = True) -> "Archive":
        return self.archive(self.find_named(package, allow_files=allow_files))

    def open(self, package: str, version: str | None = None) -> "Archive":
        return self.archive(self.find(package, f"=={version}" if version else ""))

    def find_named(self, package: str, *, allow_files: bool = True) -> Release:
        """The release that a user means: NAME, NAME==VERSION, a range, or an archive's path."""
        if len(package) > MAX_PACKAGE_CHARS:
            raise BadInput(Message("releases.too_long", limit=MAX_PACKAGE_CHARS))
        typed = one_line(package).strip("`'\" ")
        if typed.lower().endswith(_FILE_ENDINGS):
            if not allow_files:
                raise BadInput(Message("releases.no_files_here"))
            return _file(package.strip())
        if match := _REQUIREMENT.fullmatch(typed):
            name, specifier = canonical(match[1]), match[2].replace(" ", "")
        elif match := _NEARLY_PINNED.fullmatch(typed):
            raise BadInput(Message("releases.nearly_pinned", name=match[1], version=match[2]))
        else:
            raise BadInput(Message("releases.not_a_package", typed=without_credentials(typed)))
        # A version says that the package on the index is really meant.
        if not specifier and name in INSTALLED_AS:
            package = INSTALLED_AS[name]
            raise BadInput(Message("releases.import_name", name=match[1], package=package))
        if not specifier and (is_standard(match[1]) or is_standard(name)):
            version = f"3.{sys.version_info.minor}"
            self._notice(Message("releases.standard", name=match[1], version=version))
            return self.find(PYTHON, f"=={version}")
        return self.find(name, specifier)

    def find(self, package: str, specifier: str = "") -> Release:
        """The release that pip would choose, whatever Python it needs."""
        name = canonical(package)
        if name == PYTHON:
            return self._python(specifier)
        pinned = _is_pin(specifier)
        # A release may be minutes old, so a miss is never taken from the cache.
        for max_age in (*[SETTLED_SECONDS] * pinned, FRESH_SECONDS, 0):
            listed = self.listed(name, max_age)
            release = _best(_matching(listed, specifier), pinned)
            is_newest = release == _best(listed, False)
            if release and not (is_newest and max_age == SETTLED_SECONDS):
                break
        if not release:
            raise _no_release(name, specifier, listed)
        if release.yanked is not None:
            reason = one_line(release.yanked)[:200]
            code = "releases.yanked_because" if reason else "releases.yanked"
            self._notice(Message(code, name=name, version=release.version, reason=reason))
        elif not release.stable and not pinned:
            self._notice(Message("releases.pre_release", name=name, version=release.version))
        return release if is_newest else release._replace(as_of=release.released)

    def dependency(self, name: str, specifier: str, as_of: date | None) -> Release:
        """The release that a requirement gave on a day: the pinned one, if there is a pin."""
        with self._noting_failure():
            self.required[name, specifier, as_of] = self._dependency(name, specifier, as_of)
        return self.required[name, specifier, as_of]

    def _dependency(self, name: str, specifier: str, as_of: date | None) -> Release:
        specifier = f"=={self._pins[name]}" if name in self._pins else specifier
        listed = self.listed(name, SETTLED_SECONDS if as_of else FRESH_SECONDS)
        matching, pinned = _matching(listed, specifier), _is_pin(specifier)
        if as_of:
            # Where the index dates some files, one without a date is not taken to be old.
            dated = [release for release in matching if release.released] or matching
            then = [release for release in dated if release.released <= as_of.isoformat()]
            # Packages that are released together may come a day or two apart.
            release = _best(then, pinned) or _best(matching[::-1], pinned)
        else:
            release = _best(matching, pinned)
        return release or self.find(name, specifier)

    def history(self, asked: Release) -> list[Release]:
        """One release among its package's stable ones that are not yanked, oldest first."""
        if asked.package == PYTHON:
            versions = dict.fromkeys([*python_versions.published(), asked.version])
            return [self._python(f"=={version}") for version in versions]
        return [
            release
            for release in reversed(self.listed(asked.package))
            if release.version == asked.version or (release.stable and release.yanked is None)
        ]

    def listed(self, name: str, max_age: float = FRESH_SECONDS) -> list[Release]:
        """Every release of a package with a canonical name, newest first."""
        key = name, 0 if self._refresh else max_age
        if key not in self._listings:
            self._listings[key] = self._indexes.releases(*key, stale_ok=key[1] > 0)
        return self._listings[key]

    def watching(self) -> "Releases":
        """The same releases, with a record of its own of what is `required` and what `failed`."""
        twin = copy(self)
        twin.required, twin.failed = {}, False
        return twin

    def still_gives(self, required: Required) -> bool:
        """Whether each requirement gives the release that it gave before."""
        with suppress(KronosError):
            return all(self.dependency(*asked) == then for asked, then in required.items())
        return False

    def archive(self, release: Release) -> "Archive":
        if release not in self._archives:
            with self._noting_failure():
                archive = self._fetched(release)
            archive.as_of = date.fromisoformat(release.as_of) if release.as_of else None
            self._archives.setdefault(release, archive)
        return self._archives[release]

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except KronosError:
            self.failed = True
            raise

    def _python(self, specifier: str) -> Release:
        version = python_versions.chosen(specifier)
        last_day = python_versions.end_of_life(version)
        stubs = self.dependency(python_versions.STUBS, "", last_day)
        if last_day and not "" < stubs.released <= last_day.isoformat():
            raise NotFound(Message("releases.no_stubs", version=version))
        return stubs._replace(package=PYTHON, version=version)

    def _fetched(self, release: Release) -> "Archive":
        if release.url.startswith("file:"):
            archive = _opened(release, local_path(release.url))
            if release.sha256 not in ("", archive.sha256):
                raise SourceFailed(Message("downloads.wrong_hash", archive=release.archive))
            return archive
        folder = release.sha256 or hashlib.sha256(release.url.encode()).hexdigest()
        path = cache_folder() / "wheels" / folder / release.archive
        # A missing or damaged copy is fetched again, as is one that no hash vouches for.
        with suppress(SourceFailed):
            if release.sha256 and (archive := _opened(release, path)).sha256 == release.sha256:
                return archive
        from kronos_council.evidence.downloads import download

        self._notify(
            Message("downloads.downloading", archive=release.archive).words(self._language)
        )
        download(release, path, self._indexes.settings)
        return _opened(release, path)

    def _notice(self, notice: Message) -> None:
        if str(notice) not in map(str, self.notices):
            self.notices.append(notice)


def _file(typed: str) -> Release:
    path = Path(os.path.expanduser(typed))  # noqa: PTH111
    if not os.path.exists(path):  # noqa: PTH110
        raise BadInput(Message("releases.no_file", file=one_line(without_credentials(typed))))
    return Release("", "", True, None, path.name, path.absolute().as_uri(), "", "")


def _opened(release: Release, path: Path) -> "Archive":
    released = date.fromisoformat(release.released) if release.released else None
    if release.package == PYTHON:
        from kronos_council.evidence.standard_library import StandardLibrary

        return StandardLibrary(path, released, release.version)
    if path.suffix.lower() == ".whl":
        from kronos_council.evidence.archives import Wheel

        return Wheel(path, released)
    from kronos_council.evidence.source_archives import SourceArchive

    return SourceArchive(path, released)


def _is_pin(specifier: str) -> bool:
    return any(part.startswith("==") and "*" not in part for part in specifier.split(","))


def _matching(releases: list[Release], specifier: str) -> list[Release]:
    if not specifier:
        return releases
    if exact := [release for release in releases if specifier == f"=={release.version}"]:
        return exact
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        allowed = SpecifierSet(specifier, prereleases=True)
    except InvalidSpecifier:
        raise BadInput(Message("releases.not_a_version", typed=specifier.lstrip("="))) from None
    return [release for release in releases if release.version in allowed]


def _best(releases: list[Release], pinned: bool) -> Release | None:
    """A pre-release serves only if nothing else does, and a yanked one only if it is pinned."""
    usable = [release for release in releases if pinned or release.yanked is None]
    return min(usable, key=lambda r: (r.yanked is not None, not r.stable), default=None)


def _no_release(name: str, specifier: str, listed: list[Release]) -> NotFound:
    if not listed:
        return NotFound(Message("releases.no_package", name=name))
    if yanked := _matching(listed, specifier):
        return NotFound(Message("releases.all_yanked", name=name, version=yanked[0].version))
    series = re.match(r"\D*(\d*\.?\d*)", specifier)
    near = [r for r in listed if series and f"{r.version}.".startswith(f"{series[1].strip('.')}.")]
    other = _best(near, False) or _best(listed, False) or listed[0]
    wanted = specifier.removeprefix("==")
    return NotFound(Message("releases.no_release", name=name, wanted=wanted, version=other.version))
