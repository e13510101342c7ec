"""Random packages, composed from the forms."""

import itertools
import random
import re
from textwrap import indent
from typing import NamedTuple

from tests.evidence.generated import forms

NAME = "item"
_FUNCTION_USES = ("", "()", "(old=)", "(old='H')", "(old='h')")


class Package(NamedTuple):
    files: dict[str, str]
    spellings: list[str]


def generate(seed):
    return _Grammar(seed).package()


class _Grammar:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = (f"v{number}" for number in itertools.count())
        self.setup = []

    def package(self):
        make = self.random.choice([self.variable, self.function, self.function, self.thing])
        source, exported, spellings = make()
        files = {"tiny/__init__.py": self.module(source)}
        if self.random.random() < 0.3:
            ending = self.fill(self.pick(forms.INNER_ENDINGS), name=exported)
            files["tiny/inner.py"] = files["tiny/__init__.py"] + self.module(ending, prelude="")
            files["tiny/__init__.py"] = self.module(
                self.fill(self.pick(forms.EXPORTS), name=exported)
            )
        return Package(files, [f"tiny.{spelling}" for spelling in spellings])

    def module(self, source, prelude=forms.PRELUDE):
        setup, self.setup = self.setup, []
        return prelude + "\n".join([*setup, source, ""])

    def variable(self):
        bindings = (self.pick(forms.BINDINGS + forms.MODULE_BINDINGS) for _ in range(self.upto(2)))
        source = "\n".join(self.flow(self.fill(binding)) for binding in bindings)
        return source, NAME, [NAME, "missing"]

    def function(self):
        source = "\n".join(self.flow(self.definition(NAME)) for _ in range(self.upto(2)))
        return source, NAME, [NAME + use for use in _FUNCTION_USES]

    def thing(self):
        member = self.pick(
            [
                lambda: self.definition(NAME, "self, "),
                lambda: self.fill(self.pick(forms.MEMBERS)),
                lambda: self.fill(self.pick(forms.BINDINGS)),
            ]
        )()
        source = self.fill(self.pick(forms.CLASSES), body=self.flow(member))
        return source, "Thing", [f"Thing.{NAME}", f"Thing.{NAME}(old=)", "Thing.missing"]

    def definition(self, name, first=""):
        parameters, body = self.pick(forms.KEYWORDS)
        decorators = ""
        for _ in range(self.pick([0, 0, 0, 1, 1, 2])):
            decorator = next(self.names)
            self.declare(self.fill(self.pick(forms.DECORATORS), decorator=decorator))
            decorators += f"@{decorator}\n"
        return f"{decorators}def {name}({first}{parameters}):\n{indent(self.fill(body), '    ')}"

    def effect(self):
        """A block that may warn, at the end of up to four calls."""
        block = self.flow(self.fill(self.pick(forms.WARNINGS)))
        for _ in range(self.pick([0, 0, 1, 1, 1, 2, 4])):
            helper = next(self.names)
            self.declare(f"def {helper}():\n{indent(block, '    ')}")
            block = self.flow(self.fill(self.pick(forms.CALLS), call=helper))
        return block

    def flow(self, block):
        for _ in range(self.pick([0, 0, 0, 1, 1, 2])):
            block = self.fill(self.pick(forms.FLOWS), body=block)
        return block

    def condition(self):
        *setup, expression = self.fill(self.pick(forms.CONDITIONS)).split("\n")
        self.declare("\n".join(setup))
        return f"({expression})"

    def callee(self):
        name = next(self.names)
        self.declare(self.definition(name))
        return name

    def declare(self, source):
        self.setup += filter(None, [source])

    def fill(self, template, **given):
        given = {"name": NAME, **{letter: next(self.names) for letter in "abcd"}, **given}
        made = {
            "bool": lambda: self.pick(["True", "False"]),
            "int": lambda: self.pick("012"),
            "condition": self.condition,
            "effect": self.effect,
            "callee": self.callee,
            "risk": lambda: self.fill(self.pick(forms.RISKS)),
            "run_a": lambda: self.fill(self.pick(forms.CALLS), call=given["a"]),
        }

        def replace(match):
            margin, key = match[1] or "", match[2]
            return indent(given[key] if key in given else made[key](), margin)

        return re.sub(r"(^ +)?\$([a-z]+(?:_a)?)", replace, template, flags=re.MULTILINE)

    def pick(self, choices):
        return self.random.choice(choices)

    def upto(self, most):
        return self.pick([1, 1, most])
