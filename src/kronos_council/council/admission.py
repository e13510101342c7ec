"""Letting a planned debate begin: its worst case is reserved and its record opened, or neither."""

from kronos_council.core.errors import Refused
from kronos_council.core.summaries import Visitor
from kronos_council.council.archive import Archive
from kronos_council.council.journal import Journal
from kronos_council.council.plan import Plan
from kronos_council.council.run import Run
from kronos_council.records.record import Opening, Record


async def admit(
    plan: Plan,
    debate_id: str,
    archive: Archive,
    visitor: Visitor | None,
    basis: Record | None,
    *,
    stored: bool = True,
) -> Run:
    """`basis` is the record that the plan resumes or follows up."""
    await plan.open_packages()
    first = [plan.opening(debate_id), *filter(None, [plan.remark])]
    try:
        reservation = await archive.admit(
            debate_id,
            plan.budget.usd_to_come(),
            slots=plan.slots,
            visitor=visitor,
            resumed=bool(plan.past),
            opening=Opening(first, plan.setup, basis) if stored else None,
        )
    except Refused as refusal:
        raise plan.budget.explained(refusal) from None
    past = basis.events if basis and plan.past else ()  # as stored, not as the models read it
    return Run(Journal(debate_id, [*past, *first], open=True)).begin(plan, reservation)
