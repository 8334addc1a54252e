"""`train --preset t5` and what it stores, on a toy base."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import softgrade
from softgrade.corpus.pair_files import write_pairs
from tests.toys import SIZE_WORDS, flags, graded_pairs, metrics, weights

SETTINGS = {"lora_rank": 8, "batch_size": 26, "learning_rate": 0.01, "dropout": 0.0, "validate_every": 400, "beam": 2}


@pytest.fixture(scope="module")
def adapter(toy_t5, tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapter")
    for split, pairs in graded_pairs().items():
        shorter = [pair._replace(target=pair.source.replace("colossal ", ""), condense=True) for pair in pairs[::3]]
        write_pairs(folder / f"{split}.jsonl", pairs + shorter)
    config = softgrade.make_config("t5", **SETTINGS, base=toy_t5, data=folder, out=folder / "run", max_steps=400)
    softgrade.fit(config)
    return folder / "run"


def test_an_adapter_learns_the_grade_and_the_shorter_style(adapter, cli):
    # In JAX, as it was trained. Rounding to int8 can change what so small a network writes.
    decode = ["decode", "--model", adapter, "--engine", "jax", "--raw", "The colossal dog ran."]
    assert cli(*decode).out.splitlines() == [f"Grade {n}: The {word} dog ran." for n, word in SIZE_WORDS.items()]
    assert cli(*decode, "--grades", 2, "--condense").out == "The dog ran.\n"


def test_only_the_adapter_is_stored_and_it_names_its_base(adapter, toy_t5):
    assert {name.split("/")[0] for name in weights(adapter)} == {"lora"}
    assert json.loads((adapter / "model" / "model.json").read_text())["config"]["base"] == str(toy_t5)


def test_init_adapts_an_adapter(adapter, toy_data, cli, tmp_path):
    more = ["train", "--init", adapter, "--data", toy_data / "train.jsonl", "--max-steps", 1, "--out", tmp_path]
    assert "needs --preset t5" in cli(*more).err
    assert cli(*more, "--preset", "t5").status == 0
    assert metrics(tmp_path)[0]["valid_perplexity"] < 1.2
    assert softgrade.load(tmp_path, engine="jax").simplify("The colossal dog ran.", 2, condense=True) == "The dog ran."


def test_rank_zero_trains_and_stores_every_weight(toy_t5, toy_data, cli, tmp_path):
    settings = {"preset": "t5", "base": toy_t5, "lora_rank": 0, "data": toy_data, "out": tmp_path, "max_steps": 20}
    assert cli("train", *flags(settings), "--validate-every", 10, "--learning-rate", 0.01).status == 0
    earlier, later = metrics(tmp_path)
    assert later["valid_perplexity"] < 0.5 * earlier["valid_perplexity"]
    assert "base/embedding" in weights(tmp_path)


def test_the_bilstm_refuses_to_condense(cli):
    assert "use --model t5-large or t5" in cli("decode", "--condense", "A dog ran.").err


def test_with_no_network_and_no_cache_one_line_says_what_to_do(tmp_path):
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "SOFTGRADE_CACHE": str(tmp_path)}
    command = [sys.executable, "-m", "softgrade.decode", "--model", "t5", "A dog ran."]
    result = subprocess.run(command, env=environment, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    *announcement, line = result.stderr.splitlines()
    assert len(announcement) <= 1  # Of the download that is then tried.
    assert result.returncode == 2
    assert "google/flan-t5-base" in line
    assert "run this again with a connection" in line
