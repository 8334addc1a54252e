"""A document's sentences in passages, each of which is brought to the grade on its own."""

from collections.abc import Sequence
from itertools import groupby

from softgrade.documents.segments import Segment

Passage = list[int]  # The places of its sentences among the document's segments.

_FEWEST_WORDS, _MOST_WORDS = 150, 400  # FKGL is erratic over fewer. Over more, an easy page would excuse a hard one.


def passages(segments: Sequence[Segment]) -> list[Passage]:
    """The prose, in passages that never cross a heading, and that end with a paragraph unless it is very long."""
    sections: list[list[int]] = [[]]
    for index, segment in enumerate(segments):
        if segment.is_heading:
            sections.append([])
        elif segment.is_prose:
            sections[-1].append(index)
    return [passage for section in sections if section for passage in _passages_of_section(segments, section)]


def _passages_of_section(segments: Sequence[Segment], section: Sequence[int]) -> list[Passage]:
    found: list[Passage] = [[]]
    words = 0
    for _, paragraph in groupby(section, lambda index: segments[index].paragraph):
        for place, index in enumerate(paragraph):
            opens_the_paragraph = place == 0
            if words >= (_FEWEST_WORDS if opens_the_paragraph else _MOST_WORDS):
                found.append([])
                words = 0
            found[-1].append(index)
            words += len(segments[index].text.split())
    if len(found) > 1 and words < _FEWEST_WORDS / 2:
        short_ending = found.pop()
        found[-1] += short_ending
    return found
