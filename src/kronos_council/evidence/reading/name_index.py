"""What an archive's files do with each name. Made once per archive, and kept in the cache.

It lets a question go straight to the few files that matter, and rules out that code which was not
followed could bind a name or give a warning.
"""

from bisect import bisect_left
from collections import Counter

from kronos_council.evidence.remembering import remembered

AT_IMPORT = "^"
HIDDEN = "hidden"


class NameIndex:
    """Facts of the form (kind, name, detail), each with its file.

    `defines`: a name at the top of a file, or in the class that the detail names.
    `mentions`: a name that is imported, or is the whole of a string.
    `alias`: a name that the detail, a module, is imported as.
    `example`: a variable that a docstring or the README gives an instance of the detail.
    `extends`: a class that the detail inherits from.
    `patches`: an attribute set or deleted on the detail; the name is `*` if it is computed.
    `grows`: a container that is changed: an attribute of the detail, or else an imported name.
    `reshapes`: a name that importing the file hands to code which sets computed attributes. The
        detail is `warns` if that code can also warn, or `HIDDEN` if to follow it would not show it.
        The name is `*` if the file hands itself to code that also goes through what it holds.
    `lends`: a name that it hands to code which `alters`. `amends`: one that it patches itself.
    `deletes`: an attribute that is deleted from the detail.
    The detail of a patch or a growth ends in `AT_IMPORT` if it is outside any function.

    These have no file or detail, and name functions:
    `warns`: it can reach a warning. `meddles`: it can write to a module that it finds at run time.
    `complains`: it can warn by its own code, its decorators' or its private helpers'.
    `sets`: it can set computed attributes. `fills`: it changes a container that it is given.
    `borrows`: it cannot warn itself, but can reach another distribution, or what the standard
        library deprecates.
    `alters`: it sets an attribute of something that it is given.
    `runs`: importing some other file can call it.
    `announces` names a file that may warn as it is imported.
    """

    def __init__(self, surveyed: str) -> None:
        files, *self._lines = surveyed.split("\n")
        self._files = files.split("\t")

    @remembered
    def find(self, kind: str, name: str) -> tuple[tuple[str, str], ...]:
        """The file and the detail of each such fact."""
        facts = (fact.partition(" ") for fact in self._line(kind, name).split("\t")[1:])
        return tuple((self._files[int(number)], detail) for number, _, detail in facts)

    @remembered
    def has(self, kind: str, name: str) -> bool:
        return bool(self._line(kind, name))

    @remembered
    def all(self, kind: str) -> set[str]:
        start, end = (bisect_left(self._lines, kind + ending) for ending in " !")
        return {line[len(kind) + 1 : line.index("\t")] for line in self._lines[start:end]}

    @remembered
    def family(self, cls: str) -> set[str]:
        """A class's name, and those of all that inherit from it."""
        found = [cls]
        for name in found:
            found += {child for _, child in self.find("extends", name)}.difference(found)
        return set(found)

    def heirs(self, cls: str) -> set[str]:
        return self.family(cls) - {cls}

    def is_defined_by(self, classes: set[str], name: str) -> bool:
        return any(owner in classes for _, owner in self.find("defines", name))

    @remembered
    def covers(self, file: str) -> bool:
        return file in self._files

    def could_warn(self, name: str, borrowing: bool) -> bool:
        return self.has("warns", name) or (borrowing and self.has("borrows", name))

    def usual(self, kind: str, name: str) -> str | None:
        """The detail that two thirds or more of such facts agree on."""
        counts = Counter(detail for _, detail in self.find(kind, name))
        return next((d for d, count in counts.items() if count * 3 >= counts.total() * 2), None)

    def _line(self, kind: str, name: str) -> str:
        key = f"{kind} {name}\t"
        at = bisect_left(self._lines, key)
        return next((line for line in self._lines[at : at + 1] if line.startswith(key)), "")
