"""Which words are hard for a grade: those that are rare in English, and that the model's data rarely uses by then."""

from collections.abc import Mapping
from functools import cache

from softgrade.config import GRADES
from softgrade.leveling.names import bare_words, names
from softgrade.lexical.counts import WordCounts

# On the Zipf scale, 3 is once in a million words, and 4 ten times that.
_ZIPF_AT_GRADE_0, _ZIPF_FOR_A_GRADE = 4.7, 0.15
_LEAST_RATE, _LEAST_COUNT = 3e-5, 3  # In the model's text for a grade.


class Difficulty:
    def __init__(self, counts: WordCounts) -> None:
        self._counts: Mapping[int, Mapping[str, int]] = counts.by_grade
        self._enough = {g: max(_LEAST_RATE * sum(found.values()), _LEAST_COUNT) for g, found in self._counts.items()}
        self.grade_of = cache(self._grade_of)

    def _grade_of(self, word: str) -> int:
        """The first grade for which the word is not hard."""
        from wordfreq import zipf_frequency

        stems = [
            word[: -len(end)] for end in ("s", "es", "ed", "ing") if word.endswith(end) and len(word) > len(end) + 3
        ]
        forms = [word, *stems, *(stem + "e" for stem in stems), word + "d" * word.endswith("e")]
        zipf = max(zipf_frequency(form, "en", "small") for form in forms)
        for grade in GRADES:
            is_used = grade in self._counts and self._counts[grade].get(word, 0) >= self._enough[grade]
            if is_used or zipf >= _ZIPF_AT_GRADE_0 - _ZIPF_FOR_A_GRADE * grade:
                return grade
        return GRADES[-1] + 1

    def hard_words(self, text: str, grade: int) -> list[str]:
        """In lower case. Names and numbers are never hard."""
        found = [word for word in bare_words(text) if word.isalpha() and self.grade_of(word.lower()) > grade]
        named = names(text) if any(word[0].isupper() for word in found) else set()
        return [word.lower() for word in found if word not in named]
