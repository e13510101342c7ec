"""Judging the sites of one file."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from kronos_council.core.errors import KronosError
from kronos_council.evidence.answers import Answers
from kronos_council.evidence.blame import BROKEN
from kronos_council.evidence.chains import Attribute, Chain, InstanceOf
from kronos_council.evidence.code.guards import unguarded
from kronos_council.evidence.code.sites import PERHAPS, Outline, Site, Value, goes_on_from
from kronos_council.evidence.package_names import OF_PYTHON_2, PYTHON, is_standard
from kronos_council.evidence.scan import questions
from kronos_council.evidence.scan.links import Links, Own, Passed, Thing
from kronos_council.evidence.scan.packages import Packages
from kronos_council.evidence.scan.project import Project, Target, home_of
from kronos_council.evidence.scan.questions import State
from kronos_council.evidence.scan.results import Judged, Suspect
from kronos_council.evidence.scan.texts import Code, code_in

_LONGEST_ABBREVIATION = 3
_SILENCED = re.compile(r"#.*\bkronos: ?ignore\b", re.IGNORECASE)
# The writer tells a type checker that the object is not what its type says.
_MISTYPED = re.compile(
    r"# *(?:type|pyright|ty|pyrefly): ?ignore(?!\[(?![^]]*attr))|\bno-member\b", re.IGNORECASE
)
_ACTIVATES = re.compile(r"^(?:\w*patch_|monkey|install|register|initiali[sz]e|extend_)")
# Whatever a variable is called, these say nothing of its class.
_OF_PLAIN_DATA = {*dir(dict), *dir(str), *dir(set)}


class _Option(NamedTuple):
    state: State
    package: str = ""
    chain: Chain | None = None


class _Linked(NamedTuple):
    site: Site
    things: list[Thing]
    passed: Passed


def linked(
    target: Target, content: bytes | str | None, project: Project, packages: Packages
) -> "File | None":
    """None if it is not Python."""
    code = target.excerpt or code_in(target.path, content or "")
    sites, outline = project.extracted(target.path, content, code)
    if code is None or sites is None:
        return None
    return File(target, code, outline, project, sites, packages)


class File:
    """Its sites, each followed out to the packages, which have yet to be asked."""

    def __init__(
        self,
        target: Target,
        code: Code,
        outline: Outline,
        project: Project,
        sites: list[Site],
        packages: Packages,
    ) -> None:
        self._target, self._code, self._outline, self._packages = target, code, outline, packages
        links = Links(project, target.path, outline)
        self._result = Judged(code.is_whole, consulted=links.consulted)
        every = (_Linked(s, *links.used(self._value(s))) for s in sites if s.kind != "store")
        self._sites = [one for one in every if not _are_own(one.things)]
        self._unread: dict[str, set[str]] = {}
        """The names that it uses of each package that was not read."""

    @property
    def chains(self) -> list[Chain]:
        things = (thing for one in self._sites for thing in one.things)
        return [thing for thing in things if isinstance(thing, Chain) and thing != PERHAPS]

    def judged(self) -> Judged:
        failures: list[tuple[_Linked, _Option, bool]] = []
        unplaced: list[tuple[_Linked, set[str]]] = []
        uses: dict[tuple[int, tuple[str, ...]], set[State]] = {}
        for one in self._sites:
            site, things, _ = one
            every = [self._option(thing, site) for thing in things if thing != PERHAPS]
            options = [option for option in every if option.state != "unreached"]
            states = {option.state for option in options}
            broken = sorted((o for o in options if o.state in BROKEN), key=lambda o: o.state)
            is_broken = bool(broken) and len(broken) == len(options)
            if is_broken or states == {"deprecated", "unknown"}:
                failures.append((one, broken[-1], not is_broken or PERHAPS in things))
            elif states == {"presumed"}:
                failures.append((one, options[0], True))
            elif states <= {"absent", "unknown"} and _is_of_a_variable(site, every):
                unplaced.append((one, {option.package for option in every} - {""}))
            chain = next((option.chain for option in options if option.chain), None)
            if chain and self._is_wanted(site.line):
                seen = uses.setdefault((site.line, chain.names), set())
                seen.update(states if is_broken else states - {"absent"})
                seen.update(["unknown"] if _has_unseen_keywords(site) else ())
        # By now it is known which packages the file uses.
        failures += ((s, o, True) for s, of in unplaced for o in self._guessed(s.site, of))
        errors = [(s.site.branches, o.state == "absent" and not guess) for s, o, guess in failures]
        for failure, is_alarm in zip(failures, unguarded(errors), strict=True):
            self._result.suspects += self._suspects(*failure) if is_alarm else ()
        self._result.has_plugins = any(
            any(_ACTIVATES.search(name) or name in self._result.packages for name in names)
            or (not names and top in self._outline.names)
            for top, names in self._unread.items()
        )
        self._result.uses = len(uses)
        for (line, names), states in uses.items():
            if states & {"unknown", "presumed"} and states.isdisjoint(BROKEN):
                self._result.unsettled += 1
                self._result.unsettled_names.setdefault(".".join(names), self._code.place(line))
        return self._result

    def _value(self, site: Site) -> Value:
        is_excerpt = self._code.is_excerpt
        return tuple(map(self._as_usually_imported, site.value)) if is_excerpt else site.value

    def _option(self, thing: Thing, site: Site) -> _Option:
        if not isinstance(thing, Chain):
            return _Option("exists" if thing else "unknown")
        if self._packages.is_out_of_time:
            return _Option("unknown", "", thing)
        top = thing.module.partition(".")[0]
        if package := self._packages.holder(thing):
            self._result.packages.add(package)
            state, thing = questions.reached(thing, self._packages.opened[package])
            return _Option(state, package, thing)
        if top in OF_PYTHON_2 and site.value[1:]:
            return _Option("unreached")
        if is_standard(top):
            return _Option("exists")
        names = self._unread.setdefault(top, set())
        if site.kind != "import" or site.branches:  # a guarded one may be only a test for it
            names.add(thing.names[-1])
        is_imported = site.kind == "import" and self._is_wanted(site.line)
        if is_imported and not self._packages.is_declared(top):
            self._result.undeclared.add(top)
        return _Option("exists")

    def _as_usually_imported(self, chain: Chain | None) -> Chain | None:
        """In an excerpt, `pd.concat` is what the package's own examples mean by it."""
        if chain and chain.module == home_of(self._target.path) and chain.steps:
            head, *rest = chain.steps
            if isinstance(head, Attribute) and head.name not in self._outline.names:
                for package in self._packages.named:
                    answers = self._packages.answers(package)
                    if answers and (module := answers.to(questions.aliased, head.name)):
                        return Chain(module, tuple(rest))
        return chain

    def _guessed(self, site: Site, came_from: set[str]) -> Iterator[_Option]:
        """A member of something whose class is not known, judged on the class that it may be."""
        member, *call = site.member
        if not isinstance(member, Attribute) or member.name in _OF_PLAIN_DATA:
            return
        if self._packages.is_out_of_time:
            return
        has_keywords = any(a.keyword for step in call for a in getattr(step, "arguments", ()))
        for package in sorted(came_from or {*self._result.packages, *self._packages.named}):
            if package == PYTHON or not (answers := self._packages.answers(package)):
                continue
            classes, shown = _classes_called(
                site.receiver, answers, package in self._packages.named
            )
            is_public = not member.name.startswith("_")
            if (
                not classes
                and has_keywords
                and is_public
                and answers.to(questions.complains, member.name)
            ):
                classes = answers.to(questions.owners, member.name)
            if not classes and (came_from or package in self._packages.named):
                classes = self._former_owners(member.name, package, answers)
                shown = bool(classes)
            self._result.packages.add(package)
            chains = [cls.then(*site.member) for cls in classes]
            states = (questions.state_of(chain, answers) for chain in chains)
            # Nearly anything is absent from a class that was guessed wrongly.
            first: State = next(states, "unknown")
            if (first == "deprecated" or (shown and first == "absent")) and "exists" not in states:
                yield _Option(first, package, chains[0])

    def _former_owners(self, member: str, package: str, answers: Answers) -> list[Chain]:
        """The classes that have a member in the release in use, if the new one has none."""
        older = self._packages.as_declared(package)
        if not older or member in dir(list) or answers.to(questions.defines, member):
            return []
        try:
            return older.to(questions.owners, member)
        except KronosError:
            return []

    def _suspects(self, one: _Linked, option: _Option, likely: bool) -> Iterator[Suspect]:
        site, (_, package, chain) = one.site, option
        assert chain
        lines = self._lines
        by_super = any(c and InstanceOf(exact=True) in c.steps[-3:] for c in site.value)
        # Only its keywords are the fault of a call that a function of the project's hands on.
        is_forwarded = chain.steps[-1:] not in [c.steps[-1:] for c in site.value if c]
        for blame in self._packages.opened[package].to(questions.faults, chain):
            if is_forwarded and not (likely or blame.keyword) and site.kind == "call":
                continue
            line = dict(site.keyword_lines).get(blame.keyword or "", site.line)
            marked = {line, site.line, site.span[0], site.span[2]}
            if self._is_wanted(line) and not any(_SILENCED.search(lines[n - 1]) for n in marked):
                place = self._code.place(line)
                through = frozenset((*one.passed, *self._variables_in(site)))
                is_guarded = any(branch.way is not None for branch in site.branches)
                found = Suspect(
                    package, chain, blame, *place, likely, by_super, through, site.span, is_guarded
                )
                is_mistyped = any(_MISTYPED.search(lines[n - 1]) for n in marked)
                yield found._replace(likely=True) if is_mistyped and found.way_to_object else found

    def _variables_in(self, site: Site) -> Iterator[tuple[Own, str]]:
        """The file's own variables were replaced by their values when it was read."""
        for name, value in self._outline.names.items() if site.kind != "import" else ():
            if goes_on_from(value, site.value):
                yield Own("module", self._target.path), name

    @cached_property
    def _lines(self) -> list[str]:
        return self._code.text.split("\n")

    def _is_wanted(self, line: int) -> bool:
        return self._target.added is None or self._code.place(line)[1] in self._target.added


def _are_own(things: list[Thing]) -> bool:
    return bool(things) and all(isinstance(thing, Own) for thing in things)


def _has_unseen_keywords(site: Site) -> bool:
    return any(a.star == "**" for step in site.member for a in getattr(step, "arguments", ()))


def _is_of_a_variable(site: Site, options: list[_Option]) -> bool:
    """Not of something imported, whose name is no hint."""
    holders = (Chain("", o.chain.steps[: -len(site.member)]) for o in options if o.chain)
    return bool(site.member) and not any(holder.is_a_name for holder in holders)


def _classes_called(variable: str, answers: Answers, by_name: bool) -> tuple[list[Chain], bool]:
    """For `sales_df` and `df2` too, if the package's examples show what a `df` is."""
    variable = variable.strip("_")
    ending = variable.rpartition("_")[2]  # a whole word, as in `tqdm_data`, says too little
    stems = variable, ending * (len(ending) <= _LONGEST_ABBREVIATION), variable.rstrip("0123456789")
    for stem in filter(None, dict.fromkeys(stems)):
        classes, shown = answers.to(questions.guessed, stem, by_name and stem == variable)
        if classes:
            return classes, shown
    return [], False
