"""Which words a corpus has seen enough of, and which words of one text another lacks."""

from collections import Counter
from collections.abc import Iterable, Sequence

from softgrade.corpus.pairs import Pair
from softgrade.text.words import words


def stem(word: str) -> str:
    return word.lower()[: max(4, len(word) - 3)][:6]


def unmatched(text: str, other: str) -> list[str]:
    """The words of `text` that `other` has in no form."""
    beginnings = {word[:length] for word in words(other.lower()) for length in range(1, 7)}
    return [word for word in words(text.lower()) if stem(word) not in beginnings]


def seen_in(sentences: Iterable[str], least: int) -> set[str]:
    """The lowercased words that occur in at least `least` distinct sentences."""
    counts = Counter(word for sentence in set(sentences) for word in set(words(sentence.lower())))
    return {word for word, count in counts.items() if count >= least}


def _content(found: Sequence[str]) -> int:
    return sum(len(word) > 3 for word in found)


def keeps_its_facts(pair: Pair) -> bool:
    """Most Wikipedia pairs drop or add a fact. Those that don't lose about as many content words as they gain."""
    lost, new = _content(unmatched(pair.source, pair.target)), _content(unmatched(pair.target, pair.source))
    return len(pair.target.split()) >= 0.85 * len(pair.source.split()) and abs(lost - new) <= 1 and lost <= 3
