"""Batches for a model that packs its tokens. Each has nearly as many tokens as the next, so little room is spare."""

import math
from collections.abc import Sequence

import numpy as np

from softgrade.corpus.batches import Epochs, Example, Group, Room, by_widths, in_drawn_order, lengths_of
from softgrade.corpus.buckets import padded_lengths

_SHAPES = 2  # Only attention pays for padding, so it is enough to set the longest pairs apart.
_ROOM_UNIT = 8  # Tokens.


class EvenEpochs(Epochs):
    """Batches of at most `size` examples. Every epoch has the same batches, in another order.

    Each device takes `rows_per_device` of a batch's rows, and the room is that of the fullest such share.

    >>> examples = [Example([1] * length, [1] * length, 4) for length in (2, 6, 10, 14)]
    >>> [group.room for group in EvenEpochs(examples, size=2, rows_per_device=2).one()]
    [Room(source=16, target=16), Room(source=16, target=16)]
    """

    def __init__(self, examples: Sequence[Example], size: int, rows_per_device: int) -> None:
        self._groups: list[Group] = []
        for widths, bucket in by_widths(examples, padded_lengths(lengths_of(examples), _SHAPES)).items():
            batches = _deal(bucket, math.ceil(len(bucket) / size))
            room = _room_for(batches, rows_per_device)
            self._groups += [Group(batch, widths, room) for batch in batches]
        self.steps = len(self._groups)

    def one(self, rng: np.random.Generator | None = None) -> list[Group]:
        return in_drawn_order(self._groups, rng)


def _deal(examples: list[Example], hands: int) -> list[list[Example]]:
    """Deals the examples like cards, one to each batch in a round, the longest first."""
    lengths = lengths_of(examples)
    # Files are often in order of grade or topic, so equals are dealt in a scrambled order.
    scrambled = np.random.default_rng(0).permutation(len(examples))
    longest_first = scrambled[np.argsort(-lengths[scrambled].sum(1), kind="stable")]
    batches: list[list[Example]] = [[] for _ in range(hands)]
    held = np.zeros((hands, 2), int)
    for start in range(0, len(examples), hands):
        cards = longest_first[start : start + hands]
        # The cards of a round are about equally long in all, but not on each side. Even out the more uneven side.
        side = (held.max(0) - held.mean(0)).argmax()
        emptiest_first = np.argsort(held[:, side], kind="stable")
        largest_first = cards[np.argsort(-lengths[cards, side], kind="stable")]
        for hand, card in zip(emptiest_first, largest_first, strict=False):
            batches[hand].append(examples[card])
            held[hand] += lengths[card]
    return batches


def _room_for(batches: list[list[Example]], rows: int) -> Room:
    shares = [batch[start : start + rows] for batch in batches for start in range(0, len(batch), rows)]
    most = np.max([lengths_of(share).sum(0) for share in shares], axis=0)
    return Room(*(_ROOM_UNIT * math.ceil(tokens / _ROOM_UNIT) for tokens in most))
