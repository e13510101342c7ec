"""Which full names in a package a spelling can mean."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kronos_council.evidence.judging.outcomes import Outcome
from kronos_council.evidence.judging.paths import Path, identify
from kronos_council.evidence.package_names import canonical
from kronos_council.evidence.reading.frames import Reading
from kronos_council.evidence.spellings import Spelling

MAX_FILES_TRIED = 30


class Meanings(NamedTuple):
    """`qualified` says that the spelling itself names a module or class of the package."""

    paths: list[Path]
    qualified: bool = False
    settled: bool = True
    """False if even a single path is only a suggestion."""
    failure: Outcome | None = None


def may_be_qualified(reading: Reading, spelling: Spelling) -> bool:
    """A quick way to pass over `rows.append`, with no search of the package."""
    head = spelling.parts[0]
    return bool(not head.islower() or _module_called(reading, head) or _aliased(reading, head))


def meanings(reading: Reading, spelling: Spelling) -> Meanings:
    head, *rest = parts = spelling.parts
    if spelling.of_something:
        return _members(reading, parts)
    if module := _module_called(reading, head):
        return Meanings([(*module.split("."), *rest)], qualified=True)
    exported = _distinct(reading, [(*top.split("."), head) for top in reading.library.tops])
    if not exported and rest and (module := _aliased(reading, head)):
        return Meanings([(*module.split("."), *rest)], qualified=True)
    # `session.query` is about a Session, even if the package has a module called session.
    is_variable = (
        rest and head.islower() and not (exported and identify(reading, (*exported[0], rest[0])))
    )
    if is_variable and (cls := _class_of_variable(reading, head)):
        return Meanings([(*cls, *rest)])
    if found := exported or _defined(reading, head):
        paths = [(*path, *rest) for path in found]
        if rest and len(paths) > 1 and head.islower():  # many modules share a last name
            paths = _distinct(reading, paths) or paths
        # A variable in some inner module that happens to be called `rows` is only a suggestion.
        is_module = ".".join(found[0]) in reading.library.modules
        settled = bool(exported or is_module or not (rest and head.islower()))
        return Meanings(paths, qualified=not head.islower(), settled=settled)
    if rest and head.islower():
        return _members(reading, tuple(rest))._replace(settled=False)
    if not rest and (found := _members(reading, parts).paths):
        return Meanings(found, settled=not head.istitle())
    return Meanings(
        [(*top.split("."), *parts) for top in reading.library.tops],
        settled=not rest,
    )


def _module_called(reading: Reading, head: str) -> str | None:
    if head in reading.library.modules:
        return head
    if reading.library.survey.find("defines", head) and not head.islower():
        return None  # Flask, the class
    names = {canonical(top): top for top in reading.library.tops}
    if len(names) == 1:
        names.setdefault(canonical(reading.library.wheel.package), reading.library.tops[0])
    return names.get(canonical(head))


def _aliased(reading: Reading, alias: str) -> str | None:
    """The module that the package's own code and examples import under this name."""
    module = reading.library.survey.usual("alias", alias)
    if module in reading.library.modules:
        return module
    # `from matplotlib import pyplot as plt` gives the last part only.
    ends = [
        name for name in reading.library.python if name.endswith(f".{module}") and _is_public(name)
    ]
    return ends[0] if len(ends) == 1 else None


def _class_of_variable(reading: Reading, variable: str) -> Path | None:
    """The class that the package's own examples give a variable, or that it is named after."""
    named = variable.title().replace("_", "")
    shown = reading.library.survey.usual("example", variable) if len(variable) > 1 else None
    for name in filter(None, (shown, named)):
        exported = _distinct(reading, [(*top.split("."), name) for top in reading.library.tops])
        if len(found := exported or _defined(reading, name)) == 1:
            return found[0]
    return None


def _defined(reading: Reading, name: str) -> list[Path]:
    """The shortest public path to each different thing of this name."""
    survey = reading.library.survey
    files = [file for file, owner in survey.find("defines", name) if not owner]
    files = files or [file for file, _ in survey.find("mentions", name)]
    modules = [module for module in reading.library.modules if module.endswith(f".{name}")]
    paths = [tuple(module.split(".")) for module in modules if _is_public(module)]
    for file in sorted(files, key=len)[:MAX_FILES_TRIED]:
        paths += [(*module.split("."), name) for module in _public_packages(reading, file)]
    return _distinct(reading, paths)


def _members(reading: Reading, parts: Path) -> Meanings:
    """The classes with such a member. Those that the top of the package exports come alone."""
    owners = sorted(
        {owner for _, owner in reading.library.survey.find("defines", parts[0]) if owner}
    )
    owners = [owner for owner in owners if not owner.startswith("_")]
    tried = owners[:MAX_FILES_TRIED]
    classes = _distinct(
        reading, [(*top.split("."), o) for top in reading.library.tops for o in tried]
    )
    classes = classes or [path for owner in tried[:10] for path in _defined(reading, owner)]
    paths = [(*cls, *parts) for cls in classes if identify(reading, (*cls, parts[0]))]
    return Meanings(paths, settled=tried == owners)


def _public_packages(reading: Reading, file: str) -> Iterator[str]:
    parts = re.sub(r"(/__init__)?\.pyi?$", "", file).split("/")
    for length in range(1, len(parts) + 1):
        if (module := ".".join(parts[:length])) in reading.library.python and _is_public(module):
            yield module


def _is_public(module: str) -> bool:
    return not re.search(r"(^|\.)(_|tests?\.)", module)


def _distinct(reading: Reading, paths: list[Path]) -> list[Path]:
    """Of the paths that lead somewhere, the shortest to each thing."""
    shortest: dict[str, Path] = {}
    for path in sorted(set(paths), key=lambda path: (len(path), path)):
        if identity := identify(reading, path):
            shortest.setdefault(identity, path)
    return list(shortest.values())
