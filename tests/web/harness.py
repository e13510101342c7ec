"""Running the server in a thread, and using its page."""

import asyncio
import json
import os
import shutil
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, contextmanager, suppress
from types import SimpleNamespace
from unittest.mock import patch

import pytest
import uvicorn
from playwright.sync_api import expect

from kronos_council import Council
from kronos_council.core.errors import ModelFailed
from kronos_council.core.events import Progress
from kronos_council.models import embedded
from kronos_council.models.embedded.model_cache import Source
from kronos_council.server.app import create_app
from tests.support.debates import TOPIC

BROWSER_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    # The address bar would otherwise start two renderers of its own for every visitor.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup",
]
LAPTOP, PHONE, SIDEWAYS = SCREENS = [
    {"width": width, "height": height} for width, height in ((1366, 657), (360, 560), (640, 360))
]

# These run on the real clock, and no test of the page is about them.
UNHURRIED = {"unwatched_seconds": 300, "idle_seconds": 300}

# Keeps what the held clock replaces, reports what the policy blocks, counts what the page awaits
# from the server, and marks the page once it has taken in a whole stream.
_WATCH = """
window.realEntries = performance.getEntries.bind(performance);
window.realTimers = [setTimeout.bind(window), clearTimeout.bind(window)];
addEventListener("securitypolicyviolation", (e) => reportError(`Blocked ${e.blockedURI}`));
window.awaited = {replies: 0, events: 0};
const counted = (kind, promise) => (awaited[kind]++, promise.finally(() => awaited[kind]--));
for (const [owner, name] of [[window, "fetch"], [Response.prototype, "json"]]) {
  const real = owner[name];
  owner[name] = function (...given) { return counted("replies", real.apply(this, given)); };
}
const read = ReadableStreamDefaultReader.prototype.read;
ReadableStreamDefaultReader.prototype.read = async function () {
  const result = await counted(this.begun ? "events" : "replies", read.call(this));
  this.begun = true;
  if (result.done) document.documentElement.dataset.received = location.pathname;
  return result;
};
"""


def need(program):
    if not (path := shutil.which(program) or shutil.which(program, path="/usr/sbin")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not on the PATH")
    return path


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)


def run(coroutine):
    with ThreadPoolExecutor() as pool:  # This thread's event loop is Playwright's.
        return pool.submit(asyncio.run, coroutine).result()


def pause(on, **options):
    """Throw or lift the kill switch from outside the server, as `kronos pause` does."""

    async def switch():
        async with aclosing(Council()) as council:
            await council.archive.pause(on, **options)

    run(switch())


def first_run():
    """The embedded model as a new machine finds it. No hub is asked, and its download stalls."""

    def download(weights, context_tokens, report, cancelled):
        for done in (10, 370):
            report(Progress(step="download", done=done, total=1000))
        until(cancelled.is_set)
        raise ModelFailed("Cancelled.")

    source = Source("some/model", "model.gguf", download_bytes=2_500_000_000)
    weights = embedded.Weights("Qwen3-4B-Instruct", "local:some/model", 16_384, (), source)
    return patch.multiple(embedded, choose=lambda *_: weights, start=download)


def upload(name, content):
    content = content.encode() if isinstance(content, str) else content
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


@contextmanager
def serving(model, **settings):
    app = create_app(Council(model, **UNHURRIED | settings))
    # Playwright's own client fails on a connection that is closed just as it uses it again.
    timeouts = {"timeout_keep_alive": 300, "timeout_graceful_shutdown": 1}
    config = uvicorn.Config(app, log_level="error", ws="none", **timeouts)
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        until(lambda: server.started)
        owner = f"/?token={app.state.server.owner_token}"
        try:
            yield SimpleNamespace(url=f"http://127.0.0.1:{port}", port=port, owner=owner)
        finally:
            server.should_exit = True
            thread.join()


class Held:
    """Wraps a model, so that `speaker` says nothing until `release()`."""

    def __init__(self, model, speaker):
        self.name, self.traits = model.name, model.traits
        self._model, self._speaker, self._released = model, speaker, False

    def release(self):
        self._released = True

    async def stream(self, request):
        while request.speaker == self._speaker and not self._released:
            await asyncio.sleep(0.02)
        async for piece in self._model.stream(request):
            yield piece


class Relay:
    """A relay between browser and server that can be cut, or can swallow what it carries."""

    def __init__(self, server):
        self.state, self._port, self._sockets = "up", server.port, []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self.state = "cut"
        while self._sockets:
            _hang_up(self._sockets.pop())

    def close(self):
        self.cut()
        _hang_up(self._listener)

    def _accept(self):
        with suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                if self.state == "cut":
                    _hang_up(near)
                    continue
                far = socket.create_connection(("127.0.0.1", self._port))
                self._sockets += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink):
        with suppress(OSError):
            while (data := source.recv(65536)) and self.state != "cut":
                if self.state == "up":
                    sink.sendall(data)
        _hang_up(sink)


def _hang_up(connection):
    with suppress(OSError), connection:
        connection.shutdown(socket.SHUT_RDWR)


class Visit:
    """One visitor's tab. `visit("#id")` locates."""

    def __init__(self, browser, url, viewport=LAPTOP, locale="en-US", **options):
        options = {"reduced_motion": "reduce"} | options
        context = browser.new_context(base_url=url, viewport=viewport, locale=locale, **options)
        self.page, self.faults = context.new_page(), []
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("dialog", lambda dialog: self.faults.append(dialog.message))
        self.page.on("request", lambda r: r.url.startswith(url) or self.faults.append(r.url))
        context.add_init_script(_WATCH)
        self.page.clock.install(time=0)
        self.page.clock.pause_at(3600)
        self.press, self.words = self.page.keyboard.press, self(".bubble .words")

    def __call__(self, selector):
        return self.page.locator(selector)

    def go(self, path):
        self.page.goto(path)
        expect(self(".bubble")).to_be_visible()
        return self.settled()

    def reload(self):
        self.page.reload()
        expect(self(".bubble")).to_be_visible()
        return self.settled()

    def settled(self):
        """Wait for the replies that are on their way, which could move a button in mid-click."""
        until(lambda: not self.page.evaluate("awaited.replies"))
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def submit(self, topic=TOPIC, box="#convene"):
        self(f"{box} textarea").fill(topic)
        self.press("Enter")

    def choose(self, option):
        self("#more").click()
        self(option).check()
        return self

    def open_from_history(self, topic):
        self("#open-history").click()
        self("#debates a").get_by_text(topic).click()
        expect(self("#topic")).to_have_text(topic)

    def convene(self, topic=TOPIC, box="#convene"):
        """Start a debate and wait for its first bubble."""
        before = self.page.url
        self.submit(topic, box)
        expect(self.page).not_to_have_url(before)
        expect(self("#kind")).to_have_attribute("data-label", "unverified")
        expect(self.words).to_be_visible()
        return self.settled()

    def received(self):
        """Wait until the page holds all of the debate's events, played or not."""
        expect(self("html")).to_have_attribute("data-received", f"/d/{self.debate}")
        return self

    def to_verdict(self):
        self("#skip").click()
        expect(self("#verdict .verdict")).to_be_visible()
        return self.settled()("#verdict .verdict")

    def advance(self, seconds):
        self.page.clock.run_for(round(seconds * 1000))

    def advance_until(self, selector, *, line_is_dead=False):
        """The clock waits for the server, or the page would give up on one that is only busy."""

        def step():
            is_due = line_is_dead or not self.page.evaluate("awaited.replies + awaited.events")
            return self(selector).count() or (is_due and self.advance(2))

        until(step)

    def record(self):
        return self.page.request.get(f"/api/debates/{self.debate}").json()

    def events(self, kind):
        """The ended debate's events of one type, as the server tells them."""
        stream = self.page.request.get(f"/api/debates/{self.debate}/events").text()
        lines = [line for line in stream.splitlines() if line.startswith("data: ")]
        return [event for line in lines if (event := json.loads(line[6:]))["type"] == kind]

    def transcript(self):
        return " ".join(self("#transcript .words").all_text_contents())

    def all_said(self):
        return " ".join(event["text"] for event in self.events("said"))

    @property
    def debate(self):
        return self.page.url.rpartition("/")[2]
