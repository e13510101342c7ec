"""One release, read once for any number of questions."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from kronos_council.evidence.chains import Chain
from kronos_council.evidence.conclusion import Conclusion, conclude
from kronos_council.evidence.dependencies import Dependencies
from kronos_council.evidence.reading.interpreter import World
from kronos_council.evidence.reading.library import Learnt, Shelf
from kronos_council.evidence.reading.outcomes import Gap
from kronos_council.evidence.reading.readings import Reading
from kronos_council.evidence.reading.syntax import Unreadable
from kronos_council.evidence.reading.walk import Walk
from kronos_council.evidence.standard_library import StandardLibrary

if TYPE_CHECKING:
    from kronos_council.evidence.archives import Archive
    from kronos_council.evidence.reading.name_index import NameIndex
    from kronos_council.evidence.releases import Releases


class Reader:
    """No answer depends on what was asked before. Use it from one thread at a time."""

    def __init__(
        self, archive: "Archive", releases: "Releases", learnt: Learnt | None = None
    ) -> None:
        self.archive = archive
        dependencies = Dependencies(archive, releases)
        shelf = Shelf(dependencies, {} if learnt is None else learnt)
        self._root = shelf.library(archive)
        self._libraries = [shelf.library(each) for each in dependencies.contents()]
        self._world = World(self._root)
        self._walk, self._hunt = (Walk(self._root, self._world, hunting=h) for h in (False, True))
        self._thorough = Walk(self._root, self._world, hunting=False)
        self.modules = set().union(*(library.modules for library in self._libraries))
        """The dotted name of every module and package that it ships, or stands for."""

    @property
    def tops(self) -> list[str]:
        """The packages that a user imports."""
        return self._libraries[0].tops

    @property
    def names(self) -> "NameIndex":
        """Which files define or mention a name."""
        return self._libraries[0].index

    def conclude(
        self, chain: Chain, *, called: bool = True, hunting: bool = False, citing: bool = True
    ) -> Conclusion:
        """Judge the last step. An earlier one decides only if it is absent or cannot be followed.

        If `called`, a chain that ends in a function or class is judged by a plain call too.
        `hunting` looks only for what is broken: it is quicker, and never finds a use current.
        Without `citing`, there is no evidence.
        """
        try:
            with self._question():
                reading = (self._hunt if hunting else self._walk).read(chain, called=called)
        except Unreadable as error:
            reading = Reading(len(chain.steps), existence_gaps=[Gap(error.why, None, error.detail)])
        reading.libraries.add(self._root)
        found = conclude(reading, citing=citing)
        leaving = isinstance(self.archive, StandardLibrary) and self.archive.leaving(chain)
        if leaving and found.exists:
            return replace(found, status="deprecated", evidence=leaving[:1], reason=leaving[1])
        if found.status == "current" and any(
            library.names.has("borrows", "*") for library in reading.libraries
        ):
            self._read_thoroughly(chain, reading, called=called)
            return conclude(reading, citing=citing)
        return found

    def _read_thoroughly(self, chain: Chain, reading: Reading, *, called: bool) -> None:
        """Follow the use into what it borrows. That can only weaken the reading."""
        try:
            with self._question(thorough=True):
                again = self._thorough.read(chain, called=called)
        except Unreadable as error:
            reading.warning_gaps.append(Gap(error.why, None, error.detail))
            return
        reading.libraries |= again.libraries
        reading.presumed_of_call = again.presumed or again.presumed_of_call
        reading.warning_gaps += again.existence_gaps
        if refusal := again.refusal:
            place = next(iter(refusal.places), None)
            reading.warning_gaps.append(Gap("may_raise", place, refusal.detail))
        if warning := again.deprecation:
            reading.warning_gaps.append(Gap("may_warn", warning.places[-1], warning.message))
        reading.warning_gaps += again.warning_gaps

    def identify(self, chain: Chain) -> str | None:
        """A mark that is the same for all chains to one thing, or None if it leads nowhere."""
        try:
            with self._question():
                return self._hunt.identify(chain)
        except Unreadable:
            return ".".join(chain.names)  # so that it is judged, and the cause is told

    def class_of(self, chain: Chain) -> Chain | None:
        """Where the class is defined that the chain gives, or gives an instance of."""
        with suppress(Unreadable), self._question():
            return self._hunt.class_of(chain)
        return None

    def relied_on(self, chain: Chain, *, by_keywords: bool) -> set[str]:
        """The members of its object that a method's result depends on, or else its keywords."""
        with suppress(Unreadable), self._question():
            return self._hunt.relied_on(chain, by_keywords=by_keywords)
        return set()

    @contextmanager
    def _question(self, *, thorough: bool = False) -> Iterator[None]:
        self._world.thorough = thorough
        try:
            yield
        except RecursionError:
            raise Unreadable("too_much") from None
        except (AssertionError, AttributeError, LookupError, TypeError, ValueError) as error:
            # One name that trips the reader must not cost a whole scan or debate.
            raise Unreadable("fault", type(error).__name__) from error
        finally:
            self._world.end_question()
