"""A document's sentences in passages, each of which is brought to the grade on its own."""

from collections.abc import Sequence
from itertools import groupby

from softgrade.documents.segments import Segment

_FEWEST_WORDS, _MOST_WORDS = 150, 400  # FKGL is erratic over fewer. Over more, an easy page would excuse a hard one.


def passages(segments: Sequence[Segment]) -> list[list[int]]:
    """The prose segments' places. A passage ends with a paragraph, unless that is very long."""
    found: list[list[int]] = [[]]
    words = 0
    prose = (place for place, segment in enumerate(segments) if segment.is_prose)
    for _, paragraph in groupby(prose, lambda place: segments[place].paragraph):
        for number, place in enumerate(paragraph):
            if words >= (_MOST_WORDS if number else _FEWEST_WORDS):
                found.append([])
                words = 0
            found[-1].append(place)
            words += len(segments[place].text.split())
    if len(found) > 1 and words < _FEWEST_WORDS / 2:
        found[-2:] = [found[-2] + found[-1]]
    return [passage for passage in found if passage]
