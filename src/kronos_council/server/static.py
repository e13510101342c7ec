"""The page's files, each read and compressed once."""

import gzip
import hashlib
from functools import cache, lru_cache
from pathlib import Path

from fastapi import Request, Response
from starlette.exceptions import HTTPException

WEB = Path(__file__).parents[1] / "web"
# Not `mimetypes`: on Windows it follows the registry, where a script can be plain text.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".json": "application/json",
    ".svg": "image/svg+xml",
    ".png": "image/png",
}


@cache
def _files() -> dict[str, Path]:
    """A request picks from this list, and never names a path."""
    return {p.relative_to(WEB).as_posix(): p for p in WEB.rglob("*") if p.suffix in _TYPES}


@cache
def _read(path: Path) -> tuple[bytes, str]:
    body = path.read_bytes()
    return body, f'W/"{hashlib.sha256(body).hexdigest()[:20]}"'


def static_file(request: Request, name: str) -> Response:
    if (path := _files().get(name)) is None:
        raise HTTPException(404)
    body, tag = _read(path)
    headers = {"ETag": tag, "Cache-Control": "private, no-cache"}
    if tag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return compressed(request, body, _TYPES[path.suffix], headers)


def compressed(
    request: Request, body: bytes, kind: str, headers: dict[str, str] | None = None
) -> Response:
    """For bodies that recur and hold no secret. Each is compressed once."""
    headers = {"Vary": "Accept-Encoding", **(headers or {})}
    if "gzip" in request.headers.get("accept-encoding", ""):
        body, headers["Content-Encoding"] = _gzip(body), "gzip"
    return Response(body, headers=headers, media_type=kind)


@lru_cache(128)
def _gzip(body: bytes) -> bytes:
    return gzip.compress(body, 6)
