"""Id sequences to padded batches of a few fixed shapes."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple, TypeVar

import numpy as np
from jaxtyping import Array, Bool, Int
from numpy.typing import NDArray

from softgrade.config import GRADES
from softgrade.corpus.buckets import Lengths, padded_lengths

PADDING = 0

_Item = TypeVar("_Item")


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


class Room(NamedTuple):
    """The most real tokens that one device's share of a batch has on each side."""

    source: int
    target: int


class Group(NamedTuple):
    """A batch that is not yet padded. It has `room` only if the model packs its tokens."""

    examples: list[Example]
    widths: Widths
    room: Room | None = None


class Epochs:
    """Examples in batches of at most `size`, each of examples that are about as long as each other.

    With `most_shapes`, the same batches are padded further, so that fewer shapes have to be compiled.

    >>> epochs = Epochs([Example([5, 1], [6, 1], 4)] * 3, size=2)
    >>> [len(group.examples) for group in epochs.one()]
    [2, 1]
    """

    def __init__(self, examples: Sequence[Example], size: int, most_shapes: int | None = None) -> None:
        self._size = size
        tight = padded_lengths(lengths_of(examples))
        loose = padded_lengths(tight, most_shapes) if most_shapes else tight
        self._buckets = by_widths(examples, tight)
        self._padded_to = {
            Widths(*own): Widths(*wide) for own, wide in zip(tight.tolist(), loose.tolist(), strict=True)
        }
        self.steps = sum(math.ceil(len(bucket) / size) for bucket in self._buckets.values())

    def one(self, rng: np.random.Generator | None = None) -> list[Group]:
        """One epoch's batches, shuffled if `rng` is given."""
        groups = []
        for widths, bucket in self._buckets.items():
            drawn = in_drawn_order(bucket, rng)
            for start in range(0, len(drawn), self._size):
                groups.append(Group(drawn[start : start + self._size], self._padded_to[widths]))
        return in_drawn_order(groups, rng)

    def shuffled(self, seed: int, first_step: int) -> Iterator[Group]:
        """Without end. An epoch's order follows from the seed, so a resumed run repeats no batch."""
        first_epoch, done = divmod(first_step, self.steps)
        for epoch in count(first_epoch):
            yield from self.one(np.random.default_rng([seed, epoch]))[done:]
            done = 0


def lengths_of(examples: Sequence[Example]) -> Lengths:
    """Each example's numbers of source and target tokens."""
    return np.array([(len(example.source), len(example.target)) for example in examples])


def by_widths(examples: Sequence[Example], widths: Lengths) -> dict[Widths, list[Example]]:
    """The examples that share each row of `widths`."""
    buckets = defaultdict(list)
    for example, own in zip(examples, widths.tolist(), strict=True):
        buckets[Widths(*own)].append(example)
    return buckets


def in_drawn_order(items: list[_Item], rng: np.random.Generator | None) -> list[_Item]:
    """Shuffled or, with no `rng`, as they are."""
    return items if rng is None else [items[index] for index in rng.permutation(len(items))]


def pad(rows: Sequence[Sequence[int]], height: int, width: int) -> NDArray[np.int32]:
    """The rows in the top left corner of an array of padding."""
    padded = np.full((height, width), PADDING, np.int32)
    for index, row in enumerate(rows):
        padded[index, : len(row)] = row
    return padded


def make_batch(examples: Sequence[Example], rows: int, widths: Widths) -> Batch:
    """The examples padded to `widths`, and filled up to `rows` with rows of padding."""
    sources = pad([example.source for example in examples], rows, widths.source)
    targets = pad([example.target for example in examples], rows, widths.target)
    grades = [example.grade for example in examples] + [GRADES[0]] * (rows - len(examples))
    return Batch._make([sources, targets, np.array(grades, np.int32)])
