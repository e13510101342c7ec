"""Which full names in a package a name can mean, when no import says."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from kronos_council.evidence.chains import Attribute, Chain, InstanceOf, Step
from kronos_council.evidence.package_names import PYTHON, canonical, is_standard
from kronos_council.evidence.reader import Reader
from kronos_council.evidence.spellings import SOMETHING, TYPED

MAX_FILES_TRIED = 30


class Meanings(NamedTuple):
    chains: list[Chain]
    qualified: bool = False
    """The spelling itself names a module or class of the package."""
    settled: bool = True
    """False if even a single chain is only a suggestion."""
    variable: str = ""
    """The variable whose class was guessed. The first chain is the guess, the rest its rivals."""


class Guess(NamedTuple):
    """The class of a variable. The package's own examples show it, or else it is only named so."""

    classes: list[Chain]
    shown: bool


def may_be_qualified(reader: Reader, chain: Chain) -> bool:
    """A quick way to pass over `rows.append`, with no search of the package."""
    if chain.module != TYPED:
        return True
    head = _head(chain)
    return bool(not head.islower() or _module_called(reader, head) or _aliased(reader, head))


def meanings(reader: Reader, chain: Chain) -> Meanings:
    if chain.module != TYPED:
        is_ours = chain.module.partition(".")[0] in reader.modules or _is_former(reader, chain)
        return Meanings([chain] * is_ours, qualified=is_ours)
    head, rest = _head(chain), chain.steps[1:]
    member = rest[0].name if rest and isinstance(rest[0], Attribute) else ""
    if head == SOMETHING:
        return members(reader, rest)
    if module := _module_called(reader, head):
        return Meanings(_module_or_class(reader, Chain(module), rest), qualified=True)
    exported = _exported(reader, head)
    if not exported and member and (module := _aliased(reader, head)):
        return Meanings(_module_or_class(reader, Chain(module), rest), qualified=True)
    # `session.query` is about a Session, even if the package has a module called session.
    is_variable = head.islower() and _goes_on_as_a_variable(rest)
    if is_variable and not (exported and member and reader.identify(exported[0].then(rest[0]))):
        classes, shown = guess_class(reader, head)
        chains = [cls.then(InstanceOf(), *rest) for cls in classes]
        if chains:
            has_it = bool(member) and any(reader.identify(cls.then(rest[0])) for cls in classes)
            return Meanings(chains, settled=shown or has_it, variable=head)
    if found := exported or _defined(reader, head):
        chains = [c for thing in found for c in _module_or_class(reader, thing, rest)]
        if member and len(chains) > 1:  # many modules share a last name
            chains = _distinct(reader, chains) or chains if head.islower() else chains
        # A variable in some inner module that happens to be called `rows` is only a suggestion.
        is_module = ".".join(found[0].names) in reader.modules
        is_sure = not is_variable or (
            bool(exported or is_module) and bool(reader.identify(found[0].then(rest[0])))
        )
        return Meanings(list(dict.fromkeys(chains)), not head.islower(), is_sure)
    if is_variable:
        return members(reader, rest)._replace(settled=False)
    if not member and (found := members(reader, chain.steps).chains):
        return Meanings(found, settled=not head.istitle())
    if near := _respelt(reader, head, exactly=not member):
        return Meanings([thing.then(*rest) for thing in near], settled=False)
    tops = reader.tops[:MAX_FILES_TRIED]
    return Meanings([Chain(top, chain.steps) for top in tops], settled=len(chain.names) == 3)


def module_meant(reader: Reader, name: str) -> str | None:
    """The module of this name, or the one that is usually imported as it."""
    return name if name in reader.tops else _aliased(reader, name)


def guess_class(reader: Reader, variable: str) -> Guess:
    """The likeliest class first, then its namesakes, such as AsyncClient for Client."""
    shown = reader.names.usual("example", variable) if len(variable) > 1 else None
    for name in filter(None, (shown, variable.title().replace("_", ""))):
        if len(found := _exported(reader, name) or _defined(reader, name)) == 1:
            examples = Counter(cls for _, cls in reader.names.find("example", variable))
            others = {cls for cls, count in examples.items() if count * 5 >= examples.total()}
            others.add(f"Async{name}")
            rivals = [cls for other in sorted(others) for cls in _exported(reader, other)]
            classes = _distinct(reader, [*found, *rivals, *_defined(reader, name)])
            return Guess(sorted(classes, key=lambda cls: cls != found[0]), name == shown)
    return Guess([], False)


def _head(chain: Chain) -> str:
    return chain.names[2]


def _goes_on_as_a_variable(rest: tuple[Step, ...]) -> bool:
    """`df.x` and `df["a"]` do, and `read_csv(x).y` does not."""
    return bool(rest) and not hasattr(rest[0], "arguments")


def _is_former(reader: Reader, chain: Chain) -> bool:
    """A module that only some other Python has."""
    return reader.archive.package == PYTHON and is_standard(chain.module)


def _module_called(reader: Reader, head: str) -> str | None:
    if head in reader.modules or _is_former(reader, Chain(head)):
        return head
    if not head.islower() and reader.names.find("defines", head):
        return None  # Flask, the class
    names = {canonical(top): top for top in reader.tops}
    if len(names) == 1:
        names.setdefault(canonical(reader.archive.package), reader.tops[0])
    return names.get(canonical(head))


def _module_or_class(reader: Reader, thing: Chain, rest: tuple[Step, ...]) -> list[Chain]:
    """`ImageDraw.textbbox` may be the module's, or that of the class of the same name in it."""
    chain = thing.then(*rest)
    if (
        rest
        and ".".join(thing.names) in reader.modules
        and reader.names.has("defines", thing.names[-1])
    ):
        namesake = thing.then(Attribute(thing.names[-1]))
        has_it = (
            isinstance(rest[0], Attribute)
            and reader.conclude(thing.then(rest[0]), called=False).exists
        )
        if not has_it and reader.identify(namesake):
            inner = reader.conclude(namesake.then(rest[0]), called=False)
            if inner.exists is not False:
                return [namesake.then(*rest)] if inner.exists else [chain, namesake.then(*rest)]
    return [chain]


def _aliased(reader: Reader, alias: str) -> str | None:
    """The module that the package's own code and examples import under this name."""
    module = reader.names.usual("alias", alias)
    if module is None or module in reader.modules:
        return module
    # `from matplotlib import pyplot as plt` gives the last part only.
    ends = [name for name in reader.modules if name.endswith(f".{module}") and _is_public(name)]
    return ends[0] if len(ends) == 1 else None


def _exported(reader: Reader, name: str) -> list[Chain]:
    tops = reader.tops if len(reader.tops) <= MAX_FILES_TRIED else []
    return _distinct(reader, [Chain.of(top, name) for top in tops])


def _defined(reader: Reader, name: str) -> list[Chain]:
    """The shortest public path to each different thing of this name."""
    files = [file for file, owner in reader.names.find("defines", name) if not owner]
    files = files or [file for file, _ in reader.names.find("mentions", name)]
    chains = [Chain(m) for m in reader.modules if m.endswith(f".{name}") and _is_public(m)]
    for file in sorted(files, key=len)[:MAX_FILES_TRIED]:
        chains += [Chain.of(module, name) for module in _public_packages(reader, file)]
    return _distinct(reader, chains)


def members(reader: Reader, steps: tuple[Step, ...]) -> Meanings:
    """The classes with such a member. Those that the top of the package exports come alone."""
    if not isinstance(member := steps[0], Attribute):
        return Meanings([])
    owners = {owner for _, owner in reader.names.find("defines", member.name) if owner}
    public = sorted(owner for owner in owners if not owner.startswith("_"))
    tried = public[:MAX_FILES_TRIED]
    classes = _distinct(reader, [cls for owner in tried for cls in _exported(reader, owner)])
    classes = classes or [cls for owner in tried[:10] for cls in _defined(reader, owner)]
    chains = [
        cls.then(InstanceOf(), *steps) for cls in classes if reader.identify(cls.then(member))
    ]
    return Meanings(chains, settled=tried == public)


def _respelt(reader: Reader, name: str, *, exactly: bool) -> list[Chain]:
    """What the top of the package exports under another case, or else under a similar name."""
    files = (
        f"{top.replace('.', '/')}{end}" for top in reader.tops for end in ("/__init__.py", ".py")
    )
    texts = (reader.archive.read(file) for file in files if file in reader.archive.files)
    words = sorted({word for text in texts for word in re.findall(r"\w+", text)})
    near = [word for word in words if word.lower() == name.lower()]
    near = near if near or exactly else get_close_matches(name, words, cutoff=0.8)
    return [chain for word in near for chain in _exported(reader, word)]


def _public_packages(reader: Reader, file: str) -> Iterator[str]:
    parts = re.sub(r"(/__init__)?\.pyi?$", "", file).split("/")
    for length in range(1, len(parts) + 1):
        if (module := ".".join(parts[:length])) in reader.modules and _is_public(module):
            yield module


def _is_public(module: str) -> bool:
    return not re.search(r"(^|\.)(_|tests?\.)", module)


def _distinct(reader: Reader, chains: list[Chain]) -> list[Chain]:
    """Of the chains that lead somewhere, the shortest to each thing."""
    shortest: dict[str, Chain] = {}
    for chain in sorted(dict.fromkeys(chains), key=lambda chain: (len(chain.names), chain.names)):
        if identity := reader.identify(chain):
            shortest.setdefault(identity, chain)
    return list(shortest.values())
