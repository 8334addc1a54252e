"""Training batches of one shape: rows of tokens, with pairs end to end in each row."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int

from experiments.verifier.examples import Example, faulty_tokens
from softgrade.models.deberta.tokens import NEITHER, EncodedPair

ROWS = 6
WIDTH = 144
MOST_PAIRS = 24
NO_PAIR = -1
_LOOKAHEAD = 150  # groups that are tried for the room that is left in a batch

Encoded = tuple[Example, EncodedPair]
Group = Sequence[Encoded]  # Rewrites of one source. They share a batch, so that they can be ranked.


class Batch(NamedTuple):
    """Arrays for each token, then for each pair. Padding has `NO_PAIR` for its pair, level and group."""

    ids: Int[np.ndarray, "rows width"]
    marks: Int[np.ndarray, "rows width"]
    pair_of_token: Int[np.ndarray, "rows width"]
    in_text: Bool[np.ndarray, "rows width"]
    faulty: Bool[np.ndarray, "rows width"]
    first_tokens: Int[np.ndarray, " pairs"]  # Counted through all the rows.
    levels: Int[np.ndarray, " pairs"]
    groups: Int[np.ndarray, " pairs"]


def pack_batches(groups: Sequence[Group]) -> Iterator[Batch]:
    """Batches that hold the groups in nearly their order. Each group must fit an empty batch, as `fits` tells."""
    waiting = list(groups)
    while waiting:
        taken: list[Group] = []
        passed_over = []
        for group in waiting[:_LOOKAHEAD]:
            if fits([*taken, group]):
                taken.append(group)
            else:
                passed_over.append(group)
        if not taken:
            raise ValueError("a group of rewrites is too large for a batch")
        waiting[:_LOOKAHEAD] = passed_over
        yield _batch(taken)


def fits(groups: Sequence[Group]) -> bool:
    """Whether one batch can hold all of `groups`."""
    lengths = [len(pair) for group in groups for _, pair in group]
    return len(lengths) <= MOST_PAIRS and len(_starts(lengths)) == len(lengths)


def _starts(lengths: Sequence[int]) -> dict[int, int]:
    """Where each pair starts, longest first into the first row with room. A pair that finds none is left out."""
    used = [0] * ROWS
    starts = {}
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        for row in range(ROWS):
            if used[row] + lengths[index] <= WIDTH:
                starts[index] = row * WIDTH + used[row]
                used[row] += lengths[index]
                break
    return starts


def _batch(groups: Sequence[Group]) -> Batch:
    members = [(number, example, pair) for number, group in enumerate(groups) for example, pair in group]
    starts = _starts([len(pair) for _, _, pair in members])
    batch = Batch(
        ids=np.zeros((ROWS, WIDTH), np.int32),
        marks=np.zeros((ROWS, WIDTH), np.int32),
        pair_of_token=np.full((ROWS, WIDTH), NO_PAIR, np.int32),
        in_text=np.zeros((ROWS, WIDTH), bool),
        faulty=np.zeros((ROWS, WIDTH), bool),
        first_tokens=np.zeros(MOST_PAIRS, np.int32),
        levels=np.full(MOST_PAIRS, NO_PAIR, np.int32),
        groups=np.full(MOST_PAIRS, NO_PAIR, np.int32),
    )
    for index, (number, example, pair) in enumerate(members):
        row, column = divmod(starts[index], WIDTH)
        place = np.s_[row, column : column + len(pair)]
        batch.ids[place] = pair.ids
        batch.marks[place] = pair.marks
        batch.pair_of_token[place] = index
        batch.in_text[place] = pair.sides != NEITHER
        batch.faulty[place] = faulty_tokens(example, pair)
        batch.first_tokens[index] = starts[index]
        batch.levels[index] = example.level
        batch.groups[index] = number
    return batch
