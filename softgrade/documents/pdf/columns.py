"""The order in which a page is read.

A gutter is a strip of white that runs down between lines. Columns have one, but so has a table. What tells them apart
is the order in the file: columns are written one after the other, and a table row by row.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise

from softgrade.documents.pdf.geometry import Column, Item, Line, bands
from softgrade.documents.pdf.lines import ends_sentence, justified_edge, whole_lines, wrapping_edge
from softgrade.documents.pdf.tables import with_tables

Band = list[Item]

_NARROWEST_COLUMN = 7  # In ems.
_MOST_GUTTERS = 12  # The likeliest are tried.


def columns_of(items: Sequence[Item], left: float, right: float) -> list[Column]:
    """Fragments of lines, figures and grids as columns, in reading order. They lie between `left` and `right`."""
    if not items:
        return []
    rows = bands(items)
    splits = [(gutter, part) for gutter in _gutters(items) for part in _parts_in_columns(rows, gutter)]
    if not splits:
        return [_column(items, left, right)]
    gutter, part = max(splits, key=lambda split: sum(item.width * item.height for item in split[1]))
    first, second = _sides(part, gutter)
    top = min(item.top for item in part)
    inside = set(part)
    above = [item for item in items if item not in inside and item.top < top]
    below = [item for item in items if item not in inside and item.top >= top]
    start_of_second = min(item.left for item in second)
    end_of_first = justified_edge(first) or max(start_of_second - 30, *(item.right for item in first))
    return [
        *columns_of(above, left, right),
        *columns_of(first, left, end_of_first),
        *columns_of(second, start_of_second, right),
        *columns_of(below, left, right),
    ]


def _column(items: Sequence[Item], left: float, right: float) -> Column:
    lines = whole_lines(item for item in items if isinstance(item, Line))
    others = [item for item in items if not isinstance(item, Line)]
    in_order = sorted([*lines, *others], key=lambda item: item.top + min(item.height, 8) / 2)
    left = min([left, *(line.left for line in lines)])
    right = justified_edge(lines) or wrapping_edge(lines) or right
    return Column(with_tables(in_order, right), left, right)


def _gutters(items: Sequence[Item]) -> list[float]:
    """Places just left of where many things start."""
    leftmost = min(item.left for item in items)
    starts: Counter[int] = Counter()
    for item in items:
        if item.left > leftmost + 40:
            starts[int(item.left)] += 1 if isinstance(item, Line) else 5
    return [start - 1.5 for start, count in starts.most_common(_MOST_GUTTERS) if count > 1]


def _sides(items: Sequence[Item], gutter: float) -> tuple[list[Item], list[Item]]:
    return [item for item in items if item.left < gutter], [item for item in items if item.left >= gutter]


def _crosses(item: Item, gutter: float) -> bool:
    """LaTeX lets a line that it cannot break stick out a little into the next column."""
    may_stick_out = isinstance(item, Line) and item.left < gutter - 8 * item.size
    return item.left < gutter < item.right - (20 if may_stick_out else 0)


def _parts_in_columns(rows: list[Band], gutter: float) -> Iterator[list[Item]]:
    """Each stretch of the page that the gutter parts into two columns."""
    for is_crossed, group in groupby(rows, key=lambda row: any(_crosses(item, gutter) for item in row)):
        if is_crossed:
            continue
        sections = [section for section in _sections(list(group)) if all(_sides(section, gutter))]
        found = [section for section in sections if _are_columns(*_sides(section, gutter), is_alone=len(sections) == 1)]
        yield from found
        # A few programs write straight across the columns.
        whole = [item for section in sections for item in section]
        if not found and len(sections) > 4 and all(map(_is_running_text, _sides(whole, gutter))):
            yield whole


def _sections(rows: list[Band]) -> Iterator[list[Item]]:
    """The rows, cut wherever the file has all that is above before all that is below."""
    orders = [[item.order for item in row if isinstance(item, Line)] for row in rows]
    latest = list(accumulate((max(row, default=-1) for row in orders), max))
    earliest = list(accumulate((min(row, default=10**9) for row in reversed(orders)), min))[::-1]
    section: list[Item] = []
    for index, row in enumerate(rows):
        if section and latest[index - 1] <= earliest[index]:
            yield section
            section = []
        section += row
    yield section


def _are_columns(first: list[Item], second: list[Item], *, is_alone: bool) -> bool:
    """`is_alone` is whether nothing else shares the gutter. The rows of a table share theirs."""
    first_lines = [item for item in first if isinstance(item, Line)]
    second_lines = [item for item in second if isinstance(item, Line)]
    if not first_lines or not second_lines:  # A picture or a box, with text beside it.
        return True
    in_order = sorted(first_lines + second_lines, key=lambda line: line.order)
    crossings = sum((one in first) != (other in first) for one, other in pairwise(in_order))
    heights = [len(bands(side)) for side in (first, second)]
    has_figure = len(first_lines) < len(first) or len(second_lines) < len(second)
    if crossings > 2 + max(heights) / 4:
        return all(map(_is_running_text, (first, second)))
    width = max(item.right for item in first) - min(item.left for item in first)
    is_wide = width > _NARROWEST_COLUMN * first_lines[0].size
    is_tall = has_figure or heights[0] >= (2 if is_alone else 7)
    return is_tall and (is_wide or heights[0] >= 4)


def _is_running_text(items: list[Item]) -> bool:
    """Whether most of the lines are long, and go on in the next."""
    lines = [band[0] for band in bands(item for item in items if isinstance(item, Line))]
    going_on = sum(
        len(line.words) >= 4 and not ends_sentence(line) and following.text[0].islower()
        for line, following in pairwise(lines)
    )
    return len(lines) >= 5 and going_on > 0.55 * len(lines)
