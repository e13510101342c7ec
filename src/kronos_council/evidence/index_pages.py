"""From an index's page, or a folder of archives, to releases."""

import json
import re
from collections.abc import Iterable
from datetime import date
from html.parser import HTMLParser
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urldefrag, urljoin

from packaging.version import InvalidVersion, Version

from kronos_council.evidence.index_settings import without_credentials
from kronos_council.evidence.listing import Release

JSON = "application/vnd.pypi.simple.v1+json"
_AFTER_THE_NAME = re.compile(
    r"([\w.+!]{1,99})(?:-[\w.]{1,150}){3,4}\.whl|([\w.+!-]{1,99})\.(?:tar\.gz|tgz|tar\.bz2|zip)",
    re.ASCII | re.IGNORECASE,
)


class Link(NamedTuple):
    filename: str
    url: str
    sha256: str = ""
    yanked: str | None = None
    uploaded: str = ""


def releases_on_page(name: str, url: str, kind: str, body: bytes) -> list[Release]:
    """Raises ValueError if it is no index's page."""
    if not kind.startswith(JSON):
        page = _Anchors()
        page.feed(body.decode("utf-8", "replace"))
        return _releases(name, urljoin(url, page.base), page.links)
    try:
        links = [
            Link(
                file["filename"],
                file["url"],
                file["hashes"].get("sha256", ""),
                "" if (yanked := file.get("yanked")) is True else str(yanked) if yanked else None,
                file.get("upload-time") or "",
            )
            for file in json.loads(body)["files"]
        ]
        return _releases(name, url, links)
    except (KeyError, AttributeError, TypeError, RecursionError) as error:
        raise ValueError from error


def releases_in_folder(name: str, folder: Path) -> list[Release]:
    return _releases(name, "", (Link(path.name, path.as_uri()) for path in folder.iterdir()))


def merged(releases: Iterable[Release]) -> list[Release]:
    """Newest first, and of each version the file that is best to read."""
    best: dict[Version, Release] = {}
    for release in releases:
        other = best.setdefault(version := Version(release.version), release)
        if other is not release:
            best[version] = min(other, release, key=_preference)
    return [best[version] for version in sorted(best, reverse=True)]


class _Anchors(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.base = ""
        self.links: list[Link] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {key: value or "" for key, value in attrs}
        url, fragment = urldefrag(given.get("href", ""))
        if tag == "base":
            self.base = url
        elif tag == "a":
            filename = unquote(url.partition("?")[0].rpartition("/")[2])
            sha256 = fragment.removeprefix("sha256=")
            uploaded = given.get("data-upload-time", "")
            self.links.append(Link(filename, url, sha256, given.get("data-yanked"), uploaded))


def _releases(name: str, base: str, links: Iterable[Link]) -> list[Release]:
    named = re.compile(name.replace("-", "[-_.]+") + "-", re.ASCII | re.IGNORECASE)
    by_version: dict[str, list[Link]] = {}
    for link in links:
        start = named.match(link.filename)
        if match := start and _AFTER_THE_NAME.fullmatch(link.filename, start.end()):
            by_version.setdefault(match[1] or match[2], []).append(link)
    releases = (_release(name, base, *entry) for entry in by_version.items())
    return merged(filter(None, releases))


def _release(name: str, base: str, spelled: str, links: list[Link]) -> Release | None:
    try:
        version = Version(spelled)
    except InvalidVersion:
        return None
    link = min(links, key=lambda link: (link.yanked is not None, _file_preference(link.filename)))
    # A wheel for a newer Python may be added years after the release.
    days = (one.uploaded[:10] for one in links)
    return Release(
        package=name,
        version=str(version),
        stable=not version.is_prerelease,
        yanked=link.yanked,
        archive=link.filename,
        url=without_credentials(urljoin(base, link.url)),
        sha256=link.sha256.lower() if re.fullmatch("[0-9a-fA-F]{64}", link.sha256) else "",
        released=min(filter(_is_day, days), default=""),
    )


def _is_day(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False


def _preference(release: Release) -> tuple[object, ...]:
    return release.yanked is not None, not release.released, _file_preference(release.archive)


def _file_preference(filename: str) -> tuple[object, ...]:
    """The same file on every machine, and still the same after newer Pythons get theirs."""
    if not filename.lower().endswith(".whl"):
        return 1, filename
    python, abi, platform = filename[:-4].split("-")[-3:]
    return (
        0 if "py3" in python or python.startswith("cp3") else 2,
        # A pure wheel that stands in for compiled ones lacks modules that most users have.
        not ("manylinux" in platform and "x86_64" in platform and python.startswith(("cp", "py"))),
        platform != "any",
        len(python),
        python,
        len(abi),
        filename,
    )
