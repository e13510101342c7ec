"""Work that comes back to itself. What comes of it may depend on where the circle was entered.

So that no answer depends on an earlier question, such work is forgotten after each one, with all
that used it.
"""

from collections import defaultdict

from kronos_council.evidence.reading.values import Lazy


class Circles:
    def __init__(self) -> None:
        self.users: defaultdict[Lazy, set[Lazy]] = defaultdict(set)
        """Which work has used which, in this question."""
        self._tangled: list[Lazy] = []

    def close(self, working: list[Lazy], unfinished: Lazy) -> None:
        """The last of the work in hand needs something of an earlier one."""
        if not working or working[-1] in self.users[unfinished]:
            return
        self.users[unfinished].add(working[-1])
        start = working.index(unfinished)
        circle = working[start:]
        entrance = next((one for one in working[: start + 1] if _precedes(one, circle)), None)
        if entrance:
            self.users[entrance].update(circle)
        else:
            self._tangled += circle

    def forget(self) -> None:
        for lazy in self._tangled:
            lazy.outcome = None
            if module := lazy.home:
                module.places, module.declared, module.final = {}, {}, None
            self._tangled += self.users.pop(lazy, ())
        self._tangled.clear()
        self.users.clear()


def _precedes(lazy: Lazy, circle: list[Lazy]) -> bool:
    """A module is always followed before its own work, and a package before its modules."""
    home = lazy.home
    return home is not None and all(
        (owner := one.owner) is not None
        and owner.library is home.library
        and f"{owner.name}.".startswith(f"{home.name}.")
        for one in circle
    )
