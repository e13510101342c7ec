"""What the standard library deprecates or drops in some Python that findings speak of.

The list has modules, `package.name`, `package.Class.member`, and `.member` where no class has a
living member of that name. It only ever weakens a finding.
"""

from collections import defaultdict
from functools import cache
from pathlib import Path

LIST = Path(__file__).with_suffix(".txt")
MEMBERS = LIST.with_name("standard_members.txt")
"""Each `Class.member` that only some of those Pythons have."""


@cache
def varying_members() -> frozenset[str]:
    return frozenset(MEMBERS.read_text("utf-8").splitlines()[1:])


@cache
def _listed() -> frozenset[str]:
    return frozenset(LIST.read_text("utf-8").splitlines()[1:])


@cache
def _packages_by_last_name() -> dict[str, list[str]]:
    found = defaultdict(list)
    for name in _listed():
        found[name.rpartition(".")[2]].append(name.partition(".")[0])
    return dict(found)


def is_listed(dotted: str) -> bool:
    """A package may offer the names of its modules as its own, so those between do not count."""
    top, *inner = dotted.split(".")
    listed = _listed()
    return top in listed or any(".".join((top, *inner[-n:])) in listed for n in (1, 2))


def are_among(used: set[str], file_code: str) -> bool:
    """Whether these words, in a file with this code, could name one."""
    packages = _packages_by_last_name()
    return any(
        not package or package in used or f"from {package}" in file_code
        for name in packages.keys() & used
        for package in packages[name]
    )
