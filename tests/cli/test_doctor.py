import json
import os
import sqlite3
from contextlib import closing

import pytest

from kronos_council.models import embedded
from kronos_council.models.embedded.model_cache import Source


def rows(output):
    return [line.split("\t") for line in output.splitlines() if line]


def outcomes(output):
    return {row[1]: (row[0], row[2]) for row in rows(output.split("\n\n")[-1])}


def test_it_shows_each_source_and_no_secret(kronos, models, monkeypatch, tmp_path):
    (config := tmp_path / "mine.toml").write_text(
        'rounds = 2\nowner_token = "hush-owner-token-0123456789"\n'
        'index_url = "https://me:hush@example.invalid/simple?token=hush"'
    )
    monkeypatch.setenv("KRONOS_API_KEY", "hush-key")

    done = kronos("doctor", "--config", config, "--chair-model", "judge")

    assert done.status == 0
    assert ["rounds", "2", f"({config})"] in rows(done.out)
    assert ["api_key", "set, and hidden", "(KRONOS_API_KEY)"] in rows(done.out)
    assert ["chair_model", "judge", "(argument)"] in rows(done.out)
    assert ["daily_usd", "5.0", "(default)"] in rows(done.out)
    assert "hush" not in done.out + done.err


def test_each_model_gets_one_tiny_call_that_counts_in_dollars_only(kronos, models):
    done = kronos("doctor", "--chair-model", "fault-401")

    found, today = outcomes(done.out), json.loads(kronos("usage", "--json").out)["today"]
    assert done.status == 4
    assert found["store"][0] == found["model gpt-5.4-mini"][0] == "ok"
    assert (
        found["model fault-401"][0] == "failed" and "KRONOS_API_KEY" in found["model fault-401"][1]
    )
    assert models.stats()["calls"] == 2
    assert today["output_tokens"] == models.stats()["completion_tokens"] <= 16
    assert (today["debates"], today["reserved_usd"]) == (0, 0)
    assert 0 < today["spent_usd"] < 0.001


def test_no_paid_call_passes_a_spent_budget(kronos, models, monkeypatch):
    monkeypatch.setenv("KRONOS_DAILY_USD", "0")

    done = kronos("doctor")

    outcome, detail = outcomes(done.out)["model gpt-5.4-mini"]
    assert (done.status, outcome, models.stats()["calls"]) == (3, "skipped", 0)
    assert "daily_usd" in detail


def test_no_paid_call_is_made_without_the_store(kronos, models, home):
    home.write_text("a file, where the folder should be")

    done = kronos("doctor")

    assert (done.status, outcomes(done.out)["store"][0], models.stats()["calls"]) == (
        4,
        "failed",
        0,
    )


def test_a_damaged_store_is_not_ok(kronos, models, home):
    kronos("ask", "Merge?", "--rounds", "1")
    with closing(sqlite3.connect(path := home / "records.sqlite3")) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        [(page,)] = database.execute("SELECT rootpage FROM sqlite_master WHERE name = 'events'")
        [(size,)] = database.execute("PRAGMA page_size")
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)

    done = kronos("doctor")

    outcome, detail = outcomes(done.out)["store"]
    assert (done.status, outcome) == (4, "failed")
    assert "damaged" in detail or "malformed" in detail


def test_a_home_that_cannot_be_written_is_named_as_the_cause(kronos, models, home):
    kronos("history")
    home.chmod(0o500)
    user = os.getuid()
    os.setreuid(user or 65534, -1)  # root may write anywhere
    try:
        done = kronos("doctor")
    finally:
        os.setreuid(user, -1)
        home.chmod(0o700)

    outcome, detail = outcomes(done.out)["store"]
    assert (outcome, str(home) in detail, "ermission" in detail) == ("failed", True, True)


def test_broken_settings_are_named_and_the_engine_is_still_tried(kronos, tmp_path):
    (config := tmp_path / "mine.toml").write_text("dayly_usd = 1")

    done = kronos("doctor", "--config", config)

    assert done.status == 2
    assert "Did you mean 'daily_usd'?" in outcomes(done.out)["settings"][1]
    assert outcomes(done.out)["embedded engine"][0] == "ok"


def test_an_embedded_model_is_not_downloaded(kronos, monkeypatch):
    source = Source("some/model", "big.gguf", download_bytes=2_500_000_000)
    weights = embedded.Weights("big", "local:some/model", 8192, (), source)
    monkeypatch.setattr(embedded, "choose", lambda *_: weights)
    monkeypatch.setattr(embedded, "start", lambda *_: pytest.fail("it would be downloaded"))

    done = kronos("doctor")

    outcome, detail = outcomes(done.out)["model local"]
    assert (done.status, outcome, "2,500 MB" in detail) == (0, "skipped", True)
