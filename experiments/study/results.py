"""A study's scores: means over seeds, and differences between systems with their intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean
from typing import NamedTuple

import numpy as np

from experiments.study.held_out import TestSet
from experiments.study.measures import Measures
from experiments.study.plan import Study
from softgrade.lexical.counts import WordCounts
from softgrade.metrics.meaning import meaning_scores
from softgrade.metrics.significance import Interval, Resampled, Score, interval, resampled
from softgrade.metrics.statistics import Totals, grade_scores, reference_scores


class Mean(NamedTuple):
    value: float
    spread: float | None = None  # The sample standard deviation over seeds.

    @classmethod
    def of(cls, values: Sequence[float]) -> "Mean":
        return cls(float(np.mean(values)), float(np.std(values, ddof=1)) if len(values) > 1 else None)


def _table_2_scores(totals: Totals) -> dict[str, float]:
    return reference_scores(totals) | grade_scores(totals) | meaning_scores(totals)


def _table_4_scores(grades: Sequence[int], totals: Totals) -> dict[str, float]:
    found = {grade: grade_scores({name: sums[n] for name, sums in totals.items()}) for n, grade in enumerate(grades)}
    errors = [scores["fkgl"] - grade for grade, scores in found.items()]
    by_grade = {f"{name} {grade}": value for grade, scores in found.items() for name, value in scores.items()}
    mpmi = fmean(scores["mpmi"] for scores in found.values())
    gap = found[max(grades)]["fkgl"] - found[min(grades)]["fkgl"]
    return by_grade | {
        "grade_mae": fmean(map(abs, errors)),
        "grade_bias": fmean(errors),
        "grade_gap": gap,
        "mpmi": mpmi,
    }


@dataclass(frozen=True)
class Results:
    study: Study
    split: str
    sets: Mapping[str, TestSet]
    counts: WordCounts
    measures: Mapping[tuple[str, int], Measures]  # By system and seed.
    not_run: Sequence[tuple[str, int]] = ()  # The plan's other runs.
    _resampled: dict[tuple[str, int, str], Resampled] = field(default_factory=dict)

    def runs(self, system: str) -> list[Measures]:
        return [self.measures[system, seed] for seed in self.study.seeds_of(system)]

    def _score(self, test: str) -> Score:
        return _table_2_scores if self.sets[test].references else partial(_table_4_scores, self.sets[test].grades)

    def _draws(self, system: str, seed: int, test: str) -> Resampled:
        if (system, seed, test) not in self._resampled:
            self._resampled[system, seed, test] = resampled(
                self.measures[system, seed].statistics[test], self._score(test)
            )
        return self._resampled[system, seed, test]

    def scores_of(self, outputs: Sequence[str], test: str) -> Mapping[str, float]:
        """For the rows that no system wrote."""
        statistics = self.sets[test].statistics(outputs, self.study, self.counts)
        return self._score(test)({name: values.sum(0, dtype=float) for name, values in statistics.items()})

    def mean(self, system: str, test: str, metric: str) -> Mean:
        return Mean.of([self._draws(system, seed, test)[metric][0] for seed in self.study.seeds_of(system)])

    def shared_seeds(self, system: str, against: str | None) -> list[int]:
        return [seed for seed in self.study.seeds_of(system) if against is None or (against, seed) in self.measures]

    def difference(self, system: str, against: str | None, test: str, metric: str) -> Interval | None:
        """Over the seeds that both have, if any. Against None, it is the score's own interval."""
        seeds = self.shared_seeds(system, against)
        differences = [
            self._draws(system, seed, test)[metric] - (self._draws(against, seed, test)[metric] if against else 0)
            for seed in seeds
        ]
        return interval(differences) if seeds else None
