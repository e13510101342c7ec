"""A key goes to its own provider alone. Every address here is a server of the test's own."""

import json
import os
import subprocess
import sys
import time
from itertools import count

import pytest

from kronos_council import BadInput, Council
from tests.support.debates import TOPIC, hold
from tests.support.provider import provider, self_signed


def keys_seen(server):
    return {call.headers.get("Authorization") for call in server.calls}


@pytest.mark.parametrize("model", ["sim", "gpt-5.4-mini", "openai:gpt-5.4-mini", "ollama:llama3"])
async def test_nothing_of_openais_reaches_another_address(model, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: private")
    with provider() as server:
        events = await hold(model, base_url=server.url, rounds=1)
    assert events[-1].type == "verdict"
    assert "private" not in str(server.calls)


async def test_two_providers_in_one_debate_each_get_their_own_key(monkeypatch):
    with provider() as own, provider() as azure:
        monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", azure.origin + "/")
        monkeypatch.setenv("AZURE_OPENAI_API_KEY", " azure-key\n")
        events = await hold("sim", base_url=own.url, api_key="own-key", chair_model="azure:prod")
    assert (keys_seen(own), keys_seen(azure)) == ({"Bearer own-key"}, {"Bearer azure-key"})
    assert azure.calls[0].path == "/openai/v1/chat/completions"
    assert events[-1].usage.cost_usd is None


@pytest.mark.parametrize(
    "saved", ['model = "openai:gpt-5.4-mini"', 'model = "sim"\nbase_url = "http://127.0.0.1:9/v1"']
)
async def test_a_saved_key_does_not_follow_a_flag_to_another_server(saved, tmp_path):
    (config := tmp_path / "config.toml").write_text(f'{saved}\napi_key = "saved-key"')
    with provider() as server:
        await hold("sim", base_url=server.url, config=config, rounds=1)
    assert keys_seen(server) == {None}


async def test_a_key_in_the_environment_does_not_choose_a_hosted_model(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "private")
    assert Council().settings.model == "local"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": "openai:gpt-5.4-mini"}, "Set OPENAI_API_KEY"),
        ({"model": "gpt-5.4-mini"}, "names no provider"),
        ({"model": "opnai:gpt"}, "Did you mean 'openai'"),
        ({"model": "azure:prod"}, "AZURE_OPENAI_ENDPOINT"),
        ({"model": "openai:"}, "names no model"),
        ({"base_url": "http://127.0.0.1:9/v1"}, "Add --model"),
        ({"model": "sim", "base_url": "http://127.0.0.1:9/v1", "api_key": "a\nb"}, "Copy the key"),
        (
            {"model": "openai:a", "chair_model": "b", "base_url": "http://x.test", "api_key": "k"},
            "could be meant for openai or for base_url",
        ),
        ({"seat_models": {"oldoc": "local"}}, "Did you mean 'olddoc'"),
    ],
)
async def test_a_model_that_cannot_be_reached_is_refused_before_anything_is_sent(settings, message):
    with pytest.raises(BadInput, match=message):
        await Council(**settings).estimate(TOPIC)


@pytest.mark.parametrize(("lifetime", "is_renewed"), [(1, True), (7200, False)])
async def test_azure_signs_in_with_a_managed_identity_and_renews(lifetime, is_renewed, monkeypatch):
    serial = count(1)

    def issue(_):
        expires = int(time.time()) + lifetime
        return 200, {"access_token": f"t{next(serial)}", "expires_on": expires}, {}

    with provider(issue) as tokens, provider() as azure:
        # With these set, the only credential tried asks the token server above and nothing else.
        monkeypatch.setenv("AZURE_TOKEN_CREDENTIALS", "ManagedIdentityCredential")
        monkeypatch.setenv("IDENTITY_ENDPOINT", f"{tokens.origin}/token")
        monkeypatch.setenv("IDENTITY_HEADER", "proof")
        monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", azure.origin)
        events = await hold("azure:prod", rounds=1, order="in-turn")
    assert events[-1].type == "verdict"
    assert "ai.azure.com" in tokens.calls[0].path
    assert "Bearer t1" in keys_seen(azure)
    assert (len(keys_seen(azure)) > 1) is is_renewed


@pytest.mark.parametrize("signed_in", [True, False])
async def test_azure_signs_in_through_az_login(signed_in, tmp_path, monkeypatch):
    token = json.dumps({"accessToken": "from-az", "expires_on": int(time.time()) + 3600})
    action = f"print({token!r})" if signed_in else "raise SystemExit('Please run az login')"
    (az := tmp_path / "az").write_text(f"#!{sys.executable}\n{action}\n")
    az.chmod(0o700)
    with provider() as azure:
        monkeypatch.setenv("AZURE_TOKEN_CREDENTIALS", "AzureCliCredential")
        monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
        monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", azure.origin)
        events = await hold("azure:prod", rounds=1)
    assert keys_seen(azure) == ({"Bearer from-az"} if signed_in else set())
    assert signed_in or "Azure sign-in failed" in events[-1].reason


def test_azure_signs_in_by_workload_federation_and_streams_over_tls(tmp_path):
    certificate = self_signed(tmp_path / "certificate.pem")
    (assertion := tmp_path / "assertion").write_text("from-the-cluster")
    token = (200, {"access_token": "federated", "expires_in": 3600, "token_type": "Bearer"}, {})
    with (
        provider(lambda _: token, certificate) as tokens,
        provider(certificate=certificate) as azure,
    ):
        environment = os.environ | {
            "AZURE_TOKEN_CREDENTIALS": "WorkloadIdentityCredential",
            "AZURE_AUTHORITY_HOST": tokens.origin,
            "AZURE_TENANT_ID": "tenant",
            "AZURE_CLIENT_ID": "client",
            "AZURE_FEDERATED_TOKEN_FILE": str(assertion),
            "AZURE_OPENAI_ENDPOINT": azure.origin,
            **dict.fromkeys(["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"], str(certificate)),
        }
        # A process of its own, because certificates are loaded at import.
        command = [sys.executable, "-m", "kronos_council", "ask", TOPIC, "--model", "azure:prod"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert tokens.calls[0].body["client_assertion"] == "from-the-cluster"
    assert (keys_seen(azure), len(azure.calls)) == ({"Bearer federated"}, 11)
