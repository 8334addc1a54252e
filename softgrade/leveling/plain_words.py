"""Swaps of a hard word or a wordy phrase for a plain equal, from the table in bundled/plain_words/.

The table sees a few words at most, so its swaps are verified like any other rewrite.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from os.path import commonprefix
from pathlib import Path
from typing import NamedTuple

from softgrade.text.quotations import quotations
from softgrade.text.sentences import sentence_spans
from softgrade.text.syllables import indefinite_article
from softgrade.text.word_forms import content_lemmas
from softgrade.text.words import ADDRESS, TOKEN

TABLE = Path(__file__).parents[1] / "bundled" / "plain_words" / "swaps.txt"
_START = "^"  # In the table, the start of a sentence.
LONGEST_ROW = 9  # Tokens.
# "More difficult" is not "more hard", and a word that is being taught must stay.
_BARS_THE_NEXT_WORD = re.compile(
    r"(?:\b(?:more|most|less|least|called|named|known as|termed|the word|the term) (?:an? |the )?|[-‐/])$",
    re.IGNORECASE,
)
_BARS_THE_LAST_WORD = re.compile(r"[-‐/]| \(|,? (?:which )?means?\b")
# In a sentence about words, any of them may be the one that is being taught.
_ABOUT_WORDS = re.compile(
    r"\b(?:(?:the|these|those) (?:words|terms)|synonyms?|antonyms?|define|spell|rhymes?|syllables?)\b", re.IGNORECASE
)
_LOOKING_BACK = 20  # Characters, which is enough for the longest of those phrases.

Words = tuple[str, ...]


class Swap(NamedTuple):
    """The characters from `start` to `end`, which are `old`, become `new`. `row` is the left side that matched."""

    start: int
    end: int
    old: str
    new: str
    row: str


def plain_swaps(text: str, kept: Iterable[str] = ()) -> list[Swap]:
    """The swaps that the table has for this text, in order. Names, quotations and the phrases in `kept` have none.

    >>> [(swap.old, swap.new) for swap in plain_swaps("They purchased an enormous house on Enormous Hill.")]
    [('purchased', 'bought'), ('enormous', 'huge')]
    """
    protected = [*kept, *quotations([text])[0], *ADDRESS.findall(text)]
    spans = [match.span() for phrase in protected for match in re.finditer(re.escape(phrase), text, re.IGNORECASE)]
    stands_for = {lemma: {lemma} for lemma in content_lemmas(text)}  # The source's words behind each of the result's.
    swaps = []
    for sentence in sentence_spans(text):
        if _ABOUT_WORDS.search(text, *sentence):
            continue
        for swap in _swaps_in(text, *sentence):
            is_protected = any(start < swap.end and swap.start < end for start, end in spans)
            old = set(content_lemmas(swap.old))
            brought_in = set(content_lemmas(swap.new)) - old
            # "Large, even enormous" would say one thing twice, and two different things would get one name.
            repeats = any(stands_for.get(lemma, old) != old for lemma in brought_in)
            if not is_protected and not repeats:
                swaps.append(swap)
                stands_for |= dict.fromkeys(brought_in, old)
    return swaps


def with_swaps(text: str, swaps: Sequence[Swap]) -> str:
    """The text with these swaps made, and with "a" or "an" to suit each.

    >>> text = "An enormous wave came."
    >>> with_swaps(text, plain_swaps(text))
    'A huge wave came.'
    """
    for swap in sorted(swaps, reverse=True):
        before = text[: swap.start]
        # A capital A inside a sentence is a name, as in "vitamin A".
        if article := re.search(r"(?:\ban?|(?<![\w,] )\bAn?) $", before):
            suited = indefinite_article(TOKEN.findall(swap.new)[0])
            before = before[: article.start()] + _in_the_case_of(article[0], suited) + " "
        text = before + swap.new + text[swap.end :]
    return text


@cache
def table() -> dict[Words, Words]:
    """Each left side's right side, as tokens, with the braces of the file written out."""
    rows = (row.split(" > ") for line in TABLE.read_text("utf-8").splitlines() for row in written_out(line))
    return {tuple(left.split()): tuple(right.split()) for left, right in rows}


def written_out(line: str) -> list[str]:
    """The rows that a line of the table stands for.

    >>> written_out("{is,was} located > {} found")
    ['is located > is found', 'was located > was found']
    """
    choices = re.search(r"\{[^}]+\}", line)
    if choices is None:
        return [line]
    return [line.replace(choices[0], "{}").replace("{}", choice) for choice in choices[0][1:-1].split(",")]


def _swaps_in(text: str, start: int, end: int) -> Iterator[Swap]:
    """Of one sentence. Where rows overlap the longest wins, so a row with more context overrules a bare word."""
    tokens = list(TOKEN.finditer(text, start, end))
    lowered = [token[0].lower().replace("’", "'") for token in tokens]
    taken: set[int] = set()
    swaps = []
    for first, left in sorted(_matches(lowered), key=lambda match: -len(match[1])):
        old, new = tuple(word for word in left if word != _START), table()[left]
        before, after = _shared_ends(old, new)
        changed = range(first + before, first + len(old) - after)
        # A row that changes nothing guards all its words. Other rows may share the words that they only look at.
        claimed = changed or range(first, first + len(old))
        if taken.intersection(range(first, first + len(old))):
            continue
        taken.update(claimed)
        if changed and _may_change(text, tokens, range(first, first + len(old)), changed):
            span = tokens[changed[0]].start(), tokens[changed[-1]].end()
            plain = re.sub(r" (?=[,;:])", "", " ".join(new[before : len(new) - after]))
            swaps.append(Swap(*span, text[slice(*span)], _in_the_case_of(text[slice(*span)], plain), " ".join(left)))
    yield from sorted(swaps)


def _matches(lowered: Sequence[str]) -> Iterator[tuple[int, Words]]:
    """Each left side that stands in a sentence, with the place of its first token."""
    for first in range(len(lowered)):
        for last in range(first, min(first + LONGEST_ROW, len(lowered))):
            run = tuple(lowered[first : last + 1])
            lefts = [(_START, *run), run] if first == 0 else [run]
            yield from ((first, left) for left in lefts if left in table())


def _shared_ends(old: Words, new: Words) -> tuple[int, int]:
    """How many tokens at the start, and at the end, are only context. A swap keeps a word on each side to work with."""
    if old == new:
        return len(old), 0
    most = min(len(old), len(new)) - 1
    before = min(len(commonprefix([old, new])), most)
    after = min(len(commonprefix([old[::-1], new[::-1]])), most - before)
    return before, after


def _may_change(text: str, tokens: Sequence[re.Match[str]], matched: range, changed: range) -> bool:
    """False for what may be a name, a part of a compound, a comparison or a term that the text explains."""
    opens_a_name = changed[0] == 0 and len(changed) == 1 and len(tokens) > 1 and re.match(r"[A-Z]\w", tokens[1][0])
    written = text[tokens[changed[0]].start() : tokens[changed[-1]].end()]
    rest = written[1:] if changed[0] == 0 else written
    if opens_a_name or rest != rest.lower():
        return False
    start, end = tokens[changed[0]].start(), tokens[changed[-1]].end()
    is_barred = changed[0] == matched[0] and _BARS_THE_NEXT_WORD.search(text, max(start - _LOOKING_BACK, 0), start)
    return not is_barred and not _BARS_THE_LAST_WORD.match(text, end)


def _in_the_case_of(model: str, words: str) -> str:
    return words[0].upper() + words[1:] if model[0].isupper() else words
