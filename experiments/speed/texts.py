"""Texts of a given length, for the benchmarks that level one."""

from collections.abc import Iterator

_SENTENCES_IN_A_PARAGRAPH = 5


def next_text(sentences: Iterator[str], words: int) -> str:
    """The next sentences, in paragraphs, until there are at least so many words."""
    taken: list[str] = []
    while words > 0:
        taken.append(next(sentences))
        words -= len(taken[-1].split())
    starts = range(0, len(taken), _SENTENCES_IN_A_PARAGRAPH)
    return "\n\n".join(" ".join(taken[start : start + _SENTENCES_IN_A_PARAGRAPH]) for start in starts)
