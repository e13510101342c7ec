"""The six shipped cases, and what the rule does when their evidence or claims are edited."""

import json
import re
import shutil
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from kronos_council.core.bubbles import dwell
from kronos_council.core.errors import BadInput
from kronos_council.core.events import parse_event
from kronos_council.council.checks import case_events, case_list, case_packages, match_case
from kronos_council.evidence.cases.case_folder import SHIPPED, CaseFolder
from kronos_council.evidence.cases.playback import play
from kronos_council.evidence.cases.values import meaning

IDS = ["pydantic", "openai", "transformers", "timeout", "css", "langchain"]
HANGUL = re.compile("[가-힣]")


def outcomes(verdict):
    return " ".join(claim.outcome for claim in verdict.claims)


@pytest.mark.parametrize(
    ("case_id", "answer", "expected", "overrode", "consensus"),
    [
        ("pydantic", "BaseModel.model_dump", "upheld overridden overridden", True, False),
        ("openai", "client.chat.completions.create", "upheld dropped upheld", False, False),
        ("transformers", "max_new_tokens", "upheld overridden upheld", False, False),
        ("timeout", "5 s", "dropped upheld upheld", False, False),
        ("css", "flexbox", "upheld upheld upheld", False, True),
        ("langchain", "prompt | llm", "upheld dropped overridden", True, False),
    ],
)
@pytest.mark.parametrize("language", ["en", "ko"])
def test_shipped_verdicts(case_id, answer, expected, overrode, consensus, language):
    verdict = case_events(case_id, language)[-1]
    assert verdict.verified and f"`{answer}`" in verdict.ruling
    assert outcomes(verdict) == expected
    assert (verdict.overrode_majority, verdict.consensus) == (overrode, consensus)
    assert verdict.usage.cost_usd == 0
    for claim in verdict.claims:
        cited = claim.evidence[0]
        assert cited.file and cited.excerpt and re.fullmatch("[0-9a-f]{64}", cited.sha256)
        assert cited.released <= verdict.read_on


def test_max_length_is_not_called_deprecated():
    verdict = case_events("transformers", "en")[-1]
    assert "`max_length` remains for backward compatibility" in verdict.rationale
    assert "deprecated" not in verdict.model_dump_json()


@pytest.mark.parametrize("case_id", IDS)
@pytest.mark.parametrize("language", ["en", "ko"])
def test_a_case_is_a_whole_debate_of_about_a_minute(case_id, language):
    events = case_events(case_id, language, "abc")
    shape = " ".join(event.type for event in events)
    turn = "thinking (said )+turn "
    assert re.fullmatch(f"convened (round ({turn}){{3}}){{2,3}}(finding )*thinking verdict", shape)
    assert (events[0].id, events[0].kind, events[-2].seat) == ("abc", "case", "kronos")
    said = [event for event in events if event.type == "said"]
    assert {one.seat for one in said} == {seat.id for seat in events[0].seats}
    assert all(one.dwell == dwell(one.text) and one.text.count("`") % 2 == 0 for one in said)
    assert 40 < sum(one.dwell for one in said) < 75
    texts = [one.text for one in said] + [events[-1].ruling, events[-1].rationale]
    assert {bool(HANGUL.search(text)) for text in texts} == {language == "ko"}
    assert [parse_event(event.model_dump_json()) for event in events] == events


def test_another_language_is_staged_in_english():
    assert case_events("css", "de") == case_events("css", "en")
    assert case_list("de") == case_list("en")
    assert case_events("css", "ko-KR") == case_events("css", "ko")


def test_same_bytes_in_every_process_with_nothing_heavy_loaded():
    program = (
        "import sys\n"
        "from kronos_council.council.checks import case_events, case_list\n"
        "for card in case_list():\n"
        "    print(*(event.model_dump_json() for event in case_events(card.id)), sep='\\n')\n"
        "assert not {'tree_sitter', 'unearth', 'httpx2', 'sqlalchemy'} & set(sys.modules)\n"
    )
    printed = subprocess.check_output([sys.executable, "-X", "utf8", "-c", program]).decode()
    here = [event.model_dump_json() for case_id in IDS for event in case_events(case_id)]
    assert printed.splitlines() == here


def test_the_list_and_its_packages():
    assert [card.id for card in case_list("ko")] == IDS
    assert case_packages() == {
        *("pydantic", "openai", "transformers", "httpx", "requests"),
        *("langchain", "langchain-classic"),
    }


@pytest.mark.parametrize("language", ["en", "ko"])
def test_a_topic_is_a_case_only_by_id_or_exact_question(language):
    for card in case_list(language):
        typed = unicodedata.normalize("NFD", card.question.upper().replace(" ", "  "))
        assert match_case(f"\ufeff {typed}\r\n") == match_case(f" {card.id.title()} ") == card.id
        for near in (card.question[:-1], f"{card.question} Why?", f"{card.id}?", card.id[:-1]):
            assert match_case(near) is None


def test_an_unknown_id_gets_a_suggestion():
    with pytest.raises(BadInput, match=r"no case 'pydantc'\. Did you mean 'pydantic'"):
        case_events("pydantc")
    with pytest.raises(BadInput, match="Choose from: css, langchain"):
        case_events("../words")


def test_shipped_evidence_names_no_address():
    for case_id in IDS:
        text = (SHIPPED.folder / f"{case_id}.json").read_text("utf-8")
        assert "://" not in re.sub("“.*”", "", text)  # a quoted warning may link to its own docs


class Copy:
    """The shipped cases in a folder where a test can edit them."""

    def __init__(self, folder):
        self.folder = shutil.copytree(SHIPPED.folder, folder)

    def replace(self, file, old, new, count=-1):
        text = (self.folder / file).read_text("utf-8")
        assert old in text
        (self.folder / file).write_text(text.replace(old, new, count), "utf-8")

    def edit(self, case_id, key_start, change):
        path = self.folder / f"{case_id}.json"
        snapshot = json.loads(path.read_bytes())
        (reading,) = (r for key, r in snapshot["readings"].items() if key.startswith(key_start))
        change(reading)
        path.write_text(json.dumps(snapshot))

    def set_status(self, case_id, key_start, status):
        self.edit(case_id, key_start, lambda reading: reading["checked"].update(status=status))

    def verdict(self, case_id):
        return play(CaseFolder(self.folder), case_id, "en")[-1]


@pytest.fixture
def copy(tmp_path):
    return Copy(tmp_path / "cases")


def test_the_majority_wins_when_the_evidence_is_on_its_side(copy):
    copy.set_status("pydantic", "pydantic newest: BaseModel.dict", "current")
    copy.set_status("pydantic", "pydantic newest: BaseModel.model_dump", "absent")
    verdict = copy.verdict("pydantic")
    assert verdict.ruling == "`BaseModel.dict`, according to pydantic 1.10.13."
    assert outcomes(verdict) == "dropped upheld upheld" and not verdict.overrode_majority


def test_of_living_claims_the_higher_version_wins_whatever_the_dates(copy):
    copy.set_status("pydantic", "pydantic newest: BaseModel.dict", "current")
    copy.edit("pydantic", "pydantic 1.10.13", lambda r: r["release"].update(released="2099-01-01"))
    assert outcomes(copy.verdict("pydantic")) == "upheld overridden overridden"


@pytest.mark.parametrize(
    ("released", "expected"),
    [
        ("2099-01-01", "overridden upheld dropped"),
        ("2001-01-01", "upheld overridden overridden"),
        (None, "upheld upheld dropped"),
    ],
)
def test_between_packages_the_date_decides_if_there_is_one(copy, released, expected):
    copy.set_status("langchain", "langchain newest", "current")
    copy.edit("langchain", "langchain 0.0.200", lambda r: r["release"].update(released=released))
    assert outcomes(copy.verdict("langchain")) == expected


@pytest.mark.parametrize("status", ["unknown", "absent", "deprecated"])
def test_with_no_living_claim_nothing_is_verified(copy, status):
    copy.set_status("pydantic", "pydantic newest: BaseModel.model_dump", status)
    assert copy.verdict("pydantic").label == "inconclusive"


def test_an_old_release_cannot_win_once_the_newest_says_otherwise(copy):
    excerpt = "DEFAULT_TIMEOUT_CONFIG = Timeout(timeout=30.0)"
    copy.edit("timeout", "httpx newest", lambda r: r["places"][0].update(excerpt=excerpt))
    verdict = copy.verdict("timeout")
    assert not verdict.verified and "timeout=30.0" in verdict.rationale

    copy.replace("timeout.toml", 'value = "5 s"', 'value = "0.5 min"')
    verdict = copy.verdict("timeout")
    assert "`0.5 min`" in verdict.ruling and outcomes(verdict) == "dropped upheld overridden"


def test_five_milliseconds_are_not_five_seconds(copy):
    copy.replace("timeout.toml", 'value = "5000 ms"', 'value = "5 ms"')
    verdict = copy.verdict("timeout")
    assert outcomes(verdict) == "dropped upheld dropped"
    assert "does not give `5 ms`" in verdict.claims[2].reason


def test_a_feature_that_is_not_widely_available_leaves_the_consensus(copy):
    copy.replace("css.json", r"grid.status.baseline = \"high\"", r"grid.status.baseline = \"low\"")
    verdict = copy.verdict("css")
    assert outcomes(verdict) == "dropped upheld upheld" and "grid" not in verdict.ruling


def test_a_claim_cannot_borrow_evidence_that_was_read_for_another(copy):
    copy.replace("css.toml", 'value = "grid"', 'value = "float"')
    assert outcomes(copy.verdict("css")) == "dropped upheld upheld"
    copy.replace("pydantic.toml", "model_dump", "to_dict")
    assert not copy.verdict("pydantic").verified


@pytest.mark.parametrize("case_id", IDS)
def test_without_its_evidence_a_case_has_no_verdict(copy, case_id):
    (copy.folder / f"{case_id}.json").unlink()
    assert not copy.verdict(case_id).verified


@pytest.mark.parametrize(
    ("case_id", "old", "new", "complaint"),
    [
        ("pydantic", 'value = "BaseModel.model_dump"', 'value = "vars"', "same name"),
        ("timeout", "?P<value>", "", "group named value"),
        ("css", "position = 5", 'position = 5\nruling = "grid"', "ruling"),
    ],
)
def test_a_case_file_cannot_hold_a_verdict_or_an_untied_value(copy, case_id, old, new, complaint):
    copy.replace(f"{case_id}.toml", old, new)
    with pytest.raises(ValidationError, match=complaint):
        copy.verdict(case_id)


@given(st.integers(1, 10**9))
def test_durations_are_compared_by_meaning(seconds):
    same = (f"{seconds}s", f"{seconds}.0 seconds", f"{seconds * 1000} ms", f"{seconds}초")
    assert {meaning(one) for one in same} == {meaning(str(seconds), "s")}
    others = (f"{seconds} ms", f"{seconds} min", f"{seconds} px", f"{seconds}", "None")
    assert meaning(f"{seconds} s") not in map(meaning, others)


def test_names_are_compared_without_their_dressing_but_with_their_case():
    assert meaning("`prompt|llm`") == meaning("prompt | llm")
    assert meaning("BaseModel.dict()") == meaning("BaseModel.dict") != meaning("BaseModel.Dict")
