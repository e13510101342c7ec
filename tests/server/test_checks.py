from base64 import b64encode

from tests.server.servers import problem

DEMO = {"package": "demo", "spellings": ["demo.run", "demo.walk"]}


async def test_cases_are_verified_and_spend_nothing(serve, visit, own, model):
    visitor = visit(server := serve(daily_debates=0))
    cases = (await visitor.json("/api/cases", language="ko"))["cases"]
    assert [case["events"][-1]["verified"] for case in cases] == [True] * 6
    for client, kept in ((visitor, 0), (own(server), 1)):
        debate = await client.convene(cases[0]["question"], language="ko")
        first, *rest = await client.events(debate)
        assert (first["kind"], rest) == ("case", cases[0]["events"][1:])
        assert (await client.json(f"/api/debates/{debate}"))["label"] == "verified"
        assert len((await client.json("/api/debates"))["debates"]) == kept
    assert model.stats()["calls"] == 0


async def test_visitors_check_only_the_listed_packages_and_not_too_often(serve, visit, own, index):
    usual = serve(index_url=index.url)
    assert "pydantic" in (await visit(usual).json("/api/chamber"))["packages"]
    assert problem(await visit(usual).post("/api/check", json=DEMO)) == (403, "forbidden")
    verdict = (await own(usual).post("/api/check", json=DEMO)).json()
    assert verdict["label"] == "verified"
    assert [finding["status"] for finding in verdict["findings"]] == ["current", "absent"]

    listed = serve(index_url=index.url, visitor_packages="Demo")
    asked = {**DEMO, "package": " DEMO==1.0"}
    answers = [await visit(listed).post("/api/check", json=asked) for _ in range(21)]
    assert [answer.json() for answer in answers[:20]] == [verdict] * 20
    assert problem(answers[20]) == (429, "rate_limited") and answers[20].headers["retry-after"]


async def test_not_even_the_owner_names_a_file_or_learns_the_index(serve, own, index, tmp_path):
    ((name, content),) = index.archives.items()
    (wheel := tmp_path / name).write_bytes(content)
    owner = own(serve(index_url=index.url))
    named = await owner.post("/api/check", json={**DEMO, "package": str(wheel)})
    assert problem(named) == (400, "bad_input")
    index.status = 500
    for address in (f"{index.url}/private", "private/simple"):
        response = await own(serve(index_url=address)).post("/api/check", json=DEMO)
        assert problem(response) == (502, "source_failed") and "private" not in response.text


async def test_a_scan_reads_only_what_is_sent_and_only_packages_that_are_allowed(
    serve, visit, own, index, tmp_path
):
    (tmp_path / "secret.py").write_text("import demo\ndemo.hidden")
    files = [
        {"name": str(tmp_path / "app.py"), "text": "import demo, secret\ndemo.walk()"},
        {"name": "requirements.txt", "content": b64encode(b"demo==1.0").decode()},
    ]
    server = serve(index_url=index.url)
    verdict = (await visit(server).post("/api/scan", json={"files": files})).json()
    assert verdict["findings"] == [] and not any("demo" in path for path in index.requests)
    named = await visit(server).post("/api/scan", json={"files": files, "packages": ["demo"]})
    assert problem(named) == (403, "forbidden")
    verdict = (await own(server).post("/api/scan", json={"files": files})).json()
    assert [(f["meaning"], f["uses"][0]["line"]) for f in verdict["findings"]] == [("demo.walk", 2)]
    assert verdict["coverage"]["undeclared"] == ["secret"]


async def test_a_scan_takes_a_hundred_files_and_no_more(serve, own, index):
    owner = own(serve(index_url=index.url))
    files = [{"name": f"{number}.py", "text": "x = 1"} for number in range(101)]
    taken = await owner.post("/api/scan", json={"files": files[:100]})
    assert taken.json()["coverage"]["files"] == 100
    refused = await owner.post("/api/scan", json={"files": files})
    assert refused.status_code == 422 and "at most 100" in refused.text
