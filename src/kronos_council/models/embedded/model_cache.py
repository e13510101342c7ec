"""What this user has ready to run, kept in the shared cache so that no start needs the hub."""

import json
import os
import time
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path

from kronos_council.core.cache import cache_folder


@dataclass(frozen=True, slots=True)
class Source:
    """Where a model's weights are, or will come from."""

    repo: str | None
    file: str
    context_tokens: int | None = None
    """The length that the model was trained for, if known."""
    download_bytes: int = 0
    path: str | None = None
    """The GGUF file on this machine, once there is one."""
    preferred: bool = False
    """It is the file that the repository's bare name stands for."""

    @property
    def is_gguf(self) -> bool:
        return self.file.lower().endswith(".gguf")

    @property
    def name(self) -> str:
        return f"{self.repo}/{self.file}" if self.is_gguf else f"{self.repo}"


def folder() -> Path:
    return cache_folder() / "models"


def place(name: str, suffix: str) -> Path:
    digest = sha256(name.lower().encode()).hexdigest()[:12]
    return folder() / f"{name.rpartition('/')[2].lower()[:80]}-{digest}{suffix}"


def find(name: str) -> Source | None:
    try:
        source = Source(**json.loads(place(name, ".json").read_bytes()))
    except (OSError, ValueError, TypeError):
        return None  # a lost or torn note only costs a question to the hub
    return source if source.path and Path(source.path).is_file() else None


def keep(source: Source) -> None:
    for name in {source.name, source.repo if source.preferred else None}:
        if name:
            place(name, ".json").write_text(json.dumps(asdict(source)))


class Refusal:
    """A note that the hub now in use refused a repository."""

    def __init__(self, repo: str) -> None:
        self._path = place(f"{os.environ.get('HF_ENDPOINT', '')}/{repo}", ".refused")

    def age(self) -> float | None:
        try:
            return time.time() - self._path.stat().st_mtime
        except OSError:
            return None

    def note(self) -> None:
        folder().mkdir(parents=True, exist_ok=True)
        self._path.touch()

    def forget(self) -> None:
        self._path.unlink(missing_ok=True)
