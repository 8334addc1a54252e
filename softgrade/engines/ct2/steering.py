"""Meeting a request's wishes with a search that takes only a prefix for each row.

The search runs freely. Where its output goes wrong, the output up to there and a better token become the prefix of
another search. For bans, this gives just what a greedy search that knew of them would have given.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from softgrade.engines import tokens
from softgrade.engines.tokens import Ids, Job
from softgrade.models.t5.text import T5Text
from softgrade.text.terms import Terms
from softgrade.text.words import words

Logits = NDArray[np.float32]  # For each token of an output, those of the whole vocabulary.

_LEAST_LIKELY_PLACE = -12.0  # The log-probability below which a term to keep has no place in the rewrite.


@dataclass(frozen=True)
class Wishes:
    """What one job's output must and must not have."""

    text: T5Text
    job: Job
    banned: frozenset[Ids]  # The job's own, and the placeholders that stand for nothing in its source.

    @classmethod
    def of(cls, text: T5Text, job: Job) -> "Wishes":
        meaningless = {(index,) for index in text.vocabulary.stand_ins if index not in job.source}
        return cls(text, job, job.banned | meaningless)

    def first_barred(self, ids: Ids) -> int | None:
        """The position of the first token that should not have been written."""
        positions = range(len(self.job.prefix), len(ids))
        return next((position for position in positions if self._bars(ids[:position], ids[position])), None)

    def lost_terms(self, ids: Ids) -> list[str]:
        """The terms to keep that an output lacks in every inflection, in the source's order."""
        output = tokens.spell(self.text, self.job, [index for index in ids if index != self.text.end_id])
        found = (_find(term, self.job.request.text) for term in self.job.request.keep)
        written = [match[0] for match in sorted(filter(None, found), key=re.Match.start)]
        return [term for term in written if not _find(term, output) and not Terms([term]).found_in(output)]

    def are_met(self, ids: Ids) -> bool:
        return self.first_barred(ids) is None and not self.lost_terms(ids)

    def better_prefix(self, ids: Ids, logits: Logits, settled: int) -> Ids | None:
        """What to search again from, if the output can be mended without changing its first `settled` tokens."""
        position = self.first_barred(ids)
        if position is not None:
            ranked = map(int, np.argsort(-logits[position]))
            return (*ids[:position], next(index for index in ranked if not self._bars(ids[:position], index)))
        for term in self.lost_terms(ids):
            if prefix := self._with_term(ids, log_probabilities(logits), settled, term):
                return prefix
        return None

    def _bars(self, before: Ids, following: int) -> bool:
        written = (*before, following)
        if any(written[start:] in self.banned for start in range(len(written))):
            return True
        just_after_the_prefix = len(before) == len(self.job.prefix) > 0 and following != self.text.end_id
        return just_after_the_prefix and tokens.continues_a_word(self.text, before[-1], following)

    def _with_term(self, ids: Ids, log_probs: Logits, settled: int, term: str) -> Ids | None:
        """The output up to where the model came nearest to beginning the term, and then the term."""
        best, chosen = _LEAST_LIKELY_PLACE, None
        for spelling in self._spellings(term):
            for position in range(settled, min(len(ids), self.job.limit - len(spelling))):
                if log_probs[position, spelling[0]] > best:
                    prefix = (*ids[:position], *spelling)
                    if self.first_barred(prefix) is None:
                        best, chosen = log_probs[position, spelling[0]], prefix
        return chosen

    def _spellings(self, term: str) -> Sequence[Ids]:
        """The ways to write a term. Of two that begin with the same token, the earlier is taken."""
        source = self.job.request.text
        as_written = tuple(self.text.tokenize(term, source))
        # A term may move to the start of a sentence or away from it, and one plain word may change its ending.
        others = [term[:1].upper() + term[1:]]
        if source.startswith(term):
            others.append(term[:1].lower() + term[1:])
        if term.isalpha() and term.islower():
            others += [spelling for spelling in Terms([term]).spellings() if not spelling.isupper()]
        spelt = [tuple(self.text.tokenize(spelling, source)) for spelling in others]
        # After a stem such as "convert", the model itself chooses whether "s" follows.
        stems = [ids for ids in spelt if ids == as_written[: len(ids)]]
        return [ids for ids in (*stems, as_written, *spelt) if ids and self.text.unknown_id not in ids]


def _find(term: str, text: str) -> re.Match[str] | None:
    """The term's words in the text, in any case, and whether spaces or hyphens part them."""
    pattern = r"\W+".join(map(re.escape, words(term)))
    return re.search(rf"(?<!\w){pattern}(?!\w)", text, re.IGNORECASE) if pattern else None


def log_probabilities(logits: Logits) -> Logits:
    """The log-softmax of each row."""
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
