"""A sentence as the engine is given it, with what its rewrite must keep."""

import re
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import groupby
from typing import NamedTuple

from softgrade.documents.segments import Segment
from softgrade.text.english import what_else
from softgrade.text.quotations import quotations
from softgrade.text.typed import as_typed
from softgrade.text.words import ADDRESS, BLANK, words

_TAG = r"</?\w[^<>\s]*>(?:\S{0,200}</\w+>)?"
_LITERAL = re.compile(f"{ADDRESS.pattern}|{BLANK.pattern}|{_TAG}")
_LETTERS = "XYZQWVKJ"  # Models copy a lone capital as they would a name.


class Source(NamedTuple):
    """A sentence that may be rewritten.

    Attributes:
        text: the sentence, as if it had just been typed.
        fixed: the words of links and formatted terms, which a rewrite must keep to keep their markup.
        hidden: what the engine must not touch, and so sees as a single letter: addresses, blanks, tags, code
            and, with `keep_quotes`, quotations.
        quoted: its stretches that are quotations.
    """

    text: str
    fixed: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    quoted: tuple[str, ...] = ()

    def masked(self, text: str) -> str:
        """The sentence, or a rewrite of it, with a letter for each hidden part.

        >>> Source("See `x` or ____.", hidden=("`x`", "____")).masked("See `x` or ____.")
        'See X or Y.'
        """
        letters = self._letters()
        if not letters:
            return text
        any_part = "|".join(re.escape(part) for part in sorted(letters, key=len, reverse=True))
        return re.sub(rf"(?<![^\W_])(?:{any_part})(?![^\W_])", lambda match: letters[match[0]], text)

    def unmasked(self, text: str) -> str:
        """What the engine wrote, with the hidden parts back."""
        parts = {letter: part for part, letter in self._letters().items()}
        return re.sub(r"\b[A-Z]\b", lambda match: parts.get(match[0], match[0]), text)

    def _letters(self) -> dict[str, str]:
        unused = (letter for letter in _LETTERS if not re.search(rf"\b{letter}\b", self.text))
        return dict(zip(dict.fromkeys(self.hidden), unused, strict=False))


def other_than_prose(segment: Segment) -> str | None:
    """What the segment looks like, such as "a formula". What the document itself marks as code doesn't count."""
    return what_else(reduce(lambda text, code: text.replace(code, " "), segment.code, segment.written))


def sources_of(segments: Sequence[Segment], *, keep_quotes: bool) -> Iterator[Source]:
    """A source for each segment. Quotations are found by paragraph, since one can run over several sentences."""
    for _, group in groupby(segments, lambda segment: segment.paragraph):
        paragraph = list(group)
        texts = [as_typed(segment.text) for segment in paragraph]
        for segment, text, found in zip(paragraph, texts, quotations(texts), strict=True):
            quoted = (text,) if segment.is_quoted else found
            hidden = (*map(as_typed, segment.code), *_LITERAL.findall(text), *(quoted if keep_quotes else ()))
            yield Source(text, tuple(map(as_typed, segment.fixed)), hidden, quoted)


def has_words_to_rewrite(source: Source) -> bool:
    """False for a sentence that is nothing but hidden parts."""
    return len(words(source.masked(source.text))) > len(source.hidden)
