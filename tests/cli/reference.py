"""Write the reference in docs/commands.md from `--help`: python -m tests.cli.reference"""

from pathlib import Path

from kronos_council.cli.arguments import COMMANDS, help_text

PAGE = Path(__file__).parents[2] / "docs" / "commands.md"
MARK = "<!-- The rest is written by: python -m tests.cli.reference -->\n"


def fresh_page():
    sections = [
        f"\n### {f'kronos {name}'.strip()}\n\n```text\n{help_text(name, 'en')}\n```\n"
        for name in ("", *COMMANDS)
    ]
    return PAGE.read_text("utf-8").partition(MARK)[0] + MARK + "".join(sections)


if __name__ == "__main__":
    PAGE.write_text(fresh_page(), "utf-8")
