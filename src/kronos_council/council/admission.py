"""Letting a planned debate begin: its worst case is reserved and its record opened, or neither."""

from typing import TYPE_CHECKING

from kronos_council.core.errors import Refused
from kronos_council.core.summaries import Visitor
from kronos_council.council.journal import Journal
from kronos_council.council.plan import Plan
from kronos_council.council.run import Run

if TYPE_CHECKING:
    from kronos_council.guards.guards import Guards


async def admit(plan: Plan, journal: Journal, guards: "Guards", visitor: Visitor | None) -> Run:
    budget = plan.budget
    await plan.open_packages()
    try:
        reservation = await guards.admit(
            journal.id,
            budget.usd_to_come(),
            slots=plan.slots,
            visitor=visitor,
            resumed=bool(plan.past),
        )
    except Refused as refusal:
        raise budget.explained(refusal) from None
    try:
        keep_days = plan.settings.visitor_days if visitor else None
        await journal.open(plan.opening(journal.id), plan.setup, visitor, keep_days)
    except BaseException:
        await reservation.settle(0, 0, 0)
        raise
    return Run(journal).begin(plan, reservation)
