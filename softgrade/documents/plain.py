"""Plain text as a document: prose with its paragraphs, lists and lines, or one segment a line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from softgrade.documents.blocks import (
    BULLET,
    Block,
    Cell,
    Heading,
    Inline,
    LineBreak,
    ListItem,
    Paragraph,
    Quote,
    Table,
    Text,
)
from softgrade.documents.lines import BULLET_MARKER, LIST_MARKER, MARKER, continues, ends_sentence, opens_item
from softgrade.documents.plain_layout import NARROWEST_PROSE, columns_of, wraps
from softgrade.documents.runs import Run, text_of
from softgrade.documents.segmenting import Kind, segments_of, split_paragraphs
from softgrade.documents.segments import Segment
from softgrade.documents.symbols import LIGATURES
from softgrade.errors import SoftgradeError
from softgrade.limits import MOST_LINES
from softgrade.text.files import check_document, decode_text, split_lines
from softgrade.text.wrapping import unwrapped

_QUOTING = re.compile(r">(?: ?>)*+(?: (?![\d.,]+(?: \S+)?\s*$)|$)")  # As mail is quoted, but not as in "> 5 cm".
_LOWER_CASE_WORD = re.compile(r" *[a-z]+[ ,.]")
_CODE_OR_BREAK = re.compile(r"(`[^`\n]+`|\n)")
_HASHES = re.compile(r"(#{1,6}) +")
_LONGEST_VERSE = 80  # Characters. A longer line that ends a sentence is a paragraph.
_LONGEST_TITLE = 10  # Words.


def read(data: bytes, name: str, encoding: str | None) -> "Prose":
    """The document in a text file."""
    return Prose(decode_text(data, name, encoding), name)


@dataclass(frozen=True)
class Lines:
    """Blank lines are segments too, so that outputs stay level with their sources."""

    segments: Sequence[Segment]
    format = "text"

    def render(self, outputs: Sequence[str]) -> str:
        pairs = zip(self.segments, outputs, strict=True)
        return "".join(f"{segment.written if output == segment.text else output}\n" for segment, output in pairs)

    def blocks(self, outputs: Sequence[str]) -> list[Block]:
        return [Paragraph([Text(output)]) for output in outputs if output]


def read_by_line(text: str) -> Lines:
    """A document with one segment for each line.

    >>> [segment.text for segment in read_by_line("It ran. It hid.\\n\\nIt slept.").segments]
    ['It ran. It hid.', '', 'It slept.']
    """
    if text.count("\n") > MOST_LINES:
        raise SoftgradeError(f"the text is over the limit of {MOST_LINES:,} lines: split it into parts")
    return Lines([Segment(line, number) for number, line in enumerate(split_lines(text))])


class _Line(NamedTuple):
    """A line of the file. Its `start` and its `text` come after its `quoting`, such as "> "."""

    start: int
    text: str
    quoting: str


class _Span(NamedTuple):
    """A line as the writer meant it, which a margin may have broken into several."""

    start: int
    end: int
    stanza: int
    text: str  # Without the margin's line ends.
    quoting: str


class Prose:
    """Plain text. A paragraph that changes comes back without the line ends that a margin made.

    >>> Prose("The whale is an enormous\\nanimal of the sea.\\n").render(["The whale is a big sea animal."])
    'The whale is a big sea animal.\\n'
    """

    format = "text"

    def __init__(self, text: str, name: str = "the text") -> None:
        check_document(text, name)
        self._text = text
        self._spans = _spans(text)
        self._kinds = [self._kind(number) for number in range(len(self._spans))]
        self._paragraphs = split_paragraphs(zip((_runs(span.text) for span in self._spans), self._kinds, strict=True))
        self.segments = segments_of(self._paragraphs)

    def _kind(self, number: int) -> Kind:
        """A heading is a short line with no closing mark, which stands alone or above a paragraph."""
        span = self._spans[number]
        if number + 1 == len(self._spans):
            return "body"
        if _HASHES.match(span.text):
            return "heading"
        if span.quoting:
            return "body"
        following, line = self._spans[number + 1], span.text.strip()
        opens_stanza = number == 0 or self._spans[number - 1].stanza != span.stanza
        stands_apart = following.stanza != span.stanza or len(following.text) > _LONGEST_VERSE
        is_short = len(line.split(maxsplit=_LONGEST_TITLE)) <= _LONGEST_TITLE
        is_other = MARKER.match(span.text) or ends_sentence(line) or re.search(r"[\t\n=]|__|[,;:]$", line)
        return (
            "heading" if opens_stanza and stands_apart and is_short and line[0].isalnum() and not is_other else "body"
        )

    def _rewritten(self, outputs: Sequence[str]) -> Iterator[str | None]:
        remaining = iter(outputs)
        for paragraph in self._paragraphs:
            runs = paragraph.rewritten(remaining)
            yield None if runs is None else text_of(runs)

    def render(self, outputs: Sequence[str]) -> str:
        pieces, position = [], 0
        for span, text in zip(self._spans, self._rewritten(outputs), strict=True):
            if text is not None:
                pieces += [self._text[position : span.start], text.replace("\n", "\n" + span.quoting)]
                position = span.end
        return "".join([*pieces, self._text[position:]])

    def blocks(self, outputs: Sequence[str]) -> list[Block]:
        blocks: list[Block] = []
        lines = zip(self._spans, self._rewritten(outputs), self._kinds, strict=True)
        for (_, quoting), stanza in groupby(lines, lambda line: (line[0].stanza, line[0].quoting)):
            texts = [(span.text if text is None else text, kind) for span, text, kind in stanza]
            own = _stanza_blocks(texts, is_first=not blocks)
            blocks += [Quote(own)] if quoting else own
        return blocks


def _spans(text: str) -> list[_Span]:
    spans = [span for number, stanza in enumerate(_stanzas(text)) for span in _spans_in(stanza, number)]
    # Pasting can put a blank line after every line, or where a page ended in the middle of a sentence.
    groups: list[list[_Span]] = []
    for span in spans:
        if groups and _is_broken_off(groups[-1][-1], span):
            groups[-1].append(span)
        else:
            groups.append([span])
    return [group[0] if len(group) == 1 else _joined(group) for group in groups]


def _stanzas(text: str) -> Iterator[list[_Line]]:
    """Lines that have no blank line between them, and that are all quoted alike."""
    lines, start = [], 0
    for line in text.split("\n"):
        quoting = found[0] if (found := _QUOTING.match(line)) else ""
        lines.append(_Line(start + len(quoting), line[len(quoting) :], quoting))
        start += len(line) + 1
    for (has_text, _), stanza in groupby(lines, lambda line: (bool(line.text.strip()), line.quoting)):
        if has_text:
            yield list(stanza)


def _spans_in(stanza: list[_Line], number: int) -> Iterator[_Span]:
    texts = [line.text for line in stanza]
    start = stanza[0].start
    wrapped: list[str] = []  # The lines since the writer's last line break.
    written: list[str] = []  # The writer's lines since the last one that ended a sentence or a thought.
    for line, following, is_wrap in zip(stanza, [*texts[1:], ""], [*wraps(texts), False], strict=True):
        if not wrapped and not written:
            start = line.start
        wrapped.append(line.text)
        if is_wrap:
            continue
        written.append(unwrapped("\n".join(wrapped)))
        wrapped = []
        if "\t" in line.text.strip() or ends_sentence(line.text) or not continues(line.text, following):
            text = "\n".join(written).translate(LIGATURES)
            yield _Span(start, line.start + len(line.text), number, text, line.quoting)
            written = []


def _is_broken_off(span: _Span, following: _Span) -> bool:
    """Whether a long line stops in the middle of a sentence, which goes on after a blank line."""
    if span.stanza == following.stanza or span.quoting != following.quoting or "\t" in span.text + following.text:
        return False
    is_long = len(span.text.rpartition("\n")[2]) > NARROWEST_PROSE
    is_open = not ends_sentence(span.text) and continues(span.text, following.text)
    return is_long and is_open and _LOWER_CASE_WORD.match(following.text) is not None


def _joined(spans: list[_Span]) -> _Span:
    text = unwrapped("\n".join(span.text for span in spans))
    return spans[0]._replace(end=spans[-1].end, stanza=spans[-1].stanza, text=text)


def _runs(text: str) -> Iterator[Run]:
    for number, part in enumerate(_CODE_OR_BREAK.split(text)):
        yield Run(part, whole=part, is_code=part != "\n") if number % 2 else Run(part)


def _stanza_blocks(lines: Sequence[tuple[str, Kind]], *, is_first: bool) -> list[Block]:
    """Short lines stay together, as in a poem or an address. Long lines and list items are blocks of their own."""
    if rows := columns_of([line for line, _ in lines]):
        return [Table([[Cell([Paragraph(_content(cell))]) for cell in row] for row in rows])]
    blocks: list[Block] = []
    indents = sorted({_indent(line) for line, _ in lines if LIST_MARKER.match(line)})
    verse: list[Inline] = []  # The content of the last block, while more lines may join it.
    for line, kind in lines:
        if kind == "heading":
            hashes = _HASHES.match(line)
            level = len(hashes[1]) if hashes else 1 if is_first else 2
            blocks.append(Heading(_content(line[hashes.end() :] if hashes else line), level))
            verse = []
        elif marker := LIST_MARKER.match(line):
            blocks.append(ListItem(_content(line[marker.end() :]), _label(marker), indents.index(_indent(line))))
            verse = []
        else:
            is_paragraph = len(line) > _LONGEST_VERSE and ends_sentence(line) and not opens_item(line)
            if verse and not is_paragraph:
                verse += [LineBreak(), *_content(line)]
            else:
                content = _content(line)
                blocks.append(Paragraph(content))
                verse = [] if is_paragraph else content
    return blocks


def _label(marker: re.Match[str]) -> str:
    """Ticks, boxes and arrows say something, and so may a sign before a number. Other bullets are all alike."""
    label = marker[0].strip()
    may_be_a_sign = label in "-*" and marker.string[marker.end() :][:1].isdigit()
    is_bullet = BULLET_MARKER.fullmatch(f"{label} ") and label not in "+–—→⇒✓✔✗□☐☑☒"
    return BULLET if is_bullet and not may_be_a_sign else label


def _content(text: str) -> list[Inline]:
    content: list[Inline] = []
    for line in text.split("\n"):
        content += [LineBreak(), Text(line.strip())]
    return content[1:]


def _indent(line: str) -> int:
    return len(line.expandtabs()) - len(line.expandtabs().lstrip())
