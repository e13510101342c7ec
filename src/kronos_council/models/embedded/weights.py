"""From what follows `local:` to a model that can be run. No weights are downloaded here."""

import re
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from kronos_council.core.errors import BadInput, KronosError, ModelFailed
from kronos_council.core.files import user_path
from kronos_council.core.languages import UNDETERMINED
from kronos_council.core.messages import Message
from kronos_council.core.model import FREE, Traits
from kronos_council.models.embedded import model_cache
from kronos_council.models.embedded.child import Child, Crashed, Report, engine_failure
from kronos_council.models.embedded.gguf_header import trained_context
from kronos_council.models.embedded.model_cache import Source
from kronos_council.models.families import always_thinks, is_small

DEFAULT = "unsloth/Qwen3-4B-Instruct-2507-GGUF/Qwen3-4B-Instruct-2507-Q4_K_M.gguf"
STAND_IN = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
MAX_CONTEXT_TOKENS = 16_384  # 2.4 GB of attention cache for the default model
_MAY_BE_ENGLISH = ("en", UNDETERMINED)
_ASK_AGAIN_SECONDS = 24 * 3600
_ON_THE_HUB = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:/((?:\w[\w.-]*/)*\w[\w.+-]*\.(?i:gguf)))?", re.A)


@dataclass(frozen=True, slots=True)
class Weights:
    name: str
    """For verdicts and web clients: never a path."""
    spec: str
    """A `local:…` that gives this same model again."""
    context_tokens: int
    notices: tuple[Message, ...]
    source: Source

    @property
    def traits(self) -> Traits:
        # The engine turns thinking off where it can, and sends the rest in a field of its own.
        reasons, small = always_thinks(self.name), is_small(self.name, local=True)
        return Traits(FREE, self.context_tokens, True, reasons, small, marks_reasoning=True)


def choose(spec: str, language: str) -> Weights:
    """`spec` is empty for the default, FILE.gguf, OWNER/REPO or OWNER/REPO/FILE.gguf."""
    if not (spec := spec.strip()):
        return _default(language)
    on_the_hub = _ON_THE_HUB.fullmatch(spec)
    with suppress(OSError):
        if spec.lower().endswith(".gguf") and Path(spec).is_file():
            on_the_hub = None
    if on_the_hub and not on_the_hub[1].lower().endswith(".gguf"):
        return _from_hub(spec, language)
    if spec.lower().endswith(".gguf"):
        return _from_file(spec, language)
    raise BadInput(Message("embedded.no_name", spec=spec))


def fetch(weights: Weights, report: Report, cancelled: threading.Event) -> Path:
    """The model's GGUF file, downloaded and converted if it is not here yet."""
    source = weights.source
    if source.repo is not None:
        source = model_cache.find(source.name) or _ask_hub(source, report, cancelled)
    assert source.path
    return Path(source.path)


def _default(language: str) -> Weights:
    refusal = model_cache.Refusal(DEFAULT)
    can_stand_in = (
        language in _MAY_BE_ENGLISH and model_cache.find(STAND_IN) and not model_cache.find(DEFAULT)
    )
    if can_stand_in and (age := refusal.age()) is not None:
        if age > _ASK_AGAIN_SECONDS:
            threading.Thread(target=_ask_again, args=[refusal], daemon=True).start()
        return _stand_in(language)
    try:
        return _from_hub(DEFAULT, language)
    except ModelFailed as error:
        if error.cause == "unknown_model":
            with suppress(OSError):
                refusal.note()
        elif not can_stand_in:
            raise
    return _stand_in(language)


def _ask_again(refusal: model_cache.Refusal) -> None:
    """See whether the hub has relented, for the sake of the next debate; this one does not wait."""
    with suppress(KronosError, OSError):
        refusal.note()
        _from_hub(DEFAULT, "en")
        refusal.forget()


def _stand_in(language: str) -> Weights:
    default = PurePosixPath(DEFAULT).stem
    try:
        weights = _from_hub(STAND_IN, language)
    except BadInput as error:
        message = Message("embedded.default_refused", default=default, reason=error.message)
        raise BadInput(message) from None
    notice = Message("embedded.stepped_down", default=default, name=weights.name)
    return replace(weights, notices=(notice, *weights.notices))


def _from_hub(name: str, language: str) -> Weights:
    _check_language(name, language)
    owner, repo, *file = name.split("/", 2)
    source = model_cache.find(name) or _ask_hub((f"{owner}/{repo}", file[0] if file else None))
    shown = PurePosixPath(source.file).stem if source.is_gguf else repo
    return _weights(shown, source.name, source)


def _from_file(typed: str, language: str) -> Weights:
    try:
        path = user_path(typed).absolute()
        context = trained_context(path)
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or error.args[0]
        raise BadInput(Message("embedded.bad_file", path=typed, reason=reason)) from None
    _check_language(path.stem, language)
    return _weights(path.stem, str(path), Source(None, path.name, context, 0, str(path)))


def _weights(name: str, spec: str, source: Source) -> Weights:
    size = source.download_bytes
    shown_size = f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
    notices = (Message("embedded.download", name=name, size=shown_size),) if size else ()
    context = min(source.context_tokens or MAX_CONTEXT_TOKENS, MAX_CONTEXT_TOKENS)
    return Weights(name, f"local:{spec}", context, notices, source)


def _check_language(name: str, language: str) -> None:
    # Model cards are no guide: those of many multilingual models list only English.
    if language not in _MAY_BE_ENGLISH and "smollm2" in name.lower():
        message = Message("embedded.english_only", name=name.rpartition("/")[2], code=language)
        raise BadInput(message)


def _ask_hub(
    job: Source | tuple[str, str | None],
    report: Report = lambda _: None,
    cancelled: threading.Event | None = None,
) -> Source:
    """Fetch a source, or describe a repository's file."""
    child = Child("hub", job)
    try:
        source: Source = child.answer(report, cancelled or threading.Event())
        return source
    except Crashed as crash:
        raise engine_failure("embedded.not_prepared", reason=crash.args[0]) from None
    finally:
        child.end()
