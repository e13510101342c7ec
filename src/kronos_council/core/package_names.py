"""A package as a remote caller may name it."""

import re

from kronos_council.core.errors import BadInput
from kronos_council.core.messages import Message

_NAME_AND_VERSION = re.compile(r"\w[\w.-]*( ?== ?[\w.!+-]+)?", re.ASCII)
_ARCHIVES = (".whl", ".zip", ".gz", ".tgz", ".bz2", ".xz", ".tar")


def by_name(package: str) -> str:
    """NAME or NAME==VERSION, and nothing that could be opened as a file."""
    package = package.strip()
    if not _NAME_AND_VERSION.fullmatch(package) or package.lower().endswith(_ARCHIVES):
        raise BadInput(Message("errors.package_by_name"))
    return package
