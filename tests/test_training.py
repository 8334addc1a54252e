import json
import re
import shlex
import shutil
from pathlib import Path

import filelock
import jax.numpy as jnp
import numpy as np
import pytest
from tensorboardX.proto.event_pb2 import Event

import softgrade
from softgrade.corpus.batches import Example, Widths, make_batch
from softgrade.corpus.splits import load_splits
from softgrade.models.folder import load_model
from softgrade.training.preparation import prepare
from softgrade.training.trainer import Trainer
from tests.toys import SIZE_WORDS, TINY, flags, graded_pairs, metrics, weights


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
    batch = make_batch(examples, len(pairs), Widths(9, 9))
    perplexity = np.exp(-np.asarray(model.log_probs(trained.params, batch))[batch.target_mask].mean())
    assert min(row["valid_perplexity"] for row in metrics(toy_run)) == pytest.approx(perplexity, rel=1e-5)


def test_resuming_gives_the_weights_of_an_unbroken_run(fit):
    unbroken = fit("unbroken", max_steps=12)  # Past the end of the first epoch.
    fit("resumed", max_steps=3)
    resumed = fit("resumed", max_steps=12)
    np.testing.assert_equal(weights(resumed), weights(unbroken))
    assert [row["step"] for row in metrics(resumed)] == [3, 12]


def test_the_loss_and_the_weighting_reach_the_step(fit):
    def first_loss(name, **settings):
        return metrics(fit(name, max_steps=1, **settings))[0]["train_loss"]

    plain = first_loss("ce", loss="ce")
    assert first_loss("ppmi") > 1.05 * plain
    assert first_loss("own", weighting=lambda table, batch: jnp.full(batch.target.shape, 3.0)) == pytest.approx(
        3 * plain
    )


def test_bfloat16_learns_nearly_the_same_and_stores_float32(fit):
    exact, quick = (fit(precision, max_steps=9, precision=precision) for precision in ("float32", "bfloat16"))
    assert 0 < abs(metrics(quick)[0]["train_loss"] / metrics(exact)[0]["train_loss"] - 1) < 0.01
    assert {array.dtype.name for array in weights(quick).values()} == {"float32"}


def test_early_stopping_keeps_the_best_model(fit, monkeypatch):
    best_at_two = weights(fit("short", max_steps=2))
    perplexities = iter([9.0, 5.0, 6.0, 5.0, 1.0])
    monkeypatch.setattr(Trainer, "_perplexity", lambda trainer: next(perplexities))
    run = fit("early", validate_every=1, patience=2)
    assert [row["best"] for row in metrics(run)] == [True, True, False, False]
    np.testing.assert_equal(weights(run), best_at_two)


def test_pairs_that_are_too_long_are_counted_aloud(toy_data):
    splits = load_splits(toy_data)
    splits.train.append(splits.train[0]._replace(source="word " * 81))
    with pytest.warns(softgrade.SoftgradeWarning, match="skipped 1 of 79 training pairs"):
        assert len(prepare(softgrade.make_config(**TINY), splits, None).train) == 78


def test_a_corpus_that_would_be_learnt_by_heart_before_validation_gets_a_warning(fit):
    pairs = len(graded_pairs()["train"])
    with pytest.warns(softgrade.SoftgradeWarning, match="after 25 epochs.* --validate-every 5$"):
        fit("few", batch_size=pairs, max_steps=25)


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


def test_the_printed_command_gives_the_printed_sample(cli, toy_data, toy_run, tmp_path):
    out = cli("train", *flags(TINY), "--data", toy_data, "--init", toy_run, "--out", tmp_path, "--max-steps", 1).out
    decoded = cli("decode", *shlex.split(out.splitlines()[-1])[3:]).out
    shown = re.findall(r"^Grade (\d+) +(.+)", out, re.MULTILINE)
    assert len(shown) == 3
    assert re.findall(r"^Grade (\d+): (.+)", decoded, re.MULTILINE) == shown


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


def test_the_small_preset_can_take_the_grade_as_a_token_only_and_have_no_copy_gate(cli, toy_data, toy_run, tmp_path):
    settings = TINY | {"data": toy_data, "out": tmp_path, "max_steps": 1}
    assert cli("train", *flags(settings), "--no-grade-every-step", "--no-copy-gate").status == 0
    shape = load_model(tmp_path).model.config
    assert (shape.grade_token, shape.grade_every_step, shape.copy_gate) == (True, False, False)
    assert weights(tmp_path).keys() < weights(toy_run).keys()


def test_each_model_has_only_its_own_settings():
    assert not hasattr(softgrade.make_config("t5"), "hidden_size")
    assert not hasattr(softgrade.make_config("small"), "lora_rank")
    with pytest.raises(softgrade.SoftgradeError, match="--hidden-size does not apply to --preset t5"):
        softgrade.make_config("t5", hidden_size=7)


def test_tensorboard_has_what_the_metrics_have_after_a_resumed_run(fit):
    fit("run", max_steps=3)
    run = fit("run", max_steps=6)
    (events,) = (run / "tensorboard").iterdir()
    data, found = events.read_bytes(), []
    while data:  # A record is its length in 8 bytes, a checksum in 4, the event, and another checksum.
        length = int.from_bytes(data[:8], "little")
        event, data = Event.FromString(data[12 : 12 + length]), data[16 + length :]
        found += [(event.step, value.simple_value) for value in event.summary.value if value.tag == "valid_perplexity"]
    assert found == [(row["step"], pytest.approx(row["valid_perplexity"])) for row in metrics(run)]
    assert len(found) == 2
