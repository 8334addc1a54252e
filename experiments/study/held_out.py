"""What every system is scored on, and its outputs as statistics with a row for each distinct source."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from data_prep.benchmarks import asset, turkcorpus
from experiments.study.pinned import pinned_pairs
from experiments.study.plan import EVERY_GRADE, OWN, OtherTest, Study
from softgrade.corpus.pairs import Pair
from softgrade.corpus.splits import Splits, load_splits
from softgrade.errors import SoftgradeError, warn
from softgrade.lexical.counts import WordCounts
from softgrade.metrics.meaning import Judge, meaning_statistics
from softgrade.metrics.statistics import Statistics, grade_statistics, reference_statistics
from softgrade.text.files import write_text
from softgrade.text.readability import measured_grade

_TABLE_4_GRADES = range(8, 1, -1)
_EVERY_NTH_OF_VALID = 5  # The benchmarks have 2,000 validation sentences, and 359 for testing.
_EXAMPLES = 3
_MOST_WORDS_SHOWN = 30  # A source that is too long for a model comes back as it is, and shows nothing.


@dataclass(frozen=True)
class TestSet:
    pairs: Sequence[Pair]
    references: Sequence[Sequence[str]]  # A list for each. Table 4's set has none.
    left_out: str = ""  # How many pairs of the split it lacks, and why.

    @property
    def sources(self) -> list[str]:
        return [pair.source for pair in self.pairs]

    @cached_property
    def grades(self) -> list[int]:
        return sorted({pair.grade for pair in self.pairs}, reverse=True)

    @cached_property
    def examples(self) -> list[int]:
        """The places of a few short sources, drawn blind, each at a high and a low grade: 7 and 4, as in the paper."""
        distinct = list(dict.fromkeys(self.sources))
        short = [source for source in distinct if len(source.split()) <= _MOST_WORDS_SHOWN] or distinct
        places = []
        for source in random.Random(0).sample(short, min(_EXAMPLES, len(short))):
            at = {pair.grade: place for place, pair in enumerate(self.pairs) if pair.source == source}
            places += [at[min((abs(grade - wanted), grade) for grade in at)[1]] for wanted in (7, 4)]
        return list(dict.fromkeys(places))

    def statistics(
        self, outputs: Sequence[str], study: Study, counts: WordCounts, judge: Judge | None = None
    ) -> Statistics:
        """A source's pairs are not independent, so they are resampled together. Table 4's keep their grades apart."""
        found = grade_statistics(outputs, [pair.grade for pair in self.pairs], counts)
        if judge:
            found |= meaning_statistics(self.sources, outputs, judge)
        rows = {source: row for row, source in enumerate(dict.fromkeys(self.sources))}
        places, shape = [[rows[source] for source in self.sources]], [len(rows)]
        if self.references:
            found |= reference_statistics(
                self.sources, outputs, self.references, sari=study.sari, lowercase=study.lowercase
            )
        else:
            places.append([self.grades.index(pair.grade) for pair in self.pairs])
            shape.append(len(self.grades))
        summed = {name: np.zeros((*shape, *values.shape[1:]), np.float32) for name, values in found.items()}
        for name, values in found.items():
            np.add.at(summed[name], tuple(places), values)
        return summed

    def write(self, folder: Path) -> None:
        """As EASSE and `softgrade evaluate` read them."""
        files = {"source": self.sources, "grades": [str(pair.grade) for pair in self.pairs]}
        for name, lines in (files | {f"reference.{n}": lines for n, lines in enumerate(self.references)}).items():
            write_lines(folder / f"{name}.txt", lines)


def write_lines(path: Path, lines: Sequence[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_text(path, "".join(line + "\n" for line in lines))


def sets_of(study: Study, splits: Splits, split: str) -> Mapping[str, TestSet]:
    trained = {pair.grade for pair in splits.train}
    own = _at_grades(getattr(splits, split), trained, f"the {split} split")
    sources = {pair.source: pair.source_grade or measured_grade(pair.source) for pair in own.pairs}
    lower = [
        Pair(source, "", grade)
        for source, top in sources.items()
        for grade in _TABLE_4_GRADES
        if grade in trained and grade < top
    ]
    others = {name: _other(name, test, split, trained) for name, test in study.tests.items()}
    return {OWN: own, **others} | ({EVERY_GRADE: TestSet(lower, [])} if lower else {})


def _at_grades(
    pairs: Sequence[Pair], trained: set[int], name: str, dropped: Mapping[str, int] | None = None
) -> TestSet:
    """`dropped` counts, by their reasons, the pairs that filters have already taken from `pairs`."""
    kept = [pair for pair in pairs if pair.grade in trained]
    if not kept:
        raise SoftgradeError(f"{name} has no pairs at the grades of the training pairs")
    reasons = Counter(dropped) + Counter({"at grades that training lacks": len(pairs) - len(kept)})
    left_out = ""
    if reasons:
        listed = "; ".join(f"{reason}: {count:,}" for reason, count in reasons.most_common())
        left_out = f"{reasons.total():,} of {reasons.total() + len(kept):,} pairs ({listed})"
        warn(f"{name}: left out {left_out}")
    return TestSet(kept, [[pair.target for pair in kept]], left_out)


def _other(name: str, test: OtherTest, split: str, trained: set[int]) -> TestSet:
    if test.data == "onestopenglish":
        pairs, dropped = pinned_pairs(split)
        return _at_grades(pairs, trained, name, dropped)
    if test.grade is None:
        return _at_grades(getattr(load_splits(test.data), split), trained, name)
    if test.grade not in trained:
        raise SoftgradeError(f"test {name} asks for grade {test.grade}, which the training pairs lack")
    sources, references = (asset if test.data == "asset" else turkcorpus)(split)
    every = _EVERY_NTH_OF_VALID if split == "valid" else 1
    return TestSet(
        [Pair(source, "", test.grade) for source in sources[::every]], [lines[::every] for lines in references]
    )
