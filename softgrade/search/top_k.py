"""The best few of a long row of scores, several times quicker on a CPU than `lax.top_k` alone."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

_BLOCK = 64


def top_k(scores: Float[Array, "batch many"], k: int) -> tuple[Float[Array, "batch k"], Int[Array, "batch k"]]:
    """Equal to `lax.top_k`, ties included. The k best scores lie within the k blocks that have the best maxima."""
    rows, many = scores.shape
    if many <= k * _BLOCK:
        return _top_k(scores, k)
    blocks = jnp.pad(scores, ((0, 0), (0, -many % _BLOCK)), constant_values=-jnp.inf).reshape(rows, -1, _BLOCK)
    chosen = jnp.sort(_top_k(blocks.max(-1), k)[1])
    best, places = _top_k(jnp.take_along_axis(blocks, chosen[..., None], axis=1).reshape(rows, -1), k)
    return best, jnp.take_along_axis(chosen, places // _BLOCK, axis=1) * _BLOCK + places % _BLOCK


def _top_k(scores: Array, k: int) -> tuple[Array, Array]:
    # Without barriers, XLA merges later slices into top_k and, on a CPU, sorts the whole row.
    # One barrier around both results crashes its compiler on several devices.
    best, places = map(jax.lax.optimization_barrier, jax.lax.top_k(scores, k))
    return best, places
