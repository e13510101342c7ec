"""A model gives the result of a call into the standard library, or unset if it cannot."""

from collections.abc import Callable

from kronos_council.evidence.reading.run import Run
from kronos_council.evidence.reading.values import Arguments, Value

Model = Callable[[Run, Arguments], Value]


class Models(dict[str, Model]):
    """By dotted name. `*.__new__` is that method of any class."""

    def of(self, *names: str) -> Callable[[Model], Model]:
        def register(model: Model) -> Model:
            self.update({name if "." in name else f"builtins.{name}": model for name in names})
            return model

        return register
