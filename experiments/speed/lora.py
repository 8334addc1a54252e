"""softgrade's training step for a T5 adapter, on pairs drawn from the starter corpus. `peft.py` gets the same pairs."""

import random
from functools import partial

from experiments.speed.workload import Reading, seconds
from softgrade.config import make_config
from softgrade.corpus.batches import Example
from softgrade.corpus.starter import starter_pairs
from softgrade.models.t5.pretrained import Pretrained
from softgrade.models.t5.text import T5Text

BASE, RANK, BATCH, STEPS = "google/flan-t5-base", 16, 12, 8


def examples(base: str, steps: int) -> list[Example]:
    """Enough pairs for so many steps, as ids, in a random order."""
    text = T5Text(pretrained=Pretrained.named(base), max_length=128, grade_token=True)
    return [
        Example(
            text.source_ids(text.tokenize(pair.source), pair.grade),
            [*text.tokenize(pair.target, pair.source), text.end_id],
            pair.grade,
        )
        for pair in random.Random(0).sample(starter_pairs("train"), steps * BATCH)
    ]


def ours(precision: str, base: str = BASE, steps: int = STEPS) -> Reading:
    """Pairs a second, once every shape is compiled."""
    import jax  # Here, so that the peer's process does not pay for it.

    from softgrade.corpus.even_batches import EvenEpochs
    from softgrade.devices import Devices
    from softgrade.lexical.counts import COLUMNS
    from softgrade.lexical.loss import gather_weights
    from softgrade.models.precision import in_precision
    from softgrade.models.t5.model import T5
    from softgrade.training.compiling import CompiledStep
    from softgrade.training.step import start_state, train_step

    config = make_config("t5", precision=precision, batch_size=BATCH, dropout=0.0, average_decay=0.0)
    model = T5(pretrained=Pretrained.named(base), lora_rank=RANK, max_length=128, grade_token=True)
    devices = Devices(jax.devices()[:1])
    adapter, frozen = model.partition(model.start_of_training(jax.random.key(0)))
    frozen = devices.replicate(in_precision(frozen, precision))
    state, table = devices.replicate((start_state(config, adapter), jax.numpy.ones((model.vocabulary_size, COLUMNS))))
    pure = partial(train_step, model=model, config=config, weighting=gather_weights)
    step = CompiledStep(pure, (state, frozen, table), devices, BATCH, updates_first=True)
    groups = EvenEpochs(examples(base, steps), BATCH, BATCH).one()

    def take(count: int) -> None:
        nonlocal state
        for group in groups[:count]:
            state, _ = step(state, frozen, table, group=group)
        jax.block_until_ready(state)

    shapes = {(group.widths, group.room): group for group in groups}
    compiling = sum(seconds(partial(step.compile, group)) for group in shapes.values())
    take(1)
    return {"rate": steps * BATCH / seconds(lambda: take(len(groups))), "compile": compiling}
