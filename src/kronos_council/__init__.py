"""Three agents debate, a chair rules, and a model's guess is never dressed as a fact."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.1"

if TYPE_CHECKING:
    from kronos_council._public import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        # The command line imports this package too, and must not wait for the library's imports.
        if name == "__all__" or name[0].isupper() or name in ("check", "scan"):
            return getattr(import_module("kronos_council._public"), name)
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "__version__"]
