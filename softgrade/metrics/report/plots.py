"""Where the marks of a plot by grade go. The page's template draws them as SVG."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from softgrade.metrics.significance import Interval

LEFT, RIGHT, TOP, BOTTOM = 48, 350, 10, 220  # The axes, in a picture of 360 by 260.
_MARGIN = 18  # Between the axes' ends and the first and last grades.
_NUDGE = 3  # Between systems at one grade, so that their intervals don't hide each other.
_MOST_TICKS = 6


class Point(NamedTuple):
    """A system's score at one grade, and its place in the picture."""

    grade: int
    score: Interval
    x: float
    y: float
    y_low: float
    y_high: float


class Plot(NamedTuple):
    """`lines` has each system's points. `diagonal` is where the score equals the grade, if that is wanted."""

    metric: str
    x_ticks: list[tuple[int, float]]
    y_ticks: list[tuple[str, float]]
    lines: list[list[Point]]
    diagonal: list[tuple[float, float]]


def plot(metric: str, systems: Sequence[Mapping[int, Interval]]) -> Plot:
    """Lays out one metric. `systems` has each one's score by grade, and at least one score in all."""
    grades = sorted({grade for scores in systems for grade in scores})
    aims = grades if metric == "fkgl" else []
    shown = [value for scores in systems for score in scores.values() for value in score]
    ticks = round_ticks(min(shown + aims), max(shown + aims))

    def x_of(grade: int) -> float:
        if len(grades) == 1:
            return (LEFT + RIGHT) / 2
        return round(float(np.interp(grade, [grades[0], grades[-1]], [LEFT + _MARGIN, RIGHT - _MARGIN])), 1)

    def y_of(value: float) -> float:
        return round(float(np.interp(value, [ticks[0], ticks[-1]], [BOTTOM, TOP])), 1)

    lines = []
    for number, scores in enumerate(systems):
        nudge = _NUDGE * (number - (len(systems) - 1) / 2)
        lines.append([Point(grade, score, x_of(grade) + nudge, *map(y_of, score)) for grade, score in scores.items()])
    return Plot(
        metric=metric,
        x_ticks=[(grade, x_of(grade)) for grade in grades],
        y_ticks=[(f"{tick:g}", y_of(tick)) for tick in ticks],
        lines=lines,
        diagonal=[(x_of(grade), y_of(grade)) for grade in aims],
    )


def round_ticks(low: float, high: float) -> list[float]:
    """A few round numbers that span the range.

    >>> round_ticks(2, 10.3), round_ticks(-0.01, 0.12)
    ([2, 4, 6, 8, 10, 12], [-0.05, 0.0, 0.05, 0.1, 0.15])
    """
    if high - low < 1e-6:
        low, high = low - 1, high + 1
    least_step = (high - low) / _MOST_TICKS
    power = 10 ** math.floor(math.log10(least_step))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= least_step)
    return [round(count * step, 10) for count in range(math.floor(low / step), math.ceil(high / step) + 1)]
