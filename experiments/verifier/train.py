"""Trains the verifier's adapter, stage by stage. Run again, it goes on from its last checkpoint.

    python -m experiments.verifier.train --run runs/verifier

The run's folder gets the adapter as each stage leaves it, in a folder of the stage's name, not yet calibrated.
"""

import argparse
import time
from pathlib import Path
from typing import NamedTuple

import jax
import numpy as np
import optax
from flax import serialization

from experiments.verifier import recipe
from experiments.verifier.batches import NO_PAIR, WIDTH, Batch, fits, pack_batches
from experiments.verifier.examples import FAULT
from experiments.verifier.figures import auc
from experiments.verifier.human_text import OPEN_PAIRS, human_sentences
from experiments.verifier.objective import TOKENS_IN_RISK, Objective, new_adapter_weights
from softgrade.models.deberta.adapter import Adapter, save_adapter
from softgrade.models.deberta.network import Weights
from softgrade.models.deberta.pretrained import Pretrained
from softgrade.models.deberta.tokens import PairTokenizer

STEPS_PER_CHECKPOINT = 20
# Multiples of the learning rate. The marks start from nothing, and the pair head is pretrained.
RATE_FACTORS = {"marks": 4.0, "layers": 1.0, "pair_head": 0.1, "token_head": 1.0}
_ADAM = optax.chain(optax.clip_by_global_norm(1.0), optax.scale_by_adam(b2=0.99))


class State(NamedTuple):
    """All that training carries from one step to the next. `step` counts within a stage."""

    weights: Weights
    optimizer: optax.OptState
    step: int = 0


def stage_batches(groups: recipe.Groups, tokenizer: PairTokenizer) -> list[Batch]:
    """The batches for `groups`. Pairs longer than a row are left out, and a group too large for a batch is halved."""
    packable = []
    for group in groups:
        encoded = [(example, tokenizer.encode(example.source, example.rewrite)) for example in group]
        parts = [[(example, pair) for example, pair in encoded if len(pair) <= WIDTH]]
        while not all(fits([part]) for part in parts):
            parts = [half for part in parts for half in (part[::2], part[1::2])]
        packable += [part for part in parts if part]
    return list(pack_batches(packable))


def train_step(objective: Objective, state: State, batch: Batch, rate: float) -> tuple[State, float, np.ndarray]:
    """The next state, and the batch's loss and logits of risk from before the step."""
    (loss, risks), gradients = jax.value_and_grad(objective.loss, has_aux=True)(state.weights, batch)
    weights, optimizer = _update(state.weights, state.optimizer, gradients, rate)
    return State(weights, optimizer, state.step + 1), float(loss), np.asarray(risks)


@jax.jit
def _update(
    weights: Weights, optimizer: optax.OptState, gradients: Weights, rate: float
) -> tuple[Weights, optax.OptState]:
    directions, optimizer = _ADAM.update(gradients, optimizer)
    updates = {part: optax.tree.scale(-rate * factor, directions[part]) for part, factor in RATE_FACTORS.items()}
    return optax.apply_updates(weights, updates), optimizer


def new_state(weights: Weights) -> State:
    """The state before the first step."""
    return State(weights, _ADAM.init(weights))


def train_stage(objective: Objective, state: State, stage: recipe.Stage, batches: list[Batch], folder: Path) -> State:
    """Trains on the batches that the checkpoint in `folder`, if there is one, hasn't seen."""
    checkpoint = folder / "checkpoint.msgpack"
    state = state._replace(step=0)
    if checkpoint.exists():
        state = serialization.from_bytes(state, checkpoint.read_bytes())
        state = State(jax.device_put(state.weights), jax.device_put(state.optimizer), state.step)
    losses, risks, faulty = [], [], []
    for batch in batches[state.step : stage.most_steps]:
        rate = float(np.interp(state.step, (0, len(batches)), stage.rates))
        rate *= min(1, (state.step + 1) / (stage.warmup + 1))
        state, loss, batch_risks = train_step(objective, state, batch, rate)
        is_pair = batch.levels != NO_PAIR
        losses.append(loss)
        risks.extend(batch_risks[is_pair])
        faulty.extend(batch.levels[is_pair] == FAULT)
        if state.step % STEPS_PER_CHECKPOINT == 0 or state.step in (len(batches), stage.most_steps):
            _save(state, checkpoint)
            print(
                f"{folder.name} {state.step}/{len(batches)}: {len(risks)} pairs, loss {np.mean(losses):.3f}, "
                f"AUC {auc(risks, faulty):.3f}; {time.process_time() / 60:.1f} CPU minutes",
                flush=True,
            )
            losses, risks, faulty = [], [], []
    return state


def _save(state: State, checkpoint: Path) -> None:
    calibration = {"constant": 0.0, "pair": 1.0, "tokens": TOKENS_IN_RISK}
    adapter = Adapter(
        base=recipe.BASE.name, revision=recipe.BASE.revision, weights=state.weights, calibration=calibration
    )
    save_adapter(adapter, checkpoint.parent)
    unfinished = checkpoint.with_suffix(".partial")
    unfinished.write_bytes(serialization.to_bytes(state))
    unfinished.replace(checkpoint)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--run", type=Path, required=True, help="the folder for checkpoints and adapters")
    parser.add_argument("--open", type=Path, default=OPEN_PAIRS, help="the open corpora's pair files")
    arguments = parser.parse_args()

    sentences = human_sentences(arguments.open)
    base = Pretrained(recipe.BASE)
    objective = Objective(base)
    state = new_state(new_adapter_weights(base, recipe.FIRST_ADAPTED_LAYER, recipe.RANK, recipe.SEED))
    for name, stage in recipe.STAGES.items():
        batches = stage_batches(stage.groups(sentences), base.tokenizer)
        fill = np.mean([batch.pair_of_token != NO_PAIR for batch in batches])
        pairs = sum(np.sum(batch.levels != NO_PAIR) for batch in batches)
        print(f"{name}: {pairs} pairs in {len(batches)} batches, {fill:.0%} full", flush=True)
        state = train_stage(objective, state, stage, batches, arguments.run / name)


if __name__ == "__main__":
    main()
