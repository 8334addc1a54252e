"""The stages of training: which examples each one takes, and at what learning rate."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from experiments.verifier import planted
from experiments.verifier.examples import DATA, FAULT, FINE, Example, read_examples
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
        most_steps: the stage ends there, short of its last examples and its last rate.
    """

    groups: Callable[[Sentences], Groups]
    rates: tuple[float, float]
    warmup: int = 0
    most_steps: int | None = None


def is_held_out(source: str) -> bool:
    """Whether a source of `ladder-rewrites.jsonl` is among the one in 25 that are kept for validation."""
    return int(text_hash(source), 16) % 25 == 0


def validation_examples(sentences: Sentences) -> list[Example]:
    """The generator's own rewrites of school-like sentences that no stage trains on."""
    examples = [example for path in sorted(DATA.glob("judged-*valid*")) for example in read_examples(path, sentences)]
    return [example for example in examples if example.origin != "correction"]


def held_out_large_examples(sentences: Sentences) -> list[Example]:
    """The large generator's rewrites of model-written sentences that no stage trains on."""
    examples = read_examples(DATA / "ladder-rewrites.jsonl", sentences)
    return [example for example in examples if example.origin == "large" and is_held_out(example.source)]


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


def _judged_groups(sentences: Sentences, *numbers: int) -> Groups:
    """The generator's rewrites of school-like text, with one correction at most for each sentence.

    Corrections are in another model's style. With too many, that style would come to mean "sound".
    """
    paths = [DATA / f"judged-{number}.jsonl" for number in numbers]
    groups = []
    for group in by_source(example for path in paths for example in read_examples(path, sentences)):
        corrections = [example for example in group if example.origin == "correction"]
        groups.append([example for example in group if example.origin != "correction"] + corrections[:1])
    return groups


def _close_sets(sentences: Sentences, *numbers: int) -> Groups:
    """Sound and faulty rewrites that differ in one edit, in a random order."""
    paths = [DATA / f"edits-{number}.jsonl" for number in numbers]
    return _shuffled(by_source(example for path in paths for example in read_examples(path, sentences)))


def _unseen_large_groups(sentences: Sentences) -> Groups:
    """The large generator's rewrites of model-written sentences, from beyond the first stage's last step."""
    return [group for group in _first_stage(sentences)[800:] if group[0].origin == "large"]


def _first_stage(sentences: Sentences) -> Groups:
    return _shuffled(_ladder_groups(sentences)[:1500])


def _second_stage(sentences: Sentences) -> Groups:
    judged = _judged_groups(sentences, 1, 2, 3)
    close_sets = _close_sets(sentences, 1, 2, 3, 4)[:570]
    return _shuffled(judged + close_sets + _unseen_large_groups(sentences)[:150])


def _third_stage(sentences: Sentences) -> Groups:
    judged = _judged_groups(sentences, 4, 5, 6)
    close_sets = _close_sets(sentences, 5, 6, 7)[:450]
    return _shuffled(judged + close_sets + _unseen_large_groups(sentences)[150:300])


def _planted_groups(sentences: Sentences) -> Groups:
    """Sound rewrites of the generator's with a fault of grammar planted in each. Every third has its sound twin."""
    examples = read_examples(DATA / "ladder-rewrites.jsonl", sentences)
    examples = [example for example in examples if not is_held_out(example.source)]
    examples += [example for group in _judged_groups(sentences, 1, 2, 3) for example in group]
    sound = [group[0] for group in _shuffled(by_source(example for example in examples if example.level == FINE))]
    counts = {
        planted.strand_opening_clause: 80,
        planted.strand_closing_clause: 50,
        planted.misinflect_verb: 80,
        planted.repeat_word: 30,
    }
    twins = []
    for plant, count in counts.items():
        found = [(example, plant(example.rewrite)) for example in sound]
        twins += [[planted.with_fault(example, fault), example] for example, fault in found if fault][:count]
    return [pair if index % 3 == 0 else pair[:1] for index, pair in enumerate(twins)]


def _fourth_stage(sentences: Sentences) -> Groups:
    third = _third_stage(sentences)
    return _shuffled(third[len(third) // 2 :] + _planted_groups(sentences))


def _fifth_stage(sentences: Sentences) -> Groups:
    """What the verifier of the fourth stage let through in leveling, and close sets on the kinds that it missed."""
    passed = by_source(read_examples(DATA / "passed.jsonl", sentences))
    return _shuffled(passed + _close_sets(sentences, 8))


STAGES = {
    "ladders": Stage(groups=_first_stage, rates=(6e-4, 5e-4), warmup=20, most_steps=140),
    "mixed": Stage(groups=_second_stage, rates=(5e-4, 3e-4), most_steps=225),
    "more": Stage(groups=_third_stage, rates=(3e-4, 0), most_steps=80),
    "planted": Stage(groups=_fourth_stage, rates=(2e-4, 0)),
    "passed": Stage(groups=_fifth_stage, rates=(3e-4, 0), warmup=4),
}
