"""Figures that say how well risks tell faulty rewrites from intact ones."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

_RESAMPLES = 500


def auc(risks: ArrayLike, faulty: ArrayLike) -> float:
    """The chance that a faulty rewrite has a higher risk than an intact one. A tie counts as half.

    >>> auc([0.1, 0.4, 0.4, 0.9], [False, False, True, True])
    0.875
    """
    risks, faulty = np.asarray(risks), np.asarray(faulty, bool)
    differences = risks[faulty][:, None] - risks[~faulty][None, :]
    return float(np.mean((np.sign(differences) + 1) / 2))


def auc_interval(risks: ArrayLike, faulty: ArrayLike, sources: Sequence[str]) -> tuple[float, float]:
    """A 95% interval for `auc`, from resampling whole sources, since the rewrites of one source are alike."""
    risks, faulty = np.asarray(risks), np.asarray(faulty, bool)
    groups = [np.flatnonzero(np.array(sources) == source) for source in dict.fromkeys(sources)]
    random = np.random.default_rng(0)
    found = []
    for _ in range(_RESAMPLES):
        drawn = np.concatenate([groups[index] for index in random.integers(len(groups), size=len(groups))])
        found.append(auc(risks[drawn], faulty[drawn]))
    low, high = np.nanquantile(found, [0.025, 0.975])
    return float(low), float(high)


def intact_among_safest(risks: ArrayLike, faulty: ArrayLike, share: float) -> float:
    """How many are intact, as a share, of the `share` of rewrites that have the lowest risks.

    >>> intact_among_safest([0.1, 0.2, 0.3, 0.9], [False, True, False, True], 0.5)
    0.5
    """
    safest = np.argsort(risks)[: round(share * np.size(risks))]
    return 1 - float(np.mean(np.asarray(faulty)[safest]))
