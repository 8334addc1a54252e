"""Meeting a request's wishes with a search that takes only a prefix for each row.

The search runs freely. Where its output goes wrong, the output up to there and a better token become the prefix of
another search. For bans, this gives just what a greedy search that knew of them would have given.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from softgrade.engines import tokens
from softgrade.engines.tokens import Ids, Job
from softgrade.models.t5.text import T5Text
from softgrade.text.terms import Terms
from softgrade.text.words import words

Logits = NDArray[np.float32]  # For each token of an output, those of the whole vocabulary.
Score = Callable[[Sequence[Ids]], Sequence[Sequence[float]]]  # The log-probability of each token of each output.

_TELLING_TOKENS = 3  # Once a model has written so many of a term's tokens, it copies the rest.
_PLACES_TO_SCORE = 4
_CREDIT = 6.0  # What a place gains in log-probability for following the token that the term follows in the source.
_WORST_FIT = -15.0  # Below this, a term has no place in the rewrite.


class _Place(NamedTuple):
    """Where in an output one spelling of a term could go."""

    fit: float  # The spelling's log-probability there, and the credit.
    credit: float
    opening: Ids
    spelling: Ids


@dataclass(frozen=True)
class Wishes:
    """What one job's output must and must not have."""

    text: T5Text
    job: Job
    banned: frozenset[Ids]  # The job's own, and the placeholders that stand for nothing in its source.

    @classmethod
    def of(cls, text: T5Text, job: Job) -> "Wishes":
        """Those of a job."""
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
        """Whether an output has nothing barred, and every term to keep."""
        return self.first_barred(ids) is None and not self.lost_terms(ids)

    def around_a_ban(self, ids: Ids, logits: Logits) -> Ids | None:
        """The output up to its first barred token, if it has one, and then the best token that is allowed."""
        position = self.first_barred(ids)
        if position is None:
            return None
        ranked = map(int, np.argsort(-logits[position]))
        return (*ids[:position], next(index for index in ranked if not self._bars(ids[:position], index)))

    def with_a_lost_term(self, ids: Ids, logits: Logits, settled: int, score: Score) -> Ids | None:
        """An opening that ends in the first lost term that has a place after the output's first `settled` tokens."""
        for term in self.lost_terms(ids):
            if prefix := self._with_term(ids, log_probabilities(logits), settled, term, score):
                return prefix
        return None

    def _bars(self, before: Ids, following: int) -> bool:
        written = (*before, following)
        if any(written[start:] in self.banned for start in range(len(written))):
            return True
        just_after_the_prefix = len(before) == len(self.job.prefix) > 0 and following != self.text.end_id
        return just_after_the_prefix and tokens.continues_a_word(self.text, before[-1], following)

    def _with_term(self, ids: Ids, log_probs: Logits, settled: int, term: str, score: Score) -> Ids | None:
        """The output up to the place that suits the term best, and then the term."""
        source = self.job.request.text
        found = _find(term, source)
        lead_in = tuple(self.text.tokenize(source[: found.start()], source)) if found else ()
        spellings, places = self._spellings(term), []
        for position in range(settled, len(ids)):
            credit = _credit(ids[:position], lead_in)
            for spelling in spellings:
                fit = credit + _known_log_prob(ids[position:], log_probs[position:], spelling)
                if fit > _WORST_FIT and position + len(spelling) < self.job.limit:
                    places.append(_Place(fit, credit, ids[:position], spelling))
        places.sort(key=lambda place: -place.fit)
        allowed = [place for place in places if self.first_barred(place.opening + place.spelling) is None]
        # A first token may be only a space or a letter, so the model is asked about a longer spelling's next ones too.
        best = next((place for place in allowed if len(place.spelling) == 1), None)
        bar = best.fit if best else _WORST_FIT
        rivals = [place for place in allowed if len(place.spelling) > 1 and place.fit > bar][:_PLACES_TO_SCORE]
        scored = score([place.opening + place.spelling[:_TELLING_TOKENS] for place in rivals]) if rivals else []
        for place, each in zip(rivals, scored, strict=True):
            fit = place.credit + sum(each[len(place.opening) :])
            if fit > bar:
                best, bar = place, fit
        return best.opening + best.spelling if best else None

    def _spellings(self, term: str) -> Sequence[Ids]:
        """The ways to write a term. Of two that are as likely, the earlier is taken."""
        source = self.job.request.text
        as_written = tuple(self.text.tokenize(term, source))
        # A term may move to the start of a sentence or away from it, and one plain word may change its ending.
        others = [term[:1].upper() + term[1:]]
        if source.startswith(term):
            others.append(term[:1].lower() + term[1:])
        if term.isalpha() and term.islower():
            others += [spelling for spelling in Terms([term]).spellings() if spelling.islower()]
        spelt = [tuple(self.text.tokenize(spelling, source)) for spelling in others]
        # After a stem such as "convert", the model itself chooses whether "s" follows.
        stems = [ids for ids in spelt if ids == as_written[: len(ids)]]
        ordered = dict.fromkeys([*stems, as_written, *spelt])
        return [ids for ids in ordered if ids and self.text.unknown_id not in ids]


def _credit(opening: Ids, lead_in: Ids) -> float:
    """A model that has learnt to replace a word finds it unlikely even in its own place, so the source guides too."""
    if opening[-1:] != lead_in[-1:]:
        return 0.0
    return _CREDIT * (2 if opening[-2:] == lead_in[-2:] else 1)


def _known_log_prob(ids: Ids, log_probs: Logits, spelling: Ids) -> float:
    """That of a spelling in the place of `ids`, up to the first token where they part. No later one was scored."""
    total = 0.0
    for written, step, wanted in zip(ids, log_probs, spelling[:_TELLING_TOKENS], strict=False):
        total += float(step[wanted])
        if written != wanted:
            break
    return total


def _find(term: str, text: str) -> re.Match[str] | None:
    """The term's words in the text, in any case, and whether spaces or hyphens part them."""
    pattern = r"\W+".join(map(re.escape, words(term)))
    return re.search(rf"(?<!\w){pattern}(?!\w)", text, re.IGNORECASE) if pattern else None


def log_probabilities(logits: Logits) -> Logits:
    """The log-softmax of each row."""
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
