"""The settings in force for a command: its flags over the environment and the file."""

from typing import TYPE_CHECKING, Any

from kronos_council.cli.arguments import Arguments
from kronos_council.cli.words import reader_language

if TYPE_CHECKING:
    from kronos_council.core.settings import Settings
    from kronos_council.council.council import Council

_FLAGS = "model chair_model base_url rounds order language panel index_url host port config"


def open_council(arguments: Arguments, **settings: Any) -> "Council":
    from kronos_council.council.council import Council

    council = Council(**_flags(arguments) | settings)
    arguments.reader = reader_language(council.settings.language, arguments.reader)
    return council


def read_settings(arguments: Arguments) -> "Settings":
    """Without a `Council`, whose imports a check has no use for."""
    from kronos_council.core.configuration import configure

    settings = configure(**_flags(arguments)).settings
    arguments.reader = reader_language(settings.language, arguments.reader)
    return settings


def _flags(arguments: Arguments) -> dict[str, Any]:
    return {name: getattr(arguments, name, None) for name in _FLAGS.split()}
