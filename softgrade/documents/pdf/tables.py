"""Tables that have no lines round their cells, found by the gaps that line up from row to row."""

from bisect import bisect
from itertools import pairwise

from softgrade.documents.pdf.geometry import Column, Grid, GridCell, Item, Line, Word, edges
from softgrade.documents.pdf.lines import LIST_LABEL, line_of

Span = tuple[float, float]  # The left and the right of a table's column.

_NARROWEST_GAP = 0.85  # In ems.
_WIDEST_ROW_GAP = 2.6  # In ems.


def with_tables(items: list[Item], right: float) -> list[Item]:
    """A column's items, with a grid in place of the lines of each table. The column's text wraps at `right`."""
    cells = [_cells(item, right) if isinstance(item, Line) else [] for item in items]
    result: list[Item] = []
    start = 0
    while start < len(items):
        end, spans = _extent(cells, start)
        rows = _rows(cells[start:end], spans)
        if _is_table(rows):
            result.append(Grid(*edges(items[start:end]), [list(map(_grid_cell, row, spans)) for row in rows]))
            start = end
        else:
            result.append(items[start])
            start += 1
    return result


def _cells(line: Line, right: float) -> list[Line]:
    """The line, cut at its wide gaps."""
    gaps = [(after.left - before.right) / line.size for before, after in pairwise(line.words)]
    if max(gaps, default=0) < _NARROWEST_GAP:
        return [line]
    # Justifying a line widens all its spaces, and LaTeX triples those after a sentence.
    spaces = sorted(gap for gap in gaps if gap > 0.15)
    is_justified = abs(line.right - right) < 2 and len(spaces) > 1 and spaces[0] > 0.3
    narrowest = max(_NARROWEST_GAP, 3.5 * spaces[0]) if is_justified and spaces[0] < 3 else _NARROWEST_GAP
    groups: list[list[Word]] = [[line.words[0]]]
    for gap, word in zip(gaps, line.words[1:], strict=True):
        follows_label = len(groups[-1]) == 1 and LIST_LABEL.fullmatch(groups[-1][0].text) and gap < 3.5
        if gap >= narrowest and not (follows_label and (len(groups) == 1 or groups[-1][0].text not in "-–*")):
            groups.append([])
        groups[-1].append(word)
    return [line_of(group) for group in groups]


def _extent(cells: list[list[Line]], start: int) -> tuple[int, list[Span]]:
    """Where the table that starts at a line ends, and its columns."""
    if len(cells[start]) < 2:
        return start, []
    spans = [(cell.left, cell.right) for cell in cells[start]]
    end = start + 1
    for index in range(start + 1, len(cells)):
        row, above = cells[index], cells[index - 1]
        if not row or row[0].top - above[0].bottom > _WIDEST_ROW_GAP * row[0].size:
            break
        wider = _merged(spans + [(cell.left, cell.right) for cell in row])
        if any(sum(left <= span[0] <= right for span in spans) > 1 for left, right in wider):
            break  # It closes a gap.
        if len(row) == 1 and (len(wider) > len(spans) or index > end + 3):
            break
        is_close = row[0].top - above[0].bottom < 0.6 * row[0].size
        goes_on = row[0].left > spans[0][1] or row[0].order < max(cell.order for cell in above)
        if len(row) > 1 or (is_close and goes_on and end == index):
            end = index + 1
        spans = wider
    return end, _merged([(cell.left, cell.right) for row in cells[start:end] for cell in row])


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for left, right in sorted(spans):
        if merged and left < merged[-1][1] + 4:
            merged[-1] = merged[-1][0], max(right, merged[-1][1])
        else:
            merged.append((left, right))
    return merged


def _rows(lines: list[list[Line]], spans: list[Span]) -> list[list[list[Line]]]:
    """For each row, the lines in each of its cells."""
    rows: list[list[list[Line]]] = []
    lefts = [left for left, _ in spans]
    latest = -1
    for above, line in zip([None, *lines], lines, strict=False):
        # The file has a cell's second line before the next cell's first. In the last column, only spacing tells.
        is_earlier = min(cell.order for cell in line) < latest
        is_close = above is not None and line[0].top - above[0].bottom < 0.6 * line[0].size
        ends_last_cell = is_close and len(line) == 1 and line[0].left >= lefts[-1]
        if not is_earlier and not ends_last_cell:
            rows.append([[] for _ in spans])
        for cell in line:
            rows[-1][bisect(lefts, cell.left) - 1].append(cell)
        latest = max(latest, *(cell.order for cell in line))
    return rows


def _is_table(rows: list[list[list[Line]]]) -> bool:
    full_rows = [row for row in rows if sum(map(bool, row)) > 1]
    if len(full_rows) < 2:
        return False
    # A play sets each speech apart from its speaker's name.
    is_play = len(rows[0]) == 2 and all(row[0][-1].text.endswith(":") for row in full_rows)
    return not is_play


def _grid_cell(lines: list[Line], span: Span) -> GridCell:
    return GridCell([Column(list(lines), *span)] if lines else [])
