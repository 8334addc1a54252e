"""Tables and boxes that are drawn with lines."""

from bisect import bisect
from collections import defaultdict
from itertools import pairwise

from softgrade.documents.pdf.columns import columns_of
from softgrade.documents.pdf.geometry import Area, Column, Figure, Grid, GridCell, Item, Page, Word, bands, edges
from softgrade.documents.pdf.lines import fragments
from softgrade.documents.pdf.rules import read_blanks

_SLACK = 3.5  # Lines that are closer than this meet, or are one line.
_MOST_CROSSINGS = 100_000  # A page with more is squared paper or a drawing.

Place = tuple[int, int]  # A row and a column.


def read_layout(page: Page, left: float, right: float) -> list[Column]:
    """The page's columns in reading order, with its tables and boxes in them. Its text wraps at `left` and `right`."""
    grids: list[Item] = []
    frames = sorted(_frames(page.rules), key=lambda rules: Area(*edges(rules)).width * Area(*edges(rules)).height)
    for rules in reversed(frames):  # The outermost come first, and take with them what they hold.
        if rules[0] not in page.rules:
            continue
        own = set(rules)
        page.rules = [rule for rule in page.rules if rule not in own]
        if grid := _grid(page, rules):
            grids.append(grid)
    read_blanks(page)
    return columns_of([*fragments(page.words), *page.figures, *grids], left, right)


def _frames(rules: list[Area]) -> list[list[Area]]:
    """Groups of level and plumb lines that meet."""
    level = [rule for rule in rules if rule.width > _SLACK]
    plumb = [rule for rule in rules if rule.height > _SLACK]
    if len(level) * len(plumb) > _MOST_CROSSINGS:
        return []
    groups: list[set[Area]] = []
    for side in plumb:
        group = {side, *(rule for rule in level if rule.touches(side, _SLACK))}
        apart = [other for other in groups if group.isdisjoint(other)]
        groups = [*apart, group.union(*(other for other in groups if not group.isdisjoint(other)))]
    return [sorted(group, key=lambda rule: (rule.top, rule.left)) for group in groups if len(group) > 1]


def _grid(page: Page, rules: list[Area]) -> Grid | None:
    """The table or box that the rules draw. What it holds is taken off the page."""
    outline = Area(*edges(rules))
    xs = _distinct([outline.left, outline.right, *(rule.left for rule in rules if rule.height)])
    ys = _distinct([outline.top, outline.bottom, *(rule.top for rule in rules if not rule.height)])
    words = [word for word in page.words if outline.holds(word)]
    if len(xs) < 2 or len(ys) < 2 or not _is_grid(words, xs, ys, page):
        return None

    starts = _cell_starts(rules, xs, ys)
    contents: defaultdict[Place, Page] = defaultdict(lambda: Page(page.number, page.width, page.height))

    def cell_at(area: Area) -> Page:
        row = bisect(ys, (area.top + area.bottom) / 2, 1, len(ys) - 1) - 1
        column = bisect(xs, (area.left + area.right) / 2, 1, len(xs) - 1) - 1
        return contents[starts[row, column]]

    for word in words:
        cell_at(word).words.append(word)
    for rule in filter(outline.holds, page.rules):
        cell_at(rule).rules.append(rule)
    figures: list[Figure] = list(filter(outline.holds, page.figures))
    for figure in figures:
        cell_at(figure).figures.append(figure)
    page.words = [word for word in page.words if not outline.holds(word)]
    page.rules = [rule for rule in page.rules if not outline.holds(rule)]
    page.figures = [figure for figure in page.figures if figure not in figures]

    ends = {start: place for place, start in starts.items()}  # The last place of each cell is its far corner.
    rows: list[list[GridCell]] = [[] for _ in ys[1:]]
    for (row, column), (last_row, last_column) in ends.items():
        cell = contents[row, column]
        left, right = xs[column], xs[last_column + 1]
        padding = min(8, min((word.left - left for word in cell.words), default=0))
        columns = read_layout(cell, left + padding, right - padding)
        rows[row].append(GridCell(columns, last_column - column + 1, last_row - row + 1))
    return Grid(*edges([outline]), rows)


def _distinct(positions: list[float]) -> list[float]:
    distinct: list[float] = []
    for position in sorted(positions):
        if not distinct or position - distinct[-1] > _SLACK:
            distinct.append(position)
    return distinct


def _is_grid(words: list[Word], xs: list[float], ys: list[float], page: Page) -> bool:
    """Lines also go round a page, between its columns, and round one heading."""
    if not words:
        return len(xs) > 2 and len(ys) > 2 and len(xs) * len(ys) < 100
    tallest_row = max(bottom - top for top, bottom in pairwise(ys))
    if len(ys) <= 3 and tallest_row > 0.6 * page.height:
        return False
    if len(xs) == 2:
        return len(bands(words)) > 1
    if len(ys) > 4:
        return True
    # Some tables have no lines between their rows. Those rows are found as in a table with no lines at all.
    for top, bottom in pairwise(ys):
        lines = bands(word for word in words if top < word.baseline < bottom)
        in_first_column = [[word for word in line if word.left < xs[1]] for line in lines]
        are_rows = all(
            0 < len(first) < len(line) and len(first) <= 3 and not first[0].text[0].islower()
            for first, line in zip(in_first_column, lines, strict=True)
        )
        if len(lines) >= 2 and are_rows and (len(lines) > 2 or top > ys[0]):
            return False
    return True


def _cell_starts(rules: list[Area], xs: list[float], ys: list[float]) -> dict[Place, Place]:
    """For each place in the grid, the place where its cell starts. A cell goes on where no line ends it."""
    sides = [[rule for rule in rules if rule.height and abs(rule.left - x) <= _SLACK] for x in xs]
    tops = [[rule for rule in rules if not rule.height and abs(rule.top - y) <= _SLACK] for y in ys]

    def is_open_at_left(row: int, column: int) -> bool:
        middle = (ys[row] + ys[row + 1]) / 2
        return not any(rule.top < middle < rule.bottom for rule in sides[column])

    def is_open_at_top(row: int, column: int) -> bool:
        middle = (xs[column] + xs[column + 1]) / 2
        return not any(rule.left < middle < rule.right for rule in tops[row])

    starts: dict[Place, Place] = {}
    for row in range(len(ys) - 1):
        for column in range(len(xs) - 1):
            if (row, column) in starts:
                continue
            end, bottom = column + 1, row + 1
            while end < len(xs) - 1 and (row, end) not in starts and is_open_at_left(row, end):
                end += 1
            while bottom < len(ys) - 1 and all(is_open_at_top(bottom, under) for under in range(column, end)):
                bottom += 1
            starts |= {(down, across): (row, column) for down in range(row, bottom) for across in range(column, end)}
    return starts
