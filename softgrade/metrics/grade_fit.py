"""How well outputs suit the grades that were asked for: by their words (MPMI) and by FKGL."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from softgrade.lexical.counts import WordCounts
from softgrade.text.readability import pooled_readability
from softgrade.text.words import lowercased_tokens


class Mpmi(NamedTuple):
    mean: float | None
    unseen_share: float | None  # Of words that their grade's training text lacks. Each adds 0.


def mpmi(outputs: Sequence[str], grades: Sequence[int], counts: WordCounts) -> Mpmi:
    """The mean over all output words of PMI(w, l), negative values included."""
    import jax.numpy as jnp  # It is slow to import, and only this metric needs it.

    from softgrade.lexical.table import pmi

    tokens = [
        (word, grade) for output, grade in zip(outputs, grades, strict=True) for word in lowercased_tokens(output)
    ]
    if not tokens:
        return Mpmi(None, None)
    table = np.asarray(pmi(jnp.asarray(counts.matrix, jnp.float32)))
    seen = [table[counts.rows[word], grade] for word, grade in tokens if word in counts.by_grade.get(grade, ())]
    return Mpmi(float(np.sum(seen, dtype=float)) / len(tokens), 1 - len(seen) / len(tokens))


def fkgl_by_grade(outputs: Sequence[str], grades: Sequence[int]) -> dict[int, float | None]:
    """FKGL with the counts pooled over each grade's outputs."""
    by_grade = defaultdict(list)
    for output, grade in zip(outputs, grades, strict=True):
        by_grade[grade].append(output)
    return {grade: pooled_readability(by_grade[grade]).fkgl for grade in sorted(by_grade)}


def grade_mae(measured: dict[int, float | None]) -> float | None:
    """The mean over grades of |FKGL − grade|. None if some grade's outputs have no words."""
    errors = [abs(level - grade) for grade, level in measured.items() if level is not None]
    return fmean(errors) if len(errors) == len(measured) else None
