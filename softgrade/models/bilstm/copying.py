"""The copy gate's bookkeeping: where attention has been, and which source tokens were copied.

On little data, attention that goes by content alone loses its place inside rare words and skips or
repeats clauses. These cues let it learn "go on from the token just copied" once, for every word.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

CUES = 6


class Trail(NamedTuple):
    attention: Float[Array, "... source"]  # At the last step.
    attended: Float[Array, "... source"]  # Summed over all steps.
    copied: Float[Array, "... source"]  # Summed over all steps.
    place: Float[Array, "... source"]  # Where the latest copy came from; it outlasts inserted words.


def start_trail(like: Float[Array, "... source"]) -> Trail:
    zeros = jnp.zeros_like(like)
    return Trail(zeros, zeros, zeros, zeros.at[..., 0].set(1))


def _shifted(values: Array) -> Array:
    return jnp.concatenate([jnp.zeros_like(values[..., :1]), values[..., :-1]], axis=-1)


def follow(trail: Trail, is_previous: Bool[Array, "... source"]) -> tuple[Trail, Float[Array, "... cues source"]]:
    """Takes in which source tokens equal the token just written, and gives each position's cues."""
    on_previous = trail.attention * is_previous
    # Near 1 in total if the token had any real attention, and near 0 if it was written afresh.
    origin = on_previous / (on_previous.sum(-1, keepdims=True) + 0.05)
    place = origin + (1 - origin.sum(-1, keepdims=True)) * trail.place
    trail = trail._replace(copied=trail.copied + origin, place=place)
    cues = [
        _shifted(origin),
        _shifted(place),
        _shifted(trail.attention),
        jnp.cumsum(place, axis=-1) - place,
        jnp.tanh(trail.copied),
        jnp.tanh(trail.attended),
    ]
    return trail, jnp.stack(cues, axis=-2)


def look(trail: Trail, attention: Float[Array, "... source"]) -> Trail:
    return trail._replace(attention=attention, attended=trail.attended + attention)


def mix(gate: Array, generated: Array, copied: Array) -> Array:
    """log(σ(gate) · exp(generated) + (1 − σ(gate)) · copied), as in See, Liu and Manning (2017)."""
    return jnp.logaddexp(generated + gate, jnp.log(copied + 1e-20)) - jnp.logaddexp(gate, 0)


def mix_into(
    gate: Float[Array, "batch beam 1"],
    generated: Float[Array, "batch beam vocabulary"],
    source: Int[Array, "batch source"],
    attention: Float[Array, "batch beam source"],
) -> Float[Array, "batch beam vocabulary"]:
    """`mix` for the whole vocabulary. Only the source's tokens can be copied, so only they need its logarithms."""
    copied = jnp.einsum("bks,bst->bkt", attention, source[:, :, None] == source[:, None])
    mixed = mix(gate, jnp.take_along_axis(generated, source[:, None], axis=-1), copied)
    put = jax.vmap(lambda others, ids, values: others.at[:, ids].set(values))
    return put(generated + jax.nn.log_sigmoid(gate), source, mixed)
