"""A sentence and its rewrite in stretches, marked with what a reviewer should look at."""

from collections.abc import Container, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from softgrade.text.words import TOKEN
from softgrade.verification.protocol import Span


class Stretch(NamedTuple):
    text: str
    is_changed: bool = False  # The other text lacks it.
    is_doubtful: bool = False  # The verifier points at it.
    is_hard: bool = False


def marked(
    source: str, output: str, doubts: tuple[Span | None, Span | None], hard_words: Container[str]
) -> tuple[list[Stretch], list[Stretch]]:
    """The stretches of each text. `doubts` has the doubtful place in each, if any.

    >>> _, output = marked("It is enormous.", "It is big.", (None, (6, 9)), ())
    >>> [stretch.text for stretch in output if stretch.is_changed and stretch.is_doubtful]
    ['big']
    """
    before, after = (TOKEN.findall(text) for text in (source, output))
    shared: Sequence[tuple[int, int, int]] = [(0, 0, len(before))]
    if source != output:
        matcher = SequenceMatcher(None, [*map(str.lower, before)], [*map(str.lower, after)], autojunk=False)
        shared = matcher.get_matching_blocks()
    kept = {start + offset for start, _, size in shared for offset in range(size)}
    copied = {start + offset for _, start, size in shared for offset in range(size)}
    return _stretches(source, kept, doubts[0], ()), _stretches(output, copied, doubts[1], hard_words)


def _stretches(text: str, same: set[int], doubt: Span | None, hard_words: Container[str]) -> list[Stretch]:
    """A space is marked if the words on both sides of it are."""
    pieces, position, last = [], 0, Stretch("")
    for number, token in enumerate(TOKEN.finditer(text)):
        is_doubtful = doubt is not None and token.start() < doubt[1] and token.end() > doubt[0]
        word = Stretch(token[0], number not in same, is_doubtful, token[0].lower() in hard_words)
        if gap := text[position : token.start()]:
            pieces.append(Stretch(gap, word.is_changed and last.is_changed, is_doubtful and last.is_doubtful))
        pieces.append(word)
        position, last = token.end(), word
    groups = groupby(pieces, lambda piece: piece[1:])
    return [Stretch("".join(piece.text for piece in group), *marks) for marks, group in groups]
