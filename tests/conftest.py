import contextlib
import io
import os
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import jax
import pytest
from hypothesis import settings

import softgrade
from softgrade.cli.commands import main
from softgrade.cli.running import run
from softgrade.corpus.pair_files import write_pairs
from softgrade.leveling import rounds
from softgrade.progress import ignore_progress
from softgrade.verification import loading
from tests.scripted import Scripted, Trusting
from tests.toy_t5 import write_toy_t5
from tests.toys import TINY, graded_pairs

if jax.__version__.startswith("0.10."):  # XLA aborts on a flag that it doesn't know.
    os.environ["XLA_FLAGS"] = os.environ.get("XLA_FLAGS", "") + " --xla_cpu_use_fusion_emitters=false"

# A command that runs inside the tests' process can no longer choose its devices.
os.environ["JAX_NUM_CPU_DEVICES"] = "1"

settings.register_profile("seeded", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("seeded")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(scope="session", autouse=True)
def quick_compiling(tmp_path_factory):
    """Compiling tiny networks is most of the tests' time. Workers and the processes that they start share a cache."""
    own = tmp_path_factory.getbasetemp()
    settings = {
        "jax_compilation_cache_dir": str((own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "compiled"),
        "jax_compilation_cache_max_size": 10**9,  # With a size, JAX locks the folder as it writes.
        "jax_persistent_cache_min_compile_time_secs": 0.2,
        "jax_disable_most_optimizations": True,
    }
    for name, value in settings.items():
        os.environ[name.upper()] = str(value)
        jax.config.update(name, value)


@pytest.fixture(autouse=True)
def small_models(request, monkeypatch, tmp_path_factory):
    """Only slow tests run the shipped T5 and the learned verifier. The others have the BiLSTM and the rules.

    Nor do they have the table of plain words, so that a test's script decides what there is to choose from.
    """
    monkeypatch.delenv("SOFTGRADE_MODEL", raising=False)
    if not request.node.get_closest_marker("slow"):
        monkeypatch.setenv("SOFTGRADE_MODEL", "bilstm")
        monkeypatch.setenv("SOFTGRADE_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))
        monkeypatch.setattr(loading, "VERIFIERS", [loading.VERIFIERS[0], lambda on_progress: Trusting()])
        monkeypatch.setattr(rounds, "plain_swaps", lambda text, kept: [])


@pytest.fixture(autouse=True)
def usual_heap(monkeypatch):
    """A command that is run in the tests' own process must not keep that from ever handing memory back."""
    monkeypatch.setattr("softgrade.cli.process._ONE_LASTING_HEAP", {})


@pytest.fixture
def cli():
    """Runs a command in this process, as the console script would."""

    def call(*arguments, stdin=b""):
        out, err, status = io.StringIO(), io.StringIO(), 0
        piped = mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with piped, contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            try:
                run(lambda: main([str(argument) for argument in arguments]))
            except SystemExit as stop:
                status = stop.code
        return Outcome(status, out.getvalue(), err.getvalue())

    return call


@pytest.fixture(scope="session")
def toy_data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    for split, pairs in graded_pairs().items():
        write_pairs(folder / f"{split}.jsonl", pairs)
    return folder


@pytest.fixture(scope="session")
def toy_run(toy_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "toy"
    softgrade.fit(softgrade.make_config(**TINY, data=toy_data, out=folder, max_steps=300))
    return folder


@pytest.fixture
def fit(toy_data, tmp_path):
    def train(name, weighting=None, table=None, on_progress=ignore_progress, **settings):
        config = softgrade.make_config(**{**TINY, "data": toy_data, "out": tmp_path / name, **settings})
        softgrade.fit(config, weighting, table=table, on_progress=on_progress)
        return tmp_path / name

    return train


@pytest.fixture(scope="session")
def toy_t5(tmp_path_factory):
    return write_toy_t5(tmp_path_factory.mktemp("pretrained"))


@pytest.fixture(scope="session")
def hub_model():
    """Gives a model of the hub, if it is already downloaded."""
    from softgrade.models.t5.pretrained import Pretrained

    def cached(name):
        if Pretrained.named(name).missing():
            pytest.skip(f"needs {name}: python -m tests.fetch_models")
        return Pretrained.named(name)

    return cached


@pytest.fixture(scope="session")
def public_data():
    from data_prep.downloads import cache_folder, public_files

    if not all((cache_folder() / name).exists() for name in public_files()):
        pytest.skip("needs the public corpora in SOFTGRADE_DATA: python -m data_prep --download-only")
    return cache_folder()


@pytest.fixture
def inputs():
    return Path(__file__).parent / "inputs"


@pytest.fixture
def scripted():
    return Scripted
