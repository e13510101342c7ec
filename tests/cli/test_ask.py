import json
import re
import socket

import pytest

from kronos_council.council.council import Council
from tests.cli.helpers import events_in


def prompts(server):
    return json.dumps([call["request"]["messages"] for call in server.calls()])


def test_a_pipe_gets_one_plain_line_to_a_turn_between_two_labels(kronos, models):
    done = kronos("ask", "Should", "we", "ship", "[red]it?")

    lines = done.out.splitlines()
    assert done.status == 0
    assert lines[0] == "⚡ unverified: Should we ship [red]it?"
    assert sum(line.startswith("📜 Olddoc · skeptic: ") for line in lines) == 3
    assert lines[lines.index("Verdict") + 1].startswith("⚡ unverified: A model's opinion")
    assert lines[-3] == "Models: gpt-5.4-mini"
    assert re.fullmatch(r"[\d,]+ tokens · \$0\.\d{4} · [\d.]+ s", lines[-2])
    assert kronos("show", lines[-1].removeprefix("Debate ")).out == done.out


def test_json_is_only_events_and_follows_the_options(kronos, models):
    options = "--rounds 2 --order in-turn --language ko --panel pre-mortem --chair-model judge"
    done = kronos("ask", "monorepo", "--json", *options.split())

    convened, *_, verdict = events_in(done.out)
    assert (done.status, done.err) == (0, "")
    assert (convened["rounds"], convened["order"], convened["language"]) == (2, "in-turn", "ko")
    assert "livewire" not in verdict["models"]
    assert (verdict["verified"], verdict["models"]["kronos"]) == (False, "judge")


@pytest.mark.parametrize("words", [[], ["-"]])
def test_the_topic_may_come_on_standard_input(kronos, models, words):
    done = kronos("ask", *words, "--json", stdin="\ufeff모노레포로 갈까요?\r\n".encode())

    convened = events_in(done.out)[0]
    assert (convened["topic"], convened["order"]) == ("모노레포로 갈까요?", "overlap")


def test_files_come_from_paths_and_standard_input(kronos, models, tmp_path):
    (plan := tmp_path / "plan.md").write_text("The plan is zebra.")

    done = kronos("ask", "Merge?", "--file", plan, "--file", "-", "--json", stdin=b"+ okapi")

    assert events_in(done.out)[0]["attachments"] == ["plan.md", "stdin"]
    assert "zebra" in prompts(models) and "okapi" in prompts(models)


def test_a_package_brings_verified_exhibits_to_an_unverified_debate(kronos, models, shelf):
    done = kronos("ask", "Is shelf.Shelf.pile fine?", "--package", "shelf")

    assert "deprecated (✅ from the source): `shelf.Shelf.pile`" in done.out
    assert "Verdict\n⚡ unverified" in done.out


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        ([], b" \n", "topic is empty"),
        ([], b"x" * 4001, "4,001 characters"),
        ([], b"x" * 200_000, "Standard input holds over"),
        ([], b"caf\xe9", "not UTF-8"),
        (["caf\udce9"], b"", "not UTF-8"),
        (["--file", "-"], b"text", "read once"),
        (["Merge?", "--file", "-"], b"x" * 5_000_001, "Standard input holds over"),
        (["Merge?", "--file", "missing.txt"], b"", "Cannot read missing.txt"),
        (["Merge?", "--rounds", "many"], b"", "--rounds"),
        (["Merge?", "--rounds", "0"], b"", "rounds"),
        (["Merge?", "--order", "random"], b"", "in-turn"),
        (["Merge?", "--modle", "x"], b"", "--model"),
        (["Merge?", "--follow-up", "abc"], b"", "abc"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named_and_ends_the_json(kronos, monkeypatch, arguments, stdin, cause):
    monkeypatch.setenv("KRONOS_MODEL", "never-called")
    monkeypatch.setenv("KRONOS_BASE_URL", "https://never-called.invalid/v1")

    done = kronos("ask", "--json", *arguments, stdin=stdin)

    (ending,) = events_in(done.out)
    assert (done.status, ending["type"]) == (2, "adjourned")
    assert cause in ending["reason"] and cause in done.err


def test_a_refusal_ends_the_json_with_status_3(kronos, models, monkeypatch):
    monkeypatch.setenv("KRONOS_DAILY_USD", "0.001")

    done = kronos("ask", "Merge?", "--json")

    assert (done.status, [event["code"] for event in events_in(done.out)]) == (3, ["daily_usd"])
    assert models.stats()["calls"] == 0


def test_a_failed_chair_is_resumed_by_the_hint_for_its_own_calls_alone(kronos, models):
    failed = kronos("ask", "Merge?", "--rounds", "1", "--chair-model", "fault-401")
    calls = models.stats()["calls"]

    hint = re.search(r"kronos (resume \w+)", failed.err)[1]
    resumed = kronos(*hint.split(), "--chair-model", "judge", "--json")

    assert (failed.status, resumed.status) == (4, 0)
    assert "answered 401" in failed.err
    assert events_in(resumed.out)[-1]["models"]["kronos"] == "judge"
    assert models.stats()["calls"] == calls + 2


def test_the_hint_repeats_the_flags_that_resuming_needs(kronos, simulator, tmp_path):
    (config := tmp_path / "my settings.toml").touch()
    url = simulator().url

    failed = kronos("--config", config, "ask", "Merge?", "-m", "fault-401", "--base-url", url)

    assert failed.err.endswith(f" --config '{config}' --base-url {url}\n")


def test_a_follow_up_takes_the_start_of_an_id(kronos, models):
    first = events_in(kronos("ask", "Merge?", "--json").out)[0]["id"]

    second = kronos("ask", "And on Friday?", "--follow-up", first[:6].upper(), "--json")

    assert events_in(second.out)[0]["follows"] == first


def test_a_dry_run_gives_the_worst_case_and_calls_nothing(kronos, models):
    estimate, ending = events_in(kronos("ask", "Merge?", "--dry-run", "--json").out)

    assert (estimate["calls"], ending["type"], ending["code"]) == (11, "adjourned", "dry_run")
    assert f"Worst case: ${estimate['worst_usd']:.4f}" in kronos("ask", "Merge?", "--dry-run").out
    assert models.stats()["calls"] == 0


def test_an_unstored_debate_offers_no_id_but_is_counted(kronos, models):
    assert kronos("ask", "Merge?", "--no-store").out.endswith("This debate was not stored.\n")
    assert kronos("history").out == ""
    assert json.loads(kronos("usage", "--json").out)["today"]["spent_usd"] > 0


@pytest.mark.parametrize(
    "command", ["--config {} ask Merge? --json", "ask Merge? --json --config {}"]
)
def test_config_goes_before_or_after_the_command(kronos, models, tmp_path, command):
    (config := tmp_path / "mine.toml").write_text("rounds = 1")

    done = kronos(*(word.format(config) for word in command.split()))

    assert events_in(done.out)[0]["rounds"] == 1


def test_a_bug_shows_its_place_but_not_its_message(kronos, models, monkeypatch):
    async def broken(*_, **__):
        raise ValueError("sk-secret")

    monkeypatch.setattr(Council, "start", broken)

    done = kronos("ask", "Merge?", "--json")

    assert (done.status, events_in(done.out)[-1]["type"]) == (4, "adjourned")
    assert "ValueError at cli" in done.err
    assert "sk-secret" not in done.out + done.err


@pytest.mark.parametrize(
    ("line", "topic", "files"),
    [
        ("Merge? -f a.py b.py docs", "Merge?", ["a.py", "b.py", "docs/c.md"]),
        ("-f a.py b.py Merge?", "Merge?", ["a.py", "b.py"]),
        ("Merge? --file=*.py", "Merge?", ["a.py", "b.py"]),
        ("-f a.py docs are stale?", "docs are stale?", ["a.py"]),
        ("Is b.py slow? -f a.py", "Is b.py slow?", ["a.py"]),
    ],
)
def test_every_file_that_a_pattern_gives_is_attached(
    kronos, models, tmp_path, monkeypatch, line, topic, files
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docs").mkdir()
    for name in ("a.py", "b.py", "docs/c.md"):
        (tmp_path / name).write_text(f"# {name}")

    convened = events_in(kronos("ask", "--json", "--rounds=1", *line.split()).out)[0]

    assert (convened["topic"], convened["attachments"]) == (topic, files)


def test_what_a_folder_gave_is_listed_before_the_speech_and_by_a_dry_run(kronos, models, tmp_path):
    (folder := tmp_path / "plans").mkdir()
    (folder / "zebra.md").write_text("The plan.")

    assert "zebra.md" in kronos("ask", "Merge?", "-f", folder, "--dry-run").out
    assert models.stats()["calls"] == 0
    assert "zebra.md" in kronos("ask", "Merge?", "-f", folder).out.partition("Round 1")[0]


def test_a_pipe_gives_the_asker_the_floor_through_resume(kronos, models):
    first = kronos("ask", "Merge?", "--join", "--rounds", "2")
    hint = re.search(r"kronos (resume \w+ --remark)", first.err)[1]

    second = kronos(*hint.split(), "We have two okapis.")

    assert (first.status, second.status) == (0, 0)
    assert "You have the floor" in first.out and "Verdict" not in first.out
    assert re.search(r"🙋 .*: We have two okapis.\n.*Verdict", second.out, re.S)
    assert "okapis" in prompts(models)


def test_what_a_parent_program_sends_unread_is_named_in_the_json(kronos, models):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(b"+ okapi")
        debate, (estimate, _) = (
            events_in(kronos("ask", "Merge?", "--json", flag, stdin=theirs.makefile("rb")).out)
            for flag in ("--rounds=1", "--dry-run")
        )
    assert [event["type"] for event in debate[-2:]] == ["notice", "verdict"]
    assert "NOT read" in debate[-2]["text"] and "NOT read" in estimate["notices"][0]
