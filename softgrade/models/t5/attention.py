"""Attention over whole sequences, and over a key-value cache that beam search never has to reorder.

Each beam writes to its own slot, and remembers which slot holds each of its earlier positions. The cache is
read a chunk at a time, so a step costs what has been written and not what might be.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

HIDDEN = -1e30  # The bias of what may not be seen. It is finite, so that a row of padding gives no NaN.
_CHUNK = 8  # Positions.

Heads = Float[Array, "batch head position width"]


class KeysAndValues(NamedTuple):
    """Each is `Heads` or, in a cache, [chunk, batch, head, position × slot, width]."""

    keys: Array
    values: Array


class View(NamedTuple):
    """How the cache looks from one step, in every layer."""

    time: Int[Array, ""]
    visible: Bool[Array, "chunk batch 1 beam entry"]
    bias: Float[Array, "chunk 1 head 1 entry"]


def _scores(queries: Heads, keys: Heads) -> Array:
    return jnp.einsum("bhqw,bhkw->bhqk", queries, keys)


def _mix(weights: Array, values: Heads) -> Heads:
    return jnp.einsum("bhqk,bhkw->bhqw", weights, values)


def attend(queries: Heads, seen: KeysAndValues, bias: Array) -> Heads:
    """T5 does not scale its scores."""
    return _mix(jax.nn.softmax(_scores(queries, seen.keys) + bias), seen.values)


def capacity(steps: int) -> int:
    return steps + -steps % _CHUNK


def empty_cache(rows: int, beam: int, steps: int, heads: int, width: int) -> KeysAndValues:
    shape = (capacity(steps) // _CHUNK, rows, heads, _CHUNK * beam, width)
    return KeysAndValues(jnp.zeros(shape), jnp.zeros(shape))


def view_from(time: Array, slots: Int[Array, "batch beam position"], bias: Float[Array, "head position"]) -> View:
    """`slots` is −1 at the positions not yet written."""
    rows, beam, _ = slots.shape
    visible = (slots[..., None] == jnp.arange(beam)).reshape(rows, 1, beam, -1, _CHUNK * beam)
    bias = bias.repeat(beam, axis=-1).reshape(1, len(bias), 1, -1, _CHUNK * beam)
    return View(time, jnp.moveaxis(visible, 3, 0), jnp.moveaxis(bias, 3, 0))


def attend_to_cache(
    queries: Heads, new: KeysAndValues, cache: KeysAndValues, view: View
) -> tuple[Heads, KeysAndValues]:
    last, within = jnp.divmod(view.time, _CHUNK)
    place = (last, 0, 0, within * queries.shape[2], 0)
    cache = jax.tree.map(lambda old, entry: jax.lax.dynamic_update_slice(old, entry[None], place), cache, new)

    def take_in(chunk: Array, so_far: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        """The running softmax of Milakov and Gimelshein (2018)."""
        highest, total, mixed = so_far
        scores = jnp.where(view.visible[chunk], _scores(queries, cache.keys[chunk]) + view.bias[chunk], HIDDEN)
        raised = jnp.maximum(highest, scores.max(-1, keepdims=True))
        weights, fade = jnp.exp(scores - raised), jnp.exp(highest - raised)
        return raised, fade * total + weights.sum(-1, keepdims=True), fade * mixed + _mix(weights, cache.values[chunk])

    zeros = jnp.zeros_like(queries[..., :1])
    _, total, mixed = jax.lax.fori_loop(0, last + 1, take_in, (zeros + HIDDEN, zeros, jnp.zeros_like(queries)))
    return mixed / total, cache
