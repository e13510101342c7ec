"""Running the server in a thread, and using its page."""

import asyncio
import json
import socket
import threading
import time
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import uvicorn
from playwright.sync_api import expect

from kronos_council import Council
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
PHONE, DESKTOP = {"width": 360, "height": 640}, {"width": 1280, "height": 800}

# Reports what the policy blocks, and marks the page once it has taken in a whole stream.
_WATCH = """
addEventListener("securitypolicyviolation", (e) => reportError(`Blocked ${e.blockedURI}`));
const read = ReadableStreamDefaultReader.prototype.read;
ReadableStreamDefaultReader.prototype.read = async function () {
  const result = await read.call(this);
  if (result.done) document.documentElement.dataset.received = location.pathname;
  return result;
};
"""


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)


@contextmanager
def serving(model, **settings):
    app = create_app(Council(model, **settings))
    config = uvicorn.Config(app, log_level="error", ws="none", timeout_graceful_shutdown=1)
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

    def __init__(self, browser, url, viewport=DESKTOP, locale="en-US", **options):
        options = {"reduced_motion": "reduce"} | options
        context = browser.new_context(base_url=url, viewport=viewport, locale=locale, **options)
        self.page, self.faults = context.new_page(), []
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("dialog", lambda dialog: self.faults.append(dialog.message))
        self.page.on("request", lambda r: r.url.startswith(url) or self.faults.append(r.url))
        self.page.add_init_script(_WATCH)
        self.page.clock.install(time=0)
        self.page.clock.pause_at(3600)
        self.press, self.words = self.page.keyboard.press, self(".bubble .words")

    def __call__(self, selector):
        return self.page.locator(selector)

    def go(self, path):
        self.page.goto(path)
        expect(self(".bubble")).to_be_visible()
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def submit(self, topic=TOPIC, box="#convene"):
        self(f"{box} textarea").fill(topic)
        self.press("Enter")

    def convene(self, topic=TOPIC, box="#convene"):
        """Start a debate and wait for its first bubble."""
        before = self.page.url
        self.submit(topic, box)
        expect(self.page).not_to_have_url(before)
        expect(self("#kind")).to_have_attribute("data-label", "unverified")
        expect(self.words).to_be_visible()
        return self

    def received(self):
        """Wait until the page holds all of the debate's events, played or not."""
        expect(self("html")).to_have_attribute("data-received", f"/d/{self.debate}")
        return self

    def to_verdict(self):
        self("#skip").click()
        expect(self("#verdict .verdict")).to_be_visible()
        return self("#verdict .verdict")

    def advance(self, seconds):
        self.page.clock.run_for(round(seconds * 1000))

    def advance_until(self, selector):
        until(lambda: self(selector).count() or self.advance(2))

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
