import ssl
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from kronos_council import BadInput, Council
from kronos_council.council.attachments import addresses
from tests.support.debates import TOPIC, hold, of_type, talkative
from tests.support.documents import pdf, write


async def attach(*files):
    model = talkative()
    events = await hold(model, TOPIC, {"files": files}, rounds=1)
    return events, model.requests[0].user


@pytest.fixture
def project(tmp_path, monkeypatch):
    (folder := tmp_path / "project").mkdir()
    monkeypatch.chdir(folder)
    return folder


async def test_a_folder_gives_its_own_text_files_and_says_which(project):
    (project.parent / "outside.txt").write_text("OUT")
    write(project, {".git/info/exclude": "mine.txt", ".gitignore": "\ufeff*.log\r\nbuild/\r\n"})
    write(
        project / "app", {"main.py": "pass", "deep/kept.log": "kept", "deep/.gitignore": "!kept*"}
    )
    left_out = ["run.log", "mine.txt", ".env", "build/a.py", "node_modules/a.js", "env/pyvenv.cfg"]
    write(project / "app", dict.fromkeys(left_out, "OUT"))
    write(project / "app", {"logo.png": b"\x89PNG\0\0OUT", "a.pdf": pdf("OUT"), "empty.py": ""})
    (project / "app/link.txt").symlink_to(project.parent / "outside.txt")
    events, sent = await attach("app")
    assert events[0].attachments == ("app/main.py", "app/deep/kept.log")
    assert "OUT" not in sent
    assert [event.text for event in events[1:3]] == [
        "Attached from the folder app: app/main.py, app/deep/kept.log",
        "Left out, as they are empty or not text files: app/a.pdf, app/empty.py, app/logo.png",
    ]


@pytest.mark.parametrize(("setting", "left"), [("", "b.md"), ("excludesFile = ~/mine", "a.md")])
async def test_what_the_user_has_git_ignore_everywhere_is_not_sent(
    project, tmp_path, monkeypatch, setting, left
):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.delenv("GIT_CONFIG_GLOBAL", raising=False)
    write(tmp_path, {"git/config": f"[core]\n{setting}", "git/ignore": "a.*", "mine": "b.*"})
    write(project, {"a.md": "One.", "b.md": "Two."})
    assert (await attach("."))[0][0].attachments == (left,)


KEYS = {
    "id_ed25519": "x",
    "prod.env": "x",
    "client_secret.json": "{}",
    "deploy.txt": "-----BEGIN OPENSSH PRIVATE KEY-----",
    "aws.py": f"KEY = 'AKIA{'A1' * 8}'",
    "llm.py": f"client('sk-proj-{'a1' * 12}')",
    "db.yaml": "url: postgres://app:hunter22@db/app",
    "app.yaml": "password: hunter22hunter22",
    "settings.py": 'API_KEY: str = "hunter22"',
}
HARMLESS = {
    "tokens.py": "token = lexer.next_token(4)\npassword = os.environ['PASSWORD_2']",
    "notes.md": "postgres://app:${PASSWORD}@db/app, and max_tokens = 4096",
}


async def test_what_looks_like_a_key_is_left_out_unless_it_is_named(project):
    write(project, KEYS | HARMLESS)
    events, _ = await attach(".")
    assert set(events[0].attachments) == set(HARMLESS)
    assert ", ".join(sorted(KEYS)) in of_type(events, "notice")[1].text
    assert "hunter22" in (await attach("settings.py"))[1]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({".env": "x"}, "has no text file"),
        ({f"{n}.txt": "a" * n for n in range(1, 102)}, r"not 101.*largest: 101.txt \(101 B\)"),
        ({"a.txt": "a" * 60_000, "b.txt": "b" * 150_000}, "210,000.*largest: b.txt"),
    ],
    ids=["empty", "many", "large"],
)
def test_a_folder_past_a_limit_is_refused(project, files, cause):
    write(project, files)
    with pytest.raises(BadInput, match=cause):
        Council(talkative()).ask(TOPIC, files=["."])


PAGE = """<html><head><title>T</title><script>MENU()</script></head><body><nav>MENU</nav>
<main><h1>Plan</h1><p>비용이 <a href="/x">문제</a>다.</p><pre>a &lt; b</pre></main>
<footer>MENU</footer></body></html>"""


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        moved = {"/old": "/plan", "/loop": "/loop", "/plain": "http://127.0.0.1/"}
        kind, body = {
            "/plan": ("text/html; charset=euc-kr", PAGE.encode("euc-kr")),
            "/paper": ("application/pdf", pdf("The whole paper.")),
            "/app": ("text/html", b"<div id=root></div><script>run()</script>"),
            "/huge": ("text/plain", b"a" * 5_000_001),
            "/tags": ("text/html", b"<br>" * 300_001),
            "/trickle": ("text/plain", b"a"),
        }.get(path, ("", b""))
        self.send_response(302 if path in moved else 200 if body else 404)
        self.send_header("location", moved.get(path, ""))
        self.send_header("content-type", kind)
        self.end_headers()
        with suppress(OSError):
            for _ in range(500 if path == "/trickle" else 1):
                self.wfile.write(body)
                time.sleep(0.02)

    def log_message(self, *_):
        pass


@pytest.fixture
def site(tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


async def test_an_address_gives_the_main_text_and_keeps_its_secrets(site):
    events, sent = await attach(
        f"https://me:hunter2@{site}/old?key=hunter2", f"https://{site}/paper"
    )
    assert events[0].attachments == (f"{site}/old", f"{site}/paper")
    assert "# Plan\n\n비용이 문제다.\n\n```\na < b\n```" in sent
    assert "The whole paper." in sent
    assert "MENU" not in sent
    assert "hunter2" not in sent


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("gone", "HTTP 404"),
        ("loop", "redirects more than 5"),
        ("plain", "only through https"),
        ("app", "until its scripts run"),
        ("huge", "5,000,000"),
        ("tags", "300,000 tags"),
        ("trickle", "did not arrive"),
    ],
)
def test_an_address_that_gives_no_text_is_refused(site, path, cause, monkeypatch):
    monkeypatch.setattr(addresses, "DEADLINE_SECONDS", 0.3 if path == "trickle" else 30)
    with pytest.raises(BadInput, match=cause):
        Council(talkative()).ask(TOPIC, files=[f"https://{site}/{path}"])


def test_a_certificate_that_is_not_trusted_is_refused(site, tmp_path):
    trustme.CA().cert_pem.write_to_path(tmp_path / "ca.pem")
    with pytest.raises(BadInput, match="CERTIFICATE"):
        Council(talkative()).ask(TOPIC, files=[f"https://{site}/plan"])
