"""softgrade's own training step and search, on the workload."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import median

import jax
import jax.numpy as jnp

from experiments.speed import workload
from experiments.speed.workload import BATCH, SIZES, SOURCE_LENGTH, TARGET_LENGTH, Reading, seconds, sentences
from softgrade.cli.process import halve_a_small_networks_batch, keep_freed_memory
from softgrade.config import BiLSTMConfig
from softgrade.corpus.batches import Epochs, Example
from softgrade.devices import Devices
from softgrade.engines.jax_engine import JaxEngine
from softgrade.engines.protocol import Request
from softgrade.lexical.counts import COLUMNS, WordCounts
from softgrade.lexical.loss import Weighting, gather_weights
from softgrade.models.bilstm.model import BiLSTM
from softgrade.models.folder import TrainedModel
from softgrade.models.precision import in_precision, matmul
from softgrade.text.vocabulary import END, learn_vocabulary
from softgrade.training.compiling import CompiledStep
from softgrade.training.step import start_state, train_step


class _FixedLength(BiLSTM):
    """It never ends an output, so each is as long as the limit."""

    banned_ids = (*BiLSTM.banned_ids, END)

    def output_limit(self, tokens: int) -> int:
        return TARGET_LENGTH


def _model(config: BiLSTMConfig) -> BiLSTM:
    words = " ".join(f"w{number}" for number in range(config.vocabulary_size))
    return _FixedLength(config.model, learn_vocabulary("words", [words], config.vocabulary_size))


def _stepper(config: BiLSTMConfig, weighting: Weighting) -> tuple[Callable[[], None], Callable[[], object]]:
    """Functions that take a step as the training loop does, and that wait for it."""
    model, devices = _model(config), Devices(jax.devices())
    sides = (sentences(config, config.batch_size, length).tolist() for length in (SOURCE_LENGTH, TARGET_LENGTH))
    (group,) = Epochs([Example([*a, END], [*b, END], 4) for a, b in zip(*sides, strict=True)], config.batch_size).one()
    table = 1 + jax.random.uniform(jax.random.key(0), (model.vocabulary_size, COLUMNS))
    state, table = devices.replicate((start_state(config, model.init(jax.random.key(0))), table))
    pure = partial(train_step, model=model, config=config, weighting=weighting)
    compiled = CompiledStep(pure, (state, {}, table), devices, config.batch_size, updates_first=True)

    def step() -> None:
        nonlocal state
        state, _ = compiled(state, {}, table, group=group)

    return step, lambda: jax.block_until_ready(state)


def _one_step(step: Callable[[], object], wait: Callable[[], object]) -> float:
    return seconds(lambda: (step(), wait()))


def train(size: str, steps: int, precision: str = "float32", batch: int = BATCH) -> Reading:
    # As `softgrade train` does.
    keep_freed_memory(SIZES[size])
    halve_a_small_networks_batch(SIZES[size])
    step, wait = _stepper(replace(SIZES[size], precision=precision, batch_size=batch), gather_weights)
    wait()
    first = _one_step(step, wait)
    reading = workload.time_steps(step, wait, steps, batch)
    return reading | {"compile": first - batch * TARGET_LENGTH / reading["rate"]}


def weighting_cost(size: str, steps: int) -> Reading:
    """A weighted step's time over a plain one's. The two take turns in one process."""
    steppers = [_stepper(SIZES[size], f) for f in (gather_weights, lambda _, batch: jnp.ones(batch.target.shape))]
    times = [[_one_step(*stepper) for stepper in steppers] for _ in range(steps + 1)]
    return {"ratio": median(weighted / plain for weighted, plain in times[1:])}


def decode(size: str, precision: str = "float32") -> Reading:
    config = replace(SIZES[size], grade_token=False)
    model = _model(config)
    params = in_precision(model.init(jax.random.key(0)), precision)
    untrained = TrainedModel(
        model=model,
        params=params,
        word_counts=WordCounts({}),
        grades=(4,),
        origin=(),
        loss="",
        beam=workload.BEAM,
        length_normalization=1.0,
    )
    engine = JaxEngine(untrained)
    texts = map(model.detokenize, sentences(config, workload.SENTENCES[size], SOURCE_LENGTH).tolist())
    requests = [Request(text=text, grade=4, beam=workload.BEAM, patient=True) for text in texts]
    lengths: list[int] = []

    def search() -> None:
        lengths[:] = [len(best.text.split()) for (best,) in engine.generate(requests)]

    first, later = seconds(search), seconds(search)  # The first compiles every shape that the second is timed on.
    return {"rate": len(requests) / later, "compile": first - later, "length": sum(lengths) / len(lengths)}


def peak() -> Reading:
    """Operations a second in a float32 product of two matrices of 2048 × 2048, at best."""
    product, matrix = jax.jit(matmul), jax.random.normal(jax.random.key(0), (2048, 2048))
    return {"rate": 2 * 2048**3 / min(seconds(lambda: product(matrix, matrix).block_until_ready()) for _ in range(30))}
