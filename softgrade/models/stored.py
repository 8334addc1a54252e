"""Finding a model folder, and reading its description and arrays. This needs no JAX; `folder.py` builds on it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError

from softgrade.config import default_model
from softgrade.errors import SoftgradeError
from softgrade.lexical.counts import WordCounts
from softgrade.lexical.token_table import TokenTable
from softgrade.models.hub import HubModel
from softgrade.models.t5.pretrained import Pretrained
from softgrade.progress import OnProgress, ignore_progress
from softgrade.text.vocabulary import Vocabulary, vocabulary_from_json

FORMAT_VERSION = 1
IN_RUN_FOLDER = "model"
ON_THE_HUB = "hf:"
DESCRIPTION = "model.json"
VOCABULARY = "vocabulary.json"
WORD_COUNTS = "word_counts.json"
TOKEN_TABLE = "token_table.safetensors"
WEIGHTS = "weights.safetensors"
_ARCHITECTURES = ("bilstm", "t5")


def _bundled_models() -> dict[str, Path]:
    """The shipped models that write. The verifier's folder stands beside theirs, with another architecture."""
    descriptions = sorted((Path(__file__).parents[1] / "bundled").glob(f"*/{DESCRIPTION}"))
    return {
        path.parent.name: path.parent
        for path in descriptions
        if json.loads(path.read_bytes()).get("architecture") in _ARCHITECTURES
    }


BUNDLED = _bundled_models()


@dataclass(frozen=True, kw_only=True)
class StoredModel:
    """What a model folder says of itself. The large files are read only when they are asked for.

    Attributes:
        folder: where its files are.
        architecture: "bilstm" or "t5".
        config: the settings that fix the network's shape and input.
        grades: those that it was trained for.
        origin: the data of each run that trained it, the earliest first.
        loss: the name of the loss that trained it.
        beam: the width of search that suits it.
        length_normalization: the power of an output's length that its log-probability is divided by.
        condenses: whether it was trained with that control.
        count_sides: the sides of the pairs that its word counts are of, if it says.
        has_token_table: whether it stores the counts and weights of its own tokens.
    """

    folder: Path
    architecture: str
    config: dict[str, Any]
    grades: tuple[int, ...]
    origin: tuple[str, ...]
    loss: str
    beam: int
    length_normalization: float
    condenses: bool
    count_sides: str | None = None
    has_token_table: bool = False

    @property
    def base(self) -> Pretrained | None:
        """The pretrained model that a T5 was trained from."""
        return Pretrained(self.config["base"], self.config["revision"]) if self.architecture == "t5" else None

    def arrays(self) -> dict[str, NDArray[np.floating[Any]]]:
        """The weights that were trained, by their paths, such as "lora/encoder/layer_0/own/query/up"."""
        with reading(self.folder):
            return safetensors.numpy.load_file(self.folder / WEIGHTS)

    def word_counts(self) -> WordCounts:
        """How often each word occurs at each grade of the text that it was trained on."""
        with reading(self.folder):
            by_grade = json.loads((self.folder / WORD_COUNTS).read_bytes())
            return WordCounts({int(grade): counts for grade, counts in by_grade.items()}, self.count_sides)

    def token_table(self) -> TokenTable | None:
        """The counts and weights that its last run trained with, if it stores them."""
        with reading(self.folder):
            return TokenTable.load(self.folder / TOKEN_TABLE) if self.has_token_table else None

    def vocabulary(self) -> Vocabulary:
        """A BiLSTM's. A T5 has its base's."""
        with reading(self.folder):
            return vocabulary_from_json(json.loads((self.folder / VOCABULARY).read_bytes()))


def has_model(folder: Path) -> bool:
    """Whether this is a complete model folder. The description is the last file to be written."""
    return (folder / DESCRIPTION).is_file()


def open_model(name: str | Path | None = None, on_progress: OnProgress = ignore_progress) -> StoredModel:
    """Finds a model, and reads its description.

    Args:
        name: a bundled model's name, a model folder, a run folder, or hf:OWNER/NAME[@REVISION] for a model folder
            on the Hugging Face hub. None is the default model.
        on_progress: told of a download.

    >>> open_model("t5").base.name
    'google/flan-t5-base'
    """
    folder = _find_folder(default_model() if name is None else name, on_progress)
    with reading(folder):
        description = json.loads((folder / DESCRIPTION).read_bytes())
        version, architecture = description["format_version"], description["architecture"]
        if version > FORMAT_VERSION or architecture not in _ARCHITECTURES:
            raise SoftgradeError(f"it needs a newer softgrade (it is a {architecture} of format version {version})")
        config = dict(description["config"])
        if architecture == "t5" and not config.keys() >= {"base", "revision", "lora_rank", "max_length", "grade_token"}:
            raise ValueError(f"the config in {DESCRIPTION} lacks a setting")
        return StoredModel(
            folder=folder,
            architecture=architecture,
            config=config,
            grades=tuple(description["grades"]),
            origin=tuple(description["origin"]),
            loss=description["loss"],
            beam=description["beam"],
            length_normalization=description["length_normalization"],
            condenses=description.get("condenses", False),
            count_sides=description.get("count_sides"),
            has_token_table=description.get("has_token_table", False),
        )


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Turns whatever a damaged file raises into one line that names the model's folder."""
    try:
        yield
    except SoftgradeError as error:
        if f"the model in {folder}" in str(error):  # An inner `reading` has named it already.
            raise
        raise SoftgradeError(f"cannot load the model in {folder}: {error}") from None
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RuntimeError, SafetensorError) as error:
        raise SoftgradeError(f"the model in {folder} is damaged or incomplete: {error}") from None


def hub_model_named(name: str) -> HubModel:
    """The commit that hf:OWNER/NAME[@REVISION] stands for."""
    on_the_hub = name.removeprefix(ON_THE_HUB)
    if "/" not in on_the_hub:
        raise SoftgradeError(f"{name} is not a model's name on the hub, which is hf:OWNER/NAME")
    return HubModel.named(on_the_hub, known_file=DESCRIPTION)


def _find_folder(name: str | Path, on_progress: OnProgress) -> Path:
    if isinstance(name, str) and name.startswith(ON_THE_HUB):
        return _download_folder(hub_model_named(name), on_progress)
    path = BUNDLED.get(name, Path(name)) if isinstance(name, str) else name
    for folder in (path, path / IN_RUN_FOLDER):
        if has_model(folder):
            return folder
    problem = "holds no trained model" if path.exists() else "does not exist"
    raise SoftgradeError(f"{name} {problem}: name a run folder, a model folder, hf:OWNER/NAME or {', '.join(BUNDLED)}")


def _download_folder(model: HubModel, on_progress: OnProgress) -> Path:
    folder = model.file(DESCRIPTION).parent
    stored = open_model(folder)
    names = [WORD_COUNTS, WEIGHTS]
    if stored.architecture == "bilstm":
        names.append(VOCABULARY)
    if stored.has_token_table:
        names.append(TOKEN_TABLE)
    for name in names:
        model.file(name, on_progress)
    return folder
