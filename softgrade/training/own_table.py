"""A weight table that the caller brings: an array, a graded word list, or weights by word and grade."""

import hashlib
from collections.abc import Mapping
from typing import Any, TypeAlias

import jax.numpy as jnp
import numpy as np
from numpy.typing import ArrayLike, NDArray

from softgrade.config import GRADES
from softgrade.errors import SoftgradeError, warn
from softgrade.lexical.table import Table
from softgrade.models.protocol import Model
from softgrade.text.grades import parse_grade

OwnTable: TypeAlias = Mapping[str, int] | Mapping[str, Mapping[int, float]] | ArrayLike

_COLUMNS = GRADES.stop  # Column l is grade l.


def table_for(model: Model, own: OwnTable, strength: float) -> Table:
    """The caller's table, over the model's tokens.

    Args:
        model: gives the vocabulary.
        own: one of three things. An array of the shape [vocabulary, 13] is used as it is. In `{word: grade}`,
            a word weighs 1 + `strength` from its grade up. In `{word: {grade: weight}}` it weighs what is stated.
            All else weighs 1. A token that is a piece of several listed words takes their highest weight.
        strength: see `own`.

    Example:
        table_for(model, {"big": 2, "enormous": 5}, strength=1.0)
    """
    table = _from_words(model, own, strength) if isinstance(own, Mapping) else _numbers(own)
    if table.shape != (model.vocabulary_size, _COLUMNS):
        raise SoftgradeError(
            f"the table must have the shape ({model.vocabulary_size}, {_COLUMNS}), with a row for each of the model's "
            f"tokens and grade l in column l, not {table.shape}"
        )
    return jnp.asarray(table)


def fingerprint(own: OwnTable) -> str:
    """Tells one table from another, so that a run is not resumed with the wrong one."""
    if isinstance(own, Mapping):
        content = repr(sorted((str(word), _row(word, entry, 1).tolist()) for word, entry in own.items())).encode()
    else:
        content = _numbers(own).tobytes()
    return hashlib.sha256(content).hexdigest()[:12]


def _from_words(model: Model, words: Mapping[str, Any], strength: float) -> NDArray[np.float32]:
    rows: dict[int, NDArray[np.float32]] = {}
    unknown = 0
    for word, entry in words.items():
        row = _row(word, entry, strength)
        spellings = {word, word[:1].upper() + word[1:]}  # It may begin a sentence.
        tokens = {token for spelling in spellings for token in model.tokenize(spelling)} - {model.unknown_id}
        unknown += not tokens
        for token in tokens:
            rows[token] = np.maximum(rows.get(token, row), row)
    if not rows:
        raise SoftgradeError("the table has no word that is in the model's vocabulary")
    if unknown:
        warn(f"{unknown:,} of the table's {len(words):,} words are not in the model's vocabulary, so they weigh 1")
    table = np.ones((model.vocabulary_size, _COLUMNS), np.float32)
    table[list(rows)] = list(rows.values())
    return table


def _row(word: Any, entry: Any, strength: float) -> NDArray[np.float32]:
    """One word's weight at each grade."""
    if not isinstance(word, str):
        raise SoftgradeError(f"the table's keys must be words, not {word!r}")
    row = np.ones(_COLUMNS, np.float32)
    try:
        if isinstance(entry, Mapping):
            row[[parse_grade(grade) for grade in entry]] = _numbers(list(entry.values()))
        else:
            # Word lists begin in kindergarten, below the lowest grade that is written for.
            first = GRADES.start if entry in (0, 1, "0", "1", "K") else parse_grade(entry)
            row[first:] += strength
    except SoftgradeError as error:
        raise SoftgradeError(f"in the table's entry for {word!r}: {error}") from None
    return row


def _numbers(values: Any) -> NDArray[np.float32]:
    try:
        numbers = np.asarray(values, np.float32)
    except (TypeError, ValueError):
        raise SoftgradeError("a table is an array of numbers, {word: grade} or {word: {grade: weight}}") from None
    if not (np.isfinite(numbers) & (numbers >= 0)).all():
        raise SoftgradeError("the table's weights must be finite and not negative")
    return numbers
