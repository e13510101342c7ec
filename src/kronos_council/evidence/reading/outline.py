"""A file's definitions and statements as bags of words, found without parsing it.

Words overstate what code can reach, so they may rule a thing out, and never in.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from kronos_council.evidence.reading.syntax import IN_STRING, mentions, words

MUTATORS = "append|extend|add|update|setdefault|insert|pop|popitem|remove|discard|clear"
CHANGE = rf"(?:\[[^\n]{{0,99}}?\])?(?:\.(?:{MUTATORS})\b|(?<=\])[ \t]*+[-+|]?=(?!=)|[ \t]*+[+|]=)"
"""What follows the name of a container that is being changed."""
MAY_CHANGE = re.compile(rf"\.(?:{MUTATORS})\b|\][ \t]*+[-+|]?=|\+=|\|=")
"""Every line with a `CHANGE` has this, which is far quicker to find."""
SETS_ON_BASE = re.compile(r"(?i)setattr\([^,]*(?:base|parent|mro)")
HANDED = re.compile(r"\b(\w++)\((?=([^()]*+))")
"""A call, and its first arguments."""
# Each alternative begins with a rare letter and looks back, since `re` can skip to those quickly.
WARNS = re.compile(
    r"warn(?:_explicit)?\b(?!\((?:[^()]|\([^()]*+\)){0,300}?(?:Runtime|Resource)Warning)"
    r"|precat(?<=[Dd]eprecat)|DEPRECAT|FutureWarning"
    r"|xec\((?<=\bexec\()|val\((?<=\beval\()|warnings,(?<=\(warnings,)"
)

_DEFINED = re.compile(
    r"(?m)^[ \t]*+(?:(?:class|def|async def)[ \t]++(\w++)|(\w++)[ \t]*+[:=](?!=))"
)
_CLASS = re.compile(r"(?m)^class[ \t]++(\w++)[^:]*+:\s*?\n([ \t]++)")
_OPENING = re.compile(r"(?m)^(?:(?:class|def|async def)[ \t]++(\w++))")
_ATTRIBUTE = re.compile(r"\.(\w++)")


class Piece(NamedTuple):
    """A statement at the top of a file, or of the class `owner`, with its decorators."""

    names: tuple[str, ...]
    owner: str
    code: str
    is_function: bool


def pieces(code: str) -> Iterator[Piece]:
    for statement in _statements(code, ""):
        if cls := _CLASS.search(statement):
            yield Piece((cls[1],), "", statement[: cls.start(2)], False)
            members = _statements(statement[cls.start(2) :], cls[2])
            yield from (
                _piece(member.replace(f"\n{cls[2]}", "\n").lstrip(), cls[1]) for member in members
            )
        else:
            yield _piece(statement, "")


def _piece(code: str, owner: str) -> Piece:
    if opening := _OPENING.search(code):
        return Piece((opening[1],), owner, code, not opening[0].startswith("class"))
    return Piece(tuple(a or b for a, b in _DEFINED.findall(code)), owner, code, False)


def _statements(code: str, margin: str) -> Iterator[str]:
    decorators = ""
    for part in _boundary(margin).split(code):
        if part.lstrip().startswith("@"):
            decorators += part + "\n"
        else:
            yield decorators + part
            decorators = ""


@cache
def _boundary(margin: str) -> re.Pattern[str]:
    return re.compile(rf"\n(?={margin}(?!(?:else|elif|except|finally)\b)[^\s)\]}}{IN_STRING}])")


class Users:
    """Which names' code uses which."""

    def __init__(self) -> None:
        self._users: defaultdict[str, set[str]] = defaultdict(set)

    def add(self, names: Iterable[str], used: Iterable[str]) -> None:
        for word in used:
            self._users[word].update(names)

    def merge(self, other: "Users") -> None:
        for word, names in other._users.items():
            self._users[word] |= names

    def reaching(self, seeds: Iterable[str], through: str = "") -> set[str]:
        """The seeds, and every name that uses one at any remove, by names that begin `through`."""
        found = set(seeds)
        waiting = list(found)
        for name in waiting:
            if name.startswith(through) and (new := self._users.get(name, set()) - found):
                found |= new
                waiting += new
        return found


def reaching(named: Sequence[tuple[Iterable[str], str]], seeds: set[str]) -> set[str]:
    """As `Users` gives it, for one question: each piece of code comes with its names."""
    found, waiting = set(seeds), list(seeds)
    left = {code: set[str]() for _, code in named}
    for names, code in named:
        left[code].update(names)
    for word in waiting:
        for code in [code for code in left if word in code and mentions(code, word)]:
            waiting += (new := left.pop(code) - found)
            found |= new
    return found


def referred_to(code: str, own_names: set[str]) -> set[str]:
    """The attributes that code uses, and those of its other words that are not just locals."""
    return (words(code) & own_names) | set(_ATTRIBUTE.findall(code))
