"""A paragraph of formatted text as plain sentences, and back."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from softgrade.documents.runs import Run, cells, fixed_phrases, restyled
from softgrade.documents.segments import Segment
from softgrade.text.sentences import sentence_spans

MARKER = re.compile(
    r"[ \t]*(?:[-*•–☐□◦▪]|\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)]|\(?[A-Z]\)|[A-H]\.(?! [A-Z]\.)|#{1,6}|\[[ xX]\]"
    r"|(?:Q|A|Question|Answer|Step|Part|Exercise)(?: ?\d{1,3}[:.)]|:)|True or [fF]alse[:?])[ \t\xa0]+"
)
_ANSWER_LABEL = re.compile(r"(?<!\S)\(?[A-Ha-h]\)(?= )")
_SENTENCE_END = re.compile(r"(?:[.!?…]|___)[\W_]*$")
_FORM_FIELD = re.compile(r": *___+$")
_LONGEST_HEADING = 10  # Words.


class Paragraph:
    def __init__(self, runs: Iterable[Run], number: int, *, kind: str = "body") -> None:
        """`kind` is "body", "quotation", "heading", or "alone" for a body that is all there is."""
        self._cells = cells(runs)
        self._starts = [0, *accumulate(len(cell.text) for cell in self._cells)][:-1]
        self.text = text = "".join(cell.text for cell in self._cells)
        marker = MARKER.match(text)
        first = marker.end() if marker and self._is_between_cells(marker.end()) else 0
        body = text[first:].strip()
        # On its own, a short line with no full stop is more likely a sentence that someone typed in haste.
        unfinished = kind != "alone" and (not _SENTENCE_END.search(body) or bool(_FORM_FIELD.search(body)))
        is_prose = kind != "heading" and not (unfinished and len(body.split()) <= _LONGEST_HEADING)
        spans = list(self._sentences(first))
        self._slices = [slice(bisect_right(self._starts, a) - 1, bisect_left(self._starts, b)) for a, b in spans]
        self.segments = [
            Segment(
                text[start:end],
                number,
                is_prose and not _lists_answers(text[start:end], labelled=bool(first)),
                fixed_phrases(self._cells[part]),
                tuple(cell.text for cell in self._cells[part] if cell.is_code),
                kind == "quotation",
                kind == "heading",
            )
            for (start, end), part in zip(spans, self._slices, strict=True)
        ]

    def _is_between_cells(self, offset: int) -> bool:
        return offset == len(self.text) or self._starts[bisect_right(self._starts, offset) - 1] == offset

    def _sentences(self, first: int) -> Iterator[tuple[int, int]]:
        """No sentence ends inside a link or a piece of code."""
        opened = None
        for start, end in sentence_spans(self.text[first:]):
            opened = first + start if opened is None else opened
            if self._is_between_cells(first + end):
                yield opened, first + end
                opened = None

    def rewritten(self, outputs: Iterator[str]) -> list[Run] | None:
        """It takes an output for each of its segments. None if they are all unchanged."""
        runs: list[Run] = []
        position = 0
        for segment, part in zip(self.segments, self._slices, strict=True):
            if (output := next(outputs)) != segment.text:
                runs += [*self._cells[position : part.start], *restyled(self._cells[part], output)]
                position = part.stop
        return [*runs, *self._cells[position:]] if position else None


def _lists_answers(sentence: str, *, labelled: bool) -> bool:
    return len(_ANSWER_LABEL.findall(sentence)) + labelled > 1


def segments_of(paragraphs: Sequence[Paragraph]) -> list[Segment]:
    return [segment for paragraph in paragraphs for segment in paragraph.segments]
