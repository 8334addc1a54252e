"""DeBERTa-v3's arithmetic, as pure functions of arrays.

Positions are only ever relative, so several pairs can lie end to end in one row of tokens. Each token carries the
number of its pair, and attends to that pair alone.

A layer comes in three steps (`project`, `attend`, `feed_forward`), since only the second needs rows. The other two,
which hold nearly all the work, take tokens in any arrangement, and so need no padding.
"""

from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from softgrade.models.precision import matmul

Weights = dict[str, Any]  # Arrays, or more such dictionaries.
# What a query, and then a key, is multiplied by for a token at each distance.
Positions = tuple[Float[Array, "heads distances size"], Float[Array, "heads distances size"]]

PRODUCTS = ("project", "merge", "expand", "contract")  # A layer's matrices, in the order of use.


@dataclass(frozen=True, kw_only=True)
class Config:
    """The sizes that the arrays don't show. The defaults are those of DeBERTa-v3-base."""

    layers: int = 12
    heads: int = 12
    position_buckets: int = 256
    max_tokens: int = 512
    norm_epsilon: float = 1e-7


def dense(weights: Weights, x: Float[Array, "... inputs"]) -> Float[Array, "... outputs"]:
    """x @ kernel + bias. In training, the weights also have LoRA's `down` and `up`, whose product is added."""
    y = matmul(x, weights["kernel"]) + weights["bias"]
    if "down" in weights:
        y += matmul(matmul(x, weights["down"]), weights["up"])
    return y


def normalize(config: Config, weights: Weights, x: Float[Array, "... hidden"]) -> Float[Array, "... hidden"]:
    """Layer normalization."""
    centered = x - x.mean(-1, keepdims=True)
    variance = jnp.square(centered).mean(-1, keepdims=True)
    return centered * jax.lax.rsqrt(variance + config.norm_epsilon) * weights["scale"] + weights["bias"]


def gelu(x: Array) -> Array:
    """The exact GELU, by erf. `jax.nn.gelu` goes by erfc, which takes XLA several times as long on a CPU."""
    return 0.5 * x * (1 + jax.lax.erf(x * 0.5**0.5))


def position_rows(config: Config, distances: Int[np.ndarray, " n"]) -> Int[np.ndarray, " n"]:
    """The row of the relative embeddings for each distance: its own if it is short, else one shared with its like.

    >>> position_rows(Config(), np.array([-1, 0, 1, 128, 300, 301])).tolist()
    [255, 256, 257, 384, 463, 463]
    """
    exact = config.position_buckets // 2
    far = np.maximum(np.abs(distances), exact)
    share_of_range = np.log(far / exact) / np.log((config.max_tokens - 1) / exact)
    far_buckets = np.sign(distances) * (exact + np.ceil(share_of_range * (exact - 1)).astype(int))
    buckets = np.where(np.abs(distances) <= exact, distances, far_buckets)
    return np.clip(buckets + config.position_buckets, 0, 2 * config.position_buckets - 1)


def positions(config: Config, projection: Weights, embeddings: Float[Array, "rows hidden"], width: int) -> Positions:
    """One layer's terms for position, for rows of `width` tokens. They don't depend on the text, so keep them.

    Args:
        projection: the layer's "project" weights, without an adapter.
        embeddings: the relative embeddings, normalized.

    Returns:
        Two tables, each for the distances from 1 - width to width.
    """
    hidden = embeddings.shape[-1]
    distances = np.arange(1 - width, width + 1)

    def table(rows: np.ndarray, columns: slice) -> Array:
        projected = matmul(embeddings[rows], projection["kernel"][:, columns]) + projection["bias"][columns]
        return projected.reshape(len(rows), config.heads, -1).swapaxes(0, 1)

    position_keys = table(position_rows(config, -distances), slice(hidden, 2 * hidden))
    position_queries = table(position_rows(config, distances), slice(0, hidden))
    return position_keys, position_queries


def project(layer: Weights, states: Float[Array, "... hidden"]) -> Float[Array, "... 3*hidden"]:
    """A layer's first step: each token's query, key and value, side by side."""
    return dense(layer["project"], states)


def attend(
    config: Config, tables: Positions, projected: Float[Array, "width 3*hidden"], pair_of_token: Int[Array, " width"]
) -> Float[Array, "width hidden"]:
    """A layer's second step, for one row: disentangled attention (He et al., 2021, equation 4).

    The score of token i for token j is (qᵢ·kⱼ + qᵢ·K[i-j] + kⱼ·Q[i-j]) / √(3 size).
    """
    width = len(projected)
    queries, keys, values = projected.reshape(width, 3, config.heads, -1).transpose(1, 2, 0, 3)
    position_keys, position_queries = tables
    scores = _dot_each(queries, keys)
    scores += _by_other_token(_dot_each(queries, position_keys))
    scores += _by_other_token(_dot_each(keys, position_queries)).swapaxes(1, 2)
    scores /= (3 * queries.shape[-1]) ** 0.5
    same_pair = pair_of_token[:, None] == pair_of_token[None, :]
    attention = jax.nn.softmax(jnp.where(same_pair, scores, -1e30))
    attended = jnp.einsum("hij,hjd->hid", attention, values, precision="highest")
    return attended.swapaxes(0, 1).reshape(width, -1)


def _dot_each(left: Float[Array, "heads m size"], right: Float[Array, "heads n size"]) -> Float[Array, "heads m n"]:
    return jnp.einsum("hmd,hnd->hmn", left, right, precision="highest")


def _by_other_token(by_distance: Float[Array, "heads width 2*width"]) -> Float[Array, "heads width width"]:
    """result[i, j] is token i's score for the distance j - i.

    Reading the same numbers in rows that are one shorter shifts each row by one more place. That spares a gather.
    """
    heads, width, _ = by_distance.shape
    shifted = by_distance.reshape(heads, -1)[:, width - 1 : -1]
    return shifted.reshape(heads, width, 2 * width - 1)[:, :, :width]


def feed_forward(
    config: Config, layer: Weights, states: Float[Array, "... hidden"], attended: Float[Array, "... hidden"]
) -> Float[Array, "... hidden"]:
    """A layer's last step: from its input and what attention found, to its output."""
    states = normalize(config, layer["attention_norm"], states + dense(layer["merge"], attended))
    expanded = gelu(dense(layer["expand"], states))
    return normalize(config, layer["output_norm"], states + dense(layer["contract"], expanded))


def head(weights: Weights, states: Float[Array, "... hidden"]) -> Float[Array, "... classes"]:
    """Logits from the last layer's states, through one hidden layer."""
    return dense(weights["output"], gelu(dense(weights["hidden"], states)))


def logit_against(logits: Float[Array, "... classes"], label: int) -> Float[Array, "..."]:
    """The log odds that the class is any but `label`.

    >>> round(float(logit_against(jnp.log(jnp.array([0.25, 0.5, 0.25])), 1)), 6)
    0.0
    """
    others = jnp.delete(logits, label, axis=-1)
    return jax.nn.logsumexp(others, axis=-1) - logits[..., label]
