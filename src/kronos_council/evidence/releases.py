"""Finding a release on an index and opening its wheel, through the shared cache."""

import hashlib
import json
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING

from packaging.version import InvalidVersion, Version

from kronos_council.core.cache import cache_folder, replacing
from kronos_council.core.errors import BadInput, BadSetting, NotFound, SourceFailed
from kronos_council.core.files import user_path
from kronos_council.core.messages import say
from kronos_council.core.text import one_line
from kronos_council.evidence.listing import Release, Unreachable, without_credentials
from kronos_council.evidence.wheels import Wheel

if TYPE_CHECKING:
    from kronos_council.evidence.index import Index

FRESH_SECONDS = 600
MAX_PACKAGE_CHARS = 1000
_PACKAGE = re.compile(
    r"([a-z0-9](?:[\w.-]{0,198}[a-z0-9])?) ?(?:\[[\w ,.-]*\])? ?(?:== ?(\S{1,100}))?",
    re.ASCII | re.IGNORECASE,
)


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


class Releases:
    """The releases on one index. With `refresh`, the index is always asked and must answer."""

    def __init__(
        self,
        index_url: str | None = None,
        *,
        refresh: bool = False,
        language: str = "en",
        notify: Callable[[str], None] | None = None,
    ) -> None:
        given = (index_url, os.environ.get("PIP_INDEX_URL"), os.environ.get("UV_DEFAULT_INDEX"))
        url = next((u.strip() for u in given if u and u.strip()), "")
        self._url = re.sub(r"^[\w-]+=(?=http)", "", url)  # uv lets an index have a name
        if url and not _is_web_address(self._url):
            raise BadSetting(
                f"'{one_line(without_credentials(url))}' is not an index URL. Give one such as "
                "https://example.org/simple, with any password percent-encoded."
            )
        self._refresh = refresh
        self._language = language
        self._notify = notify or (lambda _: None)

    def named(self, package: str, *, allow_files: bool = True) -> Wheel:
        """Open what a user typed: NAME, NAME==VERSION or the path of a wheel."""
        if len(package) > MAX_PACKAGE_CHARS:
            raise BadInput(f"The package is over {MAX_PACKAGE_CHARS:,} characters. Give its name.")
        typed = one_line(package).strip("`'\" ")
        if typed.lower().endswith(".whl"):
            if not allow_files:
                raise BadInput("A wheel file cannot be read here. Give NAME or NAME==VERSION.")
            with suppress(OSError, RuntimeError):
                if (path := user_path(package.strip())).exists():
                    return Wheel(path)
            raise BadInput(f"There is no file {typed}. Check the path.")
        if not (match := _PACKAGE.fullmatch(typed)):
            raise BadInput(
                f"'{without_credentials(typed)}' is not a package. Give NAME or NAME==VERSION"
                + ", or the path of a .whl file" * allow_files
                + "."
            )
        return self.open(match[1], match[2])

    def open(self, package: str, version: str | None = None) -> Wheel:
        """Open a given release, or the newest stable one that is not yanked."""
        if version is None:
            return self.newest(package, lambda _: True)
        try:
            wanted = Version(version)
        except InvalidVersion:
            raise BadInput(f"'{version}' is not a version. Give one such as 2.1.0.") from None
        for refresh in dict.fromkeys((self._refresh, True)):  # it may be minutes old
            releases = self._listed(package, refresh)
            if release := next((r for r in releases if Version(r.version) == wanted), None):
                return self._wheel(package, release, releases)
        recent = ", ".join(release.version for release in releases[:5])
        raise NotFound(f"{package} has no release {version}. Its latest are {recent}.")

    def newest(self, package: str, allows: Callable[[Version], bool]) -> Wheel:
        releases = self._listed(package, self._refresh)
        for release in releases:
            version = Version(release.version)
            if not release.yanked and not version.is_prerelease and allows(version):
                return self._wheel(package, release, releases)
        raise NotFound(
            f"{package} has no stable release that is not yanked. "
            f"Name one, such as {package}=={releases[0].version}."
        )

    def _listed(self, package: str, refresh: bool) -> list[Release]:
        key = hashlib.sha256(without_credentials(self._url).rstrip("/").encode()).hexdigest()
        path = cache_folder() / "indexes" / key[:16] / f"{canonical(package)}.json"
        asked, remembered = 0.0, []
        with suppress(OSError, ValueError, TypeError):
            asked = path.stat().st_mtime
            remembered = [Release(*row) for row in json.loads(path.read_bytes())]
        if remembered and not refresh and 0 <= time.time() - asked < FRESH_SECONDS:
            return remembered
        try:
            releases = self._index().releases(canonical(package))
        except Unreachable:
            if refresh or not remembered:
                raise
            day = date.fromtimestamp(asked)
            self._notify(say("downloads.offline", self._language, package=package, date=day))
            return remembered
        if not releases:
            raise NotFound(
                f"The index has no package named '{package}'. Give the name that you would "
                "install, which may differ from the name that you import."
            )
        with replacing(path) as file:
            file.write(json.dumps(releases).encode())
        return releases

    def _wheel(self, package: str, release: Release, releases: list[Release]) -> Wheel:
        if not release.archive:
            other = next((r.version for r in releases if r.archive and not r.yanked), None)
            way_out = f"Try {package}=={other}" if other else "Build a wheel and name that file"
            raise SourceFailed(
                f"{package} {release.version} has no wheel, and source archives are never built. "
                f"{way_out}."
            )
        if not release.sha256:
            raise SourceFailed(
                f"The index gives no SHA-256 for {release.archive}, so it cannot be checked. "
                "Download the wheel and name that file."
            )
        released = date.fromisoformat(release.released) if release.released else None
        with suppress(SourceFailed):  # a missing or damaged copy is fetched again
            wheel = Wheel(release.path_in(cache_folder()), released)
            if wheel.sha256 == release.sha256:
                return wheel
        self._notify(say("downloads.downloading", self._language, archive=release.archive))
        return Wheel(self._index().download(release), released)

    def _index(self) -> "Index":
        from kronos_council.evidence.index import Index

        return Index(self._url or None)


def _is_web_address(url: str) -> bool:
    address = r"https?://([^/?#\s\[\]]*@)?([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?(/[^@?#\s]*)?"
    return url.isprintable() and re.fullmatch(address, url) is not None
