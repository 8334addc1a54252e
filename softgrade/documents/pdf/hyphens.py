"""Whether a hyphen at the end of a line broke a word ("evapo-rates") or belongs to it ("well-known")."""

import re
from collections.abc import Iterable
from itertools import pairwise

from softgrade.documents.pdf.geometry import Line
from softgrade.text.syllables import in_dictionary
from softgrade.text.wrapping import has_two_meanings

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_FIRST_HALF = re.compile(r"(?<![^\W\d_])[^\W\d_]+(?=-$)")
_SECOND_HALF = re.compile(r"[^\W\d_]+")
_ENDINGS = {"ing", "ed", "er", "ers", "est", "ly", "ness", "less", "ment", "ments", "able", "ful", "tion", "al", "ist"}
_BEGINNINGS = {"un", "in", "de", "dis", "con", "com", "mis", "sub", "pro", "inter", "trans", "micro", "photo", "bio"}


class Hyphens:
    """It decides by how the rest of the document spells the word, and then by the dictionary.

    `passages` are the lines of each of the document's paragraphs.
    """

    def __init__(self, passages: Iterable[list[Line]]) -> None:
        self._spellings: set[str] = set()
        self.doubts: list[str] = []  # The words that were joined, but have another meaning with their hyphen.
        halves: list[tuple[str, str]] = []
        for lines in passages:
            for line in lines:
                self._spellings.update(_WORD.findall(line.text.lower()))
            halves += filter(None, (_halves(line.text, following.text) for line, following in pairwise(lines)))
        # Many programs never break a word, so that every hyphen is the writer's.
        self._breaks_words = any(
            in_dictionary(first + second) and not (_is_word(first) and _is_word(second)) for first, second in halves
        )

    def joint(self, line: str, following: str) -> tuple[bool, str]:
        """Whether to drop the line's last character, and what to put between it and the following line."""
        if line.endswith("\xad"):
            return True, ""
        if halves := _halves(line, following):
            if self._is_one_word(*halves):
                return True, ""
            return False, " " if halves[1] in ("and", "or") and line.count("-") == 1 and "-" in following else ""
        is_attached = len(line) > 1 and line[-1] in "-–—/" and not line[-2].isspace()
        return False, "" if is_attached or (following[0] == "—" and following[1:2] != " ") else " "

    def _is_one_word(self, first: str, second: str) -> bool:
        if second[0].isupper() and not first.isupper():
            return False
        first, second = first.lower(), second.lower()
        hyphenated = f"{first}-{second}"
        if hyphenated in self._spellings:
            return False
        if first + second in self._spellings:
            return True
        if has_two_meanings(first, second):
            if self._breaks_words:
                self.doubts.append(hyphenated)
            return self._breaks_words
        if in_dictionary(first + second):
            return self._breaks_words or not (_is_word(first) and _is_word(second))
        is_compound = _is_word(first) and _is_word(second) and second not in _ENDINGS and first not in _BEGINNINGS
        return self._breaks_words and not is_compound and len(first) > 1


def _halves(line: str, following: str) -> tuple[str, str] | None:
    if not line.endswith("-"):
        return None
    first, second = _FIRST_HALF.search(line), _SECOND_HALF.match(following)
    return (first[0], second[0]) if first and second else None


def _is_word(half: str) -> bool:
    return in_dictionary(half) and half.lower() not in _ENDINGS
