"""No answer depends on what was asked before, though modules import each other in circles."""

import random

from kronos_council.evidence.chains import Chain
from kronos_council.evidence.reader import Reader
from kronos_council.evidence.releases import Releases

MODULES = {
    "demo": "demo/__init__.py",
    "demo.a": "demo/a.py",
    "demo.b": "demo/b.py",
    "demo.c": "demo/c/__init__.py",
    "demo.c.d": "demo/c/d.py",
    "other": "other.py",
}
STATEMENTS = [
    "{name} = 1",
    "{name} = 0",
    "{name} = []",
    "{name} = {another}",
    "{name} = {module}.{another}",
    "{name} = hasattr({module}, '{another}')",
    "from {module} import {name}",
    "from {module} import *",
    "try:\n    from {module} import {name}\nexcept ImportError:\n    pass",
    "if {module}.{another}:\n    {name} = 1",
    "if hasattr({module}, '{another}'):\n    {name} = 1",
    "class {name}({module}.{another}): pass",
    "def {name}(given={module}.{another}):\n    given and warnings.warn('old', FutureWarning)",
    "def {name}():\n    {module}.{another} and warnings.warn('old', FutureWarning)",
    "def {name}():\n    {another}.append(1)",
]


def tangled(rng):
    def statement():
        name, another = rng.sample("xyz", 2)
        return rng.choice(STATEMENTS).format(
            name=name, another=another, module=rng.choice([*MODULES])
        )

    imports = f"import warnings, {', '.join(MODULES)}"
    return {
        file: "\n".join([imports, *(statement() for _ in range(4))]) for file in MODULES.values()
    }


def answer(reader, chain):
    found = reader.conclude(chain)
    return found.status, found.exists, found.reason.words("en"), found.evidence


def differences(seed, wheel_file):
    rng, releases = random.Random(seed), Releases()
    archive = releases.named(wheel_file(tangled(rng)))
    chains = [Chain.of(module, name) for module in MODULES for name in "xyz"]
    first, second = Reader(archive, releases), Reader(archive, releases)
    answers = {chain: answer(first, chain) for chain in rng.sample(chains, len(chains))}
    return [chain for chain in reversed(answers) if answer(second, chain) != answers[chain]]


def test_no_answer_depends_on_the_order_of_questions(wheel_file):
    assert {
        seed: found
        for seed in (30, 43, 52, 60, 81, 106, *range(6))
        if (found := differences(seed, wheel_file))
    } == {}
