"""Following a chain step by step. Chains that begin alike share the work."""

import re
from collections.abc import Callable
from functools import partial

from kronos_council.evidence.chains import Attribute, Call, Chain, InstanceOf, Step
from kronos_council.evidence.reading import (
    attributes,
    expressions,
    fetches,
    item_access,
    members,
    modules,
    results,
    statements,
    uses,
)
from kronos_council.evidence.reading.changes import bodies
from kronos_council.evidence.reading.classes import makes_only_itself
from kronos_council.evidence.reading.containers import element
from kronos_council.evidence.reading.interpreter import World
from kronos_council.evidence.reading.library import Library
from kronos_council.evidence.reading.members import Member
from kronos_council.evidence.reading.outcomes import Gap, Outcome
from kronos_council.evidence.reading.readings import Reading, Refusal, agreed
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.values import (
    CALLER,
    LOST,
    UNSET,
    Class,
    Either,
    Instance,
    Lazy,
    Module,
    Native,
    Unknown,
    Value,
    choice,
    if_set,
    options,
    usual,
)

MAX_REMEMBERED = 20_000
MAX_FORKS, MAX_HOLDERS = 2, 4
_OF_ITS_OBJECT = re.compile(r"\b(?:self|cls)\.(\w+)")
Picks = tuple[tuple[int, int], ...]
"""For each stage that may start from one of several things: its number, and which is taken."""


class Stage:
    """The end of one step."""

    def __init__(self, work: Callable[[Run, Member], Value], *, hunting: bool) -> None:
        def follow(run: Run) -> Value:
            self.member = Member(hunting=hunting)
            return work(run, self.member)

        self.member, self.lazy = Member(), Lazy(follow, importing=False, hunting=hunting)


class Walk:
    def __init__(self, library: Library, world: World, *, hunting: bool) -> None:
        self.library, self.world, self._hunting = library, world, hunting
        self._stages: dict[tuple[Chain, Picks], Stage] = {}

    def read(self, chain: Chain, *, called: bool, picks: Picks = ()) -> Reading:
        reading = Reading(0)
        path = self._path(chain, picks)
        imports = len(path) - len(chain.steps)
        earlier: list[Gap] = []
        for number, stage in enumerate(path, 1):
            outcome, member = self.world.outcome(stage.lazy), stage.member
            reading.step = max(0, number - imports)
            reading.libraries |= outcome.libraries
            reading.replacement_gaps += member.replacement_gaps
            reading.presumed = reading.presumed or outcome.presumed
            is_last = number == len(path)
            if member.holders > 1 and len(picks) < MAX_FORKS:
                forks = ((*picks, (number - 1, pick)) for pick in range(member.holders))
                return agreed([self.read(chain, called=called, picks=fork) for fork in forks])
            if (
                not is_last
                and number >= imports
                and isinstance(call := chain.steps[number - imports], Call)
            ) and (number + 1 == len(path) or member.is_catch_all or member.if_called):
                self._read_call(reading, stage, call)
                reading.step += 1
                break
            if (
                member.refusal
                or (member.existence_gaps and member.declared is UNSET and not member.is_catch_all)
                or is_last
            ):
                self._read_end(reading, stage, called=called and is_last)
                break
            if member.name and (outcome.warned or self._import_outcome(outcome.value).warned):
                earlier.append(Gap("owner_deprecated", member.place))
        reading.warning_gaps += [*earlier, *[Gap("not_sought")] * self._hunting]
        return reading

    def identify(self, chain: Chain) -> str | None:
        stage = self._arrival(chain)
        if stage is None:
            return None
        member, value = stage.member, self.world.outcome(stage.lazy).value
        if isinstance(value, Module | Native):
            return value.name
        place = None if member.refusal else fetches.written(member, value)
        return (
            f"{place.source.file}:{getattr(place.node, 'lineno', 0)}"
            if place
            else ".".join(chain.names)
        )

    def class_of(self, chain: Chain) -> Chain | None:
        if (stage := self._arrival(chain)) is None:
            return None
        value = self.world.outcome(Lazy(lambda run: _onward(run, stage), importing=False)).value
        for body in bodies(value.cls if type(value) is Instance else value)[:1]:
            if body.scope.table is body.scope.module:
                return Chain.of(body.scope.module.name, body.node.name)
        return None

    def relied_on(self, chain: Chain, *, by_keywords: bool) -> set[str]:
        """The other members of its object that a method uses, by itself or through them."""
        if not (stage := self._arrival(chain)) or not (own := stage.member.place):
            return set()
        if by_keywords and not (own.node and "**" in own.source.code_of(own.node)):
            return set()
        found, classes = [stage.member.name], bodies(stage.member.cls)
        for name in found:
            places = filter(None, (body.places.get(name) for body in classes))
            code = "\n".join(source.code_of(node) for source, node in places if node)
            found += set(_OF_ITS_OBJECT.findall(code)).difference(found)
        return set(found[1:])

    def _arrival(self, chain: Chain) -> Stage | None:
        """The last stage, if the chain leads to something, if only to word of its removal."""
        for stage in self._path(chain):
            self.world.outcome(stage.lazy)
            member = stage.member
            if member.refusal and member.refusal.why == "refused":
                break
            if member.refusal or (
                member.existence_gaps and member.declared is UNSET and not member.place
            ):
                return None
        return None if member.is_catch_all else stage

    def _import_outcome(self, value: Value) -> Outcome:
        return self.world.outcome(value.maker) if type(value) is Module else Outcome()

    def _read_end(self, reading: Reading, stage: Stage, *, called: bool) -> None:
        member, outcome = stage.member, self.world.outcome(stage.lazy)
        reading.refusal = member.refusal
        if not (called and member.if_called and member.of_any_instance):
            reading.existence_gaps += member.existence_gaps
        if member.refusal or (member.existence_gaps and not (member.is_catch_all and called)):
            return
        if member.is_catch_all:
            self._read_call(reading, stage, Call() if member.by_class else None)
            return
        fetches.read_fetch(self.world, reading, member, outcome)
        if called and not reading.deprecation and not reading.refusal:
            uses.read_plain_use(self.world, reading, member, outcome.value)

    def _read_call(self, reading: Reading, stage: Stage, call: Call | None) -> None:
        member, outcome = stage.member, self.world.outcome(stage.lazy)
        if member.refusal or (member.existence_gaps and not member.is_catch_all):
            reading.refusal = member.refusal
            reading.existence_gaps += [] if member.if_called else member.existence_gaps
            reading.step -= 1
            return
        if not member.is_catch_all:
            fetches.read_fetch(self.world, reading, member, outcome)
        uses.read_call(self.world, reading, member, outcome.value, call)
        if member.is_catch_all:
            reading.existence_gaps[:] = [] if reading.refusal else member.existence_gaps

    def _path(self, chain: Chain, picks: Picks = ()) -> list[Stage]:
        if len(self._stages) > MAX_REMEMBERED:
            self._stages.clear()
        top, *inner = chain.module.split(".")
        prefix = Chain(top)
        if (prefix, ()) not in self._stages:
            self._stages[prefix, ()] = Stage(
                lambda run, member: self._top(run, top, member), hunting=self._hunting
            )
        path = [self._stages[prefix, ()]]
        for number, step in enumerate((*map(Attribute, inner), *chain.steps)):
            is_import = number < len(inner)
            prefix = Chain(f"{prefix.module}.{inner[number]}") if is_import else prefix.then(step)
            key = prefix, tuple(pick for pick in picks if pick[0] <= len(path))
            if key not in self._stages:
                work = partial(_take, path[-1], step, is_import, dict(picks).get(len(path)))
                self._stages[key] = Stage(work, hunting=self._hunting)
            path.append(self._stages[key])
        return path

    def _top(self, run: Run, name: str, member: Member) -> Value:
        member.name, archive = name, self.library.archive
        library = self.library.holder(name)
        if library and name in library.modules:
            return modules.module_named(run, library, name)
        line = self.library.exclusion(name)
        member.refusal = Refusal("other_version" if line else "undefined", name, cited=line)
        if not (archive.complete or line):
            member.existence_gaps.append(Gap("unbuilt"))
        return Unknown(LOST)


def _onward(run: Run, stage: Stage) -> Value:
    """A value that is not wholly known is taken for what its annotation or a plain use makes it."""
    value, member = run.force(stage.lazy), stage.member
    # An attribute may have been replaced by the caller, but a result has to be what it seems.
    known = [
        o
        for o in options(value)
        if o is not None and (o in usual(value) or type(o) is not Unknown or not member.name)
    ]
    if len(options(value)) == 1 and type(value) is not Unknown:
        is_proxy = (
            attributes.hook(run, value, "__getattr__") is not UNSET
            and type(member.declared) is Instance
            and member.declared.cls not in attributes.mro_of(attributes.type_of(run, value))
        )
        return (
            member.declared
            if is_proxy or (value is None and member.declared is not UNSET)
            else value
        )
    if member.declared is not UNSET:
        return member.declared
    kinds = {option.cls if type(option) is Instance else option for option in known}
    if len(kinds) != 1:
        is_known = known and all(isinstance(one, Module | Class | Instance) for one in known)
        return choice(known) if is_known else Unknown(LOST)
    if type(known[0]) is Instance and (
        len(known) > 1 or len(known) < len([o for o in options(value) if o is not None])
    ):
        return run.make(
            Instance(known[0].cls, given=True, exact=len(usual(value)) == len(options(value))), {}
        )
    return known[0]


def _belies(run: Run, stage: Stage, name: str) -> bool:
    """Whether it may be an object of another class than its annotation's, with such a member."""
    declared = stage.member.declared
    return type(declared) is Instance and any(
        type(one) is Instance
        and declared.cls not in attributes.mro_of(one.cls)
        and (
            name in run.contents(one)
            or attributes.slot_holders(run, one.cls, name)
            or any(name in body.places for body in bodies(one.cls))
        )
        for one in options(run.force(stage.lazy))
    )


def _take(
    before: Stage, step: Step, is_import: bool, pick: int | None, run: Run, member: Member
) -> Value:
    holder = _onward(run, before)
    if pick is not None:
        holder = options(holder)[pick]
    elif isinstance(step, Attribute | InstanceOf) and len(options(holder)) <= MAX_HOLDERS:
        member.holders = len(options(holder))
    if isinstance(step, Attribute):
        hidden = before.member.hidden
        found = (
            {attributes.class_member(run, cls, step.name) for cls in holder.options}
            if type(holder) is Either and all(type(cls) is Class for cls in holder.options)
            else ()
        )
        if len(found) == 1 and UNSET not in found:  # classes that differ, but not in this
            holder = options(holder)[0]
        if type(hidden) is Module and hidden is not holder:
            has_it = (
                isinstance(holder, Class | Instance)
                and attributes.class_member(
                    run,
                    holder if type(holder) is Class else attributes.type_of(run, holder),
                    step.name,
                )
                is not UNSET
            )
            if is_import or (
                not has_it
                and (
                    run.variable(hidden, step.name) is not UNSET
                    or run.submodule(hidden, step.name) is not UNSET
                )
            ):
                holder = hidden
        if (
            is_import
            and type(holder) is Module
            and (child := run.submodule(holder, step.name)) is not UNSET
        ):
            member.name = step.name
            return child
        member.of_any_instance = before.member.of_any_instance and not before.member.name
        value = members.fetch(run, holder, step.name, member)
        if holder is before.member.declared and _belies(run, before, step.name):
            member.existence_gaps.insert(0, Gap("proxy", before.member.place))
            member.if_called = None
        if type(holder) is Unknown and not before.member.name:
            member.existence_gaps[:] = [Gap("untyped", detail=step.name)]
        return value
    member.is_computed = True
    if isinstance(step, InstanceOf):
        member.of_any_instance = True
        return (
            run.make(Instance(holder, given=True, exact=step.exact), {})
            if type(holder) is Class
            else Unknown(LOST)
        )
    if isinstance(step, Call):
        member.declared = results.declared_result(run, holder, step)
        member.is_coroutine = results.is_async(before.member)
        if member.declared is not UNSET and not member.is_coroutine:
            return member.declared
        if type(holder) is Class and makes_only_itself(run, holder):
            member.declared = run.make(Instance(holder, given=True), {})
            if run.hunting:
                return member.declared
        return run.call(holder, uses.arguments_for(run, step, before.member))
    if step.kind == "await":
        member.declared = before.member.declared if before.member.is_coroutine else UNSET
        return member.declared if member.declared is not UNSET else expressions.awaited(run, holder)
    if step.kind == "enter":
        is_async = attributes.hook(run, holder, "__enter__") is UNSET
        return statements.enter(run, holder, is_async=is_async)
    if step.kind == "subscript":
        return item_access.subscript(run, holder, Unknown(CALLER))
    return if_set(element(item_access.iterate(run, holder)), Unknown(LOST))
