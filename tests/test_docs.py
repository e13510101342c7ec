"""The examples in the docs are run, against the simulated model server."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from kronos_council import Council
from kronos_council.cli.arguments import Arguments
from kronos_council.core.settings import Settings
from tests.cli.conftest import kronos  # noqa: F401

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
EXAMPLE_ID = "3f9a"


def blocks(page, kind):
    return re.findall(rf"^```{kind}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(kind):
    pages = [page for page in PAGES if blocks(page, kind)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def folder(simulator, tmp_path, monkeypatch):
    """Works in a folder that has what the examples speak of."""
    monkeypatch.setenv("KRONOS_MODEL", "sim")
    monkeypatch.setenv("KRONOS_BASE_URL", simulator().url)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "design.md").write_text("We queue invoices in PostgreSQL.")
    (tmp_path / "panel.toml").write_text(blocks(ROOT / "docs/panel.md", "toml")[0], "utf-8")
    for command in ("init -q", "add -N design.md"):
        subprocess.run(["git", *command.split()], check=True)


@pages_with("python")
def test_python_examples_run(page, folder):
    exec("\n".join(blocks(page, "python")), {"__name__": "__main__"})


@pages_with("console")
def test_console_examples_run(page, folder, kronos):  # noqa: F811
    """Each must end with status 0, or with the one that its comment gives: `# exits with 1`."""
    earlier = kronos("ask", "Should we keep the monolith?", "--json").out.partition("\n")[0]
    for command in re.findall(r"^\$ (.*)", "".join(blocks(page, "console")), re.M):
        line = command.replace(EXAMPLE_ID, json.loads(earlier)["id"]).replace("uv run ", "")
        promised = re.search(r"# .*(?:exits with|종료 코드) (\d+)", line)
        piped = b""
        for program, *arguments in (shlex.split(part, comments=True) for part in line.split(" | ")):
            if program != "kronos":
                piped = subprocess.check_output([program, *arguments], input=piped)
                continue
            done = kronos(*arguments, stdin=piped)
            assert done.status == int(promised[1] if promised else 0), f"{command}\n{done.err}"
            piped = done.out.encode()


@pages_with("toml")
def test_toml_examples_load(page, tmp_path):
    for block in blocks(page, "toml"):
        (file := tmp_path / "example.toml").write_text(block, "utf-8")
        if "[[seats]]" in block:
            assert len(Council(panel=file).panels.default.seats) == block.count("[[seats]]")
        else:
            assert str(file) in Council(config=file).configuration.sources.values()


def test_commands_that_need_a_provider_or_keep_running_are_at_least_well_formed():
    text = "".join(block for page in PAGES for block in blocks(page, "sh"))
    found = re.findall(r"(?<![\w/-])kronos ([a-z]+)([^|&\n]*)", text)
    assert found
    for name, rest in found:
        Arguments([name, *shlex.split(rest, comments=True)]).parse()


def test_every_setting_is_documented():
    page = (ROOT / "docs/settings.md").read_text("utf-8")
    assert [name for name in Settings.model_fields if f"`{name}`" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
