"""The stages of training: which examples each one takes, and at what learning rate."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from experiments.verifier.examples import DATA, FAULT, Example, read_examples
from experiments.verifier.human_text import text_hash
from softgrade.models.hub import VERIFIER_BASE, HubModel

BASE = HubModel.named(VERIFIER_BASE)
FIRST_ADAPTED_LAYER = 3
RANK = 32
SEED = 0

Sentences = Mapping[str, str]
Groups = list[list[Example]]


@dataclass(frozen=True, kw_only=True)
class Stage:
    """One pass over some examples.

    Attributes:
        groups: gives the examples, grouped by source, in the order of training.
        rates: the learning rate at its start and at its end.
        warmup: the number of steps over which the rate rises from 0.
    """

    groups: Callable[[Sentences], Groups]
    rates: tuple[float, float]
    warmup: int = 0


def is_held_out(source: str) -> bool:
    """Whether a source of `ladder-rewrites.jsonl` is among the one in 25 that are kept for validation."""
    return int(text_hash(source), 16) % 25 == 0


def validation_examples(sentences: Sentences) -> list[Example]:
    """The generator's own rewrites of sentences that people wrote, and that no stage trains on."""
    examples = [example for path in sorted(DATA.glob("judged-*valid*")) for example in read_examples(path, sentences)]
    return [example for example in examples if example.origin != "correction"]


def by_source(examples: Iterable[Example]) -> Groups:
    """The examples, with those of one source together."""
    groups = defaultdict(list)
    for example in examples:
        groups[example.source].append(example)
    return list(groups.values())


def _ladder_groups(sentences: Sentences) -> Groups:
    """Rewrites of model-written sentences, the most instructive first.

    A rewrite with several faults is easy to refuse, and teaches little. A source with both sound and faulty rewrites
    teaches most, and the large generator's faults are the ones that will be met.
    """
    examples = read_examples(DATA / "ladder-rewrites.jsonl", sentences)
    subtle = [example for example in examples if len(example.wrong) + len(example.lost) <= 2]
    groups = by_source(example for example in subtle if not is_held_out(example.source))
    random.Random(SEED).shuffle(groups)

    def worth(group: list[Example]) -> int:
        is_mixed = len({example.level == FAULT for example in group}) == 2
        return 2 * is_mixed + (group[0].origin == "large")

    return sorted(groups, key=worth, reverse=True)


def _shuffled(groups: Groups) -> Groups:
    return random.Random(SEED).sample(groups, len(groups))


STAGES = {
    "ladders": Stage(
        groups=lambda sentences: _shuffled(_ladder_groups(sentences)[:1500]), rates=(6e-4, 5e-4), warmup=20
    ),
}
