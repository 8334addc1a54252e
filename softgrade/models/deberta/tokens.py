"""A source and its rewrite as one row of tokens: [CLS] source [SEP] rewrite [SEP]."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
from jaxtyping import Int
from tokenizers import Encoding, Tokenizer

# The text that a token is from.
NEITHER, SOURCE, REWRITE = range(3)
# What the rewriting did to a token: it is in both texts in order, or in both but out of order, or only in its own.
KEPT, MOVED, CHANGED = range(3)
MARKS = 9  # One for each side and edit.


@dataclass(frozen=True)
class EncodedPair:
    """A pair's tokens.

    Attributes:
        ids: their numbers in the vocabulary.
        sides: `SOURCE`, `REWRITE` or `NEITHER`.
        edits: `KEPT`, `MOVED` or `CHANGED`.
        spans: their first and past-the-last characters, each in its own text.
    """

    ids: Int[np.ndarray, " tokens"]
    sides: Int[np.ndarray, " tokens"]
    edits: Int[np.ndarray, " tokens"]
    spans: Int[np.ndarray, "tokens 2"]

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def marks(self) -> Int[np.ndarray, " tokens"]:
        """Side and edit in one number. The adapter is told it, so that it needn't learn to compare the texts."""
        return 3 * self.sides + self.edits


class PairTokenizer:
    """Encodes pairs with a model's `tokenizer.json`. It never cuts a text."""

    def __init__(self, path: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(path))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a text is five characters, like any others.

    def count(self, source: str, rewrite: str) -> int:
        """How many tokens a pair has. This is quick even for texts that are too long to compare."""
        return len(self._encoding(source, rewrite))

    def encode(self, source: str, rewrite: str) -> EncodedPair:
        """The tokens of a pair."""
        encoding = self._encoding(source, rewrite)
        side_of_sequence = {None: NEITHER, 0: SOURCE, 1: REWRITE}
        sides = np.array([side_of_sequence[sequence] for sequence in encoding.sequence_ids])
        pieces = np.array([token.lstrip("▁").lower() for token in encoding.tokens])
        in_source, in_rewrite = sides == SOURCE, sides == REWRITE
        edits = np.full(len(sides), KEPT)
        edits[in_source], edits[in_rewrite] = _edits(pieces[in_source].tolist(), pieces[in_rewrite].tolist())
        return EncodedPair(np.array(encoding.ids), sides, edits, np.array(encoding.offsets))

    def _encoding(self, source: str, rewrite: str) -> Encoding:
        # JSON can hold half of a surrogate pair, which the library refuses. A "?" for it keeps the offsets right.
        source, rewrite = (text.encode(errors="replace").decode() for text in (source, rewrite))
        return self._tokenizer.encode(source, rewrite)


def _edits(source: Sequence[str], rewrite: Sequence[str]) -> tuple[list[int], list[int]]:
    of_source = [MOVED if piece in rewrite else CHANGED for piece in source]
    of_rewrite = [MOVED if piece in source else CHANGED for piece in rewrite]
    for match in SequenceMatcher(None, source, rewrite, autojunk=False).get_matching_blocks():
        of_source[match.a : match.a + match.size] = [KEPT] * match.size
        of_rewrite[match.b : match.b + match.size] = [KEPT] * match.size
    return of_source, of_rewrite
