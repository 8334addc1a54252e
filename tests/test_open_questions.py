from math import log

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import softgrade
from experiments.study.weightings import mean_weights, shuffled
from softgrade import weight_table
from softgrade.corpus.batches import Batch, Example, Widths, make_batch
from softgrade.corpus.splits import load_splits
from softgrade.lexical.loss import gather_weights, rewarding_new_words
from softgrade.search.processors import Bias
from softgrade.text.vocabulary import END
from softgrade.training.preparation import prepare
from tests.toys import TINY

pytestmark = pytest.mark.filterwarnings("ignore:counts has")  # Narrow tables can be worked by hand.

EXAMPLES = [Example([5, 6, END], [5, 7, END], 2), Example([7, END], [8, END], 3)]


def test_strength_scales_what_is_above_one():
    counts = [[3, 1], [1, 3]]
    np.testing.assert_allclose(weight_table(counts, strength=3), [[1 + 3 * log(1.5), 1], [1, 1 + 3 * log(1.5)]], 1e-6)


def test_added_counts_shrink_a_rare_words_weight_and_hardly_a_common_ones():
    table = weight_table([[2, 0], [3000, 1000], [998, 3000], [0, 0]], count_smoothing=10)
    assert table[:, 0].tolist() == pytest.approx([1 + log(7 / 6), 1 + log(3005 / 2005), 1, 1], rel=1e-6)


def test_neighbouring_grades_cancel_a_topics_stripes_and_keep_a_slope():
    # The corpus lacks the middle column, so the grades on its two sides are neighbours.
    counts = [[8, 0, 0, 8, 0], [0, 8, 0, 0, 8], [6, 4, 0, 2, 0], [0, 2, 0, 4, 6]]
    table = jax.jit(lambda counts: weight_table(counts, grade_smoothing=0.5))(jnp.array(counts))
    assert weight_table(counts)[0, 0] == pytest.approx(1 + log(2))
    np.testing.assert_allclose(table[:3], [[1] * 5, [1] * 5, [1 + log(5 / 3), 1 + log(4 / 3), 1, 1, 1]], 1e-6)


def test_only_tokens_that_the_source_lacks_get_the_extra_weight():
    weights = rewarding_new_words(gather_weights, 0.5)(jnp.ones((9, 13)), make_batch(EXAMPLES, 2, Widths(3, 4)))
    assert weights.tolist() == [[1, 1.5, 1, 1], [1.5, 1, 1, 1]]


def test_mean_weights_tell_new_tokens_from_copied_ones():
    table = jnp.broadcast_to(jnp.arange(9.0)[:, None], (9, 13))
    assert mean_weights(gather_weights, table, EXAMPLES) == {"2": [7, 3], "3": [8, 1], "all": [7.5, 7 / 3]}


def test_the_settings_reach_the_table_and_the_grades(toy_data):
    splits = load_splits(toy_data)
    plain, strong, measured = (
        prepare(softgrade.make_config(**TINY, **settings), splits, None)
        for settings in ({}, {"strength": 2}, {"grade_labels": "measured"})
    )
    np.testing.assert_allclose(strong.table[1:], 2 * plain.table[1:] - 1, 1e-6)
    # "The big dog ran." measures −2.2, and "The enormous dog ran." 3.7.
    assert (plain.start.grades, measured.start.grades) == ((2, 5, 8), (2, 4))
    assert {example.grade for example in measured.valid} == {2, 4}


def test_shuffling_moves_whole_rows_and_leaves_flat_ones():
    table = jnp.concatenate([jnp.array([[0.0, 0], [1, 1]]), jnp.arange(2.0, 42).reshape(20, 2), jnp.ones((1, 2))])
    every_token = Batch(None, jnp.tile(jnp.arange(23), (2, 1)), jnp.arange(2))
    rows = shuffled(gather_weights, 0)(table, every_token).T.tolist()
    assert sorted(rows) == sorted(table.tolist())
    assert [rows[n] for n in (0, 1, 22)] == [[0, 0], [1, 1], [1, 1]]
    assert sum(a != b for a, b in zip(rows, table.tolist(), strict=True)) > 15


def test_a_bias_equals_adding_to_the_logits():
    logits, amounts = np.random.default_rng(0).normal(size=(2, 3, 5)), np.random.default_rng(1).normal(size=(2, 5))
    biased = Bias(jnp.asarray(amounts))(jax.nn.log_softmax(logits), None)
    np.testing.assert_allclose(biased, jax.nn.log_softmax(logits + amounts[:, None]), atol=1e-6)
