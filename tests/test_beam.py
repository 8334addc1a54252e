from itertools import product

import jax.numpy as jnp
import numpy as np
import pytest

from softgrade.search.beam import beam_search
from softgrade.search.processors import Ban, BanPhrases, BeginWith, Favour

END, A, B, C = 1, 2, 3, 4


def hypotheses(table, limits, **settings):
    """`table[row, two back, previous]` is the next token's distribution, so the state must follow its beam."""
    with np.errstate(divide="ignore"):
        log_table = jnp.asarray(np.log(table))
    rows = jnp.arange(len(limits))[:, None]

    def step(before, previous):
        return log_table[rows, before, previous], previous

    state = jnp.zeros((len(limits), 1), jnp.int32)
    return beam_search(step, state, jnp.array(limits), steps=max(limits), end_id=END, **settings)


def search(table, limits, **settings):
    found = hypotheses(table, limits, **settings)
    return [
        [(tokens[tokens != 0].tolist(), float(score), bool(ended)) for tokens, score, ended in zip(*row, strict=True)]
        for row in zip(*map(np.asarray, found), strict=True)
    ]


def random_tables(rows):
    table = np.zeros((rows, 5, 5, 5))
    table[..., 1:] = np.random.default_rng(1).dirichlet(np.ones(4), (rows, 5, 5))
    return table


def exhaustive(table, limit, alpha):
    scored = []
    for length in range(limit):
        for tokens in product((A, B, C), repeat=length):
            path = [0, 0, *tokens, END]
            log_prob = sum(np.log(table[tuple(path[n : n + 3])]) for n in range(length + 1))
            scored.append((list(tokens), log_prob / (length + 1) ** alpha))
    return sorted(scored, key=lambda item: -item[1])


@pytest.mark.parametrize("alpha", [0, 0.6, 1])
def test_a_wide_beam_equals_exhaustive_search(alpha):
    tables, limits = random_tables(8), [5, 5, 5, 5, 4, 4, 3, 5]
    found = search(tables, limits, beam=4 * 3**4, nbest=6, length_normalization=alpha)
    for table, limit, row in zip(tables, limits, found, strict=True):
        assert row == [
            (tokens, pytest.approx(score, abs=1e-5), True) for tokens, score in exhaustive(table, limit, alpha)[:6]
        ]


def test_a_row_does_not_depend_on_its_batch():
    tables = random_tables(3)
    assert search(tables, [3, 12, 7], beam=2, nbest=2)[0] == search(tables[:1], [3], beam=2, nbest=2)[0]


@pytest.mark.parametrize(("alpha", "best"), [(1, [A, B]), (0, [])])
def test_an_early_ending_does_not_stop_the_search(alpha, best):
    table = np.zeros((1, 5, 5, 5))
    table[0, 0, 0, [END, A, C]] = 0.5, 0.4, 0.1
    table[0, :, A, B] = table[0, :, B, END] = table[0, :, C, END] = 1
    assert search(table, [9], beam=2, length_normalization=alpha)[0][0][0] == best


@pytest.mark.parametrize(("patient", "best"), [(True, [A, B]), (False, [])])
def test_an_impatient_search_gives_up_on_a_beam_that_is_behind(patient, best):
    table = np.zeros((1, 5, 5, 5))
    table[0, 0, 0, [END, A]] = 0.6, 0.4
    table[0, :, A, B] = table[0, :, B, END] = 1
    assert search(table, [9], beam=2, patient=patient)[0][0][0] == best


def test_a_model_that_never_ends_gives_a_flagged_hypothesis():
    table = np.broadcast_to([0, 1e-9, 0.7, 0.2, 0.1], (2, 5, 5, 5))
    short, long = search(table, [2, 4], beam=2)
    assert short == [([A, A], pytest.approx(np.log(0.7)), False)]
    assert long[0][0] == [A] * 4


def test_a_model_that_ends_at_once_gives_a_blank():
    assert search(np.broadcast_to([0, 1.0, 0, 0, 0], (1, 5, 5, 5)), [4], beam=2) == [[([], 0, True)]]


def test_banning_phrases_equals_striking_them_from_an_exhaustive_search():
    def found(nbest, *processors):
        rows = search(random_tables(3), [5] * 3, beam=81, nbest=nbest, processors=processors)
        return [[tokens for tokens, _, ended in row if ended] for row in rows]

    banned = [(A, B), (C, C, A)]
    allowed = [[t for t in row if not any(str(list(p))[1:-1] in str(t) for p in banned)][:10] for row in found(121)]
    assert found(10, BanPhrases.of([banned] * 3)) == allowed != found(10)


def test_a_ban_holds_only_in_its_row():
    tables = np.repeat(random_tables(1), 2, axis=0)
    (free,), _ = search(tables, [6, 6], beam=3, length_normalization=2)
    first, second = search(tables, [6, 6], beam=3, length_normalization=2, processors=[BanPhrases.of([[], [free[0]]])])
    assert first == [free] != second


def test_a_given_opening_is_free_and_its_last_word_is_not_lengthened():
    table = np.zeros((2, 5, 5, 5))
    table[:, :, :] = [0, 0.1, 0.3, 0.6, 0]
    table[:, :, [A, B]] = [0, 1, 0, 0, 0]
    opening = BeginWith(jnp.array([[C, C, 0, 0, 0], [0] * 5]), continues_a_word=jnp.arange(5) == B)
    given, free = search(table, [5, 5], beam=2, length_normalization=0, processors=[opening])
    assert given == [([C, C, A], pytest.approx(np.log(0.3)), True)]
    assert free == [([B], pytest.approx(np.log(0.6)), True)]


def test_a_favoured_token_is_written_once_and_only_in_its_row():
    table = np.zeros((2, 5, 5, 5))
    table[:, 0, :], table[:, 1:] = [0, 0, 0.8, 0.2, 0], [0, 1, 0, 0, 0]
    found = search(table, [4, 4], beam=2, processors=[Favour(jnp.array([[B, 0], [0, 0]]))])
    assert [sorted(row[0][0]) for row in found] == [[A, B], [A, A]]
    assert found[1][0][1] == pytest.approx(2 * np.log(0.8) / 3)


def test_a_banned_token_is_never_written():
    def used(processors):
        return {
            t
            for row in search(random_tables(4), [6] * 4, beam=4, nbest=3, processors=processors)
            for h in row
            for t in h[0]
        }

    assert used([]) == {A, B, C}
    assert used([Ban((A,))]) == {B, C}
