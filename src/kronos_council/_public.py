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
    Resumed,
    RoundOpened,
    Said,
    Thinking,
    TurnEnded,
)
from kronos_council.core.model import Finished, Model, Price, Request, Thought, Traits
from kronos_council.core.panel import Panel, Seat
from kronos_council.core.verdicts import (
    Finding,
    InconclusiveVerdict,
    UnverifiedVerdict,
    Usage,
    Verdict,
    VerifiedVerdict,
)
from kronos_council.council.attachments import Upload
from kronos_council.council.checks import check
from kronos_council.council.council import Council
from kronos_council.models.scripted import ScriptedModel

__all__ = [
    "Adjourned",
    "BadInput",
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
    "Panel",
    "Price",
    "Progress",
    "Queued",
    "Refused",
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
    "check",
]
