from collections import Counter
from itertools import islice

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from softgrade.corpus.batches import Epochs, Example
from softgrade.corpus.buckets import padded_lengths


def test_an_epoch_has_every_pair_once_and_the_next_is_reshuffled():
    epochs = Epochs([Example([n] * (n % 40 + 1), [1], 2) for n in range(1, 6001)], 64)
    groups = list(islice(epochs.shuffled(0, 0), 2 * epochs.steps))
    first, second = groups[: epochs.steps], groups[epochs.steps :]
    for epoch in (first, second):
        assert Counter(example.source[0] for group in epoch for example in group.examples) == Counter(range(1, 6001))
    assert first != second
    assert len({group.widths for group in groups}) > 1
    assert next(epochs.shuffled(0, epochs.steps + 3)) == second[3]


@given(st.lists(st.tuples(st.integers(1, 200), st.integers(1, 200)), min_size=1, max_size=30))
def test_every_example_fits_its_shape(lengths):
    lengths = np.array(lengths * 300)
    assert (padded_lengths(lengths) >= lengths).all()


def test_a_few_shapes_waste_little():
    rng = np.random.default_rng(0)
    sources = rng.lognormal(3.2, 0.4, 50_000)
    lengths = np.stack([sources, sources * rng.uniform(0.9, 1.1, 50_000)], 1).astype(int).clip(1, 80)
    padded = padded_lengths(lengths)
    assert len(np.unique(padded, axis=0)) <= 10
    assert padded.sum() < 1.2 * lengths.sum()
