"""The releases of a package on the user's indexes, through the shared cache."""

import hashlib
import json
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from pathlib import Path

from kronos_council.core.cache import cache_folder, replacing
from kronos_council.core.errors import SourceFailed
from kronos_council.core.messages import Message
from kronos_council.evidence.index_settings import Index, IndexSettings, without_credentials
from kronos_council.evidence.listing import Release, Unreachable

_Listing = tuple[float, list[Release]]
"""With when the oldest part of it was asked for."""


class Indexes:
    def __init__(self, settings: IndexSettings, notice: Callable[[Message], None]) -> None:
        self.settings = settings
        self._notice = notice
        self._down: dict[Index, Unreachable] = {}
        self._read: dict[str, _Listing] = {}

    def releases(self, name: str, max_age: float, *, stale_ok: bool = True) -> list[Release]:
        """Newest first. An answer of up to `max_age` seconds ago is reused."""
        if name not in self._read or not 0 <= time.time() - self._read[name][0] < max_age:
            self._read[name] = self._listing(name, max_age, stale_ok)
        return self._read[name][1]

    def _listing(self, name: str, max_age: float, stale_ok: bool) -> _Listing:
        reserved, oldest = self.settings.reserved.get(name), time.time()
        for tier in [[reserved]] if reserved else self.settings.tiers:
            answers = [
                (oldest, _on_disk(name, index))
                if index.url.startswith("file:")
                else self._on_the_web(name, index, max_age, stale_ok)
                for index in tier
            ]
            oldest = min([oldest, *(asked for asked, _ in answers)])
            found = [releases for _, releases in answers if releases]
            if len(found) == 1:
                return oldest, found[0]
            if found:
                from kronos_council.evidence.index_pages import merged

                return oldest, merged(release for releases in found for release in releases)
        return oldest, []

    def _on_the_web(self, name: str, index: Index, max_age: float, stale_ok: bool) -> _Listing:
        key = hashlib.sha256(without_credentials(index.url).encode()).hexdigest()[:16]
        path = cache_folder() / "listings" / key / name
        asked, remembered = 0.0, None
        with suppress(OSError, ValueError, TypeError, zlib.error):
            asked = path.stat().st_mtime
            remembered = [Release(*row) for row in json.loads(zlib.decompress(path.read_bytes()))]
        if remembered is not None and 0 <= time.time() - asked < max_age:
            return asked, remembered
        try:
            releases = self._ask(name, index)
        except Unreachable:
            if not stale_ok or remembered is None:
                raise
            self._notice(Message("downloads.offline", package=name, date=date.fromtimestamp(asked)))
            return asked, remembered
        with suppress(SourceFailed), replacing(path) as file:
            file.write(zlib.compress(json.dumps(releases).encode(), 1))  # zlib adds a checksum
        return time.time(), releases

    def _ask(self, name: str, index: Index) -> list[Release]:
        from kronos_council.evidence.downloads import list_releases

        if index in self._down:  # one wait is enough, however many packages follow
            raise self._down[index]
        try:
            return list_releases(name, index, self.settings)
        except Unreachable as error:
            self._down[index] = error
            raise


def local_path(url: str) -> Path:
    from urllib.parse import unquote, urlsplit

    parts = urlsplit(url)
    host = "" if parts.netloc in ("", "localhost") else f"//{parts.netloc}"
    path = unquote(parts.path)
    return Path(host + (path[1:] if path[2:3] == ":" else path))  # /C:/wheels, on Windows


def _on_disk(name: str, index: Index) -> list[Release]:
    """As with pip, a folder that does not exist has no releases."""
    place = local_path(index.url) if index.flat else local_path(index.url) / name
    with suppress(OSError, ValueError):
        page = place if place.is_file() else place / "index.html"
        listed = page.is_file() and (page == place or not index.flat)
        first_word = name.partition("-")[0]
        if listed or any(path.name.lower().startswith(first_word) for path in place.iterdir()):
            from kronos_council.evidence.index_pages import releases_in_folder, releases_on_page

            if listed:
                return releases_on_page(name, page.as_uri(), "text/html", page.read_bytes())
            return releases_in_folder(name, place)
    return []
