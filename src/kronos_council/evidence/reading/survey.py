"""Which of a wheel's files mention a name, and how. Made once per wheel and kept in the cache.

It lets a question about a large package go straight to the few files that matter.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from kronos_council.core.cache import cache_folder, replacing
from kronos_council.core.errors import SourceFailed
from kronos_council.evidence.archives import Archive
from kronos_council.evidence.reading.syntax import mask

MAX_SOURCE_BYTES = 500_000_000
_FORMAT = 1  # raise it whenever the facts below change

_DEFINITION = re.compile(
    r"\n([ \t]*+)(?:(class|def|async def)[ \t]++(\w++)|(\w++)[ \t]*+[:=](?!=))"
)
_IMPORTED = re.compile(r"\bfrom [\w.]{1,200}+ import (\([\w\s,]*+|[\w ,]*+)")
_QUOTED = re.compile(r"""["'](\w{2,80}+)["']""")
_PATCH = re.compile(r"\.(\w++)[ \t]*+=(?!=)")
_RECEIVER = re.compile(r"\w*\Z")
_SETATTR = re.compile(r"""setattr\(\s*+(?:\w++\.)*+(\w++),\s*+(?:["'](\w++)["']\s*+,)?""")
_REFLECTS = re.compile(
    r"setattr\(\s*+sys\.modules|f_globals(?:\.update|\[[^\]\n]{0,99}+\] *+=[^=])"
)
_ALIAS = re.compile(r"import ([\w.]{1,200}+) as (\w++)")
_EXAMPLE = re.compile(r"(?:>>> |\n *+)([a-z]\w{0,30}+) = (?:\w++\.){0,5}+([A-Z]\w*+)\(")


class Survey:
    """Facts of the form (kind, name, detail), one line of them to a file.

    `defines`: a name at the top of a file, or in the class that the detail names.
    `mentions`: a name that is imported, or is the whole of a string.
    `patches`: an attribute set on the detail from outside; the name is `*` if it is computed.
    `reflects`: the file writes to modules that it finds at run time. It has no name.
    `alias`: a name that the detail, a module, is imported as.
    `example`: a variable that a docstring or the README gives an instance of the detail.
    """

    def __init__(self, wheel: Archive) -> None:
        path = cache_folder() / "surveys" / f"{wheel.sha256}.{_FORMAT}"
        try:
            self._facts = zlib.decompress(path.read_bytes())
        except (OSError, zlib.error):
            self._facts = "".join(_lines(wheel)).encode()
            with suppress(SourceFailed), replacing(path) as file:  # it can always be made again
                file.write(zlib.compress(self._facts, 0))

    def find(self, kind: str, name: str) -> list[tuple[str, str]]:
        """The file and the detail of each such fact."""
        facts, key, found, end = self._facts, f"\t{kind[0]}{name} ".encode(), [], 0
        while (at := facts.find(key, end)) >= 0:
            start, end = facts.rfind(b"\n", 0, at) + 1, facts.index(b"\t", at + 1)
            file = facts[start : facts.index(b"\t", start)]
            found.append((file.decode(), facts[at + len(key) : end].decode()))
        return found

    def usual(self, kind: str, name: str) -> str | None:
        """The detail that two thirds or more of such facts agree on."""
        counts = Counter(detail for _, detail in self.find(kind, name))
        return next((d for d, count in counts.items() if count * 3 >= counts.total() * 2), None)


def _lines(wheel: Archive) -> Iterator[str]:
    files = sorted(f for f in wheel.files if f.endswith((".py", ".pyi", ".dist-info/METADATA")))
    if sum(map(wheel.size, files)) > MAX_SOURCE_BYTES:
        raise SourceFailed(
            f"The Python files in {wheel.archive} unpack to over the limit of "
            f"{MAX_SOURCE_BYTES:,} bytes. Check a smaller release."
        )
    for file in files:
        if file.isprintable() and "/tests/" not in file:
            facts = dict.fromkeys(_facts(wheel.read(file), is_code=not file.endswith("METADATA")))
            yield (
                file
                + "".join(f"\t{kind[0]}{name} {detail}" for kind, name, detail in facts)
                + "\t\n"
            )


def _facts(text: str, *, is_code: bool) -> Iterator[tuple[str, str, str]]:
    yield from (("alias", alias, module) for module, alias in _ALIAS.findall(text))
    code = mask(text) if is_code else ""
    examples = Counter(_EXAMPLE.findall(text)) - Counter(_EXAMPLE.findall(code))
    yield from (("example", name, cls) for name, cls in examples)
    if not is_code:
        return
    yield from _definitions(code)
    for names in _IMPORTED.findall(code):
        yield from (("mentions", name, "") for name in re.findall(r"\w+", names))
    yield from (("mentions", name, "") for name in _QUOTED.findall(text))
    for match in _PATCH.finditer(code):
        receiver = _RECEIVER.findall(code[max(match.start() - 60, 0) : match.start()])[0]
        if receiver != "self":
            yield "patches", match[1], receiver
    if _REFLECTS.search(code):
        yield "reflects", "", ""
    for receiver, name in _SETATTR.findall(text):
        if receiver != "self":
            yield "patches", name or "*", receiver


def _definitions(code: str) -> Iterator[tuple[str, str, str]]:
    enclosing: list[tuple[int, str | None]] = []  # a class's name, or None for a function
    for indent, keyword, defined, assigned in _DEFINITION.findall("\n" + code):
        while enclosing and enclosing[-1][0] >= len(indent):
            enclosing.pop()
        owner = enclosing[-1][1] if enclosing else ""
        if owner is not None and len(enclosing) < 2:
            yield "defines", defined or assigned, owner
        if keyword:
            enclosing.append((len(indent), defined if keyword == "class" else None))
