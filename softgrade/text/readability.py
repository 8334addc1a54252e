"""The Flesch–Kincaid grade level (FKGL)."""

import math
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from softgrade.config import GRADES
from softgrade.text.sentences import sentences
from softgrade.text.syllables import syllables
from softgrade.text.words import spoken_words


class Readability(NamedTuple):
    """The counts that the formula needs."""

    words: int
    sentences: int
    syllables: int

    @property
    def fkgl(self) -> float | None:
        """None for a text with no words."""
        return flesch_kincaid(*self) if self.words else None


def flesch_kincaid(words: Any, sentences: Any, syllables: Any) -> Any:
    """Of numbers, or of arrays of them."""
    return 0.39 * words / sentences + 11.8 * syllables / words - 15.59


def summed(counts: Iterable[Readability]) -> Readability:
    """The counts of several texts together."""
    return Readability(*map(sum, zip(Readability(0, 0, 0), *counts, strict=True)))


def pooled_readability(texts: Iterable[str]) -> Readability:
    """Counts summed over the texts. A sentence never runs past a blank line or the end of its text."""
    word_count = sentence_count = syllable_count = 0
    for paragraph in (paragraph for text in texts for paragraph in re.split(r"\n\s*\n", text)):
        for sentence in sentences(paragraph):
            if words := spoken_words(sentence):
                word_count += len(words)
                sentence_count += 1
                syllable_count += sum(map(syllables, words))
    return Readability(word_count, sentence_count, syllable_count)


def fkgl(text: str) -> float | None:
    """One text's level, or None if it has no words.

    >>> round(fkgl("He and she will be with me."), 2)
    -1.06
    """
    return pooled_readability([text]).fkgl


def nearest_grade(level: float | None) -> int:
    """An FKGL, rounded and clamped to the grades."""
    return min(max(math.floor((level or 0) + 0.5), GRADES[0]), GRADES[-1])


def measured_grade(text: str) -> int:
    """The grade that is nearest to the text's FKGL."""
    return nearest_grade(fkgl(text))
