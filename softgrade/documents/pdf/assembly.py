"""Passages, figures and grids into the blocks of a document."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from softgrade.documents.blocks import (
    BULLET,
    Block,
    Box,
    Cell,
    Code,
    Heading,
    Inline,
    LineBreak,
    ListItem,
    Note,
    NoteMark,
    Paragraph,
    Style,
    Table,
    Text,
    column_count,
    tidied,
)
from softgrade.documents.pdf.geometry import Column, Figure, Grid, GridCell, Line, Word
from softgrade.documents.pdf.hyphens import Hyphens
from softgrade.documents.pdf.lines import BULLETS, is_spaced
from softgrade.documents.pdf.notes import find_notes
from softgrade.documents.pdf.paragraphs import Part, Passage, habits_of, is_bold, parts_of

_PLAIN = Style()


class Assembly:
    """`columns` are a document's, in reading order, each with its page. Most of its text is of `body_size`."""

    def __init__(self, columns: Sequence[tuple[int, Column]], body_size: float) -> None:
        self._habits = habits_of((column for _, column in columns), body_size)
        self._parts = parts_of(columns, self._habits)
        self._page_of = {item: page for page, column in columns for item in column.items if isinstance(item, Grid)}
        self._in_cell: dict[int, list[Part]] = {}
        passages = list(self._all_passages(self._parts, 0))
        self.hyphens = Hyphens(passage.lines for passage in passages)
        self._notes = find_notes(passages, body_size)
        words = [word for passage in passages for line in passage.lines for word in line.words]
        # A whole text in a typewriter font is not code, and one in bold is not all headings.
        self._is_typewritten = sum(word.style.code for word in words) > len(words) / 2
        self._is_all_bold = sum(word.style.bold for word in words) > 0.8 * len(words)
        headings = (part for part in self._parts if isinstance(part, Passage) and self._is_heading(part))
        self._heading_sizes = sorted({round(heading.size) for heading in headings}, reverse=True)

    def blocks(self) -> list[Block]:
        """The document's blocks, with its notes at the end."""
        notes = [Note([Paragraph(self._content(note))], label) for note, label in self._notes.items()]
        return [*self._blocks(self._parts, has_headings=True), *notes]

    def _all_passages(self, parts: Iterable[Part], page: int) -> Iterator[Passage]:
        for part in parts:
            if isinstance(part, Passage):
                yield part
            elif isinstance(part, Grid):
                page = self._page_of.get(part, page)
                for cell in (cell for row in part.rows for cell in row):
                    self._in_cell[id(cell)] = parts_of([(page, column) for column in cell.columns], self._habits)
                    yield from self._all_passages(self._in_cell[id(cell)], page)

    def _blocks(self, parts: Iterable[Part], *, has_headings: bool) -> list[Block]:
        blocks: list[Block] = []
        items: list[Passage] = []  # The list items that the next one could be inside, outermost first.
        last_grid = None
        for part in parts:
            if isinstance(part, Figure):
                blocks.append(Paragraph([part.picture]))
            elif isinstance(part, Grid):
                block = self._grid(part)
                is_overleaf = self._page_of.get(part) != self._page_of.get(last_grid or part)
                joined = _joined_tables(blocks[-1], block) if blocks and is_overleaf else None
                if joined:
                    blocks.pop()
                blocks.append(joined or block)
                last_grid = part
            elif part in self._notes:
                continue
            elif has_headings and self._is_heading(part):
                blocks.append(self._heading(part))
                items.clear()
            else:
                blocks.append(self._text_block(part, items))
        return blocks

    def _grid(self, grid: Grid) -> Block:
        if len(grid.rows[0]) == 1 and len(grid.rows) == 1:
            return Box(self._cell(grid.rows[0][0], is_header=False).blocks)
        first_lines = [item for cell in grid.rows[0] for column in cell.columns for item in column.items]
        has_header = len(grid.rows) > 1 and all(isinstance(line, Line) and is_bold(line) for line in first_lines)
        return Table(
            [[self._cell(cell, is_header=has_header and row is grid.rows[0]) for cell in row] for row in grid.rows]
        )

    def _cell(self, cell: GridCell, *, is_header: bool) -> Cell:
        blocks = self._blocks(self._in_cell[id(cell)], has_headings=False)
        return Cell(blocks, cell.column_span, cell.row_span, is_header)

    def _is_heading(self, passage: Passage) -> bool:
        text = " ".join(line.text for line in passage.lines)
        length = len(text.split())
        if not re.search(r"[^\W\d_]", text) or "__" in text or passage.label in set(BULLETS):
            return False
        if passage.size > 1.12 * self._habits.size:
            return length <= 25 and not (text.endswith(".") and length > 8)
        is_set_apart = all(map(is_bold, passage.lines)) and not self._is_all_bold and not passage.label
        return is_set_apart and length <= 12 and text[-1] not in ".,;" and passage.size > 0.94 * self._habits.size

    def _heading(self, passage: Passage) -> Heading:
        content = self._content(replace(passage, breaks=set()))
        plain = [
            Text(part.text, replace(part.style, bold=False)) if isinstance(part, Text) else part for part in content
        ]
        return Heading(tidied(plain), min(6, self._heading_sizes.index(round(passage.size)) + 1))

    def _text_block(self, passage: Passage, items: list[Passage]) -> Block:
        if passage.label:
            # Numbers may be set flush right, so that "10." starts to the left of "9.".
            while items and passage.indent < items[-1].indent + 0.8 * passage.size:
                items.pop()
            items.append(passage)
            label = BULLET if passage.label in BULLETS + "o*∗–-" else passage.label
            return ListItem(self._content(passage, skip=1), label, len(items) - 1)
        while items and abs(passage.indent - _text_indent(items[-1])) > 2:
            items.pop()
        is_level = all(abs(line.left - passage.lines[0].left) < 2 for line in passage.lines[:2])
        if items and is_level and abs(passage.indent - self._habits.first_indent) > 2:
            return ListItem(self._content(passage), "", len(items) - 1)
        items.clear()
        is_code = all(word.style.code for line in passage.lines for word in line.words)
        if is_code and not self._is_typewritten and not _is_prose(passage):
            return Code(_code(passage))
        return Paragraph(self._content(passage))

    def _content(self, passage: Passage, skip: int = 0) -> list[Inline]:
        """The passage's text, less the first `skip` words."""
        content: list[Inline] = []
        for line, following in zip(passage.lines, [*passage.lines[1:], None], strict=True):
            words = line.words[skip:] if line is passage.lines[0] else line.words
            content += _line_content(words)
            if following is None:
                break
            if line in passage.breaks:
                content.append(LineBreak())
                continue
            drops_hyphen, between = self.hyphens.joint(line.text, following.text)
            last = content[-1]
            if drops_hyphen and isinstance(last, Text):
                content[-1] = Text(last.text[:-1], last.style)
            content.append(Text(between, _shared(line.words[-1].style, following.words[0].style)))
        if self._is_typewritten or _is_prose(passage):
            content = [Text(i.text, replace(i.style, code=False)) if isinstance(i, Text) else i for i in content]
        # Some fonts give every hyphen as a soft one. One that is printed inside a line is real.
        return tidied(
            Text(part.text.replace("\xad", "-"), part.style) if isinstance(part, Text) else part for part in content
        )


def _line_content(words: list[Word]) -> list[Inline]:
    content: list[Inline] = []
    text = ""
    for word, following in zip(words, [*words[1:], None], strict=True):
        if word.note:
            content.append(NoteMark(word.note))
        else:
            text += word.text
        space = " " if following and is_spaced(word, following) else ""
        if following and following.style == word.style and not word.note and not following.note:
            text += space
            continue
        content.append(Text(text, word.style))
        text = ""
        if following and space:
            content.append(Text(space, _shared(word.style, following.style)))
    return content


def _shared(before: Style, after: Style) -> Style:
    """The style of a space between two words."""
    return before if before == after and not before.script else _PLAIN


def _text_indent(item: Passage) -> float:
    return item.lines[0].words[1].left - item.column.left


def _is_prose(passage: Passage) -> bool:
    """Whether it is sentences that are all in a typewriter font."""
    words = [word for line in passage.lines for word in line.words]
    is_worded = sum(word.text.strip('.,!?“”"').isalpha() for word in words) > 0.85 * len(words)
    return all(word.style.code for word in words) and is_worded and len(words) > 3


def _code(passage: Passage) -> str:
    left = min(line.left for line in passage.lines)
    return "\n".join(" " * round((line.left - left) / (0.6 * line.size)) + line.text for line in passage.lines)


def _joined_tables(first: Block, second: Block) -> Table | None:
    """One table, if the second goes on from the first. A repeated row of headings is dropped."""
    if not isinstance(first, Table) or not isinstance(second, Table) or column_count(first) != column_count(second):
        return None
    if [cell.blocks for cell in first.rows[0]] == [cell.blocks for cell in second.rows[0]]:
        return Table([*first.rows, *second.rows[1:]])
    return None if second.rows[0][0].is_header else Table([*first.rows, *second.rows])
