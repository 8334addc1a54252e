"""The paired bootstrap, over sentences and over seeds."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from softgrade.metrics.statistics import Statistics, Totals

RESAMPLES = 1000

Score = Callable[[Totals], Mapping[str, float]]
Resampled = dict[str, NDArray[np.float64]]  # Each score on the whole set, and then on each resample.


class Interval(NamedTuple):
    """A difference, and the middle 95% of its resamples."""

    value: float
    low: float
    high: float


def resampled(statistics: Statistics, score: Score, resamples: int = RESAMPLES) -> Resampled:
    """The draws depend only on the number of rows, so every system's are the same: that is what pairs them."""
    rows = len(next(iter(statistics.values())))
    drawn = np.random.default_rng(0).multinomial(rows, np.full(rows, 1 / rows), resamples)
    times = np.vstack([np.ones(rows), drawn])
    totals = {name: np.tensordot(times, values, 1) for name, values in statistics.items()}
    scores = [score({name: values[draw] for name, values in totals.items()}) for draw in range(resamples + 1)]
    return {name: np.array([found[name] for found in scores]) for name in scores[0]}


def interval(by_seed: Sequence[NDArray[np.float64]]) -> Interval:
    """Of the mean over seeds of one entry of `resampled`, or of a difference of two.

    Each resample draws the seeds afresh too, since two runs of one system can differ by more than two systems do.
    """
    whole, draws = np.array(by_seed)[:, 0], np.array(by_seed)[:, 1:]
    seeds = np.random.default_rng(1).integers(len(draws), size=draws.shape)
    means = np.take_along_axis(draws, seeds, 0).mean(0)
    defined = means[~np.isnan(means)]
    low, high = np.quantile(defined, [0.025, 0.975]).tolist() if len(defined) else (np.nan, np.nan)
    return Interval(float(whole.mean()), low, high)


def p_value(difference: NDArray[np.float64]) -> float:
    """Two-sided, for a difference of two entries of `resampled`: twice the share of resamples on zero's rarer side.

    One is added to each count, since so many resamples can't show that p is 0.
    """
    draws = difference[1:][~np.isnan(difference[1:])]
    rarer = int(min((draws <= 0).sum(), (draws >= 0).sum()))
    return min(1.0, 2 * (rarer + 1) / (len(draws) + 1))
