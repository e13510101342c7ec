import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from kronos_council.models.embedded import choose
from kronos_council.models.embedded.weights import fetch
from tests.embedded.helpers import SMALL


@pytest.fixture(scope="session")
def small_gguf():
    """The real small model, from the real hub, converted once for this user."""
    return fetch(choose(SMALL, "en"), lambda _: None, threading.Event())


class Hub(ThreadingHTTPServer):
    """A model hub. `repos` maps a name to its files' bytes, or to an HTTP status."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), HubHandler)
        self.repos = {}
        self.requests = []
        self.stall = None

    def downloads(self):
        return [
            p.rpartition("/")[2] for verb, p in self.requests if verb == "GET" and "/resolve/" in p
        ]

    def go_offline(self):
        self.shutdown()
        self.server_close()


class HubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        self.server.requests.append((self.command, path))
        owner, name, *rest = path.removeprefix("/api/models").strip("/").split("/", 4) + [""] * 2
        files = self.server.repos.get(f"{owner}/{name}", 404)
        if isinstance(files, int):
            return self.reply(files, b"")
        if path.startswith("/api/"):
            listing = {"id": name, "siblings": [{"rfilename": file} for file in files]}
            return self.reply(
                200, json.dumps(listing | {"gguf": {"context_length": 262144}}).encode()
            )
        return self.reply(200, files[rest[2]]) if rest[2] in files else self.reply(404, b"")

    do_HEAD = do_GET

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha1(body[:4096] + self.path.encode()).hexdigest())
        self.send_header("X-Repo-Commit", "c" * 40)
        self.send_header("X-HF-Warning", "You are sending unauthenticated requests.")
        self.end_headers()
        if self.command == "GET" and self.server.stall:
            self.wfile.write(body[: len(body) // 2])
            self.server.stall.wait()
        elif self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(small_gguf, tmp_path, monkeypatch):
    """A hub on loopback, and empty caches."""
    server = Hub()
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hf" / "hub"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    for name in ("HF_TOKEN", "HF_HUB_OFFLINE"):
        monkeypatch.delenv(name, raising=False)
    yield server
    if server.stall:
        server.stall.set()
    server.go_offline()


@pytest.fixture(autouse=True)
def own_engines(monkeypatch):
    """Each test starts with no engine, and leaves none."""
    by_model = {}
    monkeypatch.setattr("kronos_council.models.embedded.engine._by_model", by_model)
    yield
    for engines in by_model.values():
        for _, child in engines.running:
            child.end()
