"""Weighing what is absent against the release that the project uses now."""

import re
from contextlib import suppress
from dataclasses import replace

from kronos_council.core.errors import KronosError
from kronos_council.core.messages import Message
from kronos_council.evidence.blame import Blame
from kronos_council.evidence.chains import Attribute, Chain, Operation
from kronos_council.evidence.scan import questions
from kronos_council.evidence.scan.packages import Packages
from kronos_council.evidence.scan.results import Suspect

_OF_A_SIGNATURE = re.compile(r"\(\) (?:takes|is missing|got)")
_PARTS = (Operation("subscript"), Operation("iterate"))


def weighed(suspect: Suspect, packages: Packages, has_plugins: bool) -> Suspect | None:
    """That release may say what to write instead, and shows whether the name was ever there.

    Objects gain members in many ways. So a missing member is only likely to be an error if the
    code works without it today, or if nothing shows it on an object that a package keeps within.
    So is one behind `super()`: the override may be there for an older release to call. And
    so is any, if its file `has_plugins` that were not read.
    """
    if suspect.blame.conclusion.status != "absent":
        return suspect
    before, blame = "unknown", suspect.blame
    with suppress(KronosError):
        if older := packages.as_declared(suspect.package):
            before = questions.state_of(suspect.chain, older)
            if not blame.conclusion.replacement:
                said = older.to(questions.advice, suspect.chain)
                blame = _advised(blame, said, older.release.version)
    if before == "absent" and suspect.likely:
        return None  # the code runs today, so the object is of some other class
    if before in ("unknown", "absent") and _is_a_guess_at_a_call(suspect):
        return None
    way = suspect.way_to_object
    is_inner = bool(way) and (isinstance(way[-1], Attribute) or way[-1] in _PARTS)
    is_unsure = is_inner or suspect.by_super or has_plugins
    is_doubtful = bool(way) and (before == "absent" or (is_unsure and before == "unknown"))
    is_refused = suspect.blame.conclusion.reason.code == "reasons.refused"
    return suspect._replace(blame=blame, likely=suspect.likely or (is_doubtful and not is_refused))


def _is_a_guess_at_a_call(suspect: Suspect) -> bool:
    """An error that no keyword explains, and that a subclass or unseen values may well avoid."""
    if suspect.missing or suspect.blame.keyword or not suspect.blame.meaning.endswith(")"):
        return False
    is_by_signature = _OF_A_SIGNATURE.search(str(suspect.blame.conclusion.reason))
    return not is_by_signature or not Chain("", suspect.chain.steps[:-1]).is_a_name


def _advised(blame: Blame, said: list[Blame], version: str) -> Blame:
    """A warning that names no one replacement may still say what to do."""
    now = blame.conclusion
    for then in (old.conclusion for old in said if old.keyword == blame.keyword):
        evidence = (*now.evidence, *then.evidence[:1])
        now = replace(now, replacement=then.replacement, since=then.since, evidence=evidence)
        if not then.replacement:
            told = Message(
                "scan.as_declared", reason=now.reason, version=version, warning=then.reason
            )
            now = replace(now, reason=told)
    return blame._replace(conclusion=now)
