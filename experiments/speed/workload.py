"""The sizes and the random sentences that every system is given."""

import os
from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from softgrade.config import BiLSTMConfig, make_config

BATCH, SOURCE_LENGTH, TARGET_LENGTH = 64, 28, 20  # The lengths count the end token.
SENTENCES, BEAM = {"paper": 256, "small": 1000}, 5
THREADS = len(os.sched_getaffinity(0))  # XLA uses them all, so the peers do too.
_FIRST_WORD = 300  # Past every system's special tokens.

# Marian has no copy gate, gives the grade only as a token, and makes attention as wide as the context.
_AS_MARIAN: dict[str, Any] = {"copy_gate": False, "grade_every_step": False, "attention_size": 512, "average_decay": 0}
SIZES = {"paper": make_config("paper", vocabulary_size=16_000), "small": make_config("small", **_AS_MARIAN)}

Reading = dict[str, float]


def sentences(config: BiLSTMConfig, count: int, length: int) -> NDArray[np.int32]:
    """Word ids, one short of `length`, to leave room for the end token."""
    return np.random.default_rng(length).integers(_FIRST_WORD, config.vocabulary_size, (count, length - 1), np.int32)


def seconds(action: Callable[[], object]) -> float:
    started = perf_counter()
    action()
    return perf_counter() - started


def time_steps(step: Callable[[], object], wait: Callable[[], object], steps: int, batch: int = BATCH) -> Reading:
    """Target words a second, after two steps that are not counted. `wait` returns once the device is idle."""

    def take(count: int) -> None:
        for _ in range(count):
            step()
        wait()

    take(2)
    return {"rate": steps * batch * TARGET_LENGTH / seconds(lambda: take(steps))}


def training_operations(config: BiLSTMConfig) -> float:
    """In the weight matrices' products, for one target word: two for each multiplication, once forward, twice back."""
    embedding, hidden, attention = config.embedding_size, config.hidden_size, config.attention_size
    stack = 4 * hidden * (embedding + hidden) + (config.layers - 1) * 8 * hidden**2
    for_source = 2 * stack + 2 * hidden * attention
    output = (embedding + 3 * hidden + config.vocabulary_size) * embedding
    for_target = stack + 12 * hidden**2 + hidden * attention + output
    return 6 * (for_source * SOURCE_LENGTH / TARGET_LENGTH + for_target)
