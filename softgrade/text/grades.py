"""Grades as people write them."""

import re
from collections.abc import Iterable

from softgrade.config import GRADES
from softgrade.errors import SoftgradeError

_GRADE = re.compile(r"(?:grade\s*)?(\d{1,2})(?:[.,]0+|st|nd|rd|th)?(?:[\s-]*grade)?", re.IGNORECASE)


def parse_grade(value: object) -> int:
    """
    >>> [parse_grade(value) for value in (4, "4.0", "4th", "Grade 4")]
    [4, 4, 4, 4]
    """
    match = _GRADE.fullmatch(str(value).strip())
    if not match or int(match[1]) not in GRADES:
        raise SoftgradeError(f"{value!r} is not a grade: use a whole number from {GRADES[0]} to {GRADES[-1]}")
    return int(match[1])


def parse_grades(text: str) -> list[int]:
    """Ranges and lists, in the order given.

    >>> parse_grades("2-4, 7"), parse_grades("8–6")
    ([2, 3, 4, 7], [8, 7, 6])
    """
    grades: list[int] = []
    for part in text.strip(" ,").split(","):
        ends = [parse_grade(end.strip()) for end in re.split(r"(?<=\S)\s*[-–—]\s*(?=\d)", part.strip(), maxsplit=1)]
        direction = 1 if ends[0] <= ends[-1] else -1
        grades += range(ends[0], ends[-1] + direction, direction)
    return list(dict.fromkeys(grades))


def format_grades(grades: Iterable[int]) -> str:
    """As `parse_grades` reads them."""
    ordered = sorted(set(grades))
    if len(ordered) > 2 and ordered[-1] - ordered[0] == len(ordered) - 1:
        return f"{ordered[0]}-{ordered[-1]}"
    return ",".join(map(str, ordered))
