import asyncio
import socket

import pytest

from kronos_council import Council
from kronos_council.core.errors import BadInput
from kronos_council.server import run
from kronos_council.server.app import create_app
from tests.server.servers import TOKEN, problem

ASK = {"topic": "Should we keep the monolith?"}


async def is_owner(client):
    return (await client.json("/api/chamber"))["owner"]


async def test_the_printed_link_makes_an_owner_and_loopback_alone_does_not(serve, visit):
    browser = visit(server := serve(owner_token=None))
    link = server.wait_for(r"http://\S+\?token=\S+")
    assert not await is_owner(browser)
    for wrong in ("", TOKEN, "é"):
        assert problem(await browser.get("/", params={"token": wrong})) == (403, "forbidden")
    wrong = await browser.get("/api/debates", headers={"Authorization": "Bearer nope"})
    assert problem(wrong) == (403, "forbidden")
    assert not await is_owner(visit(server, cookies={"kronos_owner": "1"}))
    entered = await browser.get(link)
    assert (entered.status_code, entered.headers["location"]) == (303, "/")
    cookies = entered.headers["set-cookie"]
    assert "HttpOnly" in cookies and link.partition("=")[2] not in cookies
    assert await is_owner(browser)


async def test_a_visitor_may_watch_any_link_but_manage_only_their_own(serve, visit, own):
    server, other = serve(), serve()
    ann, bob = visit(server), visit(server)
    debate, owners = await ann.debate(), await own(server).debate()
    path = f"/api/debates/{debate}"
    assert (await bob.events(debate))[-1]["type"] == "verdict"
    assert [(await who.json(path))["mine"] for who in (ann, bob)] == [True, False]
    assert (await bob.json("/api/debates"))["debates"] == []
    for response in (
        await bob.delete(path),
        await bob.post(f"{path}/stop"),
        await bob.post(f"{path}/resume"),
        await bob.post("/api/debates", json={**ASK, "follow_up": debate}),
        await ann.delete(f"/api/debates/{owners}"),
    ):
        assert problem(response) == (403, "forbidden")
    assert (await bob.get(f"/api/debates/{debate[:12]}")).status_code == 404
    name, _, _ = ann.cookies["kronos_visitor"].partition(".")
    forged = visit(server, cookies={"kronos_visitor": f"{name}.x"})
    assert (await forged.json("/api/debates"))["debates"] == []
    travelled = visit(other, cookies=ann.cookies)
    assert [one["id"] for one in (await travelled.json("/api/debates"))["debates"]] == [debate]
    assert (await travelled.delete(path)).status_code == 204
    assert TOKEN not in server.output


async def test_the_fourth_debate_in_an_hour_is_a_429_for_that_visitor_alone(serve, visit):
    ann = visit(server := serve())
    for _ in range(3):
        await ann.debate()
    refused = await ann.post("/api/debates", json=ASK)
    assert problem(refused) == (429, "visitor_allowance")
    assert 3000 < int(refused.headers["retry-after"]) == refused.json()["retry_after"] <= 3600
    assert (await ann.json("/api/allowance"))["visitor_debates_left"] == 0
    await visit(server).convene()


@pytest.mark.parametrize("trusted", [True, False])
async def test_forwarded_addresses_count_only_from_a_named_proxy(serve, visit, home, trusted):
    server = serve(network_hourly=1, trusted_proxies=["127.0.0.0/8"] if trusted else [])
    arrivals = {
        "203.0.113.7": True,
        "198.51.100.1, 203.0.113.7": False,  # What the client wrote comes before the proxy's word.
        "::ffff:203.0.113.7": False,
        "203.0.113.7:4711": False,
        "2001:db8:0:100::1": trusted,
        "2001:db8:0:1ff::2": False,
        "2001:db8:0:200::1": trusted,
    }
    for forwarded, admitted in arrivals.items():
        headers = {"X-Forwarded-For": forwarded, "X-Forwarded-Proto": "https"}
        response = await visit(server, headers).post("/api/debates", json=ASK)
        assert response.status_code == (201 if admitted else 429), forwarded
        assert "Secure" in response.headers["set-cookie"]
    kept = server.output.encode() + b"".join(path.read_bytes() for path in home.iterdir())
    assert b"203.0.113" not in kept and b"2001:db8" not in kept


async def test_a_closed_chamber_serves_only_its_owner(serve, visit, own):
    visitor = visit(server := serve(visitors=False))
    assert not (await visitor.json("/api/chamber"))["can_convene"]
    check = await visitor.post("/api/check", json={"package": "pydantic", "spellings": ["x"]})
    ask = await visitor.post("/api/debates", json=ASK)
    assert problem(ask) == problem(check) == (403, "visitors_closed")
    await own(server).convene()


async def test_other_names_and_other_sites_are_refused(serve, own):
    owner = own(server := serve(allowed_hosts=["https://Council.example/"]))
    for headers, status in (
        ({"Host": f"localhost:{server.port}", "Origin": f"http://localhost:{server.port}"}, 200),
        ({"Host": "council.example", "Origin": "https://council.example"}, 200),
        ({"Origin": "https://council.example"}, 200),
        ({"Host": "[::1]:80"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "["}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ):
        assert (await owner.get("/api/debates", headers=headers)).status_code == status, headers


async def test_a_client_chooses_no_model_file_or_limit(serve, visit, own, tmp_path, model):
    server = serve()
    (panel := tmp_path / "panel.toml").write_text("private = 1")
    for extra in ("model", "base_url", "rounds", "files", "packages"):
        response = await own(server).post("/api/debates", json={**ASK, extra: "x"})
        assert problem(response) == (422, "bad_input")
    response = await own(server).post("/api/debates", json={**ASK, "panel": str(panel)})
    assert problem(response) == (400, "bad_input") and "private" not in response.text
    upload = {**ASK, "attachments": [{"name": "a", "content": "eA=="}]}
    assert problem(await visit(server).post("/api/debates", json=upload)) == (403, "forbidden")
    assert model.stats()["calls"] == 0


async def test_bad_bodies_are_refused_by_name(serve, visit):
    visitor = visit(serve(), {"Content-Type": "application/json"})

    async def endless():
        for _ in range(100):
            yield b" " * 1000

    for body, status, words in (
        (b'{"topic": " "}', 400, "empty"),
        (b'{"topic": "%s"}' % (b"x" * 4001), 400, "4,000"),
        (b'{"topic": 7}', 422, "'topic'"),
        (b'{"topic": "\\ud800", "\\ud800": 1}', 422, ""),
        (b"topic=x", 422, "JSON"),
        (b"\xff\xfe\xfd", 400, "body"),
        (b" " * 64_001, 413, "64,000"),
        (endless(), 413, "64,000"),
    ):
        response = await visitor.post("/api/debates", content=body)
        assert (response.status_code, words in response.json()["message"]) == (status, True), body
    nested = await visitor.post("/api/debates", content=b"[" * 50_000)
    # It is too deep for some Pythons' parsers, and the others find that it is no JSON.
    assert nested.status_code in (400, 422) and "body" in nested.json()["message"]


@pytest.mark.parametrize(("size", "limit"), [(64_000, 60), (64_001, 10)])
async def test_estimates_and_uploads_are_refused_from_one_past_their_rate(
    serve, visit, own, size, limit
):
    visitor = visit(server := serve(visitor_attachments=True))
    body = b'{"topic": "Why not?"}'.ljust(size)
    asked = {"content": body, "headers": {"Content-Type": "application/json"}}
    *taken, refused = [await visitor.post("/api/estimate", **asked) for _ in range(limit + 1)]
    assert {response.status_code for response in taken} == {200}
    assert problem(refused) == (429, "rate_limited")
    assert 0 < int(refused.headers["retry-after"]) <= 60
    assert (await own(server).post("/api/estimate", **asked)).status_code == 200


async def test_open_requests_are_limited_but_not_the_owners(serve, visit, own):
    limit = {"server.middleware.MAX_OPEN_REQUESTS_A_NETWORK": 1}
    visitor = visit(server := serve(constants=limit, chair_model="fault-stall"))
    watching = visitor.watch(await own(server).convene())
    await anext(watching)
    assert problem(await visitor.get("/api/allowance")) == (429, "rate_limited")
    await own(server).json("/api/allowance")
    await watching.aclose()
    while (await visitor.get("/api/allowance")).status_code != 200:
        await asyncio.sleep(0.02)


@pytest.mark.parametrize(
    "sent",
    [
        b"",
        b"GET / HTTP/1.1\r\nHost: loc",
        b"POST /api/check HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{",
    ],
)
def test_a_client_that_stalls_is_dropped(serve, sent):
    server = serve(
        constants={"server.connections.STALLED_SECONDS": 0.1, "server.middleware.BODY_SECONDS": 0.1}
    )
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.sendall(sent)
        assert connection.makefile("rb").read()[:12] in (b"", b"HTTP/1.1 400")


async def test_the_page_is_served_compressed_under_its_policy(serve, visit):
    browser = visit(serve())
    page, shared = await browser.get("/"), await browser.get("/d/anything")
    assert page.text == shared.text and "<html" in page.text
    assert "default-src 'none'" in page.headers["content-security-policy"]
    script = await browser.get("/static/js/main.js")
    assert script.headers["content-encoding"] == "gzip"
    assert script.headers["content-type"].startswith("text/javascript")
    again = await browser.get(script.url, headers={"If-None-Match": script.headers["etag"]})
    assert again.status_code == 304
    for path in ("/static/..%2Fcore%2Fpanel.py", "/static/js", "/docs"):
        assert problem(await browser.get(path)) == (404, "not_found")
    facts = await browser.json("/api/chamber", language="ko")
    assert (facts["keep_days"], facts["attachments"]) == (30, False)
    assert facts["panels"][0]["seats"][0]["name"] == "코드짱"
    assert facts["phrases"]["label_unverified"] == "⚡ 미검증"


def test_a_busy_port_and_a_bad_proxy_are_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(BadInput, match="`port`"):
        run.serve(Council(port=taken.getsockname()[1]), open_browser=False)
    with pytest.raises(BadInput, match="trusted_proxies"):
        create_app(Council(trusted_proxies="*"))


async def test_the_owner_s_browser_stays_the_owner_s_across_a_restart(serve, visit):
    browser = visit(first := serve(owner_token=None))
    await browser.get(link := first.wait_for(r"http://\S+\?token=\S+"))
    first.kill()

    second = serve(owner_token=None)

    assert await is_owner(visit(second, cookies=browser.cookies))
    old_link = await visit(second).get("/", params={"token": link.partition("=")[2]})
    assert problem(old_link) == (403, "forbidden")
    facts = await visit(serve(), cookies=browser.cookies).json("/api/chamber")
    assert (facts["owner"], facts["owner_lapsed"]) == (False, True)


async def test_a_visitor_gets_depth_and_packages_only_as_the_owner_allows(serve, visit, own, model):
    visitor = visit(server := serve(visitor_packages=["flask"]))
    for route in ("/api/debates", "/api/estimate"):
        for more in ({"deep": True}, {"packages": ["django"]}):
            assert problem(await visitor.post(route, json=ASK | more)) == (403, "forbidden")
        for package in ("a.whl", "../a", "https://127.0.0.1/a", "a==1.tar.gz"):
            refused = await own(server).post(route, json=ASK | {"packages": [package]})
            assert "never a file" in refused.json()["message"]
    welcome = visit(serve(visitor_deep=True))
    usual, deep = [
        (await welcome.post("/api/estimate", json=ASK | {"deep": on})).json()
        for on in (False, True)
    ]
    assert 0 < usual["worst_usd"] < deep["worst_usd"]
    assert model.stats()["calls"] == 0
    assert (await welcome.events(await welcome.convene(deep=True)))[0]["deep"]


async def test_a_name_is_never_opened_and_a_link_does_not_share_the_files(
    serve, visit, own, model, tmp_path
):
    (secret := tmp_path / "secret.txt").write_text("zanzibar")
    owner = own(server := serve())
    files = [{"name": name, "content": "b2thcGk="} for name in (str(secret), f"{model.url}/models")]
    debate = await owner.debate(attachments=files)
    path, name = f"/api/debates/{debate}/files", (await owner.events(debate))[0]["attachments"][0]

    assert await owner.json(path, name=name) == {"name": name, "text": "okapi"}
    assert "zanzibar" not in str(model.calls())
    assert problem(await visit(server).get(path, params={"name": name})) == (403, "forbidden")
    assert problem(await owner.get(path, params={"name": "other"})) == (404, "not_found")


async def test_problems_come_in_the_language_that_the_client_prefers(serve, visit):
    visitor = visit(serve(), {"Accept-Language": "de-DE, ko-KR;q=0.9, en;q=0.8"})
    for response, words in (
        (await visitor.post("/api/debates", json={"topic": " "}), "주제"),
        (await visitor.post("/api/debates", json={"topic": 7}), "문자열이어야 합니다"),
        (await visitor.get("/", headers={"Host": "other.example"}), "호스트 이름"),
        (await visitor.get("/nowhere"), "해당하는 것이 없습니다"),
    ):
        assert words in response.json()["message"]


async def test_one_network_without_cookies_cannot_spend_the_owner_s_day(serve, visit, own):
    server = serve(daily_debates=20)

    replies = [await visit(server).post("/api/debates", json=ASK) for _ in range(3)]

    assert [reply.status_code for reply in replies] == [201, 201, 429]
    assert replies[-1].json()["reason"] == "network_share" and replies[-1].headers["retry-after"]
    assert (await own(server).json("/api/allowance"))["debates_left_today"] == 18
