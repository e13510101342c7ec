"""The fixed rule that decides a case: the newest living source wins."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from packaging.version import Version

from kronos_council.core.messages import say
from kronos_council.core.verdicts import Claim, Evidence, InconclusiveVerdict, VerifiedVerdict
from kronos_council.evidence.cases.case import Case
from kronos_council.evidence.cases.snapshot import Snapshot
from kronos_council.evidence.cases.standing import Standing, standing_of
from kronos_council.evidence.cases.values import meaning


def decide(case: Case, snapshot: Snapshot, language: str) -> VerifiedVerdict | InconclusiveVerdict:
    standings = [standing_of(claim, case, snapshot, language) for claim in case.claims]
    living = [one for one in standings if one.state == "living"]
    winners = [w for w in living if not any(_is_newer(one.release, w.release) for one in living)]
    if not winners:
        return InconclusiveVerdict(
            ruling=say("cases.no_survivor", language),
            rationale=_once(one.facts[-1] for one in standings),
        )
    answers = {meaning(one.claim.value): one.claim.value for one in reversed(winners)}
    sources = ", ".join(dict.fromkeys(one.readings[0].name for one in winners))
    claims = [_ruled(one, meaning(one.claim.value) in answers, language) for one in standings]
    rest = [one for one, claim in zip(standings, claims, strict=True) if claim.outcome != "dropped"]
    losers = [
        one for one, claim in zip(standings, claims, strict=True) if claim.outcome != "upheld"
    ]
    ((favourite, votes),) = Counter(meaning(claim.value) for claim in claims).most_common(1)
    return VerifiedVerdict(
        ruling=say(
            "cases.one_answer" if len(answers) == 1 else "cases.several_answers",
            language,
            values=", ".join(f"`{value}`" for value in reversed(answers.values())),
            sources=sources,
        ),
        rationale=_once(
            [say("cases.rule", language), *(one.facts[-1] for one in winners + losers)]
        ),
        claims=tuple(claims),
        read_on=snapshot.read_on,
        overrode_majority=2 * votes > len(claims) and favourite not in answers,
        consensus=len(rest) > 1 and all(one in winners for one in rest) and _is_one_release(rest),
    )


def _is_newer(one: Evidence, other: Evidence) -> bool:
    """Within a package the version decides, since an old line can get a late patch."""
    if one.package == other.package:
        return Version(one.version) > Version(other.version)
    return bool(one.released and other.released and one.released > other.released)


def _is_one_release(standings: list[Standing]) -> bool:
    return len({one.readings[0].name for one in standings}) == 1


def _ruled(standing: Standing, agrees: bool, language: str) -> Claim:
    outcome: Literal["upheld", "overridden", "dropped"] = "dropped"
    facts = standing.facts
    if standing.state == "living" and agrees:
        outcome = "upheld"
    elif standing.state != "void" and not agrees:
        outcome, facts = "overridden", (*facts, say("cases.outranked", language))
    return Claim(
        seat=standing.claim.seat,
        value=standing.claim.value,
        outcome=outcome,
        reason=" ".join(facts),
        evidence=tuple(place for reading in standing.readings for place in reading.evidence),
    )


def _once(sentences: Iterable[str]) -> str:
    return " ".join(dict.fromkeys(sentences))
