"""Tables and boxes, which may go on over several pages."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import accumulate

from reportlab import platypus
from reportlab.lib.colors import HexColor
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.platypus import Flowable

from softgrade.documents.blocks import (
    Cell,
    ListItem,
    Picture,
    Table,
    TextBlock,
    column_count,
    opening_words,
    placed_cells,
    plain_text,
    walk,
)
from softgrade.errors import warn
from softgrade.export.pdf.fonts import BODY_FONT, BOLD_FONT
from softgrade.export.pdf.grid import Grid, GridCell

SetCell = Callable[[Cell, float, float], list[Flowable]]  # From a cell, its width and the size of its type.
Placed = tuple[int, int, Cell]

BOX_PADDING = 12
_SHADE = HexColor("#eef2f6")
_PADDING = 0.5  # At each side of a cell, in ems.
_SMALLEST_SIZE = 7
_LONGEST_WHOLE_WORD = 12  # In ems. A longer one, such as an address, may be broken.
_TALLEST_HEADER = 80  # Points. A taller row of headings is not repeated on each page.


def boxed(flowables: list[Flowable], width: float, inner_width: float, *, is_quote: bool) -> Flowable:
    """The flowables in a shaded box, or with a bar beside them if they are a quotation."""
    cell = GridCell(flowables, 0, width, (width - inner_width) / 2, shade=None if is_quote else _SHADE)
    return Grid([[cell]], width, has_bar=is_quote)


def set_table(table: Table, width: float, size: float, set_cell: SetCell) -> Iterator[Flowable]:
    """The table within `width`. Its type shrinks from `size` if it must, and a very wide table is set in parts."""
    cells = list(placed_cells(table))
    if not cells:
        return
    least, most = _column_needs(cells, column_count(table))
    size = max(min(size, _SMALLEST_SIZE), min(size, width / sum(least)))
    parts = list(_parts(least, width / size))
    if len(parts) > 1:
        warn(f"the table at {opening_words(table)} is too wide for the page, so the PDF has it in {len(parts)} parts")
    for part in parts:
        ems = _shared_out(least[part.start : part.stop], most[part.start : part.stop], width / size)
        yield _grid(list(_within(cells, part)), len(table.rows), [em * size for em in ems], size, set_cell)


def _column_needs(cells: list[Placed], count: int) -> tuple[list[float], list[float]]:
    """For each column, in ems: the width of its longest word, and the width at which nothing in it would wrap."""
    least, most = [2.0] * count, [2.0] * count
    for _, column, cell in cells:
        word, line = _cell_needs(cell)
        for index in range(column, column + cell.column_span):
            least[index] = max(least[index], word / cell.column_span + 2 * _PADDING)
            most[index] = max(most[index], least[index], line / cell.column_span + 2 * _PADDING)
    return least, most


def _cell_needs(cell: Cell) -> tuple[float, float]:
    word, line = 0.0, 0.0 if cell.blocks else 6.0  # An empty cell is there to be written in.
    for block in walk(cell.blocks):
        if not isinstance(block, TextBlock):
            word, line = max(word, _LONGEST_WHOLE_WORD), max(line, 25)
            continue
        text = plain_text(block.content)
        indent = 2.5 * (block.depth + 1) if isinstance(block, ListItem) else 0.2
        longest = max((stringWidth(part, BOLD_FONT, 1) for part in text.split()), default=0)
        word = max(word, min(longest + indent, _LONGEST_WHOLE_WORD))
        line = max(line, stringWidth(text, BOLD_FONT if cell.is_header else BODY_FONT, 1.1) + indent)
        line = max([line, *((inline.width or 100) / 10 for inline in block.content if isinstance(inline, Picture))])
    return word, min(line, 60)


def _parts(least: list[float], room: float) -> Iterator[range]:
    start, used = 0, 0.0
    for index, need in enumerate(least):
        if used + need > room + 0.01 and index > start:
            yield range(start, index)
            start, used = index, 0
        used += need
    yield range(start, len(least))


def _within(cells: list[Placed], part: range) -> Iterator[Placed]:
    for row, column, cell in cells:
        if column in part:
            yield row, column - part.start, replace(cell, column_span=min(cell.column_span, part.stop - column))


def _shared_out(least: list[float], most: list[float], room: float) -> list[float]:
    if sum(most) <= room:
        stretch = min(1.4, room / sum(most))
        return [stretch * need for need in most]
    if sum(least) >= room:
        return [need * room / sum(least) for need in least]
    share = (room - sum(least)) / (sum(most) - sum(least))
    return [low + share * (high - low) for low, high in zip(least, most, strict=True)]


def _grid(cells: list[Placed], row_count: int, widths: list[float], size: float, set_cell: SetCell) -> Flowable:
    padding = min(_PADDING * size, min(widths) / 4)
    lefts = [0.0, *accumulate(widths)]
    rows: list[list[GridCell]] = [[] for _ in range(row_count)]
    has_header = row_count > 1 and all(cell.is_header and cell.row_span == 1 for row, _, cell in cells if row == 0)
    for row, column, cell in cells:
        width = lefts[column + cell.column_span] - lefts[column]
        flowables = set_cell(cell, width - 2 * padding, size) or [platypus.Spacer(1, 1.5 * size)]
        shade = _SHADE if cell.is_header else None
        rows[row].append(GridCell(flowables, lefts[column], width, padding, cell.row_span, shade))
    is_repeated = has_header and all(cell.height < _TALLEST_HEADER for cell in rows[0])
    return Grid(rows, lefts[-1], rows[0] if is_repeated else ())
