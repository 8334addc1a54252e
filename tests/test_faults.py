"""Crashes, full disks, broken downloads and unwritable folders."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import jax
import numpy as np
import pytest

import softgrade
from softgrade.leveling.options import Option
from softgrade.models.t5.pretrained import Pretrained
from softgrade.training.trainer import Trainer
from tests.toys import TINY, flags, metrics, weights

ROOT = Path(__file__).parents[1]
MODEL = ROOT / "tests" / "format_1" / "run"


@contextmanager
def files_of_at_most(size):
    """Writing fails part of the way, as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_run_killed_again_and_again_ends_as_an_unbroken_one(fit, toy_data, tmp_path):
    kills = int(os.environ.get("SOFTGRADE_KILLS", 4))  # Each costs a restart of several seconds.
    settings = {"max_steps": (steps := 3 * kills + 30), "validate_every": 3, "patience": 99}
    unbroken, killed = fit("unbroken", **settings), tmp_path / "killed"
    arguments = [json.dumps(TINY | settings | {"data": str(toy_data), "out": str(killed)}), str(kills)]
    result = subprocess.run(
        [sys.executable, "-m", "tests.killing", *arguments], cwd=ROOT, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    outcomes = json.loads(result.stdout)
    assert [outcome["status"] for outcome in outcomes] == [-signal.SIGKILL] * kills + [0], result.stderr
    assert any(outcome["during_a_save"] for outcome in outcomes)
    np.testing.assert_equal(weights(killed), weights(unbroken))
    assert [row | {"seconds": 0} for row in metrics(killed)] == [row | {"seconds": 0} for row in metrics(unbroken)]
    assert [path.name for path in (killed / "checkpoints").iterdir()] == [str(steps)]
    assert list(killed.rglob("*.draft")) == []


def test_sigterm_saves_and_exits(toy_data, tmp_path):
    settings = TINY | {"data": toy_data, "out": tmp_path, "patience": 10**6}
    command = [sys.executable, "-m", "softgrade.train", *flags(settings)]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "validation perplexity" in line)
        process.terminate()
        last = process.stderr.read().splitlines()[-1]
    (checkpoint,) = (tmp_path / "checkpoints").iterdir()
    assert last == f"Saved at step {int(checkpoint.name):,}. The same command resumes."
    assert process.returncode == -signal.SIGTERM


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # Orbax abandons its other writes.
@pytest.mark.parametrize("message", ["cannot write .*weights.safetensors", "cannot save a checkpoint"])
def test_a_full_disk_stops_the_run_and_it_resumes_later(fit, monkeypatch, tmp_path, message):
    from softgrade.training.checkpoints import Checkpoints

    owner, name = (Checkpoints, "save") if "checkpoint" in message else (Trainer, "save")
    good, save = weights(fit("run", max_steps=3)), getattr(owner, name)
    with monkeypatch.context() as patch, pytest.raises(softgrade.SoftgradeError, match=f"{message}.*: File too large"):
        patch.setattr(owner, name, files_of_at_most(20_000)(save))
        fit("run", max_steps=6)
    assert softgrade.load(tmp_path / "run").grades == (2, 5, 8)
    if owner is Trainer:
        np.testing.assert_equal(weights(tmp_path / "run"), good)
    assert [row["step"] for row in metrics(fit("run", max_steps=6))] == [3, 6]


def test_a_loss_that_is_not_finite_stops_the_run_and_spares_the_last_good_model(fit, monkeypatch):
    run = fit("run", max_steps=3)
    good, update = weights(run), Trainer.update

    def spoilt(trainer, group):
        trainer._state = trainer._state._replace(params=jax.tree.map(lambda a: a * np.nan, trainer._state.params))
        update(trainer, group)

    monkeypatch.setattr(Trainer, "update", spoilt)
    with pytest.raises(softgrade.SoftgradeError, match="nan at step 4.*the best model so far"):
        fit("run", max_steps=9)
    np.testing.assert_equal(weights(run), good)


def test_an_edited_weighting_of_the_same_name_is_refused(fit):
    fit("run", lambda table, batch: table[batch.target, batch.grade[:, None]], max_steps=1)
    with pytest.raises(softgrade.SoftgradeError, match="other weights"):
        fit("run", lambda table, batch: table[batch.target, batch.grade[:, None]] ** 2, max_steps=1)


def test_no_output_is_replaced_unless_all_can_be(tmp_path):
    leveled = softgrade.load(MODEL).level("The colossal dog ran.", [2, 8])
    leveled.write(0, 8, Option("The dog ran. " * 5_000))
    (tmp_path / "grade-2.txt").write_text("earlier")
    with files_of_at_most(50_000), pytest.raises(softgrade.SoftgradeError, match="cannot write .*grade-8.txt"):
        leveled.save(tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"grade-2.txt": "earlier"}


def test_a_closed_pipe_and_a_home_that_cannot_be_written_end_quietly(tmp_path):
    (home := tmp_path / "home").write_text("Nothing can be made under a file, even by root.")
    environment = {name: value for name, value in os.environ.items() if "CACHE" not in name} | {"HOME": str(home)}
    command = [sys.executable, "-m", "softgrade.decode", "--model", MODEL, "--lines", "--raw", "--format", "jsonl"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=ROOT, env=environment, text=True, **pipes) as process:
        process.stdin.write("The colossal dog ran.\n" * 2000)
        process.stdin.close()
        assert json.loads(process.stdout.readline())["output"] == "The big dog ran."
        process.stdout.close()
        assert process.stderr.read() == ""
    assert process.returncode in (0, 141)  # Unbuffered, Python takes a short write for a whole one.


def test_a_truncated_base_is_named(toy_t5, tmp_path):
    path = shutil.copytree(toy_t5, tmp_path / "base") / "model.safetensors"
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(softgrade.SoftgradeError, match="base/model.safetensors is damaged or incomplete"):
        Pretrained.named(str(path.parent)).weights()
