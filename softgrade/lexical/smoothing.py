"""Two ways to stop PMI from rewarding a rare topic word for the grade that it happened to fall in."""

import jax.numpy as jnp
from jaxtyping import Array, Float

Counts = Float[Array, "vocabulary grade"]


def toward_the_corpus(counts: Counts, added: float) -> Counts:
    """c(w, l) + k · P(l), for each word that occurs. PMI tends to 0 for words seen far fewer than k times."""
    if not added:
        return counts
    shares = counts.sum(0) / jnp.maximum(counts.sum(), 1)
    return counts + added * shares * (counts.sum(1, keepdims=True) > 0)


def toward_neighbours(counts: Counts, share: float) -> Counts:
    """(1 − s) · c(w, l) + s · the mean count in the corpus's next grades up and down.

    At s = 0.5, a word gains nothing from a document that has only the odd grades, or only the even.
    """
    if not share:
        return counts
    present = counts.sum(0) > 0
    rank = jnp.cumsum(present)
    beside = (abs(rank[:, None] - rank) == 1) & present[:, None] & present
    means = jnp.dot(counts, beside / jnp.maximum(beside.sum(0), 1), precision="highest")
    return (1 - share) * counts + share * means
