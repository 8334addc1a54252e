"""A version's glossary: its kept terms and hard words, with definitions that a child can read."""

from collections.abc import Sequence
from dataclasses import dataclass

from softgrade.text.terms import Terms


@dataclass(frozen=True)
class Entry:
    """A term and its definition, which is empty where the teacher must write it."""

    term: str
    definition: str


def glossary(texts: Sequence[str], grade: int, kept: Sequence[str] = ()) -> list[Entry]:
    """The entries for a version's sentences, in alphabetical order."""
    return [Entry(term, "") for term in sorted(Terms(kept).found_in(" ".join(texts)), key=str.casefold)]
