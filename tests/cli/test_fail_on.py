import json
import os

import pytest

from tests.support.debates import RULING
from tests.support.provider import delta, normal, provider, usage


def concern(severity):
    return {"severity": severity, "text": "Zero passes.", "fix": "Use >.", "quote": "x >= 0"}


@pytest.mark.parametrize(
    ("decision", "severity", "statuses"),
    [
        ("yes", "minor", [0, 0, 0]),
        ("conditional", "major", [0, 0, 1]),
        ("conditional", "blocker", [0, 1, 1]),
        ("no", "minor", [1, 1, 1]),
        (None, "minor", [2, 0, 0]),
    ],
)
def test_each_level_fails_on_all_that_the_one_before_does(kronos, decision, severity, statuses):
    ruling = RULING | {"decision": decision, "concerns": [concern(severity)], "answer": "Fix it."}

    def answer(call):
        verdict = [delta(content=json.dumps(ruling)), delta("stop"), usage()]
        return verdict if call.is_chair else normal(call)

    with provider(answer) as model:
        line = ["ask", "Merge?", "-f", "-", "-m", "gpt-5.4-mini", "--base-url", model.url]
        runs = [
            kronos(*line, "--rounds=1", "--fail-on", level, stdin=b"+ if x >= 0:")
            for level in ("no", "blocker", "Major")
        ]

    assert [run.status for run in runs] == statuses
    assert all(("--fail-on" in run.err) == bool(run.status) for run in runs)
    assert all("stdin:1" in run.out for run in runs)
    assert (runs[0].out.index("Zero passes.") < runs[0].out.index("Fix it.")) == (
        severity != "minor"
    )


def test_a_pass_that_no_concern_could_have_failed_says_so(kronos):
    verdict = [delta(content=json.dumps(RULING | {"decision": "yes"})), delta("stop"), usage()]
    with provider(lambda call: verdict if call.is_chair else normal(call)) as model:
        line = ["ask", "Merge?", "-f", "-", "-m", "llama3:8b", "--base-url", model.url]
        run = kronos(*line, "--rounds=1", "--fail-on=blocker", stdin=b"+ if x >= 0:")
    assert run.status == 0 and "only its decision was judged" in run.err


@pytest.mark.parametrize(
    ("name", "ruling", "decision", "status"),
    [
        ("llama3:8b", "You should not merge it.", "yes", 2),
        ("llama3:8b", "머지하지 마세요.", "yes", 2),
        ("llama3:8b", "You should not merge it.", "no", 1),
        ("llama3:8b", "You should note the risk and merge.", "yes", 0),
        ("gpt-5.4-mini", "You should not wait any longer.", "yes", 0),
    ],
)
def test_a_small_models_yes_does_not_pass_beside_its_advice_against(
    kronos, name, ruling, decision, status
):
    fields = json.dumps(RULING | {"ruling": ruling, "decision": decision})
    verdict = [delta(content=fields), delta("stop"), usage()]
    with provider(lambda call: verdict if call.is_chair else normal(call)) as model:
        line = ["ask", "Should we merge it?", "-m", name, "--base-url", model.url]
        assert kronos(*line, "--rounds=1", "--fail-on=no").status == status


def test_a_debate_that_only_waits_does_not_pass(kronos, models):
    assert kronos("ask", "Merge?", "--join", "--fail-on", "major").status == 2
    assert "no|blocker|major" in kronos("ask", "Merge?", "--fail-on", "minor").err


@pytest.mark.parametrize(
    ("files", "sent_at", "status", "is_debated"),
    [(0, 0, 2, False), (0, None, 2, False), (1, 0, 2, False), (1, 1, 2, True), (1, None, 0, True)],
    ids=["diff", "diff to come", "diff beside a file", "late diff", "idle pipe beside a file"],
)
def test_a_diff_that_was_not_read_never_passes(
    kronos, tmp_path, files, sent_at, status, is_debated
):
    (notes := tmp_path / "notes.md").write_text("Keep it small.")
    reading, writing = os.pipe()

    def answer(call):
        if call.number == sent_at:
            os.write(writing, b"+ okapi")
        verdict = [delta(content=json.dumps(RULING | {"decision": "yes"})), delta("stop"), usage()]
        return verdict if call.is_chair else normal(call)

    if sent_at == 0:
        os.write(writing, b"+ okapi")
    with provider(answer) as model, os.fdopen(reading, "rb") as pipe, os.fdopen(writing, "wb"):
        line = ["ask", "Merge?", "-m", "gpt-5.4-mini", "--base-url", model.url, "--rounds=1"]
        run = kronos(*line, "--json", "--fail-on=major", *["-f", notes] * files, stdin=pipe)

    assert (run.status, bool(model.calls)) == (status, is_debated)
    assert ("--file -" in run.out) == bool(status)
    assert json.loads(run.out.splitlines()[-1])["type"] == (
        "verdict" if is_debated else "adjourned"
    )


def test_an_empty_diff_does_not_pass(kronos, models):
    assert kronos("ask", "Merge?", "-f", "-", "--fail-on", "major", stdin=b"\n").status == 2


@pytest.mark.parametrize(("fields", "status"), [({}, 2), ({"concerns": []}, 0)])
def test_no_concerns_pass_only_if_the_chair_looked_for_them(kronos, fields, status):
    verdict = [delta(content=json.dumps(RULING | fields)), delta("stop"), usage()]
    with provider(lambda call: verdict if call.is_chair else normal(call)) as model:
        line = ["ask", "Your thoughts?", "-f", "-", "-m", "gpt-5.4-mini", "--base-url", model.url]
        assert kronos(*line, "--rounds=1", "--fail-on=blocker", stdin=b"+ x").status == status
