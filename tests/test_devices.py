"""Several devices and several processes against one. A process's devices are fixed, so these start their own."""

import json
import os
import platform
import signal
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import softgrade
from softgrade.cli.process import _is_small
from softgrade.models.stored import BUNDLED
from tests.toys import TINY, flags, graded_pairs, metrics, weights


def start(*arguments, devices):
    environment = os.environ | {"JAX_NUM_CPU_DEVICES": str(devices), "JAX_PLATFORMS": "cpu"}
    if devices is None:
        del environment["JAX_NUM_CPU_DEVICES"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)], env=environment, cwd=Path(__file__).parents[1], **pipes
    )


def finish(process, status=0):
    try:
        out, err = process.communicate(timeout=400)
    finally:
        process.kill()
    assert process.returncode == status, err
    return out, err


def two_processes(settings):
    with socket.create_server(("127.0.0.1", 0)) as free:
        launch = ["--coordinator", f"127.0.0.1:{free.getsockname()[1]}", "--processes", 2]
    return [start("-m", "softgrade.train", *flags(settings), *launch, "--process-id", n, devices=2) for n in (0, 1)]


def assert_same_run(run, expected):
    for name, array in weights(expected).items():
        np.testing.assert_allclose(weights(run)[name], array, atol=2e-4, err_msg=name)
    for row, wanted in zip(metrics(run), metrics(expected), strict=True):
        assert row == pytest.approx(wanted | {"seconds": row["seconds"]}, rel=1e-4)


def test_four_devices_train_as_one_does_and_one_resumes_their_run(fit, toy_data, tmp_path):
    # Ten rows don't divide by four, so the last device has one. In the epoch's last batch it has none.
    settings = TINY | {"data": toy_data, "out": tmp_path / "four", "max_steps": 9, "validate_every": 3}
    assert "4 × cpu" in finish(start("-m", "softgrade.train", *flags(settings), devices=4))[1]
    assert_same_run(*(fit(name, max_steps=12, validate_every=3) for name in ("four", "one")))


@pytest.mark.skipif(sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_the_command_shares_a_small_networks_batch_between_two_devices(fit, toy_data, tmp_path):
    settings = TINY | {"data": toy_data, "out": tmp_path / "two", "max_steps": 3}
    assert "2 × cpu" in finish(start("-m", "softgrade.train", *flags(settings), devices=None))[1]
    assert_same_run(tmp_path / "two", fit("one", max_steps=3))


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")
@pytest.mark.parametrize(("preset", "is_kept"), [("small", True), ("paper", False)])
def test_only_a_small_networks_process_keeps_the_memory_that_a_thread_frees(preset, is_kept):
    script = f"""
import os, threading
from softgrade.cli.process import keep_freed_memory
from softgrade.config import make_config

keep_freed_memory(make_config("{preset}"))
thread = threading.Thread(target=lambda: b"x" * 200_000_000)
thread.start()
thread.join()
print(int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGE_SIZE"))
"""
    resident = int(finish(start("-c", script, devices=1))[0])
    assert (resident > 200_000_000) == is_kept


def test_a_run_that_starts_from_a_stored_model_is_as_wide_as_that(tmp_path):
    description = json.loads((BUNDLED["bilstm"] / "model.json").read_text())
    description["config"]["hidden_size"] = 1024
    (tmp_path / "model.json").write_text(json.dumps(description))
    assert _is_small(softgrade.make_config(init="bilstm"))
    assert not _is_small(softgrade.make_config(init=tmp_path))


def test_four_devices_each_pack_their_own_share_of_a_t5_batch(toy_t5, toy_data, tmp_path):
    settings = {"preset": "t5", "base": toy_t5, "data": toy_data, "lora_rank": 2, "batch_size": 10, "max_steps": 3}
    finish(start("-m", "softgrade.train", *flags(settings), "--out", tmp_path / "four", devices=4))
    softgrade.fit(softgrade.make_config(**settings, out=tmp_path / "one"))
    assert_same_run(tmp_path / "four", tmp_path / "one")


def test_two_processes_train_as_one_does(fit, toy_data, tmp_path):
    settings = TINY | {"data": toy_data, "out": tmp_path / "two", "validate_every": 3}
    fit("two", max_steps=3, validate_every=3)  # So they also restore a checkpoint together.
    (out, err), (second_out, second_err) = map(finish, two_processes(settings | {"max_steps": 12}))
    assert "4 × cpu in 2 processes" in err
    assert "Resuming" in err
    assert "Use the model" in out
    assert "Use the model" not in second_out
    assert "validation perplexity" not in second_err
    assert [path.name for path in (tmp_path / "two" / "checkpoints").iterdir()] == ["12"]
    assert_same_run(tmp_path / "two", fit("one", max_steps=12, validate_every=3))


def test_interrupting_one_process_saves_and_stops_both(toy_data, tmp_path):
    first, second = two_processes(TINY | {"data": toy_data, "out": tmp_path, "patience": 10**6})
    next(line for line in first.stderr if "validation perplexity" in line)
    second.send_signal(signal.SIGINT)
    assert "Saved at step" in finish(first, status=130)[1]
    finish(second, status=130)


def test_four_devices_decode_as_one_does(toy_run):
    sources = sorted({pair.source for pair in graded_pairs()["train"]})[:7]
    command = ["-m", "softgrade.decode", "--model", toy_run, "--raw", "--format", "jsonl", " ".join(sources)]
    four = [json.loads(line) for line in finish(start(*command, devices=4))[0].splitlines()]
    one = softgrade.load(toy_run).rewrite(sources, [2, 5, 8], raw=True)
    assert [row["output"] for row in four] == [record.output for record in one]
    assert [row["score"] for row in four] == pytest.approx([record.score for record in one], abs=1e-4)


def test_the_manuals_pmap_example_gives_one_devices_update():
    manual = (Path(__file__).parents[1] / "docs" / "researchers" / "devices.md").read_text(encoding="utf-8")
    example = manual.split("```python\n")[1].split("```")[0]
    comparison = """
import numpy as np
assert jax.local_device_count() == 4 and len(set(shards.target_mask.sum((1, 2)).tolist())) > 1
expected = jax.jit(step)(state, frozen, task.table, batch)
for one, each in zip(jax.tree.leaves(expected), jax.tree.leaves((states, totals)), strict=True):
    np.testing.assert_allclose(each, np.broadcast_to(one, each.shape), rtol=1e-4, atol=1e-6)
"""
    finish(start("-c", example + comparison, devices=4))
