"""The bodies of requests and replies."""

from typing import Annotated, Any

from pydantic import Base64Bytes, ConfigDict, Field

from kronos_council.core.events import Event, Member, Order
from kronos_council.core.frozen import Frozen
from kronos_council.core.summaries import Summary, ThreadEntry
from kronos_council.council.attachments import MAX_ATTACHMENTS

Name = Annotated[str, Field(max_length=255)]


class _Request(Frozen):
    # A client that asks for a model, a URL or a limit is told no, not quietly ignored.
    model_config = ConfigDict(extra="forbid", defer_build=False)


class File(_Request):
    name: Name
    content: Base64Bytes


class NewDebate(_Request):
    topic: str
    locale: Name | None = Field(None, description="The language to use if the topic shows none.")
    language: Name | None = None
    order: Order | None = None
    panel: Name | None = Field(None, description="One of the names in /api/chamber.")
    follow_up: Name | None = Field(None, description="The id of one of the caller's own debates.")
    store: bool | None = Field(None, description="False keeps no record; the spend still counts.")
    attachments: list[File] = Field([], max_length=MAX_ATTACHMENTS)
    packages: list[Name] = Field([], max_length=20, description="NAME or NAME==VERSION.")
    deep: bool = Field(False, description="Blind positions, then cross-examination.")
    join: bool = Field(False, description="Wait for a remark after each round but the last.")
    case: bool = Field(False, description="The topic is the id of a case, which is to be played.")


class Resumption(_Request):
    remark: str | None = Field(None, description="The asker's words. Leave it out to pass.")


class NewCheck(_Request):
    package: Name = Field(description="NAME or NAME==VERSION.")
    spellings: list[str]
    history: bool = Field(False, description="Also find when each was deprecated and removed.")
    language: Name = "en"


class Text(_Request):
    name: Name
    text: str


class NewScan(_Request):
    files: list[Text | File] = Field(
        max_length=MAX_ATTACHMENTS,
        description="Python, notebooks or a diff. Requirements or a lock file give the versions.",
    )
    packages: list[Name] = Field([], max_length=20, description="NAME or NAME==VERSION.")
    upgrade: bool = Field(False, description="Take the newest of every declared package.")
    language: Name = "en"


class Started(Frozen):
    id: str


class Debate(Summary):
    mine: bool = Field(description="The caller may stop, resume, delete and follow up.")
    stored: bool = Field(description="If not, it cannot be exported, resumed or followed up.")
    thread: list[ThreadEntry] = Field(description="Its chain, oldest first. Empty unless `mine`.")


class AttachedFile(Frozen):
    name: str
    text: str = Field(
        description="The council's text. A quote's line counts in it. A form feed begins a page."
    )


class WorstCase(Frozen):
    worst_usd: float | None = Field(description="Null if a model's price is not known.")
    worst_tokens: int
    calls: int
    notices: tuple[str, ...] = Field(description="What there is to know about the files.")


class History(Frozen):
    debates: list[Summary]
    next: str | None = Field(description="Pass it as `before` for the next page.")


class NamedPanel(Frozen):
    name: str
    seats: tuple[Member, ...]


class Pacing(Frozen):
    min_dwell: float
    catch_up_after: float
    catch_up_speed: float


class ChamberFacts(Frozen):
    owner: bool
    owner_lapsed: bool = Field(description="The caller was the owner, under another token.")
    can_convene: bool
    attachments: bool
    deep: bool
    max_topic_characters: int
    max_remark_characters: int
    max_attachment_bytes: int
    max_attachments: int
    keep_days: int | None = Field(description="0 if nothing is stored; null for no expiry.")
    visitor_days: int = Field(description="How long visitors' debates are kept.")
    packages: list[str] | None = Field(description="What the caller may check; null for any.")
    panels: list[NamedPanel] = Field(description="The first is the default.")
    chair: Member
    phrases: dict[str, str]
    pacing: Pacing


def _without_discriminator(schema: dict[str, Any]) -> None:
    """OpenAPI cannot say that one `type`, the verdict, is itself a choice of three."""
    schema["items"].pop("discriminator")


class PlayedCase(Frozen):
    id: str
    question: str
    events: list[Event] = Field(json_schema_extra=_without_discriminator)


class Cases(Frozen):
    cases: list[PlayedCase]


class ModelFacts(Frozen):
    """What a debate would use by default."""

    names: list[str]
    embedded: bool = False
    download_bytes: int = 0
    worst_usd: float | None = Field(default=None, description="Null if a price is not known.")
    problem: str | None = Field(
        default=None, description="Why no debate could start, and the way out."
    )
    settings_file: str = Field(description="Where to choose another model.")


class Health(Frozen):
    ok: bool
