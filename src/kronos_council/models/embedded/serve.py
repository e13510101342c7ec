"""The child process that is the engine: llama.cpp's OpenAI-compatible server, on loopback."""

import os
import threading
from typing import Any

from kronos_council.core.messages import Message
from kronos_council.models.embedded.child import Parent, engine_failure

SERVER = {
    "hostnames": ["127.0.0.1"],
    "port": 0,  # the system picks
    "n_parallel": 1,  # the prefix cache is per slot, and slots divide the context
    "ctx_shift": False,  # an overlong prompt is an error, never cut
    "fit_params": False,  # nor is the context quietly made smaller
    "n_batch": 256,  # a cancelled request is noticed between batches
    "n_ubatch": 256,
    "cache_ram_mib": 0,  # by default a second prompt cache grows to 8 GiB
    "sleep_idle_seconds": 600,  # give the memory back; the next request loads the model again
    "model_alias": {"local"},  # replies would otherwise carry the file's path
    "ui": False,
    "endpoint_slots": False,
    "verbosity": 1,
    "default_template_kwargs": {"enable_thinking": "false"},
}
_MISSING_LIBRARIES = {"libgomp": "embedded.install_openmp", "DLL": "embedded.install_visual_cpp"}


def _engine() -> Any:
    try:
        import xllamacpp
    except (ImportError, OSError) as error:
        advices = (advice for sign, advice in _MISSING_LIBRARIES.items() if sign in str(error))
        advice = next(advices, "embedded.reinstall")
        values = {"reason": str(error), "advice": Message(advice)}
        raise engine_failure("embedded.cannot_run", **values) from None
    return xllamacpp


def _load(job: dict[str, Any]) -> Any:
    xllamacpp = _engine()
    params = xllamacpp.CommonParams()
    params.model.path = job["path"]
    params.api_keys = [job["key"]]
    params.n_ctx = job["context_tokens"]
    if all(device["name"] == "CPU" for device in xllamacpp.get_device_info()):
        # On a CPU, flash attention costs more in writing a reply than it saves in reading.
        params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    for name, value in SERVER.items():
        setattr(params, name, value)
    return xllamacpp.Server(params)


def _serve(parent: Parent) -> None:
    server = _load(parent.job)
    # From here on the log could quote a prompt, so there is none.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    parent.answer(lambda: server.listening_address)
    try:
        threading.Event().wait()
    finally:
        os._exit(0)  # the server would first finish its reply, and holds nothing worth saving


if __name__ == "__main__":
    parent = Parent()
    # With no job, it only shows that the engine loads.
    parent.answer(lambda: _serve(parent) if parent.job else bool(_engine()))
