import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections import Counter
from itertools import islice
from pathlib import Path

import filelock
import jax.numpy as jnp
import numpy as np
import pytest
from safetensors.numpy import load_file

import softgrade
from softgrade.corpus.batches import Example, make_batch
from softgrade.corpus.splits import load_splits
from softgrade.models.folder import load_model
from softgrade.training.loop import Trainer, batch_order
from softgrade.training.preparation import prepare
from tests.toys import SIZE_WORDS, TINY, flags, graded_pairs


@pytest.fixture
def fit(toy_data, tmp_path):
    def train(name, weighting=None, **settings):
        config = softgrade.make_config(**{**TINY, "data": toy_data, "out": tmp_path / name, **settings})
        softgrade.fit(config, weighting)
        return tmp_path / name

    return train


def weights(run):
    return load_file(run / "model" / "weights.safetensors")


def metrics(run):
    return [json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()]


def test_a_tiny_model_learns_to_choose_a_word_by_grade(toy_run):
    pairs = graded_pairs()["test"]
    records = softgrade.load(toy_run).rewrite(list(dict.fromkeys(p.source for p in pairs)), SIZE_WORDS, raw=True)
    assert [record.output for record in records] == [pair.target for pair in pairs]


def test_the_logged_perplexity_is_the_saved_models_unweighted_one(toy_run):
    trained, pairs = load_model(toy_run), graded_pairs()["valid"]
    model = trained.model
    examples = [
        Example(model.source_ids(model.tokenize(p.source), p.grade), [*model.tokenize(p.target), model.end_id], p.grade)
        for p in pairs
    ]
    batch = make_batch(examples, len(pairs))
    perplexity = np.exp(-np.asarray(model.log_probs(trained.params, batch))[batch.target_mask].mean())
    assert min(row["valid_perplexity"] for row in metrics(toy_run)) == pytest.approx(perplexity, rel=1e-5)


def test_resuming_gives_the_weights_of_an_unbroken_run(fit):
    unbroken = fit("unbroken", max_steps=12)  # Past the end of the first epoch.
    fit("resumed", max_steps=3)
    resumed = fit("resumed", max_steps=12)
    np.testing.assert_equal(weights(resumed), weights(unbroken))
    assert [row["step"] for row in metrics(resumed)] == [3, 12]


def test_ctrl_c_saves_and_the_run_goes_on_from_there(fit, monkeypatch, tmp_path):
    update = Trainer._update

    def interrupted(trainer, examples):
        update(trainer, examples)
        if trainer._standing.step == 4:
            signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Trainer, "_update", interrupted)
        fit("stopped", max_steps=7)
    assert softgrade.load(tmp_path / "stopped").grades == (2, 5, 8)
    assert [path.name for path in (tmp_path / "stopped" / "checkpoints").iterdir()] == ["4"]
    stopped, unbroken = fit("stopped", max_steps=7), fit("unbroken", max_steps=7)
    np.testing.assert_equal(weights(stopped), weights(unbroken))
    assert metrics(stopped)[0]["train_loss"] == metrics(unbroken)[0]["train_loss"]


def test_four_devices_train_as_one_does_and_one_resumes_their_run(fit, toy_data, tmp_path):
    # Ten rows don't divide by four, and the last device gets fewer tokens.
    command = [sys.executable, "-m", "softgrade.train", *flags(TINY | {"data": toy_data, "out": tmp_path / "four"})]
    environment = os.environ | {"JAX_NUM_CPU_DEVICES": "4", "JAX_PLATFORMS": "cpu"}
    root = Path(__file__).parents[1]
    result = subprocess.run([*command, "--max-steps", "5"], env=environment, cwd=root, capture_output=True, text=True)
    assert "4 × cpu" in result.stderr, result.stderr
    four, one = weights(fit("four", max_steps=9)), weights(fit("one", max_steps=9))
    for name in one:
        np.testing.assert_allclose(four[name], one[name], atol=2e-4, err_msg=name)


def test_the_loss_and_the_weighting_reach_the_step(fit):
    def first_loss(name, **settings):
        return metrics(fit(name, max_steps=1, **settings))[0]["train_loss"]

    plain = first_loss("ce", loss="ce")
    assert first_loss("ppmi") > 1.05 * plain
    assert first_loss("own", weighting=lambda table, batch: jnp.full(batch.target.shape, 3.0)) == pytest.approx(
        3 * plain
    )


def test_early_stopping_keeps_the_best_model(fit, monkeypatch):
    best_at_two = weights(fit("short", max_steps=2))
    perplexities = iter([9.0, 5.0, 6.0, 5.0, 1.0])
    monkeypatch.setattr(Trainer, "_perplexity", lambda trainer: next(perplexities))
    run = fit("early", validate_every=1, patience=2)
    assert [row["best"] for row in metrics(run)] == [True, True, False, False]
    np.testing.assert_equal(weights(run), best_at_two)


def test_a_loss_that_is_not_finite_stops_the_run(fit):
    with pytest.raises(softgrade.SoftgradeError, match="nan at step 1"):
        fit("nan", weighting=lambda table, batch: jnp.full(batch.target.shape, jnp.nan), max_steps=5)


def test_an_epoch_has_every_pair_once_and_the_next_is_reshuffled():
    examples = [Example([n] * (n % 40 + 1), [1], 2) for n in range(1, 201)]
    batches = list(islice(batch_order(examples, softgrade.make_config(batch_size=40), 0), 10))
    for epoch in (batches[:5], batches[5:]):
        assert Counter(example.source[0] for batch in epoch for example in batch) == Counter(range(1, 201))
    assert batches[:5] != batches[5:]
    assert {make_batch(batch, 40).source.shape[1] for batch in batches} == {16, 24, 32, 40}


def test_pairs_that_are_too_long_are_counted_aloud(toy_data):
    splits = load_splits(toy_data)
    splits.train.append(splits.train[0]._replace(source="word " * 81))
    with pytest.warns(softgrade.SoftgradeWarning, match="skipped 1 of 79 training pairs"):
        assert len(prepare(softgrade.make_config(**TINY), splits, None).train) == 78


def test_init_goes_on_from_a_models_weights_and_shape(cli, toy_data, toy_run, tmp_path):
    base = ["train", "--init", toy_run, "--data", toy_data, "--max-steps", 1, "--out", tmp_path / "more"]
    refused = cli(*base, "--hidden-size", 7)
    assert (refused.status, "fixes --hidden-size at 32" in refused.err) == (2, True)
    assert cli(*base).status == 0
    assert metrics(tmp_path / "more")[0]["valid_perplexity"] < 1.2
    assert len(load_model(tmp_path / "more").origin) == 2


def test_train_reads_a_config_and_prints_a_command_that_works(cli, toy_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("c.toml").write_text("".join(f"{k} = {json.dumps(v)}\n" for k, v in (TINY | {"max-steps": 99}).items()))
    result = cli("train", "--config", "c.toml", "--data", toy_data, "--loss", "tfidf", "--max-steps", 1)
    assert json.loads(Path("runs/small-tfidf-0/config.json").read_text())["hidden_size"] == 32
    assert [row["step"] for row in metrics(Path("runs/small-tfidf-0"))] == [1]
    printed = shlex.split(result.out.splitlines()[-1])
    assert printed[:3] == ["python", "-m", "softgrade.decode"]
    assert len(cli("decode", *printed[3:]).out.splitlines()) == 3


def test_a_run_folder_is_never_reused_silently(cli, toy_data, toy_run, tmp_path):
    run = shutil.copytree(toy_run, tmp_path / "run")
    same = ["train", *flags(TINY), "--data", toy_data, "--out", run, "--max-steps", 300]
    assert "already trained" in cli(*same).err
    assert "--loss ppmi, not ce" in cli(*same, "--loss", "ce").err
    assert "other data" in cli(*same, "--data", toy_data / "train.jsonl").err
    assert "not a run folder" in cli(*same, "--out", toy_data).err
    with filelock.FileLock(run / ".lock"):
        assert "another run is using" in cli(*same).err
    np.testing.assert_equal(weights(run), weights(toy_run))
