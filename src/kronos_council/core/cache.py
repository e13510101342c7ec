"""The cache folder that every Kronos process of one user shares. All of it can be made again."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from kronos_council.core.errors import SourceFailed, os_cause
from kronos_council.core.messages import Message


def cache_folder() -> Path:
    # platformdirs follows XDG_CACHE_HOME on some systems only; here it holds on all.
    if chosen := os.environ.get("XDG_CACHE_HOME", "").strip():
        return Path(chosen, "kronos-council")
    from platformdirs import user_cache_path

    return user_cache_path("kronos-council", appauthor=False)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Write a file that appears whole or not at all, whoever else is writing it."""
    import tempfile

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, "draft")
            with draft.open("wb") as file:
                yield file
            draft.replace(path)
    except OSError as error:
        raise SourceFailed(
            Message("downloads.cache_unwritable", folder=path.parent, cause=os_cause(error))
        ) from None
