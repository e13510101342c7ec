"""Each failure has its cause and its advice; a wait is shared, and so is giving up."""

import asyncio
import ssl
import threading
import time
from contextlib import suppress
from email.utils import formatdate

import pytest

from kronos_council import ModelFailed, Traits
from kronos_council.council.meter import Meter
from kronos_council.models import connections
from kronos_council.models.retry_after import seconds_to_wait
from tests.support.debates import debate_on, hold, of_type, talkative
from tests.support.provider import delta, error, normal, provider, self_signed

UPSTREAM = {"raw": '{"error": {"message": "prompt is too long: 9000 tokens"}}'}
PER_DAY = [{"violations": [{"quotaId": "GenerateRequestsPerDayPerProject"}]}, {"retryDelay": "9s"}]


@pytest.mark.parametrize(
    ("reply", "cause", "words"),
    [
        (error(401, "Incorrect key sk-very-secret"), "bad_key", "key [key]. Check api_key"),
        (error(400, "API key not valid. Please pass a valid API key."), "bad_key", "Check api_key"),
        (error(403, "Country not supported"), "bad_key", "from this region"),
        (error(429, "Quota exceeded", code="insufficient_quota"), "no_credit", "Add credit"),
        (error(402, "Quota exceeded"), "no_credit", "Quota exceeded. Add credit"),
        (
            (429, [{"error": {"message": "No prepayment left"}}], {}),
            "no_credit",
            "left. Add credit",
        ),
        (error(429, "Quota exceeded", details=PER_DAY), "no_credit", "Resume tomorrow"),
        (error(429, "Slow down", {"Retry-After": "3600"}), "rate_limited", "60 minutes"),
        (error(404, "That model is retired"), "unknown_model", "retired. Check the model's name"),
        ((404, "404 page not found", {}), "bad_address", "most end in /v1"),
        (error(400, "Maximum context length is 512 tokens"), "context", "The prompt is about"),
        (error(400, "Provider returned error", metadata=UPSTREAM), "context", "9000 tokens"),
        (error(400, "It is longer than the maximum model length"), "context", "The prompt is"),
        (error(400, "top_k is off"), "rejected", "top_k is off. Change the setting"),
        (error(407, "Sign in"), "proxy", "USER:PASSWORD"),
        ([{"error": {"code": 402, "message": "Top up"}}], "no_credit", "mid-reply: Top up"),
    ],
)
async def test_a_hopeless_error_stops_at_once_with_its_cause_and_no_key(reply, cause, words):
    with provider(lambda _: reply) as server:
        events = await debate_on(server, api_key="sk-very-secret", order="overlap")
    ending = events[-1]
    assert (len(server.calls), ending.cause) == (1, cause)
    assert words in ending.reason
    assert "very-secret" not in str(events)
    assert not any(private in ending.public_reason for private in (words, "sim", "127.0.0.1"))


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ([delta(refusal="I cannot "), delta("stop", refusal="help.")], "I cannot help"),
        ([delta("content_filter: PROHIBITED_CONTENT")], "PROHIBITED_CONTENT"),
        (error(403, "Your input was flagged for violence"), "flagged for violence"),
    ],
)
async def test_a_refusal_is_not_retried_and_is_named_in_the_debates_language(reply, words):
    with provider(lambda _: reply) as server:
        ending = (await debate_on(server, language="ko"))[-1]
    assert (len(server.calls), ending.cause) == (3, "filtered")
    assert words in ending.reason and "표현을 바꿔" in ending.reason
    assert "표현을 바꿔" in ending.public_reason and words not in ending.public_reason


async def test_a_model_that_ollama_lacks_is_to_be_pulled():
    with provider(lambda _: error(404, "model 'qwen3:8b' not found")) as server:
        assert "`ollama pull qwen3:8b`" in (await debate_on(server, "ollama:qwen3:8b"))[-1].reason


@pytest.mark.parametrize(
    ("headers", "body", "seconds"),
    [
        ({"Retry-After": "60"}, "", 60),
        ({"retry-after-ms": "1500", "Retry-After": "2"}, "", 1.5),
        ({"Retry-After": formatdate(1_800_000_030, usegmt=True)}, "", 30),
        ({}, '[{"error": {"details": [{"retryDelay": "37s"}]}}]', 37),
        ({}, "Rate limit reached. Please try again in 1m2.5s. Visit", 62.5),
        ({}, "Please try again in 200ms.", 0.2),
        ({}, "Please retry after 26 seconds.", 26),
        ({}, '{"metadata": {"headers": {"X-RateLimit-Reset": "1800000045000"}}}', 45),
        (
            {
                "x-ratelimit-remaining-requests": "9",
                "x-ratelimit-reset-requests": "6h0m0s",
                "x-ratelimit-reset-tokens": "7.5s",
            },
            "",
            7.5,
        ),
        ({"Retry-After": "soon"}, "Try again later.", None),
    ],
)
def test_every_way_of_saying_wait(headers, body, seconds, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_800_000_000)
    assert seconds_to_wait(headers, body) == pytest.approx(seconds)


@pytest.fixture
async def fast_clock(monkeypatch):
    """A provider's wait moves the loop's clock on, instead of passing."""
    loop, skipped = asyncio.get_running_loop(), [0]
    real_time, real_ask, under_way = loop.time, Meter.ask_once, []

    async def ask_once(*call):
        under_way.append(call)
        try:
            return await real_ask(*call)
        finally:
            under_way.pop()

    async def sleep(seconds):
        due = loop.time() + seconds
        await asyncio.sleep(0.05)
        while under_way and loop.time() < due:  # they end first
            await asyncio.sleep(0.05)
        skipped[0] += max(due - loop.time(), 0)

    monkeypatch.setattr(Meter, "ask_once", ask_once)
    monkeypatch.setattr(loop, "time", lambda: real_time() + skipped[0])
    patched = type("asyncio", (), vars(asyncio) | {"sleep": sleep})
    monkeypatch.setattr("kronos_council.council.outages.asyncio", patched)
    return loop.time


@pytest.mark.parametrize(
    "refusal",
    [
        error(429, "Five a minute", {"Retry-After": "60"}),
        (429, [{"error": {"message": "Five a minute", "details": [{"retryDelay": "60s"}]}}], {}),
    ],
)
async def test_five_calls_a_minute_are_waited_out_by_all_seats_together(refusal, fast_clock):
    served, counting = [], threading.Lock()

    def answer(call):
        with counting:
            if sum(at > fast_clock() - 60 for at in served) >= 5:
                return refusal
            served.append(fast_clock())
        return normal(call)

    with provider(answer) as server:
        events = await debate_on(server, rounds=3, order="overlap", deadline_seconds=50)
    notices = of_type(events, "notice")
    assert (events[-1].type, events[-1].missing) == ("verdict", ())
    assert len(notices) == 2  # for 11 calls; the verdict does not wait out the second reading's
    assert "waits 60 s" in notices[0].text and "sim" not in notices[0].public_text
    assert len(server.calls) - len(served) <= 3 * len(notices)


async def test_a_limit_that_never_lifts_is_given_up_on(fast_clock):
    with provider(lambda _: error(529, "Overloaded")) as server:
        ending = (await debate_on(server))[-1]
    assert (len(server.calls), ending.cause) == (7, "overloaded")
    assert ending.usage.input_tokens == 0


class Mute:
    name, traits, calls = "mute", Traits(), 0

    async def stream(self, request):
        self.calls += 1
        await asyncio.Event().wait()
        yield ""


async def test_a_silent_model_is_given_up_on_once():
    ending = (await hold(model := Mute(), idle_seconds=0.1))[-1]
    assert (model.calls, ending.code, ending.cause) == (1, "idle", "silent")
    assert "mute was silent" in ending.reason


async def test_the_other_seats_go_on_without_a_silent_one():
    events = await hold(talkative(), seat_models={"olddoc": (model := Mute())}, idle_seconds=0.5)
    assert (model.calls, events[-1].missing) == (1, ("olddoc",))


async def test_a_model_that_has_answered_gets_a_second_try():
    model = talkative(olddoc=[ModelFailed("Hush.", "idle"), "Costs matter."])
    assert (await hold(model, rounds=1, order="in-turn"))[-1].missing == ()


@pytest.fixture
def no_roots_loaded(monkeypatch):
    """OpenSSL knows no roots, as in python.org's build for macOS."""
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    paths = ssl.get_default_verify_paths()._replace(cafile=None)
    monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: paths)
    connections._trusted_roots.cache_clear()
    yield
    connections._trusted_roots.cache_clear()


async def test_the_systems_trust_store_decides(no_roots_loaded, tmp_path, monkeypatch):
    certificate = self_signed(tmp_path / "certificate.pem")
    with provider(certificate=certificate) as server:
        refused = (await debate_on(server))[-1]
        monkeypatch.setattr("truststore._openssl._CA_FILE_CANDIDATES", [str(certificate)])
        monkeypatch.setattr("truststore._openssl._capath_contains_certs", lambda _: False)
        trusted = (await debate_on(server))[-1]
    assert (refused.cause, trusted.type) == ("certificate", "verdict")
    assert "SSL_CERT_FILE" in refused.reason


@pytest.fixture
def set_proxy(monkeypatch):
    def to(address):
        for name in ("http_proxy", "https_proxy", "no_proxy"):
            for spelling in (name, name.upper()):
                monkeypatch.setenv(spelling, "" if name == "no_proxy" else address)

    return to


async def test_a_proxy_given_as_host_and_port_is_used(set_proxy):
    with provider() as proxy:
        set_proxy(f"127.0.0.1:{proxy.server_port}")
        assert (await hold("sim", base_url="http://models.test/v1", rounds=1))[-1].type == "verdict"
    assert proxy.calls[0].path == "http://models.test/v1/chat/completions"


async def test_a_proxy_that_refuses_or_is_gone_is_named_without_its_password(set_proxy):
    with provider(lambda _: error(407, "Sign in")) as proxy:
        set_proxy(f"me:hush@127.0.0.1:{proxy.server_port}")
        refused = (await hold("sim", base_url="https://models.test/v1"))[-1]
    gone = (await hold("sim", base_url="https://models.test/v1"))[-1]
    assert (refused.cause, gone.cause) == ("proxy", "proxy")
    assert "407" in refused.reason and "hush" not in refused.reason + gone.reason


async def test_an_error_that_never_ends_is_read_only_so_far():
    async def complain(reader, writer):
        writer.write(b"HTTP/1.1 400 Bad\r\n\r\n" + b"No. " * 300_000)
        with suppress(ConnectionError):
            await reader.read()
        writer.close()

    async with await asyncio.start_server(complain, "127.0.0.1", 0) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        assert (await hold("sim", base_url=url, idle_seconds=20))[-1].cause == "rejected"
