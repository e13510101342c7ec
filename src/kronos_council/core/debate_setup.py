"""What a debate is about and how it is run: all that is needed to go on with it later."""

from kronos_council.core.events import Order
from kronos_council.core.frozen import Frozen
from kronos_council.core.panel import Panel

PAGE_MARK = "\f"
"""The line that begins each page of a PDF's text. No file's own form feed is left as it is."""


class Attachment(Frozen):
    name: str
    text: str
    unread_pages: tuple[int, ...] = ()
    """Pages of a PDF that hold no text."""
    in_doubt: bool = False
    """It may be of a debate that release 0.1.0 forgot, so it goes to no model again."""

    def page_at(self, offset: int) -> int | None:
        return self.text.count(PAGE_MARK, 0, offset) if self.text.startswith(PAGE_MARK) else None


class EarlierDebate(Frozen):
    """What a follow-up knows of the debate before it. Its size does not grow along a chain."""

    id: str
    first_topic: str
    topic: str
    arguments: tuple[str, ...]
    ruling: str


class DebateSetup(Frozen):
    """Stored with the debate, so it holds no key."""

    topic: str
    language: str
    panel: Panel
    models: dict[str, str]
    """The model for each seat and for the chair, by id, as the user wrote it."""
    base_url: str | None = None
    """Where the `model` setting, `main_model`, was served from."""
    main_model: str = "local"
    rounds: int
    order: Order
    deep: bool = False
    join: bool = False
    attachments: tuple[Attachment, ...] = ()
    packages: tuple[str, ...] = ()
    precedent: EarlierDebate | None = None
