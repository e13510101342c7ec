"""Checking the spellings that come up in free prose."""

import re
import threading
from collections.abc import Callable, Iterator, Sequence

from kronos_council.core.errors import BadInput
from kronos_council.core.messages import Message
from kronos_council.core.verdicts import Finding
from kronos_council.evidence.chains import Call, Chain
from kronos_council.evidence.findings import Examiner
from kronos_council.evidence.releases import Releases
from kronos_council.evidence.spellings import MAX_SPELLING_CHARS, Spelling, read_spellings, sketched

MAX_PACKAGES = 5

# ASCII only, so that a Korean particle is not taken for the end of a name.
_NAME = r"[A-Za-z_]\w*+"
_CALL = r"(?:\((?:[^()\n]|\([^()\n]{0,100}+\)){0,300}+\))"
_SPELLING = re.compile(
    rf"\bfrom (?P<module>[\w.]{{1,200}}+) import (?P<name>{_NAME})"
    rf"|(?<![\w./@\\-]){_NAME}{_CALL}?(?:\.{_NAME}{_CALL}?)++(?![/@]|-\w)",
    re.ASCII,
)
_FILE_OR_SITE = re.compile(r"\.(?:py|pyi|md|txt|toml|whl|js|html|org|com|net|dev|io|ai)(?:\.|$)")


class Exhibits:
    """Findings for the named packages. Nothing in the prose is ever looked up on an index."""

    def __init__(
        self,
        packages: Sequence[str],
        *,
        index_url: str | None = None,
        language: str = "en",
        notify: Callable[[str], None] | None = None,
        allow_files: bool = True,
    ) -> None:
        if len(packages) > MAX_PACKAGES:
            raise BadInput(
                Message("check.too_many_packages", count=len(packages), limit=MAX_PACKAGES)
            )
        releases = Releases(index_url, language=language, notify=notify)
        wheels = [releases.named(package, allow_files=allow_files) for package in packages]
        distinct = {wheel.sha256: wheel for wheel in wheels}.values()
        self._examiners = [Examiner(wheel, releases, language) for wheel in distinct]
        self._asked: set[Spelling] = set()
        self._shown: set[str] = set()
        self._lock = threading.Lock()

    def find(self, text: str) -> list[Finding]:
        """The verified findings for meanings that no earlier text had."""
        found = []
        with self._lock:
            for spelling in _spellings(text):
                findings = [] if spelling in self._asked else self._findings(spelling)
                self._asked.add(spelling)
                found += [finding for finding in findings if finding.meaning not in self._shown]
                self._shown.update(finding.meaning for finding in findings)
        return found

    def _findings(self, spelling: Spelling) -> list[Finding]:
        claims = [found for e in self._examiners if (found := e.qualified_findings(spelling))]
        if len(claims) != 1 or (claims[0][0].status == "absent" and _is_no_code(spelling.text)):
            return []
        if claims[0][0].status != "unknown":
            return claims[0]
        (chain,) = spelling.chains
        if chain and chain.steps and isinstance(chain.steps[-1], Call):
            return self._findings(
                spelling._replace(chains=(Chain(chain.module, chain.steps[:-1]),))
            )
        return []


def _spellings(text: str) -> Iterator[Spelling]:
    """Speakers leave out arguments, so no call in prose is judged as a whole."""
    for match in _SPELLING.finditer(text):
        typed = match[0] if len(match[0]) <= MAX_SPELLING_CHARS else ""
        for spelling in read_spellings(typed) or read_spellings(typed.partition("(")[0]):
            if not spelling.on_the_way and (chain := spelling.chains[0]):
                steps = (sketched(s) if isinstance(s, Call) else s for s in chain.steps)
                yield spelling._replace(chains=(Chain(chain.module, tuple(steps)),))


def _is_no_code(typed: str) -> bool:
    """`pandas.pydata.org` is a site, and `pandas.It` is a full stop that lost its space."""
    ran_on = re.fullmatch(r"\w+\.(?:[AI]|It|In|If|The|This|That|But|And|We|You|So|Yet)", typed)
    return "(" not in typed and bool(ran_on or _FILE_OR_SITE.search(typed))
