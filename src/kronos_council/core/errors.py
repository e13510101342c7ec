"""Every error that a user can meet. Each message names the cause and the way out.

KronosError
├── BadInput        exit 2
│   ├── BadSetting
│   ├── NotFound
│   └── StillRunning
├── Refused         exit 3
├── ModelFailed     exit 4
├── SourceFailed    exit 4
├── StoreFailed     exit 4
└── Stopped         exit 130
"""

import errno
from typing import Literal

from kronos_council.core.messages import Message, section, worded

Guard = Literal[
    "daily_debates",
    "daily_usd",
    "monthly_usd",
    "debate_tokens",
    "queue_full",
    "kill_switch",
    "store_unreachable",
    "visitor_share",
    "network_share",
    "visitor_allowance",
    "network_burst",
    "network_hourly",
    "visitors_closed",
]


class KronosError(Exception):
    """`code` is the kind of error, stable and machine-readable; `message` is its cause.

    Kronos always gives a `Message`. Plain text comes only from a user's own model.
    """

    exit_status = 4
    code: str = "failed"
    debate_id: str | None = None
    """The debate that the error adjourned, if one had begun."""

    def __init__(self, message: Message | str) -> None:
        super().__init__(message)
        self.message = message

    def __reduce__(self) -> tuple[object, ...]:
        # Exceptions are unpickled by calling their class with `args`, which subclasses do not take.
        return type(self).__new__, (type(self), *self.args), vars(self)

    def words(self, language: str) -> str:
        """The cause and the way out. `str(error)` is the same in English."""
        return worded(self.message, language)


class BadInput(KronosError):
    exit_status = 2
    code = "bad_input"


class BadSetting(BadInput):
    """The operator's mistake. Its message may hold an address, so no server passes it on."""


class NotFound(BadInput):
    code = "not_found"


class StillRunning(BadInput):
    def __init__(self, debate_id: str) -> None:
        super().__init__(Message("errors.still_running", id=debate_id))


class Refused(KronosError):
    """A guard said no. `retry_after` is in seconds, or None if only a setting lifts it."""

    exit_status = 3

    def __init__(
        self, guard: Guard, message: Message | str, retry_after: int | None = None
    ) -> None:
        super().__init__(message)
        self.code = guard
        self.retry_after = retry_after


Failure = Literal["transient", "wait", "idle", "turn", "fatal"]
Cause = Literal[
    "bad_key",
    "no_credit",
    "rate_limited",
    "overloaded",
    "unreachable",
    "certificate",
    "proxy",
    "unknown_model",
    "bad_address",
    "rejected",
    "filtered",
    "context",
    "silent",
    "only_reasoned",
    "broken_reply",
    "engine",
]


class ModelFailed(KronosError):
    """A model call failed.

    `failure` says what to do: retry (`transient`, `idle`), have all the provider's seats `wait`,
    give up this `turn`, or stop the debate (`fatal`).
    `billed` is False only when the provider cannot have charged for the call.
    """

    def __init__(
        self,
        message: Message | str,
        failure: Failure = "fatal",
        *,
        billed: bool = True,
        retry_after: float | None = None,
        code: str = "model_failed",
        cause: Cause | None = None,
    ) -> None:
        super().__init__(message)
        self.failure = failure
        self.billed = billed
        self.cause = cause
        self.retry_after = retry_after
        self.code = "idle" if failure == "idle" else code

    @property
    def public_message(self) -> Message | None:
        """The kind of cause and its advice, with no provider's words or address."""
        return Message(f"causes.{self.cause}") if self.cause else None


class SourceFailed(KronosError):
    """A package index or an archive could not be read."""

    code = "source_failed"


class StoreFailed(KronosError):
    code = "store_failed"


class NotOverwritten(StoreFailed):
    """A debate is deleted, but its bytes are not yet gone. Its message holds nothing private."""


Halt = Literal["stopped", "unwatched", "shutdown", "interrupted"]


class Stopped(KronosError):
    """A debate was ended on purpose, and can be resumed."""

    exit_status = 130

    def __init__(self, halt: Halt, message: Message | str | None = None) -> None:
        super().__init__(message or Message("errors.stopped"))
        self.code = halt


def os_cause(error: OSError) -> Message | str:
    """Why a file or a socket failed. The system has only English words for it."""
    name = errno.errorcode.get(error.errno or 0, "").lower()
    known = f"os_{name}" in section("errors")
    return Message(f"errors.os_{name}") if known else error.strerror or type(error).__name__
