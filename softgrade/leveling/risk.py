"""The chance that a rewrite is faulty, from the model's confidence and from what it changed."""

import math
import re
from itertools import pairwise

from softgrade.leveling.content import lost_and_new
from softgrade.leveling.edits import content_edits, usual_edits
from softgrade.models.calibration import Calibration
from softgrade.search.generation import Candidate
from softgrade.text.sentences import sentences
from softgrade.text.words import words

_OPENS_A_CLAUSE = re.compile(r"(?:But (?:the|[A-Z]\w+)|(?i:(?:but )?(?:i|you|he|she|it|we|they|there)))\b")


def _is_at_a_joint(source: str, first: str, second: str) -> bool:
    """Whether the source already had two clauses there, such as on the two sides of a semicolon or a "but"."""
    last, opening = re.escape("".join(words(first)[-1:])), r"\W+".join(map(re.escape, words(second.lower())[:2]))
    joint = r"(?:[;,]? and|[;–—]| [–—]|,?(?= but))" if _OPENS_A_CLAUSE.match(second) else ";"
    return bool(re.search(rf'{last}["”’]?{joint} ?{opening}', source, re.IGNORECASE))


def signals(source: str, candidate: Candidate) -> dict[str, float]:
    lost, new = lost_and_new(source, candidate.text)
    parts = sentences(candidate.text)
    splits = sum(not _is_at_a_joint(source, *pair) for pair in pairwise(parts)) - len(sentences(source)) + 1
    return {
        "surprise": -math.log(max(candidate.confidence, 1e-9)),
        "unusual_edits": math.log1p(sum(edit not in usual_edits() for edit in content_edits(source, candidate.text))),
        "unreplaced_words": math.log1p(abs(len(lost) - len(new))),
        "splits_within_a_clause": math.log1p(max(splits, 0)),
    }


def risk(found: dict[str, float], calibration: Calibration) -> float:
    """A logistic regression on the `signals`."""
    logit = calibration.intercept + sum(weight * found[name] for name, weight in calibration.weights.items())
    return (1 + math.tanh(logit / 2)) / 2
