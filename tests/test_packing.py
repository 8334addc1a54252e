"""T5 with its tokens packed and its layers stacked, against the same model on padded rows."""

import jax
import numpy as np
import pytest

from softgrade.corpus.batches import Example, Room, Widths, make_batch
from softgrade.models.protocol import Dropout
from softgrade.models.t5.model import T5
from softgrade.models.t5.pretrained import Pretrained

LENGTHS = [(9, 3), (2, 7), (5, 1), (4, 6)]  # 20 source tokens, and 17 of the target.


@pytest.mark.parametrize(
    ("rank", "room", "rate"), [(2, Room(20, 17), 0.0), (2, Room(32, 24), 0.3), (0, Room(24, 24), 0.0)]
)
def test_packed_losses_and_gradients_equal_padded_ones(toy_t5, rank, room, rate):
    model = T5(pretrained=Pretrained.named(str(toy_t5)), lora_rank=rank, max_length=20, grade_token=True)
    rng = np.random.default_rng(0)
    trainable, frozen = model.partition(model.init(jax.random.key(0)))
    trainable = jax.tree.map(lambda a: a + rng.normal(0, 0.05, a.shape), trainable)  # A new adapter is half zeros.
    examples = [Example(*(rng.integers(1, 90, length).tolist() for length in sides), 4) for sides in LENGTHS]
    batch = make_batch(examples, len(examples) + 1, Widths(10, 7))
    weights = rng.uniform(1, 3, batch.target.shape) * batch.target_mask
    dropout = Dropout(jax.random.split(jax.random.key(1), len(batch.grade)), rate, 0.0)

    def measured(frozen, room):
        def loss(trainable):
            losses = -weights * model.log_probs(trainable | frozen, batch, dropout, room)
            return losses.sum(), losses

        return jax.jit(jax.grad(loss, has_aux=True))(trainable)

    _, stacked = model.partition(model.start_of_training(jax.random.key(0)))
    padded, packed = measured(frozen, None), measured(stacked, room)
    for expected, found in zip(jax.tree.leaves(padded), jax.tree.leaves(packed), strict=True):
        assert np.abs(expected).max() > 0
        np.testing.assert_allclose(found, expected, atol=1e-4 * np.abs(expected).max())
