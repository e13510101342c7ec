import pytest
from hypothesis import given
from hypothesis import strategies as st

from kronos_council.core.bubbles import Bubbler, bubbles_of, dwell, paced, sentences, width

WORDS = [
    "cost",
    "Risk",
    "3.11",
    "model.dict(),",
    "e.g.",
    "ends.",
    "Why?",
    "비용이",
    "큽니다.",
    "a" * 200,
]


@pytest.mark.parametrize(
    ("text", "seconds"), [("Yes.", 2.4), ("a" * 100, 5.0), ("가" * 50, 5.0), ("a" * 500, 7.2)]
)
def test_dwell_follows_display_width(text, seconds):
    assert dwell(text) == seconds


def test_versions_calls_and_abbreviations_stay_in_one_bubble():
    sentence = "Use Python 3.11 and model.dict(), e.g. in tests."
    assert bubbles_of(sentence, "en") == [sentence]


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        (
            "en",
            "Dr. Kim vs. the U.S. team. |It costs $3.5M. |Really?! |Yes... maybe. |So do I. |Go.",
        ),
        ("en", 'He said "Stop. Now." |Then (he left. Fast) `a. b` broke. |pandas too. |No. |Why?'),
        ("en", "Logs, traces, etc. are kept. |Use `x`. |`y` is gone, etc. |Ship an open `a. b"),
        ("ko", "비용이 큽니다. |그래요? |네.|좋아요"),
        ("ja", "高い。|しかし「そうだ。いや」と言った。"),
        ("de", "Am 3. Mai geht es. |Gut."),
    ],
)
def test_where_sentences_end(language, marked):
    assert sentences(marked.replace("|", ""), language) == marked.split("|")


def test_short_sentences_merge_but_the_first_is_never_held_back():
    assert Bubbler().add("No.") == ["No."]
    assert bubbles_of("No. It fails. It costs. We wait.", "en") == [
        "No.",
        "It fails. It costs. We wait.",
    ]


def test_an_opening_quote_stays_with_its_sentence():
    assert bubbles_of("거기 살아요. '클래식'이면 영전인가요?", "ko")[0] == "거기 살아요."


def test_a_long_sentence_splits_at_a_clause():
    clause = "the team has " + "very " * 14 + "little time"
    assert bubbles_of(f"{clause}, {clause}.", "en") == [f"{clause},", f"{clause}."]


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=80))
def test_bubbles_lose_nothing_and_each_can_be_read_in_its_dwell(words):
    bubbles = bubbles_of(" ".join(words), "en")
    assert "".join(bubbles).replace(" ", "") == "".join(words)
    assert all(bubble and width(bubble) / 20 <= dwell(bubble) + 0.01 for bubble in bubbles)


@given(st.floats(2.4, 7.2), st.floats(0, 600))
def test_catch_up_starts_after_a_minute_and_is_gentle(seconds, queued):
    shown = paced(seconds, queued)
    assert max(2.4, seconds / 1.25) <= shown <= seconds
    assert (shown == seconds) is (queued <= 60 or seconds == 2.4)
