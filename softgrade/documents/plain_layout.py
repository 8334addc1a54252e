"""Which line ends of a plain text are the writer's, and which were made by a margin."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from softgrade.documents.lines import LIST_MARKER, MARKER, continues, ends_sentence, opens_item

_SPLIT_WORD = re.compile(r"\w[-\u2010\u00ad]$")
_COLUMN_GAP = re.compile(r"\S\t|\S {3,}\S.* {3,}\S|^\s*\|")
_SPEECH = re.compile(r"\s*\w+: ")
_RULED = re.compile(r"\s*([-=_*~.] ?){3,}\s*")
_NARROWEST_MARGIN = 16  # Characters.
NARROWEST_PROSE = 45
_WIDEST_VERSE = 60
_WIDEST_MARGIN = 200


def wraps(lines: Sequence[str]) -> list[bool]:
    """For each line but the last, whether a margin ended it. None of the lines is blank.

    >>> wraps(["Rivers", "A river carries sand and mud down", "to the sea, where they settle."])
    [False, True]
    >>> wraps(["The rain came tapping on the shed,", "The snail woke up and left his bed."])
    [False]
    """
    lines = [line.rstrip() for line in lines]
    width = max((len(line) for line in lines if len(line) <= _WIDEST_MARGIN), default=0)
    pairs = list(pairwise(_without_false_markers(lines, width)))
    run_on = [_could_wrap(*pair) and _fills(*pair, width * 0.7) and continues(*pair) for pair in pairs]
    if _is_verse_or_list(lines, width):
        run_on = [False] * len(pairs)
    has_margin = any(run_on)
    opens_all_with_capitals = len(lines) > 2 and all(line.lstrip("\"“‘' \t")[:1].isupper() for line in lines)

    def is_wrap(line: str, following: str, runs_on: bool) -> bool:
        if runs_on or (
            _SPLIT_WORD.search(line[-2:]) and following.lstrip()[:1].isalnum() and not MARKER.match(following)
        ):
            return True
        if not _could_wrap(line, following):
            return False
        # What is left is a line before a capital: a name, a new sentence, or a new line of the writer's.
        if ends_sentence(line) or line.endswith(":"):
            is_indented = _indent(following) > _indent(line) and not MARKER.match(line)
            return has_margin and _fills(line, following, width * 0.9) and not is_indented
        if has_margin:
            return _fills(line, following, width * 0.8)
        return width > _WIDEST_VERSE and _fills(line, following, width * 0.8) and not opens_all_with_capitals

    return [is_wrap(*pair, runs_on) for pair, runs_on in zip(pairs, run_on, strict=True)]


def columns_of(lines: Sequence[str]) -> list[list[str]] | None:
    """The cells of lines that tabs, or spaces that line up, make a table of. None if they are no table.

    >>> columns_of(["City    High  Low", "Boston  50    31", "Miami         70"])[2]
    ['Miami', '', '70']
    """
    if len(lines) < 2 or any(MARKER.match(line) for line in lines):
        return None
    if any("\t" in line for line in lines):
        rows = [line.split("\t") for line in lines]
        return rows if len({len(row) for row in rows}) == 1 and any(row[0].strip() for row in rows) else None
    width = max(map(len, lines))
    if width > _WIDEST_MARGIN or sum("  " in line.strip() for line in lines) < 2 or any("\n" in line for line in lines):
        return None
    shadow = "".join("x" if any(line[place : place + 1].strip() for line in lines) else " " for place in range(width))
    columns = [column.span() for column in re.finditer(r"x+(?: x+)*", shadow)]
    if len(columns) < 2 or len(columns) + len(lines) < 5:  # Two gaps can line up by chance.
        return None
    return [[line[start:end].strip() for start, end in columns] for line in lines]


def _without_false_markers(lines: Sequence[str], width: int) -> list[str]:
    """A margin can put a number or an initial at the start of a line, as in "rose to" and "500. After that".

    Such a marker follows a full line that has no closing mark, and no other line has one like it. It is masked.
    """
    shapes = [_shape_of_marker(line) for line in lines]
    counts = Counter(shapes)
    masked = list(lines)
    for number in range(1, len(lines)):
        before, line = lines[number - 1], lines[number]
        runs_on = len(before) > NARROWEST_PROSE and before[-1].islower() and _fills(before, line, width * 0.9)
        if shapes[number] and counts[shapes[number]] == 1 and runs_on:
            masked[number] = "x" + line.lstrip().replace(" ", "x", 1)[1:]
    return masked


def _shape_of_marker(line: str) -> str:
    """Such as "0." for a number or "a)" for a letter. Empty if the line has no marker that prose could have."""
    marker = LIST_MARKER.match(line)
    shape = re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", marker[0].strip())) if marker else ""
    return shape if re.fullmatch(r"[-–—+]|\(?[0a][.)]", shape) else ""


def _could_wrap(line: str, following: str) -> bool:
    if not _NARROWEST_MARGIN / 2 <= len(line) <= _WIDEST_MARGIN or MARKER.match(following):
        return False
    if line.startswith("#") or (_SPEECH.match(following) and _SPEECH.match(line)):
        return False
    if opens_item(following) and (opens_item(line) or ends_sentence(line)):
        return False
    return not any(
        _RULED.fullmatch(text) or _COLUMN_GAP.search(MARKER.sub("", text, 1)[:300]) for text in (line, following)
    )


def _fills(line: str, following: str, width: float) -> bool:
    """Whether the next word would not have fitted. Text set in a proportional font needs some slack in `width`."""
    return len(line) + 1 + len(following.split(maxsplit=1)[0]) > width


def _is_verse_or_list(lines: Sequence[str], width: int) -> bool:
    """Short lines that may begin in lower case, but that mostly end with a mark, or that never end a sentence."""
    if width < _NARROWEST_MARGIN:
        return True
    if width > _WIDEST_VERSE or len(lines) < 3 or any(MARKER.match(line) for line in lines):
        return False
    before_lower_case = [line for line, following in pairwise(lines) if following.lstrip()[0].islower()]
    marked = sum(line.endswith((",", ";", ".", "!", "?")) for line in before_lower_case)
    return marked >= max(2, len(before_lower_case) / 2) or not any(re.search(r"[.!?]", line) for line in lines)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
