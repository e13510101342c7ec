"""Checking what comes up in a debate: attached code, spellings in prose, the answer's code."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence

from kronos_council.core.errors import BadInput
from kronos_council.core.messages import Message
from kronos_council.core.verdicts import Finding
from kronos_council.evidence.chains import Call, Chain
from kronos_council.evidence.findings import Examiner
from kronos_council.evidence.releases import Releases
from kronos_council.evidence.scan.inputs import from_texts
from kronos_council.evidence.scan.project import Files, Target
from kronos_council.evidence.scan.scanner import Scanner
from kronos_council.evidence.scan.texts import code_blocks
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
_DISPUTES = re.compile(
    r"(?i)deprecat|remov|obsolete|outdated|legacy|dropped|\bgone\b|no longer|break|broke|renamed"
    r"|\bnot exist|n[’']t exist|will fail|없|제거|삭제|중단|폐기|사라|깨[지집져진]"
)
_ANSWER = "answer"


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
        self._shown: set[str] = set()
        self._lock = threading.Lock()
        self._scanner = Scanner(
            packages, False, index_url, language, allow_files=allow_files, only_named=True
        )
        self._has_code = False
        self._notify = notify or (lambda _: None)
        self._told = [notice.words(language) for notice in releases.notices]
        for text in self._told:
            self._notify(text)

    def in_files(self, files: Iterable[tuple[str, str]]) -> list[Finding]:
        """What is broken in attached code, the gravest first, and then what is likely to be."""
        sent, targets = from_texts(files)
        self._has_code = bool(targets)
        verdict = self._scanner.scan(sent, targets).verdict()
        for text in (*verdict.notices, verdict.rationale) if targets else ():
            if text not in self._told:
                self._notify(text)  # silence must not imply that all was checked
        return list(verdict.findings)

    def in_answer(self, markdown: str) -> list[Finding]:
        """The same of its code blocks. Lines count from the top of the answer."""
        code = code_blocks(markdown)
        targets = [Target(_ANSWER, _ANSWER, excerpt=code)] if code.text else []
        return self._scanner.scan(Files({}), targets).findings()

    def find(self, text: str) -> list[Finding]:
        """The verified findings for meanings that no earlier text had.

        Where code is attached, what is current stays quiet unless its sentence says otherwise.
        """
        found = []
        with self._lock:
            for sentence in re.split(r"(?<=[.!?])\s+|\n", text):
                is_quiet = self._has_code and not _DISPUTES.search(sentence)
                for spelling in _spellings(sentence):
                    for finding in self._findings(spelling):
                        is_new = finding.meaning not in self._shown
                        if is_new and not (is_quiet and finding.status == "current"):
                            self._shown.add(finding.meaning)
                            found.append(finding)
        return found

    def _findings(self, spelling: Spelling) -> list[Finding]:
        claims = [found for e in self._examiners if (found := e.qualified_findings(spelling))]
        if len(claims) != 1 or (claims[0][0].status == "absent" and _is_no_code(spelling.text)):
            return []
        # Speakers leave out arguments, so none is missed.
        if claims[0][0].status != "unknown" and "() is missing" not in claims[0][0].reason:
            return claims[0]
        (chain,) = spelling.chains
        if chain and chain.steps and isinstance(chain.steps[-1], Call):
            less = [last] if (last := sketched(chain.steps[-1])) != chain.steps[-1] else []
            shorter = Chain(chain.module, (*chain.steps[:-1], *less))
            return self._findings(spelling._replace(chains=(shorter,)))
        return []


def _spellings(text: str) -> Iterator[Spelling]:
    for match in _SPELLING.finditer(text):
        typed = match[0] if len(match[0]) <= MAX_SPELLING_CHARS else ""
        for spelling in read_spellings(typed) or read_spellings(typed.partition("(")[0]):
            if not spelling.on_the_way and (chain := spelling.chains[0]):
                steps = (_as_spoken(s) if isinstance(s, Call) else s for s in chain.steps)
                yield spelling._replace(chains=(Chain(chain.module, tuple(steps)),))


def _as_spoken(call: Call) -> Call:
    """One that has only keywords is about them alone."""
    return sketched(call) if all(argument.keyword for argument in call.arguments) else call


def _is_no_code(typed: str) -> bool:
    """`pandas.pydata.org` is a site, and `pandas.It` is a full stop that lost its space."""
    ran_on = re.fullmatch(r"\w+\.(?:[AI]|It|In|If|The|This|That|But|And|We|You|So|Yet)", typed)
    return "(" not in typed and bool(ran_on or _FILE_OR_SITE.search(typed))
