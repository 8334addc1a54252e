"""Score processors: pure functions that adjust one step's scores."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Float, Int

Scores = Float[Array, "batch beam vocabulary"]


class Prefix(NamedTuple):
    """What each beam has written: the first `length` entries of its row."""

    tokens: Int[Array, "batch beam steps"]
    length: Int[Array, ""]


# It must be hashable, for `jit`, and keep scores at or below 0, which search relies on to stop.
Processor = Callable[[Scores, Prefix], Scores]


@dataclass(frozen=True)
class Ban:
    ids: tuple[int, ...]

    def __call__(self, scores: Scores, prefix: Prefix) -> Scores:
        return scores.at[..., jnp.array(self.ids, int)].set(-jnp.inf)
