"""The child process that talks to the model hub: it describes a model, or fetches it."""

import errno
import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from filelock import FileLock
from huggingface_hub import constants, errors
from huggingface_hub.utils.tqdm import tqdm

from kronos_council.core.errors import BadInput, KronosError, ModelFailed
from kronos_council.core.events import Progress
from kronos_council.core.text import one_line
from kronos_council.models.embedded import model_cache
from kronos_council.models.embedded.child import Parent, Report
from kronos_council.models.embedded.gguf_header import trained_context
from kronos_council.models.embedded.model_cache import Source

SAFETENSORS = "model.safetensors"
_TIMEOUT_SECONDS = 15
_REFUSALS = (401, 403, 404, 410, 451)
_PREFERRED = ("q4_k_m", "q4_k", "q5_k_m", "q4_0", "q5_k", "q6_k", "q8_0")
_NOT_A_WHOLE_MODEL = re.compile(r"mmproj|imatrix|-\d{5}-of-\d{5}\.gguf$", re.IGNORECASE)
_OTHERWISE = "or choose another model with --model (a hosted one, or local:FILE.gguf)"


def describe(repo: str, file: str | None = None) -> Source:
    if file and _NOT_A_WHOLE_MODEL.search(file):
        raise BadInput(f"{file} is only part of a model. Choose a model in one GGUF file.")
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
            raise ModelFailed(
                f"The download of {repo} cannot be used: {error}. Delete {path.resolve()} to "
                f"download it again, {_OTHERWISE}."
            ) from None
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
        raise BadInput(f"{repo} has several models. Name one, such as local:{repo}/{models[0]}.")
    if {SAFETENSORS, "config.json", "tokenizer.json", "tokenizer_config.json"} <= {*files}:
        return SAFETENSORS
    raise BadInput(f"{repo} has no model in one GGUF file. Choose a GGUF repository.")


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
        raise ModelFailed(
            f"The model needs {size / 1e9:.1f} GB in {folder}, and the disk has {free / 1e9:.1f} "
            f"GB free. Make room, {_OTHERWISE}."
        )


@contextmanager
def _explained(repo: str) -> Iterator[None]:
    try:
        yield
    except KronosError:
        raise
    except errors.HFValidationError:
        raise BadInput(f"'{repo}' is not a repository's name. Write it as OWNER/REPO.") from None
    except Exception as error:  # the hub client lets its HTTP library's own errors through
        response = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
        status = getattr(response, "status_code", None)
        if status in _REFUSALS:
            raise ModelFailed(
                f"The model hub refused {repo} (HTTP {status}). Check the name, set HF_TOKEN if "
                f"the model is gated, {_OTHERWISE}.",
                code="hub_refused",
            ) from None
        if isinstance(error, OSError) and error.errno in errno.errorcode:
            raise ModelFailed(
                f"Cannot store the model: {error}. Make room or grant access, or move the caches "
                "with HF_HOME and XDG_CACHE_HOME."
            ) from None
        cause = f"HTTP {status}" if status else one_line(str(error))[:200] or type(error).__name__
        raise ModelFailed(
            f"Cannot get {repo} from the model hub: {cause.rstrip('.')}. Check the network and "
            f"try again, {_OTHERWISE}."
        ) from None


def _work(job: dict[str, Any], report: Report) -> Source:
    if "fetch" in job:
        with _explained(job["fetch"]["repo"]):
            return fetch(Source(**job["fetch"]), report)
    with _explained(job["describe"][0]):
        return describe(*job["describe"])


if __name__ == "__main__":
    parent = Parent()
    parent.answer(lambda: asdict(_work(parent.job, parent.report)))
