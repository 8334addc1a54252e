"""Lines into paragraphs. A PDF does not say where one ends: that shows in spaces, indents and short lines."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from softgrade.documents.pdf.geometry import Column, Figure, Grid, Line
from softgrade.documents.pdf.lines import BULLETS, ends_sentence, is_full, list_label

_SPEAKER = re.compile(r"[A-Z][\w.’']*(?: [A-Z\d][\w.’']*){0,2}(?: \([^)]*\))?: ")
_CAPTION = re.compile(r"(?:fig(?:ure|\.)|table|map|photo|source|chart|diagram) ?[\d.]*[:.]", re.IGNORECASE)
_NOTE_LABEL = re.compile(r"\d{1,3}|\[\w{1,3}\]|[*∗†‡§]{1,3}|[a-z]|[ivx]{2,4}")


@dataclass(eq=False)
class Passage:
    """The lines of one paragraph, heading, list item or stanza."""

    lines: list[Line]
    column: Column  # The one that it starts in.
    page: int
    label: str = ""  # Its bullet or number.
    breaks: set[Line] = field(default_factory=set)  # The lines that the writer ended.
    right: float = 0  # Where its last line would have wrapped.

    @property
    def size(self) -> float:
        return self.lines[0].size

    @property
    def indent(self) -> float:
        return self.lines[0].left - self.column.left


Part = Passage | Figure | Grid


@dataclass(frozen=True)
class Habits:
    """How a document sets its running text."""

    size: float
    leading: dict[float, float]  # For each size, the distance between the baselines in a paragraph.
    first_indent: float  # That of a paragraph's first line.


def habits_of(columns: Iterable[Column], size: float) -> Habits:
    """They are measured where a sentence plainly goes on from one line to the next."""
    distances: defaultdict[float, Counter[float]] = defaultdict(Counter)
    indents: Counter[int] = Counter()
    for column in columns:
        lines = [item for item in column.items if isinstance(item, Line)]
        for before, line, following in zip([None, *lines], lines, lines[1:], strict=False):
            if _goes_on(line, following) and line.size == following.size and is_full(line, following, column.right):
                distances[line.size][round(following.baseline - line.baseline, 0)] += 1
                if before is None or ends_sentence(before):
                    indents[round(line.left - following.left)] += 1
    leading = {size: counts.most_common(1)[0][0] for size, counts in distances.items()}
    first_indent = next((indent for indent, _ in indents.most_common() if 0.5 * size < indent < 5 * size), 0)
    return Habits(size, leading, first_indent)


def parts_of(columns: Iterable[tuple[int, Column]], habits: Habits) -> list[Part]:
    """The passages, figures and grids of columns, each given with its page. A passage may cross columns and pages."""
    parts: list[Part] = []
    for page, column in columns:
        sizes_met: set[float] = set()
        for part in _column_parts(column, page, habits):
            if isinstance(part, Passage) and part.size not in sizes_met and not _is_caption(part):
                sizes_met.add(part.size)
                if earlier := _passage_continued_by(part, parts, habits):
                    earlier.lines += part.lines
                    earlier.breaks |= part.breaks
                    earlier.right = part.right
                    continue
            parts.append(part)
    return parts


def note_label(line: Line) -> str:
    """The mark that the line starts with, if it could be a footnote's."""
    first = line.words[0]
    if joined := re.match(r"\d{1,3}(?=[A-Z“][a-z A-Z])", line.text):  # LibreOffice leaves no space after it.
        return joined[0]
    label = first.text if first.style.script == "super" else first.text.removesuffix(".")
    is_mark = first.style.script == "super" or not label.isalpha()
    return label if is_mark and len(line.words) > 1 and _NOTE_LABEL.fullmatch(label) else ""


def _column_parts(column: Column, page: int, habits: Habits) -> Iterator[Part]:
    lines = [item for item in column.items if isinstance(item, Line)]
    flush = sum(abs(line.right - column.right) < 1.5 for line in lines)
    is_justified = flush >= max(3, len(lines) / 3)
    run: list[Line] = []
    for item in [*column.items, None]:
        if run and not (isinstance(item, Line) and _belongs_to(run, item, column, habits)):
            if run[0].size > 1.3 * habits.size and len(run) <= 4:  # A title is one, wherever its lines end.
                yield Passage(run, column, page, list_label(run[0]))
            else:
                yield from _passages(run, column, page, is_justified)
            run = []
        if isinstance(item, Line):
            run.append(item)
        elif item:
            yield item


def _belongs_to(run: list[Line], line: Line, column: Column, habits: Habits) -> bool:
    """Whether nothing in the line's size, place or start sets it apart from the lines above."""
    last, size = run[-1], line.size
    reaches_edge = is_full(last, line, column.right)
    is_mid_sentence = reaches_edge and not _is_finished(last, line)
    if abs(last.size - size) > (0.25 if reaches_edge and _goes_on(last, line) else 0.06) * size:
        return False
    leading = habits.leading.get(size) or size * habits.leading.get(habits.size, 1.3 * habits.size) / habits.size
    if size > 1.12 * habits.size:
        leading = max(leading, 1.3 * size)
    # A tall formula pushes two lines apart.
    if line.baseline - last.baseline > leading * (1.6 if reaches_edge and _goes_on(last, line) else 1.12) + 0.5:
        return False
    if is_bold(last) != is_bold(line) and not (reaches_edge and _goes_on(last, line)):
        return False
    if label := list_label(line):
        is_next_item = bool(list_label(run[0])) and line.left < run[0].left + size
        if label in BULLETS or is_next_item or not is_mid_sentence or line.left > last.left + size / 2:
            return False
    if size < habits.size and note_label(line) and (line.words[0].style.script or not is_mid_sentence):
        return False
    if line.text.startswith("___") and len(line.words) == 1 and not reaches_edge:
        return False
    if is_mid_sentence or not (ends_sentence(last) or _is_finished(last, line)):
        return not list_label(run[0]) or reaches_edge or line.left > run[0].left + size / 2
    if _SPEAKER.match(line.text) and _SPEAKER.match(run[0].text):
        return False
    if _are_centred(last, line) and last.left > column.left + size:
        return True
    shift = line.left - last.left
    if len(run) > 1:
        return abs(shift) < size / 2
    if list_label(last):
        return abs(line.left - last.words[1].left) < size / 2 or (reaches_edge and abs(shift) < size / 2)
    return not _is_indented(line, column, habits) or (reaches_edge and shift > size / 2 and not habits.first_indent)


def _passages(run: list[Line], column: Column, page: int, is_justified: bool) -> Iterator[Passage]:
    """The paragraphs in lines that are set alike. Only a short line can end one here."""
    rights = _right_edges(run, column)
    is_verse = _is_verse(run, rights)
    passage = Passage([run[0]], column, page, list_label(run[0]), right=rights[run[-1]])
    for line, following in pairwise(run):
        right = rights[line]
        reaches_edge = is_full(line, following, right)
        if _ends_in_hyphen(line):
            pass
        elif is_verse:
            if not _is_turned_over(line, following, right - (run[0].left - column.left)):
                passage.breaks.add(line)
        elif _is_finished(line, following):
            if not reaches_edge or (is_justified and line.right < right - line.size):
                yield passage
                passage = Passage([], column, page, list_label(following), right=passage.right)
        elif not reaches_edge and not _is_nearly_full(line, right, 0.6 if following.text[0].islower() else 0.85):
            passage.breaks.add(line)
        passage.lines.append(following)
    yield passage


def _is_verse(run: list[Line], rights: dict[Line, float]) -> bool:
    """Whether many lines stop short in the middle of a sentence."""
    unfinished = [(line, following) for line, following in pairwise(run) if not ends_sentence(line)]
    cut_short = [line for line, following in unfinished if not is_full(line, following, rights[line])]
    plainly_short = [line for line in cut_short if not _is_nearly_full(line, rights[line], 0.8)]
    if len(plainly_short) >= max(2, (len(run) - 1) / 3) and not list_label(run[0]):
        return True
    return bool(cut_short) and len(unfinished) > 2 and not any(line.text[0].islower() for line in run)


def _is_turned_over(line: Line, following: Line, right: float) -> bool:
    """A line of verse that is too long for its column ends in a short or indented one."""
    is_stub = following.width < 0.4 * line.width and following.text[0].islower()
    return is_full(line, following, right) and (is_stub or following.left > line.left + line.size / 2)


def _right_edges(run: list[Line], column: Column) -> dict[Line, float]:
    """For each line, how far it could have gone on. A centred line also has the room at its left."""
    if len(run) > 1 and all(_are_centred(line, following) for line, following in pairwise(run)):
        return {line: column.right + line.left - column.left for line in run}
    return dict.fromkeys(run, _right_edge(run, column))


def _are_centred(line: Line, following: Line) -> bool:
    shift = following.left - line.left
    return abs(shift) > 0.5 and abs(shift + following.right - line.right) < 0.4 * line.size


def _right_edge(run: list[Line], column: Column) -> float:
    """Where the lines wrap. A quotation, or text beside a picture, is narrower than its column."""
    own = max(line.right for line in run)
    joints = [(line, following) for line, following in pairwise(run) if not ends_sentence(line)]
    all_full = all(is_full(line, following, own) for line, following in joints)
    mid_phrase = sum(line.text[-1].isalpha() and following.text[0].islower() for line, following in joints)
    is_wide = own - run[0].left > 0.6 * (column.right - column.left)
    enough = 1 if is_wide else 3
    return own if all_full and mid_phrase >= max(enough, len(joints) / 2) else max(own, column.right)


def _passage_continued_by(passage: Passage, parts: list[Part], habits: Habits) -> Passage | None:
    """The passage that the first one of a column goes on from. Figures, notes and sidebars may come between."""
    first = passage.lines[0]
    starts_small = first.text[0].islower()
    if passage.label and (not starts_small or passage.label[-1] == ")" or len(passage.label) == 2):
        return None
    columns_met: set[Column] = set()
    is_next = True
    for earlier in reversed(parts[-60:]):
        if not isinstance(earlier, Passage) or _is_caption(earlier):
            is_next = False
            continue
        last = earlier.lines[-1]
        if abs(last.size - first.size) > 0.06 * first.size:
            if last.size > first.size and not starts_small:
                return None  # A heading comes between.
            continue
        if earlier.column in columns_met or earlier.column is passage.column:
            continue
        columns_met.add(earlier.column)
        if _goes_on(last, first) and (
            is_full(last, first, earlier.right) or _is_nearly_full(last, earlier.right, 0.75)
        ):
            return earlier
        if not starts_small:
            is_alike = is_bold(last) == is_bold(first) and first.size <= 1.12 * habits.size
            is_marked = bool(_SPEAKER.match(first.text) or note_label(first))
            is_new = is_marked or _is_indented(first, passage.column, habits)
            if ends_sentence(last):
                is_level = abs(passage.indent) < first.size / 2 and not earlier.label
                is_alike = is_alike and is_next and is_level and habits.first_indent > 0
            elif not _SPEAKER.match(first.text) and first.size >= habits.size:
                is_new = is_new and not earlier.label and last.text[-1].isdigit()
            is_open = not earlier.breaks and is_full(last, first, earlier.right)
            return earlier if is_open and is_alike and not is_new else None
    return None


def _is_nearly_full(line: Line, right: float, share: float) -> bool:
    """Not every program fills each line as far as it can."""
    return line.width > share * (right - line.left)


def _is_finished(line: Line, following: Line) -> bool:
    return (ends_sentence(line) or line.text.endswith("__")) and not following.text[0].islower()


def _goes_on(line: Line, following: Line) -> bool:
    return not ends_sentence(line) and following.text[0].islower() and not list_label(following)


def _ends_in_hyphen(line: Line) -> bool:
    return line.text[-1] in "-\xad" and line.text[-2:-1].isalpha()


def _is_indented(line: Line, column: Column, habits: Habits) -> bool:
    return habits.first_indent > 0 and abs(line.left - column.left - habits.first_indent) < 2


def _is_caption(passage: Passage) -> bool:
    return bool(_CAPTION.match(passage.lines[0].text))


def is_bold(line: Line) -> bool:
    """Whether all its words are."""
    return all(word.style.bold for word in line.words if word.text[0].isalpha()) and line.words[-1].style.bold
