"""A table that can be broken anywhere between pages.

ReportLab's own table can loop for ever on a cell that is taller than a page, and takes quadratic time on many rows.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from reportlab.lib.colors import Color, HexColor
from reportlab.platypus import Flowable

LINE_COLOUR = HexColor("#8a929c")
_TALLEST_WHOLE_ROW = 160  # Points. A taller row may be broken.


@dataclass(frozen=True)
class GridCell:
    flowables: Sequence[Flowable]
    left: float
    width: float
    padding: float  # At each side. There is half as much above and below.
    row_span: int = 1
    shade: Color | None = None

    @cached_property
    def heights(self) -> list[float]:
        """Each flowable's, with the space above it."""
        gaps = [0, *(flowable.getSpaceAfter() for flowable in self.flowables)]
        inner_width = self.width - 2 * self.padding
        return [
            gap + flowable.wrap(inner_width, math.inf)[1] for gap, flowable in zip(gaps, self.flowables, strict=False)
        ]

    @property
    def height(self) -> float:
        return sum(self.heights) + 1.2 * self.padding

    def cut(self, room: float) -> tuple["GridCell", "GridCell"]:
        """The part that fits in `room`, and the rest."""
        room -= 1.2 * self.padding
        count = sum(bottom <= room for bottom in accumulate(self.heights))
        head, tail = list(self.flowables[:count]), list(self.flowables[count:])
        if tail:
            room -= sum(self.heights[:count]) + (head[-1].getSpaceAfter() if head else 0)
            inner_width = self.width - 2 * self.padding
            if room > 0 and (pieces := tail[0].split(inner_width, room)):
                head, tail = [*head, pieces[0]], [*pieces[1:], *tail[1:]]
            else:
                tail[0].wrap(inner_width, math.inf)  # A paragraph that refuses to split forgets its lines.
        return replace(self, flowables=head), replace(self, flowables=tail)


Row = Sequence[GridCell]


class Grid(Flowable):  # type: ignore[misc]  # ReportLab has no types.
    """Each row has the cells that start in it. `header` is a row to print again at the top of each page."""

    def __init__(self, rows: Sequence[Row], width: float, header: Row = (), *, has_bar: bool = False) -> None:
        super().__init__()
        self._rows = rows
        self._header = header
        self._has_bar = has_bar  # It has a bar at its left, and no lines round its cells.
        self.width = width
        self.spaceBefore, self.spaceAfter = 4, 14

    def wrap(self, width: float, room: float) -> tuple[float, float]:
        """Its size. Rows past `room` are not measured."""
        self.height = 0.0
        for bottom in self._bottoms():
            self.height = bottom
            if bottom > room:
                break
        return self.width, self.height

    def split(self, width: float, room: float) -> list[Flowable]:
        """The part that fits in `room` and the rest, or nothing if it should all go on the next page."""
        tops = [0.0]
        for bottom in self._bottoms():
            if bottom > room:
                break
            tops.append(bottom)
        else:
            return [self]
        fitting = len(tops) - 1
        breaks_row = bottom - tops[-1] > _TALLEST_WHOLE_ROW and room - tops[-1] > 40
        end = fitting + breaks_row  # The rows that are on this page, whole or in part.
        limit = room if breaks_row else tops[-1]
        if end <= bool(self._header):
            return []

        head: list[list[GridCell]] = [[] for _ in range(end)]
        carried = []
        is_progress = fitting > bool(self._header)
        for index, row in enumerate(self._rows[:end]):
            for cell in row:
                if index + cell.row_span <= fitting:
                    head[index].append(cell)
                    continue
                first, rest = cell.cut(limit - tops[index])
                is_progress = is_progress or bool(first.flowables)
                head[index].append(replace(first, row_span=end - index))
                carried.append(replace(rest, row_span=index + cell.row_span - fitting))
        if not is_progress:
            return []
        opening = sorted([*carried, *(() if breaks_row else self._rows[fitting])], key=lambda cell: cell.left)
        tail = [*([self._header] if self._header else []), opening, *self._rows[fitting + 1 :]]
        return [Grid(rows, self.width, self._header, has_bar=self._has_bar) for rows in (head, tail)]

    def draw(self) -> None:
        """Draws it with its bottom left corner at the canvas's origin."""
        canvas = self.canv
        levels = [self.height - bottom for bottom in (0, *self._bottoms())]
        canvas.setStrokeColor(LINE_COLOUR)
        canvas.setLineWidth(2 if self._has_bar else 0.5)
        if self._has_bar:
            canvas.line(1, 0, 1, self.height)
        for index, row in enumerate(self._rows):
            for cell in row:
                top, bottom = levels[index], levels[index + cell.row_span]
                if cell.shade:
                    canvas.setFillColor(cell.shade)
                if not self._has_bar:
                    canvas.rect(cell.left, bottom, cell.width, top - bottom, fill=bool(cell.shade))
                for flowable, depth in zip(cell.flowables, accumulate(cell.heights), strict=True):
                    flowable.drawOn(canvas, cell.left + cell.padding, top - 0.7 * cell.padding - depth)

    def _bottoms(self) -> Iterator[float]:
        """How far each row's bottom is from the top. A cell that spans rows stretches the last of them."""
        least: dict[int, float] = {}
        top = 0.0
        for index, row in enumerate(self._rows):
            for cell in row:
                last = index + cell.row_span - 1
                least[last] = max(least.get(last, 0), top + cell.height)
            top = max(top, least.pop(index, 0))
            yield top
