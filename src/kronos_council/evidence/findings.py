"""From what was typed to findings about one release."""

from collections.abc import Iterator

from kronos_council.core.messages import Message
from kronos_council.core.stack import with_room
from kronos_council.core.verdicts import Finding
from kronos_council.evidence.archives import Archive
from kronos_council.evidence.blame import Blame, blames, finding_of, named
from kronos_council.evidence.chains import Attribute, Chain
from kronos_council.evidence.meanings import Meanings, may_be_qualified, meanings, members
from kronos_council.evidence.reader import Reader
from kronos_council.evidence.releases import Releases
from kronos_council.evidence.spellings import SOMETHING, TYPED, Spelling, parse_spellings

MAX_CANDIDATES = 20


class Examiner:
    """Answers one question at a time about a release. `releases` supplies those that it needs."""

    def __init__(
        self, archive: Archive, releases: Releases, language: str = "en", module: str = ""
    ) -> None:
        """Of a name's meanings, those in `module` come first, as in `check pathlib Path.stem`."""
        self.archive, self._module = archive, module
        self._reader = Reader(archive, releases)
        self._language = language

    def findings(self, typed: str) -> list[Finding]:
        """One for each use in the text."""
        spellings = parse_spellings(typed)
        found = [f for s in spellings if not s.on_the_way for f in self._of(s, qualified=False)]
        if any(finding.status == "deprecated" for finding in found):
            return found
        passed = (f for s in spellings if s.on_the_way for f in self._of(s, qualified=True))
        return [f for f in passed if f.status == "deprecated"] + found

    def qualified_findings(self, spelling: Spelling) -> list[Finding]:
        """Findings only if the spelling itself names a module, alias or class of this package."""
        return self._of(spelling, qualified=True)

    @with_room
    def _of(self, spelling: Spelling, *, qualified: bool) -> list[Finding]:
        each = [list(self._of_chain(spelling, chain, qualified)) for chain in spelling.chains]
        if len({tuple(finding.status for finding in found) for found in each}) == 1:
            return each[0]
        return [self._unsettled(spelling, [found[0].meaning for found in each if found])]

    def _of_chain(
        self, spelling: Spelling, chain: Chain | None, qualified: bool
    ) -> Iterator[Finding]:
        reader, meant = self._reader, Meanings([])
        if chain and (not qualified or may_be_qualified(reader, chain)):
            meant = meanings(reader, chain)
        if qualified and not meant.qualified:
            return
        chains = meant.chains
        if not meant.variable:
            chains = [c for c in chains if c.names[0] == self._module] or chains
        if spelling.may_be_own:
            chains = [c for c in chains if reader.identify(Chain.of(*c.names))]
        if meant.variable and spelling.awaited:
            chains = [c for c in chains if "async" in ".".join(c.names).lower()] or chains
        if chains and meant.settled and (meant.variable or len(chains) == 1):
            first, *rivals = (blames(reader, c, called=not spelling.on_the_way) for c in chains)
            if not any(_contradicts(rival[0], first[0]) for rival in rivals):
                yield from (self._finding(blame, spelling) for blame in first)
                return
        yield self._unsettled(spelling, [named(reader, c) for c in chains], chain)

    def _finding(self, blame: Blame, spelling: Spelling) -> Finding:
        """A member of a value whose class is not known comes with the classes that have it."""
        finding, reason = finding_of(blame, spelling.text, self._language), blame.conclusion.reason
        if reason.code != "reasons.untyped":
            return finding
        owned = members(self._reader, (Attribute(str(reason.values["detail"])),)).chains
        names = tuple(named(self._reader, chain) for chain in owned[:MAX_CANDIDATES])
        return finding.model_copy(update={"candidates": names})

    def _unsettled(
        self, spelling: Spelling, names: list[str], chain: Chain | None = None
    ) -> Finding:
        meaning = spelling.text
        if chain and len(chain.names) - len(chain.module.split(".")) == len(chain.steps):
            meaning = ".".join(chain.names[2:] if chain.module == TYPED else chain.names)
        codes = ("check.unplaced", "check.suggested", "check.ambiguous")
        return Finding(
            spelling=spelling.text,
            meaning=meaning.removeprefix(SOMETHING),
            status="unknown",
            reason=Message(codes[min(len(names), 2)], count=len(names)).words(self._language),
            evidence=(self.archive.evidence(),),
            candidates=tuple(names[:MAX_CANDIDATES]),
        )


def _contradicts(rival: Blame, guess: Blame) -> bool:
    """Whether the answer hangs on which class a variable was taken for."""
    theirs, ours = rival.conclusion, guess.conclusion
    if theirs.status == "unknown":
        return bool(theirs.exists) and ours.status == "absent"
    return theirs.status != ours.status != "unknown"
