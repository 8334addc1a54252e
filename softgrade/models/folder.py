"""A trained model on disk: safetensors and JSON, so that loading one runs no code from it."""

import dataclasses
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import numpy as np
import safetensors.numpy
from flax.traverse_util import flatten_dict, unflatten_dict
from safetensors import SafetensorError

from softgrade.config import ModelConfig
from softgrade.errors import SoftgradeError
from softgrade.lexical.counts import WordCounts
from softgrade.models.bilstm import BiLSTM
from softgrade.models.protocol import Params
from softgrade.text.files import replacing, write_text
from softgrade.text.vocabulary import vocabulary_from_json

FORMAT_VERSION = 1
IN_RUN_FOLDER = "model"
DEFAULT_MODEL = "bilstm"
BUNDLED = {"bilstm": Path(__file__).parents[1] / "bundled" / "bilstm"}
_DESCRIPTION, _VOCABULARY, _COUNTS, _WEIGHTS = (
    "model.json",
    "vocabulary.json",
    "word_counts.json",
    "weights.safetensors",
)


@dataclass(frozen=True, kw_only=True)
class TrainedModel:
    model: BiLSTM
    params: Params
    word_counts: WordCounts
    grades: tuple[int, ...]
    origin: tuple[str, ...]  # The data of each run that trained it, the earliest first.
    loss: str
    beam: int
    length_normalization: float


def save_model(trained: TrainedModel, folder: Path, dtype: type[np.floating[Any]] = np.float32) -> None:
    """The description comes last: a folder that has one is complete."""
    folder.mkdir(parents=True, exist_ok=True)
    arrays = {name: np.asarray(array, dtype) for name, array in flatten_dict(trained.params, sep="/").items()}
    with replacing(folder / _WEIGHTS) as draft:
        draft.write_bytes(safetensors.numpy.save(arrays))
    for name, content in ((_VOCABULARY, trained.model.vocabulary.to_json()), (_COUNTS, trained.word_counts.by_grade)):
        write_text(folder / name, json.dumps(content, ensure_ascii=False, separators=(",", ":")) + "\n")
    description = {
        "format_version": FORMAT_VERSION,
        "architecture": "bilstm",
        "config": dataclasses.asdict(trained.model.config),
        "grades": trained.grades,
        "origin": trained.origin,
        "loss": trained.loss,
        "beam": trained.beam,
        "length_normalization": trained.length_normalization,
    }
    write_text(folder / _DESCRIPTION, json.dumps(description, indent=1) + "\n")


def has_model(folder: Path) -> bool:
    return (folder / _DESCRIPTION).is_file()


def load_model(name: str | Path | None = None) -> TrainedModel:
    """A bundled model by its name, a model folder, or a run folder's best model."""
    name = DEFAULT_MODEL if name is None else name
    path = BUNDLED.get(name, Path(name)) if isinstance(name, str) else name
    folder = next((folder for folder in (path, path / IN_RUN_FOLDER) if has_model(folder)), None)
    if folder is None:
        problem = "holds no trained model" if path.exists() else "does not exist"
        raise SoftgradeError(f"{name} {problem}: name a run folder, a model folder or {', '.join(BUNDLED)}")
    try:
        return _read(folder)
    except SoftgradeError as error:
        raise SoftgradeError(f"cannot load the model in {folder}: {error}") from None
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RuntimeError, SafetensorError) as error:
        raise SoftgradeError(f"the model in {folder} is damaged or incomplete: {error}") from None


def _read(folder: Path) -> TrainedModel:
    def read_json(name: str) -> Any:
        return json.loads((folder / name).read_bytes())

    description = read_json(_DESCRIPTION)
    if description["format_version"] > FORMAT_VERSION or description["architecture"] != "bilstm":
        raise SoftgradeError(f"it needs a newer softgrade (its format version is {description['format_version']})")
    model = BiLSTM(ModelConfig(**description["config"]), vocabulary_from_json(read_json(_VOCABULARY)))
    arrays = safetensors.numpy.load_file(folder / _WEIGHTS)
    expected = flatten_dict(jax.eval_shape(model.init, jax.random.key(0)), sep="/")
    if {name: array.shape for name, array in arrays.items()} != {name: array.shape for name, array in expected.items()}:
        raise SoftgradeError(f"{_WEIGHTS} does not fit the config in {_DESCRIPTION}")
    return TrainedModel(
        model=model,
        params=unflatten_dict({name: jax.device_put(array.astype(np.float32)) for name, array in arrays.items()}, "/"),
        word_counts=WordCounts({int(grade): counts for grade, counts in read_json(_COUNTS).items()}),
        grades=tuple(description["grades"]),
        origin=tuple(description["origin"]),
        loss=description["loss"],
        beam=description["beam"],
        length_normalization=description["length_normalization"],
    )
