"""From counts to the weight table f(w, l) = Func(w, l) + 1: equations 3 to 7 of the paper.

Counts have a row for each word and a column for each grade. Columns with no counts are not grades of
the corpus: they weigh 1 and are left out of D.
"""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float

from softgrade.config import GRADES
from softgrade.errors import SoftgradeError, warn
from softgrade.lexical.counts import COLUMNS
from softgrade.lexical.smoothing import toward_neighbours, toward_the_corpus

Table = Float[Array, "vocabulary grade"]


def _in_grade(counts: Table) -> Table:
    """P(w | l)."""
    totals = counts.sum(0)
    return counts / jnp.where(totals > 0, totals, 1)


def tfidf(counts: Table) -> Table:
    """Equation 3: TFIDF(w, l) = P(w | l) · log(D / DF(w)), with D grades, DF(w) of which have w."""
    grades = jnp.maximum((counts.sum(0) > 0).sum(), 1)
    grades_with_word = jnp.maximum((counts > 0).sum(1, keepdims=True), 1)
    return _in_grade(counts) * jnp.log(grades / grades_with_word)


def pmi(counts: Table) -> Table:
    """Equation 4: PMI(w, l) = log(P(w | l) / P(w)), and 0 for a word that the grade lacks."""
    overall = counts.sum(1, keepdims=True) / counts.sum()
    return jnp.log(jnp.where(counts > 0, _in_grade(counts) / overall, 1))


def ppmi(counts: Table) -> Table:
    """Equation 5: PPMI(w, l) = max(PMI(w, l), 0)."""
    return jnp.maximum(pmi(counts), 0)


# Equation 7: Func is PPMI or TFIDF. With zeros in their place, the loss is plain cross-entropy.
_FUNCTIONS: dict[str, Callable[[Table], Table]] = {"ce": jnp.zeros_like, "tfidf": tfidf, "ppmi": ppmi}


def weight_table(
    counts: Float[ArrayLike, "vocabulary grade"],
    loss: str = "ppmi",
    min_count: int = 1,
    *,
    strength: float = 1.0,
    count_smoothing: float = 0.0,
    grade_smoothing: float = 0.0,
) -> Table:
    """f(w, l) = α · Func(w, l) + 1, where Func is PPMI, TFIDF or, for "ce", zero. Always finite and at least 1.

    Args:
        counts: how often each word occurs in text of each grade. It has 13 columns, and column l is grade l, so
            the first two are zeros. The result is indexed the same way: `table[word, grade]`.
        loss: "ppmi", "tfidf" or "ce".
        min_count: words with fewer occurrences in the whole corpus weigh 1.
        strength: α. The paper's is 1.
        count_smoothing: counts added to each word, spread over the grades by their size.
        grade_smoothing: the share of a grade's counts that is taken from the grades beside it.

    >>> counts = np.zeros((2, 13))
    >>> counts[:, 2], counts[:, 8] = [3, 1], [1, 3]
    >>> table = weight_table(counts)
    >>> round(float(table[0, 2]), 2), float(table[0, 8])
    (1.41, 1.0)
    """
    if loss not in _FUNCTIONS:
        raise SoftgradeError(f"loss must be one of {', '.join(_FUNCTIONS)}, not {loss!r}")
    counted = jnp.asarray(counts, jnp.float32)
    if counted.ndim != 2:
        raise SoftgradeError(f"counts must have the shape [vocabulary, grade], not {counted.shape}")
    _check_columns(counts, counted.shape[1])
    if not (strength >= 0 and count_smoothing >= 0 and 0 <= grade_smoothing < 1):
        raise SoftgradeError("strength and the smoothings must be at least 0, and grade_smoothing less than 1")
    smoothed = toward_the_corpus(toward_neighbours(counted, grade_smoothing), count_smoothing)
    # Equation 6. The 1 keeps a word that suits no grade in the loss.
    return 1 + strength * jnp.where(counted.sum(1, keepdims=True) >= min_count, _FUNCTIONS[loss](smoothed), 0)


def _check_columns(counts: ArrayLike, columns: int) -> None:
    """JAX clamps an index that is out of range, so a table that starts at grade 2 would be misread in silence."""
    if columns == COLUMNS:
        return
    if not isinstance(counts, jax.core.Tracer) and not np.asarray(counts)[:, : GRADES.start].any():
        return  # It leaves columns 0 and 1 empty, as it should, and stops at its highest grade.
    problem = (
        f"counts has {columns} columns, but column l is read as grade l: if the first is grade 2, "
        "put two columns of zeros in front, with np.pad(counts, ((0, 0), (2, 0)))"
    )
    if columns == len(GRADES):
        raise SoftgradeError(problem)
    warn(problem)  # Other widths may be classes of the caller's own, numbered from 0.
