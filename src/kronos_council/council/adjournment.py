"""What the door says in its own voice."""

from pathlib import Path

from kronos_council.core.errors import KronosError, Refused, Stopped
from kronos_council.core.events import Adjourned
from kronos_council.core.phrases import Phrasebook
from kronos_council.core.text import one_line
from kronos_council.core.verdicts import Usage

say = Phrasebook(Path(__file__).with_name("phrases.toml"))


def adjournment(error: KronosError, language: str = "en", usage: Usage | None = None) -> Adjourned:
    kind = {Refused: "refused", Stopped: "stopped"}.get(type(error), "failed")
    key = next(k for k in (f"adjourned_{error.code}", f"adjourned_{kind}") if k in say.entries)
    public = say(key, language)
    return Adjourned(
        code=error.code,
        reason=public if isinstance(error, Stopped) else one_line(str(error)),
        public_reason=public,
        retry_after=error.retry_after if isinstance(error, Refused) else None,
        usage=usage or Usage(),
    )
