"""Finding texts that are, hold or are part of a protected sentence, however they are spelt or tokenised."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

_SHARE = 0.75
_LEAST_WORDS = 6  # Fewer shared words than this are chance, unless they are the whole protected sentence.


def bare_words(text: str) -> list[str]:
    """Without case, accents or punctuation."""
    return re.findall(r"[a-z0-9]+", unicodedata.normalize("NFKD", text.lower()).translate(_ACCENTS))


_ACCENTS = dict.fromkeys(range(0x300, 0x370))


class NearCopies:
    """`text in NearCopies(protected)` if it and a protected sentence share three quarters of the shorter's words."""

    def __init__(self, protected: Sequence[str]) -> None:
        word_sets = [set(bare_words(sentence)) for sentence in protected]
        holders: dict[str, list[int]] = {}
        for index, word_set in enumerate(word_sets):
            for word in word_set:
                holders.setdefault(word, []).append(index)
        self._holders = {word: np.array(indices) for word, indices in holders.items()}
        self._sizes = np.array([len(word_set) for word_set in word_sets])
        self._least = np.clip(self._sizes, 1, _LEAST_WORDS)

    def __contains__(self, text: str) -> bool:
        word_set = set(bare_words(text))
        holders = [self._holders[word] for word in word_set if word in self._holders]
        if not holders:
            return False
        shared = np.bincount(np.concatenate(holders), minlength=len(self._sizes))
        return bool((shared >= np.maximum(_SHARE * np.minimum(self._sizes, len(word_set)), self._least)).any())
