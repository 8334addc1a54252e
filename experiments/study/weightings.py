"""The study's two controls, and the mean weight that a system gives to new and to copied tokens."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np

from softgrade.corpus.batches import Batch, Epochs, Example, make_batch
from softgrade.lexical.counts import COLUMNS
from softgrade.lexical.loss import Weighting, is_new
from softgrade.lexical.table import Table, pmi
from softgrade.training.preparation import Task

_ROWS = 512


def shuffled(weighting: Weighting, seed: int) -> Weighting:
    """The same weights on the wrong words. Rows with nothing above 1, such as the end token's, stay in place."""

    def shuffled_rows(table: Table, batch: Batch) -> jax.Array:
        stays = (table <= 1).all(1)
        places = jnp.argsort(stays, stable=True)
        drawn = jnp.argsort(jnp.where(stays, 1, jax.random.uniform(jax.random.key(seed), stays.shape)), stable=True)
        return weighting(table.at[places].set(table[drawn]), batch)

    return shuffled_rows


def pmi_bias(task: Task, times: float) -> Table | None:
    """For the logits. Negative values count too."""
    return times * pmi(jnp.asarray(task.counts, jnp.float32)) if times else None


def mean_weights(weighting: Weighting, table: Table, examples: Sequence[Example]) -> dict[str, list[float]]:
    """By grade, and for "all": the mean over target tokens that the source lacks, and over the others."""
    weigh = jax.jit(lambda table, batch: jnp.broadcast_to(weighting(table, batch), batch.target.shape))
    sums, tokens = np.zeros((2, COLUMNS, 2))
    for group in Epochs(examples, _ROWS).one():
        batch = make_batch(group.examples, _ROWS, group.widths)
        kinds = np.stack([is_new(batch), batch.target_mask & ~is_new(batch)], -1)
        np.add.at(sums, batch.grade, np.where(kinds, np.asarray(weigh(table, batch), float)[..., None], 0).sum(1))
        np.add.at(tokens, batch.grade, kinds.sum(1))
    parts = {str(grade): [grade] for grade in range(COLUMNS) if tokens[grade].any()} | {"all": list(range(COLUMNS))}
    with np.errstate(invalid="ignore"):
        return {name: (sums[rows].sum(0) / tokens[rows].sum(0)).tolist() for name, rows in parts.items()}
