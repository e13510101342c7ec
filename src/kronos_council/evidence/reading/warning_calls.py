"""Giving a warning, and filtering warnings out."""

import re

from kronos_council.evidence.reading import attributes
from kronos_council.evidence.reading.outcomes import Failure, Notice
from kronos_council.evidence.reading.paths import Exit
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.values import (
    GAP,
    UNSET,
    Arguments,
    Class,
    External,
    Instance,
    Items,
    Mark,
    Native,
    Value,
    blend,
    join,
    options,
    text_of,
)

FAREWELL = re.compile(
    r"(?i)deprecat|will be (?:removed|dropped)|(?:been|was|is) renamed|obsolete|going away"
)
HUSHED = "hushed"
_DEPRECATIONS = (DeprecationWarning, PendingDeprecationWarning, FutureWarning)
_SUSPECT_CATEGORY = re.compile("Deprecat|Future|Remov|Obsolete|Legacy")
_SAYS_SO = re.compile(r"(?i)(?<!not )(?<!no longer )deprecated")
_ANNOUNCES = re.compile(r"(?i)(?:is|are|been|was) deprecated|^\W*deprecated|will be removed")


def notice(run: Run, message: str, *, formal: bool, mark: Mark | None = None) -> None:
    hushed = run.get(run.settings, HUSHED)
    if hushed is True:
        return
    frames = tuple(frame for frame in run.frames if frame.function.scope.source.archive)
    place = mark.place if mark else run.place
    met = Notice(message, formal and hushed in (UNSET, False), place, frames, run.state.aside, mark)
    run.outcome.notices.append(met)
    run.gap("may_warn", message, place)
    if met.formal:
        run.state.warned = run.state.warned or met


def marked(run: Run, mark: Mark | None) -> None:
    """A mark that gives no warning of its own counts only for the thing that was asked about."""
    if mark and (mark.warns or not any(f.function.scope.source.archive for f in run.frames)):
        notice(run, mark.message, formal=True, mark=mark)
    elif mark and run.thorough and mark.place.source.is_stub:  # the compiled code may warn
        notice(run, mark.message, formal=False, mark=mark)


def message_of(run: Run, value: Value) -> str:
    """The text of a message, or of the error or warning that carries it."""
    first = options(value)[0]
    if type(first) is Instance and type(given := run.get(first, "args")) is Items:
        return " ".join(text_of(options(part)[0]) for part in given.values)
    return text_of(first)


def failure(run: Run, error: Exit) -> Failure:
    line = attributes.mro_of(attributes.type_of(run, options(error.value)[0]))
    kinds = tuple(kind.name.rpartition(".")[2] for kind in line if isinstance(kind, Class | Native))
    return Failure(
        kinds, message_of(run, error.value), error.place, error.kind == "raise", error.state.aside
    )


def warn(run: Run, arguments: Arguments) -> None:
    def give(message: Value, category: Value) -> None:
        if type(message) is Instance:
            category = message.cls
        elif type(category) is External:
            return run.each(run.opened(category), lambda opened: give(message, opened))  # type: ignore[return-value]
        said = message_of(run, message)
        line = attributes.mro_of(
            Native("builtins.UserWarning", UserWarning) if category is None else category
        )
        reals = [kind.real for kind in line if type(kind) is Native]
        names = " ".join(kind.name for kind in line if isinstance(kind, Class | Native))
        is_deprecation = any(real in _DEPRECATIONS for real in reals)
        is_unclear = not all(map(attributes.is_read, line)) or (
            UserWarning in reals and len(said) < 5
        )
        says_so = _SAYS_SO.search(said) or "DeprecationWarning" in names
        if is_deprecation or (UserWarning in reals and says_so):
            notice(run, said, formal="experimental" not in said.lower() or "deprecat" in said)
        elif is_unclear or _SUSPECT_CATEGORY.search(names) or FAREWELL.search(said):
            notice(run, said, formal=False)
        return None

    unnamed = None if arguments.more_keywords is UNSET else blend(arguments.more_keywords)
    message, category = arguments.get(0, "message"), arguments.get(1, "category", unnamed)
    if all(type(option) is not Instance for option in options(message)):
        run.each(category, lambda kind: give(message, kind))
    else:
        run.each(message, lambda one: run.each(category, lambda kind: give(one, kind)))


def overhear(run: Run, arguments: Arguments) -> None:
    """Some packages only log or print that a thing is deprecated."""
    for value in arguments.positional[:2]:
        if (said := text_of(options(value)[0])) != GAP and _ANNOUNCES.search(said):
            notice(run, said, formal=False)


def reset_filters(run: Run, _: Arguments) -> None:
    if run.get(run.settings, "recorded") is not True:
        run.changing(run.settings)[HUSHED] = False


def set_filter(run: Run, arguments: Arguments, *, simple: bool) -> None:
    category = arguments.get(1 if simple else 2, "category", Native("builtins.Warning", Warning))
    line = attributes.mro_of(category)
    related = (
        k for k in line if not attributes.is_read(k) or getattr(k, "real", None) in _DEPRECATIONS
    )
    is_all = getattr(category, "real", None) is Warning
    # Any class may be a base of one of the release's that deprecates.
    names = run.scope.module.library.names
    is_base = isinstance(category, Class | Native) and (
        category.name == "builtins.UserWarning"
        or names.find("extends", category.name.rpartition(".")[2])
    )
    if is_all or any(related) or is_base:
        action = arguments.get(0, "action")
        count = len(arguments.positional) + len(arguments.keywords)
        is_narrow = not is_all or count > 1 + (simple and "append" not in arguments.keywords)
        hushed: Value = {"ignore": True, "always": False, "default": False}.get(
            text_of(action), blend()
        )
        if hushed is True and run.get(run.settings, "caught") is not True:
            hushed = blend()  # its end, if it has one, is not followed
        if hushed is False and run.get(run.settings, "recorded") is True:
            return
        before = run.get(run.settings, HUSHED)
        run.changing(run.settings)[HUSHED] = (
            join(before, hushed) if is_narrow and (hushed or before is not UNSET) else hushed
        )
