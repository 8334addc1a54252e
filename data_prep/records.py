"""A pair as a corpus gives it, before it is filtered and graded."""

from typing import NamedTuple


class RawPair(NamedTuple):
    source: str
    target: str
    corpus: str
    document: str | None = None
    split: str | None = None  # Set where the corpus fixes it.
