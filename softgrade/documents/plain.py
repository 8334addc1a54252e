"""Plain text as a document: prose with its paragraphs and lists, or one segment a line."""

import re
from collections.abc import Iterator
from itertools import pairwise

from softgrade.documents.segments import Document, Segment
from softgrade.text.files import split_lines
from softgrade.text.sentences import sentence_spans

_MARKER = re.compile(r"[ \t]*(?:[-*•–]|\(?(?:\d{1,3}|[a-z])[.)]|[A-Z]\)|#{1,6})[ \t]+")
_PARAGRAPH = re.compile(r"^.*\S.*(?:\n.*\S.*)*", re.MULTILINE)
_SENTENCE_END = re.compile(r"[.!?…][\W_]*$")
_LONGEST_HEADING = 10  # Words.
_NARROWEST_WRAP = 45  # Characters.


def read_by_line(text: str) -> Document:
    """Blank lines are segments too, so that outputs stay level with their sources."""
    return Document(tuple(piece for n, line in enumerate(split_lines(text)) for piece in (Segment(line, n), "\n")))


def read_prose(text: str) -> Document:
    blocks = [block for paragraph in _PARAGRAPH.finditer(text) for block in _blocks(text, *paragraph.span())]
    pieces: list[str | Segment] = []
    position = 0
    for number, (start, end) in enumerate(blocks):
        marker = _MARKER.match(text, start, end)
        start = marker.end() if marker else start
        body = text[start:end]
        # On its own, a short line with no full stop is more likely a sentence that someone typed in haste.
        is_heading = len(blocks) > 1 and len(body.split()) <= _LONGEST_HEADING and not _SENTENCE_END.search(body)
        for first, last in sentence_spans(body):
            pieces += [text[position : start + first], Segment(body[first:last], number, not is_heading)]
            position = start + last
    return Document((*pieces, text[position:]))


def _blocks(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A run of lines, parted where a line break is the writer's and not the margin's."""
    lines = text[start:end].split("\n")
    width = max(_NARROWEST_WRAP, *map(len, lines))
    position = start
    for line, following in pairwise(lines):
        position += len(line) + 1
        ends_early = len(line.rstrip()) < width / 2 and not line.rstrip().endswith(",")
        if _MARKER.match(following) or (ends_early and not following.lstrip()[0].islower()):
            yield start, position - 1
            start = position
    yield start, end
