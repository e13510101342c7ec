"""The chamber behind a real nginx, configured from the manual."""

import re
import socket
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support.debates import RULING, talkative
from tests.support.documents import pdf
from tests.web.harness import Held, need, until, upload

MANUAL = Path(__file__).parents[2] / "docs" / "hosting.md"
NAME = "chamber.localhost"  # Chromium takes it to loopback.
CONFIG = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
    scgi_temp_path .; access_log off;
    server {{ listen 127.0.0.1:{port}; {location} }}
}}
"""


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def proxied(serve, tmp_path):
    model = Held(talkative(), "kronos")
    with socket.create_server(("127.0.0.1", 0)) as free:  # Held, or the server could take it.
        port = free.getsockname()[1]
        server = serve(model, allowed_hosts=f"{NAME}:{port}", trusted_proxies="127.0.0.1")
    snippet = re.search(r"```nginx\n(.*?)```", MANUAL.read_text("utf-8"), re.S)[1]
    location = snippet.replace("127.0.0.1:8765", f"127.0.0.1:{server.port}")
    (tmp_path / "nginx.conf").write_text(CONFIG.format(port=port, location=location))
    command = [need("nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command) as nginx:
        try:
            until(lambda: listening(port) or nginx.poll() is not None)
            yield SimpleNamespace(url=f"http://{NAME}:{port}", owner=server.owner), model
        finally:
            nginx.terminate()


def test_a_debate_streams_through_the_manuals_nginx(visit, proxied):
    proxy, model = proxied
    tab = visit(proxy, proxy.owner)
    # Over nginx's own limit of 1 MB, but little for a model to read.
    tab("#composer [type=file]").set_input_files(
        upload("plan.pdf", pdf("A plan.") + b" " * 1_100_000)
    )
    tab.convene().press("v")
    expect(tab(".bubble")).to_contain_text("Weighing the arguments")  # so nothing is buffered
    model.release()
    expect(tab("#verdict .ruling")).to_have_text(RULING["ruling"])
    tab.reload()
    expect(tab("#follow-up")).to_be_visible()
