"""Naming what is wrong with a use: the API itself, one keyword, one value, or the whole call."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from kronos_council.core.verdicts import Finding
from kronos_council.evidence.chains import Argument, Attribute, Call, Chain, Operation
from kronos_council.evidence.conclusion import Conclusion

if TYPE_CHECKING:
    from kronos_council.evidence.reader import Reader

BROKEN = ("absent", "deprecated")
_OPERATIONS = {"subscript": "[...]", "iterate": "[...]"}


class Blame(NamedTuple):
    meaning: str
    """A spelling of the narrowest question that has this answer."""
    conclusion: Conclusion
    keyword: str | None = None


def finding_of(blame: Blame, spelling: str, language: str) -> Finding:
    found = blame.conclusion
    return Finding(
        spelling=spelling,
        meaning=blame.meaning,
        status=found.status,
        exists=found.exists,
        reason=found.reason.words(language),
        evidence=found.evidence,
        replacement=found.replacement,
        since=found.since,
    )


def blames(reader: "Reader", chain: Chain, *, called: bool, hunting: bool = False) -> list[Blame]:
    """One for each keyword at fault, or else one for the use as a whole."""
    whole = reader.conclude(chain, called=called, hunting=hunting)
    if whole.status not in BROKEN or not isinstance(call := chain.steps and chain.steps[-1], Call):
        return [Blame(named(reader, chain), whole)]
    callee = Chain(chain.module, chain.steps[:-1])
    name = named(reader, callee)
    keywords = [argument for argument in call.arguments if argument.keyword]
    plain = reader.conclude(callee.then(Call()), hunting=True)
    if plain.status == whole.status or not call.arguments:
        return [Blame(name, whole)]
    found = [blame for a in keywords if (blame := _of_keyword(reader, callee, name, a, whole))]
    return found or [Blame(name + _brackets(call.arguments), whole)]


def _of_keyword(
    reader: "Reader", callee: Chain, name: str, given: Argument, whole: Conclusion
) -> Blame | None:
    for argument in dict.fromkeys((Argument(given.keyword), given)):
        alone = reader.conclude(callee.then(Call((argument,))), hunting=True)
        if alone.status == whole.status:
            return Blame(name + _brackets([argument]), alone, argument.keyword)
    return None


def named(reader: "Reader", chain: Chain) -> str:
    """`pandas.DataFrame.fillna(method=)`, however the frame was come by."""
    if chain.steps and isinstance(call := chain.steps[-1], Call):
        keywords = (Argument(argument.keyword) for argument in call.arguments if argument.keyword)
        return named(reader, Chain(chain.module, chain.steps[:-1])) + _brackets(keywords)
    for at in reversed(range(len(chain.steps) - 1)):
        if not isinstance(chain.steps[at], Attribute):
            if cls := reader.class_of(Chain(chain.module, chain.steps[: at + 1])):
                chain = _public(reader, cls).then(*chain.steps[at + 1 :])
            break
    text = chain.module
    for step in chain.steps:
        if isinstance(step, Attribute):
            text += f".{step.name}" * (step.name != "__init__")
        elif isinstance(step, Call) and not text.rpartition(".")[2][:1].isupper():
            text += "()"
        elif isinstance(step, Operation):
            text += _OPERATIONS.get(step.kind, "")
    return text


def _public(reader: "Reader", cls: Chain) -> Chain:
    *parts, name = cls.names
    mark = reader.identify(cls)
    shorter = (Chain.of(".".join(parts[:length]), name) for length in range(1, len(parts)))
    return next((chain for chain in shorter if mark and reader.identify(chain) == mark), cls)


def _brackets(arguments: Iterable[Argument]) -> str:
    written = [
        f"{a.keyword}={a.literal or ''}" if a.keyword else a.star + (a.literal or "_")
        for a in arguments
    ]
    return f"({', '.join(written)})" if written else ""
