"""Which of the declared or named packages ships a module. No other is ever looked up."""

import sys
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from kronos_council.core.errors import BadSetting, KronosError
from kronos_council.core.messages import Message
from kronos_council.evidence.answers import Answers
from kronos_council.evidence.chains import Chain
from kronos_council.evidence.listing import Release
from kronos_council.evidence.package_names import INSTALLED_AS, PYTHON, canonical, is_standard
from kronos_council.evidence.releases import Releases
from kronos_council.evidence.scan import questions
from kronos_council.evidence.scan.declared import Declared

if TYPE_CHECKING:
    from kronos_council.evidence.reading.library import Learnt

MAX_DOWNLOADS_AT_ONCE = 6
_SHORTEST_HINT = 3


class Packages:
    def __init__(
        self,
        releases: Releases,
        declared: Declared,
        named: Mapping[str, Release],
        upgrade: bool,
        deadline: float,
    ) -> None:
        self._deadline = deadline
        self.releases, self.named = releases, named
        self.opened: dict[str, Answers] = {}
        self.failures: dict[str, Message | str] = {}
        self._declared = {
            name: allowed for name, allowed in declared.items() if allowed is not None
        }
        self._upgrade = upgrade
        self._learnt: Learnt = {}
        self._older: dict[str, Answers | None] = {}
        self._holders: dict[tuple[str, ...], str | None] = {}

    @property
    def is_out_of_time(self) -> bool:
        return time.monotonic() > self._deadline

    def holder(self, chain: Chain) -> str | None:
        names = chain.names[: chain.module.count(".") + 2]
        if names not in self._holders:
            self._holders[names] = self._holder(names)
        return self._holders[names]

    def answers(self, name: str) -> Answers | None:
        """None if the release cannot be had, which `failures` explains."""
        if name not in self.opened and name not in self.failures:
            self._attempt(name, lambda: self.opened.update({name: self._open(name)}))
        return None if name in self.failures else self.opened[name]

    def as_declared(self, name: str) -> Answers | None:
        """The release in use now, if another one is being tried."""
        if name not in self._older:
            self._older[name] = None
            with suppress(KronosError):
                if name in self._declared and (self._upgrade or name in self.named):
                    release = self.releases.find(name, self._allowed_now(name))
                    if release.version != self.opened[name].release.version:
                        self._older[name] = Answers(release, self.releases, self._learnt)
        return self._older[name]

    def save(self) -> None:
        for answers in filter(None, (*self.opened.values(), *self._older.values())):
            answers.save()

    def prefetch(self, imported: Iterable[str]) -> None:
        """Download side by side what these top-level modules will need."""
        likeliest = (self._candidates((top,))[:1] for top in imported)
        wanted = {name for names in likeliest for name in names} - self.opened.keys()
        _side_by_side(self._fetch, wanted)

    def look_up(self, names: Collection[str]) -> None:
        """Choose these packages' releases, asking the index for several at once."""
        _side_by_side(self.answers, names)

    def is_declared(self, top: str) -> bool:
        """Whether a module that has no holder is one whose package could not be had."""
        return any(name in self.failures for name in self._candidates((top,)))

    def _fetch(self, name: str) -> None:
        if (answers := self.answers(name)) and not answers.kept:
            self._attempt(name, lambda: self.releases.archive(answers.release))

    def _holder(self, names: tuple[str, ...]) -> str | None:
        best, deepest = None, 0
        for name in self._candidates(names):
            if name == PYTHON:
                return best or (name if self._depth(name, ("sys",)) else None)
            # Once one has the package, only a name such as `base-ext` can have more of `base.ext`.
            may_have_more = not best or (deepest < len(names) and canonical(names[1]) in name)
            if may_have_more and (depth := self._depth(name, names)) > deepest:
                best, deepest = name, depth
        return best

    def _depth(self, name: str, names: tuple[str, ...]) -> int:
        depths = [0]
        if answers := self.answers(name):
            self._attempt(name, lambda: depths.append(answers.to(questions.shipped, names)))
        return depths[-1]

    def _candidates(self, names: tuple[str, ...]) -> list[str]:
        """Those whose names suggest the module, the likeliest first; then any that was named."""
        top, dotted = canonical(names[0]), canonical(".".join(names))
        word = top.replace("-", "")
        if top == "distutils" and "setuptools" in self._known:
            return []  # it supplies its own, by an import hook
        if is_standard(names[0]):
            # A backport, such as `standard-cgi`, outlives the module.
            backports = [f"standard-{top}", f"legacy-{top}", f"{top}-lts"]
            return [name for name in backports if name in self._known] + [PYTHON] * (
                PYTHON in self._known
            )

        def likeness(name: str) -> int:
            if f"{dotted}-".startswith(f"{name}-") or INSTALLED_AS.get(top) == name:
                return 1000 + len(name)
            squashed = name.replace("-", "")
            is_like = min(len(word), len(squashed)) >= _SHORTEST_HINT and (
                word in squashed or word.startswith(squashed)
            )
            return 500 - len(name) if is_like else int(name in self.named)

        ranked = sorted((-likeness(name), name) for name in self._known - {PYTHON})
        return [name for score, name in ranked if score]

    @property
    def _known(self) -> set[str]:
        return {*self._declared, *self.named}

    def _open(self, name: str) -> Answers:
        allowed = "" if self._upgrade and name != PYTHON else self._allowed_now(name)
        release = self.named.get(name) or self.releases.find(name, allowed)
        return Answers(release, self.releases, self._learnt)

    def _allowed_now(self, name: str) -> str:
        allowed = self._declared.get(name, "")
        if name != PYTHON or (allowed.startswith("==") and "," not in allowed):
            return allowed
        running = f"3.{sys.version_info.minor}"
        if allowed:
            from packaging.specifiers import InvalidSpecifier, SpecifierSet

            with suppress(InvalidSpecifier):
                if not SpecifierSet(allowed).contains(f"{running}.{sys.version_info.micro}"):
                    return allowed
        return f"=={running}"

    def _attempt(self, name: str, work: Callable[[], object]) -> None:
        """One package that cannot be had does not stop the rest, unless it was asked for."""
        try:
            work()
        except KronosError as error:
            if name in self.named or isinstance(error, BadSetting):
                raise
            self.failures[name] = error.message


def _side_by_side(work: Callable[[str], object], names: Collection[str]) -> None:
    if len(names) > 1:
        from concurrent.futures import ThreadPoolExecutor
        from contextvars import copy_context

        pool = ThreadPoolExecutor(MAX_DOWNLOADS_AT_ONCE)
        try:
            for task in [pool.submit(copy_context().run, work, n) for n in names]:
                task.result()
            pool.shutdown()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
