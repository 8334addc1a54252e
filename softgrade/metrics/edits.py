"""The paper's Table 6, from word alignments: what an output did to each span of its source, beside the reference."""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from softgrade.text.words import words

_KEPT, _DELETED, _REPLACED = "kept", "deleted", "replaced"


class Edits(NamedTuple):
    """Counts of spans. The last four are substitutions."""

    deletions_missed: int = 0
    deletions_in_excess: int = 0
    right: int = 0
    wrong: int = 0
    missed: int = 0
    in_excess: int = 0


class _Fate(NamedTuple):
    kind: str
    replacement: tuple[str, ...] = ()


# By what the reference did, and what the output did.
_KINDS = {
    (_DELETED, _KEPT): "deletions_missed",
    (_DELETED, _REPLACED): "deletions_missed",
    (_KEPT, _DELETED): "deletions_in_excess",
    (_REPLACED, _DELETED): "deletions_in_excess",
    (_REPLACED, _KEPT): "missed",
    (_KEPT, _REPLACED): "in_excess",
}


def _fates(source: Sequence[str], rewrite: Sequence[str]) -> list[_Fate]:
    """One for each source word. Between matches, words pair off from the left, and the source's last take none."""
    gaps = [
        (range(start, end), rewrite[first:last])
        for tag, start, end, first, last in SequenceMatcher(None, source, rewrite, autojunk=False).get_opcodes()
        if tag != "equal"
    ]
    moved = Counter(source[n] for places, _ in gaps for n in places) & Counter(w for _, new in gaps for w in new)
    leaving, arriving = moved.copy(), moved.copy()

    def claims(pool: Counter[str], word: str) -> bool:
        pool[word] -= 1
        return pool[word] >= 0

    fates = [_Fate(_KEPT)] * len(source)
    for places, written in gaps:
        lost = [n for n in places if not claims(leaving, source[n])]
        new = [word for word in written if not claims(arriving, word)]
        for rank, n in enumerate(lost):
            replacement = new[rank:] if n == lost[-1] else new[rank : rank + 1]
            fates[n] = _Fate(_REPLACED, tuple(replacement)) if replacement else _Fate(_DELETED)
    return fates


def count_edits(source: str, output: str, reference: str) -> Edits:
    """A span is a run of words that the reference treats alike, as does the output. Case and punctuation don't count.

    >>> count_edits("The feline slumbered.", "The cat slumbered.", "The cat slept.")
    Edits(deletions_missed=0, deletions_in_excess=0, right=1, wrong=0, missed=1, in_excess=0)
    """
    original, wanted, written = (words(text.lower().replace("’", "'")) for text in (source, reference, output))
    fates = zip(_fates(original, wanted), _fates(original, written), strict=True)
    counts: Counter[str] = Counter()
    for kinds, span in groupby(fates, lambda both: (both[0].kind, both[1].kind)):
        if kinds == (_REPLACED, _REPLACED):
            gold, system = ([word for fate in side for word in fate.replacement] for side in zip(*span, strict=True))
            counts["right" if gold == system else "wrong"] += 1
        elif kinds in _KINDS:
            counts[_KINDS[kinds]] += 1
    return Edits(**counts)
