"""What is on a page, and where. Lengths are in points from the top left corner, so `top` is less than `bottom`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import TypeVar

from softgrade.documents.blocks import Picture, Style

BLANK_STROKE = "_"
_EDGES = attrgetter("left", "top", "right", "bottom")


@dataclass(slots=True, eq=False)
class Area:
    """A rectangle. A line that is drawn on the page is an area with no height, or with no width."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def holds(self, other: "Area") -> bool:
        """Whether the middle of `other` is inside."""
        across, down = (other.left + other.right) / 2, (other.top + other.bottom) / 2
        return self.top <= down <= self.bottom and self.left <= across <= self.right

    def touches(self, other: "Area", reach: float = 0) -> bool:
        """Whether the two overlap, or are within `reach` of each other."""
        level = self.top - reach <= other.bottom and other.top - reach <= self.bottom
        return level and self.left - reach <= other.right and other.left - reach <= self.right


@dataclass(slots=True, eq=False)
class Word(Area):
    """Characters in one style with no space between them: "H₂O" is three of these."""

    text: str
    baseline: float
    size: float
    style: Style
    order: int  # Its place in the file, which is usually the order of reading.
    after_space: bool = False  # The file has a space before it. Many files have none, and only leave a gap.
    note: str = ""  # The label of the footnote that it points to.


@dataclass(slots=True, eq=False)
class Line(Area):
    """Words side by side. The baseline and the size are those of most of its characters."""

    words: list[Word]
    baseline: float
    size: float
    order: int
    text: str


@dataclass(slots=True, eq=False)
class Figure(Area):
    picture: Picture


@dataclass(slots=True)
class GridCell:
    columns: list["Column"]
    column_span: int = 1
    row_span: int = 1


@dataclass(slots=True, eq=False)
class Grid(Area):
    """A table. With one cell, it is a box of text."""

    rows: list[list[GridCell]]


Item = Line | Figure | Grid


@dataclass(slots=True, eq=False)
class Column:
    """Items to read from top to bottom. Its lines wrap between `left` and `right`."""

    items: list[Item]
    left: float
    right: float


@dataclass(slots=True)
class Page:
    number: int  # From 1.
    width: float
    height: float
    words: list[Word] = field(default_factory=list)
    rules: list[Area] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)


AnyArea = TypeVar("AnyArea", bound=Area)


def edges(areas: Sequence[Area]) -> tuple[float, float, float, float]:
    """The left, top, right and bottom of the smallest rectangle round the areas."""
    lefts, tops, rights, bottoms = zip(*map(_EDGES, areas), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def word_at(text: str, left: float, right: float, baseline: float, size: float, style: Style, order: int) -> Word:
    """A word as tall as its capitals and tails, whatever its font claims."""
    return Word(left, baseline - 0.7 * size, right, baseline + 0.2 * size, text, baseline, size, style, order)


def usual_size(words: Iterable[Word]) -> float:
    """The size of most of the characters, or 12 if there are none."""
    sizes: defaultdict[float, int] = defaultdict(int)
    for word in words:
        sizes[word.size] += len(word.text)
    return max(sizes, key=sizes.__getitem__, default=12)


def bands(areas: Iterable[AnyArea]) -> list[list[AnyArea]]:
    """The areas from top to bottom, parted wherever a level line can pass between them.

    >>> [len(band) for band in bands([Area(0, 0, 9, 9), Area(20, 5, 29, 14), Area(0, 20, 9, 29)])]
    [2, 1]
    """
    found: list[list[AnyArea]] = []
    bottom = float("-inf")
    for area in sorted(areas, key=lambda area: area.top):
        if area.top > bottom:
            found.append([])
        found[-1].append(area)
        bottom = max(bottom, area.bottom)
    return found


def clusters(areas: Iterable[AnyArea], reach: float) -> list[list[AnyArea]]:
    """Groups in which each area is within `reach` of the rectangle round the others."""
    groups: list[tuple[Area, list[AnyArea]]] = []
    for area in sorted(areas, key=lambda area: area.top):
        near = [group for group in groups if group[0].touches(area, reach)]
        members = near[0][1] if near else []
        for _, others in near[1:]:
            members += others
        members.append(area)
        groups = [group for group in groups if not group[0].touches(area, reach)]
        groups.append((Area(*edges([area, *(outline for outline, _ in near)])), members))
    return [members for _, members in groups]
