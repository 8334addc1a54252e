"""Id sequences to padded batches of a few fixed shapes."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Array, Bool, Int
from numpy.typing import NDArray

from softgrade.config import GRADES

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


def bucket_length(length: int) -> int:
    """The next of 16, 24, … 48, 64, 96, 128, …: each distinct length costs a compilation."""
    step = 16 if length <= 16 else 8 if length <= 48 else 32
    return -(-length // step) * step


def pad(rows: Sequence[Sequence[int]], height: int, width: int) -> NDArray[np.int32]:
    padded = np.full((height, width), PADDING, np.int32)
    for index, row in enumerate(rows):
        padded[index, : len(row)] = row
    return padded


def _width(example: Example) -> int:
    return bucket_length(max(len(example.source), len(example.target)))


def group(examples: Sequence[Example], size: int, rng: np.random.Generator | None = None) -> list[list[Example]]:
    """One epoch, in groups of at most `size` that share a bucket. `rng` shuffles it; the count never varies."""
    buckets = defaultdict(list)
    for index in range(len(examples)) if rng is None else rng.permutation(len(examples)):
        buckets[_width(examples[index])].append(examples[index])
    groups = [bucket[start : start + size] for bucket in buckets.values() for start in range(0, len(bucket), size)]
    return groups if rng is None else [groups[index] for index in rng.permutation(len(groups))]


def make_batch(examples: Sequence[Example], rows: int) -> Batch:
    width = max(map(_width, examples))
    sources, targets, grades = zip(*examples, strict=True)
    filled_grades = np.array([*grades, *[GRADES[0]] * (rows - len(grades))], np.int32)
    return Batch._make([pad(sources, rows, width), pad(targets, rows, width), filled_grades])
