"""Score processors: pure functions that adjust one step's scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

Scores = Float[Array, "batch beam vocabulary"]

_FAVOUR = 5.0  # Added to the log-odds. At 7, a word starts to turn up out of its place.


class Prefix(NamedTuple):
    """What each beam has written: the first `length` entries of its row."""

    tokens: Int[Array, "batch beam steps"]
    length: Int[Array, ""]


# It must keep scores at or below 0, which search relies on to stop. One in `SearchSettings` must be hashable.
Processor = Callable[[Scores, Prefix], Scores]


@dataclass(frozen=True)
class Ban:
    ids: tuple[int, ...]

    def __call__(self, scores: Scores, prefix: Prefix) -> Scores:
        return scores.at[..., jnp.array(self.ids, int)].set(-jnp.inf)


class BanPhrases(NamedTuple):
    """No beam may complete one. They are an array, so that another list of the same shape needs no compiling."""

    phrases: Int[Array, "phrase token"]  # Padded on the left with −1.

    @classmethod
    def of(cls, phrases: Sequence[Sequence[int]]) -> "BanPhrases":
        count, width = (2 ** (n - 1).bit_length() for n in (max(len(phrases), 64), max(8, *map(len, phrases))))
        rows = [[-1] * (width - len(phrase)) + list(phrase) for phrase in phrases]
        return cls(jnp.array(rows + rows[:1] * (count - len(rows))))

    def __call__(self, scores: Scores, prefix: Prefix) -> Scores:
        openings, last = self.phrases[:, :-1], self.phrases[:, -1]
        places = prefix.length + jnp.arange(-openings.shape[1], 0)
        recent = jnp.where(places >= 0, prefix.tokens[..., places], 0)
        matched = ((recent[:, :, None] == openings) | (openings < 0)).all(-1)
        return scores.at[..., last].min(jnp.where(matched, -jnp.inf, jnp.inf))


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


def _with_the_same_total(changed: Scores, scores: Scores) -> Scores:
    before, after = (jax.nn.logsumexp(each, -1, keepdims=True) for each in (scores, changed))
    return jnp.where(jnp.isfinite(before), changed - after + before, scores)
