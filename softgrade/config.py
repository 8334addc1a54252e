"""Frozen settings and the presets.

Settings are grouped by what they belong to. Each is a flag of `train` and a TOML key.
"""

import dataclasses
import difflib
import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, overload

from softgrade.errors import SoftgradeError
from softgrade.limits import LARGEST_BEAM, LARGEST_VOCABULARY

GRADES = range(2, 13)
DEFAULT_MODEL = "t5-large"
PRECISIONS = ("float32", "bfloat16")
_FIRST_RUN_STEPS = 400


def _setting(default: Any, help: str, **limits: Any) -> Any:
    """A field with its help text and any of `choices`, `least`, `above` and `below`."""
    return dataclasses.field(default=default, metadata={"help": help, **limits})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A group of settings. Each is checked against its type and its limits."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            _check(field, getattr(self, field.name))


@dataclass(frozen=True, kw_only=True)
class RunSettings(Settings):
    """Where a run starts, where it goes, and when it stops."""

    preset: str = _setting("small", "the settings to start from", choices=("small", "paper", "t5"))
    out: str | None = _setting(None, "the run folder; an unfinished one is resumed (default: runs/PRESET-LOSS-SEED)")
    init: str | None = _setting(None, "start from this model's weights, shape and vocabulary: a folder or a name")
    seed: int = _setting(0, "seed of the weights, the batches and dropout", least=0, below=2**31)
    precision: str = _setting("float32", "of matrix products; sums and stored weights are float32", choices=PRECISIONS)
    max_steps: int = _setting(
        0,
        f"stop at this step; 0 for no limit. With no --data, small stops at {_FIRST_RUN_STEPS} unless told",
        least=0,
    )
    validate_every: int = _setting(250, "steps between validations and checkpoints; 0 for once an epoch", least=0)
    patience: int = _setting(4, "stop after this many validations without a better perplexity", least=1)


@dataclass(frozen=True, kw_only=True)
class DataSettings(Settings):
    """The pairs."""

    data: str | None = _setting(
        None, "a pair file, a folder of train, valid and test files, or tfds:NAME (default: the starter corpus)"
    )
    encoding: str = _setting("utf-8", "the encoding of the pair files")
    grade_labels: str = _setting(
        "given", "measured replaces each pair's grades with its own sentences' FKGL", choices=("given", "measured")
    )


@dataclass(frozen=True, kw_only=True)
class LossSettings(Settings):
    """The weight of each target token."""

    loss: str = _setting("ppmi", "how target words are weighted", choices=("ce", "tfidf", "ppmi"))
    count_sides: str = _setting("target", "the sides that the weight table counts", choices=("target", "both"))
    min_count: int = _setting(1, "tokens seen fewer times than this weigh 1", least=1)
    strength: float = _setting(1.0, "α in f = 1 + α·PPMI, or α·TFIDF", least=0)
    count_smoothing: float = _setting(0.0, "counts added to each token, spread over the grades by their size", least=0)
    grade_smoothing: float = _setting(
        0.0, "share of a grade's counts that is taken from the grades beside it", least=0, below=1
    )
    new_word_weight: float = _setting(0.0, "added to the weight of each target token that the source lacks", least=0)


@dataclass(frozen=True, kw_only=True)
class OptimizerSettings(Settings):
    """How each step changes the weights."""

    batch_size: int = _setting(64, "pairs in a batch, over all devices", least=1)
    learning_rate: float = _setting(3e-3, "Adam's learning rate", above=0)
    warmup_steps: int = _setting(100, "steps over which the learning rate rises", least=0)
    decay_steps: int = _setting(0, "step by which the learning rate falls to a twentieth; 0 keeps it level", least=0)
    clip_norm: float = _setting(1.0, "largest gradient norm", above=0)
    dropout: float = _setting(0.15, "dropout on each LSTM's input and state, or on T5's sublayers", least=0, below=1)
    average_decay: float = _setting(
        0.99, "decay of the moving average of weights that is kept; 0 for none", least=0, below=1
    )


@dataclass(frozen=True, kw_only=True)
class SearchDefaults(Settings):
    """How the trained model decodes, unless it is told otherwise."""

    beam: int = _setting(5, "the beam that the model decodes with by default", least=1, below=LARGEST_BEAM + 1)
    length_normalization: float = _setting(
        1.0, "search ranks outputs by log p / length to this power", least=0, below=10
    )


@dataclass(frozen=True, kw_only=True)
class InputSettings(Settings):
    """What either kind of model reads."""

    grade_token: bool = _setting(True, "tell the model the target grade; without it, it is the plain s2s")
    max_length: int = _setting(80, "most tokens in a source or target", least=1, below=1025)


@dataclass(frozen=True, kw_only=True)
class ModelConfig(InputSettings):
    """What fixes a BiLSTM's shape. It is stored with the model."""

    tokens: str = _setting("subwords", "the vocabulary's unit", choices=("subwords", "words"))
    vocabulary_size: int = _setting(4000, "most tokens in the vocabulary", least=1, below=LARGEST_VOCABULARY + 1)
    embedding_size: int = _setting(192, "width of the embeddings", least=1)
    hidden_size: int = _setting(256, "width of each LSTM", least=1)
    attention_size: int = _setting(64, "width of the attention's hidden layer", least=1)
    layers: int = _setting(1, "LSTM layers in the encoder and in the decoder", least=1)
    grade_every_step: bool = _setting(True, "also add the grade token's embedding to every input")
    copy_gate: bool = _setting(True, "let the model copy source tokens")


@dataclass(frozen=True, kw_only=True)
class Config(InputSettings, SearchDefaults, OptimizerSettings, LossSettings, DataSettings, RunSettings):
    """What every training run has. `make_config` gives a `BiLSTMConfig` or a `T5Config`, which add their model's."""

    @property
    def run_folder(self) -> Path:
        """`out`, or the default for this preset, loss and seed."""
        return Path(self.out or f"runs/{self.preset}-{self.loss}-{self.seed}")


@dataclass(frozen=True, kw_only=True)
class BiLSTMConfig(ModelConfig, Config):
    """A run that trains a BiLSTM."""

    embedding_dropout: float = _setting(0.05, "share of input embeddings that are dropped whole", least=0, below=1)

    @property
    def model(self) -> ModelConfig:
        """The part that is stored with the model."""
        return ModelConfig(**{field.name: getattr(self, field.name) for field in dataclasses.fields(ModelConfig)})


@dataclass(frozen=True, kw_only=True)
class T5Config(Config):
    """A run that tunes a pretrained T5."""

    base: str | None = _setting(None, "the pretrained T5: a folder, or OWNER/MODEL[@REVISION] on the Hugging Face hub")
    lora_rank: int = _setting(16, "rank of T5's adapter; 0 trains all its weights instead", least=0, below=1025)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.base:
            raise SoftgradeError("--preset t5 needs a --base, such as google/flan-t5-small")


# Each group's title in `train --help`. A setting that two of them have is listed under the first.
GROUPS: dict[str, type[Settings]] = {
    "the run": RunSettings,
    "the data": DataSettings,
    "the loss": LossSettings,
    "the optimiser": OptimizerSettings,
    "decoding": SearchDefaults,
    "either model": InputSettings,
    "the BiLSTM (presets small and paper)": BiLSTMConfig,
    "T5 (preset t5)": T5Config,
}
DEFAULTS: dict[str, Any] = {
    field.name: field.default for group in GROUPS.values() for field in dataclasses.fields(group)
}

PRESETS: dict[str, dict[str, Any]] = {
    "small": {},
    "paper": {
        "tokens": "words",
        "vocabulary_size": 50_000,
        "embedding_size": 512,
        "hidden_size": 1024,
        "attention_size": 2048,
        "layers": 2,
        "grade_every_step": False,
        "copy_gate": False,
        "max_length": 50,
        "count_sides": "both",
        "learning_rate": 1e-4,
        "warmup_steps": 0,
        "dropout": 0.2,
        "embedding_dropout": 0.1,
        "average_decay": 0.0,
        "validate_every": 0,
        "patience": 8,
        "beam": 12,
    },
    "t5": {
        "base": "google/flan-t5-base",
        "max_length": 128,
        "batch_size": 16,
        "learning_rate": 1e-3,
        "warmup_steps": 30,
        "dropout": 0.05,
        "beam": 4,
    },
}
_FULL_FINE_TUNING_RATE = 2e-4


@overload
def make_config(preset: Literal["small", "paper"], **settings: Any) -> BiLSTMConfig: ...
@overload
def make_config(preset: str | None = None, **settings: Any) -> Config: ...
def make_config(preset: str | None = None, **settings: Any) -> Config:
    """A preset's settings, with the named ones changed. By default it is "small", or "t5" if `init` is a bundled T5.

    Args:
        preset: "small", "paper" or "t5".
        settings: any flag of `softgrade train`, with underscores for its hyphens.

    Returns:
        A `T5Config` for the preset "t5", and otherwise a `BiLSTMConfig`. Every setting is an attribute of it.

    >>> config = make_config("paper", loss="tfidf")
    >>> config.hidden_size, config.loss
    (1024, 'tfidf')
    """
    for name, value in settings.items():
        if name not in DEFAULTS:
            close = difflib.get_close_matches(name, DEFAULTS, n=1)
            raise SoftgradeError(f"there is no setting {name!r}" + (f"; did you mean {close[0]}?" if close else ""))
        if isinstance(value, os.PathLike):
            settings[name] = os.fspath(value)
    if preset is None:
        preset = "t5" if settings.get("init") in ("t5", "t5-large") else "small"
    if settings.get("lora_rank") == 0:
        settings.setdefault("learning_rate", _FULL_FINE_TUNING_RATE)
    if preset == "small" and settings.get("data") is None:
        settings.setdefault("max_steps", _FIRST_RUN_STEPS)  # A newcomer's first run should end in minutes.
    kind = T5Config if preset == "t5" else BiLSTMConfig
    own = {field.name for field in dataclasses.fields(kind)}
    chosen = PRESETS.get(str(preset), {}) | settings
    for name, value in chosen.items():
        # A run's config.json lists the other model's settings too, at their defaults.
        if name not in own and value != DEFAULTS[name]:
            raise SoftgradeError(f"{flag(name)} does not apply to --preset {preset}")
    return kind(preset=preset, **{name: value for name, value in chosen.items() if name in own})


def default_model() -> str:
    return os.environ.get("SOFTGRADE_MODEL") or DEFAULT_MODEL


def flag(name: str) -> str:
    """A setting's name on the command line.

    >>> flag("batch_size")
    '--batch-size'
    """
    return "--" + name.replace("_", "-")


def _check(field: dataclasses.Field[Any], value: Any) -> None:
    def refuse(wanted: str) -> SoftgradeError:
        return SoftgradeError(f"{flag(field.name)} must be {wanted}, not {value!r}")

    limits = field.metadata
    if field.type is bool:
        if not isinstance(value, bool):
            raise refuse("true or false")
    elif field.type is int:
        if type(value) is not int:
            raise refuse("a whole number")
    elif field.type is float:
        if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
            raise refuse("a number")
    elif value is not None and not isinstance(value, str):
        raise refuse("text")
    if "choices" in limits and value not in limits["choices"]:
        raise refuse("one of " + ", ".join(limits["choices"]))
    if "least" in limits and value < limits["least"]:
        raise refuse(f"at least {limits['least']}")
    if "above" in limits and value <= limits["above"]:
        raise refuse(f"above {limits['above']}")
    if "below" in limits and value >= limits["below"]:
        raise refuse(f"below {limits['below']}")
