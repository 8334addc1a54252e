"""Writes a T5 in CTranslate2's format, one array at a time.

CTranslate2's own converter holds the whole model in memory, and imports PyTorch wherever that is installed. Its format
is a flat list of named arrays, which later versions go on reading. The names are those of its `TransformerSpec`.
"""

import json
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from softgrade.models.t5.shape import Shape
from softgrade.text.t5_vocabulary import END, PAD, UNKNOWN

Variables = Iterable[tuple[str, Any]]

_BINARY_VERSION, _SPECIFICATION, _REVISION = 6, "TransformerSpec", 7
_TYPE_CODES = {"float32": 0, "int8": 1, "int16": 2, "int32": 3}
_TANH_GELU = 1
_ENCODER_EMBEDDING, _DECODER_EMBEDDING = "encoder/embeddings_0/weight", "decoder/embeddings/weight"
_PARTS = {"own": "self_attention", "cross": "attention", "feed_forward": "ffn"}
# For each part of a layer, CTranslate2's matrices and those of ours that are stacked to make them.
_MATRICES: dict[str, dict[str, tuple[str, ...]]] = {
    "own": {"linear_0": ("query", "key", "value"), "linear_1": ("output",)},
    "cross": {"linear_0": ("query",), "linear_1": ("key", "value"), "linear_2": ("output",)},
    "feed_forward": {"linear_0": ("gate",), "linear_0_noact": ("inner",), "linear_1": ("output",)},
}


def write_model(arrays: Variables, shape: Shape, precision: str, folder: Path) -> None:
    """Fills a new folder with a model that `ctranslate2.Translator` loads. Its tokens are ids, written as digits.

    Args:
        arrays: as `merged_arrays` gives them.
        shape: the network's sizes.
        precision: "int8" or "float32".
        folder: it must not exist yet.
    """
    folder.mkdir()
    config = {
        "bos_token": str(PAD),
        "decoder_start_token": str(PAD),
        "eos_token": str(END),
        "unk_token": str(UNKNOWN),
        "add_source_bos": False,
        "add_source_eos": False,
        "layer_norm_epsilon": shape.epsilon,
    }
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "shared_vocabulary.json").write_text(json.dumps([str(index) for index in range(shape.vocabulary)]))
    variables = _variables(arrays, shape)
    with (folder / "model.bin").open("wb") as file:
        _write_variables(_quantized(variables) if precision == "int8" else variables, file)


def _variables(arrays: Variables, shape: Shape) -> Variables:
    yield from _settings(shape)
    waiting: dict[str, NDArray[np.float32]] = {}  # Matrices that are to be stacked with later ones.
    for name, array in arrays:
        match name.split("/"):
            case ["embedding"]:
                yield _ENCODER_EMBEDDING, array
            case ["output", "kernel"]:
                yield "decoder/projection/weight", array
            case [stack, "norm"]:
                yield f"{stack}/layer_norm/gamma", array
            case [stack, "distances"]:
                for layer in _layers(shape, stack):
                    yield f"{layer}/self_attention/relative_attention_bias", array
            case [stack, layer, part, "norm"]:
                yield f"{stack}/{layer}/{_PARTS[part]}/layer_norm/gamma", array
            case [stack, layer, part, matrix, "kernel"]:
                waiting[matrix] = array
                for theirs, ours in _MATRICES[part].items():
                    if tuple(waiting) == ours:
                        yield f"{stack}/{layer}/{_PARTS[part]}/{theirs}/weight", np.concatenate([*waiting.values()])
                        waiting.clear()


def _layers(shape: Shape, stack: str) -> list[str]:
    count = shape.encoder_layers if stack == "encoder" else shape.decoder_layers
    return [f"{stack}/layer_{number}" for number in range(count)]


def _settings(shape: Shape) -> Variables:
    """T5 normalises before each part of a layer, and scales neither its embeddings nor its queries."""
    for stack in ("encoder", "decoder"):
        yield f"{stack}/num_heads", np.int16(shape.heads)
        yield f"{stack}/activation", np.int8(_TANH_GELU)
        yield f"{stack}/pre_norm", np.int8(True)
        yield f"{stack}/scale_embeddings", np.int8(False)
        for layer in _layers(shape, stack):
            yield f"{layer}/self_attention/relative_attention_max_distance", np.int32(shape.farthest)
            yield f"{layer}/self_attention/queries_scale", np.float32(1)
            if stack == "decoder":
                yield f"{layer}/attention/queries_scale", np.float32(1)


def _quantized(variables: Variables) -> Iterator[tuple[str, Any]]:
    """Each row of a matrix is scaled so that its largest entry is ±127, and rounded."""
    for name, array in variables:
        if name.endswith("/weight"):
            largest = np.maximum(array.max(axis=1), -array.min(axis=1))
            scale = 127 / np.maximum(largest, np.float32(1e-30))
            scaled = array * scale[:, None]
            yield name, np.rint(scaled, out=scaled).astype(np.int8)
            yield f"{name}_scale", scale
        else:
            yield name, array


def _write_variables(variables: Variables, file: BinaryIO) -> None:
    def write_name(name: str) -> None:
        file.write(struct.pack("<H", len(name) + 1) + name.encode() + b"\0")

    file.write(struct.pack("<I", _BINARY_VERSION))
    write_name(_SPECIFICATION)
    file.write(struct.pack("<I", _REVISION))
    place_of_count, count = file.tell(), 0
    file.write(struct.pack("<I", count))
    for name, array in variables:
        write_name(name)
        file.write(struct.pack(f"<B{array.ndim}I", array.ndim, *array.shape))
        file.write(struct.pack("<BI", _TYPE_CODES[array.dtype.name], array.nbytes))
        file.write(array.tobytes())
        count += 1
    file.write(struct.pack("<I", 1))  # One alias: the decoder shares the encoder's embedding.
    write_name(_DECODER_EMBEDDING)
    write_name(_ENCODER_EMBEDDING)
    file.seek(place_of_count)
    file.write(struct.pack("<I", count))
