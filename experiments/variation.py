"""Variants of a pair, so that a model that sees it several times learns to copy and not to recite."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from experiments.familiarity import stem
from softgrade.corpus.pairs import Pair
from softgrade.text.words import TOKEN, words

UNSPELLABLE = frozenset("ł水")  # What `make_unspellable` adds.
_ENDINGS = ("ing", "ed", "ly", "tion", "ment", "ness", "ity", "ous", "ive", "ble", "ate", "ize", "al", "ic", "ss", "s")


def _slot(before: str, word: str) -> tuple[str, bool, str]:
    """A rough part of speech: the word before, the case and the ending."""
    if word[0].isupper():
        return "", True, ""
    return before.lower(), False, next((ending for ending in _ENDINGS if word.endswith(ending)), "")


class WordSwapper:
    """Puts the same rare word into both sides of a pair, in place of a word that they share."""

    def __init__(self, sentences: Iterable[str], familiar: set[str], common: set[str]) -> None:
        self._common = common
        choices = defaultdict(list)
        for sentence in sentences:
            for before, word in pairwise(words(sentence)):
                if word.isalpha() and word.lower() not in familiar:
                    choices[_slot(before, word)].append(word)
        self._choices = {slot: found for slot, found in choices.items() if len(found) >= 5}

    def swap(self, pair: Pair, rate: float, rng: random.Random) -> Pair:
        source_words = words(pair.source)
        in_target = words(pair.target)
        swaps = {}
        for before, word in pairwise(source_words):
            # If another form of the word is about, the swap would part the two.
            alone = all(other == word or not other.lower().startswith(stem(word)) for other in source_words + in_target)
            if alone and word in in_target and word.isalpha() and word.lower() not in self._common:
                choices = self._choices.get(_slot(before, word))
                if choices and rng.random() < rate:
                    swaps[word] = rng.choice(choices)
        return _swapped(pair, swaps)


def curl_quotes(pair: Pair) -> Pair:
    """The starter corpus has only straight marks, and users' text mostly has curly ones."""

    def curled(text: str) -> str:
        text = re.sub(r"(?<![^\s(\[])['\"]", lambda mark: "“" if mark[0] == '"' else "‘", text)
        return text.replace('"', "”").replace("'", "’")

    return pair._replace(source=curled(pair.source), target=curled(pair.target))


def straighten_quotes(pair: Pair) -> Pair:
    straight = str.maketrans("“”‘’", "\"\"''")
    return pair._replace(source=pair.source.translate(straight), target=pair.target.translate(straight))


def cut_from_quotation(pair: Pair, rng: random.Random) -> Pair:
    """The first or last sentence of a longer quotation has only one of its marks."""
    if re.search('["“”]', pair.source + pair.target):
        return pair
    form = rng.choice(("“{}", "{}”", "“{}", "{}”", '"{}', '{}"'))
    return pair._replace(source=form.format(pair.source), target=form.format(pair.target))


def make_unspellable(pair: Pair, rng: random.Random) -> Pair:
    """Turns some words that both sides share into ones that T5 has no tokens for, or puts such a word beside them."""
    source, target = words(pair.source), words(pair.target)
    shared = [word for word in dict.fromkeys(source) if len(word) > 3 and word.isalpha() and word in target]
    shared.sort(key=lambda word: rng.random() - 0.5 * (word[0].isupper() and word != source[0]) - 0.05 * len(word))
    forms = ("{0}ł", "{0}ł", "{0}ł", "{0}ł", "{0} ({0}水)", "{0} {0}水")
    swaps = {word: rng.choice(forms).format(word) for word in shared[: rng.choice((1, 1, 1, 2, 2, 3, 4, 8))]}
    return _swapped(pair, swaps)


def _swapped(pair: Pair, swaps: dict[str, str]) -> Pair:
    source, target = (TOKEN.sub(lambda m: swaps.get(m[0], m[0]), text) for text in (pair.source, pair.target))
    return pair._replace(source=source, target=target)
