import pytest

from kronos_council.cli.arguments import COMMANDS
from kronos_council.cli.words import describe_progress
from kronos_council.core.events import Progress
from tests.cli.helpers import events_in
from tests.cli.reference import PAGE, fresh_page


def test_the_reference_is_not_stale():
    assert PAGE.read_text("utf-8") == fresh_page(), "Run: python -m tests.cli.reference"


@pytest.mark.parametrize(
    ("line", "english", "korean"),
    [
        (
            "aks",
            "no command 'aks'. Did you mean 'ask'?",
            "'aks' 명령은 없습니다. 혹시 'ask'인가요?",
        ),
        (
            "show --jsn 3f",
            "Did you mean '--json'? See `kronos show --help`",
            "--jsn 옵션은 없습니다",
        ),
        ("show", "ID is missing", "ID 인자가 빠졌습니다"),
        ("usage today", "'today' is one argument too many", "불필요한 인자"),
        ("history --before", "--before takes a value", "값이 필요합니다"),
        ("pause --lift=no", "--lift takes no value", "값을 붙이지 않습니다"),
        ("ask Why? --rounds 11", "less than or equal to 10", "'rounds': 10 이하여야 합니다."),
        ("usage --config none.toml", "No such file", "그런 파일이나 폴더가 없습니다"),
    ],
)
def test_a_mistake_is_told_in_the_reader_s_language(kronos, monkeypatch, line, english, korean):
    for locale, words in (("C.UTF-8", english), ("ko_KR.UTF-8", korean)):
        monkeypatch.setenv("LC_ALL", locale)
        done = kronos(*line.split())
        assert (done.status, done.out) == (2, "")
        assert words in done.err


def test_help_follows_the_locale_unless_a_language_is_chosen(kronos, monkeypatch):
    monkeypatch.setenv("LC_ALL", "ko_KR.UTF-8")

    assert all(kronos(name, "-h").out.startswith(f"사용법: kronos {name}") for name in COMMANDS)
    assert kronos("ask", "--help", "--language", "en").out.startswith("Usage: kronos ask")


def test_what_follows_two_dashes_is_never_an_option(kronos, models):
    done = kronos("ask", "Is", "--json", "--rounds=1", "--", "--force", "safe?")

    assert events_in(done.out)[0]["topic"] == "Is --force safe?"


def test_progress_is_told_in_what_is_known_of_it():
    download = Progress(step="download", done=625_000_000, total=2_500_000_000)

    assert describe_progress(download, "en") == "Downloading the model 25% · 625 / 2,500 MB"
    assert describe_progress(Progress(step="load"), "en") == "Loading the model"
