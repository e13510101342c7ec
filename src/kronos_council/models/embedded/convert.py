"""SmolLM2's safetensors to a GGUF file, one tensor at a time and without torch."""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import gguf
import numpy as np
from numpy.typing import NDArray

from kronos_council.core.errors import BadInput
from kronos_council.core.events import Progress
from kronos_council.core.messages import Message
from kronos_council.models.embedded.child import Report

ReadJson = Callable[[str], Any]
QUANTISATION = gguf.GGMLQuantizationType.Q8_0
_ROWS_AT_ONCE = 1024


def check_layout(repo: str, read: ReadJson) -> int:
    """Return the model's context length, or refuse one that `convert` would get wrong."""
    config = read("config.json")
    if (
        config.get("model_type") == "llama"
        and "bfloat16" in (config.get("torch_dtype"), config.get("dtype"))
        and "rope_theta" in config
        and not any(map(config.get, ("rope_scaling", "attention_bias", "mlp_bias")))
        and _pre_tokenizers(read("tokenizer.json")) == ["Digits", "ByteLevel"]
        and isinstance(read("tokenizer_config.json").get("chat_template"), str)
    ):
        return int(config["max_position_embeddings"])
    raise BadInput(Message("embedded.cannot_convert", repo=repo))


def convert(weights: Path, read: ReadJson, out: Path, report: Report) -> None:
    """Raise ValueError if `weights` is damaged. `out` appears whole or not at all."""
    config = read("config.json")
    partial = out.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, "llama")
    _add_architecture(writer, config)
    _add_tokenizer(writer, config, read)
    try:
        with weights.open("rb") as file:
            _write_tensors(writer, config, file, report)
        writer.close()
        partial.replace(out)
    finally:
        partial.unlink(missing_ok=True)


def _pre_tokenizers(tokenizer: Any) -> list[str]:
    return [step["type"] for step in (tokenizer["pre_tokenizer"] or {}).get("pretokenizers", ())]


def _add_architecture(writer: gguf.GGUFWriter, config: Any) -> None:
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{QUANTISATION.name}"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(writer: gguf.GGUFWriter, config: Any, read: ReadJson) -> None:
    tokenizer = read("tokenizer.json")
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(read("tokenizer_config.json")["chat_template"])


def _write_tensors(writer: gguf.GGUFWriter, config: Any, file: BinaryIO, report: Report) -> None:
    # A safetensors file is the length of a JSON index, the index, then the tensors' bytes.
    index = json.loads(file.read(min(int.from_bytes(file.read(8), "little"), 1 << 24)))
    index.pop("__metadata__", None)
    start = file.tell()
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for source, tensor in index.items():
        name, shape = names.get_name(source, try_suffixes=(".weight",)), tensor["shape"]
        if name is None or tensor["dtype"] != "BF16":
            raise ValueError(
                Message("embedded.strange_tensor", tensor=source, kind=tensor["dtype"])
            )
        kind = gguf.GGMLQuantizationType.F32 if len(shape) == 1 else QUANTISATION
        size = math.prod(gguf.quant_shape_to_byte_shape(shape, kind))
        writer.add_tensor_info(name, shape, np.dtype(np.float32), size, kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()

    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    report(Progress(step="convert", total=len(index)))
    for done, (source, tensor) in enumerate(index.items(), 1):
        first, last = tensor["data_offsets"]
        file.seek(start + first)
        bits = np.frombuffer(file.read(last - first), np.uint16).reshape(tensor["shape"])
        if count := heads.get(source.split(".")[-2]):  # llama.cpp interleaves the RoPE halves
            bits = bits.reshape(count, 2, -1, bits.shape[1]).swapaxes(1, 2).reshape(bits.shape)
        writer.write_tensor_data(_widened(bits) if bits.ndim == 1 else _quantised(bits))
        report(Progress(step="convert", done=done, total=len(index)))


def _widened(bits: NDArray[np.uint16]) -> NDArray[np.float32]:
    """NumPy has no bfloat16, but a bfloat16 is the top half of a float32."""
    return (bits.astype(np.uint32) << 16).view(np.float32)


def _quantised(bits: NDArray[np.uint16]) -> NDArray[Any]:
    blocks = (bits[row : row + _ROWS_AT_ONCE] for row in range(0, len(bits), _ROWS_AT_ONCE))
    return np.concatenate([gguf.quantize(_widened(block), QUANTISATION) for block in blocks])
