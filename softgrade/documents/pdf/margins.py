"""Takes running heads, footers and page numbers off the pages."""

import re
from collections import Counter
from dataclasses import dataclass

from softgrade.documents.pdf.geometry import Area, Figure, Line, Page, bands, edges
from softgrade.documents.pdf.lines import ends_sentence, fragments, list_label
from softgrade.documents.pdf.paragraphs import is_bold

_PAGE_NUMBER = re.compile(r"[-–—|\[( ]*(?:page |p\. ?)?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|/) ?\d+)?[-–—|\]) ]*", re.I)
_NAMED_PAGE = re.compile(r"\bpage \d+(?: of \d+)?$|^page \d+\b", re.IGNORECASE)
_MARGIN = 0.16  # The share of a page's height in which they are sought. LaTeX's page numbers are that far in.
_RIM = 0.045  # Nothing but a browser's or a printer's own lines is so close to the edge.


@dataclass
class _Row:
    """A row of text near the top or the bottom, with space between it and the body."""

    page: Page
    parts: list[Line]
    area: Area
    is_far: bool  # More than a blank line parts it from the body.

    @property
    def pattern(self) -> tuple[int, str]:
        """Its height on the page, and its words without their numbers."""
        words = sorted(re.sub(r"\d+", "", word.text) for part in self.parts for word in part.words)
        return round(self.area.bottom / 4), " ".join(words)

    @property
    def numbers(self) -> list[int]:
        return [int(number) for part in self.parts for number in re.findall(r"\d{1,4}", part.text)]


def remove_running_lines(pages: list[Page], body_size: float) -> None:
    """Removes them from each page's words, with any logo that is repeated in a margin."""
    rows = [row for page in pages for row in _outer_rows(page)]
    repeats = Counter(row.pattern for row in rows)
    # A head that changes with the chapter still has a number that keeps step with the pages.
    steps = Counter(step for row in rows for step in _steps(row))
    wordings = Counter(wording for row in rows for wording in _wordings(row))
    offsets = Counter(offset for row in rows for offset in _offsets(row))
    texts_met = set()
    running = []
    for row in rows:
        is_repeated = repeats[row.pattern] >= (2 if row.is_far or len(pages) < 4 else len(pages) / 3)
        is_repeated = is_repeated and any(wordings[wording] > 1 for wording in _wordings(row))
        is_numbered = row.is_far and any(steps[step] >= min(3, max(2, len(pages))) for step in _steps(row))
        # A number alone, which is in step with no other page's, may be the end of a question.
        is_out_of_step = len(pages) > 1 and all(offset and offsets[offset] < 2 for offset in _offsets(row))
        if is_out_of_step and len(row.parts) == 1 and row.parts[0].text.isdecimal():
            continue
        if _is_content(row, body_size):
            # It is kept the first time. "Chapter 2" is no repeat of "Chapter 1".
            text = tuple(part.text for part in row.parts)
            if is_repeated and row.is_far and text in texts_met:
                running.append(row)
            texts_met.add(text)
        elif not _is_body(row) and (is_repeated or is_numbered or _is_plainly_running(row, body_size)):
            running.append(row)
    for row in running:
        words = {word for part in row.parts for word in part.words}
        row.page.words = [word for word in row.page.words if word not in words]
    _remove_logos(pages)


def _outer_rows(page: Page) -> list[_Row]:
    depth = _MARGIN * page.height
    outer = [word for word in page.words if word.top < 1.5 * depth or word.bottom > page.height - 1.5 * depth]
    found = bands(fragments(outer))
    areas = [Area(*edges(band)) for band in found]
    rows: dict[int, _Row] = {}
    for inward in (range(len(found)), range(len(found) - 1, -1, -1)):
        # A head has up to three rows, and then a gap.
        for count, index in enumerate(inward[:3], 1):
            area = areas[index]
            if (area.bottom > depth) if inward.step > 0 else (area.top < page.height - depth):
                break
            following = areas[inward[count]] if count < len(found) else None
            gap = max(following.top - area.bottom, area.top - following.bottom) if following else page.height
            if gap > 0.8 * found[index][0].size:
                is_far = gap > 1.4 * found[index][0].size
                for outside in inward[:count]:
                    rows.setdefault(outside, _Row(page, found[outside], areas[outside], is_far))
    return list(rows.values())


def _steps(row: _Row) -> set[tuple[int, int]]:
    """For a number at either end of the row: its height, and how far it is ahead of the page's own number."""
    parts = sorted(row.parts, key=lambda part: part.left)
    ends = (parts[0].words[0], parts[-1].words[-1])
    numbers = (word.text for word in ends if re.fullmatch(r"[0-9]{1,4}", word.text) and word.size >= parts[0].size)
    return {(row.pattern[0], int(number) - row.page.number) for number in numbers}


def _offsets(row: _Row) -> set[int]:
    """How far each of its numbers is ahead of the page's own."""
    return {number - row.page.number for number in row.numbers}


def _wordings(row: _Row) -> set[tuple[object, ...]]:
    """Two rows share one of these if their numbers are the same, except for one that keeps step with the pages."""
    numbers = sorted(row.numbers)
    return {(row.pattern, *numbers), *((row.pattern, "step", number - row.page.number) for number in numbers)}


def _is_content(row: _Row, body_size: float) -> bool:
    """Whether it is a heading, a sentence in the body's type, or a line for a name."""
    if len(row.parts) == 1 and _PAGE_NUMBER.fullmatch(row.parts[0].text):
        return False
    for part in row.parts:
        is_heading = part.size > 1.15 * body_size or (part.size >= body_size and len(row.parts) == 1 and is_bold(part))
        if is_heading or "__" in part.text or (part.size >= body_size and ends_sentence(part)):
            return True
    return False


def _is_body(row: _Row) -> bool:
    """Whether it is a numbered question, a footnote or a row of a table, which can look alike on every page."""
    first = min(row.parts, key=lambda part: part.left)
    is_note = first.words[0].size < first.size or (first.words[0].text.isdigit() and ends_sentence(first))
    is_question = bool(list_label(first)) and not _PAGE_NUMBER.fullmatch(first.text)
    is_numbered_alone = len(row.parts) > 1 and re.fullmatch(r"\w{1,3}[.)]", first.text) is not None
    is_ruled = any(rule.height and rule.touches(row.area, 12) and rule.height > 20 for rule in row.page.rules)
    return is_note or is_question or is_numbered_alone or is_ruled


def _is_plainly_running(row: _Row, body_size: float) -> bool:
    """Whether one page is enough to tell."""
    page = row.page
    from_edge = min(row.area.top, page.height - row.area.bottom)
    is_small = all(part.size < 0.95 * body_size for part in row.parts)
    if len(row.parts) == 1 and _PAGE_NUMBER.fullmatch(row.parts[0].text):
        return row.is_far or from_edge < 60 or row.numbers == [page.number]
    if row.is_far and from_edge < 60 and any(_NAMED_PAGE.search(part.text) for part in row.parts):
        return True
    has_own_number = any(part.text == str(page.number) for part in row.parts)
    return row.is_far and ((is_small and from_edge < _RIM * page.height) or (has_own_number and from_edge < 60))


def _remove_logos(pages: list[Page]) -> None:
    def place(figure: Figure) -> tuple[int, int, bytes]:
        return round(figure.left), round(figure.top), figure.picture.data

    repeats = Counter(place(figure) for page in pages for figure in page.figures)
    for page in pages:
        depth = _MARGIN * page.height
        in_margin = [figure for figure in page.figures if figure.bottom < depth or figure.top > page.height - depth]
        page.figures = [figure for figure in page.figures if figure not in in_margin or repeats[place(figure)] < 2]
