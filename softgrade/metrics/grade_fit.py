"""How well outputs suit the grades that were asked for: by their words (MPMI) and by FKGL."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from softgrade.lexical.counts import WordCounts
from softgrade.text.readability import pooled_readability
from softgrade.text.words import lowercased_tokens


class Mpmi(NamedTuple):
    mean: float | None
    unseen_share: float | None  # Of words that their grade's training text lacks. Each adds 0.


def pmi_totals(outputs: Sequence[str], grades: Sequence[int], counts: WordCounts) -> NDArray[np.float64]:
    """For each output: the sum of its words' PMI with its grade, their number, and how many that grade lacks."""
    import jax.numpy as jnp  # It is slow to import, and only this metric needs it.

    from softgrade.lexical.table import pmi

    table = np.asarray(pmi(jnp.asarray(counts.matrix, jnp.float32)), float)
    totals = []
    for tokens, grade in zip(map(lowercased_tokens, outputs), grades, strict=True):
        seen = [counts.rows[word] for word in tokens if word in counts.by_grade.get(grade, ())]
        totals.append((table[seen, grade].sum(), len(tokens), len(tokens) - len(seen)))
    return np.array(totals).reshape(-1, 3)


def mpmi(outputs: Sequence[str], grades: Sequence[int], counts: WordCounts) -> Mpmi:
    """The mean over all output words of PMI(w, l), negative values included."""
    total, tokens, unseen = pmi_totals(outputs, grades, counts).sum(0).tolist()
    return Mpmi(total / tokens, unseen / tokens) if tokens else Mpmi(None, None)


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
