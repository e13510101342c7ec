import json
import shutil

import pytest

from tests.cli.helpers import events_in
from tests.evidence.conftest import wheel_cache, wheelhouse  # noqa: F401


@pytest.mark.parametrize(
    ("spellings", "statuses", "label", "exit_status"),
    [
        (["Shelf.stack"], ["current"], "verified", 0),
        (["Shelf.pile", "Shelf.stack"], ["deprecated", "current"], "verified", 1),
        (["shelf.weigh"], ["unknown"], "inconclusive", 1),
    ],
)
def test_check_gives_findings_then_the_verdict(
    kronos, shelf, spellings, statuses, label, exit_status
):
    done = kronos("check", "shelf", *spellings, "--json")

    *findings, verdict = events_in(done.out)
    assert [(found["spelling"], found["status"]) for found in findings] == [
        *zip(spellings, statuses, strict=True)
    ]
    assert (verdict["label"], done.status) == (label, exit_status)


def test_check_in_words_says_what_was_meant_and_where_it_was_read(kronos, shelf):
    out = kronos("check", shelf, "Shelf.pile").out

    assert out.startswith("✅ verified: Computed from published sources")
    assert "deprecated (✅ from the source): `Shelf.pile` (`shelf.Shelf.pile`)" in out
    assert "shelf/__init__.py:11" in out
    assert "✅" not in kronos("check", shelf, "shelf.weigh").out


def test_the_index_flag_outranks_the_setting(kronos, shelf):
    done = kronos("check", "shelf", "Shelf", "--index-url", "ftp://elsewhere", "--json")

    assert (done.status, events_in(done.out)[-1]["type"]) == (2, "adjourned")
    assert "ftp://elsewhere" in done.err


def test_every_listed_case_plays_to_a_verified_verdict_in_korean(kronos):
    cards = events_in(kronos("cases", "--json").out)

    assert len(cards) == 6
    for card in cards:
        done = kronos("cases", card["id"], "--language", "ko")
        before, after = done.out.split("\n판결\n")
        assert done.status == 0
        assert "⚡" not in done.out and not before.startswith("✅")
        assert after.startswith("✅ 검증됨") and "발언은 대본" in after


def test_a_mistyped_case_is_never_debated(kronos, models):
    done = kronos("cases", "pydantik")

    assert (done.status, models.stats()["calls"]) == (2, 0)
    assert "Did you mean 'pydantic'?" in done.err


def test_a_case_that_cannot_be_rechecked_does_not_pass(kronos, shelf, tmp_path):
    done = kronos("cases", "timeout", "--recheck")

    assert (done.status, done.out.split("\t")[:2]) == (4, ["timeout", "not checkable"])
    assert kronos("cases", "--save", tmp_path).status == 2


def test_a_scan_fails_only_for_what_is_proved_and_writes_sarif(kronos, shelf, tmp_path):
    (app := tmp_path / "my app.py").write_text("import shelf\nshelf.Shelf().stack()\n")
    done = kronos("scan", str(app), "--package", "shelf")
    assert done.status == 0 and "Not checked" in done.out

    app.write_text("import shelf\nshelf.Shelf().pile()\n")
    done = kronos("scan", str(app), "--package", "shelf", "--sarif", str(tmp_path / "out"))
    assert done.status == 1 and "my app.py:2" in done.out
    (result,) = json.loads((tmp_path / "out").read_text())["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"].endswith("my%20app.py")
    assert (result["level"], place["region"]["startLine"]) == ("warning", 2)


def test_a_refused_call_does_not_read_as_a_missing_name(kronos, wheelhouse):  # noqa: F811
    wheelhouse.publish({"demo/__init__.py": "def load(stream, loader): ..."})

    out = kronos("check", "demo", "demo.load(stream)", "demo.gone").out

    assert "`demo.gone` is absent; the call `demo.load(_)` is refused" in out
    assert "absent as called (✅ from the source): `demo.load(stream)`" in out


def test_a_scan_says_what_it_makes_of_a_silent_or_empty_pipe(spawn, tmp_path, monkeypatch):
    (tmp_path / "app.py").write_text("x = 1\n")
    monkeypatch.chdir(tmp_path)
    process = spawn("scan")

    assert b"Waiting for a diff" in process.stderr.readline()
    assert b"this whole folder is scanned" in process.communicate()[1]
    assert process.returncode == 0


def test_a_repeated_check_is_the_same_until_anything_that_it_rests_on_changes(
    kronos,
    wheelhouse,  # noqa: F811
    wheel_cache,  # noqa: F811
    monkeypatch,
):
    def said():
        done = kronos("check", "demo", "demo.Table.pile")
        return done.status, done.out

    wheelhouse.publish({"demo/__init__.py": "from base import Table"}, requires=["base"])
    wheelhouse.publish({"base/__init__.py": "class Table:\n  def pile(self): ..."}, "base")
    first = said()
    shutil.rmtree(wheel_cache / "wheels")
    assert said() == first and first[0] == 0 and not (wheel_cache / "wheels").exists()
    for file in (wheel_cache / "findings").iterdir():
        file.write_bytes(file.read_bytes().replace(b"current", b"damaged"))
    assert said() == first
    monkeypatch.setenv("KRONOS_LANGUAGE", "ko")
    assert "현행" in said()[1]
    wheelhouse.publish({"base/__init__.py": "class Table: ..."}, "base", "2.0")
    shutil.rmtree(wheel_cache / "listings")
    assert said()[0] == 1
