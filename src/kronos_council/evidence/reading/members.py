"""The step from a module, class or object to one of its members."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from kronos_council.evidence.code.parsing import walk
from kronos_council.evidence.reading import attributes, modules, suppliers, wording
from kronos_council.evidence.reading.annotations import annotated
from kronos_council.evidence.reading.attributes import class_member, hook, mro_of, type_of
from kronos_council.evidence.reading.changes import bodies
from kronos_council.evidence.reading.classes import makes_only_itself
from kronos_council.evidence.reading.containers import may_replace
from kronos_council.evidence.reading.item_access import iterate
from kronos_council.evidence.reading.outcomes import Failure, Gap
from kronos_council.evidence.reading.paths import ERRORS, Stop, doubt_on
from kronos_council.evidence.reading.readings import Refusal
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.syntax import FunctionNode, Place
from kronos_council.evidence.reading.values import (
    LOST,
    STARS,
    UNREAD,
    UNSET,
    Class,
    External,
    Function,
    Instance,
    Items,
    Module,
    Native,
    Unknown,
    Value,
    blend,
    if_set,
    mapped,
    may_be_unset,
    options,
    same,
    usual,
)
from kronos_council.evidence.reading.warning_calls import failure

NONSENSE = "zq_no_such_name_qz"


@dataclass
class Member:
    """What a step came to, beside its value."""

    hunting: bool = False
    name: str = ""
    refusal: Refusal | None = None
    existence_gaps: list[Gap] = field(default_factory=list)
    warning_gaps: list[Gap] = field(default_factory=list)
    replacement_gaps: list[Gap] = field(default_factory=list)
    place: Place | None = None
    declared: Value = UNSET
    """An instance of the class that its annotation names."""
    hidden: Value = UNSET
    """A module of the same name, which an import still reaches."""
    cls: Value = UNSET
    """The class that it is a member of, if any."""
    by_class: bool = False
    of_any_instance: bool = False
    is_computed: bool = False
    """It is an object's state or a property's result, and no definition."""
    if_called: Refusal | None = None
    """It can only be the caller's data, and so is no method."""
    is_coroutine: bool = False
    """What is `declared` is not this, but what awaiting it gives."""
    is_catch_all: bool = False
    holders: int = 1
    """How many things it may be a member of, if none of them has been picked."""
    takes_self: bool = False
    warns_on_class: bool = True
    """False for a descriptor that is meant for the class, and warns only through an instance."""


def refusal_by(error: Failure) -> Refusal:
    message = error.message
    said = message if " " in message else ": ".join(filter(None, (*error.kinds[:1], message)))
    return Refusal("refused", said, (error.place,), True, wording.replacement_in(message))


def tells_of_removal(error: Failure) -> bool:
    return error.raised and bool(
        wording.REMOVAL.search(" ".join([*error.kinds[:1], error.message]))
    )


def _is_of_lookup(error: Failure) -> bool:
    return "AttributeError" in error.kinds or "ImportError" in error.kinds


def unreadable(value: Value) -> Gap:
    """Why nothing can be told of a value's members."""
    if isinstance(value, Native | External):
        return Gap("elsewhere", detail=value.name)
    return Gap("compiled_module" if blend(value).origin & UNREAD else "dynamic")


def fetch(run: Run, holder: Value, name: str, member: Member) -> Value:
    run.sought = member.name = name
    member.by_class = type(holder) is Class
    if not isinstance(holder, Module | Class | Instance):
        found = attributes.optional_attribute(run, holder, name)
        if may_be_unset(found) or isinstance(holder, Unknown | External):
            member.existence_gaps.append(unreadable(holder))
        return if_set(if_set(found), Unknown(LOST))
    subject = run.make(Instance(holder, given=True), {}) if isinstance(holder, Class) else holder
    member.cls = subject.cls if isinstance(subject, Instance) else UNSET
    own = _definition(run, subject, name, member)
    if _is_undeclared(run, subject, name, own):
        member.refusal = _exclusion(run, subject, name)
        member.existence_gaps += [] if member.refusal else [Gap("undeclared")]
        return Unknown(LOST)
    if type(holder) is Module and may_be_unset(own) and blend(own).origin & UNREAD:
        own = _heed_hook(run, holder, name, own, member)
        if member.refusal:
            return Unknown(LOST)
    member.warning_gaps += () if run.hunting else suppliers.alterations(subject, name)
    if member.place and not member.place.source.is_stub and _may_be_replaced(run, subject, name):
        member.replacement_gaps.append(Gap("altered", member.place))
    if member.place:
        member.replacement_gaps += suppliers.replacements(subject, name)
        member.replacement_gaps += suppliers.overrides(subject, name)
        member.existence_gaps += suppliers.removals(subject, name)
    if type(holder) is Class and not (run.hunting and own is not UNSET):
        _weigh_constructor(run, holder, own, member)
    serves_data = own is UNSET and _serves_only_data(run, subject, name)
    value, errors = _attempt(run, subject, name, hooks=not serves_data)
    if value is UNSET and type(holder) is Class and own is UNSET:
        value, further = _attempt(run, holder, name)
        errors += further
    if type(holder) is Module and (may_be_unset(value) or may_be_unset(own)):
        other = _by_other_means(run, holder, name, value, member)
        if other is not value:
            return other
    if type(holder) is Module and own is not UNSET:
        value = _as_declared(run, holder, name, value, member)
        if type(value) is Function and value.scope.module is not holder:
            member.replacement_gaps += suppliers.replacements(value.scope.module, name)
    if value is UNSET:
        _explain_failure(run, subject, name, own, errors, member)
        member.existence_gaps += [Gap("stored")] * serves_data
        # What is later stored in an object is no member of its class. Unless the caller gives it
        # a name and a value at will, it is no method either.
        whys = {gap.why for gap in member.existence_gaps}
        member.if_called = member.refusal if whys <= {"stored"} else None
        if member.by_class and whys <= {"stored", "given"}:
            member.existence_gaps.clear()
        return Unknown(LOST)
    failures = [e for e in errors if not e.aside and _is_of_lookup(e)]
    is_defined = (
        own is not UNSET
        and len(options(own)) == 1
        and type(own) is not Unknown
        and type(holder) is not Module
    )
    if is_defined and (refused := next((e for e in failures if e.raised), None)):
        member.warning_gaps.append(Gap("may_raise", refused.place, refusal_by(refused).detail))
    if not is_defined and (
        UNSET in usual(value)
        or (may_be_unset(value) and type(usual(value)[0]) is Unknown)
        or (failures and (may_be_unset(own) or len(options(own)) > 1))
    ):
        vague = [o for o in options(value) if type(o) is Unknown]
        member.existence_gaps.append(
            unreadable(vague[0]) if vague else Gap("conditional", member.place)
        )
    elif may_be_unset(own) and member.place is None:
        _weigh_hook(run, subject, name, value, member)
    member.is_computed |= not isinstance(holder, Module) and (
        own is UNSET or (type(own) is Instance and not _is_method(run, own))
    )
    member.takes_self = own is not UNSET and not all(
        (type(o) is Instance and _is_method(run, o)) or type(o) is Class for o in options(own)
    )
    if run.state.warned and type(holder) is Class and type(own) is Instance:
        state = run.split(run.state)
        run.state.warned = None
        member.warns_on_class = _attempt(run, holder, name)[0] is own or bool(run.state.warned)
        run.state = state
    return mapped(if_set(value), run.opened)


def _may_be_replaced(run: Run, subject: Module | Instance, name: str) -> bool:
    """Whether something that was stored under a computed name may stand before its definition."""
    tables: list[Value] = [subject]
    if isinstance(subject, Instance):
        tables += () if run.hunting else options(run.sample(subject))
        tables += mro_of(subject.cls)
    for table in tables:
        if isinstance(table, Module | Class | Instance):
            if may_replace(run, table, name):
                return True
            if name in run.contents(table):
                break
    return False


def _is_undeclared(run: Run, subject: Module | Instance, name: str, own: Value) -> bool:
    """Whether it is described by stubs alone, and they do not have the name."""
    if isinstance(subject, Instance):
        found = bodies(subject.cls)
        is_stub = found and found[0].scope.source.is_stub
        return (
            bool(is_stub)
            and not any(name in b.places for b in found)
            and not hasattr(object, name)
            and all(
                type(o) is Unknown or o is UNSET
                for o in options(class_member(run, subject.cls, name))
            )
            and class_member(run, type_of(run, subject.cls), name) is UNSET
        )
    if not (subject.source and subject.source.is_stub) or run.submodule(subject, name) is not UNSET:
        return False
    if name in subject.private:
        return (
            name
            not in iterate(
                run, run.get(subject, "__all__") if "__all__" in subject.places else Items()
            ).values
        )
    return (
        may_be_unset(own)
        and all(type(o) is Unknown or o is UNSET for o in options(own))
        and name not in subject.places
    )


def _exclusion(run: Run, subject: Module | Instance, name: str) -> Refusal | None:
    """The standard library's stubs show what only other versions of Python have."""
    if isinstance(subject, Instance):
        places = [body.excluded.get(name) for body in bodies(subject.cls)]
    else:
        if line := subject.library.exclusion(f"{subject.name}.{name}"):
            return Refusal("other_version", name, cited=line)
        stars = run.contents(subject).get(STARS)
        homes = [subject, *(stars.values if type(stars) is Items else ())]
        places = [
            home.excluded.get(name) for home in homes if type(home) is Module and run.contents(home)
        ]
    return next((Refusal("other_version", name, (place,)) for place in places if place), None)


def _is_method(run: Run, descriptor: Instance) -> bool:
    return run.get(descriptor, "__func__") is not UNSET


def _attempt(
    run: Run, subject: Value, name: str, *, hooks: bool = True
) -> tuple[Value, list[Failure]]:
    before, left = run.split(run.state), len(run.exits)
    try:
        value = (attributes.find if hooks else attributes.find_own)(run, subject, name)
    except Stop:
        value, run.state = UNSET, before
        before.gap = before.gap or doubt_on(run.exits[left:])
    run.state.aside = False
    return value, sorted((failure(run, e) for e in run.take(left, *ERRORS)), key=lambda e: e.aside)


def _definition(run: Run, subject: Module | Instance, name: str, member: Member) -> Value:
    """What stands under the name before any hook or descriptor acts, and where."""
    if isinstance(subject, Module):
        own = run.variable(subject, name)
        member.hidden = run.submodule(subject, name)
        member.place = subject.places.get(name) if own is not UNSET else None
        member.declared = _declared_variable(run, subject, name, own) if member.place else UNSET
        return own
    own = class_member(run, type_of(run, subject), name)
    for body in bodies(subject.cls):
        source = body.scope.source
        if member.declared is UNSET and (field := body.annotations.get(name)):
            member.declared = annotated(run, body.scope, field.annotation)
        if own is not UNSET and (place := body.places.get(name)):
            member.place = place
            if (
                isinstance(place.node, FunctionNode)
                and type(own) is Instance
                and not _is_method(run, own)
            ):
                getters = (
                    n for n in body.node.body if isinstance(n, FunctionNode) and n.name == name
                )
                member.place = Place(source, getter := next(getters, place.node))
                member.declared = annotated(run, body.scope, source.whole(getter).returns, subject)
            break
    return own


def _declared_variable(run: Run, module: Module, name: str, own: Value) -> Value:
    """By its annotation: here, or for an object, in the module that it is imported from."""
    node = module.places[name].node
    if isinstance(node, ast.ImportFrom) and type(own) is Instance:
        home = modules.absolute(module, node.module or "", node.level)
        if home in module.library.python and any(a.name == name for a in node.names):
            module = modules.module_named(run, module.library, home)
            node = module.places[name].node if name in module.places else None
    if isinstance(node, ast.AnnAssign):
        return annotated(run, modules.scope_of(module), node.annotation)
    return UNSET


def _weigh_constructor(run: Run, cls: Class, own: Value, member: Member) -> None:
    """The class may be deprecated as a whole, or make objects of some other class."""
    made = run.sample(Instance(cls))
    outcome = cls.samples[run.thorough].outcome
    warned = outcome and outcome.warned
    if cls.mark or (warned and wording.deprecates_name(warned.message, cls.name)):
        member.warning_gaps.append(Gap("owner_deprecated", cls.place))
    for kind in (type_of(run, one) for one in usual(made) if type(one) is Instance):
        for other in options(kind):
            if other is not cls and class_member(run, other, member.name) != own:
                is_override = own is not UNSET and cls in mro_of(other)
                gaps = member.replacement_gaps if is_override else member.existence_gaps
                gaps.append(Gap("subclass", cls.place))
    is_vague = any(type(one) is not Instance or not one.exact for one in usual(made))
    if (
        own is UNSET
        and is_vague
        and not (outcome and outcome.failed)
        and not makes_only_itself(run, cls)
    ):
        member.existence_gaps.append(Gap("subclass", cls.place))


def _serves_only_data(run: Run, subject: Module | Instance, name: str) -> bool:
    """Whether its `__getattr__` only offers `self[name]`, as a table offers its columns."""
    serve = hook(run, subject, "__getattr__")
    if (
        type(serve) is not Function
        or not isinstance(subject, Instance)
        or not serve.scope.source.archive
    ):
        return False
    source = serve.scope.source
    returned = [
        ast.unparse(n.value)
        for n in walk(source.whole(serve.node))
        if isinstance(n, ast.Return) and n.value
    ]
    is_mapping = any(
        type(kind) is Native and kind.name.startswith(("builtins.dict", "collections."))
        for kind in mro_of(subject.cls)
    )
    is_own_key = any(
        re.search(rf"""\[["']{name}["']\]""", body.scope.source.text)
        for body in bodies(subject.cls)
    )
    return (
        any(text.startswith("self[") for text in returned)
        and all(re.fullmatch(r"self\[\w+\]|.*\.__getattribute__\(.*", text) for text in returned)
        and bool(re.search(r"\bif\b[^:]*\bself\b", code := source.code_of(serve.node)))
        and not (is_mapping or is_own_key or "warn" in code)
    )


def _by_other_means(run: Run, module: Module, name: str, value: Value, member: Member) -> Value:
    """A requirement may add a module, and a loader that was not followed has its stubs."""
    dotted = f"{module.name}.{name}"
    if value is UNSET:
        library = module.is_package and module.library.holder(dotted)
        return (
            modules.module_named(run, library, dotted)
            if library and dotted in library.modules
            else UNSET
        )
    if any(type(option) is Unknown or option is UNSET for option in usual(value)):
        declared = modules.declared(run, module, name)
        is_supplied = (
            run.contents(module).get("<replaced>")
            or hook(run, module, "__getattr__") is not UNSET
            or attributes.module_hook(run, module) is not UNSET
        )
        is_other = declared is not UNSET and not same(declared, value)
        if is_other and is_supplied and run.state.warned is None:
            run.state.gap = (
                None if run.state.gap and run.state.gap.why != "may_warn" else run.state.gap
            )
            member.place = member.place or Place(module.source) if module.source else None
            modules.presume_loaded(run, module, name, declared)
            return declared
    return value


def _served(run: Run, module: Module, name: str) -> tuple[list[Failure], bool]:
    """The errors of a module's hook if it always fails for a name, and whether it always warns."""
    serve = attributes.module_hook(run, module)
    if type(serve) is not Function:
        return [], False
    before, left, notices = run.split(run.state), len(run.exits), len(run.outcome.notices)
    try:
        run.invoke(serve, name)
        errors, warns = [], run.state.warned is not None
    except Stop:
        errors, warns = [failure(run, error) for error in run.take(left, *ERRORS)], False
    run.state, run.exits[left:], run.outcome.notices[notices:] = before, [], []
    return errors, warns


def _heed_hook(run: Run, module: Module, name: str, own: Value, member: Member) -> Value:
    """A hook that singles a name out, to refuse it or warn, hints that compiled code lacks it."""
    errors, warns = _served(run, module, name)
    if not (errors or warns):
        return own
    usual_errors, always_warns = _served(run, module, NONSENSE)
    if warns and not always_warns and type(if_set(own)) is Unknown:
        run.presume("hook", None)
        run.changing(module)[name] = UNSET
        return UNSET
    usual_places = {error.place for error in usual_errors}
    is_singled_out = usual_places and all(e.raised and e.place not in usual_places for e in errors)
    if errors and is_singled_out and _is_of_lookup(errors[0]):
        run.presume("hook", None)
        member.refusal = refusal_by(errors[0])
    return own


def _as_declared(run: Run, module: Module, name: str, value: Value, member: Member) -> Value:
    """A name that comes from compiled code is what the module's stub says."""
    is_compiled = all(
        type(o) is Unknown and o.origin & UNREAD and all(type(h) is Module for h in o.holds)
        for o in options(if_set(value))
    )
    if is_compiled and (stub := modules.stub_of(run, module, name)):
        member.place = stub.places.get(name)
        return run.variable(stub, name)
    return value


def _weigh_hook(
    run: Run, subject: Module | Instance, name: str, value: Value, member: Member
) -> None:
    """What a hook gives proves nothing if it would give as much for any name."""
    hooks = (
        hook(run, subject, "__getattr__"),
        hook(run, subject, "__getattribute__"),
        attributes.module_hook(run, subject),
    )
    is_replaced = type(subject) is Module and "<replaced>" in run.contents(subject)
    if (all(one is UNSET for one in hooks) and not is_replaced) or value is member.hidden:
        return
    if type(subject) is Instance and not may_be_unset(_attempt(run, subject, name, hooks=False)[0]):
        return
    state, notices = run.split(run.state), len(run.outcome.notices)
    run.state.warned, run.sought = None, NONSENSE
    other = if_set(_attempt(run, subject, NONSENSE)[0])
    is_singled_out = state.warned and not run.state.warned
    run.state, run.sought, run.outcome.notices[notices:] = state, name, []
    member.place = next((one.place for one in hooks if type(one) is Function), None)
    member.is_catch_all = other is not UNSET and not all(type(o) is Unknown for o in options(other))
    is_vague = any(isinstance(option, Unknown) for option in usual(value))
    if member.is_catch_all or (is_vague and not is_singled_out and other is not UNSET):
        member.existence_gaps.append(Gap("catch_all", member.place))


def _explain_failure(
    run: Run,
    subject: Module | Instance,
    name: str,
    own: Value,
    errors: list[Failure],
    member: Member,
) -> None:
    telling = next((error for error in errors if tells_of_removal(error)), None)
    other = next((e for e in errors if not _is_of_lookup(e)), None)
    if telling:
        member.refusal = refusal_by(telling)
    elif own is not UNSET and errors and "NotImplementedError" in errors[0].kinds:
        member.is_computed = True
        return
    elif own is not UNSET or other:
        error = other or next(iter(errors), None)
        member.existence_gaps.append(
            Gap("may_raise", error.place, refusal_by(error).detail) if error else Gap("dynamic")
        )
        return
    else:
        home = (
            Place(subject.source)
            if isinstance(subject, Module) and subject.source
            else getattr(type_of(run, subject), "place", None)
        )
        member.refusal = Refusal(
            "undefined", name, (home, *(error.place for error in errors[:1] if error.raised))
        )
    if own is UNSET:
        for gap in _suppliers(run, subject, name):
            member.existence_gaps.insert(0, gap)
            if gap.why not in ("stored", "given"):
                break
        replaced = options(run.contents(subject).get("<replaced>", UNSET))
        for asked in dict.fromkeys((*replaced, *run.lacking)):
            if asked is not subject and (type(asked) is Module or asked in run.lacking):
                gaps = (g for g in _suppliers(run, asked, name) if g.why not in ("stored", "given"))
                member.existence_gaps += islice(gaps, 1)


def _suppliers(run: Run, holder: Value, name: str) -> Iterator[Gap]:
    if isinstance(holder, Module):
        yield from suppliers.of_module(run, holder, name)
    elif isinstance(holder, Instance):
        yield from suppliers.of_object(run, holder, name)
