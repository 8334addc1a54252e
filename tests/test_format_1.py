"""What the first release stored. Every later one must open it, so never write these files again."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from flax.traverse_util import flatten_dict
from safetensors.numpy import load_file

import softgrade
from softgrade.config import DEFAULTS
from softgrade.corpus.pairs import Pair
from softgrade.corpus.splits import load_splits
from softgrade.models.folder import load_model
from tests.toys import metrics

STORED = Path(__file__).with_name("format_1")


def test_a_model_writes_what_it_did():
    records = softgrade.load(STORED / "run").rewrite(["The colossal dog ran."], [2, 5, 8], raw=True)
    assert [record.output for record in records] == ["The big dog ran.", "The huge dog ran.", "The enormous dog ran."]
    assert [record.score for record in records] == pytest.approx([-0.000927, -0.000983, -0.001068], abs=1e-5)


def test_an_adapter_opens_whole(hub_model):
    hub_model("google/flan-t5-small")
    trained = load_model(STORED / "adapter")
    own = flatten_dict(trained.model.partition(trained.params)[0], sep="/")
    np.testing.assert_equal(
        {name: np.asarray(a) for name, a in own.items()}, load_file(STORED / "adapter" / "weights.safetensors")
    )
    assert (trained.grades, trained.beam, trained.word_counts.by_grade[2]["big"]) == ((2, 5, 8), 4, 26)


def test_pair_files_read_as_they_were_written():
    first = Pair("The colossal dog ran.", "The big dog ran.", 2, 12, "dog-ran")
    assert load_splits(STORED / "pairs").train[0] == first


def test_a_run_resumes_unless_a_newer_setting_is_changed(tmp_path):
    run = shutil.copytree(STORED / "run", tmp_path / "run")
    stored = json.loads((run / "config.json").read_text())
    settings = {name: value for name, value in stored.items() if name in DEFAULTS}
    settings |= {"data": STORED / "pairs", "out": run, "max_steps": 402}
    with pytest.raises(softgrade.SoftgradeError, match="--strength 1.0, not 2"):
        softgrade.fit(softgrade.make_config(**settings, strength=2))
    softgrade.fit(softgrade.make_config(**settings))
    assert [row["step"] for row in metrics(run)] == [100, 200, 300, 400, 402]
    assert metrics(run)[-1]["valid_perplexity"] < 1.01
