"""A file's bytes, and the limits on them."""

from dataclasses import dataclass

from kronos_council.core.errors import BadInput
from kronos_council.core.messages import Message

MAX_ATTACHMENTS = 100
MAX_FILE_BYTES = 5_000_000
MAX_UNPACKED_BYTES = 20_000_000
MAX_TEXT_BYTES = 200_000


@dataclass(frozen=True, slots=True)
class Upload:
    """A file that is already in memory."""

    name: str
    content: bytes


class NotText(BadInput):
    """A format that is not read. A folder goes on without such a file."""


def check_unpacked_size(name: str, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise BadInput(
            Message("attachments.too_large_unpacked", name=name, limit=MAX_UNPACKED_BYTES)
        )


def check_text_size(name: str, size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise BadInput(Message("attachments.too_long", name=name, size=size, limit=MAX_TEXT_BYTES))
