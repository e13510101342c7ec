import pytest


@pytest.fixture(autouse=True)
def nothing_known_of_reasoning(home, monkeypatch):
    monkeypatch.delenv("KRONOS_REASONING_TOKENS")
