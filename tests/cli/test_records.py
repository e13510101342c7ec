import errno
import json
import os
import stat

import pytest

from tests.cli.helpers import events_in


@pytest.fixture
def stored(kronos):
    """The id of a stored case."""
    return events_in(kronos("cases", "timeout", "--json").out)[0]["id"]


def test_history_is_searched_and_paged_with_its_labels(kronos, models, stored):
    kronos("ask", "Adopt a\nmonorepo?", "--rounds", "1")

    newest, oldest = (line.split("\t") for line in kronos("history").out.splitlines())
    first_page = kronos("history", "--limit", "1")

    assert (newest[2], newest[4]) == ("⚡ unverified", "Adopt a monorepo?")
    assert (oldest[0], oldest[2]) == (stored, "✅ verified")
    assert f"--before {newest[0]}" in first_page.err
    assert kronos("history", "--before", newest[0][:8]).out.split("\t")[0] == stored
    assert json.loads(kronos("history", "HTTPX", "default", "--json").out)["id"] == stored


@pytest.mark.parametrize(
    ("name", "start"), [("a.md", "**✅ verified**"), ("a.JSON", "{"), ("a.html", "<!doctype")]
)
def test_an_export_is_private_and_takes_its_format_from_its_name(
    kronos, stored, tmp_path, name, start
):
    assert kronos("export", stored[:6], "--output", path := tmp_path / name).status == 0
    assert path.read_text("utf-8").startswith(start)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_an_export_replaces_a_file_only_when_forced(kronos, stored, tmp_path):
    (path := tmp_path / "notes.md").write_text("mine")
    path.chmod(0o644)

    refused = kronos("export", stored, "-o", path)
    assert (refused.status, path.read_text(), "--force" in refused.err) == (2, "mine", True)

    kronos("export", stored, "-o", path, "--force", "--format", "HTML")
    assert path.read_text("utf-8") == kronos("export", stored, "--format", "html").out
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_failed_export_names_the_cause_and_leaves_no_file(kronos, stored, tmp_path):
    assert "Did you mean 'html'" in kronos("export", stored, "--format", "hmtl").err
    assert "Cannot write" in kronos("export", stored, "-o", tmp_path / "no" / "a.md").err
    assert kronos("export", "f" * 24, "-o", tmp_path / "a.md").status == 2
    assert not (tmp_path / "a.md").exists()


def test_a_forgotten_debate_is_gone(kronos, stored):
    assert "httpx's default timeout" in kronos("forget", stored[:6]).out
    assert kronos("show", stored).status == 2


def test_the_kill_switch_refuses_live_debates_and_not_cases(kronos, models):
    kronos("pause")
    assert kronos("ask", "Merge?").status == 3
    assert kronos("cases", "css").status == 0
    assert "kronos pause --lift" in kronos("usage").out

    kronos("pause", "--lift")
    assert kronos("ask", "Merge?").status == 0
    assert "of $5.00 · debates: 1 / 300" in kronos("usage").out


def test_a_pause_may_have_an_end(kronos):
    assert "paused until 20" in kronos("pause", "--minutes", "5").out
    assert "paused until 20" in kronos("usage").out
    assert kronos("pause", "--minutes", "0").status == 2


def test_a_home_that_cannot_be_written_is_named_with_the_cause(kronos, tmp_path, monkeypatch):
    def refuse(*_, **__):  # File modes do not bind the superuser, who may be running this.
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    monkeypatch.setattr(os, "mkdir", refuse)

    done = kronos("history")

    assert done.status == 4
    assert str(tmp_path / "home") in done.err and "Read-only file system" in done.err
