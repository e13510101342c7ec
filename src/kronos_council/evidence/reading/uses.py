"""Calling what a chain leads to, and noting what comes of it."""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from kronos_council.evidence.chains import Call
from kronos_council.evidence.reading import attributes, members, outside, wording
from kronos_council.evidence.reading.changes import bodies
from kronos_council.evidence.reading.containers import lifted
from kronos_council.evidence.reading.deprecations import (
    doubts_of_keyword,
    doubts_of_name,
    is_anothers,
)
from kronos_council.evidence.reading.fetches import is_data, last_contents, note, written
from kronos_council.evidence.reading.interpreter import Interpreter, World
from kronos_council.evidence.reading.members import Member
from kronos_council.evidence.reading.outcomes import Failure, Gap, Notice, Outcome
from kronos_council.evidence.reading.readings import Reading, Refusal
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.syntax import Place, Unreadable
from kronos_council.evidence.reading.values import (
    ASKED,
    CALLER,
    LOST,
    PUBLIC,
    REQUIRED,
    UNSET,
    Arguments,
    Bound,
    Class,
    Function,
    Instance,
    Lazy,
    Unknown,
    Value,
    choice,
    usual,
)

_ANY_ARGUMENTS = Arguments(more=Unknown(CALLER), more_keywords=Unknown(CALLER))
_ANY_PUBLIC_ARGUMENTS = _ANY_ARGUMENTS._replace(more_keywords=Unknown(CALLER | PUBLIC))
_PLAIN = Arguments(more=REQUIRED)
_OF_KEYWORDS = re.compile("(?i)unexpected|keyword|invalid arg")
_CACHES = re.compile(r"lru_cache|(?:@|functools\.)cache\b")


def _viewer(world: World) -> Run:
    """A run from which to look at what finished runs made."""
    return Interpreter(world, Lazy(lambda _: None, importing=False))


def _is_callable(run: Run, value: Value, member: Member) -> bool:
    if type(value) is Unknown:
        return (
            not member.is_computed
            and not is_data(value, member)
            and bool(value.holds or value.origin & LOST)
        )
    return (
        isinstance(value, Function | Bound | Class)
        or attributes.hook(run, value, "__call__") is not UNSET
    )


def read_plain_use(world: World, reading: Reading, member: Member, value: Value) -> None:
    run = _viewer(world)
    if any(_is_callable(run, one, member) for one in usual(value)):
        read_call(world, reading, member, value, None)
    elif type(value) is Instance and not member.is_computed:
        # An object may be a proxy that fails or warns when it is used.
        touched = world.outcome(
            Lazy(lambda run: attributes.find(run, value, members.NONSENSE), importing=False)
        )
        if touched.failed and touched.errors and members.tells_of_removal(touched.errors[0]):
            reading.refusal = members.refusal_by(touched.errors[0])
        for name in ("__getattr__", "__getattribute__", "__getitem__"):
            hook = attributes.hook(run, value, name)
            if type(hook) is Function and re.search(
                r"(?i)warn\w*\(|deprecat",
                hook.scope.source.code_of(hook.node) + getattr(value.cls, "name", ""),
            ):
                reading.warning_gaps.append(Gap("documented", hook.place))


def arguments_for(run: Run, call: Call, member: Member) -> Arguments:
    positional: list[Value] = []
    keywords: dict[str, Value] = {}
    # `Class.method(x)` does not show whether x is the object itself.
    is_whole = call.as_written and not (member.by_class and member.takes_self)
    more: Value = UNSET if is_whole else REQUIRED
    more_keywords: Value = UNSET
    for argument in call.arguments:
        value: Value = Unknown(CALLER)
        if argument.literal is not None:
            value = _literal(run, argument.literal)
        elif argument.keyword:
            value = Unknown(
                ASKED, name=argument.keyword, unlike=() if call.as_written else (None, "")
            )
        if argument.star:
            more, more_keywords = (value, more_keywords) if argument.star == "*" else (more, value)
        elif argument.keyword:
            keywords[argument.keyword] = value
        elif more in (UNSET, REQUIRED) and not (member.by_class and member.takes_self):
            positional.append(value)
    run.asked = keywords
    run.written = {v for v in (*positional, *keywords.values()) if isinstance(v, str) and v}
    run.outcome.keywords = {name: set() for name in keywords}
    return Arguments(tuple(positional), keywords, more, more_keywords)


def _literal(run: Run, text: str) -> Value:
    try:
        return lifted(run, ast.literal_eval(text))
    except (ValueError, SyntaxError, TypeError):
        return Unknown(ASKED)


def _called(
    world: World,
    member: Member,
    value: Value,
    given: Call | Arguments,
    *,
    only_callable: bool,
    spelled: Arguments | None = None,
) -> Outcome:
    """`spelled` are the required arguments, where it matters how they are passed."""

    def follow(run: Run) -> Value:
        arguments = given if isinstance(given, Arguments) else arguments_for(run, given, member)
        if spelled and arguments.more is REQUIRED:
            positional = arguments.positional + spelled.positional
            arguments = Arguments(positional, spelled.keywords | arguments.keywords)

        def use(one: Value) -> Value:
            if only_callable and not _is_callable(run, one, member):
                return None
            result = run.call(one, arguments)
            is_waiting = not all(run.outcome.keywords.values())
            if type(result) is Function and is_waiting:  # a decorator, which has yet to use them
                return run.call(result, _PLAIN)
            return outside.finish(run, result)

        return run.each(choice(usual(value)), use)

    try:
        return world.outcome(Lazy(follow, importing=False, hunting=member.hunting))
    except Unreadable as error:
        if error.why != "too_much" or (isinstance(given, Call) and given.arguments):
            raise
        return Outcome(gap=Gap("too_much"))  # what is called exists all the same


def read_call(
    world: World, reading: Reading, member: Member, value: Value, call: Call | None
) -> None:
    """`call` is None where the chain ends in the thing itself."""
    definition, name = written(member, value), member.name

    def called(given: Call | Arguments) -> Outcome:
        return _called(world, member, value, given, only_callable=call is None)

    outcome = called(call or _PLAIN)
    is_plain = call is None or call == Call()
    reading.has_keywords = bool(outcome.keywords)
    reading.warning_gaps += filter(None, [outcome.unread])
    reading.presumed_of_call = outcome.presumed
    if doubt := _doubt_of_cache(member, definition):
        reading.warning_gaps.append(doubt)
        outcome, reading.deprecation = replace(outcome, warned=None), None
    if call and (doubt := _doubt_of_positionals(world, member, value, call, outcome)):
        (reading.existence_gaps if outcome.failed else reading.warning_gaps).append(doubt)
        outcome = replace(outcome, warned=None)
    if outcome.failed and outcome.errors:
        reading.libraries |= outcome.libraries
        _read_failure(reading, member, outcome, called, call)
        if reading.refusal:
            reading.presumed_of_call = outcome.presumed or outcome.presumed_late
            reading.existence_gaps += _doubts_of_subclasses(value, reading.refusal)
        if reading.refusal or reading.existence_gaps:
            return
    for one in usual(value) if call and len(usual(value)) > 1 and not outcome.failed else ():
        alone = _called(world, member, one, call or _PLAIN, only_callable=False)
        if alone.failed or not all(alone.keywords.values()):
            reading.existence_gaps.append(Gap("conditional"))
    is_literal = call and call.as_written and all(argument.literal for argument in call.arguments)
    for error in outcome.errors if call else ():
        is_of_passing = (
            outcome.keywords and not error.aside and _OF_KEYWORDS.search(error.message)
            if error.raised
            else "argument" in error.message
        )
        if "TypeError" in error.kinds and (is_literal or outcome.failed or is_of_passing):
            reading.deprecation = None
            reading.warning_gaps.append(Gap("may_raise", error.place, error.message))
            outcome = replace(outcome, warned=None)
    plain = outcome if is_plain or not outcome.notices else called(_PLAIN)
    if (warned := outcome.warned) and not warned.mark:
        is_named = wording.deprecates_name(warned.message, name)
        is_by_default = (
            plain.warned
            and not (call and call.as_written)
            and not is_named
            and not called(_ANY_PUBLIC_ARGUMENTS).warned
        )
        plainly = {(notice.place, notice.message) for notice in plain.notices}
        is_usual = (warned.place, warned.message) in plainly
        if is_usual and (is_by_default or (plain.warned and is_anothers(warned, name))):
            outcome = replace(
                outcome, warned=None, gap=Gap("may_warn", warned.place, warned.message)
            )
    note(reading, outcome, definition)
    if not (member.hunting or reading.deprecation or reading.warning_gaps):
        reading.warning_gaps += _doubts_of_passing(world, member, value, call, outcome)
    usual_places = {notice.place for notice in plain.notices}
    for notice in outcome.notices:
        if notice.place not in usual_places and _may_concern(notice, call):
            reading.warning_gaps.append(Gap("may_warn", notice.place, notice.message))
    reading.warning_gaps += () if member.hunting else doubts_of_name(name, None, outcome.notices)
    reading.existence_gaps += _doubts_of_lookup(outcome, called(_PLAIN)) if outcome.looks_up else ()
    for keyword, fates in outcome.keywords.items():
        if fates != {"taken"} and not (
            outcome.warned and not plain.warned and "rejected" not in fates
        ):
            reading.existence_gaps.append(
                Gap("conditional" if "rejected" in fates else "forwarded")
            )
        if member.hunting:
            continue
        classes = [body for one in usual(value) for body in bodies(one)]
        texts = [Place(b.scope.source, b.node) for b in classes] + [
            b.places["__init__"] for b in classes[:1] if "__init__" in b.places
        ]
        reading.warning_gaps += doubts_of_keyword(
            keyword, texts or list(filter(None, [definition]))
        )


def _doubts_of_lookup(outcome: Outcome, plain: Outcome) -> Iterator[Gap]:
    """Code that goes through the keywords to check them may refuse one that it has read."""
    usual_places = {error.place for error in plain.errors}
    for error in outcome.errors:
        is_of_value = any(name in error.message for name in outcome.keywords)
        is_new = "TypeError" in error.kinds and error.place not in usual_places
        if error.raised and (_OF_KEYWORDS.search(error.message) or (is_new and not is_of_value)):
            yield Gap("may_refuse", error.place)


def _doubts_of_passing(
    world: World, member: Member, value: Value, call: Call | None, outcome: Outcome
) -> Iterator[Gap]:
    """A wrapper can tell whether the required arguments come by position or by keyword."""
    if not (outcome.required and outcome.is_watched):
        return
    given = Unknown(CALLER)
    by_keyword: dict[str, Value] = dict.fromkeys(outcome.required, given)
    by_position = Arguments(
        (given,) * sum(outcome.required.values()),
        {name: given for name, is_positional in outcome.required.items() if not is_positional},
    )
    for spelled in (by_position, Arguments((), by_keyword)):
        found = _called(
            world, member, value, call or _PLAIN, only_callable=not call, spelled=spelled
        )
        if found.gap and found.gap.why == "may_warn":
            yield found.gap
            return


def _may_concern(notice: Notice, call: Call | None) -> bool:
    """False for a warning that only the caller's other values bring, and is of something else."""
    if not notice.aside or call is None or call.as_written or len(notice.frames) < 2:
        return True
    return len(notice.message) < 20 or any(
        not name or name in notice.message or name in notice.frames[-1].parameters
        for name in (argument.keyword for argument in call.arguments)
    )


def _doubt_of_cache(member: Member, definition: Place | None) -> Gap | None:
    """A cached method hashes its object, which a class that defines only equality refuses."""
    if not (definition and getattr(definition.node, "decorator_list", None)):
        return None
    tables = (
        last_contents(owner)
        if type(owner) is Class
        else vars(getattr(owner, "real", None) or object)
        for owner in attributes.mro_of(member.cls)
    )
    first = next(table for table in tables if "__eq__" in table or "__hash__" in table)
    is_unhashable = first.get("__hash__") is None and member.takes_self
    if is_unhashable and _CACHES.search(definition.source.code):
        return Gap("may_raise", definition, "unhashable type")
    return None


def _doubt_of_positionals(
    world: World, member: Member, value: Value, call: Call, without: Outcome
) -> Gap | None:
    """`Class.method(x)` is judged without x, which must not matter, be it the object or not."""
    if not (member.by_class and member.takes_self and call.arguments):
        return None
    first, *rest = call.arguments
    if first.keyword or first.star:
        return None
    forms = [call] if first.literal else [call, call._replace(arguments=tuple(rest))]
    on_object = replace(member, by_class=False)
    outcomes = [_called(world, on_object, value, form, only_callable=False) for form in forms]
    working = [outcome for outcome in outcomes if not outcome.failed]
    if without.failed == bool(working):
        errors = (without if without.failed else outcomes[0]).errors
        return next((Gap("may_raise", e.place, e.message) for e in errors), Gap("untraced"))
    for outcome in working:
        if without.warned and not outcome.warned:
            return Gap("may_warn", without.warned.place, without.warned.message)
        if not without.warned and (gap := outcome.gap or outcome.unread):
            return gap
    return None


def _read_failure(
    reading: Reading,
    member: Member,
    outcome: Outcome,
    called: Callable[[Arguments], Outcome],
    call: Call | None,
) -> None:
    """Every path fails. That is a refusal only if the name or the arguments are refused."""
    error = outcome.errors[0]
    kinds, refusal = error.kinds, members.refusal_by(error)
    is_removal = members.tells_of_removal(error) and not outcome.notices
    for name, fates in outcome.keywords.items():
        if "rejected" in fates and f"'{name}'" in refusal.detail:
            reading.refusal = Refusal("rejected", name, tuple(reading.places))
            return
    plain = None if call is None or call == Call() else called(_PLAIN)
    if plain is None or (plain.failed and members.refusal_by(plain.errors[0]) == refusal):
        if (is_removal or (member.is_catch_all and call and error.raised)) and called(
            _ANY_ARGUMENTS
        ).failed:
            reading.refusal = refusal
        elif not all(f == {"taken"} for f in outcome.keywords.values()):
            reading.existence_gaps.append(Gap("may_raise", error.place, refusal.detail))
        elif (
            is_removal
            or not error.raised
            or (call and "TypeError" in kinds)
            or wording.DEPRECATION.search(" ".join((*kinds, refusal.detail)))
        ):
            reading.warning_gaps.append(Gap("may_raise", error.place, refusal.detail))
        return
    is_untaken = any(not fates for fates in outcome.keywords.values())
    is_binding = not error.raised and "TypeError" in kinds and "argument" in refusal.detail
    is_written = call is not None and call.as_written
    has_values = call is not None and any(argument.literal for argument in call.arguments)
    is_of_value = has_values and outcome.only_raised and {"TypeError", "ValueError"} & set(kinds)
    if is_removal or (
        error.raised and "TypeError" in kinds and is_untaken and _names_a_keyword(outcome, error)
    ):
        reading.refusal = refusal._replace(of_name=not is_written or is_untaken)
    elif is_written and (is_binding or (error.raised and is_of_value and not plain.failed)):
        reading.refusal = refusal._replace(of_name=False, places=(*refusal.places, *reading.places))
    else:
        reading.existence_gaps.append(Gap("may_raise", error.place, refusal.detail))


def _names_a_keyword(outcome: Outcome, error: Failure) -> bool:
    """Whether the error is about keywords, and not about some other argument."""
    return any(name in error.message for name in outcome.keywords) or bool(
        _OF_KEYWORDS.search(error.message)
    )


def _doubts_of_subclasses(value: Value, refusal: Refusal) -> list[Gap]:
    """The caller's own subclass of what an annotation names may take more arguments."""
    subject = value.subject if type(value) is Bound else None
    if type(subject) is not Instance or subject.exact or "positional" not in refusal.detail:
        return []
    return [Gap("subclass", Place(b.scope.source, b.node)) for b in bodies(subject.cls)[:1]]
