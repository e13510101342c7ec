"""Which debates came before one, and which follow from it."""

from sqlalchemy import ColumnElement, select

from kronos_council.records.schema import debates


def up_to(debate_id: str) -> ColumnElement[bool]:
    """The debate, the one that it follows, and so on."""
    return _linked(debate_id, "id", "follows")


def onward_from(debate_id: str) -> ColumnElement[bool]:
    """The debate, its follow-ups, and theirs."""
    return _linked(debate_id, "follows", "id")


def _linked(debate_id: str, theirs: str, ours: str) -> ColumnElement[bool]:
    links = select(debates.c.id, debates.c.follows)
    found = links.filter_by(id=debate_id).cte(recursive=True)
    found = found.union(links.where(debates.c[theirs] == found.c[ours]))
    return debates.c.id.in_(select(found.c.id))
