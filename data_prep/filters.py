"""Why a pair is dropped. It is counted under the first reason that applies."""

import re
from collections.abc import Sequence

from data_prep.near_copies import NearCopies, bare_words
from data_prep.records import RawPair
from softgrade.text.readability import fkgl
from softgrade.text.words import numbers

MOST_WORDS = 50
_SENTENCE = re.compile(r"""["'“‘(]*[^\Wa-z_].*[.!?]["'”’)]*""")
# Wrongly decoded bytes, wiki markup, unpaired quotation tokens, and brackets whose content was stripped.
_DAMAGE = re.compile(r"[ÃÂ\ufffd\x80-\x9f`|{}<>=]|\bâ|''|\(\s*[,;)]|[,;]\)|,,|-[LR][RSC]B-")


class Filters:
    """Remembers the pairs that it has let through, to drop their repeats."""

    def __init__(self, protected: Sequence[str]) -> None:
        self._protected = NearCopies(protected)
        self._seen: set[tuple[str, str]] = set()

    def reason_to_drop(self, pair: RawPair) -> str | None:
        source, target = bare_words(pair.source), bare_words(pair.target)
        key, sides = (" ".join(source), " ".join(target)), (pair.source, pair.target)
        if not target:
            return "no target"
        if source == target and pair.source.count(".") >= pair.target.count("."):
            return "a copy"
        if key in self._seen:
            return "a repeat"
        if not all(map(_SENTENCE.fullmatch, sides)):
            return "not whole sentences"
        if any(_DAMAGE.search(side) or side.count("(") != side.count(")") for side in sides):
            return "damaged text"
        if max(len(side.split()) for side in sides) > MOST_WORDS:
            return f"over {MOST_WORDS} words"
        if sum(word not in source for word in target) > len(target) / 2:
            return "loosely aligned"
        if numbers(pair.target) - numbers(pair.source):
            return "a new number"
        if (fkgl(pair.target) or 0) > (fkgl(pair.source) or 0):
            return "a harder target"
        if any(side in self._protected for side in sides):
            return "near ASSET or TurkCorpus"
        self._seen.add(key)
        return None
