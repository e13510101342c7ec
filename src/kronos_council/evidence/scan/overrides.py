"""Whether a class of the project's changes what a method that it inherits takes or gives."""

from kronos_council.evidence.chains import Attribute, Chain, InstanceOf
from kronos_council.evidence.scan import questions
from kronos_council.evidence.scan.links import Own
from kronos_council.evidence.scan.packages import Packages
from kronos_council.evidence.scan.results import Suspect
from kronos_council.evidence.scan.surroundings import Surroundings


def turns_on_an_override(suspect: Suspect, around: Surroundings, packages: Packages) -> bool:
    """As `Session.get` does on `request`, whose keywords and result a subclass may change."""
    module, steps = suspect.chain.module, suspect.chain.steps
    at = next((n for n, step in enumerate(steps, 1) if isinstance(step, InstanceOf)), len(steps))
    if at == len(steps) or not isinstance(member := steps[at], Attribute):
        return False
    is_of_result = any(isinstance(step, Attribute) for step in steps[at + 1 :])
    own = {
        name
        for holder, looked_up in suspect.through
        if looked_up == member.name and holder.kind != "module"
        for cls in around.ancestors(holder.path, holder.key)
        if isinstance(cls, Own)
        for name in getattr(around.classes(cls.path).get(cls.key), "members", ())
    }
    if not (own and (is_of_result or suspect.blame.keyword)):
        return False
    answers = packages.answers(suspect.package)
    method = Chain(module, steps[: at + 1])
    return bool(answers and own & answers.to(questions.relied_on, method, not is_of_result))
