"""Which Pythons there are, by the calendar: one each October, supported for five years."""

import re
from datetime import date

from kronos_council.core.errors import NotFound
from kronos_council.core.messages import Message

STUBS = "typeshed-client"
_OLDEST_MINOR = 7
_YEAR_OF_3_0 = 2011  # had the calendar always held: 3.13 came in October 2024


def published() -> list[str]:
    """Oldest first."""
    today = date.today()
    newest = today.year - _YEAR_OF_3_0 - (today.month < 11)
    return [f"3.{minor}" for minor in range(_OLDEST_MINOR, newest + 1)]


def chosen(specifier: str) -> str:
    """The version that a specifier means. Stubs do not tell 3.13.1 from 3.13."""
    versions = published()
    if pin := re.fullmatch(r"==3\.(\d{1,2})(\.[\w*]+)?", specifier):
        # One that is yet to come is left to the stubs, which may already know it.
        allowed = [f"3.{int(pin[1])}"] * (int(pin[1]) >= _OLDEST_MINOR)
    else:
        from packaging.specifiers import InvalidSpecifier, SpecifierSet

        try:
            allowed = list(SpecifierSet(specifier).filter(versions))
        except InvalidSpecifier:
            allowed = []
    if not allowed:
        raise NotFound(Message("releases.no_python", oldest=versions[0], newest=versions[-1]))
    return allowed[-1]


def end_of_life(version: str) -> date | None:
    """The day after which typeshed may drop a Python's definitions, if that day has come."""
    day = date(_YEAR_OF_3_0 + int(version.partition(".")[2]) + 5, 10, 1)
    return day if day < date.today() else None
