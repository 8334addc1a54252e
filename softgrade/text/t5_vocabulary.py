"""T5's subwords, with stand-ins for the words that they cannot spell."""

import re
import unicodedata
from collections.abc import Sequence

import sentencepiece

PAD, END, UNKNOWN = 0, 1, 2
_SENTINELS = 100
_MARK = "\ue000"  # No T5 has a piece for it.


class T5Vocabulary:
    """T5 lacks most characters, such as "Ł", "水" and "<", and would turn "½" into "1⁄2".

    A word that has one becomes one of T5's sentinel tokens, numbered in the source's order, and is put back whole.
    """

    def __init__(self, model: bytes) -> None:
        self._pieces = sentencepiece.SentencePieceProcessor(model_proto=model)
        self._spellings: list[str] = self._pieces.id_to_piece(list(range(len(self._pieces)))) + [""] * _SENTINELS
        self.stand_ins = range(len(self._pieces), len(self._pieces) + _SENTINELS)
        letters = (piece for piece in self._spellings if len(piece) == 1 and piece != "▁")
        known = re.escape("".join(letter for letter in letters if unicodedata.is_normalized("NFKC", letter)))
        self._foreign = re.compile(rf"[^\s{known}]")
        self._word = re.compile(rf"(?:\w|[^\s{known}])+")

    def tokens(self) -> list[str]:
        """Every piece and sentinel, in the order of the ids."""
        sentinels = [f"<extra_id_{number}>" for number in reversed(range(_SENTINELS))]
        return self._spellings[: self.stand_ins.start] + sentinels

    def _unspellable(self, text: str) -> list[str]:
        return list(filter(self._foreign.search, self._word.findall(text))) if self._foreign.search(text) else []

    def _numbered(self, *texts: str) -> dict[str, int]:
        words = dict.fromkeys(word for text in texts for word in self._unspellable(text))
        return dict(zip(words, reversed(self.stand_ins), strict=False))  # The first sentinel has the last id.

    def encode(self, text: str, source: str = "") -> list[int]:
        text = " ".join(text.split())
        if not (words := self._unspellable(text)):
            return list(self._pieces.encode(text))
        numbered = self._numbered(source, text)
        stand_ins = (numbered.get(word, UNKNOWN) for word in words)
        marked = self._word.sub(lambda word: _MARK if self._foreign.search(word[0]) else word[0], text)
        return [next(stand_ins) if index == UNKNOWN else index for index in self._pieces.encode(marked)]

    def decode(self, ids: Sequence[int], source: str = "") -> str:
        words = {index: word for word, index in self._numbered(source).items()}
        return "".join(words.get(index) or self._spellings[index].replace("▁", " ") for index in ids).strip()
