"""What an index says of a package, in the form that the cache keeps."""

from typing import NamedTuple

from kronos_council.core.errors import SourceFailed


class Unreachable(SourceFailed):
    """The index gave no usable answer, so an older one from the cache may stand in."""


class Release(NamedTuple):
    """One version, with the one file of it that is read."""

    package: str
    version: str
    stable: bool
    yanked: str | None
    """The reason, which may be empty, if it was withdrawn."""
    archive: str
    url: str
    sha256: str
    """Empty if the index gives none."""
    released: str
    """An ISO date, or empty if the index gives none."""
    as_of: str = ""
    """The ISO date whose dependencies it is read with, or empty for today's."""
