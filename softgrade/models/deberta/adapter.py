"""What training adds to the pretrained network, and its folder on disk.

The folder has `adapter.json` (the base model and the calibration) and `adapter.safetensors` (float16), with:

    marks                       an embedding for each of `tokens.MARKS`, added just before the first adapted layer
    layers.N.PRODUCT.down, .up  LoRA (Hu et al., 2022): down @ up is added to that matrix of layer N
    pair_head                   the base's classifier, tuned; it reads the first token after the last layer
    token_head                  a logit of fault for each token; it reads the states before the last layer

LoRA leaves the terms for position as they were in the base.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
from flax.traverse_util import flatten_dict, unflatten_dict
from safetensors.numpy import load_file, save

from softgrade.models.deberta.network import Weights

SETTINGS_FILE = "adapter.json"
WEIGHTS_FILE = "adapter.safetensors"


@dataclass(frozen=True, kw_only=True)
class Adapter:
    """A trained adapter.

    Attributes:
        base: the model that it adapts, as `HubModel` names it.
        revision: that model's commit.
        weights: the arrays listed above, as nested dictionaries.
        calibration: the logit of the risk is the sum of these numbers, each times the signal of its name.
    """

    base: str
    revision: str | None
    weights: Weights = field(repr=False)
    calibration: dict[str, float]


def save_adapter(adapter: Adapter, folder: Path) -> None:
    """Writes `adapter` to `folder`, which `load_adapter(folder)` then reads."""
    folder.mkdir(parents=True, exist_ok=True)
    settings = asdict(adapter)
    arrays = flatten_dict(settings.pop("weights"), sep=".")
    halved = {name: np.ascontiguousarray(array, np.float16) for name, array in arrays.items()}
    (folder / WEIGHTS_FILE).write_bytes(save(halved))  # `save_file` would make it readable by its owner alone.
    (folder / SETTINGS_FILE).write_text(json.dumps(settings, indent=2) + "\n", "utf-8")


def load_adapter(folder: Path) -> Adapter:
    """The adapter in `folder`, in float32."""
    settings = json.loads((folder / SETTINGS_FILE).read_text("utf-8"))
    arrays = {name: array.astype(np.float32) for name, array in load_file(folder / WEIGHTS_FILE).items()}
    return Adapter(weights=unflatten_dict(arrays, sep="."), **settings)
