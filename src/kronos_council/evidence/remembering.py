"""A cache that lasts as long as what it is about, so that a release can be let go whole."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


def remembered(function: F) -> F:
    """Its results are kept on its first argument."""
    name = f"{function.__module__}.{function.__name__}"

    @wraps(function)
    def recall(owner: object, *given: object) -> object:
        try:
            return owner.__dict__[name][given]
        except KeyError:
            pass
        result = owner.__dict__.setdefault(name, {})[given] = function(owner, *given)
        return result

    return cast(F, recall)
