"""Marian's `s2s`, through `pymarian`, at the same sizes."""

import re
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

import pymarian

from experiments.speed import workload
from experiments.speed.workload import BATCH, SIZES, SOURCE_LENGTH, TARGET_LENGTH, THREADS, Reading, seconds, sentences
from softgrade.cli.process import keep_freed_memory
from softgrade.config import BiLSTMConfig

_QUIET = {"quiet": "", "seed": 1}


def _lines(config: BiLSTMConfig, count: int, length: int) -> list[str]:
    return [" ".join(f"w{number}" for number in row) for row in sentences(config, count, length)]


def _train(config: BiLSTMConfig, steps: int, folder: Path) -> None:
    words = ["</s>", "<unk>", *(f"w{number}" for number in range(2, config.vocabulary_size))]
    (folder / "words.yml").write_text("".join(f'"{word}": {number}\n' for number, word in enumerate(words)))
    for name, length in (("source", SOURCE_LENGTH), ("target", TARGET_LENGTH)):
        (folder / name).write_text("\n".join(_lines(config, BATCH * (steps + 1), length)) + "\n")
    settings: dict[str, Any] = {
        "type": "s2s",
        "dim_emb": config.embedding_size,
        "dim_rnn": config.hidden_size,
        "enc_cell": "lstm",
        "dec_cell": "lstm",
        "enc_depth": config.layers,
        "dec_depth": config.layers,
        "tied_embeddings_all": "",
        "dropout_rnn": config.dropout,
        "dropout_src": config.embedding_dropout,
        "dropout_trg": config.embedding_dropout,
        "clip_norm": config.clip_norm,
        "learn_rate": 1e-9,  # So that the model stays as random as ours, and never ends an output.
        "mini_batch": BATCH,
        "cpu_threads": THREADS,
        "sync_sgd": "",
        "after": f"{steps}u",
        "disp_freq": 1,
        "log": folder / "log",
        "model": folder / "model.npz",
        "vocabs": [folder / "words.yml"] * 2,
        "train_sets": [folder / "source", folder / "target"],
    }
    pymarian.Trainer(**settings, **_QUIET).train()


def train(size: str, steps: int) -> Reading:
    """From Marian's own log, without its first two steps."""
    keep_freed_memory(SIZES[size])
    with tempfile.TemporaryDirectory() as folder:
        _train(SIZES[size], steps + 2, Path(folder))
        rates = [float(rate) for rate in re.findall(r"([\d.]+) words/s", Path(folder, "log").read_text())][2:]
    return {"rate": 1 / mean(1 / rate for rate in rates)}


def write_model(size: str, folder: str) -> Reading:
    _train(SIZES[size], 1, Path(folder))
    return {}


def decode(size: str, folder: str) -> Reading:
    translator = pymarian.Translator(
        models=f"{folder}/model.npz",
        vocabs=[f"{folder}/words.yml"] * 2,
        beam_size=workload.BEAM,
        max_length_factor=(TARGET_LENGTH - 0.5) / SOURCE_LENGTH,
        mini_batch=32,
        maxi_batch=100,
        cpu_threads=THREADS,
        **_QUIET,
    )
    lines, outputs = _lines(SIZES[size], workload.SENTENCES[size], SOURCE_LENGTH), list[str]()
    translator.translate(lines[:4])
    rate = len(lines) / seconds(lambda: outputs.extend(translator.translate(lines)))
    return {"rate": rate, "length": mean(len(output.split()) for output in outputs)}
