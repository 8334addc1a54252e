"""Names, told by their capitals."""

import re
from functools import cache

from softgrade.corpus.starter import starter_file
from softgrade.text.sentences import sentences
from softgrade.text.words import words


@cache
def _common_words() -> frozenset[str]:
    """Those seen in lower case. The CMU dictionary would not do, since it has names too."""
    return frozenset(word.strip('.,;:?"') for word in set(starter_file("train").read_text("utf-8").split()))


def bare_words(text: str) -> list[str]:
    return [re.sub(r"['’](?:s|d|ll|m|re|ve)$", "", word) for word in words(text)]


def names(text: str) -> set[str]:
    """Capitalised words. One that opens a sentence or a quotation counts if it is no common word.

    >>> sorted(names("Obama met Lee. Then he said, “Go.”"))
    ['Lee', 'Obama']
    """
    found = set()
    for part in (part for sentence in sentences(text) for part in re.split(r'[,:] ["“‘]|: ', sentence)):
        for place, word in enumerate(bare_words(part)):
            if word[0].isupper() and (place or word.lower().replace("’", "'") not in _common_words()):
                found.add(word)
    return found - {"I", "TV"}
