"""One release, read once for any number of questions."""

from kronos_council.core.messages import Message
from kronos_council.core.text import one_line
from kronos_council.evidence.archives import Archive
from kronos_council.evidence.chains import Call, Chain
from kronos_council.evidence.conclusion import Conclusion
from kronos_council.evidence.judging.paths import identify, judge
from kronos_council.evidence.reading.frames import Reading
from kronos_council.evidence.reading.library import Library
from kronos_council.evidence.reading.syntax import Unreadable
from kronos_council.evidence.releases import Releases


class Reader:
    """No answer depends on what was asked before. Use it from one thread at a time."""

    def __init__(self, archive: Archive, releases: Releases) -> None:
        self.archive = archive
        self._library = library = Library(archive, releases)
        self.modules = library.modules
        """The dotted name of every module and package in the archive."""
        self.tops = library.tops
        """The packages that a user imports."""
        self.names = library.survey
        """Which files define or mention a name."""

    def conclude(self, chain: Chain, *, called: bool = True) -> Conclusion:
        """Judge the last step. An earlier one decides only if it is absent or cannot be followed.

        If `called`, a chain that ends in a function or class is judged by a plain call too.
        """
        last = chain.steps[-1] if chain.steps else None
        asked = [a.keyword for a in last.arguments if a.keyword] if isinstance(last, Call) else []
        outcome = judge(Reading(self._library), chain.names, tuple(asked))
        cited = []
        for source, node in outcome.places:
            line = getattr(node, "lineno", None)
            lines = 1 if node is None or hasattr(node, "body") else node.end_lineno - line + 1  # type: ignore[operator]
            if source.file:
                cited.append(source.wheel.evidence(source.file, line, lines))
        for wheel in dict.fromkeys((self.archive, *outcome.wheels)):
            if all(evidence.sha256 != wheel.sha256 for evidence in cited):
                cited.append(wheel.evidence())
        return Conclusion(
            outcome.status,
            {"absent": False, "unknown": None}.get(outcome.status, True),
            Message(f"reasons.{outcome.why}", detail=one_line(outcome.detail)[:300]),
            len(chain.steps),
            tuple(dict.fromkeys(cited)),
            outcome.replacement and one_line(outcome.replacement),
            outcome.since and one_line(outcome.since),
        )

    def identify(self, chain: Chain) -> str | None:
        """A mark that is the same for all chains to one thing, or None if it leads nowhere."""
        try:
            return identify(Reading(self._library), chain.names)
        except Unreadable:
            return None

    def class_of(self, chain: Chain) -> Chain | None:
        """Where the class is defined that the chain gives, or gives an instance of."""
        return None
