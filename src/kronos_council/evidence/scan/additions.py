"""What clears a suspect: the project or another package has something else of its name."""

import posixpath
import re

from kronos_council.evidence.code.sites import ANY_NAME
from kronos_council.evidence.package_names import PYTHON
from kronos_council.evidence.remembering import remembered
from kronos_council.evidence.scan import questions
from kronos_council.evidence.scan.packages import Packages
from kronos_council.evidence.scan.project import folders_above
from kronos_council.evidence.scan.results import Suspect
from kronos_council.evidence.scan.surroundings import Surroundings, is_from

_OF_A_MOCK = re.compile(
    r"assert_\w*(call|await)\w*|(call|await)_(count|args\w*)|called|(mock|method)_calls|\w+_mock"
    r"|return_value|side_effect"
)
_TEST_FILE = re.compile(r"test.*|.*_test\.py|conftest\.py")
_SPELLED = r"""{}(?:["']|\s*[:=,])"""


class Additions:
    def __init__(self, around: Surroundings, packages: Packages, used: set[str]) -> None:
        self._around, self._packages, self._used = around, packages, used
        self._project = around.project

    def may_supply(self, suspect: Suspect, path: str) -> bool:
        if self._is_mocked(suspect, path) or self._has_a_namesake(suspect, path):
            return True
        top = suspect.chain.names[0]
        is_standard_module = suspect.package == PYTHON and not suspect.chain.steps
        if not (name := top if is_standard_module else suspect.missing):
            return False
        on_an_object = bool(suspect.way_to_object)
        may_be_derived = on_an_object and not suspect.by_super
        return (
            self._is_set(name, top, on_an_object)
            or (may_be_derived and self._is_a_member(name, top, suspect.likely))
            or (on_an_object and self._by_a_package(name, suspect.package))
        )

    def _is_mocked(self, suspect: Suspect, path: str) -> bool:
        """Which test a stand-in lasts for is not followed."""
        folder, file = posixpath.split(path)
        above = folders_above(folder) if _TEST_FILE.fullmatch(file) else ()
        files = (path, *(posixpath.join(one, "conftest.py") for one in above))
        names = {*suspect.chain.names, *(name for _, name in suspect.through)}
        return bool(_OF_A_MOCK.fullmatch(suspect.missing)) or any(
            names & self._project.outline(one).mocked for one in files
        )

    def _has_a_namesake(self, suspect: Suspect, path: str) -> bool:
        """A module beside the file, or in a folder that may be put on the path."""
        return any(
            other != path
            and (folder == posixpath.dirname(path) or not self._around.is_package(folder))
            for folder, other in self._namesakes(*suspect.chain.names[:2])
        )

    @remembered
    def _namesakes(self, top: str, inner: str = "") -> list[tuple[str, str]]:
        """Each file that gives a module of this name the inner one, with that module's folder."""
        found = []
        for path in self._around.paths:
            folder, is_it, rest = f"/{path.removesuffix('.py')}/".rpartition(f"/{top}/")
            is_whole = is_it and rest in ("", "__init__/")
            names = self._project.outline(path).names if is_whole else [rest.partition("/")[0]]
            if is_it and (not inner or inner in names):
                found.append((folder[1:], path))
        return found

    @remembered
    def _is_set(self, name: str, top: str, on_an_object: bool) -> bool:
        """As itself, or in a file that computes names and spells this one."""
        around = self._around
        return any(
            holders and (on_an_object or is_from(top, holders))
            for holders in (around.holders(path, name) for path in around.having(name))
        ) or any(is_from(top, around.holders(p, ANY_NAME)) for p in around.having(name, _SPELLED))

    @remembered
    def _is_a_member(self, name: str, top: str, is_a_guess: bool) -> bool:
        return any(
            is_a_guess or cls.is_open or is_from(top, self._around.ancestors(path, key))
            for path in self._around.having(name)
            for key, cls in self._around.classes(path).items()
            if name in cls.members
        )

    def _by_a_package(self, name: str, own: str) -> bool:
        others = map(self._packages.answers, sorted(self._used - {own, PYTHON}))
        return any(answers and answers.to(questions.patches, name) for answers in others)
