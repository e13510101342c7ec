"""The names of the library."""

from kronos_council.core.errors import (
    BadInput,
    KronosError,
    ModelFailed,
    NotFound,
    Refused,
    SourceFailed,
    Stopped,
    StoreFailed,
)
from kronos_council.core.events import (
    Adjourned,
    Convened,
    Event,
    Notice,
    Progress,
    Queued,
    Remark,
    Resumed,
    RoundOpened,
    Said,
    Thinking,
    TurnEnded,
    Waiting,
)
from kronos_council.core.model import Finished, Model, Price, Request, Thought, Traits
from kronos_council.core.panel import Panel, Seat
from kronos_council.core.verdicts import (
    Concern,
    Finding,
    InconclusiveVerdict,
    Option,
    Quote,
    UnverifiedVerdict,
    Usage,
    Verdict,
    VerifiedVerdict,
)
from kronos_council.council.attachments import Upload
from kronos_council.council.checks import check
from kronos_council.council.council import Council
from kronos_council.council.scans import scan
from kronos_council.models.scripted import ScriptedModel

__all__ = [
    "Adjourned",
    "BadInput",
    "Concern",
    "Convened",
    "Council",
    "Event",
    "Finding",
    "Finished",
    "InconclusiveVerdict",
    "KronosError",
    "Model",
    "ModelFailed",
    "NotFound",
    "Notice",
    "Option",
    "Panel",
    "Price",
    "Progress",
    "Queued",
    "Quote",
    "Refused",
    "Remark",
    "Request",
    "Resumed",
    "RoundOpened",
    "Said",
    "ScriptedModel",
    "Seat",
    "SourceFailed",
    "Stopped",
    "StoreFailed",
    "Thinking",
    "Thought",
    "Traits",
    "TurnEnded",
    "UnverifiedVerdict",
    "Upload",
    "Usage",
    "Verdict",
    "VerifiedVerdict",
    "Waiting",
    "check",
    "scan",
]
