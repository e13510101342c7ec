import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx
import pytest
from huggingface_hub import constants

from kronos_council.core.errors import ModelFailed
from kronos_council.models.embedded import choose, try_engine
from tests.embedded.helpers import SMALL, ask, eventually, started


def answers(url):
    try:
        return httpx.get(f"{url}/health", trust_env=False, timeout=60).is_success
    except httpx.TransportError:
        return False


def test_two_debates_share_one_conversion_and_one_engine(small_gguf, tmp_path, monkeypatch, home):
    monkeypatch.setenv("HF_HUB_CACHE", constants.HF_HUB_CACHE)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    weights, progress = choose(SMALL, "en"), []
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: started(weights, report=progress.append), range(2))
    assert first == second
    assert [p.step for p in progress if p.done == 0 and p.step != "download"] == ["convert", "load"]
    assert "Paris" in ask(first).text
    assert not home.exists()


def test_the_engine_is_private_and_cuts_nothing(small_gguf):
    engine = started(choose(SMALL, "en"), 2000)
    assert urlsplit(engine.url).hostname == "127.0.0.1"
    assert ask(engine, key="wrong").status_code == 401
    assert engine.key not in repr(engine)
    assert small_gguf.name not in ask(engine).text
    refused = ask(engine, "word " * 3000)
    assert refused.status_code == 400 and "2048" in refused.text


def test_it_grows_beside_a_running_debate_and_returns_from_the_dead(small_gguf):
    weights = choose(SMALL, "en")
    small = started(weights, 1000)
    large = started(weights, 3000)
    assert (small.context_tokens, large.context_tokens) == (2048, 4096)
    assert "Paris" in ask(small).text
    assert started(weights, 1000) == large

    os.kill(large.pid, signal.SIGKILL)
    eventually(lambda: started(weights, 3000) != large)
    assert "Paris" in ask(started(weights, 3000)).text


def test_it_does_not_outlive_a_killed_parent(small_gguf):
    script = f"""
import threading
from kronos_council.models.embedded import choose, start
print(start(choose({SMALL!r}, "en"), 512, lambda _: None, threading.Event()).url, flush=True)
threading.Event().wait()
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        try:
            url = parent.stdout.readline().decode().strip()
            assert answers(url)
        finally:
            parent.kill()
    eventually(lambda: not answers(url))


def test_a_truncated_file_fails_with_the_way_out(small_gguf, tmp_path):
    with small_gguf.open("rb") as whole:
        (tmp_path / "cut.gguf").write_bytes(whole.read(5_000_000))
    with pytest.raises(ModelFailed, match=r"cut\.gguf.*corrupted or incomplete.*download it again"):
        started(choose(str(tmp_path / "cut.gguf"), "en"))


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        ("libgomp.so.1: cannot open", "apt install libgomp1"),
        ("DLL load failed while importing xllamacpp", r"Visual C\+\+ runtime"),
    ],
)
def test_a_missing_system_library_is_explained(error, advice, tmp_path, monkeypatch):
    (tmp_path / "xllamacpp.py").write_text(f"raise ImportError({error!r})")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(ModelFailed, match=advice):
        try_engine()


def test_where_the_engine_has_no_build_nothing_is_downloaded(hub, monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    with pytest.raises(ModelFailed, match=r"Windows on ARM.*hosted model"):
        choose("", "en")
    assert hub.requests == []
