"""Id sequences to padded batches of a few fixed shapes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from jaxtyping import Array, Bool, Int
from numpy.typing import NDArray

from softgrade.config import GRADES
from softgrade.corpus.buckets import padded_lengths

PADDING = 0


class Example(NamedTuple):
    source: list[int]
    target: list[int]
    grade: int


class Batch(NamedTuple):
    """Ids padded with 0. Targets include the end token. Rows that only fill the batch are all padding."""

    source: Int[Array, "batch source"]
    target: Int[Array, "batch target"]
    grade: Int[Array, " batch"]

    @property
    def target_mask(self) -> Bool[Array, "batch target"]:
        return self.target != PADDING


class Widths(NamedTuple):
    source: int
    target: int


class Group(NamedTuple):
    """A batch that is not yet padded."""

    examples: list[Example]
    widths: Widths


class Epochs:
    """Examples in groups of at most `size` that share a shape."""

    def __init__(self, examples: Sequence[Example], size: int) -> None:
        self._size = size
        self._buckets: dict[Widths, list[Example]] = defaultdict(list)
        lengths = np.array([(len(example.source), len(example.target)) for example in examples])
        for example, widths in zip(examples, padded_lengths(lengths).tolist(), strict=True):
            self._buckets[Widths(*widths)].append(example)
        self.steps = sum(-(-len(bucket) // size) for bucket in self._buckets.values())

    def one(self, rng: np.random.Generator | None = None) -> list[Group]:
        groups = []
        for widths, bucket in self._buckets.items():
            drawn = bucket if rng is None else [bucket[index] for index in rng.permutation(len(bucket))]
            groups += [Group(drawn[start : start + self._size], widths) for start in range(0, len(drawn), self._size)]
        return groups if rng is None else [groups[index] for index in rng.permutation(len(groups))]

    def shuffled(self, seed: int, first_step: int) -> Iterator[Group]:
        """Without end. An epoch's order follows from the seed, so a resumed run repeats no batch."""
        first_epoch, done = divmod(first_step, self.steps)
        for epoch in count(first_epoch):
            yield from self.one(np.random.default_rng([seed, epoch]))[done:]
            done = 0


def pad(rows: Sequence[Sequence[int]], height: int, width: int) -> NDArray[np.int32]:
    padded = np.full((height, width), PADDING, np.int32)
    for index, row in enumerate(rows):
        padded[index, : len(row)] = row
    return padded


def make_batch(examples: Sequence[Example], rows: int, widths: Widths) -> Batch:
    sources = pad([example.source for example in examples], rows, widths.source)
    targets = pad([example.target for example in examples], rows, widths.target)
    grades = [example.grade for example in examples] + [GRADES[0]] * (rows - len(examples))
    return Batch._make([sources, targets, np.array(grades, np.int32)])
