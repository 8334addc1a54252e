"""SARI (Xu et al. 2016): how well an output adds, keeps and deletes the n-grams that the references do."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

VARIANTS = ("easse", "star")
_ORDERS = (1, 2, 3, 4)
_STAR_REFERENCES = 8
_tokenize = Tokenizer13a()

Ngrams = Counter[tuple[str, ...]]


class Sari(NamedTuple):
    add: float
    keep: float
    delete: float

    @property
    def score(self) -> float:
        return sum(self) / 3


def _ngrams(tokens: Sequence[str], order: int, times: int = 1) -> Ngrams:
    counts = Counter(tuple(tokens[start : start + order]) for start in range(len(tokens) - order + 1))
    return Counter({ngram: count * times for ngram, count in counts.items()})


def _agreement(system: Ngrams, gold: Ngrams) -> tuple[int, int, int]:
    return (system & gold).total(), system.total(), gold.total()


def _ascii_lower(text: str) -> str:
    """The files behind published scores on the paper's scale keep capitals such as "Ö"."""
    return text.encode().lower().decode()


def sentence_statistics(source: str, output: str, references: Sequence[str], variant: str) -> NDArray[np.int64]:
    """[order, (add, keep, delete), (correct, system, gold)], to be summed over a corpus.

    The paper's scale, "star", assumes eight references and leaves the source untokenised.
    """
    star = variant == "star"
    k = _STAR_REFERENCES if star else len(references)
    lower = _ascii_lower if star else str.lower
    source_tokens = (lower(source) if star else _tokenize(lower(source))).split()
    output_tokens, *reference_tokens = (_tokenize(lower(text)).split() for text in (output, *references))
    statistics = []
    for order in _ORDERS:
        s, h = _ngrams(source_tokens, order, k), _ngrams(output_tokens, order, k)
        r: Ngrams = Counter()
        for tokens in reference_tokens:
            r.update(_ngrams(tokens, order))
        add = _agreement(Counter(h.keys() - s.keys()), Counter(r.keys() - s.keys()))
        statistics.append([add, _agreement(s & h, s & r), _agreement(s - h, s - r)])
    return np.array(statistics)


def sari_from_statistics(statistics: NDArray[np.int64]) -> Sari:
    correct, system, gold = np.moveaxis(statistics, -1, 0)
    f1 = 2 * correct / np.maximum(system + gold, 1)
    return Sari(*(100 * f1.mean(0)).tolist())


def corpus_sari(
    sources: Sequence[str], outputs: Sequence[str], references: Sequence[Sequence[str]], variant: str
) -> Sari:
    rows = zip(sources, outputs, zip(*references, strict=True), strict=True)
    return sari_from_statistics(np.sum([sentence_statistics(*row, variant) for row in rows], axis=0))
