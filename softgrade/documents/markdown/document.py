"""Markdown as a document. Only the paragraphs that change are written anew."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from markdown_it.token import Token

from softgrade.documents.blocks import Block, Text, plain_text
from softgrade.documents.markdown.inline_text import escaped, escaped_opening, inline_markdown
from softgrade.documents.markdown.parser import parse, pieces
from softgrade.documents.markdown.to_blocks import InlineReader, is_writers_break, to_blocks
from softgrade.documents.restyling import LONGEST_TERM
from softgrade.documents.runs import Run, text_of
from softgrade.documents.segmenting import Kind, segments_of, split_paragraphs
from softgrade.text.files import check_document, decode_text

_KINDS: dict[str, Kind] = {"heading_open": "heading", "th_open": "label", "dt_open": "label"}


def read(data: bytes, name: str, encoding: str | None) -> "Markdown":
    """The document in a Markdown file."""
    return Markdown(decode_text(data, name, encoding), name)


class _Place(NamedTuple):
    """Where a paragraph, a heading or a cell stands in the source."""

    start: int
    end: int
    margin: str  # What opens its later lines, such as "> ".
    in_table: bool
    runs: list[Run]
    kind: Kind


class Markdown:
    """A Markdown text.

    >>> Markdown("> The [whale](whale.html) is enormous.").render(["The whale is big."])
    '> The [whale](whale.html) is big.'
    """

    format = "md"

    def __init__(self, text: str, name: str = "the text") -> None:
        check_document(text, name)
        self._text = text
        self._places = list(_places(text))
        self._paragraphs = split_paragraphs((place.runs, place.kind) for place in self._places)
        self.segments = segments_of(self._paragraphs)

    def render(self, outputs: Sequence[str]) -> str:
        written, position, remaining = [], 0, iter(outputs)
        for place, paragraph in zip(self._places, self._paragraphs, strict=True):
            if (runs := paragraph.rewritten(remaining)) is not None:
                written += [self._text[position : place.start], self._source(runs, place)]
                position = place.end
        return "".join([*written, self._text[position:]])

    def blocks(self, outputs: Sequence[str]) -> list[Block]:
        return to_blocks(parse(self.render(outputs)))

    def _source(self, runs: list[Run], place: _Place) -> str:
        """A mark that the paragraph didn't have is escaped, so that a rewrite can't turn into markup."""
        own = set(text_of(run for run in place.runs if not run.whole))
        safe = {ord(mark): escaped(mark) for mark in "\\`*_[]<>~" if mark not in own}
        source = inline_markdown(run if run.whole else run._replace(text=run.text.translate(safe)) for run in runs)
        if place.in_table:
            return source.replace("|", r"\|")
        old_openings = {line.strip()[:4] for line in self._text[place.start : place.end].split("\n" + place.margin)}
        lines = [line if line.strip()[:4] in old_openings else escaped_opening(line) for line in source.split("\n")]
        return ("\n" + place.margin).join(lines)


def _places(text: str) -> Iterator[_Place]:
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    position = 0
    quotations: list[bool] = []  # For each open block quotation, whether it is one, and not an alert.
    for opening, token in pairwise(parse(text)):
        if opening.type == "blockquote_open":
            quotations.append("title" not in opening.meta)
        elif opening.type == "blockquote_close":
            quotations.pop()
        if token.type != "inline" or not token.map or not token.content or opening.type == "admonition_title_open":
            continue
        in_table = opening.tag in ("th", "td")
        starts = []
        for row, line in enumerate(token.content.split("\n"), token.map[0]):
            line = line.strip().replace("|", r"\|") if in_table else line.strip()
            # A cell is the first match after the cell before it, and a line is what follows its list marker.
            find = text.find if in_table else text.rfind
            starts.append(find(line, max(position, line_starts[row]), line_starts[row + 1] - 1))
            position = starts[-1] + len(line)
        if min(starts) < 0:
            continue
        margin = text[line_starts[token.map[0] + 1] : starts[1]] if len(starts) > 1 else ""
        kind = _KINDS.get(opening.type, "quotation" if any(quotations) else "body")
        yield _Place(starts[0], position, margin, in_table, list(_runs(token.children or [])), kind)


def _is_marked_by_html(text: Text, marks: tuple[str, ...]) -> bool:
    """Whether it is a superscript or a short phrase between tags, which would be left empty if the words changed."""
    style = text.style
    is_marked = style.underline or style.code or (not marks and (style.bold or style.italic or style.strike))
    return bool(style.script) or (is_marked and 0 < len(text.text.split()) <= LONGEST_TERM)


def _runs(children: Sequence[Token]) -> Iterator[Run]:
    """A run's style is the marks of emphasis around it, and its `whole` is its source."""
    marks: tuple[str, ...] = ()
    reader = InlineReader()
    position = 0
    for piece in pieces(children):
        token = piece[0]
        position += len(piece)
        shown = [inline for part in piece for inline in reader.read(part) if isinstance(inline, Text)]
        source = token.meta.get("source")
        if token.type == "hardbreak":
            yield Run("\n", marks, "\\\n" if source else "  \n")
        elif token.type == "softbreak":
            yield Run("\n" if is_writers_break(children, position - 1) else " ", marks, "\n")
        elif token.nesting and not source:
            marks = (*marks, token.markup) if token.nesting > 0 else marks[:-1]
        elif token.type == "html_inline" and reader.is_line_break(token):
            yield Run("\n", marks, source)
        elif source or token.meta.get("hidden") or any(_is_marked_by_html(text, marks) for text in shown):
            is_code = token.markup == "autolink" or token.type.startswith(("code", "math"))
            yield Run(plain_text(shown), marks, source or token.content, is_code)
        else:
            yield Run(token.content, marks)
