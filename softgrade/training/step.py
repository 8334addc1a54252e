"""One update and one validation batch, as pure functions."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array

from softgrade.config import BiLSTMConfig, Config, OptimizerSettings
from softgrade.corpus.batches import Batch, Room
from softgrade.errors import SoftgradeError
from softgrade.lexical.loss import Weighting, rewarding_new_words, weighted_sum
from softgrade.lexical.table import Table
from softgrade.models.precision import in_precision
from softgrade.models.protocol import Dropout, Model, Params


class TrainState(NamedTuple):
    """All that a step changes."""

    step: Array
    params: Params  # Only those that train.
    average: Params | None
    optimizer: optax.OptState

    @property
    def kept(self) -> Params:
        """The weights that are validated and saved."""
        return self.params if self.average is None else self.average


class Totals(NamedTuple):
    """Sums over one batch's real target tokens."""

    loss: Array
    tokens: Array
    bad_weights: Array | int = 0  # How many were negative or not finite.


def learning_rate(config: OptimizerSettings, step: Array | int) -> Array:
    """It doesn't depend on `max_steps`, so a run that is extended equals one that was long from the start."""
    rate = config.learning_rate * jnp.minimum((step + 1) / max(config.warmup_steps, 1), 1)
    return rate * jnp.maximum(1 - step / config.decay_steps, 0.05) if config.decay_steps else rate


def _optimizer(config: OptimizerSettings) -> optax.GradientTransformation:
    return optax.chain(
        optax.clip_by_global_norm(config.clip_norm), optax.adam(lambda step: learning_rate(config, step))
    )


def start_state(config: OptimizerSettings, params: Params) -> TrainState:
    """The state before the first step. It has its own copy of `params`, since each step overwrites its state."""
    average = jax.tree.map(jnp.copy, params) if config.average_decay else None
    return TrainState(
        jnp.zeros((), jnp.int32), jax.tree.map(jnp.copy, params), average, _optimizer(config).init(params)
    )


def _over_devices(tree: Any, axis_name: str | None) -> Any:
    """A sum over one device would still copy every gradient."""
    return tree if axis_name is None or jax.lax.axis_size(axis_name) == 1 else jax.lax.psum(tree, axis_name)


def weights_of(weighting: Weighting, table: Table, batch: Batch) -> Array:
    """The weighting's result. Any shape but the targets' is refused, since it could broadcast along the wrong axis."""
    weights = weighting(table, batch)
    shape = getattr(weights, "shape", None)
    if shape != batch.target.shape:
        found = f"a {type(weights).__name__}" if shape is None else f"the shape {shape}"
        raise SoftgradeError(f"the weighting must return the shape of batch.target, {batch.target.shape}, not {found}")
    return jnp.asarray(weights)


def train_step(
    state: TrainState,
    frozen: Params,
    table: Table,
    batch: Batch,
    *,
    model: Model,
    config: Config,
    weighting: Weighting,
    axis_name: str | None = None,
    room: Room | None = None,
) -> tuple[TrainState, Totals]:
    """One Adam update on the weighted loss. With `axis_name`, `batch` is this device's share of the rows."""
    rows = len(batch.grade)
    first_row = 0 if axis_name is None else jax.lax.axis_index(axis_name) * rows
    key = jax.random.fold_in(jax.random.key(config.seed), state.step)
    keys = jax.vmap(jax.random.fold_in, (None, 0))(key, first_row + jnp.arange(rows))
    embedding_dropout = config.embedding_dropout if isinstance(config, BiLSTMConfig) else 0.0
    dropout = Dropout(keys, config.dropout, embedding_dropout)
    given = weights_of(weighting, table, batch)
    usable = jnp.isfinite(given) & (given >= 0)
    bad_weights = _over_devices((batch.target_mask & ~usable).sum(), axis_name)
    weights = rewarding_new_words(lambda *_: given, config.new_word_weight)(table, batch)
    # Devices hold different numbers of tokens, so each divides by the total, and their shares are summed.
    tokens = _over_devices(batch.target_mask.sum(), axis_name)

    def share_of_loss(params: Params) -> Array:
        log_probs = model.log_probs(in_precision(params | frozen, config.precision), batch, dropout, room)
        return weighted_sum(log_probs, weights, batch.target_mask) / tokens

    loss, gradients = _over_devices(jax.value_and_grad(share_of_loss)(state.params), axis_name)
    updates, optimizer = _optimizer(config).update(gradients, state.optimizer)
    params = optax.apply_updates(state.params, updates)
    average = None
    if state.average is not None:
        # A short memory at first, so that the starting weights fade quickly.
        decay = jnp.minimum(config.average_decay, state.step / (state.step + 10))
        average = optax.incremental_update(params, state.average, 1 - decay)
    return TrainState(state.step + 1, params, average, optimizer), Totals(loss * tokens, tokens, bad_weights)


def validation_step(
    params: Params,
    batch: Batch,
    *,
    model: Model,
    precision: str,
    axis_name: str | None = None,
    room: Room | None = None,
) -> Totals:
    """The unweighted loss, so that systems with different weights compare."""
    log_probs = model.log_probs(in_precision(params, precision), batch, room=room)
    loss = weighted_sum(log_probs, jnp.ones_like(log_probs), batch.target_mask)
    return _over_devices(Totals(loss, batch.target_mask.sum()), axis_name)
