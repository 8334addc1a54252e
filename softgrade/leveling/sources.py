"""A sentence as the model is given it, with what its rewrite must keep."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from softgrade.documents.segments import Segment
from softgrade.text.quotations import quotations
from softgrade.text.words import ADDRESS, BLANK, words

_TAG = r"</?\w[^<>\s]*>(?:\S{0,200}</\w+>)?"
_LETTERS = "XYZQWVKJ"  # Models copy a lone capital as they would a name.
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}


class Source(NamedTuple):
    text: str
    fixed: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()  # What the model must not touch, so does not see.
    quoted: tuple[str, ...] = ()

    def _letters(self) -> dict[str, str]:
        free = (letter for letter in _LETTERS if not re.search(rf"\b{letter}\b", self.text))
        return dict(zip(dict.fromkeys(self.hidden), free, strict=False))

    def masked(self, text: str) -> str:
        """
        >>> Source("See `x` or ____.", hidden=("`x`", "____")).masked("See `x` or ____.")
        'See X or Y.'
        """
        if not (letters := self._letters()):
            return text
        pattern = "|".join(map(re.escape, sorted(letters, key=len, reverse=True)))
        return re.sub(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", lambda match: letters[match[0]], text)

    def unmasked(self, text: str) -> str:
        hidden = {letter: part for part, letter in self._letters().items()}
        return re.sub(r"\b[A-Z]\b", lambda match: hidden.get(match[0], match[0]), text)


def as_typed(text: str) -> str:
    """Some systems save "ë" as two characters, and PDFs "fi" as one. Training text has neither."""
    return unicodedata.normalize("NFC", text).translate(_LIGATURES).replace("\u00ad", "")


def sources_of(segments: Sequence[Segment], *, keep_quotes: bool) -> Iterator[Source | None]:
    """None for a segment that is to be left alone."""
    for _, group in groupby(segments, lambda segment: segment.paragraph):
        paragraph = list(group)
        texts = [as_typed(segment.text) for segment in paragraph]
        for segment, text, quoted in zip(paragraph, texts, quotations(texts), strict=True):
            quoted = (text,) if segment.is_quoted else quoted
            literal = re.findall(f"{ADDRESS.pattern}|{BLANK.pattern}|{_TAG}", text)
            hidden = (*map(as_typed, segment.code), *literal, *(quoted if keep_quotes else ()))
            source = Source(text, tuple(map(as_typed, segment.fixed)), hidden, quoted)
            yield source if segment.is_prose and len(words(source.masked(text))) > len(hidden) else None
