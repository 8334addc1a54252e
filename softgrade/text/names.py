"""Names, told by their capitals."""

import re

from softgrade.text.quantities import quantities
from softgrade.text.sentences import sentence_spans
from softgrade.text.word_forms import is_function_word, known_lemmas, without_contraction
from softgrade.text.words import WORD

# After these, any word may have a capital, as at the start of a sentence.
_OPENING = re.compile(r"""(?:[!?…:]\W*\s|[“‘(]|(?<!\S)["'])\W*$""")
_WORD = re.compile(WORD)
_NOT_NAMES = frozenset(["I", "TV", "OK"])
_LOOKED_BACK = 12  # Characters, to see whether a word follows one of them.


def name_places(text: str) -> dict[str, tuple[int, int]]:
    """Each name in the text, with the start and end of its first place.

    A capitalised word is a name. One that opens a sentence or a quotation is a name only if it is no common word.

    >>> name_places("Then Lee's dog ran.")
    {'Lee': (5, 8)}
    """
    found: dict[str, tuple[int, int]] = {}
    first_words = {first.start() for span in sentence_spans(text) if (first := _WORD.search(text, *span))}
    for match in _WORD.finditer(text):
        word, start = without_contraction(match[0]), match.start()
        if not word[0].isupper() or word in _NOT_NAMES:
            continue
        opens_a_sentence = start in first_words or _OPENING.search(text, max(start - _LOOKED_BACK, 0), start)
        if not (opens_a_sentence and _is_common(word.lower())):
            found.setdefault(word, (start, start + len(word)))
    return found


def names(text: str) -> set[str]:
    """
    >>> sorted(names("Obama met Dr. Green. Then he said, “Go.”"))
    ['Dr', 'Green', 'Obama']
    """
    return set(name_places(text))


def _is_common(word: str) -> bool:
    return is_function_word(word) or bool(known_lemmas(word)) or bool(quantities(word))
