"""Real server processes, forked from one that has done the imports, and a client for them."""

import importlib
import json
import multiprocessing
import os
import re
import time
from contextlib import aclosing

import httpx

TOKEN = "the-owners-token"
OWNER = {"Authorization": f"Bearer {TOKEN}"}

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(["pytest", __name__, "tests.server.warm"])


def _serve(output, environment, settings, constants):
    os.environ.clear()
    os.environ.update(environment)
    with output.open("w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    from kronos_council import Council
    from kronos_council.server.run import serve

    for path, value in constants.items():
        module, _, name = f"kronos_council.{path}".rpartition(".")
        assert hasattr(importlib.import_module(module), name)
        setattr(importlib.import_module(module), name, value)
    serve(Council(**settings), open_browser=False)


class Server:
    def __init__(self, output, constants=None, **settings):
        self._output = output
        settings = {"port": 0, "owner_token": TOKEN, **settings}
        arguments = (output, dict(os.environ), settings, constants or {})
        output.touch()
        self.process = _forks.Process(target=_serve, args=arguments, daemon=True)
        self.process.start()
        self.url = self.wait_for(r"http://127\.0\.0\.1:\d+")
        self.port = int(self.url.rpartition(":")[2])

    @property
    def output(self):
        return self._output.read_text()

    def wait_for(self, pattern):
        while True:
            alive = self.process.is_alive()
            if found := re.search(pattern, self.output):
                return found[0]
            assert alive, self.output
            time.sleep(0.01)

    def kill(self):
        self.process.kill()
        self.process.join()


class Client(httpx.AsyncClient):
    def __init__(self, server, headers=None, cookies=None):
        options = {"timeout": 60, "trust_env": False, "verify": False}
        # Well inside the server's 5 s, so that no connection is used just as it is closed.
        options["limits"] = httpx.Limits(max_connections=100, keepalive_expiry=0.5)
        super().__init__(base_url=server.url, headers=headers, cookies=cookies, **options)

    async def convene(self, topic="Should we keep the monolith?", **more):
        response = await self.post("/api/debates", json={"topic": topic, **more})
        assert response.status_code == 201, response.text
        return response.json()["id"]

    async def watch(self, debate, after=0):
        """Yields each event, having checked that the ids leave none out and repeat none."""
        headers = {"Last-Event-ID": str(after)}
        async with self.stream("GET", f"/api/debates/{debate}/events", headers=headers) as stream:
            assert stream.status_code in (200, 204)
            async for line in stream.aiter_lines():
                if line.startswith("id: "):
                    after += 1
                    assert int(line[4:]) == after
                elif line.startswith("data: "):
                    yield json.loads(line[6:])

    async def events(self, debate, after=0, until=None):
        """All the events, or those up to the first of type `until`; then the connection drops."""
        seen = []
        async with aclosing(self.watch(debate, after)) as events:
            async for event in events:
                seen.append(event)
                if event["type"] == until:
                    break
        return seen

    async def debate(self, *topic, **more):
        await self.events(debate := await self.convene(*topic, **more))
        return debate

    async def json(self, path, **query):
        return (await self.get(path, params=query)).raise_for_status().json()


def problem(response):
    return response.status_code, response.json()["reason"]
