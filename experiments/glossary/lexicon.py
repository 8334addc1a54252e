"""Compare `grade_of` with the ratings, from 1 to 6, that learners of English gave to words (Maddela and Xu, 2018).

    python -m experiments.glossary.lexicon

The lexicon is only measured against. Nothing is tuned on it or taken from it.
"""

from collections.abc import Callable
from statistics import mean

from scipy.stats import spearmanr

from data_prep.downloads import fetch_lines
from softgrade.leveling.difficulty import grade_of

_RATED_EASY, _RATED_HARD = 2, 4  # At most, and at least.


def ratings() -> dict[str, float]:
    """The mean rating of each word in lower case. The others are mostly names."""
    rows = (line.split("\t") for line in fetch_lines("word-complexity-lexicon/lexicon.tsv") if line)
    return {word: float(rating) for word, rating in rows if word.isalpha() and word.islower()}


def report(grader: Callable[[str], int]) -> str:
    """The rank correlation, and how many of the easy words and of the hard ones `grader` calls hard."""
    rated = ratings()
    grades = {word: grader(word) for word in rated}
    correlation = spearmanr(list(grades.values()), list(rated.values())).statistic
    easy = [grades[word] for word, rating in rated.items() if rating <= _RATED_EASY]
    hard = [grades[word] for word, rating in rated.items() if rating >= _RATED_HARD]
    lines = [f"{len(rated)} words, {len(easy)} rated easy and {len(hard)} hard; Spearman's rho {correlation:.3f}"]
    for grade in (3, 5, 7):
        of_easy, of_hard = (mean(found > grade for found in group) for group in (easy, hard))
        lines.append(f"hard for grade {grade}: {of_easy:.1%} of the easy words, {of_hard:.1%} of the hard")
    return "\n".join(lines)


if __name__ == "__main__":
    print(report(grade_of))
