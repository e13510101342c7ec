"""Asking a large scan's questions package by package, before its files are judged.

Most readings can then be let go as they end, and two can be made at once. Nothing depends on it:
what was not answered here is asked when its file is judged.
"""

import gc
import os
from collections.abc import Callable, Iterable
from contextlib import suppress

from kronos_council.core.cores import is_a_command, shared_out
from kronos_council.core.errors import KronosError
from kronos_council.evidence.answers import Answers, Lesson
from kronos_council.evidence.blame import BROKEN
from kronos_council.evidence.chains import Chain
from kronos_council.evidence.scan import questions
from kronos_council.evidence.scan.packages import Packages


def ask_ahead(chains: Iterable[Chain], packages: Packages, tell: Callable[[float], None]) -> None:
    """`tell` is given the part that is done."""
    wanted: dict[str, list[Chain]] = {}
    for chain in dict.fromkeys(chains):
        if package := packages.holder(chain):
            wanted.setdefault(package, []).append(chain)
    names = sorted(wanted, key=lambda name: -len(wanted[name]))
    asked, total, teller = 0, sum(map(len, wanted.values())), os.getpid()
    _let_go(packages.opened.values())

    def ask(name: str) -> Lesson | None:
        nonlocal asked
        answers = packages.opened[name]
        with suppress(KronosError):
            for chain in wanted[name]:
                state, mended = questions.reached(chain, answers)
                if state in BROKEN:
                    answers.to(questions.faults, mended)
                asked += 1
                if os.getpid() == teller:
                    tell(asked / total)
        _let_go([answers] * (name != names[0]))  # the most used one will have more to answer
        return answers.lesson()

    for name, lesson in zip(names, shared_out(ask, names), strict=True):
        if lesson:
            packages.opened[name].learn(lesson)


def _let_go(opened: Iterable[Answers]) -> None:
    """A reading is full of circles. What outlives it is spared later collections."""
    for answers in opened:
        answers.let_go()
    if is_a_command.get():
        gc.collect()
        gc.freeze()
