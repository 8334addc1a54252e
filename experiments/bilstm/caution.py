"""Undoing the substitutions in a pair that a small model could only guess at.

As the pairs are written, a rare word nearly always gives way to something that only its meaning predicts.
A model trained on them answers every rare word with a guess.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from difflib import SequenceMatcher
from typing import NamedTuple

from softgrade.corpus.pairs import Pair
from softgrade.text.words import TOKEN

_ARTICLES = {"a", "an", "the"}
# A change to one of these goes with a change elsewhere in the sentence.
_LINKS = {
    *("although", "though", "because", "since", "while", "whereas", "unless", "until", "despite", "whenever"),
    *("which", "that", "whose", "whom", "when", "where", "with", "having", "being", "were", "have", "been"),
}


class Substitution(NamedTuple):
    key: tuple[tuple[str, ...], tuple[str, ...]]  # The old words and the new, lowercased, without articles.
    old: str
    start: int  # Where the new words are in the target.
    end: int


def substitutions(pair: Pair) -> list[Substitution]:
    """Those that can be undone alone: one or two content words, far from other edits, with nothing moved."""
    source, target = (list(TOKEN.finditer(text)) for text in (pair.source, pair.target))
    old_words, new_words = ([token[0].lower() for token in tokens] for tokens in (source, target))
    edits = [edit for edit in SequenceMatcher(None, old_words, new_words, False).get_opcodes() if edit[0] != "equal"]
    one_sided = [place for kind, start, end, *_ in edits if kind != "replace" for place in (start, end)]
    found = []
    for kind, start, end, new_start, new_end in edits:
        old = tuple(word for word in old_words[start:end] if word not in _ARTICLES)
        new = tuple(word for word in new_words[new_start:new_end] if word not in _ARTICLES)
        if kind != "replace" or not (1 <= len(old) <= 2 and 1 <= len(new) <= len(old) + 1):
            continue
        # As in "strengthened the law" to "made the law [more strict]".
        has_partner = any(start - 1 <= place <= end + 3 for place in one_sided)
        content = all(len(word) > 3 and word not in _LINKS for word in old) and all(map(str.isalpha, old + new))
        moved = any(word in new_words for word in old) or any(len(word) > 4 and word in old_words for word in new)
        same_case = source[start][0][0].isupper() == target[new_start][0][0].isupper()
        if content and same_case and not has_partner and not moved:
            text = pair.source[source[start].start() : source[end - 1].end()]
            found.append(Substitution((old, new), text, target[new_start].start(), target[new_end - 1].end()))
    return found


def attested(groups: Iterable[Iterable[Pair]], least: int) -> set[object]:
    """The keys of the substitutions that at least `least` of the groups make."""
    counts = Counter(key for pairs in groups for key in {edit.key for pair in pairs for edit in substitutions(pair)})
    return {key for key, count in counts.items() if count >= least}


def undo(pair: Pair, is_guess: Callable[[Substitution], bool]) -> Pair:
    text = pair.target
    for edit in reversed(substitutions(pair)):
        if is_guess(edit):
            text = text[: edit.start] + edit.old + text[edit.end :]
    return pair._replace(target=text)
