"""What kind of question a topic is. It steers the prompts, and they allow for a wrong guess."""

import re
from typing import Literal

from kronos_council.core.debate_setup import DebateSetup

Kind = Literal["yes-no", "choice", "how", "review", "term", "other"]

_SENTENCE_END = re.compile(r"(?<=[.!?。？])\s+|\n")
_OR = re.compile(
    r" (?:or(?! (?:not|no|so|more|less|later|newer|older)\b)|vs|versus) | 아니면 | 또는 "
    r"|\b(?:between|compare) .{1,80} and "
    r"| 중(?:에서?)? ?(?:어느|어떤|뭐|뭘|무엇|어디|하나)|[까가]요?,(?! ?말)",
    re.I,
)
_REVIEW = re.compile(
    r"\b(?:review|audit|merge|wrong|bugs?|flaws?|defects?|problems?|issues?|risks?)\b"
    r"|리뷰|검토|머지|문제|버그|결함",
    re.I,
)
_HOW = re.compile(r"(?:^|, )how\b|어떻게|방법[은을]|려면", re.I)
_WHICH = re.compile(r"(?:^|, )which\b|어느|어떤 ", re.I)
_WHAT = re.compile(r"(?:^|, )(?:what|why|where|when|who)\b|뭐|뭘|무엇|왜 ", re.I)
_YES_NO = re.compile(
    r"(?:^|, )(?:should|shall|is|are|was|do|does|did|can|could|will|would|must|has|have)\b"
    r"|(?:[까나가]요|까|[는인한]가|는지)\W*$",
    re.I,
)
_TERM = re.compile(r"(?:\S+ ){0,2}\S*[^\s?？!.。다요줘]")
_BETWEEN_OPTIONS = re.compile(r",? (?:or|vs|versus|아니면|또는) |, ", re.I)


def _question(topic: str) -> str:
    """The sentence that asks, apart from the background around it."""
    sentences = [s.strip() for s in _SENTENCE_END.split(topic.replace(" vs. ", " vs ")) if s]
    return next((s for s in sentences if s.endswith(("?", "？"))), sentences[-1])


def kind_of(setup: DebateSetup) -> Kind:
    question = _question(setup.topic)
    reviews = has_work_to_review(setup) and not setup.precedent
    if reviews and _REVIEW.search(question):
        return "review"
    if _HOW.search(question):
        return "how"
    if _OR.search(setup.topic if _WHICH.search(question) else question):
        return "choice"
    if _WHICH.search(question):
        return "other"
    if _WHAT.search(question):
        return "how"
    if _YES_NO.search(question):
        return "review" if reviews else "yes-no"
    if _TERM.fullmatch(setup.topic) and not setup.precedent:
        return "review" if reviews else "term"
    return "other"


def has_work_to_review(setup: DebateSetup) -> bool:
    return bool(setup.attachments) or "```" in setup.topic


def options_in(topic: str) -> list[str]:
    """Roughly, for a model too small to count them. The first keeps the words that lead to it."""
    question = _question(topic).rstrip("?？")
    # Commas alone may part clauses rather than options.
    is_list = re.search(r" (?:or|vs|versus|아니면|또는) ", question, re.I)
    return [*dict.fromkeys(_BETWEEN_OPTIONS.split(question))] if is_list else [question]
