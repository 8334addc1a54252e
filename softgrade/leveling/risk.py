"""The chance that a rewrite is faulty, from the model's confidence and from what it changed."""

import math
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from softgrade.leveling.content import lost_and_new
from softgrade.leveling.edits import content_edits, usual_edits
from softgrade.models.calibration import Calibration
from softgrade.models.folder import TrainedModel
from softgrade.models.t5.model import T5
from softgrade.models.t5.opinion import has_opinions, odds_against
from softgrade.search.generation import Candidate
from softgrade.text.sentences import sentences
from softgrade.text.words import lowercased_tokens, words

_USUAL_ODDS = -3.5
BEST_OPINION = -1.0
_OPENS_A_CLAUSE = re.compile(r"(?:But (?:the|[A-Z]\w+)|(?i:(?:but )?(?:i|you|he|she|it|we|they|there)))\b")


def _is_at_a_joint(source: str, first: str, second: str) -> bool:
    """Whether the source already had two clauses there, such as on the two sides of a semicolon or a "but"."""
    last, opening = re.escape("".join(words(first)[-1:])), r"\W+".join(map(re.escape, words(second.lower())[:2]))
    joint = r"(?:[;,]? and|[;–—]| [–—]|,?(?= but))" if _OPENS_A_CLAUSE.match(second) else ";"
    return bool(re.search(rf'{last}["”’]?{joint} ?{opening}', source, re.IGNORECASE))


def second_opinions(trained: TrainedModel, pairs: Sequence[tuple[str, str]]) -> list[float]:
    """How much more than usual the pretrained model doubts each pair. 0 where there is none to ask."""
    if not (isinstance(trained.model, T5) and has_opinions(trained.model)):
        return [0.0] * len(pairs)
    return [max(odds - _USUAL_ODDS, BEST_OPINION) for odds in odds_against(trained.model, trained.params, pairs)]


def signals(source: str, candidate: Candidate, opinion: float = 0.0) -> dict[str, float]:
    lost, new = lost_and_new(source, candidate.text)
    parts = sentences(candidate.text)
    splits = sum(not _is_at_a_joint(source, *pair) for pair in pairwise(parts)) - len(sentences(source)) + 1
    return {
        "surprise": -math.log(max(candidate.confidence, 1e-9)),
        "second_opinion": opinion,
        "mean_surprise": -candidate.score,
        "share_changed": 1
        - SequenceMatcher(None, lowercased_tokens(source), lowercased_tokens(candidate.text)).ratio(),
        "unusual_edits": math.log1p(sum(edit not in usual_edits() for edit in content_edits(source, candidate.text))),
        "unreplaced_words": math.log1p(abs(len(lost) - len(new))),
        "splits_within_a_clause": math.log1p(max(splits, 0)),
    }


def risk(found: dict[str, float], calibration: Calibration) -> float:
    """A logistic regression on the `signals`."""
    logit = calibration.intercept + sum(weight * found[name] for name, weight in calibration.weights.items())
    return (1 + math.tanh(logit / 2)) / 2
