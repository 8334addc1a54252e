"""A pretrained T5's sizes and weights, from the Hugging Face hub or a folder."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from softgrade.errors import SoftgradeError
from softgrade.models.hub import HubModel
from softgrade.models.t5.shape import Shape
from softgrade.progress import OnProgress, ignore_progress


class Pretrained(HubModel):
    """A Flan-T5, or a T5 of version 1.1, such as `Pretrained.named("google/flan-t5-small")`."""

    def shape(self) -> Shape:
        """The network's sizes. Any other architecture is refused."""
        config = json.loads(self.file("config.json").read_bytes())
        if (config.get("model_type"), config.get("feed_forward_proj")) != ("t5", "gated-gelu"):
            raise SoftgradeError(f"{self.name} is not a Flan-T5 or a T5 of version 1.1")
        return Shape(
            vocabulary=config["vocab_size"],
            width=config["d_model"],
            heads=config["num_heads"],
            head_width=config["d_kv"],
            inner_width=config["d_ff"],
            encoder_layers=config["num_layers"],
            decoder_layers=config["num_decoder_layers"],
            buckets=config["relative_attention_num_buckets"],
            farthest=config.get("relative_attention_max_distance", 128),
            epsilon=config["layer_norm_epsilon"],
        )

    def arrays(self, on_progress: OnProgress = ignore_progress) -> Iterator[tuple[str, NDArray[np.float32]]]:
        """Each array with its name here, in the order of `checkpoint_names`. Only one is in memory at a time."""
        import ml_dtypes  # noqa: F401 (it teaches NumPy bfloat16, which some checkpoints are in)

        places: dict[str, Path] = {}
        for path in self.weight_files(on_progress):
            with self._opened(path) as file:
                places |= dict.fromkeys(file.keys(), path)
        for stored, own in checkpoint_names(self.shape()):
            if stored not in places:
                raise SoftgradeError(f"the weights of {self.name} lack {stored}")
            # The file is opened for each array, because whatever is read stays mapped while it is open.
            with self._opened(places[stored]) as file:
                array = np.asarray(file.get_tensor(stored), np.float32)
            yield own, array

    def weights(self, on_progress: OnProgress = ignore_progress) -> dict[str, Any]:
        """All the arrays, as JAX parameters."""
        import jax
        from flax.traverse_util import unflatten_dict

        return unflatten_dict({name: jax.device_put(array) for name, array in self.arrays(on_progress)}, "/")

    @contextmanager
    def _opened(self, path: Path) -> Iterator[Any]:
        try:
            with safe_open(path, "numpy") as file:
                yield file
        except SafetensorError:
            remedy = f": delete {path.resolve()} to download it again" if self.revision else ""
            raise SoftgradeError(f"{path} is damaged or incomplete{remedy}") from None


def checkpoint_names(shape: Shape) -> Iterator[tuple[str, str]]:
    """Each array's name in the checkpoint, and here."""
    yield "shared.weight", "embedding"
    yield "lm_head.weight", "output/kernel"
    attention = {"q": "query", "k": "key", "v": "value", "o": "output"}
    own, cross = ("SelfAttention", "own", attention), ("EncDecAttention", "cross", attention)
    feed_forward = ("DenseReluDense", "feed_forward", {"wi_0": "gate", "wi_1": "inner", "wo": "output"})
    for stack, layers, parts in (
        ("encoder", shape.encoder_layers, (own, feed_forward)),
        ("decoder", shape.decoder_layers, (own, cross, feed_forward)),
    ):
        yield f"{stack}.final_layer_norm.weight", f"{stack}/norm"
        yield f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight", f"{stack}/distances"
        for layer in range(layers):
            for index, (kind, part, matrices) in enumerate(parts):
                theirs, ours = f"{stack}.block.{layer}.layer.{index}", f"{stack}/layer_{layer}/{part}"
                yield f"{theirs}.layer_norm.weight", f"{ours}/norm"
                for stored, matrix in matrices.items():
                    yield f"{theirs}.{kind}.{stored}.weight", f"{ours}/{matrix}/kernel"
