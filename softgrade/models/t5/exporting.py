"""A trained T5 in the formats of PEFT and of `transformers`. Writing them needs neither PyTorch nor JAX."""

import json
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save

from softgrade.errors import SoftgradeError
from softgrade.models.hub import SHARD_INDEX
from softgrade.models.stored import StoredModel, reading
from softgrade.models.t5.merged import adapter_prefix, merged_arrays
from softgrade.models.t5.pretrained import Pretrained, checkpoint_names
from softgrade.models.t5.shape import LORA_SCALE
from softgrade.progress import OnProgress, Progress, ignore_progress
from softgrade.text.t5_vocabulary import END, PAD

FORMATS = ("peft", "transformers")
_SHARD_BYTES = 500 * 10**6  # One shard is in memory at a time.

Tensors = dict[str, NDArray[np.float32]]


def export_model(stored: StoredModel, format: str, folder: Path, on_progress: OnProgress = ignore_progress) -> None:
    """Writes a folder that `from_pretrained` loads, with the tokeniser. It appears whole or not at all.

    Args:
        stored: a T5, from `open_model`.
        format: "peft" for the adapter alone, or "transformers" for the whole model with the adapter merged in.
        folder: it must be new or empty.
        on_progress: told of the base's download, and of the arrays written.

    For example, `export_model(open_model("t5"), "peft", Path("adapter"))`.
    """
    base = stored.base
    if format not in FORMATS:
        raise SoftgradeError(f"the format must be {' or '.join(FORMATS)}, not {format!r}")
    if base is None:
        raise SoftgradeError(
            f"only a T5 can be exported: PEFT and transformers have no {stored.architecture} like ours"
        )
    if format == "peft" and not stored.config["lora_rank"]:
        raise SoftgradeError("this model has no adapter, since all its weights were trained: use --format transformers")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SoftgradeError(f"{folder} already exists: name a new or empty folder")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".export-", dir=folder.parent) as scratch:
        draft = Path(scratch, "model")
        draft.mkdir()
        if format == "peft":
            _write_adapter(stored, base, draft)
        else:
            _write_merged(stored, base, draft, on_progress)
        shutil.copyfile(base.file("spiece.model", on_progress), draft / "spiece.model")
        _write_json(draft / "tokenizer_config.json", {"tokenizer_class": "T5Tokenizer"})
        if folder.exists():
            folder.rmdir()  # Windows can't rename over it.
        draft.rename(folder)


def _write_adapter(stored: StoredModel, base: Pretrained, folder: Path) -> None:
    adapter, rank = stored.arrays(), stored.config["lora_rank"]
    tensors: Tensors = {}
    targets = set()
    for theirs, ours in checkpoint_names(base.shape()):
        if prefix := adapter_prefix(ours):
            module = theirs.removesuffix(".weight")
            targets.add(module.rpartition(".")[2])
            for their_half, our_half in (("lora_A", "down"), ("lora_B", "up")):
                with reading(stored.folder):
                    matrix = adapter[f"{prefix}/{our_half}"].T  # PyTorch's matrices are [outputs, inputs].
                tensors[f"base_model.model.{module}.{their_half}.weight"] = np.ascontiguousarray(matrix, np.float32)
    _write_tensors(folder / "adapter_model.safetensors", tensors)
    config = {
        "peft_type": "LORA",
        "task_type": "SEQ_2_SEQ_LM",
        "base_model_name_or_path": base.name,
        "revision": base.revision,
        "r": rank,
        "lora_alpha": LORA_SCALE * rank,
        "target_modules": sorted(targets),
        "inference_mode": True,
    }
    _write_json(folder / "adapter_config.json", config)


def _write_merged(stored: StoredModel, base: Pretrained, folder: Path, on_progress: OnProgress) -> None:
    their_names = {ours: theirs for theirs, ours in checkpoint_names(base.shape())}
    renamed = ((their_names[ours], array) for ours, array in merged_arrays(stored, on_progress))
    places: dict[str, str] = {}
    size = 0
    for number, shard in enumerate(_shards(renamed), 1):
        name = f"model-{number:05}.safetensors"
        _write_tensors(folder / name, shard)
        places |= dict.fromkeys(shard, name)
        size += sum(array.nbytes for array in shard.values())
        on_progress(Progress("exporting", len(places), len(their_names)))
    _write_json(folder / SHARD_INDEX, {"metadata": {"total_size": size}, "weight_map": places})

    tokens = {"decoder_start_token_id": PAD, "pad_token_id": PAD, "eos_token_id": END}
    config = json.loads(base.file("config.json").read_bytes()) | tokens
    # Whatever the base says, these weights are float32, and the output has a matrix of its own.
    config.pop("torch_dtype", None)
    _write_json(folder / "config.json", config | {"dtype": "float32", "tie_word_embeddings": False})


def _shards(tensors: Iterable[tuple[str, NDArray[np.float32]]]) -> Iterator[Tensors]:
    shard: Tensors = {}
    for name, array in tensors:
        shard[name] = np.ascontiguousarray(array)
        if sum(array.nbytes for array in shard.values()) >= _SHARD_BYTES:
            yield shard
            shard = {}
    if shard:
        yield shard


def _write_tensors(path: Path, tensors: Tensors) -> None:
    path.write_bytes(save(tensors, metadata={"format": "pt"}))  # `save_file` would let only the owner read it.


def _write_json(path: Path, content: dict[str, Any]) -> None:
    path.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")
