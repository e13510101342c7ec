"""Clearing or doubting a file's suspects, by what lies outside its own lines."""

from collections.abc import Iterable

from kronos_council.evidence.scan.additions import Additions
from kronos_council.evidence.scan.comparing import weighed
from kronos_council.evidence.scan.overrides import turns_on_an_override
from kronos_council.evidence.scan.packages import Packages
from kronos_council.evidence.scan.project import Target
from kronos_council.evidence.scan.reach import Reach
from kronos_council.evidence.scan.replacements import Replacements
from kronos_council.evidence.scan.results import Suspect
from kronos_council.evidence.scan.surroundings import Surroundings


class Review:
    """Nothing of it is kept for the next scan, since any file may bear on any suspect."""

    def __init__(self, around: Surroundings, packages: Packages, used: set[str]) -> None:
        self._around, self._packages = around, packages
        self._additions, self._reach = Additions(around, packages, used), Reach(around)
        self._replacements = Replacements(around)

    def left_of(
        self, suspects: Iterable[Suspect], target: Target, has_plugins: bool
    ) -> list[Suspect]:
        left = (one for one in suspects if not self._additions.may_supply(one, target.path))
        kept = filter(None, (weighed(one, self._packages, has_plugins) for one in left))
        doubted = (one if one.likely else self._doubted(one, target) for one in kept)
        return list(filter(None, map(self._if_overridden, doubted)))

    def _if_overridden(self, suspect: Suspect) -> Suspect | None:
        """A second doubt leaves too little to list."""
        if not turns_on_an_override(suspect, self._around, self._packages):
            return suspect
        return None if suspect.likely else suspect._replace(likely=True)

    def _doubted(self, suspect: Suspect, target: Target) -> Suspect:
        if self._replacements.may_replace(suspect, target.path):
            return suspect._replace(likely=True)
        may_not_run = self._reach.is_in_doubt(suspect, target)
        return suspect._replace(likely=may_not_run, may_not_run=may_not_run)
