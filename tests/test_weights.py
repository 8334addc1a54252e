import json
from math import log

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from hypothesis import given
from hypothesis import strategies as st

from softgrade import SoftgradeError, SoftgradeWarning, weight_table, weighted_cross_entropy
from softgrade.config import Config, ModelConfig
from softgrade.corpus.batches import Example, Widths, make_batch
from softgrade.corpus.pairs import Pair
from softgrade.lexical.counts import WordCounts, count_ids, graded_texts
from softgrade.lexical.loss import gather_weights
from softgrade.models.bilstm.model import BiLSTM
from softgrade.text.vocabulary import END, PAD, UNKNOWN, SubwordVocabulary, WordVocabulary
from softgrade.training.preparation import token_weights

# Most tables here are narrower than 13 columns, so that they can be worked by hand.
pytestmark = pytest.mark.filterwarnings("ignore:counts has")

# Three words in three grades of 4, 4 and 2 tokens, and a fourth grade that the corpus lacks.
COUNTS = [[3, 1, 0, 0], [1, 1, 1, 0], [0, 2, 1, 0]]


def test_ppmi_worked_by_hand():
    expected = [
        [1 + log(0.75 / 0.4), 1, 1, 1],  # The second has a negative PMI; the third is unseen.
        [1, 1, 1 + log(0.5 / 0.3), 1],
        [1, 1 + log(0.5 / 0.3), 1 + log(0.5 / 0.3), 1],
    ]
    np.testing.assert_allclose(jax.jit(weight_table)(jnp.array(COUNTS)), expected, rtol=1e-6)


def test_tfidf_worked_by_hand():
    idf = log(3 / 2)
    expected = [[1 + 0.75 * idf, 1 + 0.25 * idf, 1, 1], [1, 1, 1, 1], [1, 1 + 0.5 * idf, 1 + 0.5 * idf, 1]]
    np.testing.assert_allclose(weight_table(COUNTS, "tfidf"), expected, rtol=1e-6)


def test_min_count_flattens_only_rare_words():
    table = weight_table(COUNTS, min_count=4)
    assert (table[1:] == 1).all()
    assert table[0, 0] == weight_table(COUNTS)[0, 0] > 1


@given(
    st.lists(st.sampled_from([0, 0, 1, 2, 1000, 10**9]), min_size=12, max_size=12),
    st.sampled_from(["tfidf", "ppmi"]),
    st.fixed_dictionaries({}, optional={name: st.floats(0, 0.99) for name in ("count_smoothing", "grade_smoothing")}),
)
def test_weights_are_finite_and_at_least_one(counts, loss, smoothing):
    table = np.asarray(weight_table(np.reshape(counts, (4, 3)), loss, **smoothing))
    assert np.isfinite(table).all()
    assert (table >= 1).all()


def test_a_column_for_each_of_the_eleven_grades_is_refused_and_the_remedy_works():
    counts = np.ones((2, 11))
    counts[0, 0] = 9  # The first word belongs to grade 2.
    for function in (weight_table, jax.jit(weight_table)):
        with pytest.raises(SoftgradeError, match="column l is read as grade l"):
            function(counts)
    assert weight_table(np.pad(counts, ((0, 0), (2, 0))))[0].argmax() == 2


@pytest.mark.filterwarnings("error")
def test_a_narrow_table_warns_unless_it_leaves_grades_0_and_1_empty():
    assert weight_table(np.pad(np.eye(9), ((0, 0), (2, 0))))[0].argmax() == 2
    with pytest.warns(SoftgradeWarning, match="counts has 7 columns"):
        weight_table(np.eye(7))


def test_unknown_loss_is_refused():
    with pytest.raises(SoftgradeError, match="ppmi"):
        weight_table(COUNTS, "pmi")


def test_all_ones_equal_optax_in_value_and_gradient():
    rng = np.random.default_rng(0)
    logits, targets, mask = rng.normal(size=(3, 5, 7)), rng.integers(7, size=(3, 5)), rng.random((3, 5)) < 0.7

    def ours(logits):
        return weighted_cross_entropy(logits, targets, jnp.ones((3, 5)), mask)

    def theirs(logits):
        return optax.softmax_cross_entropy_with_integer_labels(logits[mask], targets[mask]).mean()

    for got, expected in zip(*(jax.jit(jax.value_and_grad(f))(logits) for f in (ours, theirs)), strict=True):
        np.testing.assert_allclose(got, expected, atol=1e-6)


def test_the_divisor_is_the_token_count_and_padding_adds_nothing():
    weights, mask = jnp.array([2.0, 2, 1, jnp.nan]), jnp.array([True, True, True, False])
    loss = weighted_cross_entropy(jnp.zeros((4, 9)), jnp.array([4, 5, END, PAD]), weights, mask)
    assert loss == pytest.approx(5 * log(9) / 3)


def test_end_unknown_and_padding_weigh_one_one_and_nothing():
    model = BiLSTM(ModelConfig(), WordVocabulary(["a", "b"]))
    ids = [(model.tokenize("a strange strange strange"), 2), (model.tokenize("b b b b"), 3)]
    table = token_weights(model, count_ids(ids, model.vocabulary_size), Config())
    assert table[np.array([END, UNKNOWN, PAD]), 2].tolist() == [1, 1, 0]
    assert table[model.tokenize("a")[0], 2] == pytest.approx(1 + log((1 / 4) / (1 / 8)))


def test_each_subword_takes_its_own_entry():
    texts = [("the cat sat on the mat", 2), ("the thermometer fluctuated", 8)]
    model = BiLSTM(ModelConfig(), SubwordVocabulary.learn([text for text, _ in texts], 300))
    ids = [(model.tokenize(text), grade) for text, grade in texts]
    table = token_weights(model, count_ids(ids, model.vocabulary_size), Config())
    pieces = model.tokenize("fluctuated")
    batch = make_batch([Example([END], [*pieces, END], grade) for grade in (8, 2)], 2, Widths(1, 16))
    weights = gather_weights(table, batch)
    assert len(pieces) >= 3
    assert weights[0, : len(pieces) + 2].tolist() == [*(table[piece, 8] for piece in pieces), 1, 0]
    assert weights[0].sum() > weights[1].sum()


def test_both_sides_are_counted_under_their_own_grades():
    pairs = [Pair("Felines doze.", "Cats nap, cats do.", 2, source_grade=9)]
    assert WordCounts.of(graded_texts(pairs)).by_grade == {2: {"cats": 2, "nap": 1, ",": 1, "do": 1, ".": 1}}
    assert WordCounts.of(graded_texts(pairs, "both")).by_grade[9] == {"felines": 1, "doze": 1, ".": 1}


def test_command_gives_a_words_row(cli, tmp_path):
    (tmp_path / "p.tsv").write_text("source\ttarget\tgrade\nx\tBig big dog .\t2\ny\tlarge dog\t5\n")
    result = cli("weights", "--data", tmp_path / "p.tsv", "--word", "big", "absent", "--json")
    assert json.loads(result.out) == {
        "big": {"2": pytest.approx(1 + log((2 / 4) / (2 / 6))), "5": 1},
        "absent": {"2": 1, "5": 1},
    }
    assert "'absent' is not a word of the data" in result.err


def test_top_words_leave_out_rare_ones_by_default(cli):
    common, every = (json.loads(cli("weights", "--json", *more).out)["2"] for more in ([], ["--min-count", 1]))
    assert "kids" in common
    assert min(every.values()) > max(common.values())


def test_a_model_keeps_the_counts_of_its_data(cli, toy_data, toy_run):
    from_model = cli("weights", "--model", toy_run, "--json").out
    assert from_model == cli("weights", "--data", toy_data, "--json").out
    assert json.loads(from_model)["5"] == {"huge": pytest.approx(1 + log(3))}
