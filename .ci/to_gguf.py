"""Downloads a Llama-shaped model with SmolLM's tokenizer, and writes it as GGUF: `to_gguf.py NAME FILE`."""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

model, target = sys.argv[1:]
shape, tokenizer, chat = (
    json.loads(Path(hf_hub_download(model, f"{name}.json")).read_text("utf-8"))
    for name in ("config", "tokenizer", "tokenizer_config")
)
heads = {"q_proj": shape["num_attention_heads"], "k_proj": shape["num_key_value_heads"]}
tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
controls = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}

writer = gguf.GGUFWriter(target, "llama")
for field, value in {
    "context_length": shape["max_position_embeddings"],
    "embedding_length": shape["hidden_size"],
    "feed_forward_length": shape["intermediate_size"],
    "block_count": shape["num_hidden_layers"],
    "head_count": heads["q_proj"],
    "head_count_kv": heads["k_proj"],
    "vocab_size": shape["vocab_size"],
    "rope_dimension_count": shape["hidden_size"] // heads["q_proj"],
    "rope_freq_base": float(shape["rope_theta"]),
    "layer_norm_rms_eps": shape["rms_norm_eps"],
    "tokenizer_model": "gpt2",
    "tokenizer_pre": "smollm",
    "token_list": tokens,
    "token_types": [gguf.TokenType.CONTROL if one in controls else gguf.TokenType.NORMAL for one in tokens],
    "token_merges": [one if isinstance(one, str) else " ".join(one) for one in tokenizer["model"]["merges"]],
    "bos_token_id": shape["bos_token_id"],
    "eos_token_id": shape["eos_token_id"],
    "add_bos_token": False,
    "chat_template": chat["chat_template"],
}.items():
    getattr(writer, f"add_{field}")(value)

# Safetensors is a length, a JSON index of that length, and the tensors. numpy has no bfloat16.
with Path(hf_hub_download(model, "model.safetensors")).open("rb") as file:
    index, data = json.loads(file.read(int.from_bytes(file.read(8), "little"))), file.read()
index.pop("__metadata__", None)
names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, shape["num_hidden_layers"])
for name, entry in index.items():
    halves = np.frombuffer(data[slice(*entry["data_offsets"])], "<u2").reshape(entry["shape"])
    tensor = (halves.astype(np.uint32) << 16).view(np.float32)
    if count := heads.get(name.split(".")[-2]):  # llama.cpp interleaves the two halves of each rotary head.
        tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
    writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), tensor)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
