"""The few shapes that a corpus is padded to. Padding costs time at every step, and each shape a compilation."""

import numpy as np
from jaxtyping import Int

_CANDIDATES = 24  # Widths on each side, at quantiles of the lengths.
# A shape must save this share of an epoch's padded tokens, and this many.
_LEAST_SHARE, _LEAST_TOKENS = 0.02, 20_000

Lengths = Int[np.ndarray, "example side"]


def padded_lengths(lengths: Lengths, most_shapes: int | None = None) -> Lengths:
    """Each example's source and target widths, from a few shapes that are chosen to waste little.

    Shapes are added one at a time, until the next would save too little or there are `most_shapes`.

    >>> padded_lengths(np.array([[5, 9], [7, 3]])).tolist()
    [[7, 9], [7, 9]]
    """
    # The quantiles crowd at the long end, where a few pairs would otherwise pad out many.
    shares = 1 - np.linspace(1, 0, _CANDIDATES) ** 2
    sides = [np.unique(np.quantile(side, shares, method="higher")) for side in lengths.T]
    shapes = np.stack(np.meshgrid(*sides, indexing="ij"), axis=-1).reshape(-1, 2)
    tightest = np.searchsorted(sides[0], lengths[:, 0]) * len(sides[1]) + np.searchsorted(sides[1], lengths[:, 1])
    counts = np.bincount(tightest, minlength=len(shapes))
    # costs[a, b]: the tokens of an example whose tightest shape is b, when it is padded to a.
    costs = np.where((shapes[:, None] >= shapes).all(-1), shapes.sum(-1, keepdims=True), np.inf)

    def best_beside(others: list[int]) -> tuple[int, float]:
        totals = np.minimum(costs, costs[others].min(0)) @ counts
        return int(totals.argmin()), float(totals.min())

    chosen, total = [len(shapes) - 1], float(costs[-1] @ counts)
    while len(chosen) != most_shapes:
        trial = [*chosen, best_beside(chosen)[0]]
        for _ in range(3 * len(chosen)):  # Each shape in turn moves to its best place beside the rest.
            rest = [trial[0], *trial[2:]]
            moved, reached = best_beside(rest)
            trial = [*rest, moved]
        if total - reached < max(_LEAST_SHARE * total, _LEAST_TOKENS):
            break
        chosen, total = trial, reached
    cheapest = costs[chosen].argmin(0)
    return shapes[chosen][cheapest][tightest]
