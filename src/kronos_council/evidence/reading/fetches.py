"""What comes of fetching a name: where it is written, and whether that alone warns."""

import ast
from collections.abc import Iterator
from itertools import islice

from kronos_council.evidence.reading import members
from kronos_council.evidence.reading.changes import bodies
from kronos_council.evidence.reading.deprecations import (
    doubts_of_name,
    reported,
)
from kronos_council.evidence.reading.interpreter import World
from kronos_council.evidence.reading.members import Member
from kronos_council.evidence.reading.outcomes import Gap, Notice, Outcome
from kronos_council.evidence.reading.readings import Reading
from kronos_council.evidence.reading.syntax import FunctionNode, Place
from kronos_council.evidence.reading.values import (
    LOST,
    OUTSIDE,
    UNREAD,
    UNSET,
    Bound,
    Class,
    Contents,
    Function,
    Mark,
    Module,
    Native,
    Table,
    Unknown,
    Value,
    may_be_unset,
    text_of,
    usual,
)
from kronos_council.evidence.reading.warning_reach import code_could_warn


def definition_of(value: Value) -> Place | None:
    """Where a function or class is written, seen through the wrappers that decorators made."""
    value = usual(value)[0]
    if type(value) is Bound:
        return definition_of(value.function)
    if type(value) is Function:
        held = last_contents(value).get("__wrapped__", UNSET)
        return (held is not UNSET and held is not value and definition_of(held)) or (
            value.place if value.scope.source.archive else None
        )
    if type(value) is Module:
        return Place(value.source) if value.source else None
    return value.place if type(value) is Class and bodies(value) else None


def written(member: Member, value: Value) -> Place | None:
    is_own = (
        member.place
        and isinstance(member.place.node, FunctionNode | ast.ClassDef)
        and member.place.node.name == member.name
    )
    return (
        member.place
        if is_own
        else (not member.is_computed and definition_of(value)) or member.place
    )


def note(reading: Reading, outcome: Outcome, definition: Place | None) -> None:
    reading.libraries |= outcome.libraries
    if outcome.warned:
        reading.deprecation = reading.deprecation or reported(outcome.warned, definition)
    elif outcome.gap:
        reading.warning_gaps.append(outcome.gap)


def last_contents(table: Table) -> Contents:
    return [table.initial, *(table.final or {}).values()][-1]


def _mark(thing: Value, definition: Place | None) -> Mark | None:
    """A library's own decorator may leave the same attribute as the standard one does."""
    if not isinstance(thing, Function | Class):
        return None
    said = last_contents(thing).get("__deprecated__", UNSET)
    if thing.mark or may_be_unset(said) or definition is None:
        return thing.mark
    return Mark(text_of(said), definition, warns=False)


def _marks(value: Value, definition: Place | None) -> list[Notice]:
    """The `@deprecated` marks of a thing, if every form of it has one."""
    things = [one.function if type(one) is Bound else one for one in usual(value)]
    marks = [
        _mark(form, definition)
        for one in things
        for form in getattr(one, "overloads", ()) or (one,)
    ]
    return (
        [Notice(m.message, True, m.place, (), False, m) for m in marks if m] if all(marks) else []
    )


def read_fetch(world: World, reading: Reading, member: Member, outcome: Outcome) -> None:
    value = outcome.value
    definition = written(member, value)
    reading.places.append(definition)
    note(reading, outcome, definition)
    if outcome.warned and member.by_class and member.is_computed and not member.warns_on_class:
        reading.deprecation = None
        reading.warning_gaps.append(Gap("may_warn", outcome.warned.place, outcome.warned.message))
    reading.warning_gaps += member.warning_gaps
    if outcome.failed:
        reading.existence_gaps.append(Gap("dynamic"))
    doubts = () if member.hunting else doubts_of_name(member.name, definition, outcome.notices)
    if member.is_computed:
        reading.warning_gaps += doubts
        return
    for notice in _marks(value, definition)[:1]:
        reading.deprecation = reading.deprecation or reported(notice, definition)
    for one in usual(value):
        if type(one) is Module:
            _read_import(world, reading, one, is_sure=one is value, is_thorough=not member.hunting)
        elif type(one) is Unknown and one.origin & UNREAD and not is_data(one, member):
            reading.warning_gaps.append(
                Gap("elsewhere" if "." in one.name else "compiled", definition, one.name)
            )
        elif type(one) is Unknown and one.origin == LOST and not any(map(definition_of, one.holds)):
            reading.warning_gaps.append(
                Gap("altered" if len(usual(value)) > 1 else "untraced", definition)
            )
        elif isinstance(callee := one.function if type(one) is Bound else one, Native) and not (
            member.place and isinstance(member.place.node, ast.Assign | ast.AnnAssign)
        ):
            reading.warning_gaps.append(Gap("elsewhere", definition, callee.name))
    is_constant = (
        getattr(value, "name", "") == "<data>" and not world.scope.module.library.is_standard
    )
    if definition and definition.source.is_stub and not is_constant:
        reading.warning_gaps.append(Gap("compiled", definition))
    reading.warning_gaps += doubts


def _read_import(
    world: World, reading: Reading, module: Module, *, is_sure: bool, is_thorough: bool
) -> None:
    outcome = world.outcome(module.maker)
    if module.source is None:
        reading.warning_gaps.append(
            Gap("compiled" if module.name in module.library.compiled else "shared_namespace")
        )
    elif outcome.failed:
        error = outcome.errors[0]
        if is_sure and "ImportError" in error.kinds:
            reading.refusal = members.refusal_by(error)
        else:
            reading.existence_gaps.append(
                Gap("may_raise", error.place, members.refusal_by(error).detail)
            )
    elif is_sure:
        note(reading, outcome, None)
        if is_thorough and not (reading.deprecation or reading.warning_gaps):
            reading.warning_gaps += islice(_doubts_of_put_off(world, outcome), 1)
    elif outcome.gap:
        reading.warning_gaps.append(outcome.gap)


def _doubts_of_put_off(world: World, outcome: Outcome) -> Iterator[Gap]:
    for work, scope, code in outcome.put_off:
        if not code or any(code_could_warn(scope, part, borrowing=True) for part in code):
            done = world.outcome(work)
            yield from (Gap("may_raise", e.place, e.message) for e in done.errors if done.failed)
            yield from filter(None, [done.gap])
            yield from _doubts_of_put_off(world, done)


def is_data(value: Unknown, member: Member) -> bool:
    """Whether outside code made it, from none of the functions and classes of its own release."""
    if value.name or not value.origin & (OUTSIDE | UNREAD):
        return value.name == "<data>"
    home = member.place and member.place.source.archive
    return not any(
        (place := definition_of(held)) and (place.source.archive is home or not home)
        for held in value.holds
        if type(held) is not Module
    )
