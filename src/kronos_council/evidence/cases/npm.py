"""One npm package, fetched by the user's own `npm` and read in place. None of it is run."""

import gzip
import hashlib
import io
import json
import re
import shutil
import subprocess
import tarfile
import tempfile
import zlib
from datetime import datetime
from pathlib import Path
from typing import Any

from kronos_council.core.errors import SourceFailed
from kronos_council.core.messages import Message
from kronos_council.core.verdicts import Evidence

MAX_UNPACKED_BYTES = 50_000_000
MAX_ENTRY_CHARS = 200
TIMEOUT_SECONDS = 120


class Tarball:
    def __init__(self, package: str, version: str | None = None) -> None:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            # npm would otherwise take its settings from a project in some folder above.
            (folder / "package.json").write_text("{}")
            listing = _npm(folder, "view", f"{package}@{version or 'latest'}")
            try:
                version, times = listing["version"], listing.get("time", {})
                released = datetime.fromisoformat(times[version]) if version in times else None
                if not re.fullmatch(r"\d+\.\d+\.\d+", version, re.ASCII):
                    raise ValueError(version)
            except (KeyError, TypeError, ValueError):
                raise SourceFailed(Message("cases.npm_no_release", package=package)) from None
            _npm(folder, "pack", f"{package}@{version}")
            (path,) = folder.glob("*.tgz")
            with path.open("rb") as file:
                sha256 = hashlib.file_digest(file, "sha256").hexdigest()
            self.release = Evidence(
                package=package,
                version=version,
                released=released.date() if released else None,
                archive=path.name,
                sha256=sha256,
            )
            self._tar = self._inflated(path)

    def entry(self, file: str, path: str) -> Evidence | None:
        """Cite the value at a dotted `path` of a JSON file, as `PATH = VALUE`."""
        try:
            with tarfile.open(fileobj=io.BytesIO(self._tar), mode="r:") as tar:
                member = next((m for m in tar if m.name == file and m.isfile()), None)
                # A sparse member can claim far more bytes than the archive holds.
                if member and member.size > len(self._tar):
                    raise self._broken()
                stream = member and tar.extractfile(member)
                value = json.load(stream) if stream else None
        except (tarfile.TarError, ValueError, RecursionError):
            raise self._broken() from None
        for key in path.split("."):
            if not (isinstance(value, dict) and key in value):
                return None
            value = value[key]
        text = f"{path} = {json.dumps(value)}"
        excerpt = text if len(text) <= MAX_ENTRY_CHARS else text[:MAX_ENTRY_CHARS] + "…"
        return self.release.model_copy(update={"file": file, "excerpt": excerpt})

    def _inflated(self, path: Path) -> bytes:
        try:
            with gzip.open(path) as stream:
                data = stream.read(MAX_UNPACKED_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise self._broken() from None
        if len(data) > MAX_UNPACKED_BYTES:
            raise SourceFailed(
                Message("cases.npm_too_large", archive=path.name, limit=MAX_UNPACKED_BYTES)
            )
        return data

    def _broken(self) -> SourceFailed:
        return SourceFailed(Message("cases.npm_unreadable", archive=self.release.archive))


def _npm(folder: Path, command: str, spec: str) -> Any:
    if not (program := shutil.which("npm")):
        raise SourceFailed(Message("cases.npm_missing"))
    # With an empty cache, npm cannot pass off an old answer as today's when it is offline.
    options = ["--json", "--ignore-scripts", "--no-update-notifier", "--fetch-retries=0"]
    places = ["--cache=cache", "--pack-destination=.", "--no-dry-run"]
    try:
        done = subprocess.run(
            [program, command, spec, *options, *places],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
        if done.returncode == 0:
            return json.loads(done.stdout)
        # npm's own message can hold the registry's address, and with it a password.
        code = re.search(rb'"code": "(\w{1,40})"', done.stdout)
        cause = code[1].decode() if code else f"exit {done.returncode}"
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        cause = type(error).__name__
    raise SourceFailed(Message("cases.npm_failed", command=f"npm {command} {spec}", cause=cause))
