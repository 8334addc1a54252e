"""What is done for speed must leave float32 results as they are, up to rounding."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from softgrade.corpus.batches import Batch, pad
from softgrade.models import precision
from softgrade.models.bilstm import decoder, recurrence
from softgrade.models.protocol import Dropout
from softgrade.search.top_k import top_k
from tests.test_network import SHAPES, SOURCE, TARGET, randomised


def loss_and_gradients(model, params, rows=3, width=7):
    batch = Batch(pad([SOURCE, SOURCE[3:]], rows, width), pad([TARGET[2:], TARGET], rows, width), np.full(rows, 4))
    dropout = Dropout(jax.vmap(jax.random.key)(jnp.arange(rows)), 0.2, 0.1)
    return jax.jit(jax.value_and_grad(lambda p: (model.log_probs(p, batch, dropout) * batch.target_mask).sum()))(params)


def assert_close(found, expected):
    jax.tree.map(partial(np.testing.assert_allclose, rtol=1e-4, atol=1e-5), found, expected)


@pytest.mark.parametrize("shape", SHAPES)
def test_our_derivatives_equal_jaxs_own(shape, monkeypatch):
    model, params = randomised(shape)
    ours = loss_and_gradients(model, params)
    monkeypatch.setattr(recurrence, "scan", recurrence.scan.fun)
    monkeypatch.setattr(decoder, "_additive_scores", decoder._additive_scores.fun)
    monkeypatch.setattr(precision, "_matmul", lambda rows, matrix, axis: rows @ (matrix.T if axis else matrix))
    assert_close(ours, loss_and_gradients(model, params))
    assert all(np.any(gradient) for gradient in jax.tree.leaves(ours))


def test_the_shape_of_a_batch_changes_no_gradient_even_with_dropout():
    model, params = randomised("small")
    assert_close(loss_and_gradients(model, params, rows=5, width=12), loss_and_gradients(model, params))


def test_bfloat16_rounds_its_operands_but_not_its_sums():
    rng = np.random.default_rng(0)
    x, matrix = (rng.normal(size=shape).astype(np.float32) for shape in ((4, 3000), (3000, 5)))
    rounded = [array.astype(jnp.bfloat16) for array in (x, matrix)]
    expected = rounded[0].astype(float) @ rounded[1].astype(float)
    np.testing.assert_allclose(precision.matmul(x, rounded[1]), expected, atol=1e-3)
    assert np.abs(x @ matrix - expected).max() > 0.05


def test_the_benchmarks_pytorch_network_is_ours():
    torch = pytest.importorskip("torch")
    from experiments.speed.pytorch import Network
    from softgrade.config import make_config
    from tests.test_network import SIZES, teacher_forced

    model, p = randomised("paper")
    theirs = Network(make_config("paper", **SIZES, vocabulary_size=model.vocabulary_size)).eval()
    state = {"embedding.weight": p["embedding"]["embedding"], "output_bias": p["output_bias"]}
    state["to_score.weight"] = p["attention_vector"][None]
    dense = {"start": "start", "to_keys": "attention_keys", "to_query": "attention_query", "readout": "readout"}
    for name, ours in dense.items():
        state |= {f"{name}.{kind.replace('kernel', 'weight')}": array.T for kind, array in p[ours].items()}
    cells = {"before.{}": "decoder_0", "after.{}": "decoder_1", "upper.0.{}_l0": "decoder_2"}
    cells |= {f"encoders.{n}.{{}}_l{k}": f"{way}_{k}" for n, way in enumerate(("forward", "backward")) for k in (0, 1)}
    for name, ours in cells.items():
        arrays = {"weight_ih": p[ours]["inputs"]["kernel"].T, "bias_ih": p[ours]["inputs"]["bias"]}
        arrays |= {"weight_hh": p[ours]["recurrent"].T, "bias_hh": np.repeat([0, 1, 0, 0], 5)}
        state |= {name.format(kind): array for kind, array in arrays.items()}
    theirs.load_state_dict({name: torch.tensor(array) for name, array in state.items()})
    losses = theirs(torch.tensor(SOURCE)[:, None], torch.tensor(TARGET)[:, None]).detach().numpy()
    np.testing.assert_allclose(-losses[:, 0], teacher_forced(model, p, [SOURCE], [TARGET], 6)[0, :4], atol=1e-4)


@pytest.mark.parametrize("many", [7, 321, 1000])
def test_top_k_by_blocks_equals_a_stable_sort(many):
    rng = np.random.default_rng(many)
    scores = rng.integers(0, many // 2, (50, many)).astype(np.float32)  # With ties.
    scores[rng.random(scores.shape) > np.linspace(0, 1, 50)[:, None] ** 3] = -np.inf
    best, places = jax.jit(top_k, static_argnums=1)(scores, 5)
    np.testing.assert_equal(np.asarray(places), np.argsort(-scores, kind="stable")[:, :5])
    np.testing.assert_equal(np.asarray(best), -np.sort(-scores)[:, :5])
