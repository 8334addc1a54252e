"""The weighted loss, equation 2 of the paper: loss(t) = −f(y_t, l) · log p(y_t)."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from softgrade.corpus.batches import Batch
from softgrade.lexical.table import Table

Weighting = Callable[[Table, Batch], Float[Array, "batch target"]]


def gather_weights(table: Table, batch: Batch) -> Float[Array, "batch target"]:
    """The paper's weighting: f(y_t, l) for every target token."""
    return table[batch.target, batch.grade[:, None]]


def is_new(batch: Batch) -> Bool[Array, "batch target"]:
    """The target tokens that their source lacks. Sources have the end token too, so it is never new."""
    return batch.target_mask & (batch.target[:, :, None] != batch.source[:, None, :]).all(-1)


def rewarding_new_words(weighting: Weighting, extra: float) -> Weighting:
    """f + `extra` for new tokens."""
    return (lambda table, batch: weighting(table, batch) + extra * is_new(batch)) if extra else weighting


def weighted_sum(
    log_probs: Float[Array, "*tokens"], weights: Float[Array, "*tokens"], mask: Bool[Array, "*tokens"]
) -> Array:
    """−Σ f · log p over the tokens that `mask` marks as real."""
    return -(jnp.where(mask, weights, 0) * jnp.where(mask, log_probs, 0)).sum()


def weighted_cross_entropy(
    logits: Float[Array, "*tokens vocabulary"],
    targets: Int[Array, "*tokens"],
    weights: Float[Array, "*tokens"],
    mask: Bool[Array, "*tokens"] | None = None,
) -> Float[Array, ""]:
    """−Σ f(y_t, l) · log p(y_t) / N. As in Marian, N is the number of real tokens, not the sum of the weights.

    Args:
        logits: unnormalised scores.
        targets: the right ids.
        weights: each target's weight, usually `table[targets, grades[:, None]]`.
        mask: false at padding. By default every token is real.

    >>> loss = weighted_cross_entropy(jnp.zeros((2, 4)), jnp.array([0, 3]), jnp.array([1.0, 2.0]))
    >>> bool(jnp.isclose(loss, 1.5 * jnp.log(4)))
    True
    """
    real = jnp.ones(targets.shape, bool) if mask is None else mask.astype(bool)
    log_probs = jnp.take_along_axis(jax.nn.log_softmax(logits), targets[..., None], axis=-1)[..., 0]
    return weighted_sum(log_probs, weights, real) / jnp.maximum(real.sum(), 1)
