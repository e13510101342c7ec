"""A loopback server that answers chat requests however a test tells it to."""

import json
import ssl
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address
from urllib.parse import parse_qsl

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from tests.support.debates import RULING


@dataclass
class Call:
    number: int
    path: str
    headers: dict
    body: dict

    @property
    def is_chair(self):
        return "JSON" in self.body["messages"][-1]["content"]


def delta(finish=None, **fields):
    return {"choices": [{"delta": fields, "finish_reason": finish}]}


def usage(prompt=100, completion=10, **more):
    return {
        "choices": [],
        "usage": {"prompt_tokens": prompt, "completion_tokens": completion, **more},
    }


def text_for(call):
    return json.dumps(RULING) if call.is_chair else f"Here is point {call.number}."


def normal(call):
    return [delta(content=text_for(call)), delta("stop"), usage()]


def error(status, message, headers=None, **fields):
    return status, {"error": {"message": message, **fields}}, headers or {}


def _fields(body):
    return json.loads(body) if body.startswith(b"{") else dict(parse_qsl(body.decode()))


def self_signed(path):
    """Write a key and a certificate for 127.0.0.1 to one file."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name, day = x509.Name.from_rfc4514_string("CN=test"), timedelta(days=1)
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(loopback, critical=False).sign(key, hashes.SHA256())
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    path.write_bytes(private + certificate.public_bytes(Encoding.PEM))
    return path


@contextmanager
def provider(answer=normal, certificate=None, owner="test"):
    """`answer(call)` gives a list of chunks to stream, or a status, a body and headers.

    `owner` owns the models that it lists.
    """
    calls, lock = [], threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.path.endswith("/models"):
                reply = 200, {"data": [{"id": "sim", "owned_by": owner}]}, {}
            else:
                with lock:
                    call = Call(len(calls) + 1, self.path, dict(self.headers), _fields(body))
                    calls.append(call)
                reply = answer(call)
            if isinstance(reply, list):
                lines = [f"data: {json.dumps(c, ensure_ascii=False)}\r\n\r\n" for c in reply]
                status, text, headers = 200, ": hello\n\n" + "".join(lines) + "data: [DONE]\n\n", {}
            else:
                status, text, headers = reply[0], json.dumps(reply[1]), reply[2]
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            data = text.encode()
            with suppress(ConnectionError):
                for start in range(0, len(data), 61):  # splits lines, and characters too
                    self.wfile.write(data[start : start + 61])

        do_GET = do_CONNECT = do_POST

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    if certificate:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate)
        server.socket = context.wrap_socket(server.socket, server_side=True)
    scheme = "https" if certificate else "http"
    server.calls, server.origin = calls, f"{scheme}://127.0.0.1:{server.server_port}"
    server.url = f"{server.origin}/v1"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()
