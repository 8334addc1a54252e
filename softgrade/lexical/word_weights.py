"""The weight table over words, for reading."""

import numpy as np

from softgrade.lexical.counts import WordCounts
from softgrade.lexical.table import weight_table


class WordWeights:
    def __init__(self, counts: WordCounts, loss: str, min_count: int) -> None:
        self._counts = counts
        self._table = np.asarray(weight_table(counts.matrix, loss, min_count))

    def of(self, word: str, grade: int) -> float:
        return float(self._table[self._counts.rows[word], grade]) if word in self._counts.rows else 1.0

    def heaviest(self, grade: int, top: int) -> dict[str, float]:
        """Words that weigh more than 1, without punctuation. Of equals, the more frequent comes first."""
        seen = self._counts.by_grade[grade]
        weights = {word: self.of(word, grade) for word in seen if word[0].isalnum()}
        ranked = sorted(weights, key=lambda word: (-round(weights[word], 6), -seen[word], word))
        return {word: weights[word] for word in ranked[:top] if weights[word] > 1}
