"""Settings and panels, as users write them."""

import pytest

from kronos_council import BadInput, Council

PANEL = """
[[seats]]
name = "Ada"
role = "builder"
stance = "Argue for building it."
colour = "teal"

[[seats]]
name = { en = "Bo", ko = "보" }
role = "buyer"
stance = "Argue for buying it."
model = "ollama:llama3"
"""


@pytest.fixture
def write(tmp_path):
    def to_file(content, name="file.toml"):
        (path := tmp_path / name).write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return path

    return to_file


def test_a_flag_beats_the_environment_which_beats_the_file(write, monkeypatch):
    config = write("rounds = 1\ndaily_usd = 1\nmonthly_usd = 1")
    monkeypatch.setenv("KRONOS_ROUNDS", "2")
    monkeypatch.setenv("KRONOS_DAILY_USD", " 2 ")
    council = Council(config=config, rounds=4)
    settings, sources = council.settings, council.configuration.sources
    assert (settings.rounds, settings.daily_usd, settings.monthly_usd) == (4, 2, 1)
    assert (sources["daily_usd"], sources["monthly_usd"]) == ("KRONOS_DAILY_USD", str(config))


def test_the_working_folder_is_never_read(write, tmp_path, monkeypatch):
    for name in ("config.toml", "kronos.toml", ".env"):
        write('base_url = "http://127.0.0.1:9"\nKRONOS_ROUNDS=1', name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("KRONOS_CONFIG")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    assert set(Council().configuration.sources) == {"home", "reasoning_tokens"}  # the tests' own


def test_settings_as_people_save_them(write):
    settings = Council(config=write('\ufeffDaily-USD\xa0= "2.5"\rOrder = " In_Turn "\r\n')).settings
    assert (settings.daily_usd, settings.order) == (2.5, "in-turn")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("daily_uds = 1", "'daily_uds'. Did you mean 'daily_usd'"),
        ("daily_usd = -1", "'daily_usd'.*greater than or equal to 0"),
        ("daily_usd = nan", "'daily_usd'"),
        ('[seat_models]\nolddoc = " "', "'seat_models.olddoc'"),
        ("rounds = 11", "'rounds'.*10"),
        ("rounds = 1\nRounds = 2", "twice"),
        ("model = openai", "not valid TOML.*line 1"),
        ('base_url = "localhost:8000"', "http://"),
        ('base_url = "http://me:hunter2@host/v1"', "no user name"),
        ("[prices.mine]\ninput = 1\nouptut = 2", "Did you mean 'output'"),
        ('panel = "premortem"', "Did you mean 'pre-mortem'"),
        ("rounds = 2".encode("utf-16"), "UTF-8"),
        pytest.param("a = " + "[" * 5000, "nested|not valid", id="deep"),
        pytest.param("#" * 100_001, "100,000 bytes", id="large"),
    ],
)
def test_a_mistake_in_the_settings_is_named(write, content, message):
    with pytest.raises(BadInput, match=message) as raised:
        Council(config=write(content))
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("name", ["DAILY_UDS", "DAILY_BUDGET", "DAILY_USD_LIMIT"])
def test_a_misspelt_variable_does_not_pass_for_a_budget(name, monkeypatch):
    monkeypatch.setenv(f"KRONOS_{name}", "1")
    with pytest.raises(BadInput, match="Did you mean KRONOS_DAILY_"):
        Council()


async def test_a_panel_file_gives_each_seat_its_model(write):
    messy = "\ufeff" + PANEL.replace("\n", "\r\n").replace("name", "Name").replace("teal", " Teal")
    write(messy, "mine.toml")
    council = Council("ollama:mistral", config=write('panel = "mine.toml"'))
    assert council.panels.default == Council(panel=write(PANEL, "clean.toml")).panels.default
    models = (await council.estimate("Build or buy?")).models
    assert models == {"ada": "ollama:mistral", "bo": "ollama:llama3", "kronos": "ollama:mistral"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('stance = "Argue for buying', 'stanse = "', r"'seats\[2\].stanse'. Did you mean 'stance'"),
        ('role = "builder"', "", r"'seats\[1\].role' is missing"),
        ("colour", "color", "Did you mean 'colour'"),
        ("teal", "tael", "Did you mean 'teal'"),
        ('"Ada"', '"bo"', "'bo' is taken"),
        ('"Ada"', '"Kronos"', "'kronos' is taken"),
        ('"Ada"', '"✅ Ada"', "kept for verdicts"),
        ('"Ada"', "3", r"'seats\[1\].name'"),
        ("[[seats]]", "[[seat]]", "Did you mean 'seats'"),
        (PANEL, PANEL * 5, "2 to 8, not 10"),
    ],
)
def test_a_mistake_in_a_panel_is_named_by_key(write, old, new, message):
    with pytest.raises(BadInput, match=message):
        Council(panel=write(PANEL.replace(old, new)))


def test_the_shipped_panels():
    assert list(Council().panels.by_name()) == ["council", "design-review", "pre-mortem"]
