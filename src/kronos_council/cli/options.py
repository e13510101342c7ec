"""The options that several commands share, and the council that they set up."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

if TYPE_CHECKING:
    from kronos_council.council.council import Council


def option(*names: str, metavar: str | None = None, help: str) -> Any:
    return Option(*names, metavar=metavar, help=help, show_default=False)


def argument(metavar: str) -> Any:
    """The command's own help explains it, without typer's Python types."""
    return Argument(metavar=metavar, hidden=True)


Config = Annotated[str | None, option("--config", metavar="FILE", help="The settings file.")]
Model = Annotated[
    str | None,
    option("--model", "-m", metavar="MODEL", help="PROVIDER:NAME, local, or a name at --base-url."),
]
ChairModel = Annotated[
    str | None, option("--chair-model", metavar="MODEL", help="Another model for the chair.")
]
BaseUrl = Annotated[
    str | None, option("--base-url", metavar="URL", help="An OpenAI-compatible server.")
]
IndexUrl = Annotated[
    str | None, option("--index-url", metavar="URL", help="The package index to read from.")
]
Language = Annotated[
    str | None, option("--language", "-l", metavar="CODE", help="A language, such as en or ko.")
]
Fast = Annotated[bool, option("--fast", help="Do not pace the speech.")]
Json = Annotated[bool, option("--json", help="Write one JSON object a line, and nothing else.")]
DebateId = Annotated[str, argument("ID")]


def config_file(context: Context) -> str | None:
    """`--config` may come before the command or after it."""
    named: str | None = context.params.get("config") or context.find_root().params["config"]
    return named


def open_council(context: Context, **settings: Any) -> "Council":
    from kronos_council.council.council import Council

    return Council(config=config_file(context), **settings)
