"""A trained T5's weights as plain arrays, with its adapter added in. This needs no JAX."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from softgrade.errors import SoftgradeError
from softgrade.models.stored import DESCRIPTION, WEIGHTS, StoredModel, reading
from softgrade.models.t5.pretrained import checkpoint_names
from softgrade.models.t5.shape import BASE, LORA, LORA_SCALE
from softgrade.progress import OnProgress, ignore_progress

Arrays = Iterator[tuple[str, NDArray[np.float32]]]


def merged_arrays(stored: StoredModel, on_progress: OnProgress = ignore_progress) -> Arrays:
    """Each array with its name, in the order of `checkpoint_names`. Only one is in memory at a time.

    Args:
        stored: a T5, with an adapter or with all its weights trained.
        on_progress: told of the base's download.

    For example, `dict(merged_arrays(open_model("t5")))["decoder/layer_0/own/query/kernel"]`.
    """
    return _with_adapter(stored, on_progress) if stored.config["lora_rank"] else _fully_trained(stored)


def adapter_prefix(name: str) -> str | None:
    """Where the adapter of the base's array of this name is stored, if it has one. "/down" and "/up" follow.

    >>> adapter_prefix("encoder/layer_0/own/key/kernel"), adapter_prefix("embedding")
    ('lora/encoder/layer_0/own/key', None)
    """
    return f"{LORA}/{name.removesuffix('/kernel')}" if "/layer_" in name and name.endswith("/kernel") else None


def _with_adapter(stored: StoredModel, on_progress: OnProgress) -> Arrays:
    assert stored.base
    adapter = stored.arrays()
    for name, array in stored.base.arrays(on_progress):
        if matrix := adapter_prefix(name):
            with reading(stored.folder):
                down, up = (adapter.pop(f"{matrix}/{half}").astype(np.float32) for half in ("down", "up"))
                array = array + (LORA_SCALE * up.T) @ down.T  # A kernel is [outputs, inputs].
        yield name, array
    if adapter:
        raise SoftgradeError(f"in {stored.folder}, {WEIGHTS} does not fit the config in {DESCRIPTION}")


def _fully_trained(stored: StoredModel) -> Arrays:
    assert stored.base
    for _, name in checkpoint_names(stored.base.shape()):
        with reading(stored.folder), safe_open(stored.folder / WEIGHTS, "numpy") as file:
            array = np.asarray(file.get_tensor(f"{BASE}/{name}"), np.float32)
        yield name, array
