"""What a scan asks of a release. Each is a function of the release and its arguments alone."""

from typing import TYPE_CHECKING, Literal

from kronos_council.evidence.answers import Answers
from kronos_council.evidence.blame import BROKEN, Blame, blames
from kronos_council.evidence.chains import Attribute, Call, Chain, InstanceOf, Operation

if TYPE_CHECKING:
    from kronos_council.evidence.reader import Reader

_MANY_EXAMPLES = 3
_MANY_DEFINITIONS = 30
_INITS = ("__init__.py", "__init__.pyi")
State = Literal["deprecated", "absent", "presumed", "exists", "unknown", "lost", "unreached"]


def state(reader: "Reader", chain: Chain) -> State:
    found = reader.conclude(chain, called=False, hunting=True, citing=False)
    if found.status == "absent" or found.status == "deprecated":
        return found.status
    if found.presumed in BROKEN:
        return "presumed"
    is_cut_off = found.reason.code in ("reasons.too_much", "reasons.fault")
    is_lost = is_cut_off or found.step < len(chain.steps) - 1
    return "exists" if found.exists else "lost" if is_lost else "unknown"


def state_of(chain: Chain, answers: Answers) -> State:
    """Nothing is asked about a step after one that fails, or after which the reading is lost."""
    for length, step in enumerate((None, *chain.steps[:-1])[: len(chain.steps)]):
        if not isinstance(step, InstanceOf | Operation):
            before = answers.to(state, Chain(chain.module, chain.steps[:length]))
            if before in ("absent", "presumed", "lost"):
                return "unreached" if before == "absent" else "unknown"
    found = answers.to(state, chain)
    return "unknown" if found == "lost" else found


def reached(chain: Chain, answers: Answers) -> tuple[State, Chain]:
    """Its state, and the chain that has it, which is mended if that lets it be reached."""
    if (found := state_of(chain, answers)) == "unreached":
        found = state_of(chain := _mended(chain, answers), answers)
    return found, chain


def _mended(chain: Chain, answers: Answers) -> Chain:
    """Without the rejected keywords of earlier calls, so that one fault does not hide the next."""
    steps = list(chain.steps)
    for at, step in enumerate(steps[:-1]):
        if isinstance(step, Call) and step.arguments:
            call = Chain(chain.module, tuple(steps[: at + 1]))
            if state_of(call, answers) == "absent":
                rejected = {blame.keyword for blame in answers.to(faults, call)} - {None}
                kept = tuple(given for given in step.arguments if given.keyword not in rejected)
                steps[at] = Call(kept, step.as_written)
    return Chain(chain.module, tuple(steps))


def faults(reader: "Reader", chain: Chain) -> list[Blame]:
    return blames(reader, chain, called=False, hunting=True)


def advice(reader: "Reader", chain: Chain) -> list[Blame]:
    """What an older release says of a use, if it deprecates it."""
    is_call = bool(chain.steps) and isinstance(chain.steps[-1], Call)
    return [
        b
        for b in blames(reader, chain, called=not is_call, hunting=True)
        if b.conclusion.status == "deprecated"
    ]


def shipped(reader: "Reader", names: tuple[str, ...]) -> int:
    """How many of these names lead to a module. A namespace that others share counts for none."""
    depth = sum(".".join(names[: n + 1]) in reader.modules for n in range(len(names)))
    files = reader.archive.files
    is_shared = all(
        any(module.startswith(".".join(names[: n + 1]) + ".") for module in reader.modules)
        and not any("/".join((*names[: n + 1], init)) in files for init in _INITS)
        for n in range(depth)
    )
    return 0 if is_shared and reader.archive.has_modules else depth


def patches(reader: "Reader", name: str) -> bool:
    """Whether it sets an attribute of this name on something that may not be its own."""
    return bool(reader.names.find("patches", name))


def relied_on(reader: "Reader", method: Chain, by_keywords: bool) -> set[str]:
    return reader.relied_on(method, by_keywords=by_keywords)


def defines(reader: "Reader", name: str) -> bool:
    return bool(reader.names.find("defines", name))


def aliased(reader: "Reader", name: str) -> str | None:
    from kronos_council.evidence.meanings import module_meant

    return module_meant(reader, name)


def guessed(reader: "Reader", variable: str, by_name: bool) -> tuple[list[Chain], bool]:
    """Instances of the classes that a variable may have, and whether examples show that.

    Without `by_name`, only a variable that the examples of several files agree on is guessed at.
    """
    from kronos_council.evidence.meanings import guess_class

    if not by_name and len(reader.names.find("example", variable)) < _MANY_EXAMPLES:
        return [], False
    classes, shown = guess_class(reader, variable)
    return [cls.then(InstanceOf()) for cls in classes if shown or by_name], shown


def complains(reader: "Reader", name: str) -> bool:
    return reader.names.has("complains", name)


def owners(reader: "Reader", member: str) -> list[Chain]:
    """Instances of the few classes that define a member. None, if there are many."""
    from kronos_council.evidence.meanings import members

    if len(reader.names.find("defines", member)) > _MANY_DEFINITIONS:
        return []
    return [Chain(c.module, c.steps[:-1]) for c in members(reader, (Attribute(member),)).chains]
