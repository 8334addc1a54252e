"""A trained JAX model, to and from its folder: safetensors and JSON, so that loading one runs no code from it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import numpy as np
import safetensors.numpy
from flax.traverse_util import flatten_dict, unflatten_dict

from softgrade.config import PRECISIONS, ModelConfig
from softgrade.errors import SoftgradeError
from softgrade.lexical.counts import WordCounts
from softgrade.lexical.token_table import TokenTable
from softgrade.models.bilstm.model import BiLSTM
from softgrade.models.hub import download
from softgrade.models.precision import in_precision
from softgrade.models.protocol import Params
from softgrade.models.stored import (
    DESCRIPTION,
    FORMAT_VERSION,
    TOKEN_TABLE,
    VOCABULARY,
    WEIGHTS,
    WORD_COUNTS,
    StoredModel,
    open_model,
    reading,
)
from softgrade.models.t5.model import T5
from softgrade.models.t5.shape import BASE
from softgrade.progress import OnProgress, ignore_progress
from softgrade.text.files import replacing, write_text


@dataclass(frozen=True, kw_only=True)
class TrainedModel:
    """A network with its parameters. The other fields are those of `StoredModel`."""

    model: BiLSTM | T5
    params: Params
    word_counts: WordCounts
    grades: tuple[int, ...]
    origin: tuple[str, ...]
    loss: str
    beam: int
    length_normalization: float
    condenses: bool = False
    token_table: TokenTable | None = None


def save_model(trained: TrainedModel, folder: Path, dtype: type[np.floating[Any]] = np.float32) -> None:
    """Only the weights that train are stored. The description comes last: a folder that has one is complete."""
    model = trained.model
    folder.mkdir(parents=True, exist_ok=True)
    own, _ = model.partition(trained.params)
    arrays = {name: np.asarray(array, dtype) for name, array in flatten_dict(own, sep="/").items()}
    with replacing(folder / WEIGHTS) as draft:
        draft.write_bytes(safetensors.numpy.save(arrays))
    contents: dict[str, Any] = {WORD_COUNTS: trained.word_counts.by_grade}
    if isinstance(model, BiLSTM):
        contents[VOCABULARY] = model.vocabulary.to_json()
    for name, content in contents.items():
        write_text(folder / name, json.dumps(content, ensure_ascii=False, separators=(",", ":")) + "\n")
    if trained.token_table:
        trained.token_table.save(folder / TOKEN_TABLE)
    description = {
        "format_version": FORMAT_VERSION,
        "architecture": "t5" if isinstance(model, T5) else "bilstm",
        "config": model.settings | ({"revision": model.pretrained.revision} if isinstance(model, T5) else {}),
        "grades": trained.grades,
        "origin": trained.origin,
        "loss": trained.loss,
        "beam": trained.beam,
        "length_normalization": trained.length_normalization,
        "condenses": trained.condenses,
        "count_sides": trained.word_counts.sides,
        "has_token_table": trained.token_table is not None,
    }
    write_text(folder / DESCRIPTION, json.dumps(description, indent=1) + "\n")


def load_model(
    name: str | Path | None = None,
    precision: str = "float32",
    on_progress: OnProgress = ignore_progress,
    *,
    with_base: bool = True,
) -> TrainedModel:
    """A model with its parameters on JAX's device, such as `load_model("bilstm")`.

    Args:
        name: as for `open_model`.
        precision: of the matrices, "float32" or "bfloat16".
        on_progress: told of a download.
        with_base: if false, an adapter comes without its base's weights.
    """
    if precision not in PRECISIONS:
        raise SoftgradeError(f"--precision must be one of {', '.join(PRECISIONS)} with JAX, not {precision!r}")
    stored = open_model(name, on_progress)
    arrays, base = stored.arrays(), stored.base
    is_adapter = base is not None and stored.config["lora_rank"] > 0
    if base and is_adapter:
        download([base], on_progress)
    with reading(stored.folder):
        model = _network_of(stored)
        expected = {path: like.shape for path, like in flatten_dict(model.trainable_shapes(), sep="/").items()}
        if {path: array.shape for path, array in arrays.items()} != expected:
            raise SoftgradeError(f"{WEIGHTS} does not fit the config in {DESCRIPTION}")
    params = unflatten_dict({path: jax.device_put(array.astype(np.float32)) for path, array in arrays.items()}, "/")
    if base and is_adapter and with_base:
        params[BASE] = base.weights(on_progress)
    return TrainedModel(
        model=model,
        params=in_precision(params, precision),
        word_counts=stored.word_counts(),
        grades=stored.grades,
        origin=stored.origin,
        loss=stored.loss,
        beam=stored.beam,
        length_normalization=stored.length_normalization,
        condenses=stored.condenses,
        token_table=stored.token_table(),
    )


def _network_of(stored: StoredModel) -> BiLSTM | T5:
    if stored.base:
        settings = {name: value for name, value in stored.config.items() if name not in ("base", "revision")}
        return T5(pretrained=stored.base, **settings)
    return BiLSTM(ModelConfig(**stored.config), stored.vocabulary())
