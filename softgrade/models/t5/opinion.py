"""A second opinion on a rewrite: Flan-T5, without its adapter, is asked whether two texts mean the same."""

from collections.abc import Sequence
from functools import partial

import jax
import numpy as np
from jaxtyping import Array

from softgrade.corpus.batches import pad
from softgrade.models.protocol import Params
from softgrade.models.t5.model import T5
from softgrade.models.t5.network import BASE, Network

_QUESTION = "Sentence 1: {} Sentence 2: {} Do these two sentences have the same meaning? OPTIONS: - no - yes"
_ROWS, _WIDTH_STEP = 8, 96


def has_opinions(model: T5) -> bool:
    """Only this base's answers have been calibrated."""
    return model.lora_rank > 0 and model.pretrained.name == "google/flan-t5-base"


@partial(jax.jit, static_argnums=0)
def _first_logits(network: Network, base: Params, source: Array) -> Array:
    return network.logits({BASE: base}, source, source[:, :1])[:, 0]


def odds_against(model: T5, params: Params, pairs: Sequence[tuple[str, str]]) -> list[float]:
    """For each pair, the log-odds of "no" against "yes"."""
    network, (no,), (yes,) = Network(model.network.shape, 0), model.tokenize("no"), model.tokenize("yes")
    questions = [[*model.tokenize(_QUESTION.format(*pair)), model.end_id] for pair in pairs]
    order, odds = sorted(range(len(pairs)), key=lambda n: -len(questions[n])), np.zeros(len(pairs))
    for start in range(0, len(order), _ROWS):
        batch = order[start : start + _ROWS]
        longest = len(questions[batch[0]])
        source = pad([questions[n] for n in batch], _ROWS, longest + -longest % _WIDTH_STEP)
        logits = np.asarray(_first_logits(network, params[BASE], source))[: len(batch)]
        odds[batch] = logits[:, no] - logits[:, yes]
    return odds.tolist()
