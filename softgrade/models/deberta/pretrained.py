"""Reads a DeBERTa-v3 classifier in the format of `transformers`."""

import json

import numpy as np
from jaxtyping import Float, Int
from safetensors import safe_open

from softgrade.models.deberta.network import Config, Weights
from softgrade.models.deberta.tokens import PairTokenizer
from softgrade.models.hub import WEIGHTS, HubModel, download
from softgrade.progress import OnProgress, ignore_progress

_WORD_EMBEDDINGS = "deberta.embeddings.word_embeddings.weight"


class Pretrained:
    """A classifier on disk. Each part is read when it is asked for, so that no weights are in memory twice.

    Args:
        model: such as `HubModel.named(VERIFIER_BASE)`. Its files are downloaded if they are not on this machine.
        on_progress: hears of the download.

    Attributes:
        tokenizer: encodes pairs for it.
        config: its sizes.
        labels: the names of its classes, in the order of its logits.
    """

    def __init__(self, model: HubModel, on_progress: OnProgress = ignore_progress) -> None:
        download([model], on_progress)
        settings = json.loads(model.file("config.json").read_text("utf-8"))
        self.tokenizer = PairTokenizer(model.file("tokenizer.json"))
        self.config = Config(
            layers=settings["num_hidden_layers"],
            heads=settings["num_attention_heads"],
            position_buckets=settings["position_buckets"],
            max_tokens=settings["max_position_embeddings"],
            norm_epsilon=settings["layer_norm_eps"],
        )
        self.labels = [settings["id2label"][str(index)] for index in range(len(settings["id2label"]))]
        self._weights_file = model.file(WEIGHTS, on_progress)
        self._word_embeddings = safe_open(self._weights_file, "numpy").get_slice(_WORD_EMBEDDINGS)

    def embed(self, ids: Int[np.ndarray, " tokens"]) -> Float[np.ndarray, "tokens hidden"]:
        """The tokens' embeddings. The table is over half of the file, and only the rows in use are ever read."""
        distinct, places = np.unique(ids, return_inverse=True)
        return np.concatenate([self._word_embeddings[row : row + 1] for row in distinct.tolist()])[places]

    def embedding_norm(self) -> Weights:
        """The normalization of the tokens' embeddings."""
        return self._norm("deberta.embeddings.LayerNorm")

    def relative_embeddings(self) -> tuple[Weights, Float[np.ndarray, "rows hidden"]]:
        """The normalization of the embeddings of distances, and those embeddings."""
        return self._norm("deberta.encoder.LayerNorm"), self._read("deberta.encoder.rel_embeddings.weight")

    def layer(self, index: int) -> Weights:
        """One layer's weights, under the names that `network` uses."""
        prefix = f"deberta.encoder.layer.{index}"
        return {
            "project": self.projection(index),
            "merge": self._dense(f"{prefix}.attention.output.dense"),
            "attention_norm": self._norm(f"{prefix}.attention.output.LayerNorm"),
            "expand": self._dense(f"{prefix}.intermediate.dense"),
            "contract": self._dense(f"{prefix}.output.dense"),
            "output_norm": self._norm(f"{prefix}.output.LayerNorm"),
        }

    def projection(self, index: int) -> Weights:
        """One layer's weights for queries, keys and values, side by side."""
        prefix = f"deberta.encoder.layer.{index}.attention.self"
        return self._dense(f"{prefix}.query_proj", f"{prefix}.key_proj", f"{prefix}.value_proj")

    def classifier(self) -> Weights:
        """The weights for `network.head`, which reads a pair's first token."""
        return {"hidden": self._dense("pooler.dense"), "output": self._dense("classifier")}

    def _dense(self, *names: str) -> Weights:
        """The named matrices as one, side by side."""
        return {
            "kernel": np.concatenate([self._read(f"{name}.weight") for name in names]).T,
            "bias": np.concatenate([self._read(f"{name}.bias") for name in names]),
        }

    def _norm(self, name: str) -> Weights:
        return {"scale": self._read(f"{name}.weight"), "bias": self._read(f"{name}.bias")}

    def _read(self, name: str) -> np.ndarray:
        # Closing the file each time lets go of the pages that were read.
        with safe_open(self._weights_file, "numpy") as file:
            return file.get_tensor(name)
