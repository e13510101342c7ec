import pytest

from kronos_council.core.debate_setup import DebateSetup
from kronos_council.core.events import parse_event
from tests.records import samples


@pytest.mark.parametrize(
    ("parse", "stored"),
    [(parse_event, samples.convened("a")), (DebateSetup.model_validate_json, samples.setup())],
    ids=["event", "setup"],
)
def test_a_topic_that_was_read_back_does_not_stay_in_memory(parse, stored):
    line = stored.model_copy(update={"topic": "Is this plan sound?"}).model_dump_json()
    assert parse(line).topic is not parse(line).topic  # A cache would give the same object.
