"""Several systems on one benchmark: each score with its interval, and each system's difference from the first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from softgrade.metrics.meaning import meaning_scores, meaning_statistics
from softgrade.metrics.sari import sari_from_statistics
from softgrade.metrics.scores import LABELS, Benchmark, all_scores
from softgrade.metrics.significance import RESAMPLES, Interval, Resampled, interval, p_value, resampled
from softgrade.metrics.statistics import (
    Statistics,
    Totals,
    grade_scores,
    grade_statistics,
    reference_scores,
    reference_statistics,
)
from softgrade.progress import OnProgress, Progress, ignore_progress

_BY_GRADE = ("fkgl", "sari", "mpmi")


class Difference(NamedTuple):
    """A system's score less the first system's, with its 95% interval and two-sided p-value."""

    value: float
    low: float
    high: float
    p: float

    @property
    def is_clear(self) -> bool:
        """Whether the interval excludes zero."""
        return self.low > 0 or self.high < 0


@dataclass(frozen=True, kw_only=True)
class System:
    """One system's results. A score that is undefined, such as the FKGL of no words, is left out of the mappings.

    Attributes:
        name: for tables.
        outputs: one for each source.
        scores: as `all_scores` gives them.
        intervals: of those scores.
        differences: from the first system, which has none.
        by_grade: `{metric: {grade: interval}}`, for FKGL, SARI and MPMI.
        line_saris: each output's SARI on its own.
    """

    name: str
    outputs: Sequence[str]
    scores: dict[str, Any]
    intervals: dict[str, Interval]
    differences: dict[str, Difference]
    by_grade: dict[str, dict[int, Interval]]
    line_saris: list[float]


@dataclass(frozen=True)
class Comparison:
    """What `compare` finds. The first system is the baseline."""

    benchmark: Benchmark
    systems: list[System]

    @property
    def signature(self) -> str:
        """The scores' scales, and the test."""
        return f"{self.systems[0].scores['signature']}|bootstrap:{RESAMPLES}"

    @property
    def metrics(self) -> list[str]:
        """Those that any system has an interval for, in the order of a table."""
        return [metric for metric in LABELS if any(metric in system.intervals for system in self.systems)]

    def to_json(self) -> dict[str, Any]:
        """What `evaluate --json` prints for several systems."""
        systems = {
            system.name: system.scores
            | {"intervals": {metric: [found.low, found.high] for metric, found in system.intervals.items()}}
            | {"differences": {metric: found._asdict() for metric, found in system.differences.items()}}
            for system in self.systems
        }
        return {"baseline": self.systems[0].name, "systems": systems, "signature": self.signature}


def compare(
    outputs: Mapping[str, Sequence[str]], benchmark: Benchmark, on_progress: OnProgress = ignore_progress
) -> Comparison:
    """Scores each system, and tests it against the first by the paired bootstrap.

    Args:
        outputs: each system's lines, by its name.
        benchmark: the texts and scales.
        on_progress: told how many systems are done.

    >>> benchmark = Benchmark(sources=["A feline.", "A canine."], references=[["A cat.", "A dog."]])
    >>> found = compare({"copy": benchmark.sources, "ours": ["A cat.", "A dog."]}, benchmark)
    >>> found.systems[1].differences["sari"].is_clear
    True
    """
    grades = [] if benchmark.grades is None else sorted(set(benchmark.grades))
    systems: list[System] = []
    baseline: Resampled = {}
    for name, lines in outputs.items():
        on_progress(Progress("scoring", len(systems), len(outputs)))
        scores = all_scores(lines, benchmark, name)
        statistics = _line_statistics(lines, benchmark)
        draws = resampled(_by_source_and_grade(statistics, benchmark, grades), partial(_scores, grades))
        defined = {key: values for key, values in draws.items() if not np.isnan(values[0])}
        overall = {metric: defined[metric] for metric in LABELS if metric in defined and scores[metric] is not None}
        differences = {metric: overall[metric] - baseline[metric] for metric in baseline if metric in overall}
        system = System(
            name=name,
            outputs=lines,
            scores=scores,
            intervals={metric: interval([values]) for metric, values in overall.items()},
            differences={metric: Difference(*interval([gap]), p_value(gap)) for metric, gap in differences.items()},
            by_grade={metric: _at_each_grade(defined, metric, grades) for metric in _BY_GRADE},
            line_saris=[sari_from_statistics(line).score for line in statistics["sari"]],
        )
        baseline = baseline if systems else overall
        systems.append(system)
    return Comparison(benchmark, systems)


def _line_statistics(outputs: Sequence[str], benchmark: Benchmark) -> Statistics:
    scales: dict[str, Any] = {"sari": benchmark.sari, "lowercase": benchmark.lowercase}
    against_references = reference_statistics(benchmark.sources, outputs, benchmark.references, **scales)
    meaning = meaning_statistics(benchmark.sources, outputs, benchmark.judge) if benchmark.judge else {}
    return against_references | meaning | grade_statistics(outputs, benchmark.grades, benchmark.counts)


def _by_source_and_grade(statistics: Statistics, benchmark: Benchmark, grades: list[int]) -> Statistics:
    """Sums into [source, grade, ...]. Rewrites of one source are not independent, so they are drawn together."""
    rows = {source: row for row, source in enumerate(dict.fromkeys(benchmark.sources))}
    row_of_line = [rows[source] for source in benchmark.sources]
    column_of_line = (
        np.zeros_like(row_of_line) if benchmark.grades is None else np.searchsorted(grades, benchmark.grades)
    )
    summed = {}
    for name, values in statistics.items():
        summed[name] = np.zeros((len(rows), len(grades) or 1, *values.shape[1:]))
        np.add.at(summed[name], (np.array(row_of_line), column_of_line), values)
    return summed


def _scores(grades: list[int], totals: Totals) -> dict[str, float]:
    """The whole set's scores, and each grade's under keys such as "fkgl 4"."""
    whole = {name: values.sum(0) for name, values in totals.items()}
    scores = reference_scores(whole) | grade_scores(whole) | meaning_scores(whole)
    errors = []
    for column, grade in enumerate(grades):
        own = {name: values[column] for name, values in totals.items()}
        found = grade_scores(own)
        found["sari"] = sari_from_statistics(own["sari"]).score if own["length"][1] else np.nan
        scores |= {f"{metric} {grade}": value for metric, value in found.items()}
        if own["length"][1]:  # A resample may have no line of a rare grade.
            errors.append(abs(found["fkgl"] - grade))
    return scores | ({"grade_mae": fmean(errors)} if errors else {})


def _at_each_grade(draws: Resampled, metric: str, grades: list[int]) -> dict[int, Interval]:
    return {grade: interval([draws[key]]) for grade in grades if (key := f"{metric} {grade}") in draws}


def figure(metric: str, value: float, *, signed: bool = False) -> str:
    """A score with the places that suit it.

    >>> figure("mpmi", 0.0834), figure("bleu", 1.044, signed=True)
    ('0.083', '+1.04')
    """
    return f"{value:{'+' if signed else ''}.{3 if metric.startswith('mpmi') else 2}f}"
