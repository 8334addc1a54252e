"""SmolLM2 behind llama.cpp's server. `python -m tests.real_server MODEL FILE` only writes the GGUF file."""

import json
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from safetensors import safe_open

from softgrade.models.hub import HubModel

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


def write_gguf(name, path):
    """Matrices are stored in 8 bits."""
    import gguf
    import ml_dtypes  # noqa: F401 (the weights are in bfloat16)

    *descriptions, weights = map(HubModel.named(name).file, FILES)
    config, tokenizer, settings = (json.loads(file.read_bytes()) for file in descriptions)
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    ids, special = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(
        [each if isinstance(each, str) else " ".join(each) for each in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(settings["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with safe_open(weights, "numpy") as file:
        for stored in file.keys():  # noqa: SIM118 (it is no dict)
            array = file.get_tensor(stored).astype(np.float32)
            if count := heads.get(stored.split(".")[-2]):  # llama.cpp rotates neighbours, and not a head's halves.
                array = array.reshape(count, 2, -1, array.shape[1]).swapaxes(1, 2).reshape(array.shape)
            kind = gguf.GGMLQuantizationType.Q8_0 if array.ndim == 2 else gguf.GGMLQuantizationType.F32
            writer.add_tensor(names.get_name(stored, (".weight",)), gguf.quants.quantize(array, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def llama_server(path, key):
    """Yields the address, once the model is loaded."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address, direct = f"http://127.0.0.1:{port}", urllib.request.build_opener(urllib.request.ProxyHandler({}))
    command = ["llama-server", "-m", path, "--host", "127.0.0.1", "--port", port, "--api-key", key]
    command += ["--ctx-size", 2048, "--threads", 1, "--parallel", 1]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            for _ in range(600):
                assert process.poll() is None, "llama-server stopped"
                with suppress(OSError), direct.open(f"{address}/health", timeout=5):
                    break
                time.sleep(0.2)
            yield address
        finally:
            process.kill()


if __name__ == "__main__":
    write_gguf(sys.argv[1], Path(sys.argv[2]))
