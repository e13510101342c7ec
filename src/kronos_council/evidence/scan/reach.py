"""Whether a use may never run on this release, by tests that its own lines do not show."""

from collections.abc import Iterator
from functools import cached_property

from kronos_council.evidence.code.conditions import KEY, LOADERS, MODULE_MARKS, RELEASE, Setting
from kronos_council.evidence.remembering import remembered
from kronos_council.evidence.scan.project import Target
from kronos_council.evidence.scan.results import Suspect
from kronos_council.evidence.scan.surroundings import Surroundings

_MOST_CALLERS_BACK = 2
_MOST_FILES_AWAY = 2
_MOST_STEPS_IN_A_FILE = 3  # by more, names alone tie nearly anything to some version
_MENTIONED = r"{0}\b(?<!def {0})(?<!class {0})"
_IMPORTED = r"(?:from |import[ _])(?:.{{,300}}|[\w. ]{{,300}}\([^)]{{,9000}})\b{}\b"
_AS_A_TABLE = r"{0}(?:\[|\.get\(|\.__subclasses__)|(?:def|class|in) {0}\b"
_IN_TEXT = r"""["'./]{}(?:\.py|\.)?["'{{%]"""
_IN_A_PATH = r"""["'][\w.]{{,300}}{}[.:"']"""
_FETCHERS = ("getattr", "globals")


class Reach:
    def __init__(self, around: Surroundings) -> None:
        self._around, self._project = around, around.project

    def is_in_doubt(self, suspect: Suspect, target: Target) -> bool:
        setting = self._project.conditions(target.path, target.excerpt).at(suspect.span)
        if suspect.is_guarded:  # so every way that its guard leaves was found to fail
            setting = Setting(within=setting.within)
        return self._is_chosen(setting, target.path, _MOST_CALLERS_BACK)

    @remembered
    def _is_chosen(self, setting: Setting, path: str, back: int) -> bool:
        if self._follows_the_release(setting.tested, path, _MOST_FILES_AWAY):
            return True
        within = ((name, False) for name in setting.within if not name.startswith("__"))
        around = (*within, *((name, True) for name in self._modules_of(path)))
        return bool(back) and any(self._is_always_chosen(*one, back - 1) for one in around)

    @remembered
    def _is_always_chosen(self, name: str, is_module: bool, back: int) -> bool:
        """Whether the project mentions a definition or module, and only behind such tests."""
        chosen = (self._is_chosen(*one, back) for one in self._mentions(name, is_module))
        if (first := next(chosen, None)) is not None:
            return first and all(chosen)
        return self._is_computed(name, is_module) or (is_module and self._is_chosen_as_text(name))

    def _is_computed(self, name: str, is_module: bool) -> bool:
        """Whether a file that finds things by name spells how this one begins."""
        stems = {name.rstrip("0123456789_")} - {name}
        if is_module:
            stems |= {name, name[: name.rfind("_") + 1]}
        finders = [(word, r"{}\(") for word in (LOADERS if is_module else _FETCHERS)]
        return any(
            path in self._around.having_any(*finders) and name not in self._modules_of(path)
            for stem in stems
            for path in self._around.having(stem, _IN_TEXT)
        )

    def _is_chosen_as_text(self, module: str) -> bool:
        return any(
            self._is_chosen(setting, path, 0)
            for path in self._around.having(module, _IN_A_PATH)
            if module not in self._modules_of(path)
            for setting in self._project.conditions(path).spelled.get(module, ())
        )

    def _mentions(self, name: str, is_module: bool) -> Iterator[tuple[Setting, str]]:
        for path in self._around.having(name, _IMPORTED if is_module else _MENTIONED):
            if not (is_module and name in self._modules_of(path)):
                found = self._project.conditions(path)
                settings = (found.imports if is_module else found.mentions).get(name, ())
                yield from ((one, path) for one in settings if name not in one.within)

    @remembered
    def _follows_the_release(self, names: frozenset[str], path: str, away: int) -> bool:
        found = self._project.conditions(path)
        for _ in range(_MOST_STEPS_IN_A_FILE):
            names = names.union(*(found.made_from.get(name, ()) for name in names))
        if RELEASE in names or not (away and names - {MODULE_MARKS}):
            return RELEASE in names
        return any(self._is_picked(n, away - 1) for n in names if n.endswith(KEY)) or any(
            (there := frozenset(filter(self._project.outline(other).defines, names)))
            and self._follows_the_release(there, other, away - 1)
            for part in found.imports
            for other in self._by_module.get(part, ())
        )

    @remembered
    def _is_picked(self, keys: str, away: int) -> bool:
        """Whether any file takes from a table by a key that follows the release."""
        files = self._around.having(keys.removesuffix(KEY), _AS_A_TABLE)
        return any(self._follows_the_release(frozenset([keys]), path, away) for path in files)

    def _modules_of(self, path: str) -> list[str]:
        """Its own name, and those of the packages that it is in."""
        folder, _, name = path.removesuffix("/__init__.py").rpartition("/")
        outer = self._modules_of(folder) if folder and self._around.is_package(folder) else ()
        return [name.removesuffix(".py"), *outer]

    @cached_property
    def _by_module(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._around.paths:
            found.setdefault(self._modules_of(path)[0], []).append(path)
        return found
