import os
import threading

import pytest

from kronos_council.core.errors import BadInput, ModelFailed, Stopped
from kronos_council.models.embedded import choose
from kronos_council.models.embedded.weights import fetch
from tests.embedded.helpers import ask, eventually, smol_repo, started

QWEN, QWEN_FILE = "unsloth/Qwen3-4B-Instruct-2507-GGUF", "Qwen3-4B-Instruct-2507-Q4_K_M.gguf"
SMOL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


def fetched(spec):
    return fetch(choose(spec, "en"), lambda _: None, threading.Event())


def test_the_default_is_announced_downloaded_and_then_works_offline(hub, small_gguf, capfd):
    model = small_gguf.read_bytes()
    hub.repos[QWEN] = {QWEN_FILE: model}
    weights = choose("", "ko")
    (notice,) = (notice.words("ko") for notice in weights.notices)
    assert f"{len(model) / 1e6:.0f} MB" in notice and "--model" in notice and "내려받" in notice
    assert (weights.name, hub.downloads()) == ("Qwen3-4B-Instruct-2507-Q4_K_M", [])

    progress = []
    assert "Paris" in ask(started(weights, report=progress.append)).text
    assert [(p.step, p.done) for p in (progress[0], *progress[-2:])] == [
        ("download", 0),
        ("download", len(model)),
        ("load", 0),
    ]
    assert capfd.readouterr() == ("", "")

    hub.go_offline()
    for spec in ("", weights.spec.removeprefix("local:")):
        again = choose(spec, "en")
        assert (again.spec, again.notices, again.context_tokens) == (weights.spec, (), 8192)


def test_a_refusal_steps_down_and_is_remembered_until_the_hub_relents(hub, tmp_path):
    hub.repos = {QWEN: 403, SMOL: smol_repo()}
    weights = choose("", "en")
    assert (weights.name, weights.spec) == ("SmolLM2-1.7B-Instruct", f"local:{SMOL}")
    stepped_down, download = map(str, weights.notices)
    assert "weaker" in stepped_down and "only English" in stepped_down
    assert "Downloading" in download
    assert "model.safetensors" not in hub.downloads()

    fetch(weights, lambda _: None, threading.Event())
    hub.requests.clear()
    for language in ("en", "und"):
        assert list(map(str, choose("", language).notices)) == [stepped_down]
    assert hub.requests == []

    hub.repos[QWEN] = {QWEN_FILE: b"GGUF"}
    (refusal,) = tmp_path.rglob("*.refused")
    os.utime(refusal, (0, 0))
    assert choose("", "en").name == weights.name
    eventually(lambda: not refusal.exists())
    assert choose("", "en").name.startswith("Qwen3")


@pytest.mark.parametrize("language", ["ko", "fr"])
def test_another_language_is_refused_on_the_stand_in_before_any_download(hub, language):
    hub.repos = {QWEN: 403, SMOL: smol_repo()}
    with pytest.raises(BadInput, match=r"SmolLM2.*English.*--language en.*openai:.*ollama:"):
        choose("", language)
    assert hub.downloads() == []


def test_a_passing_fault_steps_down_only_to_a_model_that_is_here(hub):
    hub.repos = {QWEN: 503, SMOL: smol_repo()}
    with pytest.raises(ModelFailed, match=r"HTTP 503.*Check the network"):
        choose("", "en")
    fetched(SMOL)
    hub.go_offline()
    assert choose("", "en").name == "SmolLM2-1.7B-Instruct"
    with pytest.raises(ModelFailed, match="Check the network"):
        choose("", "ko")


def test_a_repository_gives_its_q4_k_m_and_gives_it_again_offline(hub):
    files = ["m-Q8_0.gguf", "mmproj-Q4_K_M.gguf", "m-Q4_K_M.gguf", "README.md"]
    hub.repos["a/b"] = dict.fromkeys(files, b"GGUF")
    weights = choose(" a/b ", "en")
    assert (weights.spec, weights.context_tokens) == ("local:a/b/m-Q4_K_M.gguf", 16384)
    path = fetch(weights, lambda _: None, threading.Event())
    assert choose("a/b/m-Q8_0.gguf", "en").name == "m-Q8_0"
    hub.go_offline()
    assert fetched("a/b") == path


@pytest.mark.parametrize(
    "files",
    [
        {"pytorch_model.bin": b""},
        {"m-Q4_K_M-00001-of-00002.gguf": b""},
        smol_repo(model_type="qwen3"),
        smol_repo(rope_scaling={"factor": 8}),
    ],
)
def test_a_model_that_cannot_run_is_refused_before_its_weights_are_fetched(hub, files):
    hub.repos["a/b"] = files
    with pytest.raises(BadInput, match="Choose a GGUF repository"):
        choose("a/b", "en")
    assert hub.downloads() in ([], ["config.json"])


def test_a_misspelt_repository_is_named(hub):
    with pytest.raises(ModelFailed, match=r"refused a/typo \(HTTP 404\). Check the name"):
        choose("a/typo", "en")


@pytest.mark.parametrize("spec", ["qwen", "a/b/c", "../x", "no.gguf", "models/no.gguf", "\0.gguf"])
def test_a_spec_that_names_nothing_is_bad_input(hub, spec):
    with pytest.raises(BadInput, match=r"GGUF|gguf"):
        choose(spec, "en")
    assert hub.requests == []


def test_a_file_is_shown_by_name_and_resumed_by_path(small_gguf, tmp_path, monkeypatch):
    (tmp_path / "a" / "b").mkdir(parents=True)
    (tmp_path / "a" / "b" / "Mine.GGUF").symlink_to(small_gguf)
    (tmp_path / "page.gguf").write_text("<html>")
    monkeypatch.chdir(tmp_path)
    weights = choose("a/b/Mine.GGUF", "ko")
    assert (weights.name, weights.context_tokens) == ("Mine", 8192)
    assert weights.spec == f"local:{tmp_path / 'a' / 'b' / 'Mine.GGUF'}"
    with pytest.raises(BadInput, match="not a GGUF file"):
        choose("page.gguf", "en")


def test_a_cancelled_download_leaves_no_partial_file(hub, tmp_path):
    hub.repos[QWEN] = {QWEN_FILE: bytes(100_000)}
    weights, cancelled = choose("", "en"), threading.Event()
    hub.stall = threading.Event()

    def cancel(_):
        assert list(tmp_path.rglob("*.incomplete"))
        cancelled.set()

    with pytest.raises(Stopped):
        started(weights, report=cancel, cancelled=cancelled)
    assert not list(tmp_path.rglob("*.incomplete"))


def test_damaged_weights_are_named_and_never_become_a_model(hub, tmp_path):
    files = hub.repos["a/b"] = smol_repo()
    files["model.safetensors"] = files["model.safetensors"][:-8]
    with pytest.raises(ModelFailed, match=r"Delete .* to download it again"):
        fetched("a/b")
    assert [path.suffix for path in (tmp_path / "cache").rglob("b-*")] in ([], [".lock"])


def test_a_cache_that_cannot_be_written_is_explained(hub, tmp_path):
    hub.repos["a/b"] = {"m.gguf": b"GGUF"}
    (tmp_path / "cache").touch()
    with pytest.raises(ModelFailed, match=r"Cannot store the model.*XDG_CACHE_HOME"):
        fetched("a/b")
