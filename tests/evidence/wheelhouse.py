"""Small wheels built in memory, and a package index on loopback that serves them."""

import hashlib
import io
import json
import select
import tarfile
import threading
import zipfile
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from textwrap import dedent


def build_wheel(files, name="demo", version="1.0", requires=()):
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    metadata += "".join(f"Requires-Dist: {line}\n" for line in requires)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, text in {f"{name}-{version}.dist-info/METADATA": metadata, **files}.items():
            content = dedent(text).lstrip("\n") if isinstance(text, str) else text
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def build_sdist(files, name="demo", version="1.0"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for path, text in {"PKG-INFO": f"Name: {name}\nVersion: {version}\n", **files}.items():
            entry, content = tarfile.TarInfo(f"{name}-{version}/{path}"), text.encode()
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


class Wheelhouse:
    """`status` overrides every answer; `html` serves the older form of index page.

    `stall` is a path's start and a way: "silent", or a trickle of the "headers" or the "body".
    `drops` are paths' starts, each of which loses one connection.
    """

    def __init__(self):
        self.listed, self.archives, self.requests = {}, {}, []
        self.drops = []
        self.status, self.html, self.authorization = None, False, None
        self.stall, self.stalled, self.hung_up = None, threading.Event(), threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}/simple"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def publish(self, files, name="demo", version="1.0", requires=(), tag="py3-none-any", **entry):
        data = files if isinstance(files, bytes) else build_wheel(files, name, version, requires)
        filename = entry.pop("filename", f"{name.replace('-', '_')}-{version}-{tag}.whl")
        self.archives[filename] = data
        self.listed.setdefault(name, []).append(
            {
                "filename": filename,
                "url": f"/files/{filename}",
                "hashes": {"sha256": hashlib.sha256(data).hexdigest()},
                "upload-time": "2025-03-04T05:06:07Z",
            }
            | entry
        )
        return data

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, path, authorization):
        self.requests.append(path)
        name = path.strip("/").rpartition("/")[2]
        if self.status or authorization != self.authorization:
            return self.status or 401, "text/plain", b""
        if name in self.archives:
            return 200, "application/zip", self.archives[name]
        if name not in self.listed:
            return 404, "text/plain", b""
        if self.html:
            links = (
                f'<a href="{f["url"]}#sha256={f["hashes"]["sha256"]}"'
                f"{' data-yanked' * bool(f.get('yanked'))}>x</a>"
                for f in self.listed[name]
            )
            return 200, "text/html", "".join(links).encode()
        page = json.dumps({"files": self.listed[name]}).encode()
        return 200, "application/vnd.pypi.simple.v1+json", page

    def _trickle(self, connection):
        """A byte at a time, until the client hangs up."""
        way = self.stall[1]
        start = {"headers": b"HTTP/1.0 200 OK\r\nX: ", "body": b"HTTP/1.0 200 OK\r\n\r\n"}
        self.stalled.set()
        with suppress(OSError):
            connection.sendall(start.get(way, b""))
            while not select.select([connection], [], [], 0.02)[0]:
                connection.sendall(b"x" * (way != "silent"))
        self.hung_up.set()

    def _handler(self):
        house, answer = self, self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                if house.stall and self.path.startswith(house.stall[0]):
                    house._trickle(self.connection)
                    return
                if house.drops and self.path.startswith(house.drops[0]):
                    del house.drops[0]
                    return
                status, kind, body = answer(self.path, self.headers["Authorization"])
                self.send_response(status)
                self.send_header("Content-Type", kind)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        return Handler
