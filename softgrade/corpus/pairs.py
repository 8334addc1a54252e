"""The pair record."""

from typing import NamedTuple


class Pair(NamedTuple):
    source: str
    target: str
    grade: int
    source_grade: int | None = None
    document: str | None = None
    condense: bool = False  # The target may leave things out.
