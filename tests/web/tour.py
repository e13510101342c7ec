"""A walk through every state of the page, for the accessibility audit and the screenshots."""

import asyncio
import json
import tomllib
from base64 import b64encode
from collections import Counter
from itertools import chain
from pathlib import Path

from playwright.sync_api import expect

from kronos_council.core.errors import ModelFailed
from kronos_council.core.model import Price, Traits
from tests.web.harness import first_run, pause, upload

SCRIPTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
PAYMENTS = """import gateway


def charge(order):
    for attempt in range(3):
        try:
            return gateway.charge(order.total)
        except gateway.Timeout:
            continue
    return None
"""
RELEASES = {
    "1.0": "def fetch(): ...\ndef get(): ...",
    "1.4": """
        import warnings
        def get(): ...
        def fetch():
            warnings.warn("fetch is deprecated. Use get instead.", DeprecationWarning)
    """,
    "2.0": "def get(): ...",
}


class Cast:
    """Says what the tour sets. It is no ScriptedModel, since that gets no second reading."""

    name, traits = "scripted", Traits(price=Price(0.75, 4.5))
    silent = None
    """A seat that says nothing for now."""

    def set(self, speeches, ruling, second_reading=None):
        self._speeches, self._turns = speeches, Counter()
        self._rulings = {"ruling": ruling, "second-reading": second_reading or ruling}

    async def stream(self, request):
        while request.speaker == self.silent:
            await asyncio.sleep(0.02)
        if isinstance(ruling := self._rulings.get(request.purpose), Exception):
            raise ruling
        self._turns[request.speaker] += 1
        turn = self._turns[request.speaker] - 1
        yield json.dumps(ruling) if ruling else self._speeches[request.speaker][turn % 2]


def publish_releases(index):
    for version, source in RELEASES.items():
        date = {"upload-time": f"202{version[0]}-0{int(version[2]) + 1}-15T00:00:00Z"}
        index.publish({"demo/__init__.py": source}, version=version, **date)
    index.publish({"foggy/__init__.py": "def __getattr__(name): return find(name)"}, name="foggy")


def tour(serve, visit, index, language):
    """Yields each state's name, the tab that is in it, and the selector of the part that is new."""
    publish_releases(index)
    script, cast = SCRIPTS[language], Cast()
    with first_run():
        for server, its_stops in (
            (serve(cast, index_url=index.url, concurrent_debates=1), STOPS),
            (serve("local", visitors=False), [_starting]),
        ):
            tab = visit(server)
            for name, part in chain(*(stop(tab, server, cast, script) for stop in its_stops)):
                expect(tab(part).first).to_be_visible()
                yield name, tab.settled(), part
                tab.press("Escape")


def _starting(tab, server, cast, script):
    yield "closed", "#closed"
    tab.go(server.owner)
    yield "first-run", "#model"
    tab("#model button").click()
    yield "stronger-model", "#model-title"
    tab.choose("#join")("#panel").select_option("design-review")
    tab.submit(script["choice"])
    yield "download", ".bubble progress"


def _arriving(tab, server, cast, script):
    yield "home", "#intro"
    tab(".pick").first.click()
    tab.to_verdict()
    yield "case-verdict", "#verdict .verdict"
    tab.go("/d/gone")
    yield "gone", ".notice"


def _reviewing(tab, server, cast, script):
    cast.set(script, script["review"])
    tab.go(server.owner)("#more").click()
    tab("#deep").check()
    tab("#join").check()
    yield "options", "#options"
    tab("#more").click()
    tab("#composer [type=file]").set_input_files(upload("payments.py", PAYMENTS))
    tab.submit(script["topic"])
    yield "estimate", "#estimate b"
    tab("#send").click()
    yield "position", "[data-view=debate] .bubble .words"
    tab("#skip").click()
    yield "floor", "#remark"
    tab("#compare").click()
    yield "positions", "#positions .turn"
    tab.submit(script["remark"], "#floor")
    yield "remark", ".bubble .words"
    tab.advance_until(".bubble pre")
    yield "code", ".bubble pre"
    tab.to_verdict()
    yield "ruling", "#verdict .ruling"
    yield "review", "#verdict .verdict"
    yield "answer", "[data-part=answer]"
    yield "questions", "#follow-up"
    tab("#verdict button.quote").first.click()
    yield "file", "#file-lines mark"


def _following_up(tab, server, cast, script):
    cast.set(script, script["revised"])
    tab.convene(script["follow_up"], "#follow-up").to_verdict()
    yield "thread", "#thread"


def _choosing(tab, server, cast, script):
    cast.set(script["plain"], script["chosen"], {"ruling": "MongoDB.", "choice": "MongoDB"})
    tab("#new-debate").click()
    tab.convene(script["choice"]).received().press("n")
    yield "speech", ".bubble mark"
    tab("#stop").click()
    yield "nothing-to-stop", ".notice"
    tab(".notice .primary").click()
    yield "close-choice", "#verdict .verdict"


def _failing(tab, server, cast, script):
    cast.set(script["plain"], ModelFailed("401: Incorrect API key provided.", cause="bad_key"))
    tab("#new-debate").click()
    tab.convene(script["choice"])("#skip").click()
    yield "adjourned", ".notice .detail"
    tab("#open-history").click()
    tab("#debates .delete").nth(1).click()
    yield "history", "#debates .danger"
    pause(True)
    tab("#new-debate").click()
    tab.submit(script["topic"])
    yield "paused", ".notice"
    pause(False)


def _queueing(tab, server, cast, script):
    cast.set(script["plain"], script["chosen"])
    cast.silent = "hearsay"
    ahead = _post(tab, server, "", topic=script["topic"])["id"]
    tab.submit(script["choice"])
    yield "queued", "[data-view=debate] .bubble:has-text('1')"
    _post(tab, server, f"/{ahead}/stop")
    expect(tab("[data-view=debate] .bubble .words")).to_be_visible()
    tab.page.context.set_offline(True)
    tab.advance_until("#condition:not(:empty)", line_is_dead=True)
    yield "reconnecting", "#condition"
    tab.advance_until(".notice")
    yield "lost", ".notice"
    tab.page.context.set_offline(False)
    _post(tab, server, f"/{tab.debate}/stop")
    cast.silent = None


def _following_a_link(tab, server, cast, script):
    cast.set(script, script["review"] | {"answer": script["outdated"]})
    file = {"name": "payments.py", "content": b64encode(PAYMENTS.encode()).decode()}
    asked = {"topic": script["topic"], "attachments": [file], "packages": ["demo"], "join": True}
    debate = _post(tab, server, "", **asked)["id"]
    tab.page.context.clear_cookies()
    tab.go(f"/d/{debate}").received()("#skip").click()
    yield "strangers-wait", "#stage.folded .bubble"
    _post(tab, server, f"/{debate}/resume", remark=script["remark"])
    tab.advance_until("#floor[hidden]")  # It goes on with no reload.
    tab.settled().to_verdict()
    yield "strangers-verdict", "#verdict .ruling"
    yield "flagged", "[data-part=flagged]"


def _post(tab, server, path, **data):
    """As the owner, from outside the page."""
    owner = {"Authorization": f"Bearer {server.owner.partition('=')[2]}"}
    reply = tab.page.request.post(f"/api/debates{path}", data=data or None, headers=owner)
    assert reply.ok, reply.text()
    return reply.body() and reply.json()


def _checking(tab, server, cast, script):
    tab("#open-check").click()
    tab("#code").fill("import demo\n\nrows = demo.fetch()\n")
    tab("#scan-packages").fill("demo")
    yield "scan-form", "#code"
    tab("#open-check").click()
    tab("#scan-form .primary").click()
    yield "scan", "#check-verdict .verdict"
    tab("#open-check").click()
    tab("#mode-name").check()
    tab("#package").fill("demo")
    tab("#spellings").fill("demo.fetch")
    tab("#with-history").check()
    tab("#check-form .primary").click()
    yield "timeline", "#check-verdict .timeline"
    tab("#open-check").click()
    tab("#package").fill("foggy")
    tab("#spellings").fill("foggy.anything")
    tab("#with-history").uncheck()
    tab("#check-form .primary").click()
    yield "inconclusive", "#check-verdict .verdict[data-label=inconclusive]"


STOPS = [
    *(_arriving, _reviewing, _following_up, _choosing, _failing),
    *(_queueing, _checking, _following_a_link),
]
