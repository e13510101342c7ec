"""Whether a use may never run on this release, by tests that its own lines do not show."""

from collections.abc import Iterator
from functools import cached_property

from kronos_council.evidence.code.conditions import RELEASE, Conditions, Setting
from kronos_council.evidence.scan.project import Target
from kronos_council.evidence.scan.results import Suspect
from kronos_council.evidence.scan.surroundings import Surroundings

_MOST_CALLERS_BACK = 2
_MOST_FILES_AWAY = 2
_MENTIONED = r"{0}\b(?<!def {0})(?<!class {0})"
_IMPORTED = r"(?:from|import) (?:.*|[^\n(]*\([^)]*)\b{}\b"


class Reach:
    def __init__(self, around: Surroundings) -> None:
        self._around, self._project = around, around.project
        self._known: dict[tuple[str, bool, int], bool] = {}

    def is_in_doubt(self, suspect: Suspect, target: Target) -> bool:
        conditions = self._project.conditions(target.path, target.excerpt)
        setting = conditions.at(suspect.span)
        if suspect.is_guarded:  # so every way that its guard leaves was found to fail
            setting = Setting(within=setting.within)
        return self._is_chosen(setting, target.path, conditions, _MOST_CALLERS_BACK)

    def _is_chosen(self, setting: Setting, path: str, conditions: Conditions, back: int) -> bool:
        if self._follows_the_release(set(setting.tested), conditions, _MOST_FILES_AWAY):
            return True
        within = ((name, False) for name in setting.within if not name.startswith("__"))
        around = (*within, *((name, True) for name in self._modules_of(path)))
        return bool(back) and any(self._is_always_chosen(*one, back - 1) for one in around)

    def _is_always_chosen(self, name: str, is_module: bool, back: int) -> bool:
        """Whether the project mentions a definition or module, and only behind such tests."""
        if (key := (name, is_module, back)) not in self._known:
            chosen = (self._is_chosen(*one, back) for one in self._mentions(name, is_module))
            self._known[key] = next(chosen, False) and all(chosen)
        return self._known[key]

    def _mentions(self, name: str, is_module: bool) -> Iterator[tuple[Setting, str, Conditions]]:
        for path in self._around.having(name, _IMPORTED if is_module else _MENTIONED):
            if not (is_module and name in self._modules_of(path)):
                found = self._project.conditions(path)
                settings = (found.imports if is_module else found.mentions).get(name, ())
                yield from ((one, path, found) for one in settings if name not in one.within)

    def _follows_the_release(self, names: set[str], conditions: Conditions, away: int) -> bool:
        waiting = list(names)
        for name in waiting:
            new = conditions.made_from.get(name, set()) - names
            names |= new
            waiting += new
        if RELEASE in names or not away:
            return RELEASE in names
        imported = {path for part in conditions.imports for path in self._by_module.get(part, ())}
        wanted: dict[str, set[str]] = {}
        for name in filter(str.isidentifier, names) if imported else ():
            for path in imported:
                if self._project.outline(path).defines(name):
                    wanted.setdefault(path, set()).add(name)
        return any(
            self._follows_the_release(there, self._project.conditions(path), away - 1)
            for path, there in wanted.items()
        )

    def _modules_of(self, path: str) -> list[str]:
        """Its own name, and those of the packages that it is in."""
        folder, _, name = path.removesuffix("/__init__.py").rpartition("/")
        is_inner = self._project.files.read(f"{folder}/__init__.py") is not None
        return [name.removesuffix(".py"), *(self._modules_of(folder) if is_inner else ())]

    @cached_property
    def _by_module(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._around.paths:
            name = path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
            found.setdefault(name, []).append(path)
        return found
