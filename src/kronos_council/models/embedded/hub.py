"""The child process that talks to the model hub: it describes a model, or fetches it."""

import errno
import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from filelock import FileLock
from huggingface_hub import constants, errors
from huggingface_hub.utils.tqdm import tqdm

from kronos_council.core.errors import BadInput, KronosError, ModelFailed
from kronos_council.core.events import Progress
from kronos_council.core.messages import Message
from kronos_council.core.text import one_line
from kronos_council.models.embedded import model_cache
from kronos_council.models.embedded.child import Parent, Report, engine_failure
from kronos_council.models.embedded.gguf_header import trained_context
from kronos_council.models.embedded.model_cache import Source

SAFETENSORS = "model.safetensors"
_TIMEOUT_SECONDS = 15
_REFUSALS = (401, 403, 404, 410, 451)
_PREFERRED = ("q4_k_m", "q4_k", "q5_k_m", "q4_0", "q5_k", "q6_k", "q8_0")
_NOT_A_WHOLE_MODEL = re.compile(r"mmproj|imatrix|-\d{5}-of-\d{5}\.gguf$", re.IGNORECASE)


def describe(repo: str, file: str | None = None) -> Source:
    if file and _NOT_A_WHOLE_MODEL.search(file):
        raise BadInput(Message("embedded.part_of_model", file=file))
    context, preferred = None, file is None
    if file is None and _cached(repo, SAFETENSORS):
        file = SAFETENSORS
    if file is None:
        info = hub.model_info(repo, timeout=_TIMEOUT_SECONDS)
        file = _pick(repo, [sibling.rfilename for sibling in info.siblings or ()])
        context = (info.gguf or {}).get("context_length")
    if file == SAFETENSORS:
        from kronos_council.models.embedded.convert import check_layout

        context = check_layout(repo, partial(_read_json, repo))
    source = Source(repo, file, context, preferred=preferred)
    if ready := model_cache.find(source.name):
        model_cache.keep(ready := replace(ready, preferred=preferred))
        return ready
    if _cached(repo, file):
        return source
    size = hub.get_hf_file_metadata(hub.hf_hub_url(repo, file), timeout=_TIMEOUT_SECONDS).size
    return replace(source, download_bytes=size or 0)


def fetch(source: Source, report: Report) -> Source:
    repo, name = source.repo, source.name
    assert repo
    model_cache.folder().mkdir(parents=True, exist_ok=True)
    with FileLock(model_cache.place(name, ".lock")):
        if ready := model_cache.find(name):
            return ready
        path = _cached(repo, source.file) or _download(repo, source, report)
        try:
            if source.file == SAFETENSORS:
                from kronos_council.models.embedded.convert import convert

                _need_room(model_cache.folder(), path.stat().st_size * 6 // 10)
                converted = model_cache.place(name, ".gguf")
                convert(path, partial(_read_json, repo), converted, report)
                path = converted
            context = trained_context(path)
        except ValueError as error:
            values = {"repo": repo, "reason": error.args[0], "path": path.resolve()}
            raise engine_failure("embedded.damaged", **values) from None
        ready = replace(source, context_tokens=context, download_bytes=0, path=str(path))
        model_cache.keep(ready)
        return ready


def _pick(repo: str, files: list[str]) -> str:
    models = [f for f in files if f.lower().endswith(".gguf") and not _NOT_A_WHOLE_MODEL.search(f)]
    for quantisation in _PREFERRED:
        if matching := [file for file in models if quantisation in file.lower()]:
            return min(matching, key=len)
    if len(models) == 1:
        return models[0]
    if models:
        raise BadInput(Message("embedded.several_models", repo=repo, file=models[0]))
    if {SAFETENSORS, "config.json", "tokenizer.json", "tokenizer_config.json"} <= {*files}:
        return SAFETENSORS
    raise BadInput(Message("embedded.no_gguf", repo=repo))


def _cached(repo: str, file: str) -> Path | None:
    found = hub.try_to_load_from_cache(repo, file)
    return Path(found) if isinstance(found, str) else None


def _read_json(repo: str, file: str) -> Any:
    path = _cached(repo, file) or hub.hf_hub_download(repo, file)
    return json.loads(Path(path).read_bytes())


def _download(repo: str, source: Source, report: Report) -> Path:
    class Bar(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": False})  # type: ignore[no-untyped-call]

        def display(self, *_: Any, **__: Any) -> None:
            report(Progress(step="download", done=int(self.n), total=int(self.total or 0)))

    _need_room(Path(constants.HF_HUB_CACHE), source.download_bytes)
    return Path(hub.hf_hub_download(repo, source.file, tqdm_class=Bar))


def _need_room(folder: Path, size: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if (free := shutil.disk_usage(folder).free) < size:
        raise engine_failure("embedded.no_room", size=size / 1e9, folder=folder, free=free / 1e9)


@contextmanager
def _explained(repo: str) -> Iterator[None]:
    try:
        yield
    except KronosError:
        raise
    except errors.HFValidationError:
        raise BadInput(Message("embedded.bad_repo", repo=repo)) from None
    except Exception as error:  # the hub client lets its HTTP library's own errors through
        response = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
        status = getattr(response, "status_code", None)
        if status in _REFUSALS:
            message = Message("embedded.hub_refused", repo=repo, status=status)
            raise ModelFailed(message, billed=False, cause="unknown_model") from None
        if isinstance(error, OSError) and error.errno in errno.errorcode:
            raise engine_failure("embedded.cannot_store", reason=str(error)) from None
        reason = f"HTTP {status}" if status else one_line(str(error))[:200] or type(error).__name__
        raise engine_failure("embedded.hub_failed", repo=repo, reason=reason.rstrip(".")) from None


def _work(job: Source | tuple[str, str | None], report: Report) -> Source:
    with _explained(str(job.repo) if isinstance(job, Source) else job[0]):
        return fetch(job, report) if isinstance(job, Source) else describe(*job)


if __name__ == "__main__":
    parent = Parent()
    parent.answer(lambda: _work(parent.job, parent.report))
