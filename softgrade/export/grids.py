"""Tables for formats whose cells can't be merged, and hold only a line of text."""

from collections.abc import Callable, Iterator, Sequence

from softgrade.documents.blocks import (
    Block,
    Box,
    Code,
    Heading,
    Inline,
    LineBreak,
    ListItem,
    Note,
    Paragraph,
    Quote,
    Style,
    Table,
    Text,
    column_count,
    opening_words,
    placed_cells,
)
from softgrade.documents.losses import note_loss


def grid_of(table: Table, write_cell: Callable[[list[Inline]], str]) -> list[list[str]]:
    """A text for every row and column. A merged cell is in its first place, and the others that it covers are empty."""
    width = column_count(table)
    grid = [[""] * width for _ in table.rows]
    for row, column, cell in placed_cells(table):
        grid[row][column] = write_cell(_flattened(cell.blocks))
        if cell.column_span > 1 or cell.row_span > 1:
            note_loss("a merged cell is written in its first row and column only", opening_words(Box(cell.blocks)))
    return grid


def _flattened(blocks: Sequence[Block]) -> list[Inline]:
    content: list[Inline] = []
    for line in _lines(blocks):
        content += [LineBreak(), *line]
    return content[1:]


def _lines(blocks: Sequence[Block]) -> Iterator[Sequence[Inline]]:
    for block in blocks:
        match block:
            case ListItem(content, label) if label:
                yield [Text(f"{label} "), *content]
            case Paragraph(content) | Heading(content) | ListItem(content):
                yield content
            case Code(text):
                yield from ([Text(line, Style(code=True))] for line in text.split("\n"))
            case Quote(inner) | Box(inner) | Note(inner):
                yield from _lines(inner)
            case Table(rows):
                note_loss("a table inside a table is written as lines in its cell", opening_words(block))
                for row in rows:
                    yield [inline for cell in row for inline in (Text(" "), *_flattened(cell.blocks))][1:]
