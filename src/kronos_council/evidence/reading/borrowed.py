"""What a use takes from the standard library and from the distributions that the release requires.

Most readings only name such things. One that would be `current` is made again, `thorough`, and
then each is looked up and followed like the release's own code.
"""

from kronos_council.evidence.reading import standard_deprecations
from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.values import (
    OUTSIDE,
    Bound,
    Either,
    External,
    Native,
    Unknown,
    Value,
)


def looked_up(run: Run, value: Value) -> Value:
    """The value of an expression in a thorough reading. What cannot be found stays a name."""
    if type(value) is Either and External in map(type, value.options):
        return run.each(value, lambda option: looked_up(run, option))
    if type(value) is not External or run.state.aside:
        return value
    found = run.opened(value)
    return value if type(found) is Unknown and found.name == value.name else found


def note_standard(run: Run, value: Value) -> None:
    """It is a gap to use what some Python deprecates."""
    if run.thorough or run.importing:
        value = value.function if type(value) is Bound else value
        if type(value) is Native:
            name = value.name
        elif type(value) is Unknown and value.origin == OUTSIDE and value.name:
            name = f".{value.name}"
        else:
            return
        if standard_deprecations.is_listed(name):
            run.gap("standard", name.lstrip("."))
