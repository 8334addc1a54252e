"""A paragraph of formatted text as plain sentences, and back. Every format goes through this."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Literal

from softgrade.documents.lines import MARKER, continues, ends_sentence
from softgrade.documents.restyling import fixed_phrases, restyled
from softgrade.documents.runs import Run, text_of
from softgrade.documents.segments import Segment
from softgrade.text.sentences import sentence_spans

Kind = Literal[
    "body",  # Running text.
    "alone",  # Running text that is the whole document, so that even a short line is prose.
    "quotation",  # Running text in a block quotation.
    "heading",  # Never prose. It opens a section.
    "label",  # Never prose, but opens no section, as in a table's header.
]

_ANSWER_LABEL = re.compile(r"(?<!\S)\(?[A-Ha-h]\)(?= )")
_FORM_FIELD = re.compile(r": *___+$")
_LONGEST_LABEL = 10  # Words.


class SplitParagraph:
    """A paragraph's `segments`, which can be swapped for their rewrites.

    Args:
        runs: its text. A line break or a tab ends a segment, unless a sentence plainly runs on past the line break.
        number: what its first segment has as its `paragraph`. Each later line has the next number.
        kind: what the format says of it.

    >>> paragraph = SplitParagraph([Run("1. It is enormous. It sleeps.")], 0)
    >>> text_of(paragraph.rewritten(iter(["It is big.", "It sleeps."])))
    '1. It is big. It sleeps.'
    """

    def __init__(self, runs: Iterable[Run], number: int, kind: Kind = "body") -> None:
        self.segments: list[Segment] = []
        # The whole paragraph in order: each sentence with its segment, and what lies between them with None.
        self._pieces: list[tuple[list[Run], Segment | None]] = []
        self.next_number = number
        for line in _lines(list(runs)):
            count = len(self.segments)
            self._add_line(line, kind)
            if len(self.segments) > count:
                self.next_number += 1

    def _add_line(self, runs: list[Run], kind: Kind) -> None:
        text = text_of(runs)
        line = _Line(runs)
        marker = MARKER.match(text)
        start = marker.end() if marker and line.can_cut(marker.end()) else 0
        is_prose = _is_prose(text[start:].strip(), kind)
        sentence_start = None
        for first, last in sentence_spans(text[start:]):
            if sentence_start is None:
                sentence_start = start + first
            if line.can_cut(start + last):  # No sentence ends inside a link or a piece of code.
                self._pieces.append((line.take(sentence_start, with_unseen=True), None))
                self._add_sentence(line.take(start + last), kind, is_prose, has_marker=start > 0)
                sentence_start = None
        self._pieces.append((line.take(len(text), with_unseen=True), None))

    def _add_sentence(self, runs: list[Run], kind: Kind, is_prose: bool, *, has_marker: bool) -> None:
        text = text_of(runs).strip()
        if not text:
            self._pieces.append((runs, None))
            return
        labels = len(_ANSWER_LABEL.findall(text)) + (1 if has_marker else 0)
        lists_answers = labels > 1
        segment = Segment(
            written=text,
            paragraph=self.next_number,
            is_prose=is_prose and not lists_answers,
            fixed=fixed_phrases(runs),
            code=tuple(run.text.strip() for run in runs if run.is_code and run.text.strip()),
            is_quoted=kind == "quotation",
            is_heading=kind == "heading",
        )
        self.segments.append(segment)
        self._pieces.append((runs, segment))

    def rewritten(self, outputs: Iterator[str]) -> list[Run] | None:
        """Takes an output for each of its segments, and gives the paragraph's new runs. None if nothing changed."""
        runs: list[Run] = []
        is_changed = False
        for piece, segment in self._pieces:
            if segment and (output := next(outputs)) != segment.text:
                runs += restyled(piece, output)
                is_changed = True
            else:
                runs += piece
        return runs if is_changed else None


def split_paragraphs(paragraphs: Iterable[tuple[Iterable[Run], Kind]]) -> list[SplitParagraph]:
    """A document's paragraphs, each given as its runs and its kind, numbered in order."""
    listed = list(paragraphs)
    found: list[SplitParagraph] = []
    for runs, kind in listed:
        number = found[-1].next_number if found else 0
        found.append(SplitParagraph(runs, number, "alone" if kind == "body" and len(listed) == 1 else kind))
    return found


def segments_of(paragraphs: Sequence[SplitParagraph]) -> list[Segment]:
    """All their segments, in order."""
    return [segment for paragraph in paragraphs for segment in paragraph.segments]


def _is_prose(line: str, kind: Kind) -> bool:
    """A short line with no full stop is a title or a label. On its own, it is more likely a hasty sentence."""
    if kind in ("heading", "label"):
        return False
    is_short = len(line.split(maxsplit=_LONGEST_LABEL)) <= _LONGEST_LABEL
    return kind == "alone" or not is_short or (ends_sentence(line) and not _FORM_FIELD.search(line))


def _lines(runs: list[Run]) -> Iterator[list[Run]]:
    """The stretches that no sentence runs past. Each but the last ends with its line break or tab."""
    lines: list[list[Run]] = [[]]
    for run in runs:
        lines[-1].append(run)
        if run.is_break:
            lines.append([])
    held: list[Run] = []
    for line, following in zip(lines, lines[1:], strict=False):
        held += line
        text = text_of(line)
        if line[-1].text == "\t" or ends_sentence(text) or not continues(text, text_of(following)):
            yield held
            held = []
    yield held + lines[-1]


class _Line:
    """Hands out a line's runs from left to right, cut at offsets in its text."""

    def __init__(self, runs: list[Run]) -> None:
        self._runs = runs
        self._starts = [0, *accumulate(len(run.text) for run in runs)]
        self._next = 0
        self._position = 0

    def can_cut(self, offset: int) -> bool:
        """It can't be cut inside a whole run, unless only spaces of that run would lie on one side."""
        number = bisect_right(self._starts, offset) - 1
        if number == len(self._runs) or not self._runs[number].whole:
            return True
        text, inside = self._runs[number].text, offset - self._starts[number]
        return not text[:inside].strip() or not text[inside:].strip()

    def take(self, offset: int, *, with_unseen: bool = False) -> list[Run]:
        """The runs up to `offset`. `with_unseen` also takes those with no text that stand exactly there."""
        taken = []
        while self._next < len(self._runs):
            run, start = self._runs[self._next], self._starts[self._next]
            end = start + len(run.text)
            if self._position >= offset and (run.text or not with_unseen):
                break
            if run.whole:
                if end > offset and run.text[offset - start :].strip():
                    break
                taken.append(run)
                self._position = end
            else:
                taken.append(Run(run.text[self._position - start : offset - start], run.style))
                self._position = min(end, offset)
            if self._position == end:
                self._next += 1
        return taken
