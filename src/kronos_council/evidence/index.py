"""The network side: asking a package index, and downloading from it.

Importing unearth takes longer than a whole cached check, so this module is imported late.
"""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx2
from packaging.utils import canonicalize_name, parse_sdist_filename, parse_wheel_filename
from packaging.version import Version
from unearth import Link, PackageFinder
from unearth.auth import MultiDomainBasicAuth
from unearth.collector import IndexPage, parse_html_page, parse_json_response
from unearth.fetchers import PyPIClient

from kronos_council.core.cache import cache_folder, replacing
from kronos_council.core.errors import BadSetting, SourceFailed
from kronos_council.core.text import one_line
from kronos_council.evidence.listing import Release, Unreachable, without_credentials
from kronos_council.evidence.wheels import refuse_oversized

MAX_PAGE_BYTES = 100_000_000
TIMEOUT_SECONDS = 15
_JSON = "application/vnd.pypi.simple.v1+json"


class Index:
    def __init__(self, url: str | None) -> None:
        self._url = url or PackageFinder().sources[0]["url"]
        self._shown = one_line(without_credentials(self._url))

    def releases(self, name: str) -> list[Release]:
        """Every release of a package, newest first, each with the one wheel that is read."""
        headers = {"Accept": f"{_JSON}, text/html; q=0.1"}
        with self._get(f"{self._url.rstrip('/')}/{name}/", headers) as response:
            if response.status_code in (404, 410):
                return []
            self._require_success(response)
            body = bytearray()
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_PAGE_BYTES:
                    raise SourceFailed(
                        f"The page for {name} at {self._shown} is over the limit of "
                        f"{MAX_PAGE_BYTES:,} bytes. Check the index URL."
                    )
        kind = response.headers.get("Content-Type", "")
        page = IndexPage(Link(str(response.url)), bytes(body), response.encoding, kind)
        parse = parse_json_response if kind.startswith(_JSON) else parse_html_page
        by_version: dict[Version, list[Link]] = {}
        try:
            for link in parse(page):
                if version := _version_of(link, name):
                    by_version.setdefault(version, []).append(link)
            return [_release(v, by_version[v]) for v in sorted(by_version, reverse=True)]
        except (ValueError, AttributeError, TypeError, RecursionError):
            raise Unreachable(
                f"{self._shown} did not answer as a package index does. Check the index URL."
            ) from None

    def download(self, release: Release) -> Path:
        path = release.path_in(cache_folder())
        digest, size = hashlib.sha256(), 0
        with self._get(release.url, {"Accept-Encoding": "identity"}) as response:
            self._require_success(response)
            claimed = response.headers.get("Content-Length", "")
            refuse_oversized(release.archive, int(claimed) if claimed.isdecimal() else 0)
            with replacing(path) as file:
                for chunk in response.iter_bytes():
                    size += len(chunk)
                    refuse_oversized(release.archive, size)
                    digest.update(chunk)
                    file.write(chunk)
                if digest.hexdigest() != release.sha256:
                    raise SourceFailed(
                        f"{release.archive} does not match the SHA-256 that {self._shown} gives "
                        "for it, so it was discarded. Try again, or use another index."
                    )
        return path

    @contextmanager
    def _get(self, url: str, headers: dict[str, str]) -> Iterator[httpx2.Response]:
        if not url.startswith(("http://", "https://")):
            raise SourceFailed(
                f"{self._shown} links to a file that is not on the web. Use another."
            )
        try:
            with PyPIClient(timeout=TIMEOUT_SECONDS, follow_redirects=True) as client:
                auth: Any = MultiDomainBasicAuth(prompting=False, index_urls=[self._url])
                with client.stream("GET", url, headers=headers, auth=auth) as response:
                    yield response
        except (httpx2.InvalidURL, UnicodeError):
            raise BadSetting(f"{self._shown} is not a valid index URL. Correct it.") from None
        except httpx2.HTTPError as error:
            # The library's own message can repeat the URL, and with it a password.
            raise Unreachable(
                f"Cannot reach the package index at {self._shown} ({type(error).__name__}). "
                "Check the network, or name another index with --index-url."
            ) from None

    def _require_success(self, response: httpx2.Response) -> None:
        answer = f"The package index at {self._shown} answered HTTP {response.status_code}."
        if response.status_code in (401, 403):
            raise SourceFailed(f"{answer} Give credentials for it in the URL or in .netrc.")
        if not response.is_success:
            raise Unreachable(f"{answer} Try again later, or name another with --index-url.")


def _version_of(link: Link, name: str) -> Version | None:
    if not re.fullmatch(r"[\w.+!-]{1,250}", link.filename, re.ASCII):
        return None
    try:
        parts = (parse_wheel_filename if link.is_wheel else parse_sdist_filename)(link.filename)
    except ValueError:
        return None
    return parts[1] if canonicalize_name(parts[0]) == name else None


def _release(version: Version, links: list[Link]) -> Release:
    yanked = all(link.is_yanked for link in links)
    wheels = [link for link in links if link.is_wheel and (yanked or not link.is_yanked)]
    if not wheels:
        return Release(str(version), yanked)
    link = min(wheels, key=_preference)
    sha256 = (link.hashes or {}).get("sha256") or (link.hash_name == "sha256" and link.hash) or ""
    return Release(
        str(version),
        yanked,
        link.filename,
        without_credentials(link.url_without_fragment),
        sha256.lower() if re.fullmatch("[0-9a-fA-F]{64}", sha256) else "",
        link.upload_time.date().isoformat() if link.upload_time else "",
    )


def _preference(link: Link) -> tuple[object, ...]:
    """The same wheel on every machine, and still the same after newer Pythons get theirs."""
    python, abi, platform = link.filename.removesuffix(".whl").split("-")[-3:]
    return (
        "py3" not in python and not python.startswith("cp3"),
        # A pure wheel that stands in for compiled ones lacks modules that most users have.
        not ("manylinux" in platform and "x86_64" in platform and python.startswith(("cp", "py"))),
        platform != "any",
        len(python),
        python,
        len(abi),
        link.filename,
    )
