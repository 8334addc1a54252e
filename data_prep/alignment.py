"""Sentence alignment between two versions of an article, by dynamic programming over word overlap."""

from collections.abc import Sequence

from softgrade.text.words import words

_SHAPES = ((1, 1), (1, 2), (1, 3), (2, 1), (3, 1))  # Sentences on each side of a match.
_LEAST_OVERLAP = 0.4


def _runs(sentences: Sequence[str]) -> dict[tuple[int, int], set[str]]:
    """The words of each run of up to three sentences, by its end and length."""
    found = [set(words(sentence.lower())) for sentence in sentences]
    return {
        (end, length): set().union(*found[end - length : end])
        for length in (1, 2, 3)
        for end in range(length, len(found) + 1)
    }


def align(sources: Sequence[str], targets: Sequence[str]) -> list[tuple[str, str]]:
    """Matches in reading order, with the greatest total overlap (Dice). A sentence with no match is left out.

    >>> align(["Rain fell and the river rose.", "Nobody minded."], ["Rain fell.", "The river rose."])
    [('Rain fell and the river rose.', 'Rain fell. The river rose.')]
    """
    source_runs, target_runs = _runs(sources), _runs(targets)
    best: dict[tuple[int, int], tuple[float, int, int]] = {}  # The total, and the last move's shape.
    for i in range(len(sources) + 1):
        for j in range(len(targets) + 1):
            moves = [(best[i - m, j - n][0], m, n) for m, n in ((1, 0), (0, 1)) if i >= m and j >= n]
            for m, n in _SHAPES:
                if (left := source_runs.get((i, m))) and (right := target_runs.get((j, n))):
                    gain = 2 * len(left & right) / (len(left) + len(right)) - _LEAST_OVERLAP
                    if gain > 0:
                        moves.append((best[i - m, j - n][0] + gain, m, n))
            best[i, j] = max(moves, key=lambda move: move[0], default=(0.0, 0, 0))
    matches, i, j = [], len(sources), len(targets)
    while i and j:
        _, m, n = best[i, j]
        if m and n:
            matches.append((" ".join(sources[i - m : i]), " ".join(targets[j - n : j])))
        i, j = i - m, j - n
    return matches[::-1]
