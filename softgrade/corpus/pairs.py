"""The pair record."""

import hashlib
import json
from collections.abc import Sequence
from typing import NamedTuple


class Pair(NamedTuple):
    source: str
    target: str
    grade: int
    source_grade: int | None = None
    document: str | None = None
    condense: bool = False  # The target may leave things out.


def digest(*splits: Sequence[Pair]) -> str:
    """A SHA-256 of the content. Run folders store it, so a new field must leave it alone while it has its default."""
    rows = [[pair if pair.condense else pair[:-1] for pair in split] for split in splits]
    return hashlib.sha256(json.dumps(rows).encode()).hexdigest()
