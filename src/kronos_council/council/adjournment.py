"""The event that ends a debate with no verdict."""

from kronos_council.core.errors import KronosError, ModelFailed, Refused, Stopped
from kronos_council.core.events import Adjourned
from kronos_council.core.messages import Message, section
from kronos_council.core.text import one_line
from kronos_council.core.verdicts import Usage


def adjournment(error: KronosError, language: str = "en", usage: Usage | None = None) -> Adjourned:
    kind = {Refused: "refused", Stopped: "stopped"}.get(type(error), "failed")
    public = Message(f"adjourned.{error.code if error.code in section('adjourned') else kind}")
    cause = None
    if isinstance(error, ModelFailed):
        public, cause = error.public_message or public, error.cause
    return Adjourned(
        code=error.code,
        cause=cause,
        reason=one_line((public if isinstance(error, Stopped) else error).words(language)),
        public_reason=public.words(language),
        retry_after=error.retry_after if isinstance(error, Refused) else None,
        usage=usage or Usage(),
    )
