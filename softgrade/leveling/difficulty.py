"""Which words are hard for a grade."""

from collections.abc import Sequence
from functools import cache

from softgrade.config import GRADES
from softgrade.text.words import ADDRESS, words


@cache
def grade_of(word: str) -> int:
    """The first grade for which the word is not hard."""
    from wordfreq import zipf_frequency

    zipf = zipf_frequency(word, "en", "small")
    return next((grade for grade in GRADES if zipf >= 4.7 - 0.15 * grade), GRADES[-1] + 1)


def hard_words(texts: Sequence[str], grade: int) -> list[str]:
    """The words of `texts` that are hard for `grade`, hardest first."""
    found = dict.fromkeys(word for text in texts for word in words(ADDRESS.sub(" ", text)))
    hard = [word for word in found if word.isalpha() and word.islower() and grade_of(word) > grade]
    return sorted(hard, key=grade_of, reverse=True)
