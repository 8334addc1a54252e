"""How often each token occurs in text of each grade. Column l of a table is grade l."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from softgrade.config import GRADES
from softgrade.corpus.pairs import Pair
from softgrade.corpus.splits import pairs_to_count
from softgrade.errors import SoftgradeError
from softgrade.text.readability import measured_grade
from softgrade.text.words import lowercased_tokens

COLUMNS = GRADES[-1] + 1
SIDES = ("target", "both")  # What can be counted of a pair. Each gives MPMI another scale.


def graded_texts(pairs: Sequence[Pair], sides: str = "target") -> list[tuple[str, int]]:
    """The targets and, for "both", the sources, each under its own grade."""
    if sides not in SIDES:
        raise SoftgradeError(f"count_sides must be {' or '.join(SIDES)}, not {sides!r}")
    texts = [(pair.target, pair.grade) for pair in pairs]
    if sides == "both":
        texts += [(pair.source, pair.source_grade or measured_grade(pair.source)) for pair in pairs]
    return texts


def count_ids(graded_ids: Iterable[tuple[Sequence[int], int]], vocabulary_size: int) -> NDArray[np.int64]:
    """[vocabulary, grade] counts, from each text's ids and its grade."""
    by_grade: dict[int, list[int]] = defaultdict(list)
    for ids, grade in graded_ids:
        by_grade[grade] += ids
    columns = [np.bincount(np.array(by_grade[grade], int), minlength=vocabulary_size) for grade in range(COLUMNS)]
    return np.stack(columns, axis=1)


@dataclass(frozen=True)
class WordCounts:
    """Counts of lowercased words and punctuation, which mean the same whatever a model's vocabulary.

    Attributes:
        by_grade: `{grade: {word: count}}`.
        sides: which of `SIDES` was counted, if that is known.
    """

    by_grade: Mapping[int, Mapping[str, int]]
    sides: str | None = field(default=None, compare=False)

    @classmethod
    def of(cls, texts: Iterable[tuple[str, int]], sides: str | None = None) -> "WordCounts":
        """Of texts with their grades, as `graded_texts` gives them for `sides`."""
        by_grade: dict[int, Counter[str]] = defaultdict(Counter)
        for text, grade in texts:
            by_grade[grade].update(lowercased_tokens(text))
        return cls(dict(sorted(by_grade.items())), sides)

    @classmethod
    def in_data(cls, data: str | Path | None, encoding: str = "utf-8", sides: str = "target") -> "WordCounts":
        """Of the training pairs in what `--data` names."""
        return cls.of(graded_texts(pairs_to_count(data, encoding), sides), sides)

    @property
    def signature(self) -> str:
        """Names the scale of an MPMI from these counts. Two MPMIs compare only if this is the same for both."""
        digest = hashlib.sha256(json.dumps(self.by_grade, sort_keys=True).encode()).hexdigest()
        return f"mpmi:{self.sides or 'unrecorded'}|counts:{digest[:8]}"

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each word's row of `matrix`."""
        return {word: row for row, word in enumerate(sorted(set().union(*self.by_grade.values())))}

    @cached_property
    def matrix(self) -> NDArray[np.int64]:
        """The counts as [word, grade], for `weight_table`."""
        matrix = np.zeros((len(self.rows), COLUMNS), np.int64)
        for grade, counts in self.by_grade.items():
            matrix[[self.rows[word] for word in counts], grade] = list(counts.values())
        return matrix
