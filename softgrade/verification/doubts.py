"""From the chance that each token is faulty to the places that a reader should look at."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import numpy as np
from jaxtyping import Float, Int

from softgrade.text.words import WORD
from softgrade.verification.protocol import Fault, Span

MEANING = "meaning"
MOST_PLACES = 3
_DOUBTFUL = 0.3  # The chance of a fault at which a word makes a further place, beyond the likeliest.
_SHARE_OF_PEAK = 0.5  # A neighbour joins a place if it is doubtful, or has this share of the place's highest doubt.
_LONGEST_SWAP = 6  # words; in a longer change, the two texts' words don't plainly stand for each other

Run = range  # Of words.


class DoubtedText:
    """A text's words, each with the chance that it is part of a fault.

    Args:
        text: a source or a rewrite.
        token_spans: the characters of each of its tokens.
        token_doubts: each token's chance. A word takes its tokens' highest, and punctuation goes with the word before.
    """

    def __init__(
        self, text: str, token_spans: Int[np.ndarray, "tokens 2"], token_doubts: Float[np.ndarray, " tokens"]
    ) -> None:
        self.text = text
        self.spans = [match.span() for match in re.finditer(WORD, text)]
        self.doubts = np.zeros(len(self.spans))
        if self.spans:
            word_starts = [start for start, _ in self.spans]
            word_of_token = np.searchsorted(word_starts, token_spans[:, 1]) - 1
            np.maximum.at(self.doubts, np.maximum(word_of_token, 0), token_doubts)

    def lowercased_words(self) -> list[str]:
        """The words, for comparing two texts."""
        return [self.text[start:end].lower() for start, end in self.spans]

    def runs(self) -> Iterator[tuple[float, Run]]:
        """Runs of words that cover the text, each around a peak of doubt, with that peak; the highest first."""
        free = set(range(len(self.spans)))
        for peak in np.argsort(-self.doubts, kind="stable").tolist():
            if peak not in free:
                continue
            least = min(_DOUBTFUL, _SHARE_OF_PEAK * self.doubts[peak])
            joining = {word for word in free if self.doubts[word] >= least}
            start, stop = peak, peak + 1
            while start - 1 in joining:
                start -= 1
            while stop in joining:
                stop += 1
            free -= set(range(start, stop))
            yield float(self.doubts[peak]), range(start, stop)

    def span(self, run: Run) -> Span | None:
        """The characters of a run of words. An empty run has none."""
        return (self.spans[run[0]][0], self.spans[run[-1]][1]) if run else None


def doubtful_places(source: DoubtedText, rewrite: DoubtedText) -> tuple[Fault, ...]:
    """The likeliest place of a fault, and any others that are doubtful, likeliest first. No two overlap.

    A place has a span in both texts only if the one took the place of the other. So putting the source's words at the
    rewrite's span undoes that edit.

    >>> spans = np.array([[0, 3], [4, 8], [9, 13]])
    >>> source = DoubtedText("The cart left.", spans, np.array([0.0, 0.1, 0.0]))
    >>> rewrite = DoubtedText("The cars left.", spans, np.array([0.0, 0.9, 0.0]))
    >>> doubtful_places(source, rewrite)
    (Fault(code='meaning', message='“cars” may not mean the same as “cart”', source=(4, 8), output=(4, 8)),)
    """
    matcher = SequenceMatcher(None, source.lowercased_words(), rewrite.lowercased_words(), autojunk=False)
    edits = [(kind, range(a, b), range(c, d)) for kind, a, b, c, d in matcher.get_opcodes()]
    reversed_edits = [(kind, after, before) for kind, before, after in edits]

    candidates = [(doubt, *_with_counterpart(run, edits)) for doubt, run in source.runs()]
    candidates += [(doubt, *_with_counterpart(run, reversed_edits)[::-1]) for doubt, run in rewrite.runs()]
    places: list[tuple[Run, Run]] = []
    for doubt, in_source, in_rewrite in sorted(candidates, key=lambda candidate: -candidate[0]):
        if places and (doubt < _DOUBTFUL or len(places) == MOST_PLACES):
            break
        if not any(_overlap(in_source, first) or _overlap(in_rewrite, second) for first, second in places):
            places.append((in_source, in_rewrite))
    return tuple(
        meaning_fault(source.text, source.span(in_source), rewrite.text, rewrite.span(in_rewrite))
        for in_source, in_rewrite in places
    )


def meaning_fault(source: str, in_source: Span | None, rewrite: str, in_rewrite: Span | None) -> Fault:
    """The fault at these spans, with a message that quotes their words."""
    before = source[slice(*in_source)] if in_source else ""
    after = rewrite[slice(*in_rewrite)] if in_rewrite else ""
    if before and after:
        message = f"“{after}” may not mean the same as “{before}”"
    elif after:
        message = f"“{after}” may be wrong here"
    else:
        message = f"“{before}” may be missing"
    return Fault(MEANING, message, source=in_source, output=in_rewrite)


def _with_counterpart(run: Run, edits: Sequence[tuple[str, Run, Run]]) -> tuple[Run, Run]:
    """If `run` holds or touches a short swap: it, grown to whole swaps, and the other text's words. Else it alone.

    Args:
        edits: each edit's kind as `difflib` names it, its words in the text of `run`, and those in the other text.
    """
    own_words, other_words = [], []
    is_swap = False
    for kind, own, other in edits:
        if kind == "equal":
            own_words += [word for word in own if word in run]
            other_words += [counterpart for word, counterpart in zip(own, other, strict=True) if word in run]
        elif _overlap(own, run):
            own_words += own
            other_words += other
            is_swap |= kind == "replace"
    if is_swap:
        grown, counterpart = range(own_words[0], own_words[-1] + 1), range(other_words[0], other_words[-1] + 1)
        if max(len(grown), len(counterpart)) <= _LONGEST_SWAP:
            return grown, counterpart
    return run, range(0)


def _overlap(first: Run, second: Run) -> bool:
    return bool(set(first) & set(second))
