"""What a caller of `fit` controls: progress, stopping, the weighting and the table."""

import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import jax.numpy as jnp
import numpy as np
import pytest

import softgrade
from softgrade.models.folder import load_model
from softgrade.progress import Cancelled
from softgrade.training.own_table import table_for
from softgrade.training.trainer import Trainer
from tests.toys import TINY, flags, metrics, weights


def test_the_library_reports_but_neither_prints_nor_takes_over_signals(fit, capfd):
    def handlers():
        return signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)

    before, reports = handlers(), []
    fit("run", max_steps=3, on_progress=lambda progress: reports.append((progress, handlers())))
    assert capfd.readouterr() == ("", "")
    assert {seen for _, seen in reports} == {before}
    assert {(progress.done, progress.total) for progress, _ in reports} == {(0, 3), (1, 3), (2, 3), (3, 3)}
    first_words = [progress.message.split()[0] for progress, _ in reports if progress.message]
    assert first_words == ["Training", "Compiling", "Compiling", "step", "Stopped:"]


@pytest.mark.parametrize("stop", [Cancelled, KeyboardInterrupt])
def test_a_stopped_run_is_saved_and_goes_on_as_an_unbroken_one(fit, monkeypatch, tmp_path, stop):
    update = Trainer.update

    def with_ctrl_c_in_the_middle(trainer, group):
        if trainer.standing.step == 3:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            time.sleep(0.05)
        update(trainer, group)

    def cancel_at_four(progress):
        if stop is Cancelled and progress.done == 4:
            raise Cancelled

    with monkeypatch.context() as patch, pytest.raises(stop):
        if stop is KeyboardInterrupt:
            patch.setattr(Trainer, "update", with_ctrl_c_in_the_middle)
        fit("stopped", max_steps=7, on_progress=cancel_at_four)
    assert load_model(tmp_path / "stopped").grades == (2, 5, 8)
    assert [path.name for path in (tmp_path / "stopped" / "checkpoints").iterdir()] == ["4"]
    stopped, unbroken = fit("stopped", max_steps=7), fit("unbroken", max_steps=7)
    np.testing.assert_equal(weights(stopped), weights(unbroken))
    assert metrics(stopped)[0]["train_loss"] == metrics(unbroken)[0]["train_loss"]


def test_the_command_says_in_a_pipe_that_it_compiles_and_ctrl_c_does_not_wait_for_that(toy_data, tmp_path):
    script = (
        "import signal, time; from softgrade.training.compiling import CompiledStep;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "CompiledStep.compile = lambda *_: time.sleep(10_000);"
        "from softgrade.cli.commands import run_command; run_command('train')"
    )
    command = [sys.executable, "-c", script, *flags(TINY | {"data": toy_data, "out": tmp_path})]
    with subprocess.Popen(command, cwd=Path(__file__).parents[1], stderr=subprocess.PIPE, text=True) as process:
        try:
            next(line for line in process.stderr if line.startswith("Compiling"))
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("weighting", "message"),
    [
        (lambda table, batch: jnp.ones(batch.target.shape[1]), "the shape of batch.target"),
        (lambda table, batch: table[batch.target], "the shape of batch.target"),
        (lambda table, batch: None, "not a NoneType"),
        (lambda table, batch: -jnp.ones(batch.target.shape), "negative or not finite"),
        (lambda table, batch: jnp.full(batch.target.shape, jnp.inf), "negative or not finite"),
        (lambda table, batch: jnp.full(batch.target.shape, jnp.nan), "negative or not finite"),
    ],
)
def test_a_faulty_weighting_is_refused(fit, weighting, message):
    with pytest.raises(softgrade.SoftgradeError, match=message):
        fit("run", weighting, max_steps=1)


def test_a_negative_weight_in_a_later_batch_is_refused_before_anything_is_saved(fit, tmp_path):
    def negative_in_the_short_batch(table, batch):
        return jnp.full(batch.target.shape, jnp.where(batch.target_mask[-1].any(), 1.0, -1.0))

    with pytest.raises(softgrade.SoftgradeError, match="negative or not finite, at step [2-8]"):
        fit("run", negative_in_the_short_batch, max_steps=8, seed=1)
    assert not (tmp_path / "run" / "model").exists()


def test_a_word_list_raises_a_words_weight_from_its_grade_up(toy_run):
    model = load_model(toy_run).model
    with pytest.warns(softgrade.SoftgradeWarning, match="1 of the table's 4 words"):
        table = np.array(table_for(model, {"big": 1, "huge": "5th", "dog": {8: 0.5}, "zebra": 3}, strength=2))
    (big,), (huge,), (dog,) = map(model.tokenize, ("big", "huge", "dog"))
    assert table[np.ix_([big, huge, dog], [2, 5, 8])].tolist() == [[3, 3, 3], [1, 3, 3], [1, 1, 0.5]]
    assert (np.delete(table, [big, huge, dog], axis=0) == 1).all()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (np.ones((5, 11)), "must have the shape"),
        ({"big": {2: -1}}, "'big'.*finite and not negative"),
        ({"big": 40}, "'big'"),
        ({2: ["big"]}, "keys must be words"),
        ({}, "no word"),
        ("words.csv", "a table is an array"),
    ],
)
def test_a_faulty_table_is_refused(toy_run, table, message):
    with pytest.raises(softgrade.SoftgradeError, match=message):
        table_for(load_model(toy_run).model, table, strength=1)


def test_ones_own_table_reaches_the_loss_and_cannot_change_within_a_run(fit):
    plain = fit("plain", max_steps=1, loss="ce")
    threes = np.full((load_model(plain).model.vocabulary_size, 13), 3.0)
    tripled = fit("own", max_steps=1, table=threes)
    assert metrics(tripled)[0]["train_loss"] == pytest.approx(3 * metrics(plain)[0]["train_loss"])
    with pytest.raises(softgrade.SoftgradeError, match="holds a run with the weighting .* table"):
        fit("own", max_steps=2, table={"big": 2})
