"""What kind of question a topic is. It steers the prompts, and they allow for a wrong guess."""

import re
from typing import Literal

from kronos_council.core.debate_setup import DebateSetup

Kind = Literal["yes-no", "choice", "how", "review", "term", "other"]

_SENTENCE_END = re.compile(r"(?<=[.!?。？])\s+|\n")
_OR = re.compile(
    r" (?:or(?! (?:not|no|so|more|less|later|newer|older)\b)|vs\.?|versus) | 아니면 | 또는 "
    r"|\b(?:between|compare) .+ and |중(?:에서?)? ?(?:어느|어떤|뭐|뭘|무엇|어디)"
    r"|까요?,(?! ?말)",
    re.I,
)
_HOW = re.compile(r"(?:^|, )how\b|어떻게|방법|려면", re.I)
_OPEN = re.compile(r"(?:^|, )(?:what|which|why|where|when|who)\b|어떤|어느|뭐|뭘|무엇|왜 ", re.I)
_YES_NO = re.compile(
    r"(?:^|, )(?:should|shall|is|are|was|do|does|did|can|could|will|would|must|has|have)\b"
    r"|(?:[까나가]요?|니까|는지)\W*$",
    re.I,
)
_BETWEEN_OPTIONS = re.compile(r",? (?:or|vs\.?|versus|아니면|또는) |, ", re.I)
_TERM_WORDS = 4


def _question(topic: str) -> str:
    """The sentence that asks, apart from the background around it."""
    sentences = [s.strip() for s in _SENTENCE_END.split(topic.replace(" vs. ", " vs ")) if s]
    return next((s for s in sentences if s.endswith(("?", "？"))), sentences[-1])


def kind_of(setup: DebateSetup) -> Kind:
    question = _question(setup.topic)
    if _HOW.search(question):
        return "how"
    if _OR.search(question):
        return "choice"
    if has_work_to_review(setup) and not setup.precedent:
        return "review"
    if _OPEN.search(question):
        return "how"
    if _YES_NO.search(question):
        return "yes-no"
    is_bare = len(setup.topic.split()) <= _TERM_WORDS and not setup.topic.endswith(("?", "？"))
    return "term" if is_bare and setup.topic.isascii() and not setup.precedent else "other"


def has_work_to_review(setup: DebateSetup) -> bool:
    return bool(setup.attachments) or "```" in setup.topic


def options_in(topic: str) -> list[str]:
    """Roughly, for a model too small to count them. The first keeps the words that lead to it."""
    return _BETWEEN_OPTIONS.split(_question(topic).rstrip("?？"))
