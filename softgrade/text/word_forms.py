"""Which words carry content, and which are forms of one word."""

import re
from functools import lru_cache

from softgrade.text.words import words

_FUNCTION_WORDS = """a about above across after against all along also although am amid among an and another any anyone
    anything are around as at be because been before behind being below beneath beside besides between beyond both but
    by can cannot could despite did do does down during each either even every everybody everyone everything except for
    from had has have having he her here hers herself him himself his how however i if in inside into is it its itself
    just like many may me might more most much must my myself near neither no nobody none nor not nothing of off oh on
    once one ones onto or other others our ours ourselves out outside over per several shall she should since so some
    somebody someone something still such than that the their theirs them themselves then there these they this those
    though through throughout to too toward towards under unless unlike until up upon us very via was we well were what
    whatever when whenever where whereas wherever whether which whichever while whilst who whoever whom whose why will
    with within without would yes yet you your yours yourself"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())
_CONTRACTED_ENDING = re.compile(r"['’](?:s|d|ll|m|re|ve)$")


def without_contraction(word: str) -> str:
    """
    >>> without_contraction("Oslo’s")
    'Oslo'
    """
    return _CONTRACTED_ENDING.sub("", word)


def is_function_word(word: str) -> bool:
    """Whether the word, in any case, does only grammar's work, as "the" and "didn't" do."""
    bare = without_contraction(word.lower())
    return bare in FUNCTION_WORDS or bare.endswith(("n't", "n’t"))


@lru_cache(maxsize=2**16)
def known_lemmas(word: str) -> frozenset[str]:
    """The dictionary forms of a common word in lower case. A name or a made-up word has none.

    >>> sorted(known_lemmas("mice")), sorted(known_lemmas("oslo"))
    (['mouse'], [])
    """
    import lemminflect  # It takes a moment to read its tables.

    return frozenset(lemma for found in lemminflect.getAllLemmas(word).values() for lemma in found)


def content_lemmas(text: str) -> list[str]:
    """One dictionary form for each word that carries content, in the text's order.

    >>> content_lemmas("The mice were carrying Ada's boxes.")
    ['mouse', 'carry', 'ada', 'box']
    """
    found = [without_contraction(word) for word in words(text.lower()) if not is_function_word(word)]
    return [min(known_lemmas(word) or [word], key=lambda lemma: (len(lemma), lemma)) for word in found]
