"""A pretrained T5's files, from the Hugging Face hub or a folder."""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import numpy as np
from flax.traverse_util import unflatten_dict
from safetensors import SafetensorError, safe_open

from softgrade.errors import SoftgradeError
from softgrade.models.protocol import Params
from softgrade.models.t5.layers import Shape

PINNED = {
    "google/flan-t5-small": "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
    "google/flan-t5-base": "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
}
_WEIGHTS, _SHARD_INDEX = "model.safetensors", "model.safetensors.index.json"
_WORTH_ANNOUNCING = 10**7  # Bytes.


@dataclass(frozen=True)
class Pretrained:
    name: str  # A model on the hub, or a folder's absolute path.
    revision: str | None  # The hub's commit. A folder has none.

    @classmethod
    def named(cls, name: str) -> "Pretrained":
        """A folder, or OWNER/MODEL[@REVISION]. The result names one commit, so it cannot change under an adapter."""
        if Path(name).is_dir():
            return cls(str(Path(name).resolve()), None)
        if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*(@.+)?", name):
            raise SoftgradeError(f"--base {name} is neither a folder nor a model's name, such as google/flan-t5-small")
        name, _, revision = name.partition("@")
        # The cache keeps each commit's files in a folder of that name.
        return cls(name, cls(name, revision or PINNED.get(name, "main")).file("config.json").parent.name)

    def file(self, name: str) -> Path:
        if path := self._find(name):
            return path
        raise SoftgradeError(f"{self.name} has no {name}")

    def _find(self, name: str) -> Path | None:
        if self.revision is None:
            return path if (path := Path(self.name, name)).is_file() else None
        import huggingface_hub as hub
        from huggingface_hub import errors

        if cached := hub.try_to_load_from_cache(self.name, name, revision=self.revision):
            return Path(cached) if isinstance(cached, str) else None
        try:
            size = hub.get_hf_file_metadata(hub.hf_hub_url(self.name, name, revision=self.revision)).size or 0
            if size > _WORTH_ANNOUNCING:
                print(f"Downloading {self.name}, once: {size / 1e6:,.0f} MB.", file=sys.stderr)
            return Path(hub.hf_hub_download(self.name, name, revision=self.revision))
        except errors.RemoteEntryNotFoundError:
            return None
        except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError):
            raise SoftgradeError(f"the Hugging Face hub has no {self.name} at {self.revision}") from None
        except Exception as error:  # The hub passes on its HTTP library's errors, and has changed that library.
            raise SoftgradeError(
                f"cannot download {self.name} ({error}): run this again with a connection to huggingface.co, "
                f"or copy {hub.constants.HF_HUB_CACHE} from a machine that has it"
            ) from None

    def shape(self) -> Shape:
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

    def weights(self) -> Params:
        names = dict(checkpoint_names(self.shape()))
        arrays = {}
        for path in self._weight_files():
            try:
                file = safe_open(path, "numpy")
            except SafetensorError:
                remedy = f": remove {path.parents[2]} to download it again" if self.revision else ""
                raise SoftgradeError(f"{path} is damaged or incomplete{remedy}") from None
            for stored in names.keys() & file.keys():
                arrays[names[stored]] = jax.device_put(np.asarray(file.get_tensor(stored), np.float32))
        if missing := [stored for stored, own in names.items() if own not in arrays]:
            raise SoftgradeError(f"the weights of {self.name} lack {missing[0]}")
        params: dict[str, Any] = unflatten_dict(arrays, "/")
        return params

    def _weight_files(self) -> list[Path]:
        if whole := self._find(_WEIGHTS):
            return [whole]
        if index := self._find(_SHARD_INDEX):
            return [self.file(name) for name in sorted(set(json.loads(index.read_bytes())["weight_map"].values()))]
        raise SoftgradeError(f"{self.name} has no {_WEIGHTS}")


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
