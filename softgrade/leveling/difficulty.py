"""Which words are hard for a grade.

Rare and long words come late. That rule fails for words that children know though adults seldom write them ("puppy"),
and for the reverse ("federal"), so the lists in bundled/word_grades/ overrule it.
"""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path

from softgrade.config import GRADES
from softgrade.leveling.definitions import definitions
from softgrade.leveling.occurrences import occurrences
from softgrade.text.word_forms import is_function_word, known_lemmas
from softgrade.text.word_roots import american_spelling, dictionary_forms, without_suffix

_LISTS = Path(__file__).parents[1] / "bundled" / "word_grades"

# On the Zipf scale, 3 is once in a million words, and 4 is ten times that.
_ZIPF_AT_FIRST_GRADE = 4.85
_ZIPF_FOR_A_GRADE = 0.26
_ZIPF_FOR_A_LETTER = 0.08
_USUAL_LETTERS = 6

# How much later than its parts a word is known.
_AFFIXES = ("^un", "^re", "less$", "ful$", "er$", "(?<=e)r$")
_GRADES_FOR_AN_AFFIX = 1
_GRADES_FOR_A_COMPOUND = 2
_SHORTEST_PART = 4  # Shorter parts turn up by chance: a "legend" is no "leg end".
_LONGEST_PART = 12  # So that a long run of letters takes no long time.


def hard_words(texts: Sequence[str], grade: int) -> list[str]:
    """The words that a reader in `grade` is unlikely to know. Names, numbers and addresses are never among them.

    Args:
        texts: sentences or paragraphs.
        grade: a US school grade.

    Returns:
        Each word once, whatever its inflections, in lower case and in the form that comes first. The hardest is first.

    >>> hard_words(["Ozymandias saw a puppy, two glaciers and a prodigious glacier."], 3)
    ['prodigious', 'glaciers']
    """
    found: list[str] = []
    seen: set[str] = set()
    for word in dict.fromkeys(place.word for place in occurrences(texts) if not place.is_name):
        if grade_of(word) <= grade:
            continue
        if seen.isdisjoint(dictionary_forms(word)):
            found.append(word)
        seen.update(dictionary_forms(word))
    return sorted(found, key=lambda word: (-grade_of(word), _zipf(word)))


@lru_cache(maxsize=2**16)
def grade_of(word: str) -> int:
    """The first grade for which a word, in any case or inflection, is not hard. Past the last grade it is 13.

    >>> [grade_of(word) for word in ("crayons", "volcano", "perspicacious")]
    [2, 3, 13]
    """
    word = american_spelling(word.lower())
    if len(word) < 3 or not word.isalpha() or is_function_word(word):
        return GRADES[0]
    if word in _listed_grades():
        return _listed_grades()[word]
    return min(map(_grade_of_lemma, dictionary_forms(word)))


@cache
def _listed_grades() -> dict[str, int]:
    return {word: int(path.stem) for path in _LISTS.glob("*.txt") for word in path.read_text("utf-8").split()}


def _grade_of_lemma(lemma: str) -> int:
    if lemma in _listed_grades():
        return _listed_grades()[lemma]
    return min([_grade_by_frequency(lemma), *_grades_by_parts(lemma)])


def _grade_by_frequency(lemma: str) -> int:
    ease = _zipf(lemma) - _ZIPF_FOR_A_LETTER * (len(lemma) - _USUAL_LETTERS)
    grades_later = math.ceil((_ZIPF_AT_FIRST_GRADE - ease) / _ZIPF_FOR_A_GRADE)
    return min(GRADES[0] + max(grades_later, 0), GRADES[-1] + 1)


def _zipf(lemma: str) -> float:
    """How common the word is, with its inflections. Those that are also other words ("rent", of "rend") don't count."""
    import lemminflect
    from wordfreq import word_frequency

    inflections = {form for forms in lemminflect.getAllInflections(lemma).values() for form in forms}
    forms = {lemma, *(form for form in inflections if known_lemmas(form) == {lemma})}
    in_a_billion = 1e9 * sum(word_frequency(form, "en") for form in sorted(forms))
    return math.log10(1 + in_a_billion)


def _grades_by_parts(lemma: str) -> Iterator[int]:
    """The grades at which a reader could work the word out: "gently", "unhappy", "surfer", "snowdrift"."""
    if adjective := without_suffix(lemma):
        yield grade_of(adjective)
    if lemma in definitions():
        return  # It has a meaning of its own: a "deadlock" is no "dead lock".
    for affix in _AFFIXES:
        root = re.sub(affix, "", lemma)
        if root != lemma and len(root) >= _SHORTEST_PART and known_lemmas(root):
            yield grade_of(root) + _GRADES_FOR_AN_AFFIX
    for cut in range(_SHORTEST_PART, min(len(lemma) - _SHORTEST_PART, _LONGEST_PART) + 1):
        parts = lemma[:cut], lemma[cut:]
        if all(map(known_lemmas, parts)):
            yield max(map(grade_of, parts)) + _GRADES_FOR_A_COMPOUND
