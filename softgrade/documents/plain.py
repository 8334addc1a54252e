"""Plain text as a document: prose with its paragraphs and lists, or one segment a line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from softgrade.documents.markdown_text import escaped
from softgrade.documents.paragraphs import MARKER, Paragraph, segments_of
from softgrade.documents.runs import Run
from softgrade.documents.segments import Segment
from softgrade.text.files import decode_text, split_lines
from softgrade.text.wrapping import unwrapped

_PARAGRAPH = re.compile(r"^.*\S.*(?:\n.*\S.*)*", re.MULTILINE)
_CODE = re.compile(r"(`[^`\n]+`)")
_NARROWEST_WRAP = 45  # Characters.


@dataclass(frozen=True)
class Lines:
    """Blank lines are segments too, so that outputs stay level with their sources."""

    segments: Sequence[Segment]
    format = "text"

    def render(self, outputs: Sequence[str]) -> str:
        pairs = zip(self.segments, outputs, strict=True)
        return "".join(f"{segment.written if output == segment.text else output}\n" for segment, output in pairs)

    def markdown(self, outputs: Sequence[str]) -> str:
        return "\n\n".join(escaped(output) for output in outputs if output) + "\n"


def read_by_line(text: str) -> Lines:
    return Lines([Segment(line, number) for number, line in enumerate(split_lines(text))])


class Prose:
    format = "text"

    def __init__(self, text: str) -> None:
        self._text = text
        self._spans = [block for paragraph in _PARAGRAPH.finditer(text) for block in _blocks(text, *paragraph.span())]
        kind = "alone" if len(self._spans) == 1 else "body"
        self._paragraphs = [
            Paragraph(_runs(unwrapped(text[start:end])), number, kind=kind)
            for number, (start, end) in enumerate(self._spans)
        ]
        self.segments = segments_of(self._paragraphs)

    def _rewritten(self, outputs: Sequence[str]) -> list[str | None]:
        remaining = iter(outputs)
        changed = (paragraph.rewritten(remaining) for paragraph in self._paragraphs)
        return ["".join(run.text for run in runs) if runs else None for runs in changed]

    def render(self, outputs: Sequence[str]) -> str:
        pieces, position = [], 0
        for (start, end), text in zip(self._spans, self._rewritten(outputs), strict=True):
            if text:
                pieces += [self._text[position:start], text]
                position = end
        return "".join([*pieces, self._text[position:]])

    def markdown(self, outputs: Sequence[str]) -> str:
        blocks = []
        for number, (paragraph, text) in enumerate(zip(self._paragraphs, self._rewritten(outputs), strict=True)):
            text = (text or paragraph.text).strip()
            if bullet := re.match(r"[-*•–◦▪]\s+", text):
                blocks.append(f"- {escaped(text[bullet.end() :])}")
            else:
                is_title = number == 0 and not (any(s.is_prose for s in paragraph.segments) or "___" in text)
                blocks.append("# " * is_title + escaped(text))
        return "\n\n".join(blocks) + "\n"


def _runs(text: str) -> list[Run]:
    return [Run(part, (), part, True) if n % 2 else Run(part) for n, part in enumerate(_CODE.split(text))]


def _blocks(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A run of lines, parted where a line break is the writer's and not the margin's."""
    lines = text[start:end].split("\n")
    lengths = sorted(map(len, lines))
    # Several lines of about one length show a narrow column's margin.
    is_column = len(lines) > 3 and sum(line.lstrip()[0].islower() for line in lines) > len(lines) / 2
    width = lengths[-1] if is_column else max(_NARROWEST_WRAP, lengths[-1])
    position = start
    for line, following in pairwise(lines):
        position += len(line) + 1
        ends_early = len(line.rstrip()) < width / 2 and not line.rstrip().endswith(",")
        if MARKER.match(following) or (ends_early and not following.lstrip()[0].islower()):
            yield start, position - 1
            start = position
    yield start, end


def read(data: bytes, name: str, encoding: str | None) -> Prose:
    return Prose(decode_text(data, name, encoding))
