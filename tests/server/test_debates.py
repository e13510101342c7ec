import asyncio
import base64
import json
import socket
from contextlib import suppress

import pytest

from kronos_council import Council
from kronos_council.core.messages import say
from tests.server.servers import problem
from tests.support.provider import error, normal, provider

STALLS = {"chair_model": "fault-stall"}
"""The seats speak, and then the debate runs until it is stopped."""


async def until_the_chair(client, debate):
    async for event in client.watch(debate):
        if event["type"] == "thinking" and event["round"] is None:
            return


async def test_a_debate_is_streamed_stored_exported_and_erased(serve, own, database_url):
    owner = own(server := serve(database_url=database_url))
    file = {"name": "plan.md", "content": base64.b64encode(b"Ship in May.").decode()}
    debate = await owner.convene("Ship <b>it</b>?", panel="Pre-Mortem", attachments=[file])
    first, *_, last = events = await owner.events(debate)
    assert (first["id"], first["order"], first["attachments"]) == (debate, "overlap", ["plan.md"])
    assert (last["type"], last["verified"]) == ("verdict", False)
    assert await owner.events(debate) == events
    summary = await owner.json(f"/api/debates/{debate}")
    assert (summary["state"], summary["label"], summary["mine"]) == ("decided", "unverified", True)

    exported = await owner.get(f"/api/debates/{debate}/export?format=html")
    assert exported.headers["content-disposition"].startswith("attachment")
    assert "⚡ unverified" in exported.text and "<b>it" not in exported.text
    assert (await owner.json(f"/api/debates/{debate}/export", format="json"))["events"] == events

    follow_up = await owner.debate("And in June?", follow_up=debate)
    assert (await owner.events(follow_up))[0]["follows"] == debate[:8]
    page = await owner.json("/api/debates", limit=1)
    rest = await owner.json("/api/debates", before=page["next"])
    assert [one["id"] for one in page["debates"] + rest["debates"]] == [follow_up, debate]
    assert rest["next"] is None
    assert len((await owner.json("/api/debates", search="JUNE"))["debates"]) == 1

    assert (await owner.delete(f"/api/debates/{debate}")).status_code == 204
    for path in ("", "/events", "/export"):
        assert problem(await owner.get(f"/api/debates/{debate}{path}")) == (404, "not_found")
    lines = [json.loads(line) for line in server.output.splitlines() if line.startswith("{")]
    assert [line["debate"] for line in lines] == [debate[:8], follow_up[:8]]
    assert (lines[0]["outcome"], lines[0]["cost_usd"]) == ("unverified", last["usage"]["cost_usd"])
    assert "Ship" not in server.output and debate not in server.output


async def test_a_viewer_who_drops_and_changes_server_loses_and_repeats_nothing(
    serve, own, visit, simulator, database_url
):
    slow = simulator(rate=300)
    servers = [serve(slow, database_url=database_url, rounds=2) for _ in range(2)]
    viewers = [visit(server) for server in servers]
    debate, seen = await own(servers[0]).convene(order="in-turn"), []
    steady = asyncio.gather(*(viewer.events(debate) for viewer in viewers * 5))
    while not seen or seen[-1]["type"] != "verdict":
        viewers.reverse()
        seen += await viewers[0].events(debate, after=len(seen), until="said")
    assert await steady == [seen] * 10


async def test_a_debate_is_stopped_and_resumed_from_another_server_on_its_own_panel(
    serve, own, model, database_url
):
    first = own(serve(database_url=database_url, rounds=2, order="in-turn", **STALLS))
    second = own(serve(database_url=database_url, panel="pre-mortem", idle_seconds=0.2))
    debate = await first.convene()
    await until_the_chair(first, debate)
    assert problem(await second.post(f"/api/debates/{debate}/resume")) == (409, "bad_input")
    early = await second.post("/api/debates", json={"topic": "And?", "follow_up": debate})
    assert problem(early) == (409, "bad_input")
    assert (await second.post(f"/api/debates/{debate}/stop")).status_code == 204
    assert (await second.json(f"/api/debates/{debate}"))["state"] == "adjourned"
    before = await first.events(debate)
    assert before[-1]["code"] == "stopped"
    assert (await second.post(f"/api/debates/{debate}/resume")).status_code == 202
    resumed, *_ = await first.events(debate, after=len(before), until="resumed")
    assert all(name in resumed["text"] for name in ("Livewire", "Olddoc", "Hearsay"))


async def test_an_unwatched_debate_stops_but_a_viewer_on_any_server_keeps_it_going(serve, own):
    here, there = (own(serve(unwatched_seconds=4, **STALLS)) for _ in range(2))
    watched = await here.convene()
    viewer = asyncio.create_task(there.events(watched))
    for _ in range(2):
        alone = await here.convene()
        while (await here.json(f"/api/debates/{alone}"))["state"] == "running":
            await asyncio.sleep(0.1)
        assert (await here.events(alone))[-1]["code"] == "unwatched"
    assert not viewer.done()
    assert (await here.delete(f"/api/debates/{watched}")).status_code == 204
    await viewer


async def test_shutdown_adjourns_settles_and_tells_the_viewers(serve, own, database_url):
    server, other = serve(database_url=database_url, **STALLS), serve(database_url=database_url)
    debate = await (owner := own(server)).convene()
    seen = []
    async for event in owner.watch(debate):
        seen.append(event)
        if event["type"] == "thinking" and event["round"] is None:
            server.process.terminate()
    assert seen[-1]["code"] == "shutdown"
    server.process.join()
    assert await own(other).events(debate) == seen


async def test_the_queue_is_told_its_place_and_then_is_full(serve, own):
    owner = own(serve(queue_size=1, **STALLS))
    *running, queued = [await owner.convene() for _ in range(4)]
    assert (await owner.events(queued, until="queued"))[-1]["position"] == 1
    refused = await owner.post("/api/debates", json={"topic": "One more?"})
    assert (*problem(refused), refused.headers["retry-after"]) == (503, "queue_full", "30")
    await owner.post(f"/api/debates/{running[0]}/stop")
    assert (await owner.events(queued, until="said"))[-1]["type"] == "said"


async def test_a_quiet_stream_is_pinged(serve, own):
    owner = own(serve(constants={"server.sse.PING_SECONDS": 0.05}, **STALLS))
    async with owner.stream("GET", f"/api/debates/{await owner.convene()}/events") as stream:
        assert stream.headers["content-type"].startswith("text/event-stream")
        assert await anext(line async for line in stream.aiter_lines() if line == ": ping")


async def test_a_debate_that_is_not_stored_is_watched_counted_and_leaves_no_text(serve, own, home):
    owner = own(serve())
    debate = await owner.debate("About zanzibar?", store=False)
    assert (await owner.events(debate))[-1]["type"] == "verdict"
    assert (await owner.json(f"/api/debates/{debate}"))["state"] == "decided"
    assert (await owner.json("/api/debates"))["debates"] == []
    assert (await owner.json("/api/allowance"))["debates_left_today"] == 299
    assert not any(b"zanzibar" in path.read_bytes() for path in home.iterdir())
    assert (await owner.delete(f"/api/debates/{debate}")).status_code == 204
    assert (await owner.get(f"/api/debates/{debate}/events")).status_code == 404


async def test_a_providers_words_go_to_the_log_and_not_to_a_client(serve, own, model):
    owner = own(server := serve(model="fault-401", api_key="sk-very-secret"))
    debate = await owner.debate()
    paths = ["/events", "", *(f"/export?format={kind}" for kind in ("json", "html", "markdown"))]
    sent = "".join([(await owner.get(f"/api/debates/{debate}{path}")).text for path in paths])
    assert "model_failed" in sent
    assert not any(private in sent for private in ("Injected", "sk-very", "127.0.0.1"))
    server.wait_for("Injected")
    assert "sk-very-secret" not in server.output


async def test_a_mistake_in_the_settings_is_logged_and_not_sent(serve, visit, tmp_path):
    server = serve(chair_model=f"local:{tmp_path}/private.gguf")
    assert "private.gguf" in server.output
    response = await visit(server).post("/api/debates", json={"topic": "Why?"})
    assert problem(response) == (502, "model_failed")
    assert "private" not in response.text


async def test_a_database_outage_is_a_503_that_names_no_server(serve, own, cluster, model):
    owner = own(serve(database_url=(url := cluster.new_database())))
    await owner.json("/healthz")
    with cluster.outage(url):
        read = await owner.get("/api/debates")
        asked = await owner.post("/api/debates", json={"topic": "Why?"})
    assert (problem(read), problem(asked)) == ((503, "store_failed"), (503, "store_unreachable"))
    assert str(cluster.folder) not in read.text + asked.text
    assert model.stats()["calls"] == 0
    assert (await owner.events(await owner.convene()))[-1]["type"] == "verdict"


async def test_a_failed_chair_keeps_the_transcript_and_resuming_pays_for_the_chair_alone(
    serve, own, database_url
):
    has_credit = False

    def answer(call):
        return error(401, "No credit.") if call.is_chair and not has_credit else normal(call)

    with provider(answer) as model:
        owner = own(serve(model, database_url=database_url))
        before = await owner.events(debate := await owner.convene())
        assert before[-1]["code"] == "chair_failed"
        later = own(serve(model, database_url=database_url, panel="pre-mortem", rounds=5))
        has_credit, paid = True, len(model.calls)
        assert (await later.post(f"/api/debates/{debate}/resume")).status_code == 202
        after = await later.events(debate)
    assert after[: len(before)] == before and after[-1]["type"] == "verdict"
    assert [call.is_chair for call in model.calls[paid:]] == [True, True]  # its two readings


async def test_the_kill_switch_stops_a_running_server(serve, own):
    owner, terminal = own(serve(**STALLS)), Council()
    debate = await owner.convene()
    await terminal.archive.pause()
    assert (await owner.events(debate))[-1]["code"] == "kill_switch"
    refused = await owner.post("/api/debates", json={"topic": "Why?"})
    assert problem(refused) == (503, "kill_switch") and "retry-after" in refused.headers
    await terminal.archive.pause(False)
    assert (await owner.post(f"/api/debates/{debate}/resume")).status_code == 202
    await terminal.aclose()


@pytest.mark.parametrize("store", [True, False])
async def test_a_finished_stream_read_from_its_last_id_tells_browsers_to_stop(serve, own, store):
    owner = own(serve())
    events = await owner.events(debate := await owner.convene(store=store))

    for seen, status in ((len(events) - 1, 200), (len(events), 204)):
        headers = {"Last-Event-ID": str(seen)}
        again = await owner.get(f"/api/debates/{debate}/events", headers=headers)
        assert again.status_code == status


async def test_blocks_are_in_the_reader_s_language_with_more_for_the_owner(serve, own, visit):
    owner = own(server := serve(model="fault-401"))
    seen = len(await owner.events(debate := await owner.convene()))

    async def ending(client):
        query = {"blocks": "ko", "after": seen - 1}
        stream = await client.get(f"/api/debates/{debate}/events", params=query)
        return json.loads(stream.text.partition("data: ")[2])

    shared, private = await ending(visit(server)), await ending(owner)
    assert [block["lead"] for block in shared["blocks"]] == ["정회"]
    assert shared["blocks"][0]["spans"][0]["text"].startswith(say("causes.bad_key", "ko")[:10])
    assert "401" in str(private["blocks"][1]) and "401" not in private["reason"]


@pytest.mark.parametrize("patience", [60, 1.5])
async def test_a_viewer_whose_socket_is_blocked_delays_nobody(serve, own, simulator, patience):
    limits = {"STALLED_SECONDS": patience, "SEND_BUFFER_BYTES": 1}
    constants = {f"server.connections.{name}": value for name, value in limits.items()}
    server = serve(simulator(ttft=0.02, tokens=90), constants=constants, rounds=10)
    owner = own(server)
    debate = await owner.convene()
    with socket.socket() as blocked:
        blocked.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
        blocked.connect(("127.0.0.1", server.port))
        request = f"GET /api/debates/{debate}/events?blocks=en HTTP/1.0\r\nHost: localhost\r\n\r\n"
        blocked.sendall(request.encode())

        assert (await owner.events(debate))[-1]["type"] == "verdict"

        assert b'"verdict"' not in blocked.recv(10**6, socket.MSG_PEEK)
        for _ in range(0 if patience == 60 else 2):  # Two rounds of the server's own watch.
            with socket.create_connection(("127.0.0.1", server.port)) as idle:
                assert idle.recv(1) == b""
        received = b""
        with suppress(ConnectionResetError):
            while chunk := blocked.recv(10**6):
                received += chunk
    # It catches up in its own time, unless it took too long and was dropped.
    assert (b'"type":"verdict"' in received) == (patience == 60)


async def test_a_chain_reads_in_order_both_ways_but_not_through_a_link(serve, visit):
    ann, stranger = visit(server := serve()), visit(server)
    first = await ann.debate("About zanzibar?")
    second = await ann.debate("And okapis?", follow_up=first)

    for debate in (first, second):
        path = f"/api/debates/{debate}"
        assert [entry["id"] for entry in (await ann.json(path))["thread"]] == [first, second]
        chain = (await ann.get(f"{path}/export")).text.partition("chain of follow-ups")[2]
        assert chain.index("zanzibar") < chain.index("okapis")
        assert (await stranger.json(path))["thread"] == []
        shared = (await stranger.get(f"{path}/export")).text
        assert ("zanzibar" in shared, "okapis" in shared) == (debate == first, debate == second)
    assert (await ann.delete(f"/api/debates/{first}")).headers["kronos-follow-ups"] == second


async def test_only_the_owner_is_told_of_the_model(serve, own, visit, tmp_path):
    facts = await own(server := serve()).json("/api/model")
    broken = await own(serve(chair_model=f"local:{tmp_path}/a.gguf")).json("/api/model")

    assert (facts["names"], facts["embedded"], facts["problem"]) == (["sim"], False, None)
    assert facts["worst_usd"] > 0 and "a.gguf" in broken["problem"]
    assert problem(await visit(server).get("/api/model")) == (403, "forbidden")


async def test_the_asker_joins_by_resuming_with_a_remark(serve, own, model):
    owner = own(serve(rounds=2))
    before = await owner.events(debate := await owner.convene(join=True))
    path = f"/api/debates/{debate}/resume"
    assert before[-1]["type"] == "waiting"
    assert problem(await owner.post(path, json={"remark": "x" * 2001})) == (400, "bad_input")

    assert (await owner.post(path, json={"remark": "We have two okapis."})).status_code == 202

    after = await owner.events(debate, after=len(before))
    assert [event["type"] for event in (*after[:2], after[-1])] == ["resumed", "remark", "verdict"]
    assert "okapis" in str(model.calls())
    assert problem(await owner.post(path, json={"remark": "Too late."})) == (409, "bad_input")
