"""From a word as it is written to the word that one would look up."""

import re
from functools import lru_cache

from softgrade.text.word_forms import known_lemmas

_BRITISH_TO_AMERICAN = (
    (r"(?<=\w{3})is(?=(e|es|ed|ing|er|ers|ation|ations)$)", "iz"),
    (r"(?<=\w{2}l)ys(?=(e|ed|ing)$)", "yz"),
    (r"(?<=\w{2})our(?=(s|ed|ing|er|ers|ite|ites|able|ably|ful|less|al|hood|hoods)?$)", "or"),
    (r"(?<=\w{2}[bgt])(?<!mb)re(?=s?$)", "er"),
    (r"(?<=\w[cft])ence(?=s?$)", "ense"),
    (r"(?<=\w{3}e)ll(?=(ed|ing|er|ers|or|ors)$)", "l"),
    (r"(?<=\w)mme(?=s?$)", "m"),
    (r"(?<=[hnp])ae(?=\w{3})", "e"),
    (r"(?<=m)ou(?=l[dt])", "o"),
    (r"^scep(?=tic)", "skep"),
)
_SUFFIXES = (("ily", "y"), ("iness", "y"), ("ly", ""), ("ness", ""), ("ically", "ic"), ("ly", "le"))


@lru_cache(maxsize=2**16)
def american_spelling(word: str) -> str:
    """The American spelling of a word in lower case. A change is made only if it gives a word that is in use.

    >>> [american_spelling(word) for word in ("colours", "organised", "litre", "promised", "four")]
    ['colors', 'organized', 'liter', 'promised', 'four']
    """
    for british, american in _BRITISH_TO_AMERICAN:
        respelled = re.sub(british, american, word)
        if respelled != word and _is_about_as_common(respelled, word):
            return respelled
    return word


def _is_about_as_common(word: str, other: str) -> bool:
    from wordfreq import word_frequency

    return word_frequency(word, "en") > word_frequency(other, "en") / 5


@lru_cache(maxsize=2**16)
def dictionary_forms(word: str) -> frozenset[str]:
    """The American lemmas that a word in lower case may have. Unlike `known_lemmas`, it has some for any word.

    >>> sorted(dictionary_forms("fibres")), sorted(dictionary_forms("qubits"))
    (['fiber'], ['qubit', 'qubits'])
    """
    word = american_spelling(word)
    if lemmas := known_lemmas(word):
        return lemmas
    # What lemminflect doesn't know is mostly a noun, and its guesses would make a plural of "photosynthesis".
    if len(word) > 4 and re.search(r"[^siu]s$", word):
        return frozenset([word, re.sub(r"(?<=o)es$|s$", "", re.sub(r"ies$", "y", word))])
    return frozenset([word])


def without_suffix(word: str) -> str | None:
    """The adjective that a word in -ly or -ness is made from, if there is one.

    >>> [without_suffix(word) for word in ("hastily", "gently", "bleakness", "comply", "harness")]
    ['hasty', 'gentle', 'bleak', None, None]
    """
    import lemminflect

    for suffix, ending in _SUFFIXES:
        root = word.removesuffix(suffix) + ending
        if word.endswith(suffix) and len(root) > 2 and root in lemminflect.getAllLemmas(root).get("ADJ", ()):
            return root
    return None
