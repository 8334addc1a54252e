"""Score processors: pure functions that adjust one step's scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

Scores = Float[Array, "batch beam vocabulary"]

_FAVOUR = 5.0  # Added to the log-odds. At 7, a word starts to turn up out of its place.


class Prefix(NamedTuple):
    """What each beam has written: the first `length` entries of its row."""

    tokens: Int[Array, "batch beam steps"]
    length: Int[Array, ""]


# It must keep scores at or below 0, which search relies on to stop.
Processor = Callable[[Scores, Prefix], Scores]


@dataclass(frozen=True)
class Ban:
    """No beam may write one of these tokens."""

    ids: tuple[int, ...]

    def __call__(self, scores: Scores, prefix: Prefix) -> Scores:
        return scores.at[..., jnp.array(self.ids, int)].set(-jnp.inf)


class BanPhrases(NamedTuple):
    """No beam may complete one of its row's. They are an array, so that other phrases need no compiling."""

    phrases: Int[Array, "batch phrase token"]  # Padded on the left with −1. One that is all padding bans nothing.

    @classmethod
    def of(cls, rows: Sequence[Sequence[Sequence[int]]]) -> "BanPhrases":
        """From each row's phrases. The sizes are rounded up, so that most lists have the same shape."""
        count = _power_of_two(max(64, *map(len, rows)))
        width = _power_of_two(max([8, *(len(phrase) for row in rows for phrase in row)]))
        phrases = np.full((len(rows), count, width), -1, np.int32)
        for row, listed in zip(phrases, rows, strict=True):
            for place, phrase in zip(row, listed, strict=False):
                place[width - len(phrase) :] = phrase
        return cls(jnp.asarray(phrases))

    def __call__(self, scores: Scores, prefix: Prefix) -> Scores:
        openings, last = self.phrases[:, None, :, :-1], self.phrases[..., -1]
        places = prefix.length + jnp.arange(-openings.shape[-1], 0)
        recent = jnp.where(places >= 0, prefix.tokens[..., places], 0)
        matched = ((recent[:, :, None] == openings) | (openings < 0)).all(-1) & (last >= 0)[:, None]
        lower = jax.vmap(lambda row, ids, ceilings: row.at[:, ids].min(ceilings))
        return lower(scores, last, jnp.where(matched, -jnp.inf, jnp.inf))


class BeginWith(NamedTuple):
    """Each row's first tokens are given, and cost nothing. The token after them may not lengthen their last word."""

    ids: Int[Array, "batch steps"]  # Padded with 0.
    continues_a_word: Bool[Array, " vocabulary"]

    def __call__(self, scores: Scores, prefix: Prefix) -> Scores:
        given = self.ids[:, prefix.length, None, None]
        only_given = jnp.where(jnp.arange(scores.shape[-1]) == given, 0, -jnp.inf)
        just_ended = (prefix.length > 0) & (self.ids[:, prefix.length - 1, None, None] != 0)
        free = jnp.where(just_ended & self.continues_a_word, -jnp.inf, scores)
        return jnp.where(given != 0, only_given, free)


class Favour(NamedTuple):
    """Raises the odds of each row's tokens until they are written. The others' probabilities shrink to match."""

    ids: Int[Array, "batch token"]  # Padded with 0.

    def __call__(self, scores: Scores, prefix: Prefix) -> Scores:
        wanted = (self.ids != 0)[:, None] & ~(prefix.tokens[..., None] == self.ids[:, None, None]).any(2)
        add = jax.vmap(lambda row, ids, amounts: row.at[:, ids].max(amounts))
        raised = scores + add(jnp.zeros_like(scores), self.ids, _FAVOUR * wanted)
        return _with_the_same_total(raised, scores)


class Bias(NamedTuple):
    """Adds to the logits, such as each token's PMI with the row's grade."""

    amounts: Float[Array, "batch vocabulary"]

    def __call__(self, scores: Scores, prefix: Prefix) -> Scores:
        return _with_the_same_total(scores + self.amounts[:, None], scores)


def _power_of_two(least: int) -> int:
    return 2 ** (least - 1).bit_length()


def _with_the_same_total(changed: Scores, scores: Scores) -> Scores:
    before, after = (jax.nn.logsumexp(each, -1, keepdims=True) for each in (scores, changed))
    return jnp.where(jnp.isfinite(before), changed - after + before, scores)
