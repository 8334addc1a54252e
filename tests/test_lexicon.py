"""A loaded model's vocabulary, counts and weight table."""

import json
import shutil
from math import log

import numpy as np
import pytest

import softgrade
from softgrade.models.t5.pretrained import Pretrained
from tests.toy_t5 import write_toy_model
from tests.toys import weights


def test_counts_and_weights_are_those_of_the_training_text(toy_run):
    model = softgrade.load(toy_run)
    (huge,) = model.tokenize("huge")
    assert model.vocabulary[huge] == "huge"
    assert model.counts[huge].tolist() == [26 * (grade == 5) for grade in range(13)]
    assert model.weight_table[huge].tolist() == pytest.approx([1 + log(3) * (grade == 5) for grade in range(13)])


def test_fit_with_a_models_table_trains_as_that_model_did(fit):
    first = fit("first", strength=3, max_steps=3)
    table = softgrade.load(first).weight_table
    assert table.max() == pytest.approx(1 + 3 * log(3))
    second = fit("second", table=table, loss="ce", max_steps=3)
    for name, array in weights(first).items():
        np.testing.assert_array_equal(weights(second)[name], array)


def test_a_folder_without_a_table_gives_an_estimate_and_says_so(toy_run, tmp_path):
    folder = shutil.copytree(toy_run / "model", tmp_path / "model")
    description = json.loads((folder / "model.json").read_text())
    del description["has_token_table"]
    (folder / "model.json").write_text(json.dumps(description))
    with pytest.warns(softgrade.SoftgradeWarning, match="estimated"):
        estimate = softgrade.load(folder).weight_table
    np.testing.assert_allclose(estimate, softgrade.load(toy_run).weight_table, atol=1e-6)


@pytest.mark.parametrize("engine", ["jax", "ctranslate2"])
def test_a_t5_has_a_row_for_each_logit_with_either_engine(toy_t5, tmp_path, engine):
    model = softgrade.load(write_toy_model(Pretrained.named(str(toy_t5)), tmp_path), engine=engine)
    with pytest.warns(softgrade.SoftgradeWarning):
        assert model.weight_table.shape == (len(set(model.vocabulary)), 13) == (192, 13)
    assert "".join(model.vocabulary[index] for index in model.tokenize("big dog")) == "▁big▁dog"


def test_an_engine_of_ones_own_has_none():
    with pytest.raises(softgrade.SoftgradeError, match="only a model that softgrade trained"):
        softgrade.load(type("Own", (softgrade.Engine,), {})()).tokenize("big")
