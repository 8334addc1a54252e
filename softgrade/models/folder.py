"""A trained model on disk: safetensors and JSON, so that loading one runs no code from it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import numpy as np
import safetensors.numpy
from flax.traverse_util import flatten_dict, unflatten_dict
from safetensors import SafetensorError

from softgrade.config import PRECISIONS, ModelConfig, default_model
from softgrade.errors import SoftgradeError
from softgrade.lexical.counts import WordCounts
from softgrade.models.bilstm.model import BiLSTM
from softgrade.models.calibration import Calibration
from softgrade.models.precision import in_precision
from softgrade.models.protocol import Params
from softgrade.models.t5.model import T5
from softgrade.models.t5.network import BASE
from softgrade.models.t5.pretrained import Pretrained
from softgrade.text.files import replacing, write_text
from softgrade.text.vocabulary import vocabulary_from_json

FORMAT_VERSION = 1
IN_RUN_FOLDER = "model"
CALIBRATION = "calibration.json"
BUNDLED = {name: Path(__file__).parents[1] / "bundled" / name for name in ("bilstm", "t5")}
_DESCRIPTION, _VOCABULARY, _COUNTS, _WEIGHTS = (
    "model.json",
    "vocabulary.json",
    "word_counts.json",
    "weights.safetensors",
)


@dataclass(frozen=True, kw_only=True)
class TrainedModel:
    model: BiLSTM | T5
    params: Params
    word_counts: WordCounts
    grades: tuple[int, ...]
    origin: tuple[str, ...]  # The data of each run that trained it, the earliest first.
    loss: str
    beam: int
    length_normalization: float
    condenses: bool = False  # Whether it was trained with that control.
    calibration: Calibration | None = None  # Training gives it none.


def save_model(trained: TrainedModel, folder: Path, dtype: type[np.floating[Any]] = np.float32) -> None:
    """Only the weights that train are stored. The description comes last: a folder that has one is complete."""
    model = trained.model
    folder.mkdir(parents=True, exist_ok=True)
    own, _ = model.partition(trained.params)
    arrays = {name: np.asarray(array, dtype) for name, array in flatten_dict(own, sep="/").items()}
    with replacing(folder / _WEIGHTS) as draft:
        draft.write_bytes(safetensors.numpy.save(arrays))
    contents: dict[str, Any] = {_COUNTS: trained.word_counts.by_grade}
    if isinstance(model, BiLSTM):
        contents[_VOCABULARY] = model.vocabulary.to_json()
    for name, content in contents.items():
        write_text(folder / name, json.dumps(content, ensure_ascii=False, separators=(",", ":")) + "\n")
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
    }
    write_text(folder / _DESCRIPTION, json.dumps(description, indent=1) + "\n")


def calibration_of(trained: TrainedModel) -> Calibration:
    """A model without its own borrows that of the bundled model of its kind."""
    path = BUNDLED["t5" if isinstance(trained.model, T5) else "bilstm"] / CALIBRATION
    return trained.calibration or Calibration(**json.loads(path.read_bytes()))


def has_model(folder: Path) -> bool:
    return (folder / _DESCRIPTION).is_file()


def load_model(name: str | Path | None = None, precision: str = "float32") -> TrainedModel:
    """A bundled model by its name, a model folder, or a run folder's best model."""
    if precision not in PRECISIONS:
        raise SoftgradeError(f"--precision must be one of {', '.join(PRECISIONS)}, not {precision!r}")
    name = default_model() if name is None else name
    path = BUNDLED.get(name, Path(name)) if isinstance(name, str) else name
    folder = next((folder for folder in (path, path / IN_RUN_FOLDER) if has_model(folder)), None)
    if folder is None:
        problem = "holds no trained model" if path.exists() else "does not exist"
        raise SoftgradeError(f"{name} {problem}: name a run folder, a model folder or {', '.join(BUNDLED)}")
    try:
        return _read(folder, precision)
    except SoftgradeError as error:
        raise SoftgradeError(f"cannot load the model in {folder}: {error}") from None
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RuntimeError, SafetensorError) as error:
        raise SoftgradeError(f"the model in {folder} is damaged or incomplete: {error}") from None


def _read(folder: Path, precision: str) -> TrainedModel:
    def read_json(name: str) -> Any:
        return json.loads((folder / name).read_bytes())

    description = read_json(_DESCRIPTION)
    if description["format_version"] > FORMAT_VERSION or description["architecture"] not in ("bilstm", "t5"):
        raise SoftgradeError(f"it needs a newer softgrade (its format version is {description['format_version']})")
    config = description["config"]
    model: BiLSTM | T5
    if description["architecture"] == "t5":
        model = T5(pretrained=Pretrained(config.pop("base"), config.pop("revision")), **config)
    else:
        model = BiLSTM(ModelConfig(**config), vocabulary_from_json(read_json(_VOCABULARY)))
    arrays = safetensors.numpy.load_file(folder / _WEIGHTS)
    expected = flatten_dict(model.trainable_shapes(), sep="/")
    if {name: array.shape for name, array in arrays.items()} != {name: array.shape for name, array in expected.items()}:
        raise SoftgradeError(f"{_WEIGHTS} does not fit the config in {_DESCRIPTION}")
    params = unflatten_dict({name: jax.device_put(array.astype(np.float32)) for name, array in arrays.items()}, "/")
    if isinstance(model, T5) and model.lora_rank:
        params[BASE] = model.pretrained.weights()
    return TrainedModel(
        model=model,
        params=in_precision(params, precision),
        word_counts=WordCounts({int(grade): counts for grade, counts in read_json(_COUNTS).items()}),
        grades=tuple(description["grades"]),
        origin=tuple(description["origin"]),
        loss=description["loss"],
        beam=description["beam"],
        length_normalization=description["length_normalization"],
        condenses=description.get("condenses", False),
        calibration=Calibration(**read_json(CALIBRATION)) if (folder / CALIBRATION).exists() else None,
    )
