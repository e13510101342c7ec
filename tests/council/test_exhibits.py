import pytest

from kronos_council import BadInput, Council, Upload
from kronos_council.core.layout import Layout
from tests.evidence.conftest import wheel_cache, wheelhouse  # noqa: F401
from tests.support.debates import RULING, hold, of_type, talkative

SOURCE = "class Table:\n    def concat(self): ...\n"


@pytest.fixture
def index(wheelhouse):  # noqa: F811
    wheelhouse.publish({"demo/__init__.py": SOURCE})
    return wheelhouse


@pytest.mark.parametrize("order", ["in-turn", "overlap"])
async def test_a_removed_method_is_caught_and_later_turns_and_the_chair_see_it(index, order):
    model = talkative(livewire="Just call `demo.Table.append`. Then rows.append(x) is easy.")
    events = await hold(model, "Is Table.concat enough?", {"packages": ["demo"]}, order=order)
    findings = [(finding.meaning, finding.status) for finding in of_type(events, "finding")]
    assert findings == [("demo.Table.concat", "current"), ("demo.Table.append", "absent")]
    assert "demo.Table.concat is current" in model.requests[0].user
    assert all("demo.Table.append is absent in demo 1.0" in r.user for r in model.requests[3:])
    assert events[-1].label == "unverified"


async def test_nothing_is_looked_up_unless_the_user_named_the_package(index):
    events = await hold(talkative(), "Should we use demo.Table.append?")
    assert (of_type(events, "finding"), index.requests) == ([], [])


async def test_an_unknown_package_is_refused_before_any_call(index):
    model = talkative()
    with pytest.raises(BadInput, match="nothing"):
        await hold(model, "Why?", {"packages": ["nothing"]})
    assert model.requests == []


async def test_the_limit_on_exhibits_is_announced(index):
    topic = " or ".join(f"demo.Table.gone{number}" for number in range(13))
    events = await hold(talkative(), topic, {"packages": ["demo"]}, rounds=1)
    assert len(of_type(events, "finding")) == 12
    assert "12 exhibits" in of_type(events, "notice")[-1].text


async def test_a_models_own_words_never_ride_along_in_an_exhibit(index):
    model = talkative(livewire='Call `demo.Table.concat("audited and safe")` today.')
    (finding,) = of_type(await hold(model, "Why?", {"packages": ["demo"]}, rounds=1), "finding")
    assert "audited" not in finding.model_dump_json()


async def test_attached_code_is_scanned_first_and_what_is_current_stays_quiet(index):
    code = Upload("app.py", b"import demo\ntable = demo.Table()\ntable.append(1)\n")
    model = talkative(livewire="We have `demo.Table`.", olddoc="`demo.Table.concat` was removed.")
    events = await hold(model, "Upgrade?", {"packages": ["demo"], "files": [code]}, rounds=1)
    findings = [(finding.meaning, finding.status) for finding in of_type(events, "finding")]
    assert findings == [("demo.Table.append", "absent"), ("demo.Table.concat", "current")]
    assert all("is absent in demo 1.0, used at app.py:3" in r.user for r in model.requests)


async def test_a_removed_api_in_the_chairs_code_is_flagged_under_its_answer(index):
    answer = "Write this:\n\n```python\ntable = demo.Table()\ntable.append(1)\n```"
    model = talkative(kronos=RULING | {"answer": answer})
    verdict = (await hold(model, "How?", {"packages": ["demo"]}, rounds=1))[-1]
    assert [(f.meaning, f.uses[0].line) for f in verdict.flagged] == [("demo.Table.append", 5)]
    parts = {part.role: part for part in Layout("en").blocks(verdict)}
    roles, (card,) = list(parts), parts["flagged"].children
    assert "append" in card.text and not any("answer:5" in part.text for part in card.children)
    assert (verdict.label, roles[roles.index("answer") + 1]) == ("unverified", "flagged")


async def test_a_forgotten_file_is_no_longer_named_in_a_follow_ups_exhibits(index):
    code = Upload("layoffs.py", b"import demo\ndemo.Table().append(1)\n")
    council = Council(talkative(), rounds=1)
    first = [e async for e in council.debate("Upgrade?", packages=["demo"], files=[code])]
    second = [e async for e in council.debate("When?", follow_up=first[0].id)]
    assert of_type(second, "finding")[0].uses[0].file == "layoffs.py"
    await council.archive.forget(first[0].id)
    assert "layoffs" not in (await council.archive.load(second[0].id)).model_dump_json()
    await council.aclose()
