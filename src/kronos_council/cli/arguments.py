"""The commands and their options, and reading a command line. It imports nothing heavy."""

import os
from argparse import ArgumentError, ArgumentParser, Namespace
from itertools import pairwise
from typing import NamedTuple

from kronos_council.cli.words import reader_language
from kronos_council.core.errors import BadInput
from kronos_council.core.messages import Message, say
from kronos_council.core.text import did_you_mean


class Command(NamedTuple):
    """The function of this name in `commands/<module>.py`. Its help is `help.command_<name>`."""

    module: str
    words: str
    options: str = ""


class Option(NamedTuple):
    """Its help is `help.option_<name>`. The value N or PORT is a number, and `a|b` a choice."""

    value: str = ""
    short: str = ""
    repeats: bool = False


_MODELS = "model chair-model base-url"
COMMANDS = {
    "ask": Command(
        "debates",
        "[TOPIC]...",
        f"{_MODELS} deep join rounds order language panel file package index-url follow-up"
        " fail-on dry-run no-store fast json",
    ),
    "cases": Command("cases", "[ID]...", "recheck save index-url language fast json"),
    "check": Command("checks", "PACKAGE[==VERSION] SPELLING...", "history index-url language json"),
    "scan": Command("checks", "[PATH]...", "package upgrade sarif index-url language json"),
    "serve": Command("services", "", f"host port no-open {_MODELS}"),
    "history": Command("records", "[SEARCH]...", "limit before json"),
    "show": Command("debates", "ID", "fast json"),
    "resume": Command("debates", "ID", "remark chair-model base-url fail-on fast json"),
    "export": Command("records", "ID", "format output force"),
    "forget": Command("records", "ID"),
    "usage": Command("records", "", "json"),
    "pause": Command("records", "", "minutes lift"),
    "doctor": Command("services", "", _MODELS),
    "mcp": Command("services", "", _MODELS),
}
_OPTIONS = {  # Any that is not here is a plain switch.
    "base-url": Option("URL"),
    "before": Option("ID"),
    "chair-model": Option("MODEL"),
    "config": Option("FILE"),
    "fail-on": Option("no|blocker|major"),
    "file": Option("FILE", "-f", repeats=True),
    "follow-up": Option("ID"),
    "format": Option("FORMAT"),
    "help": Option(short="-h"),
    "host": Option("HOST"),
    "index-url": Option("URL"),
    "language": Option("CODE", "-l"),
    "limit": Option("N", "-n"),
    "minutes": Option("N"),
    "model": Option("MODEL", "-m"),
    "order": Option("ORDER"),
    "output": Option("FILE", "-o"),
    "package": Option("NAME", repeats=True),
    "panel": Option("PANEL"),
    "port": Option("PORT"),
    "remark": Option("TEXT"),
    "rounds": Option("N"),
    "sarif": Option("FILE"),
    "save": Option("DIR"),
}


class Arguments(Namespace):
    """Each of the command's options is an attribute, as `chair_model` is for `--chair-model`."""

    def __init__(self, line: list[str]) -> None:
        """Enough is known at once to report a mistake in the rest."""
        end = [*line, "--"].index("--")
        self._line, self.words = line[:end], line[end + 1 :]
        self.command = ""
        self.json = "--json" in self._line
        self.reader = reader_language(os.environ.get("KRONOS_LANGUAGE"))
        """The language that the person at the terminal reads."""

    def say(self, code: str, /, **values: object) -> str:
        return say(code, self.reader, **values)

    def parse(self) -> None:
        line = self._line
        at = 2 if line[:1] == ["--config"] else int("".join(line[:1]).startswith("--config="))
        if line[at:] and not line[at].startswith("-"):
            if (name := line.pop(at)) not in COMMANDS:
                raise self._misuse(
                    "terminal.no_command", word=name, hint=did_you_mean(name, COMMANDS)
                )
            self.command = name
        rest = self._read_options(_with_every_file(line) if self.command == "ask" else line)
        for word in rest:
            if word.startswith("-") and word != "-" and " " not in word:
                hint = did_you_mean(word, (f"--{name}" for name in _options_of(self.command)))
                raise self._misuse("terminal.no_option", word=word.partition("=")[0], hint=hint)
        self.words = rest + self.words
        self.reader = reader_language(getattr(self, "language", None), self.reader)
        if self.command and not self.help:
            self._count_words(COMMANDS[self.command].words)

    def _read_options(self, line: list[str]) -> list[str]:
        parser = ArgumentParser("kronos", add_help=False, allow_abbrev=False, exit_on_error=False)
        options = _options_of(self.command)
        for name, (value, short, repeats) in options.items():
            flags = filter(None, (f"--{name}", short))
            if not value:
                parser.add_argument(*flags, action="store_true")
            elif repeats:
                parser.add_argument(*flags, action="append", default=[])
            elif "|" in value:
                parser.add_argument(*flags, type=str.lower, choices=value.split("|"))
            else:
                parser.add_argument(*flags, type=int if value in ("N", "PORT") else str)
        try:
            return parser.parse_known_args(line, self)[1]
        except ArgumentError as error:
            flag = str(error.argument_name).partition("/")[0]
            value = options[flag[2:]].value
            wanted = "number" if value in ("N", "PORT") else "value" if value else "nothing"
            raise self._misuse(f"terminal.takes_{wanted}", flag=flag, value=value) from None

    def _count_words(self, wanted: str) -> None:
        needed = [word for word in wanted.split() if not word.startswith("[")]
        if lacking := needed[len(self.words) :]:
            raise self._misuse("terminal.word_missing", word=lacking[0].rstrip("."))
        if "..." not in wanted and (extra := self.words[len(wanted.split()) :]):
            raise self._misuse("terminal.word_extra", word=extra[0])

    def _misuse(self, code: str, **values: object) -> BadInput:
        command = f"kronos {self.command}".strip()
        return BadInput(Message("terminal.see_help", what=Message(code, **values), command=command))


def _with_every_file(line: list[str]) -> list[str]:
    """A shell turns `-f *.py` into `-f a.py b.py`, so paths that follow a file are files too."""
    exists, is_folder = os.path.exists, os.path.isdir
    marked: list[str] = []
    for word, following in pairwise([*line, "-"]):
        last, last_but_one = [*marked[:-3:-1], "", ""][:2]
        if (last_but_one in ("-f", "--file") or last.startswith("--file=")) and exists(word):
            # In `-f a.py tests are slow`, a folder happens to be the first word of the topic.
            goes_on = not (following.startswith("-") or " " in following or exists(following))
            marked += [] if goes_on and is_folder(word) else ["--file"]
        marked.append(word)
    return marked


def _options_of(command: str) -> dict[str, Option]:
    own = COMMANDS[command].options if command else "version"
    return {name: _OPTIONS.get(name, Option()) for name in f"{own} config help".split()}


def help_text(command: str, language: str) -> str:
    def about(name: str) -> str:
        return say(f"help.command_{name}", language).strip()

    options = {
        " ".join(filter(None, (short and f"{short},", f"--{name}", value))): say(
            f"help.option_{name.replace('-', '_')}", language
        )
        for name, (value, short, _) in _options_of(command).items()
    }
    tables = {say("help.options", language): options}
    if not command:
        tables[say("help.commands", language)] = {n: about(n).partition("\n")[0] for n in COMMANDS}
    form = f"{command} [OPTIONS] {COMMANDS[command].words}" if command else "[OPTIONS] COMMAND ..."
    parts = [say("help.usage", language, form=form.strip()), about(command or "kronos")]
    for title, rows in tables.items():
        width = max(map(len, rows))
        parts.append(
            "\n".join([title, *(f"  {key:{width}}  {text}" for key, text in rows.items())])
        )
    return "\n\n".join(parts)
