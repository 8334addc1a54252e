"""The words of a text, each with its neighbours, and with whether it is a name there."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from softgrade.leveling.definitions import definitions
from softgrade.text.names import names
from softgrade.text.word_forms import without_contraction
from softgrade.text.word_roots import dictionary_forms
from softgrade.text.words import ADDRESS, TOKEN


class Occurrence(NamedTuple):
    """One word in its place. The words are in lower case, and a neighbour may be a mark, or empty."""

    word: str
    before: str
    after: str
    text_index: int
    is_name: bool


def occurrences(texts: Sequence[str]) -> list[Occurrence]:
    """Every word of `texts` in order, but for numbers and addresses.

    >>> [(place.word, place.is_name) for place in occurrences(["Erosion shaped Mercury's 2 poles."])]
    [('erosion', False), ('shaped', False), ('mercury', True), ('poles', False)]
    """
    plain = [ADDRESS.sub(" / ", text) for text in texts]
    named = {name for text in plain for name in _names(text)}
    found = []
    for text_index, text in enumerate(plain):
        tokens = ["", *TOKEN.findall(text), ""]
        for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
            word = without_contraction(token)
            if not word.isalpha():
                continue
            # "Baron Ash rode by" opens with a name, though "baron" is a common word. "pH" and "iPod" are names too.
            opens_a_name = word[0].isupper() and after[:1].isupper() and after != "I"
            is_name = word in named or opens_a_name or word[1:] != word[1:].lower()
            found.append(Occurrence(word.lower(), before.lower(), after.lower(), text_index, is_name))
    return found


def _names(text: str) -> set[str]:
    """`names` takes a rare word that opens a sentence for a name. If we can define it, it is none."""
    return {name for name in names(text) if not _is_a_term_at_the_start(name, text)}


def _is_a_term_at_the_start(name: str, text: str) -> bool:
    opens = re.match(rf"\W*{re.escape(name)}\b", text) and text.count(name) == 1
    return bool(opens) and any(lemma in definitions() for lemma in dictionary_forms(name.lower()))
