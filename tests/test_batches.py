from collections import Counter
from itertools import islice

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from softgrade.corpus.batches import Epochs, Example, lengths_of
from softgrade.corpus.buckets import padded_lengths
from softgrade.corpus.even_batches import EvenEpochs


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


def sentence_like(count):
    rng = np.random.default_rng(0)
    sources = rng.lognormal(3.5, 0.3, count)
    lengths = np.stack([sources, sources * rng.uniform(0.6, 1.1, count)], 1).astype(int)
    return [Example([number] * source, [1] * target, 2) for number, (source, target) in enumerate(lengths, 1)]


def test_fewer_shapes_pad_the_same_batches_further():
    examples = sentence_like(30_000)
    tight, loose = (Epochs(examples, 64, most).one(np.random.default_rng(0)) for most in (None, 2))
    assert [group.examples for group in loose] == [group.examples for group in tight]
    assert len({group.widths for group in loose}) == 2 < len({group.widths for group in tight})
    assert all((lengths_of(group.examples) <= group.widths).all() for group in loose)


@given(st.lists(st.tuples(st.integers(1, 99), st.integers(1, 99)), min_size=1), st.integers(1, 9), st.integers(1, 9))
def test_even_batches_have_every_pair_once_and_each_devices_share_fits_its_room(lengths, size, rows):
    examples = [Example([number] * source, [1] * target, 2) for number, (source, target) in enumerate(lengths)]
    groups = EvenEpochs(examples, size, rows).one(np.random.default_rng(0))
    assert sorted(example for group in groups for example in group.examples) == sorted(examples)
    for group in groups:
        assert 1 <= len(group.examples) <= size
        for start in range(0, len(group.examples), rows):
            assert (lengths_of(group.examples[start : start + rows]).sum(0) <= group.room).all()


def test_even_batches_leave_little_room_spare():
    examples = sentence_like(5000)
    groups = EvenEpochs(examples, 12, 12).one()
    assert len({(group.widths, group.room) for group in groups}) <= 2
    assert np.sum([group.room for group in groups]) < 1.08 * lengths_of(examples).sum()
