"""The quoted words in a paragraph's sentences. A quotation may run over several."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from operator import itemgetter

_QUOTATION = re.compile(
    r"""“(?P<a>[^”]*)(?:”|$)|(?<![\w.,!?])"(?P<b>[^"]*)(?:"|$)"""
    r"""|(?<![\w.,!?])[‘'](?P<c>(?:[^‘’']|(?<=\w)[’'](?=\w))+)[’'](?!\w)"""
)


def quotations(sentences: Sequence[str]) -> list[tuple[str, ...]]:
    """For each sentence, without the marks, or the punctuation before a closing one.

    >>> quotations(["“It’s late.", "Go home,” she said.", "We didn’t."])
    [('It’s late',), ('Go home',), ()]
    """
    paragraph = " ".join(sentences)
    spans = [match.span(match.lastgroup or 0) for match in _QUOTATION.finditer(paragraph)]
    found = []
    for sentence, end in zip(sentences, accumulate(len(sentence) + 1 for sentence in sentences), strict=True):
        start = end - len(sentence) - 1
        within = spans[bisect_right(spans, start, key=itemgetter(1)) : bisect_left(spans, end, key=itemgetter(0))]
        parts = (paragraph[max(first, start) : min(last, end)] for first, last in within)
        found.append(tuple(words for part in parts if re.search(r"\w", words := part.strip().rstrip(",.!?;:"))))
    return found
