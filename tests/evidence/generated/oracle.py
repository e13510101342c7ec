"""What Python itself does with a generated package, beside what `check` finds."""

import importlib
import importlib.util
import sys
import warnings
from collections import Counter
from contextlib import contextmanager
from typing import NamedTuple

from kronos_council.evidence.archives import Wheel
from kronos_council.evidence.findings import Examiner
from tests.evidence.wheelhouse import build_wheel

_DEPRECATIONS = (DeprecationWarning, FutureWarning, PendingDeprecationWarning)


class Truth(NamedTuple):
    exists: bool
    status: str


_WARNS_AND_FAILS = Truth(True, "not current")


class _Importer:
    def __init__(self, files):
        self.code = {
            path.removesuffix(".py").removesuffix("/__init__").replace("/", "."): compile(
                source, path, "exec"
            )
            for path, source in files.items()
        }

    def find_spec(self, name, *_):
        if name in self.code:
            return importlib.util.spec_from_loader(name, self, is_package=name == "tiny")
        return None

    def create_module(self, _):
        return None

    def exec_module(self, module):
        try:
            exec(self.code[module.__name__], vars(module))
        except AttributeError as error:  # which a module's hook would pass off as its own
            raise RuntimeError("No status describes a module that fails to import") from error

    @contextmanager
    def fresh_import(self):
        sys.meta_path.insert(0, self)
        try:
            yield importlib.import_module("tiny")
        finally:
            sys.meta_path.remove(self)
            for name in self.code:
                sys.modules.pop(name, None)


def truth_of(importer, spelling):
    """None if it fails quietly in another way, or warns before it is used: no status says that."""
    path, bracket, arguments = spelling.partition("(")
    _, *owners, name = path.split(".")
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        is_in_use = False
        try:
            with importer.fresh_import() as it:
                it = it.Thing() if owners else it
                if _warned(seen):
                    return None
                is_in_use = True
                try:
                    it = getattr(it, name)
                except (AttributeError, ImportError):
                    return Truth(False, "absent")
                if bracket and not callable(it):
                    return None
                try:
                    if callable(it):
                        eval(
                            f"it({arguments.replace('=)', '=OTHER)') or ')'}",
                            {"OTHER": "other"},
                            {"it": it},
                        )
                except TypeError as error:
                    # Empty brackets, or a keyword alone, stand for a call with what it needs.
                    is_open = arguments == ")" or arguments.endswith("=)")
                    is_plain = not bracket or (is_open and "missing" in str(error))
                    return None if is_plain else Truth(True, "absent")
                return Truth(True, "deprecated" if _warned(seen) else "current")
        except Exception:
            return _WARNS_AND_FAILS if is_in_use and _warned(seen) else None


def _warned(seen):
    return any(issubclass(warning.category, _DEPRECATIONS) for warning in seen)


def compare(package, folder, releases):
    """Counts of (truth, finding), and a report of each wrong finding."""
    tally, wrong = Counter(), []
    try:
        with warnings.catch_warnings(action="ignore"):
            importer = _Importer(package.files)
    except SyntaxError:  # such as `break` in `except*`
        return tally, wrong
    truths = {s: truth for s in package.spellings if (truth := truth_of(importer, s))}
    if not truths:
        return tally, wrong
    wheel = folder / "tiny-1.0-py3-none-any.whl"
    wheel.write_bytes(build_wheel(package.files, "tiny"))
    examiner = Examiner(Wheel(wheel, None), releases)
    findings = [finding for spelling in truths for finding in examiner.findings(spelling)]
    if unanswered := set(truths) - {finding.spelling for finding in findings}:
        wrong.append(f"no finding for {unanswered}")
    # A call may also bring a finding on its bare name, which has no truth if it needs arguments.
    for finding in (finding for finding in findings if finding.spelling in truths):
        truth = truths[finding.spelling]
        tally[truth.status, finding.status] += 1
        # Of a rejected keyword, `exists` may speak of the keyword or of the function.
        exists = {truth.exists, None, *[False] * (truth.status == "absent")}
        overclaims = finding.exists is None and finding.reason.startswith("It exists")
        is_right = finding.status in (truth.status, "unknown") and finding.exists in exists
        is_right |= truth is _WARNS_AND_FAILS and finding.status != "current"
        if overclaims or "fault of Kronos" in finding.reason or not is_right:
            found = f"{finding.status}, exists={finding.exists}: {finding.reason}"
            wrong.append(f"{finding.spelling} is {truth}, but was found {found}")
    return tally, wrong
