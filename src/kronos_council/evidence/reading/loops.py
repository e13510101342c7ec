"""Loops: turn by turn while the turns are known, and then until nothing new can happen."""

from collections.abc import Callable
from functools import partial
from itertools import count

from kronos_council.evidence.reading.containers import element, further, items_of
from kronos_council.evidence.reading.paths import State, Stop, parting
from kronos_council.evidence.reading.run import Run, Way
from kronos_council.evidence.reading.values import (
    CALLER,
    CONSTANTS,
    ITEMS,
    UNSET,
    Bound,
    Class,
    Function,
    Items,
    List,
    Slot,
    Table,
    Unknown,
    Value,
    blend,
    by_caller,
    join,
    options,
    same,
    scalar,
)

MAX_KNOWN_TURNS = 2_000
MAX_EXTRA_STEPS = 7_000
MAX_ASIDE_TURNS = 20
MAX_UNKNOWN_TURNS = 4


def for_each(
    run: Run,
    items: Items,
    turn: Callable[[Value], Value],
    otherwise: Way = lambda: None,
    source: Value = UNSET,
) -> None:
    """If the items are those of `source`, a list, the turns may change them."""

    def follow() -> Value:
        (values, rest), number = items, 0
        while number < len(values):
            if _is_too_long(run, number):
                rest = element(Items(values[number:], rest))
                break
            run.until(partial(turn, values[number]), "continue")
            number += 1
            if type(source) is List and source.kind == "list" and type(source.table) is Table:
                values, rest = items_of(run, source)
        if rest is not UNSET:
            turns = count()
            each = further(Items((), rest))
            repeat(run, lambda: scalar(rest, usually=not next(turns)), lambda: turn(each))
        return otherwise()

    _breakable(run, follow)


def while_true(run: Run, test: Callable[[], bool | Unknown], turn: Way, otherwise: Way) -> None:
    def follow() -> Value:
        repeat(run, test, turn)
        return otherwise()

    _breakable(run, follow)


def _breakable(run: Run, follow: Way) -> None:
    was_aside, left = run.state.aside, len(run.exits)
    run.until(follow, "break")
    if not any(exit.kind == "return" and not exit.state.aside for exit in run.exits[left:]):
        run.state.aside = was_aside  # a plain use leaves the loop somehow


def _is_too_long(run: Run, turns: int) -> bool:
    return turns > (
        MAX_ASIDE_TURNS
        if run.state.aside
        else 3
        if run.steps > run.limit + MAX_EXTRA_STEPS
        else MAX_KNOWN_TURNS
    )


def repeat(run: Run, test: Callable[[], bool | Unknown], turn: Way) -> None:
    def follow() -> Value:
        unknown_turns, is_settled, began = 0, False, run.time
        for number in count():
            going = test()
            forks = run.forks
            if is_settled or unknown_turns >= MAX_UNKNOWN_TURNS * (1 + run.is_promising):
                if not is_settled:
                    run.lose("cut_short")
                return run.branch(going, _subsumed, lambda: None)
            if type(going) is Unknown and unknown_turns:
                going = going._replace(usually=False)
            before = run.split(run.state)
            run.branch(going, lambda: run.until(turn, "continue"), lambda: run.leave("done"))
            if (
                going is not True
                or _is_too_long(run, number)
                or (number > 20 and run.forks > forks)
            ):
                unknown_turns += 1
                # After a few turns, what one makes for the next is like what those before it made.
                is_settled = not _widen(run, before, going, began if unknown_turns > 3 else None)
        return None

    run.until(follow, "done")


def _subsumed() -> Value:
    raise Stop


def _code_in(value: Value) -> set[object]:
    """The functions and classes that it may be or list, which a later turn may call."""
    parts = (*value.values, value.rest) if type(value) is Items else (value,)
    found = (o.function if type(o) is Bound else o for part in parts for o in options(part))
    return {one.place for one in found if isinstance(one, Function | Class)}


def _widen(run: Run, before: State, going: bool | Unknown, began: int | None) -> bool:
    """Let whatever a turn changed be changed again by later ones. False if nothing need be.

    It is not new for a list that was made since `began` to grow.
    """
    is_new = False
    parted, changed = parting(before, run.state)
    for table in changed:
        old, contents = before.heap.get(table), run.contents(table)
        if table.maker is run.lazy and table.born > parted.time:
            continue
        old = run.before(table) if old is None else old
        for key, value in list(contents.items()):
            was = old.get(key, UNSET)
            if same(was, value):
                continue
            is_new |= not _code_in(value) <= _code_in(was) and was is not UNSET
            if was is UNSET:
                is_new |= (
                    table is not run.scope.table and type(key) is not Slot and value is not UNSET
                )
            elif key is ITEMS and type(was) is Items and type(value) is Items:
                kept = was.values if value.values[: len(was.values)] == was.values else ()
                if was.rest is UNSET or kept != was.values:
                    is_new |= began is None or table.maker is not run.lazy or table.born < began
                    rest = element(
                        Items((*was.values[len(kept) :], *value.values[len(kept) :]), value.rest)
                    )
                    run.changing(table)[key] = Items(
                        kept, join(rest, Unknown(CALLER), aside=True) if by_caller(going) else rest
                    )
            elif not any(type(option) is Unknown for option in options(was)):
                is_new = True
                is_data = all(type(o) in CONSTANTS for o in (*options(was), *options(value)))
                wide = scalar(going) if is_data else blend(was, value, going)
                run.changing(table)[key] = join(value, wide, aside=by_caller(wide))
            elif not any(type(option) is Unknown for option in options(value)):
                # It stays as wide as it was, or the next turn would find it new again.
                wide = next(option for option in options(was) if type(option) is Unknown)
                run.changing(table)[key] = join(value, wide, aside=by_caller(wide))
    return is_new
