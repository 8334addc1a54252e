"""Sentence boundaries within one paragraph."""

import re
from functools import lru_cache
from itertools import pairwise

from syntok import segmenter

_END = re.compile(r"[.!?…。！？][^\w\s]{0,5}\s+")
_MISSED_ENDS = (
    # In tokenised text a full stop stands alone, and the next sentence may be in lower case.
    re.compile(r"(?<=[^.\s]) [.!?] (?=\w)"),
    # syntok takes some plain words, such as "art" and "sat", for abbreviations. These words only open a sentence.
    re.compile(r"\b[a-z]{2,}(?<!vs)\. +(?=(?:The|They|Then|There|Th[ie]se?|That|It|He|She|We|You|But|So|And)\b)"),
    # It takes "3.50." for one too.
    re.compile(r"(?<=\d)\.\d+\. +(?=[A-Z])"),
)


@lru_cache(maxsize=256)  # Each check and measure of a rewrite splits it again.
def sentence_spans(paragraph: str) -> tuple[tuple[int, int], ...]:
    """Each sentence's start and end. Only white space lies outside them."""
    starts = {0, len(paragraph)}
    if after_ends := {match.end() for match in _END.finditer(paragraph.rstrip())}:
        flat = re.sub(r"\s", " ", paragraph)
        found = (sentence[0].offset for block in segmenter.analyze(flat) for sentence in block)
        starts.update(after_ends.intersection(found))
        starts.update(match.end() for pattern in _MISSED_ENDS for match in pattern.finditer(flat))
    spans = []
    for start, end in pairwise(sorted(starts)):
        piece = paragraph[start:end]
        if piece.strip():
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return tuple(spans)


def sentences(paragraph: str) -> list[str]:
    """
    >>> sentences("Dr. Lee paid $3.50. She hid.")
    ['Dr. Lee paid $3.50.', 'She hid.']
    """
    return [paragraph[start:end] for start, end in sentence_spans(paragraph)]
